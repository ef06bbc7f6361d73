// Means of rotations and alignment of vectors. Both sum a profile and take its best rotation.
//
// The first sum trusts its input. Only if it comes out NaN, huge or tiny is the input searched for
// a fault, and summed again at a safe scale.
#include <lusine/rotation.h>

#include "base/error.h"
#include "base/pool.h"
#include "laws/kernels.h"
#include "rotation/rotation.h"

#include <math.h>
#include <string.h>

// How a sum is cut depends only on the count, so its bits do not depend on the threads.
enum {
  SLICE = 256,       // Items whose terms fit the first-level cache.
  CHAINS = 4,        // Running sums side by side, so that no addition waits for the one before.
  LEAST_PART = 8192, // Items worth another thread's while.
  MOST_PARTS = 128,
};

// Which weights take part in a sum.
typedef enum rank {
  AS_GIVEN,
  FINITE_ONLY,
  INFINITE_ONLY, // Each counts as 1.
} rank;

// One of a law's inputs: the weights, then the quaternions or the vectors.
typedef struct column {
  const char *what;
  const void *data;
  int width;
  int shift; // Its numbers are multiplied by 2 to this power.
} column;

typedef struct fit {
  const lu_law *law;
  lu_precision precision;
  size_t count;
  int column_count;
  column columns[3];
  rank rank;
  size_t part_size;
  lu_profile *parts;
} fit;

static size_t least(size_t a, size_t b) {
  return a < b ? a : b;
}

static double number_at(const fit *f, const column *c, size_t index) {
  return f->precision == LU_SINGLE ? ((const float *)c->data)[index]
                                   : ((const double *)c->data)[index];
}

static double weight_at(const fit *f, size_t item) {
  double weight = f->columns[0].data ? number_at(f, &f->columns[0], item) : 1;
  if (f->rank == INFINITE_ONLY) {
    return weight == INFINITY;
  }
  return f->rank == FINITE_ONLY && weight == INFINITY ? 0 : weight;
}

// A column's items as the law takes them: where they lie, or else converted into `buffer`.
static lu_operand slice(const fit *f, int index, size_t begin, size_t count, double *buffer) {
  static const double one = 1;
  const column *c = &f->columns[index];
  size_t first = begin * c->width;
  if (!c->data) {
    return lu_shared(&one);
  }
  if (f->rank != AS_GIVEN) {
    for (size_t i = 0; i < count * c->width; i++) {
      size_t item = begin + i / c->width;
      double number = index == 0 ? weight_at(f, item) : number_at(f, c, first + i);
      // An item without weight had no say in the shift, which could make it overflow.
      buffer[i] = weight_at(f, item) > 0 ? ldexp(number, c->shift) : number;
    }
  } else if (f->precision == LU_SINGLE) {
    for (size_t i = 0; i < count * c->width; i++) {
      buffer[i] = ((const float *)c->data)[first + i];
    }
  } else {
    return lu_packed(LU_DOUBLE, (const double *)c->data + first, c->width);
  }
  return lu_packed(LU_DOUBLE, buffer, c->width);
}

static double total(size_t count, const double *numbers) {
  typedef double pair __attribute__((vector_size(2 * sizeof(double)), aligned(sizeof(double))));
  const pair *pairs = (const pair *)numbers;
  pair sums[CHAINS] = {0};
  size_t rounds = count / (2 * CHAINS);
  for (size_t i = 0; i < rounds; i++) {
    for (int k = 0; k < CHAINS; k++) {
      sums[k] += pairs[i * CHAINS + k];
    }
  }
  double sum = 0;
  for (size_t i = rounds * 2 * CHAINS; i < count; i++) {
    sum += numbers[i];
  }
  for (int k = 1; k < CHAINS; k++) {
    sums[0] += sums[k];
  }
  return sum + (sums[0][0] + sums[0][1]);
}

static lu_profile sum_part(const fit *f, size_t begin, size_t end) {
  _Alignas(64) double terms[9][SLICE];
  lu_operand operands[3 + 9];
  for (int k = 0; k < 9; k++) {
    operands[f->column_count + k] = lu_packed(LU_DOUBLE, terms[k], 1);
  }

  lu_profile profile = {0};
  double buffers[3][4 * SLICE];
  for (; begin < end; begin += SLICE) {
    size_t count = least(end - begin, SLICE);
    for (int i = 0; i < f->column_count; i++) {
      operands[i] = slice(f, i, begin, count, buffers[i]);
    }
    lu_apply_here(f->law, LU_DOUBLE, count, operands);
    for (int k = 0; k < 9; k++) {
      profile.entries[k] += total(count, terms[k]);
    }
  }
  return profile;
}

static void sum_parts(void *context, size_t first, size_t last) {
  const fit *f = context;
  for (size_t i = first; i < last; i++) {
    f->parts[i] = sum_part(f, i * f->part_size, least((i + 1) * f->part_size, f->count));
  }
}

