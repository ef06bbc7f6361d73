// Running a law over items that are laid out along several axes, as broadcasting leaves them.
#ifndef LU_ROTATION_GRID_H
#define LU_ROTATION_GRID_H

#include "rotation/rotation.h"

enum {
  LU_MAX_AXES = 8,
  LU_MAX_INPUT_SCALARS = 16, // In one item of all the inputs together.
};

// Axis 0 is the one that varies fastest. With more than one axis, the result's items must be packed
// in that order, and so must every item's own scalars.
typedef struct lu_grid {
  int rank;
  size_t shape[LU_MAX_AXES];
  lu_operand operands[LU_MAX_INPUTS + 1];          // Their own `step` is not read.
  ptrdiff_t steps[LU_MAX_INPUTS + 1][LU_MAX_AXES]; // In bytes, for each operand and axis.
} lu_grid;

size_t lu_grid_size(const lu_grid *grid);

// Like lu_apply. It may rearrange the grid.
void lu_apply_over_grid(const lu_law *law, lu_precision precision, lu_grid *grid);

#endif
