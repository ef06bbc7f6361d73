// Making a spline: from its keys to chords, from those to rates, and from those to pieces.
#include "motion/spline.h"

#include "base/error.h"
#include "base/pages.h"
#include "laws/kernels.h"
#include "motion/operands.h"
#include "motion/options.h"
#include "motion/tangents.h"
#include "motion/unflip.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// How far a closed curve's last key or velocity may be from its first: the rounding of binary32.
static const double SEAM_TOLERANCE = 1e-6;

const lu_shape lu_steady_shape = {&lu_law_steady, &lu_law_steady_motion, 7};
static const lu_shape CUBIC = {&lu_law_cubic, &lu_law_cubic_motion, 13};
static const lu_shape SQUAD = {&lu_law_squad, &lu_law_squad_motion, 14};
static const lu_shape PYRAMID = {&lu_law_pyramid, &lu_law_pyramid_motion, 23};

// Each method's pieces, and the law that makes one from a segment.
static const struct {
  const lu_shape *shape;
  const lu_law *through;
} PIECES[LU_METHOD_COUNT] = {
    [LU_SMOOTH] = {&CUBIC, &lu_law_cubic_through},
    [LU_SLERP] = {&lu_steady_shape, &lu_law_steady_through},
    [LU_SQUAD] = {&SQUAD, &lu_law_squad_through},
    [LU_SQUAD_WEIGHTED] = {&SQUAD, &lu_law_squad_through},
    [LU_CATMULL_ROM] = {&PYRAMID, &lu_law_bezier_through},
    [LU_BARRY_GOLDMAN] = {&PYRAMID, &lu_law_barry_goldman_through},
    [LU_CUBIC] = {&CUBIC, &lu_law_cubic_through},
};

// Makes the last key exactly plus or minus the first.
static lu_status close_keys(lu_spline *spline) {
  const double *first = spline->keys;
  double *last = spline->keys + 4 * (spline->count - 1);
  double apart[2] = {0};
  for (int axis = 0; axis < 4; axis++) {
    apart[0] += fabs(last[axis] - first[axis]);
    apart[1] += fabs(last[axis] + first[axis]);
  }
  if (fmin(apart[0], apart[1]) > SEAM_TOLERANCE) {
    return lu_fail(LU_BAD_INPUT,
                   "a closed curve's last key must repeat its first, but the key at index %zu is "
                   "another rotation",
                   spline->count - 1);
  }
  for (int axis = 0; axis < 4; axis++) {
    last[axis] = apart[0] < apart[1] ? first[axis] : -first[axis];
  }
  return LU_OK;
}

static lu_status set_keys(lu_spline *spline, const lu_spline_draft *draft) {
  size_t step = 4 * sizeof(double);
  lu_apply(&lu_law_unit_key, LU_DOUBLE, spline->count,
           (lu_operand[]){lu_every(draft->def->keys, step), lu_every(spline->keys, step)});
  if (spline->closed) {
    LU_TRY(close_keys(spline));
  }
  if (draft->def->path == LU_PATH_SHORTEST) {
    lu_take_shortest_path(spline->count, spline->keys);
  }
  lu_apply(&lu_law_chord_between, LU_DOUBLE, spline->count - 1,
           (lu_operand[]){lu_every(spline->keys, step), lu_every(spline->keys + 4, step),
                          lu_every(draft->chords, sizeof *draft->chords)});
  return LU_OK;
}

static lu_status space_by_alpha(lu_spline *spline, const lu_spline_draft *draft) {
  double *times = spline->times;
  lu_apply(&lu_law_interval_for, LU_DOUBLE, spline->count - 1,
           (lu_operand[]){lu_every(draft->chords, sizeof *draft->chords),
                          lu_same(&draft->def->alpha), lu_every(times + 1, sizeof *times)});
  times[0] = 0;
  for (size_t key = 1; key < spline->count; key++) {
    times[key] += times[key - 1];
    if (times[key] == times[key - 1]) {
      return lu_fail(
          LU_BAD_INPUT,
          "alpha gives the key at index %zu no time, as its turn from the one before is %g rad",
          key, lu_size_of(draft->chords[key - 1]));
    }
  }
  return LU_OK;
}

