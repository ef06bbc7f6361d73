// What the files of the rotation library share.
#ifndef LU_ROTATION_ROTATION_H
#define LU_ROTATION_ROTATION_H

#include "kernel/kernel.h"

// Well above what any public law takes.
enum {
  LU_MAX_INPUTS = 7
};

static inline bool lu_is_elementwise(const lu_law *law) {
  return law->input_count <= LU_MAX_INPUTS && law->output_count == 1;
}

// An array of items with `width` scalars each.
static inline lu_operand lu_packed(lu_precision precision, const void *data, int width) {
  ptrdiff_t scalar = precision == LU_SINGLE ? sizeof(float) : sizeof(double);
  return (lu_operand){.data = (void *)data, .step = width * scalar};
}

// One value for every item.
static inline lu_operand lu_shared(const void *data) {
  return (lu_operand){.data = (void *)data};
}

// A 3 by 3 matrix B, by rows, which scores a rotation R by trace(R^T B).
typedef struct lu_profile {
  double entries[9];
} lu_profile;

// The unit quaternion, with w not negative, that scores highest by the first profile. Each later
// profile settles the ties of those before it, and the smallest rotation wins any that remain.
void lu_best_rotation(int count, const lu_profile *profiles, double best[4]);

#endif
