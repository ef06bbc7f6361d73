#include "motion/checks.h"

#include "base/error.h"

#include <math.h>
#include <string.h>

// These two pass over sound input in vectors. Only a fault is searched for number by number.

static bool are_finite(size_t count, const double *numbers) {
  const uint64_t unit = UINT64_C(1) << 52;
  uint64_t carries = 0; // Out of the exponents that are all ones.
  for (size_t i = 0; i < count; i++) {
    uint64_t bits = 0;
    memcpy(&bits, numbers + i, sizeof bits);
    carries |= (bits & 0x7ff * unit) + unit;
  }
  return carries >> 63 == 0;
}

static bool surely_increase(size_t count, const double *times) {
  uint64_t faults = 0; // Set the top bit unless a step is finite and above zero.
  for (size_t i = 1; i < count; i++) {
    double step = times[i] - times[i - 1];
    uint64_t bits = 0;
    memcpy(&bits, &step, sizeof bits);
    faults |= (bits - 1) | bits | (bits + (UINT64_C(1) << 52));
  }
  return count > 1 && faults >> 63 == 0;
}

lu_status lu_check_finite(const char *what, size_t count, size_t width, const double *rows) {
  if (are_finite(count * width, rows)) {
    return LU_OK;
  }
  for (size_t i = 0; i < count * width; i++) {
    if (!isfinite(rows[i])) {
      return lu_fail(LU_BAD_INPUT, "%s at index %zu is %s", what, i / width,
                     isnan(rows[i]) ? "NaN" : "infinite");
    }
  }
  return LU_OK;
}

lu_status lu_check_times(size_t count, const double *times) {
  if (surely_increase(count, times)) {
    return LU_OK;
  }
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
