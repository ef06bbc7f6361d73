#include "kernel/layout.h"

#include <string.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

// Each use passes constants for `width` and `lanes`, and gets loops that are made for them.
#define SPECIALISED static inline __attribute__((always_inline))

enum {
  MAX_LANES = 16
};

static ptrdiff_t offset_of(const lu_layout *layout, int scalar) {
  if (!layout->strides) {
    return scalar * layout->width;
  }
  if (layout->port->rank == 1) {
    return scalar * layout->strides[0];
  }
  int columns = layout->port->shape[1];
  return scalar / columns * layout->strides[0] + scalar % columns * layout->strides[1];
}

SPECIALISED void copy_scalars(char *to, ptrdiff_t to_step, const char *from, ptrdiff_t from_step,
                              size_t count, int width) {
#pragma GCC unroll 4
  for (ptrdiff_t i = 0; i < (ptrdiff_t)count; i++) {
    memcpy(to + i * to_step, from + i * from_step, width);
  }
}

void lu_pack(const lu_layout *from, size_t index, void *packed) {
  for (int i = 0; i < from->port->size; i++) {
    memcpy((char *)packed + i * from->width, lu_item_at(from, index) + offset_of(from, i),
           from->width);
  }
}

void lu_unpack(const lu_layout *to, size_t first, size_t count, const void *packed) {
  int size = to->port->size;
  int bytes = size * to->width;
  char *start = lu_item_at(to, first);
  if (!to->strides && to->step == bytes) {
    memcpy(start, packed, count * bytes);
    return;
  }
  for (int done = 0; done < bytes;) {
    char *place = start + offset_of(to, done / to->width);
    const char *from = (const char *)packed + done;
    int run = to->strides ? to->width : bytes - done;
    if (run >= 16) {
      copy_scalars(place, to->step, from, bytes, count, 16);
      done += 16;
    } else if (run >= 8) {
      copy_scalars(place, to->step, from, bytes, count, 8);
      done += 8;
    } else {
      copy_scalars(place, to->step, from, bytes, count, 4);
      done += 4;
    }
  }
}

#ifdef __x86_64__
// Every vector instruction set that the driver meets here includes this one.
#define VECTOR_CODE __attribute__((target("avx2")))

// Four floats from each of four items.
SPECIALISED void transpose_floats(char *to, int plane, const char *const *items, int offset) {
  __m128 a = _mm_loadu_ps((const float *)(items[0] + offset));
  __m128 b = _mm_loadu_ps((const float *)(items[1] + offset));
  __m128 c = _mm_loadu_ps((const float *)(items[2] + offset));
  __m128 d = _mm_loadu_ps((const float *)(items[3] + offset));
  _MM_TRANSPOSE4_PS(a, b, c, d);
  _mm_store_ps((float *)to, a);
  _mm_store_ps((float *)(to + plane), b);
  _mm_store_ps((float *)(to + 2 * plane), c);
  _mm_store_ps((float *)(to + 3 * plane), d);
}

// Two doubles from each of four items.
VECTOR_CODE SPECIALISED void transpose_doubles(char *to, int plane, const char *const *items,
                                               int offset) {
  __m256d even =
      _mm256_loadu2_m128d((const double *)(items[2] + offset), (const double *)(items[0] + offset));
  __m256d odd =
      _mm256_loadu2_m128d((const double *)(items[3] + offset), (const double *)(items[1] + offset));
  _mm256_store_pd((double *)to, _mm256_unpacklo_pd(even, odd));
  _mm256_store_pd((double *)(to + plane), _mm256_unpackhi_pd(even, odd));
}
#else
#define VECTOR_CODE
#endif

// One vector of planes, from packed items that may lie anywhere.
VECTOR_CODE SPECIALISED void transpose(char *to, const char *const *items, int bytes, int width,
                                       int lanes) {
  int offset = 0;
#ifdef __x86_64__
  for (; offset + 16 <= bytes; offset += 16) {
#pragma GCC unroll 4
    for (int lane = 0; lane < lanes; lane += 4) {
      char *tile = to + offset * lanes + lane * width;
      if (width == 4) {
        transpose_floats(tile, lanes * width, items + lane, offset);
      } else {
        transpose_doubles(tile, lanes * width, items + lane, offset);
      }
    }
  }
#endif
  for (; offset < bytes; offset += width) {
#pragma GCC unroll 16
    for (int lane = 0; lane < lanes; lane++) {
      memcpy(to + offset * lanes + lane * width, items[lane] + offset, width);
    }
  }
}

