#include "motion/cells.h"

#include <string.h>

enum {
  BATCH = 15,        // Cells sampled in one call, which just fills the sampler's block.
  MAX_DEPTH = 40,    // Of halving. Fractions have too few digits for a narrower cell.
  MAX_CELLS = 16384, // In one piece: enough for some thousands of whole turns.
};

// cos(k pi / 16) for a quarter of the circle.
static const double COSINES[] = {
    1.0,
    0.9807852804032304,
    0.9238795325112867,
    0.8314696123025452,
    0.7071067811865476,
    0.5555702330196022,
    0.3826834323650898,
    0.19509032201612828,
    0.0,
};

// The weights of the points from either end to the middle.
static const double WEIGHTS[] = {
    0.00196078431372549,  0.018684351418602804, 0.037741165771575914,
    0.054452776290945464, 0.06947823418411654,  0.08158633214085165,
    0.09073689211824668,  0.09625693230646282,  0.09820506291094526,
};

typedef struct walk {
  const lu_spline *spline;
  lu_cell_visitor *visit;
  void *context;
  int cells_left; // In this piece.
} walk;

static inline double cosine(int steps) {
  int angle = steps % (2 * LU_CELL_DEGREE);
  angle = angle > LU_CELL_DEGREE ? 2 * LU_CELL_DEGREE - angle : angle;
  return angle > LU_CELL_DEGREE / 2 ? -COSINES[LU_CELL_DEGREE - angle] : COSINES[angle];
}

double lu_cell_fraction(const lu_cell *cell, int point) {
  double share = (1 - cosine(point)) / 2;
  return (1 - share) * cell->begin + share * cell->end;
}

static inline double coefficient(const double values[LU_CELL_POINTS], int degree) {
  double mirror = degree % 2 ? -1 : 1;
  int middle = LU_CELL_DEGREE / 2;
  double sum = (values[0] + mirror * values[LU_CELL_DEGREE]) / 2;
#pragma GCC unroll 8
  for (int point = 1; point < LU_CELL_DEGREE / 2; point++) {
    sum += (values[point] + mirror * values[LU_CELL_DEGREE - point]) * cosine(point * degree);
  }
  sum += values[middle] * cosine(middle * degree);
  return sum * (degree % LU_CELL_DEGREE ? 2.0 : 1.0) / LU_CELL_DEGREE;
}

double lu_cell_coefficient(const double values[LU_CELL_POINTS], int degree) {
  return coefficient(values, degree);
}

double lu_cell_error(const double values[LU_CELL_POINTS]) {
  return fabs(coefficient(values, LU_CELL_DEGREE - 1)) + fabs(coefficient(values, LU_CELL_DEGREE));
}

double lu_cell_mean(const double values[LU_CELL_POINTS]) {
  int middle = LU_CELL_DEGREE / 2;
  double sum = WEIGHTS[middle] * values[middle];
  for (int point = 0; point < middle; point++) {
    sum += WEIGHTS[point] * (values[point] + values[LU_CELL_DEGREE - point]);
  }
  return sum;
}

static void sample_cells(const lu_spline *spline, size_t count, lu_cell *cells) {
  uint32_t pieces[BATCH * LU_CELL_POINTS] = {0};
  double fractions[BATCH * LU_CELL_POINTS] = {0};
  for (size_t i = 0; i < count; i++) {
    cells[i].piece_duration = spline->knots[cells[i].piece + 1] - spline->knots[cells[i].piece];
#pragma GCC unroll 17
    for (int point = 0; point < LU_CELL_POINTS; point++) {
      pieces[i * LU_CELL_POINTS + point] = cells[i].piece;
      fractions[i * LU_CELL_POINTS + point] = lu_cell_fraction(&cells[i], point);
    }
  }
  double velocities[BATCH][LU_CELL_POINTS][3];
  double accelerations[BATCH][LU_CELL_POINTS][3];
  lu_sample_pieces(
      spline, count * LU_CELL_POINTS, pieces, fractions,
      (lu_samples){.velocities = **velocities, .accelerations = **accelerations, .frame = LU_BODY});
  for (size_t i = 0; i < count; i++) {
    memcpy(cells[i].velocities, velocities[i], sizeof velocities[i]);
    memcpy(cells[i].accelerations, accelerations[i], sizeof accelerations[i]);
  }
}

void lu_sample_cell(const lu_spline *spline, lu_cell *cell) {
  sample_cells(spline, 1, cell);
}

static void place(lu_cell *cell, size_t piece, double begin, double end) {
  cell->piece = (uint32_t)piece;
  cell->begin = begin;
  cell->end = end;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH.
static void offer(walk *job, const lu_cell *cell, int depth) {
  if (job->visit(job->context, cell, depth == MAX_DEPTH || job->cells_left <= 0)) {
    return;
  }
  double middle = (cell->begin + cell->end) / 2;
  lu_cell halves[2];
  place(&halves[0], cell->piece, cell->begin, middle);
  place(&halves[1], cell->piece, middle, cell->end);
  sample_cells(job->spline, 2, halves);
  job->cells_left--;
  offer(job, &halves[0], depth + 1);
  offer(job, &halves[1], depth + 1);
}

void lu_walk_cells(const lu_spline *spline, size_t begin, size_t end, lu_cell_visitor *visit,
                   void *context) {
  for (size_t first = begin; first < end; first += BATCH) {
    size_t count = end - first < BATCH ? end - first : BATCH;
    lu_cell cells[BATCH];
    for (size_t i = 0; i < count; i++) {
      place(&cells[i], first + i, 0, 1);
    }
    sample_cells(spline, count, cells);
    for (size_t i = 0; i < count; i++) {
      offer(&(walk){spline, visit, context, MAX_CELLS}, &cells[i], 0);
    }
  }
}
