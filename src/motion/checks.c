#include "motion/checks.h"

#include "base/error.h"

#include <math.h>

lu_status lu_check_finite(const char *what, size_t count, size_t width, const double *rows) {
  for (size_t i = 0; i < count * width; i++) {
    if (!isfinite(rows[i])) {
      return lu_fail(LU_BAD_INPUT, "%s at index %zu is %s", what, i / width,
                     isnan(rows[i]) ? "NaN" : "infinite");
    }
  }
  return LU_OK;
}

lu_status lu_check_times(size_t count, const double *times) {
  LU_TRY(lu_check_finite("the time", count, 1, times));
  for (size_t i = 1; i < count; i++) {
    if (times[i] == times[i - 1]) {
      return lu_fail(LU_BAD_INPUT,
                     "the time at index %zu is repeated: it equals the one before, %.15g", i,
                     times[i]);
    }
    if (times[i] < times[i - 1]) {
      return lu_fail(LU_BAD_INPUT, "the time at index %zu goes back, from %.17g to %.17g", i,
                     times[i - 1], times[i]);
    }
  }
  return LU_OK;
}

lu_status lu_check_keys(size_t count, const double *keys) {
  for (size_t i = 0; i < count; i++) {
    const double *key = keys + 4 * i;
    double size = fabs(key[0]) + fabs(key[1]) + fabs(key[2]) + fabs(key[3]);
    if (size == 0) {
      return lu_fail(LU_BAD_INPUT, "the quaternion at index %zu is zero, which is no rotation", i);
    }
    // The sum of four finite components can overflow too.
    for (int axis = 0; !isfinite(size) && axis < 4; axis++) {
      if (!isfinite(key[axis])) {
        return lu_fail(LU_BAD_INPUT, "the quaternion at index %zu is %s", i,
                       isnan(key[axis]) ? "NaN" : "infinite");
      }
    }
  }
  return LU_OK;
}
