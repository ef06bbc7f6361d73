// Torque as estimated from evenly spaced orientations. A not-a-knot cubic through their components
// gives the angular velocity, one through that gives the acceleration, and one through its size is
// integrated. Each reaches only so far, so the samples go through all three a block at a time.
#include "base/error.h"
#include "laws/kernels.h"
#include "motion/operands.h"
#include "motion/rounds.h"
#include "motion/slopes.h"
#include "motion/spline.h"

#include <lusine/series.h>
#include <math.h>
#include <stdlib.h>

enum {
  // On even times a row's pull falls by 3.7 a row, so this is enough for all three splines.
  MARGIN = 48,
  BLOCK = LU_MAX_SLOPE_ROWS - 2 * MARGIN,
};

typedef struct block_sums {
  double size;
  double square;
  double peak;
} block_sums;

typedef struct sampling {
  const lu_spline *spline;
  size_t count;
  double step;
  block_sums *sums;
} sampling;

static double time_of(const sampling *job, size_t sample) {
  const lu_spline *spline = job->spline;
  return sample + 1 < job->count ? spline->times[0] + (double)sample * job->step
                                 : spline->times[spline->count - 1];
}

// Leaves in `values` the acceleration's size and its square, and in `slopes` theirs.
static void estimate(const lu_spline *spline, size_t count, const double *times, lu_quad *values,
                     lu_quad *slopes) {
  lu_slope_system system;
  lu_prepare_slopes(&system, count, times);

  // It cannot fail, since the times are finite and within the keys.
  (void)lu_spline_evaluate(spline, count, times, (double *)values);
  lu_solve_slopes(&system, values, slopes);

  // The velocities overwrite three components, and the fourth goes unused.
  double hand = lu_hand(LU_WORLD);
  lu_operand rows = lu_every(values, sizeof *values);
  lu_apply_here(&lu_law_angular_velocity, LU_DOUBLE, count,
                (lu_operand[]){rows, lu_every(slopes, sizeof *slopes), lu_same(&hand), rows});
  lu_solve_slopes(&system, values, slopes);

  for (size_t i = 0; i < count; i++) {
    double size = lu_size_of(slopes[i].lanes);
    values[i] = (lu_quad){{size, size * size}};
  }
  lu_solve_slopes(&system, values, slopes);
}

static block_sums sum_block(const sampling *job, size_t block) {
  size_t begin = block * BLOCK;
  size_t first = begin > 0 ? begin - MARGIN : 0;
  size_t count =
      (begin + BLOCK + MARGIN < job->count ? begin + BLOCK + MARGIN : job->count) - first;
  double times[LU_MAX_SLOPE_ROWS];
  lu_quad values[LU_MAX_SLOPE_ROWS];
  lu_quad slopes[LU_MAX_SLOPE_ROWS];
  for (size_t i = 0; i < count; i++) {
    times[i] = time_of(job, first + i);
  }
  estimate(job->spline, count, times, values, slopes);

  double integrals[2] = {0};
  double peak = values[begin - first].lanes[0];
  for (size_t i = begin - first; i < begin - first + BLOCK && i + 1 < count; i++) {
    double h = times[i + 1] - times[i];
    for (int lane = 0; lane < 2; lane++) {
      double bulge = h * (1.0 / 6) * (slopes[i].lanes[lane] - slopes[i + 1].lanes[lane]);
      integrals[lane] += h / 2 * (values[i].lanes[lane] + values[i + 1].lanes[lane] + bulge);
    }
    peak = values[i + 1].lanes[0] > peak ? values[i + 1].lanes[0] : peak;
  }
  return (block_sums){integrals[0], integrals[1], peak};
}

static void sum_blocks(void *context, size_t begin, size_t end) {
  const sampling *job = context;
  for (size_t block = begin; block < end; block++) {
    job->sums[block] = sum_block(job, block);
  }
}

lu_status lu_spline_sampled_torque(const lu_spline *spline, size_t samples, lu_progress progress,
                                   lu_torque *torque) {
  if (samples < 2 || samples > LU_MAX_TORQUE_SAMPLES) {
    return lu_fail(LU_BAD_INPUT, "the number of samples must be from 2 to %d, but is %zu",
                   LU_MAX_TORQUE_SAMPLES, samples);
  }
  double start = spline->times[0];
  double end = spline->times[spline->count - 1];
  sampling job = {spline, samples, (end - start) / (double)(samples - 1), NULL};
  if (job.step < 0x1p-50 * fmax(fabs(start), fabs(end))) {
    return lu_fail(LU_BAD_INPUT, "%zu samples from %.17g to %.17g are too close to tell apart",
                   samples, start, end);
  }
  size_t block_count = (samples - 2) / BLOCK + 1;
  job.sums = malloc(block_count * sizeof *job.sums);
  if (!job.sums) {
    return lu_out_of_memory();
  }
  lu_status status = lu_work_in_rounds(block_count, sum_blocks, &job, progress);
  if (status != LU_OK) {
    free(job.sums);
    return status;
  }

  block_sums total = {0};
  for (size_t block = 0; block < block_count; block++) {
    total.size += job.sums[block].size;
    total.square += job.sums[block].square;
    total.peak = fmax(total.peak, job.sums[block].peak);
  }
  free(job.sums);
  *torque = (lu_torque){.mean = total.size / (end - start),
                        .rms = sqrt(total.square / (end - start)),
                        .peak = total.peak};
  return LU_OK;
}
