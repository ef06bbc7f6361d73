// The limit on memory, from made-up control groups.
#include "check.h"

#include "base/memory.h"

#include <sys/stat.h>

static void write_file(const char *name, const char *text) {
  FILE *file = fopen(name, "w");
  CHECK(file);
  CHECK(fputs(text, file) >= 0);
  CHECK(fclose(file) == 0);
}

static double limit_for(const char *list) {
  write_file("groups/list", list);
  return lu_control_group_limit("groups/list", "groups");
}

int main(void) {
  const char *folders[] = {"groups", "groups/job", "groups/job/task", "groups/memory"};
  for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
    mkdir(folders[i], 0700);
  }
  write_file("groups/job/memory.max", "8000000000\n");
  write_file("groups/job/task/memory.max", "max\n");
  write_file("groups/memory/memory.limit_in_bytes", "5000\n");

  CHECK(limit_for("0::/job/task\n") == 8e9);
  CHECK(limit_for("0::/\n") == INFINITY);
  CHECK(limit_for("5:cpu:/job\n4:memory:/seen/only/outside\n0::/job\n") == 5000);
  CHECK(lu_control_group_limit("groups/missing", "groups") == INFINITY);
  CHECK(lu_memory_limit() > 1e6 && isfinite(lu_memory_limit()));
  return 0;
}
