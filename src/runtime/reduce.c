#include "runtime/reduce.h"

#include "base/isa.h"
#include "base/pool.h"

#include <math.h>
#include <string.h>

enum {
  CHUNKS_PER_THREAD = 24
};

// The lanes are written as plain loops, which are inlined into one function for each vector width.
#define LANE_CODE static inline __attribute__((always_inline))

// Knuth's two-sum: `error` gains exactly what the rounded sum loses.
LANE_CODE void add_keeping_error(double *sum, double *error, double term) {
  double rounded = *sum + term;
  double share = rounded - *sum;
  *error += (*sum - (rounded - share)) + (term - share);
  *sum = rounded;
}

LANE_CODE void join(lu_partial *total, double value, double error) {
  add_keeping_error(&total->value, &total->error, value);
  total->error += error;
}

LANE_CODE lu_partial sum_floats(const float *sites, size_t count) {
  double sums[LU_SUM_LANES] = {0};
  for (size_t i = 0; i < count; i += LU_SUM_LANES) {
    for (size_t lane = 0; lane < LU_SUM_LANES; lane++) {
      sums[lane] += sites[i + lane];
    }
  }
  lu_partial total = {0};
  for (size_t lane = 0; lane < LU_SUM_LANES; lane++) {
    join(&total, sums[lane], 0);
  }
  return total;
}

LANE_CODE lu_partial sum_doubles(const double *sites, size_t count) {
  double sums[LU_SUM_LANES] = {0};
  double errors[LU_SUM_LANES] = {0};
  for (size_t i = 0; i < count; i += LU_SUM_LANES) {
    for (size_t lane = 0; lane < LU_SUM_LANES; lane++) {
      add_keeping_error(&sums[lane], &errors[lane], sites[i + lane]);
    }
  }
  lu_partial total = {0};
  for (size_t lane = 0; lane < LU_SUM_LANES; lane++) {
    join(&total, sums[lane], errors[lane]);
  }
  return total;
}

LANE_CODE lu_partial sum_ints(const int32_t *sites, size_t count) {
  uint32_t sum = 0;
  for (size_t i = 0; i < count; i++) {
    sum += (uint32_t)sites[i];
  }
  return (lu_partial){sum, 0};
}

// Orders floats by their bits as ints, which vectorises where comparing them does not. A NaN lies
// beyond an infinity, so it shows as the least or the greatest.
#define DEFINE_EXTREME(name, number, integer, flipped_bits)                                        \
  LANE_CODE lu_partial name(const void *sites, size_t count, lu_op op) {                           \
    enum {                                                                                         \
      SIGN = 8 * sizeof(integer) - 1                                                               \
    };                                                                                             \
    integer ends[2];                                                                               \
    for (size_t i = 0; i < 2; i++) {                                                               \
      ends[i] = (integer)(((uint64_t)1 << SIGN) - 1 + i);                                          \
    }                                                                                              \
    for (size_t i = 0; i < count; i++) {                                                           \
      integer key;                                                                                 \
      memcpy(&key, (const number *)sites + i, sizeof key);                                         \
      key ^= (key >> SIGN) & (flipped_bits);                                                       \
      ends[0] = key < ends[0] ? key : ends[0];                                                     \
      ends[1] = key > ends[1] ? key : ends[1];                                                     \
    }                                                                                              \
    number values[2];                                                                              \
    for (size_t i = 0; i < 2; i++) {                                                               \
      ends[i] ^= (ends[i] >> SIGN) & (flipped_bits);                                               \
    }                                                                                              \
    memcpy(values, ends, sizeof values);                                                           \
    bool has_nan = isnan((double)values[0]) || isnan((double)values[1]);                           \
    return (lu_partial){has_nan ? NAN : (double)values[op == LU_OP_MAXIMUM], 0};                   \
  }

