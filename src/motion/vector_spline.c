// Splines of ordinary vectors: cubic Hermite pieces through the caller's own rows.
#include "base/error.h"
#include "base/pages.h"
#include "base/pool.h"
#include "motion/checks.h"
#include "motion/search.h"
#include "motion/slopes.h"

#include <lusine/series.h>
#include <math.h>
#include <stdlib.h>

enum {
  GRAIN = 4096
};

struct lu_vector_spline {
  lu_vector_spline_def def;
  double *slopes; // One for each value, or NULL if linear.
};

typedef struct queries {
  const lu_vector_spline *spline;
  const double *times;
  double *rows;
  bool derivative;
} queries;

// Building

static lu_status check(const lu_vector_spline_def *def) {
  if (def->count < 2) {
    return lu_fail(LU_BAD_INPUT, "a spline needs at least 2 rows, but has %zu", def->count);
  }
  if (!def->times || !def->values || def->width == 0) {
    return lu_fail(LU_BAD_INPUT, "a spline needs times, and at least one column of values");
  }
  if ((unsigned)def->method > LU_VECTOR_CUBIC) {
    return lu_fail(LU_BAD_INPUT, "%d is not a method for vectors", (int)def->method);
  }
  if ((unsigned)def->outside > LU_OUTSIDE_EXTEND) {
    return lu_fail(LU_BAD_INPUT, "%d is not a choice for times outside", (int)def->outside);
  }
  LU_TRY(lu_check_times(def->count, def->times));
  return def->allow_missing ? LU_OK
                            : lu_check_finite("the value", def->count, def->width, def->values);
}

// Solves a column again, in the unbroken runs between its missing values.
static void solve_runs(const lu_vector_spline *spline, size_t column) {
  const lu_vector_spline_def *def = &spline->def;
  size_t begin = 0;
  for (size_t end = 0; end <= def->count; end++) {
    if (end < def->count && isfinite(def->values[end * def->width + column])) {
      continue;
    }
    if (end - begin == def->count) {
      return;
    }
    size_t first = begin * def->width + column;
    if (end - begin >= 2) {
      lu_cubic_slopes(end - begin, 1, def->width, def->times + begin, def->values + first,
                      spline->slopes + first);
    }
    begin = end + 1;
  }
}

// How much a column changes over a segment. One that is missing, or past an end, gives zero.
static double change(const lu_vector_spline_def *def, size_t segment, size_t column) {
  if (segment >= def->count - 1) {
    return 0;
  }
  const double *value = def->values + segment * def->width + column;
  double size = fabs(value[def->width] - value[0]);
  return isfinite(size) ? size : 0;
}

static double larger(double a, double b) {
  return a > b ? a : b;
}

// A cubic lies between its Bezier points, which are a third of its span along each end's slope. So
// this keeps them within the largest change nearby. On regular rows they already are.
static void cap_slopes(void *context, size_t begin, size_t end) {
  const lu_vector_spline *spline = context;
  const lu_vector_spline_def *def = &spline->def;
  for (size_t column = 0; column < def->width; column++) {
    // Indices before the first segment wrap, and so count as past the end.
    double far_before = change(def, begin - 2, column);
    double before = change(def, begin - 1, column);
    double after = change(def, begin, column);
    for (size_t row = begin; row < end; row++) {
      double far_after = change(def, row + 1, column);
      double near = larger(before, after);
      double spans[2] = {row > 0 ? def->times[row] - def->times[row - 1] : 0,
                         row + 1 < def->count ? def->times[row + 1] - def->times[row] : 0};
      double limits[2] = {3 * larger(near, far_before), 3 * larger(near, far_after)};
      double *slope = &spline->slopes[row * def->width + column];
      for (int side = 0; side < 2; side++) {
        if (fabs(*slope) * spans[side] > limits[side]) {
          *slope = copysign(limits[side] / spans[side], *slope);
        }
      }
      far_before = before;
      before = after;
      after = far_after;
    }
  }
}

static lu_status find_slopes(lu_vector_spline *spline) {
  const lu_vector_spline_def *def = &spline->def;
  spline->slopes = lu_new_array(def->count, def->width * sizeof(double));
  if (!spline->slopes) {
    return lu_out_of_memory();
  }
  lu_cubic_slopes(def->count, def->width, def->width, def->times, def->values, spline->slopes);
  for (size_t column = 0; def->allow_missing && column < def->width; column++) {
    solve_runs(spline, column);
  }
  if (def->method == LU_VECTOR_SMOOTH) {
    lu_parallel_for(def->count, GRAIN, cap_slopes, spline);
  }
  return LU_OK;
}

lu_vector_spline_def lu_vector_spline_defaults(void) {
  return (lu_vector_spline_def){.method = LU_VECTOR_SMOOTH, .outside = LU_OUTSIDE_ERROR};
}