static lu_status set_times(lu_spline *spline, const lu_spline_draft *draft) {
  if (draft->def->times) {
    memcpy(spline->times, draft->def->times, spline->count * sizeof *spline->times);
  } else {
    LU_TRY(space_by_alpha(spline, draft));
  }
  for (size_t key = 1; key < spline->count; key++) {
    double interval = lu_segment_duration(spline, key - 1);
    if (!(interval >= LU_SHORTEST_INTERVAL && interval <= LU_LONGEST_INTERVAL)) {
      return lu_fail(LU_BAD_INPUT,
                     "the time at index %zu is %g s after the one before, past the limits of %g s "
                     "and %g s",
                     key, interval, LU_SHORTEST_INTERVAL, LU_LONGEST_INTERVAL);
    }
  }
  return LU_OK;
}

static lu_status take_velocities(const lu_spline *spline, lu_spline_draft *draft) {
  const lu_spline_def *def = draft->def;
  size_t last = spline->count - 1;
  draft->ends_given = true;
  draft->all_given = def->velocity_count == spline->count;
  size_t stride = draft->all_given ? 1 : last;
  for (size_t i = 0; i < def->velocity_count; i++) {
    const double *velocity = def->velocities + 3 * i;
    if (lu_size_of(velocity) > 1 / LU_SHORTEST_INTERVAL) {
      return lu_fail(LU_BAD_INPUT, "the velocity at index %zu is past the limit of %g rad/s", i,
                     1 / LU_SHORTEST_INTERVAL);
    }
    memcpy(draft->rates[i * stride], velocity, sizeof *draft->rates);
  }
  if (def->velocity_frame == LU_WORLD) {
    lu_operand rates = lu_every(draft->rates, stride * sizeof *draft->rates);
    lu_apply(&lu_law_unrotate, LU_DOUBLE, def->velocity_count,
             (lu_operand[]){lu_every(spline->keys, stride * 4 * sizeof(double)), rates, rates});
  }

  if (spline->closed) {
    double jump[3];
    for (int axis = 0; axis < 3; axis++) {
      jump[axis] = draft->rates[last][axis] - draft->rates[0][axis];
    }
    if (lu_size_of(jump) > SEAM_TOLERANCE * (1 + lu_size_of(draft->rates[0]))) {
      return lu_fail(LU_BAD_INPUT,
                     "a closed curve's last velocity must repeat its first, but the one at index "
                     "%zu differs",
                     def->velocity_count - 1);
    }
    memcpy(draft->rates[last], draft->rates[0], sizeof *draft->rates);
  }
  return LU_OK;
}

static lu_status set_given_rates(const lu_spline *spline, lu_spline_draft *draft) {
  if (draft->def->velocities) {
    return take_velocities(spline, draft);
  }
  // Between two keys, every kind of end gives slerp.
  if (!spline->closed && (spline->ends == LU_ENDS_CHORD || spline->count == 2)) {
    size_t last = spline->count - 1;
    for (int axis = 0; axis < 3; axis++) {
      draft->rates[0][axis] = draft->chords[0][axis] / lu_segment_duration(spline, 0);
      draft->rates[last][axis] =
          draft->chords[last - 1][axis] / lu_segment_duration(spline, last - 1);
    }
    draft->ends_given = true;
    draft->all_given = spline->count == 2;
  }
  return LU_OK;
}

static lu_status choose_rates(const lu_spline *spline, const lu_spline_draft *draft,
                              double (*arriving)[3]) {
  if (draft->all_given || spline->method == LU_SLERP) {
    return LU_OK;
  }
  if (spline->method == LU_SMOOTH) {
    return lu_capped_rates(spline, draft);
  }
  if (spline->method == LU_CUBIC) {
    return lu_continuous_rates(spline, draft);
  }
  lu_rates_from_chords(spline, draft, arriving);
  return LU_OK;
}

