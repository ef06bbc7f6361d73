// Choosing the angular velocity at each key, which is what sets most spline methods apart.
#ifndef LU_MOTION_TANGENTS_H
#define LU_MOTION_TANGENTS_H

#include "motion/spline.h"

// The segment that ends at a key, and the one that starts there. They wrap if the curve is closed,
// and at an open end the one segment stands for both.
static inline size_t lu_segment_before(const lu_spline *spline, size_t key) {
  if (key > 0) {
    return key - 1;
  }
  return spline->closed ? spline->count - 2 : 0;
}

static inline size_t lu_segment_after(const lu_spline *spline, size_t key) {
  if (key < spline->count - 1) {
    return key;
  }
  return spline->closed ? 0 : key - 1;
}

static inline double lu_segment_duration(const lu_spline *spline, size_t segment) {
  return spline->times[segment + 1] - spline->times[segment];
}

// Each sets the rates of the draft that were not given.

// A mean of the chords beside each key. The draft gets the rates with which the curve leaves its
// keys. Those with which it arrives differ only under tcb; `arriving` may otherwise be the same.
void lu_rates_from_chords(const lu_spline *spline, const lu_spline_draft *draft,
                          double (*arriving)[3]);

// Those that make cubic pieces meet with one acceleration, wherever that keeps them within caps.
lu_status lu_capped_rates(const lu_spline *spline, const lu_spline_draft *draft);

// Those that do so everywhere.
lu_status lu_continuous_rates(const lu_spline *spline, const lu_spline_draft *draft);

#endif
