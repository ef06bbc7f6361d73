// With chords d and the weights l = h[k] / (h[k - 1] + h[k]) and r = 1 - l, a continuous second
// derivative at row k means
//
//     l m[k - 1] + 2 m[k] + r m[k + 1] = 3 (l d[k - 1] + r d[k]).
//
// A continuous third derivative at the second row and the last but one removes the end slopes from
// their equations. What is left is diagonally dominant.
#include "motion/slopes.h"

#include "base/pool.h"

enum {
  BLOCK = LU_MAX_SLOPE_ROWS - 2 * LU_SLOPE_MARGIN
};

typedef struct table {
  size_t count;
  size_t width;
  size_t stride;
  const double *times;
  const double *values;
  double *slopes;
} table;

typedef struct lu_slope_row row_weights;

// A row's weights l and r, and what turns the rises beside it into chords.
typedef struct corner {
  double left;
  double right;
  double per_before;
  double per_after;
} corner;

static inline corner corner_at(const double *times, size_t row) {
  double before = times[row] - times[row - 1];
  double after = times[row + 1] - times[row];
  double per_both = 1 / (before + after);
  return (corner){after * per_both, before * per_both, 1 / before, 1 / after};
}

// An end's slope comes last, from the two rises nearest it and from its neighbour's slope.
static void prepare_ends(row_weights *first, row_weights *last, corner head, corner tail) {
  *first =
      (row_weights){(2 + head.right) * head.per_before,
                    head.right * head.right / head.left * head.per_after, .next = -1 / head.left};
  *last = (row_weights){tail.left * tail.left / tail.right * tail.per_before,
                        (2 + tail.left) * tail.per_after, .previous = -1 / tail.right};
}

void lu_prepare_slopes(lu_slope_system *system, size_t count, const double *times) {
  row_weights *rows = system->rows;
  system->count = count;
  if (count == 2) {
    rows[0].after = 1 / (times[1] - times[0]);
    return;
  }
  size_t last = count - 1;
  corner head = corner_at(times, 1);
  if (count == 3) {
    rows[0] = (row_weights){2 * head.per_before, .next = -1};
    rows[1] = (row_weights){head.left * head.per_before, .after = head.right * head.per_after};
    rows[2] = (row_weights){.after = 2 * head.per_after, .previous = -1};
    return;
  }

  rows[1] = (row_weights){head.left * head.left * head.per_before,
                          head.right * (2 + head.left) * head.per_after, .next = -head.right};
  for (size_t row = 2; row < last - 1; row++) {
    corner c = corner_at(times, row);
    double scale = 1 / (2 + c.left * rows[row - 1].next);
    rows[row] = (row_weights){3 * c.left * c.per_before * scale, 3 * c.right * c.per_after * scale,
                              -c.left * scale, -c.right * scale};
  }
  corner tail = corner_at(times, last - 1);
  double scale = 1 / (1 + tail.left * rows[last - 2].next);
  rows[last - 1] = (row_weights){tail.left * (2 + tail.right) * tail.per_before * scale,
                                 tail.right * tail.right * tail.per_after * scale,
                                 .previous = -tail.left * scale};
  prepare_ends(&rows[0], &rows[last], head, tail);
}

// The weighted rises on either side of `middle`, plus a share of another row's slope.
static inline lu_quad weigh(row_weights weights, const lu_quad *middle, double share,
                            lu_quad other) {
  lu_quad sum;
  for (int lane = 0; lane < 4; lane++) {
    sum.lanes[lane] = weights.before * (middle[0].lanes[lane] - middle[-1].lanes[lane]) +
                      weights.after * (middle[1].lanes[lane] - middle[0].lanes[lane]) +
                      share * other.lanes[lane];
  }
  return sum;
}

void lu_solve_slopes(const lu_slope_system *system, const lu_quad *restrict values,
                     lu_quad *restrict slopes) {
  const row_weights *rows = system->rows;
  size_t last = system->count - 1;
  if (last == 1) {
    for (int lane = 0; lane < 4; lane++) {
      slopes[0].lanes[lane] = rows[0].after * (values[1].lanes[lane] - values[0].lanes[lane]);
    }
    slopes[1] = slopes[0];
    return;
  }

  lu_quad slope = {0};
  for (size_t row = 1; row < last; row++) {
    slopes[row] = slope = weigh(rows[row], values + row, rows[row].previous, slope);
  }
  slopes[last] = weigh(rows[last], values + last - 1, rows[last].previous, slope);
  for (size_t row = last - 2; row > 0; row--) {
    for (int lane = 0; lane < 4; lane++) {
      slope.lanes[lane] = slopes[row].lanes[lane] + rows[row].next * slope.lanes[lane];
    }
    slopes[row] = slope;
  }
  slopes[0] = weigh(rows[0], values + 1, rows[0].next, slope);
}

static void solve_block(const table *job, size_t begin, size_t end) {
  size_t first = begin > 0 ? begin - LU_SLOPE_MARGIN : 0;
  size_t last = end + LU_SLOPE_MARGIN < job->count ? end + LU_SLOPE_MARGIN : job->count;
  lu_quad values[LU_MAX_SLOPE_ROWS];
  lu_quad slopes[LU_MAX_SLOPE_ROWS];
  lu_slope_system system;
  lu_prepare_slopes(&system, last - first, job->times + first);
  for (size_t column = 0; column < job->width; column += 4) {
    size_t width = job->width - column;
    for (size_t row = first; row < last; row++) {
      const double *given = job->values + row * job->stride + column;
      values[row - first] = (lu_quad){
          {given[0], width > 1 ? given[1] : 0, width > 2 ? given[2] : 0, width > 3 ? given[3] : 0}};
    }
    lu_solve_slopes(&system, values, slopes);
    for (size_t lane = 0; lane < 4 && lane < width; lane++) {
      for (size_t row = begin; row < end; row++) {
        job->slopes[row * job->stride + column + lane] = slopes[row - first].lanes[lane];
      }
    }
  }
}

static void solve_blocks(void *context, size_t begin, size_t end) {
  for (size_t first = begin; first < end; first += BLOCK) {
    solve_block(context, first, end - first < BLOCK ? end : first + BLOCK);
  }
}

void lu_cubic_slopes(size_t count, size_t width, size_t stride, const double *times,
                     const double *values, double *slopes) {
  table job = {count, width, stride, times, values, slopes};
  lu_parallel_for(count, BLOCK, solve_blocks, &job);
}
