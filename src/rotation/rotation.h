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

// moments.c

enum {
  LU_SUMMED_AT_ONCE = 4
};

// Packed quaternions, or pairs of vectors.
typedef struct lu_items {
  lu_precision precision;
  size_t count;        // A multiple of LU_SUMMED_AT_ONCE.
  const void *weights; // May be NULL.
  const void *a;
  const void *b;           // NULL if `a` holds quaternions.
  const double (*axes)[3]; // NULL, or unit axes for a and b. Only the parts across them count.
  double resolution;       // With axes: a part across that is this much of the rest is rounding.
} lu_items;

// The weighted sum of q q^T for unit quaternions, or of a b^T in the first three rows and columns.
typedef struct lu_moments {
  double entries[4][4];
  bool is_doubtful; // A weight had a minus sign, or a quaternion was long enough to lose its own.
} lu_moments;

void lu_add_moments(lu_items items, lu_moments *moments);

// best.c

// A symmetric matrix K, which scores a unit quaternion by q^T K q.
typedef struct lu_score_form {
  double entries[4][4];
} lu_score_form;

// The form that scores a rotation R by trace(R^T B), for the moments B of pairs.
lu_score_form lu_form_of_pairs(const lu_moments *moments);

// Whether the moments of pairs are nearly those of one. If so, `pair` gets its unit vectors a and
// b, and every best rotation takes b to a.
bool lu_find_lone_pair(const lu_moments *moments, double pair[2][3]);

// The unit quaternion, with w not negative, that scores highest by the first form. Each later form
// settles the ties of those before it, and the smallest rotation wins any that remain.
void lu_best_rotation(int count, const lu_score_form *forms, double best[4]);

#endif
