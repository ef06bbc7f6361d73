// The slopes of not-a-knot cubic splines at their own rows.
#ifndef LU_MOTION_SLOPES_H
#define LU_MOTION_SLOPES_H

#include <stddef.h>

// Four columns, which are solved together.
typedef double lu_quad __attribute__((vector_size(4 * sizeof(double)), aligned(sizeof(double))));

enum {
  // A row's pull on a slope at least halves with each row between them. So a long spline is solved
  // in blocks, each with this many more rows on both sides, and is still right to rounding.
  LU_SLOPE_MARGIN = 64,
  LU_MAX_SLOPE_ROWS = 1024,
};

// From 2 to LU_MAX_SLOPE_ROWS rows. Two give a line and three a parabola.
void lu_solve_slopes(size_t count, const double *times, const lu_quad *values, lu_quad *slopes);

// The same for any number of rows from 2, with threads. Each has `width` values, and starts
// `stride` doubles after the one before, as do the slopes.
void lu_cubic_slopes(size_t count, size_t width, size_t stride, const double *times,
                     const double *values, double *slopes);

#endif
