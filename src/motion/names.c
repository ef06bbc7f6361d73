// The names that users give to a spline's options.
#include "base/error.h"

#include <lusine/spline.h>
#include <stdio.h>
#include <string.h>

// Each list is in the order of its enum.
static const char *const METHODS[] = {
    "smooth", "slerp",      "squad", "squad-weighted", "catmull-rom", "barry-goldman",
    "cubic",  "min-torque", NULL,
};
static const char *const PATHS[] = {"shortest", "as-given", NULL};
static const char *const OUTSIDES[] = {"error", "hold", "extend", NULL};
static const char *const ENDS[] = {"default", "parabolic", "natural", "chord", NULL};
static const char *const FRAMES[] = {"world", "body", NULL};

static lu_status find(const char *option, const char *const *names, const char *name, int *found) {
  for (int i = 0; names[i]; i++) {
    if (strcmp(names[i], name) == 0) {
      *found = i;
      return LU_OK;
    }
  }

  char choices[160] = "";
  size_t length = 0;
  for (int i = 0; names[i]; i++) {
    const char *after = !names[i + 1] ? "" : names[i + 2] ? ", " : " or ";
    length += snprintf(choices + length, sizeof choices - length, "'%s'%s", names[i], after);
  }
  return lu_fail(LU_BAD_INPUT, "%s must be %s, not '%s'", option, choices, name);
}

const char *lu_method_name(lu_method method) {
  return (unsigned)method < LU_METHOD_COUNT ? METHODS[method] : NULL;
}

lu_status lu_method_from_name(const char *name, lu_method *method) {
  int found = 0;
  LU_TRY(find("method", METHODS, name, &found));
  *method = found;
  return LU_OK;
}

lu_status lu_path_from_name(const char *name, lu_path *path) {
  int found = 0;
  LU_TRY(find("path", PATHS, name, &found));
  *path = found;
  return LU_OK;
}

lu_status lu_outside_from_name(const char *name, lu_outside *outside) {
  int found = 0;
  LU_TRY(find("outside", OUTSIDES, name, &found));
  *outside = found;
  return LU_OK;
}

lu_status lu_ends_from_name(const char *name, lu_ends *ends) {
  int found = 0;
  LU_TRY(find("ends", ENDS, name, &found));
  *ends = found;
  return LU_OK;
}

lu_status lu_frame_from_name(const char *name, lu_frame *frame) {
  int found = 0;
  LU_TRY(find("frame", FRAMES, name, &found));
  *frame = found;
  return LU_OK;
}
