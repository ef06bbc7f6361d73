#include "motion/options.h"

#include "base/error.h"
#include "motion/checks.h"

#include <math.h>

// Pieces are numbered in 32 bits, and a method may draw several for each key.
enum {
  MAX_KEYS = 1000 * 1000 * 1000
};

// Useful values lie between -1 and 1.
enum {
  MAX_TCB = 1000
};

lu_spline_def lu_spline_defaults(void) {
  return (lu_spline_def){.method = LU_SMOOTH};
}

static lu_ends default_ends(lu_method method) {
  switch (method) {
  case LU_SMOOTH:
    return LU_ENDS_PARABOLIC;
  case LU_CATMULL_ROM:
  case LU_CUBIC:
  case LU_MIN_TORQUE:
    return LU_ENDS_NATURAL;
  default:
    return LU_ENDS_CHORD;
  }
}

lu_ends lu_ends_of(const lu_spline_def *def) {
  return def->ends == LU_ENDS_DEFAULT ? default_ends(def->method) : def->ends;
}

static lu_status check_ends(const lu_spline_def *def) {
  if (def->ends == LU_ENDS_DEFAULT) {
    return LU_OK;
  }
  if (def->closed) {
    return lu_fail(LU_BAD_INPUT, "a closed curve has no ends to choose");
  }
  if (def->velocities) {
    return lu_fail(LU_BAD_INPUT, "the velocities settle the ends, so give one or the other");
  }
  bool offers_all = def->method == LU_SMOOTH || def->method == LU_CUBIC;
  if (!offers_all && def->ends != LU_ENDS_CHORD && def->ends != default_ends(def->method)) {
    return lu_fail(LU_BAD_INPUT, "the method '%s' does not offer %s ends",
                   lu_method_name(def->method),
                   def->ends == LU_ENDS_NATURAL ? "natural" : "parabolic");
  }
  return LU_OK;
}

static lu_status check_velocities(const lu_spline_def *def) {
  if (!def->velocities) {
    return LU_OK;
  }
  if (def->method == LU_SLERP) {
    return lu_fail(LU_BAD_INPUT, "the method 'slerp' takes no velocities: its keys settle them");
  }
  if (def->velocity_count != def->count && def->velocity_count != 2) {
    return lu_fail(
        LU_BAD_INPUT,
        "there are %zu velocities: give one for each of the %zu keys, or two for the ends",
        def->velocity_count, def->count);
  }
  return lu_check_finite("the velocity", def->velocity_count, 3, def->velocities);
}

static lu_status check_tcb(const lu_spline_def *def) {
  if (!def->tcb) {
    return LU_OK;
  }
  if (def->method != LU_CATMULL_ROM) {
    return lu_fail(LU_BAD_INPUT, "tcb belongs to the method 'catmull-rom', not '%s'",
                   lu_method_name(def->method));
  }
  if (def->velocities && def->velocity_count > 2) {
    return lu_fail(LU_BAD_INPUT, "a velocity for every key leaves tcb nothing to shape");
  }
  size_t inner = def->count - (def->closed ? 1 : 2);
  if (def->tcb_count != 1 && def->tcb_count != def->count && def->tcb_count != inner) {
    return lu_fail(
        LU_BAD_INPUT,
        "tcb has %zu rows: give one, or one for each of the %zu keys, or one for each of "
        "the %zu that have two neighbours",
        def->tcb_count, def->count, inner);
  }
  LU_TRY(lu_check_finite("tcb", def->tcb_count, 3, def->tcb));
  for (size_t i = 0; i < 3 * def->tcb_count; i++) {
    if (fabs(def->tcb[i]) > MAX_TCB) {
      return lu_fail(LU_BAD_INPUT, "tcb at index %zu holds %g, past the limit of %d either way",
                     i / 3, def->tcb[i], MAX_TCB);
    }
  }
  return LU_OK;
}

static lu_status check_timing(const lu_spline_def *def) {
  if (def->times && def->alpha != 0) {
    return lu_fail(LU_BAD_INPUT, "alpha makes the times, so give one or the other");
  }
  if (!isfinite(def->alpha)) {
    return lu_fail(LU_BAD_INPUT, "alpha is not a finite number");
  }
  return def->times ? lu_check_times(def->count, def->times) : LU_OK;
}

lu_status lu_check_spline_def(const lu_spline_def *def) {
  if (!lu_method_name(def->method) || (unsigned)def->path > LU_PATH_AS_GIVEN ||
      (unsigned)def->outside > LU_OUTSIDE_EXTEND || (unsigned)def->ends > LU_ENDS_CHORD ||
      (unsigned)def->velocity_frame > LU_BODY) {
    return lu_fail(LU_BAD_INPUT, "the method, path, outside, ends or frame is none of its choices");
  }
  if (def->count < 2 || def->count > MAX_KEYS) {
    return lu_fail(LU_BAD_INPUT, "a spline needs at least 2 keys and at most %d, but there are %zu",
                   MAX_KEYS, def->count);
  }
  if (!def->keys) {
    return lu_fail(LU_BAD_INPUT, "the keys are NULL");
  }
  LU_TRY(check_timing(def));
  LU_TRY(lu_check_keys(def->count, def->keys));
  LU_TRY(check_ends(def));
  LU_TRY(check_velocities(def));
  return check_tcb(def);
}
