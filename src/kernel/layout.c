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

SPECIALISED void copy_runs(char *to, ptrdiff_t to_step, const char *from, ptrdiff_t from_step,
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
      copy_runs(place, to->step, from, bytes, count, 16);
      done += 16;
    } else if (run >= 8) {
      copy_runs(place, to->step, from, bytes, count, 8);
      done += 8;
    } else {
      copy_runs(place, to->step, from, bytes, count, 4);
      done += 4;
    }
  }
}

#ifdef __x86_64__
// Every vector instruction set that the driver meets here includes this one.
#define VECTOR_CODE __attribute__((target("avx2")))

VECTOR_CODE SPECIALISED __m128 load_floats(const char *from, int count) {
  if (count == 4) {
    return _mm_loadu_ps((const float *)from);
  }
  __m128 pair = _mm_castsi128_ps(_mm_loadu_si64(from));
  return _mm_blend_ps(pair, _mm_broadcast_ss((const float *)from + 2), 4);
}

// Three or four floats from each of eight items.
VECTOR_CODE SPECIALISED void transpose_floats(char *to, int plane, const char *const *items,
                                              int offset, int count) {
  __m256 rows[4];
#pragma GCC unroll 4
  for (int i = 0; i < 4; i++) {
    rows[i] = _mm256_set_m128(load_floats(items[i + 4] + offset, count),
                              load_floats(items[i] + offset, count));
  }
  __m256 xy[] = {_mm256_unpacklo_ps(rows[0], rows[1]), _mm256_unpacklo_ps(rows[2], rows[3])};
  __m256 zw[] = {_mm256_unpackhi_ps(rows[0], rows[1]), _mm256_unpackhi_ps(rows[2], rows[3])};
  _mm256_store_ps((float *)to, _mm256_shuffle_ps(xy[0], xy[1], 0x44));
  _mm256_store_ps((float *)(to + plane), _mm256_shuffle_ps(xy[0], xy[1], 0xee));
  _mm256_store_ps((float *)(to + 2 * plane), _mm256_shuffle_ps(zw[0], zw[1], 0x44));
  if (count == 4) {
    _mm256_store_ps((float *)(to + 3 * plane), _mm256_shuffle_ps(zw[0], zw[1], 0xee));
  }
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

VECTOR_CODE SPECIALISED void transpose_tile(char *to, const char *const *items, int offset,
                                            int bytes, int width, int lanes) {
#pragma GCC unroll 2
  for (int lane = 0; lane < lanes; lane += 32 / width) {
    char *tile = to + (ptrdiff_t)offset * lanes + lane * width;
    if (width == 4) {
      transpose_floats(tile, lanes * width, items + lane, offset, bytes / 4);
    } else {
      transpose_doubles(tile, lanes * width, items + lane, offset);
    }
  }
}
#else
#define VECTOR_CODE
#endif

// One vector of planes, from packed items that may lie anywhere.
VECTOR_CODE SPECIALISED void transpose(char *to, const char *const *items, int bytes, int width,
                                       int lanes) {
#ifdef __x86_64__
  if (bytes >= 16) {
    for (int offset = 0; offset < bytes - 16; offset += 16) {
      transpose_tile(to, items, offset, 16, width, lanes);
    }
    transpose_tile(to, items, bytes - 16, 16, width, lanes); // It may overlap the one before.
    return;
  }
  if (width == 4 && bytes == 12) {
    transpose_tile(to, items, 0, 12, width, lanes);
    return;
  }
#endif
  for (int offset = 0; offset < bytes; offset += width) {
#pragma GCC unroll 16
    for (int lane = 0; lane < lanes; lane++) {
      memcpy(to + offset * lanes + lane * width, items[lane] + offset, width);
    }
  }
}

// Whole vectors of packed items, evenly spaced. They may be parts of items of `whole_bytes`.
VECTOR_CODE SPECIALISED void gather_spaced(const char *item, ptrdiff_t step, int vectors, char *to,
                                           int bytes, int whole_bytes, int width, int lanes) {
  for (int v = 0; v < vectors; v++, item += lanes * step, to += lanes * whole_bytes) {
    const char *items[MAX_LANES];
#pragma GCC unroll 16
    for (int lane = 0; lane < lanes; lane++) {
      items[lane] = item + lane * step;
    }
    transpose(to, items, bytes, width, lanes);
  }
}

// Whole vectors of the items that `rows` names. Those of one row share their planes.
VECTOR_CODE SPECIALISED void gather_rows(const lu_layout *from, size_t first, int vectors, char *to,
                                         const void **planes, int width, int lanes) {
  const char *data = from->data;
  ptrdiff_t step = from->step;
  int bytes = from->port->size * width;
  const uint32_t *rows = from->rows + first;
  for (int v = 0; v < vectors; v++, rows += lanes) {
    if (v > 0 && memcmp(rows - lanes, rows, lanes * sizeof *rows) == 0) {
      planes[v] = planes[v - 1];
      continue;
    }
    const char *items[MAX_LANES];
#pragma GCC unroll 16
    for (int lane = 0; lane < lanes; lane++) {
      items[lane] = data + rows[lane] * step;
    }
    transpose(to, items, bytes, width, lanes);
    planes[v] = to;
    to += lanes * bytes;
  }
}

// Whole vectors of items whose scalars lie apart, as in a transposed array.
SPECIALISED void gather_scalars(const lu_layout *from, size_t first, int vectors, char *to,
                                int width, int lanes) {
  int size = from->port->size;
  ptrdiff_t step = from->step;
  for (int i = 0; i < size; i++) {
    const char *scalars = lu_item_at(from, first) + offset_of(from, i);
    char *plane = to + i * lanes * width;
    if (step == width) {
      copy_runs(plane, size * lanes * width, scalars, lanes * width, vectors, lanes * width);
    }
    for (int v = 0; step != width && v < vectors; v++) {
      copy_runs(plane + v * size * lanes * width, width, scalars + v * lanes * step, step, lanes,
                width);
    }
  }
}

// Whether only a matrix's rows lie apart, as in the corner of a 4 by 4 transform.
static bool has_packed_triples(const lu_layout *layout) {
  const lu_port *port = layout->port;
  return layout->strides && port->rank == 2 && port->shape[1] == 3 &&
         layout->strides[1] == layout->width;
}

VECTOR_CODE SPECIALISED void make_planes(const lu_layout *from, size_t first, size_t count,
                                         int vectors, char *space, const void **planes, int width,
                                         int lanes) {
  int size = from->port->size;
  int bytes = size * width;
  int v = from->step ? (int)(count / lanes) : 0;
  if (from->rows) {
    gather_rows(from, first, v, space, planes, width, lanes);
  } else if (has_packed_triples(from)) {
    for (int row = 0; row < from->port->shape[0]; row++) {
      gather_spaced(lu_item_at(from, first) + row * from->strides[0], from->step, v,
                    space + row * 3 * width * lanes, 3 * width, bytes, width, lanes);
    }
  } else if (from->strides) {
    gather_scalars(from, first, v, space, width, lanes);
  } else if (size == 4) {
    gather_spaced(lu_item_at(from, first), from->step, v, space, 4 * width, bytes, width, lanes);
  } else if (size == 3) {
    gather_spaced(lu_item_at(from, first), from->step, v, space, 3 * width, bytes, width, lanes);
  } else {
    gather_spaced(lu_item_at(from, first), from->step, v, space, bytes, bytes, width, lanes);
  }
  for (int i = 0; !from->rows && i < v; i++) {
    planes[i] = space + i * lanes * bytes;
  }
  if (v == vectors) {
    return;
  }

  // One more vector holds the items that are left, and stands in for any after it.
  space += v * lanes * bytes;
  const char *items[MAX_LANES];
  for (int lane = 0; lane < lanes; lane++) {
    size_t index = v * lanes + lane;
    items[lane] = lu_item_at(from, first + (index < count ? index : count - 1));
  }
  if (!from->strides) {
    transpose(space, items, bytes, width, lanes);
  }
  for (int i = 0; from->strides && i < size; i++) {
    for (int lane = 0; lane < lanes; lane++) {
      memcpy(space + (i * lanes + lane) * width, items[lane] + offset_of(from, i), width);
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
