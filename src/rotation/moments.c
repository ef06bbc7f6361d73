// Weighted sums of outer products. They go by four lanes on every processor, for the same bits.
//
// A law would have to store each item's terms, and take binary32 through a buffer, which together
// cost more than the arithmetic. Here the sums stay in registers.
#include "rotation/rotation.h"

enum {
  CACHE_LINE = 64,
  READ_AHEAD = 2048, // In bytes.
};

typedef double lanes __attribute__((vector_size(32), aligned(8), may_alias));
typedef double half_lanes __attribute__((vector_size(16), aligned(8), may_alias));
typedef float narrow_lanes __attribute__((vector_size(16), aligned(4), may_alias));
typedef int64_t lane_bits __attribute__((vector_size(32)));

// Each use has constant arguments, and its caller's instruction set.
#define SPECIALIZED static inline __attribute__((always_inline))
#define PICK __builtin_shufflevector
#define MAGNITUDES(v) ((lanes)(INT64_MAX & (lane_bits)(v)))

SPECIALIZED void widen(narrow_lanes narrow, lanes *wide) {
  *wide = (lanes){narrow[0], narrow[1], narrow[2], narrow[3]};
}

// Two neighbouring components of four items that are `width` apart, an item to a lane.
SPECIALIZED void load_two(const double *first, ptrdiff_t width, lanes *one, lanes *next) {
  half_lanes items[LU_SUMMED_AT_ONCE];
  for (int i = 0; i < LU_SUMMED_AT_ONCE; i++) {
    items[i] = *(const half_lanes *)(first + i * width);
  }
  lanes even = PICK(items[0], items[2], 0, 1, 2, 3);
  lanes odd = PICK(items[1], items[3], 0, 1, 2, 3);
  *one = PICK(even, odd, 0, 4, 2, 6);
  *next = PICK(even, odd, 1, 5, 3, 7);
}

// The same for all components. The last of four triples is loaded early, to stay within them.
SPECIALIZED void load_narrow(const float *first, ptrdiff_t width, lanes components[4]) {
  narrow_lanes a = *(const narrow_lanes *)first;
  narrow_lanes b = *(const narrow_lanes *)(first + width);
  narrow_lanes c = *(const narrow_lanes *)(first + 2 * width);
  narrow_lanes d = *(const narrow_lanes *)(first + 4 * width - 4);
  if (width == 3) {
    d = PICK(d, d, 1, 2, 3, 3);
  }
  narrow_lanes low[] = {PICK(a, b, 0, 4, 1, 5), PICK(c, d, 0, 4, 1, 5)};
  narrow_lanes high[] = {PICK(a, b, 2, 6, 3, 7), PICK(c, d, 2, 6, 3, 7)};
  widen(PICK(low[0], low[1], 0, 1, 4, 5), &components[0]);
  widen(PICK(low[0], low[1], 2, 3, 6, 7), &components[1]);
  widen(PICK(high[0], high[1], 0, 1, 4, 5), &components[2]);
  widen(PICK(high[0], high[1], 2, 3, 6, 7), &components[3]);
}

SPECIALIZED void load_group(lu_precision precision, const void *data, ptrdiff_t width, size_t item,
                            lanes components[4]) {
  ptrdiff_t step = lu_packed(precision, data, (int)width).step;
  const char *first = (const char *)data + item * step;
  for (ptrdiff_t byte = 0; byte < LU_SUMMED_AT_ONCE * step; byte += CACHE_LINE) {
    __builtin_prefetch(first + READ_AHEAD + byte);
  }
  if (width == 1 && precision == LU_SINGLE) {
    widen(*(const narrow_lanes *)first, components);
  } else if (width == 1) {
    components[0] = *(const lanes *)first;
  } else if (precision == LU_SINGLE) {
    load_narrow((const float *)first, width, components);
  } else {
    load_two((const double *)first + width - 2, width, &components[width - 2],
             &components[width - 1]);
    load_two((const double *)first, width, &components[0], &components[1]);
  }
}

// A vector that is along the axis to within its own precision has no part across it.
SPECIALIZED void keep_across(const double axis[3], double resolution, lanes v[4]) {
  lanes along = v[0] * axis[0] + v[1] * axis[1] + v[2] * axis[2];
  lanes rest = {0};
#pragma GCC unroll 3
  for (int k = 0; k < 3; k++) {
    v[k] -= along * axis[k];
    rest += MAGNITUDES(v[k]);
  }
  lane_bits is_along = rest <= resolution * MAGNITUDES(along);
#pragma GCC unroll 3
  for (int k = 0; k < 3; k++) {
    v[k] = (lanes)((lane_bits)v[k] & ~is_along);
  }
}

SPECIALIZED double total(const lanes *sums) {
  return ((*sums)[0] + (*sums)[1]) + ((*sums)[2] + (*sums)[3]);
}

SPECIALIZED void add_products(const lu_items *items, lu_precision precision, int width,
                              lu_moments *moments) {
  bool is_symmetric = width == 4;
  lanes sums[4][4] = {0};
  lanes squares = {0};
  lane_bits signs = {0};
  for (size_t item = 0; item < items->count; item += LU_SUMMED_AT_ONCE) {
    lanes a[4];
    lanes b[4];
    load_group(precision, items->a, width, item, a);
    lanes factor = {1, 1, 1, 1};
    if (is_symmetric) {
      lanes square = (a[0] * a[0] + a[1] * a[1]) + (a[2] * a[2] + a[3] * a[3]);
      squares += square;
      factor /= square;
    } else {
      load_group(precision, items->b, width, item, b);
      if (items->axes) {
        keep_across(items->axes[0], items->resolution, a);
        keep_across(items->axes[1], items->resolution, b);
      }
    }
    if (items->weights) {
      lanes weights[4] = {0};
      load_group(precision, items->weights, 1, item, weights);
      signs |= (lane_bits)weights[0];
      factor *= weights[0];
    }
#pragma GCC unroll 4
    for (int i = 0; i < width; i++) {
#pragma GCC unroll 4
      for (int j = is_symmetric ? i : 0; j < width; j++) {
        sums[i][j] += factor * a[i] * (is_symmetric ? a[j] : b[j]);
      }
    }
  }

#pragma GCC unroll 4
  for (int i = 0; i < width; i++) {
#pragma GCC unroll 4
    for (int j = 0; j < width; j++) {
      moments->entries[i][j] += total(is_symmetric && j < i ? &sums[j][i] : &sums[i][j]);
    }
  }
  moments->is_doubtful |=
      (signs[0] | signs[1] | signs[2] | signs[3]) < 0 || total(&squares) > 1e100;
}

SPECIALIZED void add_any(const lu_items *items, lu_moments *moments) {
  if (items->b && items->precision == LU_SINGLE) {
    add_products(items, LU_SINGLE, 3, moments);
  } else if (items->b) {
    add_products(items, LU_DOUBLE, 3, moments);
  } else if (items->precision == LU_SINGLE) {
    add_products(items, LU_SINGLE, 4, moments);
  } else {
    add_products(items, LU_DOUBLE, 4, moments);
  }
}

#ifdef __x86_64__
__attribute__((target("avx2"))) static void add_with_avx2(lu_items items, lu_moments *moments) {
  add_any(&items, moments);
}
#endif

void lu_add_moments(lu_items items, lu_moments *moments) {
#ifdef __x86_64__
  if (lu_current_isa() != LU_ISA_SCALAR) {
    add_with_avx2(items, moments);
    return;
  }
#endif
  add_any(&items, moments);
}
