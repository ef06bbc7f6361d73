// Sampling a spline, a block of times at once.
#include "motion/spline.h"

#include "base/error.h"
#include "base/pool.h"
#include "laws/kernels.h"
#include "motion/checks.h"
#include "motion/operands.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

enum {
  BLOCK = 256, // Times whose scratch fits the first cache.
  GRAIN = 8 * BLOCK,
};

lu_samples lu_samples_from(lu_samples samples, size_t start) {
  samples.orientations = samples.orientations ? samples.orientations + 4 * start : NULL;
  samples.velocities = samples.velocities ? samples.velocities + 3 * start : NULL;
  samples.accelerations = samples.accelerations ? samples.accelerations + 3 * start : NULL;
  return samples;
}

static void turn_into_world(size_t count, const double *orientations, double *rates) {
  if (rates) {
    lu_operand vectors = lu_every(rates, 3 * sizeof(double));
    lu_apply_here(&lu_law_rotate, LU_DOUBLE, count,
                  (lu_operand[]){lu_every(orientations, 4 * sizeof(double)), vectors, vectors});
  }
}

// Runs a shape's law on at most a block of times.
static void apply_shape(const lu_shape *shape, size_t count, lu_operand pieces, lu_operand spans,
                        const double *times, lu_samples samples) {
  double spare_orientations[BLOCK][4];
  double spare_rates[2][BLOCK][3];
  double *orientations = samples.orientations ? samples.orientations : *spare_orientations;
  lu_operand operands[] = {
      pieces,
      spans,
      lu_every(times, sizeof(double)),
      lu_every(orientations, 4 * sizeof(double)),
      lu_every(samples.velocities ? samples.velocities : *spare_rates[0], 3 * sizeof(double)),
      lu_every(samples.accelerations ? samples.accelerations : *spare_rates[1], 3 * sizeof(double)),
  };
  bool wants_rates = samples.velocities || samples.accelerations;
  lu_apply_here(wants_rates ? shape->motion : shape->orientation, LU_DOUBLE, count, operands);
  if (samples.frame == LU_WORLD) {
    turn_into_world(count, orientations, samples.velocities);
    turn_into_world(count, orientations, samples.accelerations);
  }
}

static lu_operand pieces_at(const lu_spline *spline, const uint32_t *pieces) {
  return lu_gathered(spline->pieces, spline->shape->size * sizeof(double), pieces);
}

void lu_sample_pieces(const lu_spline *spline, size_t count, const uint32_t *pieces,
                      const double *fractions, lu_samples samples) {
  for (size_t start = 0; start < count; start += BLOCK) {
    size_t size = count - start < BLOCK ? count - start : BLOCK;
    // Each piece gets a clock that starts with it, which keeps every digit of the fraction.
    double spans[BLOCK][2];
    double times[BLOCK];
    for (size_t i = 0; i < size; i++) {
      const double *knots = spline->knots + pieces[start + i];
      spans[i][0] = 0;
      spans[i][1] = knots[1] - knots[0];
      times[i] = fractions[start + i] * spans[i][1];
    }
    apply_shape(spline->shape, size, pieces_at(spline, pieces + start),
                lu_every(spans, sizeof *spans), times, lu_samples_from(samples, start));
  }
}

static bool is_inside(const lu_spline *spline, double time) {
  return time >= spline->times[0] && time <= spline->times[spline->count - 1];
}

static double distance_outside(const lu_spline *spline, double time) {
  return time < spline->times[0] ? spline->times[0] - time
                                 : time - spline->times[spline->count - 1];
}

static bool is_allowed(const lu_spline *spline, double time) {
  switch (spline->outside) {
  case LU_OUTSIDE_HOLD:
    return isfinite(time);
  case LU_OUTSIDE_EXTEND:
    return distance_outside(spline, time) <= LU_LONGEST_INTERVAL;
  default:
    return is_inside(spline, time);
  }
}

// Returns false, with nothing done, unless all the times are inside the keys.
static bool sample_inside(const lu_spline *spline, size_t count, const double *times,
                          lu_samples samples) {
  uint32_t pieces[BLOCK];
  if (!lu_find_pieces(&spline->index, count, times, pieces)) {
    return false;
  }
  if (spline->pace) {
    lu_pace_sample(spline, count, times, samples);
  } else {
    apply_shape(spline->shape, count, pieces_at(spline, pieces),
                lu_gathered(spline->knots, sizeof(double), pieces), times, samples);
  }
  return true;
}