// Gives each segment its piece. `beside` holds the durations of the segments before and after.
static lu_status draw_segments(lu_spline *spline, const lu_spline_draft *draft,
                               double (*arriving)[3], double (*beside)[2]) {
  LU_TRY(choose_rates(spline, draft, arriving));
  spline->shape = PIECES[spline->method].shape;
  spline->piece_count = spline->count - 1;
  spline->knots = spline->times;
  spline->pieces = lu_new_array(spline->piece_count, spline->shape->size * sizeof(double));
  if (!spline->pieces) {
    return lu_out_of_memory();
  }
  for (size_t segment = 0; beside && segment < spline->piece_count; segment++) {
    beside[segment][0] = lu_segment_duration(spline, lu_segment_before(spline, segment));
    beside[segment][1] = lu_segment_duration(spline, lu_segment_after(spline, segment + 1));
  }

  // Each law takes as many of these as it needs.
  const lu_law *through = PIECES[spline->method].through;
  lu_operand operands[LU_MAX_PORTS] = {
      lu_every(spline->keys, 4 * sizeof(double)), lu_every(draft->chords, sizeof *draft->chords),
      lu_every(spline->times, sizeof(double)),    lu_every(draft->rates, sizeof *draft->rates),
      lu_every(arriving + 1, sizeof *arriving),   lu_every(beside, sizeof *beside),
  };
  lu_pack_results(through, spline->pieces, operands);
  lu_apply(through, LU_DOUBLE, spline->piece_count, operands);
  return LU_OK;
}

static lu_status draw(lu_spline *spline, const lu_spline_draft *draft) {
  if (spline->method == LU_MIN_TORQUE) {
    return lu_draw_min_torque(spline, draft);
  }
  bool has_corners = draft->def->tcb && !draft->all_given;
  bool looks_beside = spline->method == LU_BARRY_GOLDMAN;
  double(*arriving)[3] = has_corners ? malloc(spline->count * sizeof *arriving) : draft->rates;
  double(*beside)[2] = looks_beside ? malloc(spline->count * sizeof *beside) : NULL;
  lu_status status = arriving && (beside || !looks_beside)
                         ? draw_segments(spline, draft, arriving, beside)
                         : lu_out_of_memory();
  if (has_corners) {
    free(arriving);
  }
  free(beside);
  return status;
}

static lu_status build(lu_spline *spline, lu_spline_draft *draft) {
  if (!spline->times || !spline->keys || !draft->chords || !draft->rates) {
    return lu_out_of_memory();
  }
  LU_TRY(set_keys(spline, draft));
  LU_TRY(set_times(spline, draft));
  LU_TRY(set_given_rates(spline, draft));
  LU_TRY(draw(spline, draft));
  LU_TRY(lu_index_knots(&spline->index, spline->piece_count, spline->knots));
  if (draft->def->constant_speed) {
    LU_TRY(lu_pace_create(spline));
  }
  if (spline->outside == LU_OUTSIDE_EXTEND) {
    double ends[2] = {spline->times[0], spline->times[spline->count - 1]};
    LU_TRY(lu_spline_velocity(spline, LU_BODY, 2, ends, &spline->end_velocities[0][0]));
  }
  return LU_OK;
}

lu_status lu_spline_create(const lu_spline_def *def, lu_spline **spline) {
  *spline = NULL;
  LU_TRY(lu_check_spline_def(def));
  lu_spline *made = malloc(sizeof *made);
  if (!made) {
    return lu_out_of_memory();
  }
  *made = (lu_spline){
      .method = def->method,
      .closed = def->closed,
      .outside = def->outside,
      .ends = lu_ends_of(def),
      .count = def->count,
      .times = lu_new_array(def->count, sizeof(double)),
      .keys = lu_new_array(def->count, sizeof(double[4])),
  };
  lu_spline_draft draft = {
      .chords = lu_new_array(def->count - 1, sizeof *draft.chords),
      .rates = lu_new_array(def->count, sizeof *draft.rates),
      .def = def,
  };

  lu_status status = build(made, &draft);
  free(draft.chords);
  free(draft.rates);
  if (status != LU_OK) {
    lu_spline_free(made);
    return status;
  }
  *spline = made;
  return LU_OK;
}

void lu_spline_free(lu_spline *spline) {
  if (!spline) {
    return;
  }
  lu_pace_free(spline->pace);
  lu_knot_index_free(&spline->index);
  free(spline->pieces);
  if (spline->knots != spline->times) {
    free(spline->knots);
  }
  free(spline->keys);
  free(spline->times);
  free(spline);
}

size_t lu_spline_count(const lu_spline *spline) {
  return spline->count;
}

const double *lu_spline_times(const lu_spline *spline) {
  return spline->times;
}

const double *lu_spline_keys(const lu_spline *spline) {
  return spline->keys;
}
