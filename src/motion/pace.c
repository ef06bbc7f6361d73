// Running a curve at constant angular speed. The angle travelled is a Chebyshev series in each of
// many cells, and a time is turned into a place on the curve by inverting one of them.
#include "motion/pace.h"

#include "base/error.h"
#include "laws/kernels.h"
#include "motion/operands.h"

#include <float.h>
#include <lusine/series.h>
#include <stdlib.h>
#include <string.h>

enum {
  TERMS = LU_CELL_POINTS + 1,
  BLOCK = 128,
  MAX_ITERATIONS = 60, // Enough for bisection alone.
};

// Of the angle travelled in one cell, against that of its whole piece.
static const double TOLERANCE = 1e-13;

// The radians in a piece's duration below which it is at rest, and `at_speed` finds no heading.
static const double REST = 1e-12;

// A cell in which the curve moves.
typedef struct leg {
  uint32_t piece;
  double begin;
  double end;
  double angle_before;
  double angle;
  double series[TERMS]; // Of the angle since `begin`.
} leg;

struct lu_pace {
  double speed;
  double angle;
  leg *legs;
  size_t count;
};

typedef struct survey {
  struct lu_pace *pace;
  size_t capacity;
  double piece_speed; // A first estimate of this piece's mean.
  bool out_of_memory;
} survey;

// Building

static void integrate_series(const double speeds[LU_CELL_POINTS], double duration, leg *made) {
  double terms[TERMS + 1] = {0};
  for (int degree = 0; degree < LU_CELL_POINTS; degree++) {
    terms[degree] = lu_cell_coefficient(speeds, degree);
  }
  terms[0] *= 2;
  for (int degree = TERMS - 1; degree > 0; degree--) {
    made->series[degree] = duration * (terms[degree + 1] - terms[degree - 1]) / (4 * degree);
    made->series[0] -= made->series[degree];
    made->angle -= degree % 2 ? 2 * made->series[degree] : 0;
  }
}

static void add_leg(survey *job, const lu_cell *cell, const double speeds[LU_CELL_POINTS]) {
  struct lu_pace *pace = job->pace;
  leg made = {cell->piece, cell->begin, cell->end, .angle_before = pace->angle};
  integrate_series(speeds, (cell->end - cell->begin) * cell->piece_duration, &made);
  if (made.angle < REST * (cell->end - cell->begin) || pace->angle + made.angle == pace->angle) {
    return;
  }
  if (pace->count == job->capacity) {
    job->capacity += job->capacity / 2 + 16;
    leg *legs = realloc(pace->legs, job->capacity * sizeof *legs);
    if (!legs) {
      job->out_of_memory = true;
      return;
    }
    pace->legs = legs;
  }
  pace->legs[pace->count++] = made;
  pace->angle += made.angle;
}

static bool survey_cell(void *context, const lu_cell *cell, bool must_take) {
  survey *job = context;
  if (job->out_of_memory) {
    return true;
  }
  double speeds[LU_CELL_POINTS];
  for (int point = 0; point < LU_CELL_POINTS; point++) {
    speeds[point] = lu_size_of(cell->velocities[point]);
  }
  double width = cell->end - cell->begin;
  if (width == 1) {
    job->piece_speed = lu_cell_mean(speeds);
  }
  double allowed = TOLERANCE * job->piece_speed + 8 * DBL_EPSILON / cell->piece_duration;
  if (!must_take && lu_cell_error(speeds) * width > allowed) {
    return false;
  }
  add_leg(job, cell, speeds);
  return true;
}

lu_status lu_pace_create(lu_spline *spline) {
  struct lu_pace *pace = spline->pace = calloc(1, sizeof *pace);
  if (!pace) {
    return lu_out_of_memory();
  }
  survey job = {.pace = pace};
  lu_walk_cells(spline, 0, spline->piece_count, survey_cell, &job);
  pace->speed = pace->angle / (spline->times[spline->count - 1] - spline->times[0]);
  return job.out_of_memory ? lu_out_of_memory() : LU_OK;
}

void lu_pace_free(struct lu_pace *pace) {
  if (pace) {
    free(pace->legs);
    free(pace);
  }
}

// Sampling

// The last leg that starts no farther along than `angle`.
static const leg *find_leg(const struct lu_pace *pace, double angle, const leg *hint) {
  if (angle >= hint->angle_before && angle < hint->angle_before + hint->angle) {
    return hint;
  }
  const leg *found = pace->legs;
  for (size_t count = pace->count; count > 1; count -= count / 2) {
    found += angle >= found[count / 2].angle_before ? count / 2 : 0;
  }
  return found;
}

// The series and its derivative, by Clenshaw's recurrence.
static double sum_series(const double series[TERMS], double x, double *slope) {
  double sums[2] = {0};
  double slopes[2] = {0};
  for (int degree = TERMS - 1; degree > 0; degree--) {
    double next_slope = (2 * sums[0] - slopes[1]) + 2 * x * slopes[0];
    double next_sum = (series[degree] - sums[1]) + 2 * x * sums[0];
    slopes[1] = slopes[0];
    slopes[0] = next_slope;
    sums[1] = sums[0];
    sums[0] = next_sum;
  }
  *slope = sums[0] - slopes[1] + x * slopes[0];
  return series[0] - sums[1] + x * sums[0];
}

