// Block-tridiagonal linear systems.
#ifndef LU_MOTION_BLOCKS_H
#define LU_MOTION_BLOCKS_H

#include <lusine/base.h>

enum {
  LU_MAX_BLOCK_SIZE = 9
};

// Row i says: lower[i] x[i - 1] + diagonal[i] x[i] + upper[i] x[i + 1] = right[i]. Blocks are
// `size` by `size`, stored by rows. In a cyclic system the indices wrap; otherwise the first lower
// block and the last upper one are ignored.
typedef struct lu_blocks {
  size_t count;
  size_t size;
  bool cyclic;
  double *lower;
  double *diagonal;
  double *upper;
  double *right;
} lu_blocks;

// Allocates a system of zeros. It may be freed even if this fails.
lu_status lu_blocks_create(lu_blocks *system, size_t count, size_t size, bool cyclic);

void lu_blocks_free(lu_blocks *system);

// Makes every block and right side zero again.
void lu_blocks_clear(lu_blocks *system);

// Leaves x in `right`, and spoils the blocks. It pivots only within blocks, which suits systems
// that are positive definite or diagonally dominant. Returns false if x is not finite.
bool lu_blocks_solve(lu_blocks *system);

#endif
