// Means of rotations and alignment of vectors. Both sum moments, and take their best rotation.
//
// The first sum trusts its input. Only if it comes out doubtful, NaN, huge or tiny is the input
// searched for a fault, and summed again at a safe scale.
#include <lusine/rotation.h>

#include "base/error.h"
#include "base/pool.h"
#include "rotation/rotation.h"

#include <float.h>
#include <lusine/laws.h>
#include <math.h>
#include <string.h>

// How a sum is cut depends only on the count, so its bits do not depend on the threads.
enum {
  SLICE = 512,        // Items that are added in turn. More would gather rounding errors.
  LEAST_PART = 16384, // Items worth another thread's while.
  MOST_PARTS = 128,
};

// Which weights take part in a sum.
typedef enum rank {
  AS_GIVEN,
  FINITE_ONLY,
  INFINITE_ONLY, // Each counts as 1.
} rank;

// The weights, then the quaternions or the vectors.
typedef struct column {
  const char *what;
  const void *data;
  int width;
  int shift; // Its numbers are multiplied by 2 to this power.
} column;

typedef struct fit {
  lu_precision precision;
  size_t count;
  int column_count;
  column columns[3];
  rank rank;
  const double (*axes)[3]; // As in lu_items.
  size_t part_size;
  lu_moments *parts;
} fit;

static size_t least(size_t a, size_t b) {
  return a < b ? a : b;
}

static bool holds_rotations(const column *c) {
  return c->width == 4;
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

static void add(const fit *f, lu_items items, lu_moments *moments) {
  items.axes = f->axes;
  items.resolution = 16 * (f->precision == LU_SINGLE ? FLT_EPSILON : DBL_EPSILON);
  lu_add_moments(items, moments);
}

static void prepare(const fit *f, const column *c, size_t begin, size_t count,
                    double *restrict numbers) {
  size_t width = c->width;
  for (size_t i = 0; i < count * width; i++) {
    numbers[i] = c == f->columns ? weight_at(f, begin + i) : number_at(f, c, begin * width + i);
  }
  for (size_t i = 0; c->shift != 0 && i < count * width; i++) {
    // An item without weight had no say in the shift, which could make it overflow.
    numbers[i] = ldexp(numbers[i], weight_at(f, begin + i / width) > 0 ? c->shift : 0);
  }
}

// For items that cannot be summed as they lie. Sound ones that weigh nothing fill the last group.
static void add_prepared(const fit *f, size_t begin, size_t count, lu_moments *moments) {
  size_t padded = (count + LU_SUMMED_AT_ONCE - 1) / LU_SUMMED_AT_ONCE * LU_SUMMED_AT_ONCE;
  double buffers[3][4 * SLICE];
  for (int i = 0; i < f->column_count; i++) {
    const column *c = &f->columns[i];
    prepare(f, c, begin, count, buffers[i]);
    for (size_t k = count * c->width; k < padded * c->width; k++) {
      buffers[i][k] = i > 0;
    }
  }
  bool is_mean = holds_rotations(&f->columns[1]);
  if (is_mean && f->rank != AS_GIVEN) {
    lu_normalize(count, buffers[1], buffers[1]);
  }
  add(f, (lu_items){LU_DOUBLE, padded, buffers[0], buffers[1], .b = is_mean ? NULL : buffers[2]},
      moments);
}

static const void *item_at(const fit *f, const column *c, size_t item) {
  return c->data ? (const char *)c->data + item * lu_packed(f->precision, NULL, c->width).step
                 : NULL;
}

static lu_moments sum_part(const fit *f, size_t begin, size_t end) {
  const column *c = f->columns;
  lu_moments moments = {0};
  for (; begin < end; begin += SLICE) {
    size_t count = least(end - begin, SLICE);
    size_t plain = f->rank == AS_GIVEN ? count - count % LU_SUMMED_AT_ONCE : 0;
    if (plain > 0) {
      add(f,
          (lu_items){f->precision, plain, item_at(f, &c[0], begin), item_at(f, &c[1], begin),
                     .b = item_at(f, &c[2], begin)},
          &moments);
    }
    if (plain < count) {
      add_prepared(f, begin + plain, count - plain, &moments);
    }
  }
  return moments;
}

static void sum_parts(void *context, size_t first, size_t last) {
  const fit *f = context;
  for (size_t i = first; i < last; i++) {
    f->parts[i] = sum_part(f, i * f->part_size, least((i + 1) * f->part_size, f->count));
  }
}

static lu_moments sum(fit f) {
  lu_moments parts[MOST_PARTS];
  f.parts = parts;
  f.part_size = ((f.count - 1) / ((size_t)LEAST_PART * MOST_PARTS) + 1) * LEAST_PART;
  size_t part_count = (f.count - 1) / f.part_size + 1;
  lu_parallel_for(part_count, 1, sum_parts, &f);

  for (size_t i = 1; i < part_count; i++) {
    for (int k = 0; k < 16; k++) {
      parts[0].entries[k / 4][k % 4] += parts[i].entries[k / 4][k % 4];
    }
    parts[0].is_doubtful |= parts[i].is_doubtful;
  }
  return parts[0];
}

static double size_of(const lu_moments *moments) {
  double size = 0;
  for (int k = 0; k < 16; k++) {
    size += fabs(moments->entries[k / 4][k % 4]);
  }
  return size;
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

// The fit for one rank of weights, with the greatest number of each column brought near 1.
static fit scaled(fit f, rank chosen) {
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
  return f;
}

// In order of precedence.
typedef struct ranking {
  int count;
  lu_score_form forms[3];
} ranking;

// Where one direction outweighs all others, its rounding swamps what they say of the turn about it.
// So it is aligned first, and the parts of the vectors across it are summed on their own.
static void enter(ranking *r, fit f, lu_moments moments) {
  if (size_of(&moments) == 0) {
    return;
  }
  if (holds_rotations(&f.columns[1])) {
    memcpy(r->forms[r->count++].entries, moments.entries, sizeof moments.entries);
    return;
  }
  double pair[2][3];
  if (r->count == 0 && lu_find_lone_pair(&moments, pair)) {
    for (int k = 0; k < 9; k++) {
      moments.entries[k / 3][k % 3] = pair[0][k / 3] * pair[1][k % 3];
    }
    r->forms[r->count++] = lu_form_of_pairs(&moments);
    f.axes = pair;
    moments = sum(f);
  }
  r->forms[r->count++] = lu_form_of_pairs(&moments);
}

static lu_status solve(fit f, void *result) {
  if (f.count == 0) {
    return lu_fail(LU_BAD_INPUT, "at least one item is needed, but there are none");
  }
  ranking r = {0};
  lu_moments trusting = sum(f);
  if (!trusting.is_doubtful && size_of(&trusting) > 1e-150 && size_of(&trusting) < 1e150) {
    enter(&r, f, trusting);
  } else {
    LU_TRY(check(&f));
    if (f.columns[0].data) {
      fit infinite = scaled(f, INFINITE_ONLY);
      enter(&r, infinite, sum(infinite));
    }
    fit finite = scaled(f, FINITE_ONLY);
    enter(&r, finite, sum(finite));
  }

  double best[4];
  lu_best_rotation(r.count, r.forms, best);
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
