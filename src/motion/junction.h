// What the two solvers for cubic curves share. Each key has one equation, which is in
// laws/spline/joint.trait.
#ifndef LU_MOTION_JUNCTION_H
#define LU_MOTION_JUNCTION_H

#include "motion/tangents.h"

// The laws' `junction`.
typedef struct lu_junction {
  double chord_before[3];
  double chord_after[3];
  double duration_before;
  double duration_after;
  double share;
  double parabolic;
} lu_junction;

// A closed curve's last key is its first, and has no equation of its own.
static inline size_t lu_junction_count(const lu_spline *spline) {
  return spline->count - spline->closed;
}

static inline bool lu_is_open_end(const lu_spline *spline, size_t key) {
  return !spline->closed && (key == 0 || key == spline->count - 1);
}

static inline bool lu_is_given(const lu_spline *spline, const lu_spline_draft *draft, size_t key) {
  return draft->ends_given && (key == 0 || key == spline->count - 1);
}

void lu_junction_at(const lu_spline *spline, const lu_spline_draft *draft, size_t key,
                    lu_junction *at);

// Where both solvers start. It is already the answer for a steady spin or acceleration.
void lu_first_guess(const lu_spline *spline, const lu_spline_draft *draft, size_t key,
                    const lu_junction *at, double *rate);

// Gives a closed curve's last key the rate of its first.
void lu_close_seam(const lu_spline *spline, const lu_spline_draft *draft);

// Sets the rates by relaxation without caps. It hardly ever stalls, but does not say if it has.
lu_status lu_relax_freely(const lu_spline *spline, const lu_spline_draft *draft);

#endif