DEFINE_EXTREME(extreme_of_floats, float, int32_t, INT32_MAX)
DEFINE_EXTREME(extreme_of_doubles, double, int64_t, INT64_MAX)
DEFINE_EXTREME(extreme_of_ints, int32_t, int32_t, 0)

// For a sum, zeros must follow the sites up to a whole number of lanes.
LANE_CODE lu_partial reduce_sites(const lu_reduction *r, const void *sites, size_t count) {
  bool is_sum = r->op == LU_OP_SUM;
  if (r->type != LU_FLOAT) {
    return is_sum ? sum_ints(sites, count) : extreme_of_ints(sites, count, r->op);
  }
  if (r->element_size == sizeof(float)) {
    return is_sum ? sum_floats(sites, count) : extreme_of_floats(sites, count, r->op);
  }
  return is_sum ? sum_doubles(sites, count) : extreme_of_doubles(sites, count, r->op);
}

LANE_CODE void reduce_chunks(const lu_reduction *r, size_t begin, size_t end) {
  size_t size = r->element_size;
  union {
    float floats[LU_SUM_CHUNK];
    double doubles[LU_SUM_CHUNK];
    int32_t ints[LU_SUM_CHUNK];
  } gathered;
  for (size_t chunk = begin; chunk < end; chunk++) {
    size_t first = chunk * LU_SUM_CHUNK;
    size_t count =
        r->layout->sites - first < LU_SUM_CHUNK ? r->layout->sites - first : LU_SUM_CHUNK;
    size_t run = count;
    const void *sites = r->plane + lu_find_sites(r->layout, first, &run) * size;
    if (run < count || count % LU_SUM_LANES != 0) {
      for (size_t done = 0; done < count; done += run) {
        run = count - done;
        size_t element = lu_find_sites(r->layout, first + done, &run);
        memcpy((char *)&gathered + done * size, r->plane + element * size, run * size);
      }
      memset((char *)&gathered + count * size, 0, (-count % LU_SUM_LANES) * size);
      sites = &gathered;
    }
    r->partials[chunk] = reduce_sites(r, sites, count);
  }
}

static void reduce_at_baseline(void *context, size_t begin, size_t end) {
  reduce_chunks(context, begin, end);
}

#ifdef __x86_64__
__attribute__((target("avx2"))) static void reduce_with_avx2(void *context, size_t begin,
                                                             size_t end) {
  reduce_chunks(context, begin, end);
}
#endif

static lu_range_work *widest_reducer(void) {
#ifdef __x86_64__
  if (lu_current_isa() != LU_ISA_SCALAR) {
    return reduce_with_avx2;
  }
#endif
  return reduce_at_baseline;
}

static double join_chunks(const lu_reduction *r, size_t count) {
  lu_partial total = r->op == LU_OP_SUM ? (lu_partial){0} : r->partials[0];
  for (size_t i = 0; i < count; i++) {
    double value = r->partials[i].value;
    if (r->op == LU_OP_SUM) {
      join(&total, value, r->partials[i].error);
    } else if (isnan(value) ||
               (r->op == LU_OP_MINIMUM ? value < total.value : value > total.value)) {
      total.value = value;
    }
  }
  // Beside an infinity the error is NaN, and means nothing.
  return isfinite(total.error) ? total.value + total.error : total.value;
}

size_t lu_chunk_count(const lu_layout *layout) {
  return (layout->sites + LU_SUM_CHUNK - 1) / LU_SUM_CHUNK;
}

void lu_reduce(lu_reduction *reduction, void *result) {
  size_t count = lu_chunk_count(reduction->layout);
  lu_parallel_for(count, CHUNKS_PER_THREAD, widest_reducer(), reduction);
  double total = join_chunks(reduction, count);
  if (reduction->type != LU_FLOAT) {
    *(uint32_t *)result = (uint32_t)(int64_t)total; // Exact below the limit on sites, and wrapping.
  } else if (reduction->element_size == sizeof(float)) {
    *(float *)result = (float)total;
  } else {
    *(double *)result = total;
  }
}
