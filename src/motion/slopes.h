// The slopes of not-a-knot cubic splines at their own rows.
#ifndef LU_MOTION_SLOPES_H
#define LU_MOTION_SLOPES_H

#include <stddef.h>

// Four columns, which are solved together.
typedef struct lu_quad {
  double lanes[4];
} lu_quad;

enum {
  // A row's pull on a slope at least halves with each row between them. So a long spline is solved
  // in blocks, each with this many more rows on both sides, and is still right to rounding.
  LU_SLOPE_MARGIN = 64,
  LU_MAX_SLOPE_ROWS = 768,
};

// The equations for some times, eliminated. Going forward, a row's slope is first a sum of the
// rises before and after it and of the slope before. Going back, it then gains a share of the slope
// after.
typedef struct lu_slope_system {
  size_t count;
  struct lu_slope_row {
    double before;
    double after;
    double previous;
    double next;
  } rows[LU_MAX_SLOPE_ROWS];
} lu_slope_system;

// From 2 to LU_MAX_SLOPE_ROWS times. Two give a line and three a parabola.
void lu_prepare_slopes(lu_slope_system *system, size_t count, const double *times);

void lu_solve_slopes(const lu_slope_system *system, const lu_quad *restrict values,
                     lu_quad *restrict slopes);

// Both steps for any number of rows from 2, with threads. Each has `width` values, and starts
// `stride` doubles after the one before, as do the slopes.
void lu_cubic_slopes(size_t count, size_t width, size_t stride, const double *times,
                     const double *values, double *slopes);

#endif