lu_status lu_vector_spline_create(const lu_vector_spline_def *def, lu_vector_spline **spline) {
  *spline = NULL;
  LU_TRY(check(def));
  lu_vector_spline *made = calloc(1, sizeof *made);
  if (!made) {
    return lu_out_of_memory();
  }
  made->def = *def;
  lu_status status = def->method == LU_VECTOR_LINEAR ? LU_OK : find_slopes(made);
  if (status != LU_OK) {
    lu_vector_spline_free(made);
    return status;
  }
  *spline = made;
  return LU_OK;
}

void lu_vector_spline_free(lu_vector_spline *spline) {
  if (spline) {
    free(spline->slopes);
    free(spline);
  }
}

// Evaluating

// The shares of a segment's rise and of its two slopes in the change since its start.
typedef struct shares {
  double rise;
  double first;
  double second;
} shares;

static shares value_shares(bool linear, double u, double h) {
  double v = 1 - u;
  return linear ? (shares){u, 0, 0} : (shares){u * u * (3 - 2 * u), h * u * v * v, -h * u * u * v};
}

static shares derivative_shares(bool linear, double u, double h) {
  double v = 1 - u;
  return linear ? (shares){1 / h, 0, 0} : (shares){6 * u * v / h, v * (1 - 3 * u), u * (1 - 3 * v)};
}

static inline void sample_inside(const lu_vector_spline *spline, size_t segment, double time,
                                 bool derivative, double *row) {
  const lu_vector_spline_def *def = &spline->def;
  size_t width = def->width;
  const double *values = def->values + segment * width;
  const double *times = def->times + segment;
  if (!derivative && (time == times[0] || time == times[1])) {
    for (size_t column = 0; column < width; column++) {
      row[column] = values[time == times[0] ? column : width + column];
    }
    return;
  }

  double h = times[1] - times[0];
  double u = (time - times[0]) / h;
  bool linear = !spline->slopes;
  shares share = derivative ? derivative_shares(linear, u, h) : value_shares(linear, u, h);
  for (size_t column = 0; column < width; column++) {
    double rise = values[width + column] - values[column];
    double sum = share.rise * rise;
    if (!linear) {
      const double *slopes = spline->slopes + segment * width + column;
      sum += share.first * slopes[0] + share.second * slopes[width];
    }
    row[column] = !isfinite(rise) ? NAN : derivative ? sum : values[column] + sum;
  }
}

static void sample_outside(const queries *job, size_t segment, double time, double *row) {
  const lu_vector_spline_def *def = &job->spline->def;
  size_t nearest = time < def->times[0] ? 0 : def->count - 1;
  sample_inside(job->spline, segment, def->times[nearest], true, row);
  for (size_t column = 0; column < def->width; column++) {
    double slope = def->outside == LU_OUTSIDE_EXTEND ? row[column] : 0;
    double value = def->values[nearest * def->width + column];
    row[column] = job->derivative ? slope : value + slope * (time - def->times[nearest]);
  }
}

static void sample_range(void *context, size_t begin, size_t end) {
  const queries *job = context;
  const lu_vector_spline_def *def = &job->spline->def;
  size_t segment = 0;
  for (size_t i = begin; i < end; i++) {
    double time = job->times[i];
    double *row = job->rows + i * def->width;
    segment = lu_find_knot(def->times, def->count - 1, time, segment);
    if (time < def->times[0] || time > def->times[def->count - 1]) {
      sample_outside(job, segment, time, row);
    } else {
      sample_inside(job->spline, segment, time, job->derivative, row);
    }
  }
}

static lu_status sample(queries job, size_t count) {
  const lu_vector_spline_def *def = &job.spline->def;
  double first = def->times[0];
  double last = def->times[def->count - 1];
  LU_TRY(lu_check_finite("the time", count, 1, job.times));
  for (size_t i = 0; def->outside == LU_OUTSIDE_ERROR && i < count; i++) {
    if (job.times[i] < first || job.times[i] > last) {
      return lu_fail(LU_BAD_INPUT,
                     "the time at index %zu, %.17g, is outside the rows, which span %.17g to %.17g",
                     i, job.times[i], first, last);
    }
  }
  lu_parallel_for(count, GRAIN, sample_range, &job);
  return LU_OK;
}

lu_status lu_vector_spline_evaluate(const lu_vector_spline *spline, size_t count,
                                    const double *times, double *values) {
  return sample((queries){spline, times, values, false}, count);
}

lu_status lu_vector_spline_derivative(const lu_vector_spline *spline, size_t count,
                                      const double *times, double *derivatives) {
  return sample((queries){spline, times, derivatives, true}, count);
}
