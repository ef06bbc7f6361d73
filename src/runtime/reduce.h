// Sums, minima and maxima over a lattice.
//
// The order of a sum depends on the sites' order alone, and `lusine emit` writes the same one. Site
// i goes to lane i % LU_SUM_LANES of chunk i / LU_SUM_CHUNK. A lane adds in binary64, and for
// binary64 sites keeps its rounding errors too. Lanes join their chunk's total in order, and chunks
// the whole, both with their errors kept.
#ifndef LU_RUNTIME_REDUCE_H
#define LU_RUNTIME_REDUCE_H

#include "runtime/layout.h"

enum {
  LU_SUM_LANES = 16,
  LU_SUM_CHUNK = 2048
};

// What one chunk comes to.
typedef struct lu_partial {
  double value;
  double error;
} lu_partial;

typedef struct lu_reduction {
  lu_op op;
  lu_scalar type;
  size_t element_size;
  const lu_layout *layout;
  const char *plane;
  lu_partial *partials; // Room for every chunk.
} lu_reduction;

size_t lu_chunk_count(const lu_layout *layout);

// Writes one element. A zero comes out positive.
void lu_reduce(lu_reduction *reduction, void *result);

#endif
