// Giving each quaternion of a series the sign that lies nearer to the one before.
#include "motion/unflip.h"

#include "base/error.h"
#include "laws/kernels.h"
#include "motion/checks.h"

#include <lusine/spline.h>
#include <math.h>

static double dot(const double *a, const double *b) {
  return (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3]);
}

// Scales by a power of two, which changes no digit.
static void moderate(const double *quaternion, double *scaled) {
  double largest = 0;
  for (int axis = 0; axis < 4; axis++) {
    largest = fmax(largest, fabs(quaternion[axis]));
  }
  for (int axis = 0; axis < 4; axis++) {
    scaled[axis] = scalbn(quaternion[axis], -ilogb(largest));
  }
}

// A number with the sign of the dot product, even where that would overflow or underflow.
static double agreement(const double *a, const double *b) {
  double product = dot(a, b);
  if (isnormal(product)) {
    return product;
  }
  double scaled[2][4];
  moderate(a, scaled[0]);
  moderate(b, scaled[1]);
  return dot(scaled[0], scaled[1]);
}

// Half a turn apart both ways are as short. This picks the one that `slerp` does, whatever the
// signs.
static double side_of_half_turn(const double *a, const double *b) {
  double back[4] = {-a[0], -a[1], -a[2], a[3]};
  double turn[4];
  lu_apply_one(&lu_law_multiply, LU_DOUBLE, (void *[]){back, (void *)b, turn});
  return turn[0] != 0 ? turn[0] : turn[1] != 0 ? turn[1] : turn[2];
}

static inline void unflip(size_t count, const double *quaternions, bool settles_ties,
                          double *unflipped) {
  // The sign is carried apart from the quaternion, so that no product waits for the one before.
  double previous[4] = {0, 0, 0, 1};
  double sign = 1;
  for (size_t i = 0; i < count; i++) {
    const double *quaternion = quaternions + 4 * i;
    double side = i > 0 ? agreement(previous, quaternion) : 0;
    if (side == 0 && i > 0 && settles_ties) {
      side = side_of_half_turn(previous, quaternion);
    }
    sign = side == 0 ? 1 : sign * copysign(1, side);
    for (int axis = 0; axis < 4; axis++) {
      previous[axis] = quaternion[axis];
    }
    for (int axis = 0; axis < 4; axis++) {
      unflipped[4 * i + axis] = sign * previous[axis];
    }
  }
}

void lu_take_shortest_path(size_t count, double *unit_keys) {
  unflip(count, unit_keys, true, unit_keys);
}

lu_status lu_unflip(size_t count, const double *quaternions, double *unflipped) {
  LU_TRY(lu_check_keys(count, quaternions));
  unflip(count, quaternions, false, unflipped);
  return LU_OK;
}
