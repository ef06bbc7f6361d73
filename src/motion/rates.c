// Angular velocity from sampled orientations.
#include "base/error.h"
#include "base/pages.h"
#include "laws/kernels.h"
#include "motion/checks.h"
#include "motion/operands.h"
#include "motion/slopes.h"

#include <lusine/series.h>
#include <stdlib.h>

lu_status lu_angular_velocity(const lu_spline_def *def, lu_frame frame, double *velocities) {
  lu_spline *spline = NULL;
  LU_TRY(lu_spline_create(def, &spline));
  lu_status status =
      lu_spline_velocity(spline, frame, def->count, lu_spline_times(spline), velocities);
  lu_spline_free(spline);
  return status;
}

lu_status lu_angular_velocity_of_components(size_t count, const double *times,
                                            const double *orientations, lu_frame frame,
                                            double *velocities) {
  if (count < 2) {
    return lu_fail(LU_BAD_INPUT, "a rate needs at least 2 orientations, but there are %zu", count);
  }
  LU_TRY(lu_check_times(count, times));
  double *units = lu_new_array(count, sizeof(double[8]));
  if (!units) {
    return lu_out_of_memory();
  }
  double *slopes = units + 4 * count;

  lu_status status = lu_unflip(count, orientations, units);
  if (status == LU_OK) {
    double hand = lu_hand(frame);
    lu_operand keys = lu_every(units, sizeof(double[4]));
    lu_apply(&lu_law_normalize, LU_DOUBLE, count, (lu_operand[]){keys, keys});
    lu_cubic_slopes(count, 4, 4, times, units, slopes);
    lu_apply(&lu_law_angular_velocity, LU_DOUBLE, count,
             (lu_operand[]){keys, lu_every(slopes, sizeof(double[4])), lu_same(&hand),
                            lu_every(velocities, sizeof(double[3]))});
  }
  free(units);
  return status;
}
