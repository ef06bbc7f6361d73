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

// The two intervals beside a row.
typedef struct corner {
  double left;
  double right;
  lu_quad before;
  lu_quad after;
} corner;

static inline corner corner_at(const double *times, const lu_quad *values, size_t row) {
  double before = times[row] - times[row - 1];
  double after = times[row + 1] - times[row];
  return (corner){after / (before + after), before / (before + after),
                  (values[row] - values[row - 1]) * (1 / before),
                  (values[row + 1] - values[row]) * (1 / after)};
}

static void solve_parabola(const double *times, const lu_quad *values, lu_quad *slopes) {
  corner c = corner_at(times, values, 1);
  slopes[1] = c.left * c.before + c.right * c.after;
  slopes[0] = 2 * c.before - slopes[1];
  slopes[2] = 2 * c.after - slopes[1];
}

void lu_solve_slopes(size_t count, const double *times, const lu_quad *values, lu_quad *slopes) {
  if (count == 2) {
    slopes[0] = slopes[1] = (values[1] - values[0]) / (times[1] - times[0]);
    return;
  }
  if (count == 3) {
    solve_parabola(times, values, slopes);
    return;
  }

  // Elimination leaves m[k] + uppers[k] m[k + 1] = slopes[k].
  double uppers[LU_MAX_SLOPE_ROWS];
  size_t last = count - 1;
  corner head = corner_at(times, values, 1);
  uppers[1] = head.right;
  slopes[1] = head.left * head.left * head.before + head.right * (2 + head.left) * head.after;
  for (size_t row = 2; row < last - 1; row++) {
    corner c = corner_at(times, values, row);
    double scale = 1 / (2 - c.left * uppers[row - 1]);
    uppers[row] = c.right * scale;
    slopes[row] = (3 * (c.left * c.before + c.right * c.after) - c.left * slopes[row - 1]) * scale;
  }
  corner tail = corner_at(times, values, last - 1);
  lu_quad sum = tail.left * (2 + tail.right) * tail.before + tail.right * tail.right * tail.after;
  slopes[last - 1] = (sum - tail.left * slopes[last - 2]) / (1 - tail.left * uppers[last - 2]);
  for (size_t row = last - 2; row > 0; row--) {
    slopes[row] -= uppers[row] * slopes[row + 1];
  }

  slopes[0] = (2 + head.right) * head.before +
              (head.right * head.right * head.after - slopes[1]) / head.left;
  slopes[last] = (2 + tail.left) * tail.after +
                 (tail.left * tail.left * tail.before - slopes[last - 1]) / tail.right;
}

static void solve_block(const table *job, size_t begin, size_t end) {
  size_t first = begin > 0 ? begin - LU_SLOPE_MARGIN : 0;
  size_t last = end + LU_SLOPE_MARGIN < job->count ? end + LU_SLOPE_MARGIN : job->count;
  lu_quad values[LU_MAX_SLOPE_ROWS];
  lu_quad slopes[LU_MAX_SLOPE_ROWS];
  for (size_t column = 0; column < job->width; column += 4) {
    size_t width = job->width - column;
    for (size_t row = first; row < last; row++) {
      const double *given = job->values + row * job->stride + column;
      values[row - first] = (lu_quad){given[0], width > 1 ? given[1] : 0, width > 2 ? given[2] : 0,
                                      width > 3 ? given[3] : 0};
    }
    lu_solve_slopes(last - first, job->times + first, values, slopes);
    for (size_t lane = 0; lane < 4 && lane < width; lane++) {
      for (size_t row = begin; row < end; row++) {
        job->slopes[row * job->stride + column + lane] = slopes[row - first][lane];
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