// Whole vectors of items whose scalars lie apart, as in a transposed array.
SPECIALISED void gather_scalars(const lu_layout *from, size_t first, int vectors, char *to,
                                int width, int lanes) {
  int size = from->port->size;
  ptrdiff_t step = from->step;
  for (int i = 0; i < size; i++) {
    const char *scalars = lu_item_at(from, first) + offset_of(from, i);
    for (int v = 0; v < vectors; v++) {
      char *plane = to + (v * size + i) * lanes * width;
      if (step == width) {
        memcpy(plane, scalars + v * lanes * width, lanes * width);
      } else {
        copy_scalars(plane, width, scalars + v * lanes * step, step, lanes, width);
      }
    }
  }
}

SPECIALISED bool repeat_the_row_before(const uint32_t *rows, int count) {
  return memcmp(rows - 1, rows, count * sizeof *rows) == 0;
}

VECTOR_CODE SPECIALISED void make_planes(const lu_layout *layout, size_t first, size_t count,
                                         int vectors, char *space, const void **planes, int width,
                                         int lanes) {
  const lu_layout from = *layout;
  int bytes = from.port->size * width;
  int whole = from.step ? (int)(count / lanes) : 0;
  const char *items[MAX_LANES];
  int v = 0;
  if (from.strides) {
    gather_scalars(layout, first, whole, space, width, lanes);
    for (; v < whole; v++, space += bytes * lanes) {
      planes[v] = space;
    }
  }
  const char *shared = NULL; // The item that fills the latest planes, if one does.
  for (; v < whole; v++) {
    if (shared && from.rows && repeat_the_row_before(from.rows + first + v * lanes, lanes)) {
      planes[v] = planes[v - 1];
      continue;
    }
    bool is_one_item = true;
#pragma GCC unroll 16
    for (int lane = 0; lane < lanes; lane++) {
      items[lane] = lu_item_at(&from, first + v * lanes + lane);
      is_one_item &= items[lane] == items[0];
    }
    if (!is_one_item || items[0] != shared) {
      transpose(space, items, bytes, width, lanes);
      space += bytes * lanes;
    }
    shared = is_one_item ? items[0] : NULL;
    planes[v] = space - bytes * lanes;
  }
  if (v == vectors) {
    return;
  }

  // One more vector holds the items that are left, and stands in for any after it.
  for (int lane = 0; lane < lanes; lane++) {
    size_t index = v * lanes + lane;
    items[lane] = lu_item_at(&from, first + (index < count ? index : count - 1));
  }
  if (!from.strides) {
    transpose(space, items, bytes, width, lanes);
  }
  for (int i = 0; from.strides && i < from.port->size; i++) {
    for (int lane = 0; lane < lanes; lane++) {
      memcpy(space + (i * lanes + lane) * width, items[lane] + offset_of(layout, i), width);
    }
  }
  for (; v < vectors; v++) {
    planes[v] = space;
  }
}

VECTOR_CODE void lu_make_planes(const lu_layout *from, size_t first, size_t count, int lanes,
                                int vectors, void *space, const void **planes) {
#ifdef __x86_64__
  bool is_wide = lanes * from->width == 64;
  if (from->width == 4 && is_wide) {
    make_planes(from, first, count, vectors, space, planes, 4, 16);
  } else if (from->width == 4) {
    make_planes(from, first, count, vectors, space, planes, 4, 8);
  } else if (is_wide) {
    make_planes(from, first, count, vectors, space, planes, 8, 8);
  } else {
    make_planes(from, first, count, vectors, space, planes, 8, 4);
  }
#else
  if (lanes == 4) {
    make_planes(from, first, count, vectors, space, planes, 4, 4);
  } else {
    make_planes(from, first, count, vectors, space, planes, 8, 2);
  }
#endif
}
