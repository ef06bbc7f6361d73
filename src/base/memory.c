#include "base/memory.h"

#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Infinity if the file is missing or says "max".
static double read_limit(const char *folder, const char *group, const char *name) {
  char text[PATH_MAX];
  bool fits = snprintf(text, sizeof text, "%s%s/%s", folder, group, name) < PATH_MAX;
  FILE *file = fits ? fopen(text, "re") : NULL;
  if (!file) {
    return INFINITY;
  }
  unsigned long long bytes = fgets(text, sizeof text, file) ? strtoull(text, NULL, 10) : 0;
  fclose(file);
  return bytes > 0 ? (double)bytes : INFINITY;
}

// Cuts `group` back to nothing.
static double least_above(const char *folder, char *group, const char *name) {
  double limit = read_limit(folder, group, name);
  for (char *slash; (slash = strrchr(group, '/'));) {
    *slash = '\0';
    limit = fmin(limit, read_limit(folder, group, name));
  }
  return limit;
}

double lu_control_group_limit(const char *list, const char *mount) {
  FILE *file = fopen(list, "re");
  if (!file) {
    return INFINITY;
  }
  char first_version[PATH_MAX];
  snprintf(first_version, sizeof first_version, "%s/memory", mount);
  double limit = INFINITY;
  for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
    line[strcspn(line, "\n")] = '\0';
    char *controller = strstr(line, ":memory:");
    if (strncmp(line, "0::", strlen("0::")) == 0) {
      limit = fmin(limit, least_above(mount, line + strlen("0::"), "memory.max"));
    } else if (controller) {
      char *group = controller + strlen(":memory:");
      limit = fmin(limit, least_above(first_version, group, "memory.limit_in_bytes"));
    }
  }
  fclose(file);
  return limit;
}

double lu_memory_limit(void) {
  double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
  return fmin(installed, lu_control_group_limit("/proc/self/cgroup", "/sys/fs/cgroup"));
}