// The fraction of its piece at which a leg has gone `angle`: Newton's method within a bracket.
static double fraction_at(const leg *on, double angle) {
  if (angle <= 0 || angle >= on->angle) {
    return angle <= 0 ? on->begin : on->end;
  }
  double too_late = -1;
  double too_early = 1;
  double x = 1 - 2 * angle / on->angle;
  for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
    double slope = 0;
    double excess = sum_series(on->series, x, &slope) - angle;
    if (fabs(excess) <= 4 * DBL_EPSILON * on->angle) {
      break;
    }
    too_late = excess > 0 ? x : too_late;
    too_early = excess > 0 ? too_early : x;
    double next = x - excess / slope;
    x = next > too_late && next < too_early ? next : (too_late + too_early) / 2;
  }
  return on->begin + (on->end - on->begin) * (1 - x) / 2;
}

static void apply_speed(const struct lu_pace *pace, size_t count, double *velocities,
                        double *accelerations, lu_operand durations) {
  lu_operand first = lu_every(velocities, sizeof(double[3]));
  lu_operand second = lu_every(accelerations, sizeof(double[3]));
  lu_apply_here(&lu_law_at_speed, LU_DOUBLE, count,
                (lu_operand[]){first, second, durations, lu_same(&pace->speed), first, second});
}

static void sample_rates(const lu_spline *spline, size_t count, const uint32_t *pieces,
                         const double *fractions, lu_samples samples) {
  double durations[BLOCK];
  for (size_t i = 0; i < count; i++) {
    durations[i] = spline->knots[pieces[i] + 1] - spline->knots[pieces[i]];
  }
  lu_sample_pieces(spline, count, pieces, fractions, samples);
  apply_speed(spline->pace, count, samples.velocities, samples.accelerations,
              lu_every(durations, sizeof(double)));
}

// Where the original curve is at rest for an instant, the heading is that of a moment nearby.
static void find_heading(const lu_spline *spline, const leg *on, double fraction,
                         lu_samples sample) {
  double way = (2 * fraction < on->begin + on->end ? on->end : on->begin) - fraction;
  for (double share = 0x1p-25; share < 1 && lu_size_of(sample.velocities) == 0; share *= 8) {
    double nearby = fraction + share * way;
    sample_rates(spline, 1, &on->piece, &nearby, sample);
  }
}

static void sample_block(const lu_spline *spline, size_t count, const double *times,
                         lu_samples samples) {
  static const leg standing = {0};
  const struct lu_pace *pace = spline->pace;
  const leg *legs[BLOCK];
  uint32_t pieces[BLOCK];
  double fractions[BLOCK];
  const leg *on = &standing;
  for (size_t i = 0; i < count; i++) {
    double angle = (times[i] - spline->times[0]) * pace->speed;
    angle = times[i] < spline->times[spline->count - 1] ? angle : INFINITY;
    on = legs[i] = pace->count > 0 ? find_leg(pace, angle, on) : &standing;
    pieces[i] = on->piece;
    fractions[i] = fraction_at(on, angle - on->angle_before);
  }
  if (!samples.velocities && !samples.accelerations) {
    lu_sample_pieces(spline, count, pieces, fractions, samples);
    return;
  }

  double spare[BLOCK][3];
  samples.velocities = samples.velocities ? samples.velocities : *spare;
  samples.accelerations = samples.accelerations ? samples.accelerations : *spare;
  sample_rates(spline, count, pieces, fractions, samples);
  samples.orientations = NULL;
  for (size_t i = 0; i < count && pace->count > 0; i++) {
    find_heading(spline, legs[i], fractions[i], lu_samples_from(samples, i));
  }
}

void lu_pace_sample(const lu_spline *spline, size_t count, const double *times,
                    lu_samples samples) {
  for (size_t start = 0; start < count; start += BLOCK) {
    size_t size = count - start < BLOCK ? count - start : BLOCK;
    sample_block(spline, size, times + start, lu_samples_from(samples, start));
  }
}

double lu_pace_speed(const struct lu_pace *pace) {
  return pace->speed;
}

void lu_pace_cell(const struct lu_pace *pace, lu_cell *cell) {
  apply_speed(pace, LU_CELL_POINTS, *cell->velocities, *cell->accelerations,
              lu_same(&cell->piece_duration));
}

void lu_spline_arrivals(const lu_spline *spline, double *times) {
  memcpy(times, spline->times, spline->count * sizeof *times);
  const struct lu_pace *pace = spline->pace;
  if (!pace || pace->count == 0) {
    return;
  }
  double last = spline->times[spline->count - 1];
  size_t next = 0;
  for (size_t key = 0; key < spline->count; key++) {
    while (next < pace->count && spline->knots[pace->legs[next].piece] < spline->times[key]) {
      next++;
    }
    double angle = next < pace->count ? pace->legs[next].angle_before : INFINITY;
    times[key] = fmin(spline->times[0] + angle / pace->speed, last);
  }
}
