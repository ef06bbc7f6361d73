// The methods that are declared but not yet written.
#include "motion/spline.h"

#include "base/error.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

lu_status lu_draw_min_torque(lu_spline *spline, const lu_spline_draft *draft) {
  return lu_fail(LU_BAD_INPUT, "the method 'min-torque' is not written yet");
}

lu_status lu_pace_create(lu_spline *spline) {
  return lu_fail(LU_BAD_INPUT, "constant speed is not written yet");
}

void lu_pace_sample(const lu_spline *spline, size_t count, const double *times,
                    lu_samples samples) {
}

void lu_pace_free(struct lu_pace *pace) {
}
