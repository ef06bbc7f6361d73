#include "motion/blocks.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Inlined, so that each block size in use gets loops of constant length.
#define SIZED static inline __attribute__((always_inline))

enum {
  MAX_BLOCK = LU_MAX_BLOCK_SIZE * LU_MAX_BLOCK_SIZE
};

static size_t doubles_in(const lu_blocks *system) {
  return system->count * system->size * (3 * system->size + 1);
}

lu_status lu_blocks_create(lu_blocks *system, size_t count, size_t size, bool cyclic) {
  *system = (lu_blocks){.count = count, .size = size, .cyclic = cyclic};
  system->lower = calloc(doubles_in(system), sizeof(double));
  if (!system->lower) {
    return lu_out_of_memory();
  }
  system->diagonal = system->lower + count * size * size;
  system->upper = system->diagonal + count * size * size;
  system->right = system->upper + count * size * size;
  return LU_OK;
}

void lu_blocks_free(lu_blocks *system) {
  free(system->lower);
}

void lu_blocks_clear(lu_blocks *system) {
  memset(system->lower, 0, doubles_in(system) * sizeof(double));
}

// target -= block * other, where `target` and `other` have `columns` columns.
SIZED void subtract_product(size_t size, size_t columns, double *restrict target,
                            const double *restrict block, const double *restrict other) {
  for (size_t row = 0; row < size; row++) {
    for (size_t inner = 0; inner < size; inner++) {
      for (size_t column = 0; column < columns; column++) {
        target[row * columns + column] -=
            block[row * size + inner] * other[inner * columns + column];
      }
    }
  }
}

SIZED void swap_rows(size_t columns, double *rows, size_t first, size_t second) {
  for (size_t column = 0; column < columns; column++) {
    double kept = rows[first * columns + column];
    rows[first * columns + column] = rows[second * columns + column];
    rows[second * columns + column] = kept;
  }
}

// Replaces a block by its LU factors, with reciprocals on the diagonal, and notes the row swaps.
SIZED void factor(size_t size, double *block, size_t *swaps) {
  for (size_t step = 0; step < size; step++) {
    size_t best = step;
    for (size_t row = step + 1; row < size; row++) {
      if (fabs(block[row * size + step]) > fabs(block[best * size + step])) {
        best = row;
      }
    }
    swaps[step] = best;
    swap_rows(size, block, step, best);
    block[step * size + step] = 1 / block[step * size + step];
    for (size_t row = step + 1; row < size; row++) {
      double ratio = block[row * size + step] *= block[step * size + step];
      for (size_t column = step + 1; column < size; column++) {
        block[row * size + column] -= ratio * block[step * size + column];
      }
    }
  }
}

// Multiplies `rows` by the inverse of a factored block.
SIZED void divide(size_t size, size_t columns, double *restrict rows,
                  const double *restrict factors, const size_t *swaps) {
  for (size_t row = 0; row < size; row++) {
    swap_rows(columns, rows, row, swaps[row]);
    for (size_t above = 0; above < row; above++) {
      for (size_t column = 0; column < columns; column++) {
        rows[row * columns + column] -=
            factors[row * size + above] * rows[above * columns + column];
      }
    }
  }
  for (size_t row = size; row-- > 0;) {
    for (size_t below = row + 1; below < size; below++) {
      for (size_t column = 0; column < columns; column++) {
        rows[row * columns + column] -=
            factors[row * size + below] * rows[below * columns + column];
      }
    }
    for (size_t column = 0; column < columns; column++) {
      rows[row * columns + column] *= factors[row * size + row];
    }
  }
}

// Solves the first `count` rows by elimination. If cyclic, the last unknown is left open, and the
// lower blocks end up holding its share: x[i] = right[i] - lower[i] x[last].
SIZED void solve_chain(size_t size, size_t count, lu_blocks *system) {
  size_t area = size * size;
  for (size_t i = 0; i < count; i++) {
    double *lower = system->lower + i * area;
    double *diagonal = system->diagonal + i * area;
    double *upper = system->upper + i * area;
    double *right = system->right + i * size;
    if (i > 0) {
      subtract_product(size, size, diagonal, lower, upper - area);
      subtract_product(size, 1, right, lower, right - size);
    }
    if (system->cyclic && i > 0) {
      double share[MAX_BLOCK] = {0};
      subtract_product(size, size, share, lower, lower - area);
      memcpy(lower, share, area * sizeof(double));
    }
    if (system->cyclic && i == count - 1) {
      for (size_t k = 0; k < area; k++) {
        lower[k] += upper[k];
      }
    }

    size_t swaps[LU_MAX_BLOCK_SIZE];
    factor(size, diagonal, swaps);
    divide(size, size, upper, diagonal, swaps);
    divide(size, 1, right, diagonal, swaps);
    if (system->cyclic) {
      divide(size, size, lower, diagonal, swaps);
    }
  }

  for (size_t i = count - 1; i-- > 0;) {
    const double *upper = system->upper + i * area;
    subtract_product(size, 1, system->right + i * size, upper, system->right + (i + 1) * size);
    if (system->cyclic) {
      subtract_product(size, size, system->lower + i * area, upper, system->lower + (i + 1) * area);
    }
  }
}

// Finds the last unknown of a cyclic system whose chain is solved, and hands it round.
static void close_cycle(lu_blocks *system) {
  size_t size = system->size;
  size_t area = size * size;
  size_t last = system->count - 1;
  const double *lower = system->lower + last * area;
  const double *upper = system->upper + last * area;
  double *diagonal = system->diagonal + last * area;
  double *right = system->right + last * size;
  if (last == 0) {
    for (size_t k = 0; k < area; k++) {
      diagonal[k] += lower[k] + upper[k];
    }
  } else {
    subtract_product(size, size, diagonal, lower, lower - area);
    subtract_product(size, size, diagonal, upper, system->lower);
    subtract_product(size, 1, right, lower, right - size);
    subtract_product(size, 1, right, upper, system->right);
  }

  size_t swaps[LU_MAX_BLOCK_SIZE];
  factor(size, diagonal, swaps);
  divide(size, 1, right, diagonal, swaps);
  for (size_t i = 0; i < last; i++) {
    subtract_product(size, 1, system->right + i * size, system->lower + i * area, right);
  }
}

bool lu_blocks_solve(lu_blocks *system) {
  size_t chain = system->count - system->cyclic;
  if (chain > 0) {
    switch (system->size) {
    case 3:
      solve_chain(3, chain, system);
      break;
    case 6:
      solve_chain(6, chain, system);
      break;
    case 9:
      solve_chain(9, chain, system);
      break;
    default:
      solve_chain(system->size, chain, system);
    }
  }
  if (system->cyclic) {
    close_cycle(system);
  }

  for (size_t i = 0; i < system->count * system->size; i++) {
    if (!isfinite(system->right[i])) {
      return false;
    }
  }
  return true;
}