static lu_profile sum(fit f) {
  lu_profile parts[MOST_PARTS];
  f.parts = parts;
  f.part_size = ((f.count - 1) / ((size_t)LEAST_PART * MOST_PARTS) + 1) * LEAST_PART;
  size_t part_count = (f.count - 1) / f.part_size + 1;
  lu_parallel_for(part_count, 1, sum_parts, &f);

  for (size_t i = 1; i < part_count; i++) {
    for (int k = 0; k < 9; k++) {
      parts[0].entries[k] += parts[i].entries[k];
    }
  }
  return parts[0];
}

static bool is_well_scaled(const lu_profile *profile) {
  double size = 0;
  for (int k = 0; k < 9; k++) {
    size += fabs(profile->entries[k]);
  }
  return size > 1e-150 && size < 1e150;
}

// The greatest magnitude in one item of a column, or NaN if it has one.
static double size_at(const fit *f, const column *c, size_t item) {
  double size = 0;
  for (int k = 0; k < c->width; k++) {
    double magnitude = fabs(number_at(f, c, item * c->width + k));
    size = magnitude > size || isnan(magnitude) ? magnitude : size;
  }
  return size;
}

static bool holds_rotations(const column *c) {
  return c->width == 4;
}

static lu_status check(const fit *f) {
  bool any_counts = false;
  for (size_t item = 0; item < f->count; item++) {
    double weight = weight_at(f, item);
    if (!(weight >= 0)) {
      return lu_fail(LU_BAD_INPUT, "the weight at index %zu is %s", item,
                     isnan(weight) ? "NaN" : "negative");
    }
    bool counts = weight > 0;
    for (const column *c = f->columns + 1; c < f->columns + f->column_count; c++) {
      double size = size_at(f, c, item);
      if (!isfinite(size) || (size == 0 && holds_rotations(c))) {
        const char *fault = isnan(size) ? "has a NaN" : size == 0 ? "is zero" : "is infinite";
        return lu_fail(LU_BAD_INPUT, "%s at index %zu %s", c->what, item, fault);
      }
      counts &= size > 0;
    }
    any_counts |= counts;
  }
  if (!any_counts) {
    return lu_fail(LU_BAD_INPUT, holds_rotations(&f->columns[1])
                                     ? "every weight is zero"
                                     : "every pair has a vector or a weight that is zero");
  }
  return LU_OK;
}

// The sum for one rank of weights, with the greatest number of each column brought near 1.
static lu_profile scaled_sum(fit f, rank chosen) {
  f.rank = chosen;
  for (int i = 0; i < f.column_count; i++) {
    column *c = &f.columns[i];
    double greatest = 0;
    for (size_t item = 0; item < f.count; item++) {
      double weight = weight_at(&f, item);
      if (weight > 0) {
        greatest = fmax(greatest, i == 0 ? weight : size_at(&f, c, item));
      }
    }
    c->shift = greatest > 0 && !holds_rotations(c) ? -ilogb(greatest) : 0;
  }
  return sum(f);
}

static lu_status solve(fit f, void *result) {
  if (f.count == 0) {
    return lu_fail(LU_BAD_INPUT, "at least one item is needed, but there are none");
  }
  lu_profile profiles[2] = {sum(f)};
  int count = 1;
  if (!is_well_scaled(&profiles[0])) {
    LU_TRY(check(&f));
    count = 0;
    if (f.columns[0].data) {
      profiles[count++] = scaled_sum(f, INFINITE_ONLY);
    }
    profiles[count++] = scaled_sum(f, FINITE_ONLY);
  }

  double best[4];
  lu_best_rotation(count, profiles, best);
  for (int k = 0; k < 4; k++) {
    if (f.precision == LU_SINGLE) {
      ((float *)result)[k] = (float)best[k];
    } else {
      ((double *)result)[k] = best[k];
    }
  }
  return LU_OK;
}

static fit mean_of(lu_precision precision, size_t count, const void *quaternions,
                   const void *weights) {
  return (fit){
      .law = &lu_law_rotation_term,
      .precision = precision,
      .count = count,
      .column_count = 2,
      .columns = {{.data = weights, .width = 1},
                  {.what = "the quaternion", .data = quaternions, .width = 4}},
  };
}

static fit alignment_of(lu_precision precision, size_t count, const void *a, const void *b,
                        const void *weights) {
  return (fit){
      .law = &lu_law_pair_term,
      .precision = precision,
      .count = count,
      .column_count = 3,
      .columns = {{.data = weights, .width = 1},
                  {.what = "the vector a", .data = a, .width = 3},
                  {.what = "the vector b", .data = b, .width = 3}},
  };
}

lu_status lu_mean(size_t count, const double *quaternions, const double *weights, double mean[4]) {
  return solve(mean_of(LU_DOUBLE, count, quaternions, weights), mean);
}

lu_status lu_mean_f(size_t count, const float *quaternions, const float *weights, float mean[4]) {
  return solve(mean_of(LU_SINGLE, count, quaternions, weights), mean);
}

lu_status lu_align(size_t count, const double *a, const double *b, const double *weights,
                   double rotation[4]) {
  return solve(alignment_of(LU_DOUBLE, count, a, b, weights), rotation);
}

lu_status lu_align_f(size_t count, const float *a, const float *b, const float *weights,
                     float rotation[4]) {
  return solve(alignment_of(LU_SINGLE, count, a, b, weights), rotation);
}
