// Cutting a spline's pieces into cells, small enough that a polynomial follows its rates in each.
#ifndef LU_MOTION_CELLS_H
#define LU_MOTION_CELLS_H

#include "motion/spline.h"

enum {
  LU_CELL_DEGREE = 16,
  LU_CELL_POINTS = LU_CELL_DEGREE + 1,
};

// Part of a piece, with the body's rates at its Chebyshev points. The first and last are its ends.
typedef struct lu_cell {
  uint32_t piece;
  double begin; // Fractions of the piece.
  double end;
  double piece_duration;
  double velocities[LU_CELL_POINTS][3];
  double accelerations[LU_CELL_POINTS][3];
} lu_cell;

// Returns false to be shown the cell's two halves instead, which it may not do if `must_take`.
typedef bool lu_cell_visitor(void *context, const lu_cell *cell, bool must_take);

// Shows the visitor each piece in [begin, end) as one cell. Cells are taken in the order of time.
void lu_walk_cells(const lu_spline *spline, size_t begin, size_t end, lu_cell_visitor *visit,
                   void *context);

// Fills in the rates of a cell whose piece and ends are set.
void lu_sample_cell(const lu_spline *spline, lu_cell *cell);

// The fraction of the piece at which one of the cell's points lies.
double lu_cell_fraction(const lu_cell *cell, int point);

// The rest describe the polynomial through values at a cell's points. Its variable runs from 1 at
// the cell's beginning to -1 at its end.

// The coefficient of one Chebyshev polynomial.
double lu_cell_coefficient(const double values[LU_CELL_POINTS], int degree);

// The size of the last coefficients, which is about how far it strays from the true function.
double lu_cell_error(const double values[LU_CELL_POINTS]);

// Its mean over the cell: the quadrature of Clenshaw and Curtis.
double lu_cell_mean(const double values[LU_CELL_POINTS]);

#endif