// Overwrites the samples whose times lie outside the keys, with a steady turn from the nearer end.
static void sample_outside(const lu_spline *spline, size_t count, const double *times,
                           lu_samples samples) {
  double ends[2][7];
  for (size_t end = 0; end < 2; end++) {
    memcpy(ends[end], spline->keys + 4 * end * (spline->count - 1), 4 * sizeof(double));
    for (int axis = 0; axis < 3; axis++) {
      ends[end][4 + axis] = spline->end_velocities[end][axis] / 2;
    }
  }

  static const double one_second[2] = {0, 1};
  uint32_t sides[BLOCK];
  double elapsed[BLOCK];
  for (size_t start = 0; start < count; start++) {
    size_t size = 0;
    for (; start + size < count && !is_inside(spline, times[start + size]); size++) {
      double time = times[start + size];
      sides[size] = time > spline->times[0];
      elapsed[size] = time - spline->times[sides[size] * (spline->count - 1)];
    }
    if (size > 0) {
      apply_shape(&lu_steady_shape, size, lu_gathered(ends, sizeof *ends, sides),
                  lu_same(one_second), elapsed, lu_samples_from(samples, start));
    }
    start += size;
  }
}

// Returns false if a time is refused.
static bool sample_block(const lu_spline *spline, size_t count, const double *times,
                         lu_samples samples) {
  if (sample_inside(spline, count, times, samples)) {
    return true;
  }

  double clamped[BLOCK];
  for (size_t i = 0; i < count; i++) {
    if (!is_allowed(spline, times[i])) {
      return false;
    }
    clamped[i] = is_inside(spline, times[i]) ? times[i] : spline->times[0];
  }
  sample_inside(spline, count, clamped, samples);
  sample_outside(spline, count, times, samples);
  return true;
}

typedef struct sampling {
  const lu_spline *spline;
  const double *times;
  lu_samples samples;
  atomic_bool refused;
} sampling;

static void sample_range(void *context, size_t begin, size_t end) {
  sampling *job = context;
  for (size_t start = begin; start < end; start += BLOCK) {
    size_t count = end - start < BLOCK ? end - start : BLOCK;
    if (!sample_block(job->spline, count, job->times + start,
                      lu_samples_from(job->samples, start))) {
      job->refused = true;
      return;
    }
  }
}

static lu_status explain_refusal(const lu_spline *spline, size_t count, const double *times) {
  LU_TRY(lu_check_finite("the time", count, 1, times));
  size_t index = 0;
  while (index < count - 1 && is_allowed(spline, times[index])) {
    index++;
  }
  return lu_fail(LU_BAD_INPUT, "the time at index %zu is outside the keys, %g s %s; %s", index,
                 distance_outside(spline, times[index]),
                 times[index] < spline->times[0] ? "before the first" : "after the last",
                 spline->outside == LU_OUTSIDE_ERROR
                     ? "set outside to 'hold' or 'extend' to allow that"
                     : "that is too far to extend the curve");
}

static lu_status sample_spline(const lu_spline *spline, size_t count, const double *times,
                               lu_samples samples) {
  if ((unsigned)samples.frame > LU_BODY) {
    return lu_fail(LU_BAD_INPUT, "the frame is neither LU_WORLD nor LU_BODY");
  }
  sampling job = {.spline = spline, .times = times, .samples = samples};
  lu_parallel_for(count, GRAIN, sample_range, &job);
  return job.refused ? explain_refusal(spline, count, times) : LU_OK;
}

lu_status lu_spline_evaluate(const lu_spline *spline, size_t count, const double *times,
                             double *orientations) {
  return sample_spline(spline, count, times, (lu_samples){.orientations = orientations});
}

lu_status lu_spline_velocity(const lu_spline *spline, lu_frame frame, size_t count,
                             const double *times, double *velocities) {
  return sample_spline(spline, count, times,
                       (lu_samples){.velocities = velocities, .frame = frame});
}

lu_status lu_spline_acceleration(const lu_spline *spline, lu_frame frame, size_t count,
                                 const double *times, double *accelerations) {
  return sample_spline(spline, count, times,
                       (lu_samples){.accelerations = accelerations, .frame = frame});
}
