// Series from C, with only the pointer and integer parameters that the harness can pass.
#include <lusine/series.h>

void integrate(size_t count, const double *times, const double *velocities, double *orientations) {
  lu_integrate_def def = lu_integrate_defaults(LU_WORLD);
  def.count = count;
  def.times = times;
  def.velocities = velocities;
  lu_integrate(&def, orientations);
}

static lu_spline_def through(size_t count, const double *times, const double *keys) {
  lu_spline_def def = lu_spline_defaults();
  def.count = count;
  def.times = times;
  def.keys = keys;
  return def;
}

void body_rates(size_t count, const double *times, const double *keys, double *velocities) {
  lu_spline_def def = through(count, times, keys);
  lu_angular_velocity(&def, LU_BODY, velocities);
}

void resample(size_t count, const double *times, const double *positions, size_t query_count,
              const double *queries, size_t order, double *results) {
  lu_vector_spline_def def = lu_vector_spline_defaults();
  def.count = count;
  def.width = 3;
  def.times = times;
  def.values = positions;
  lu_vector_spline *spline = NULL;
  if (lu_vector_spline_create(&def, &spline) == LU_OK) {
    (order ? lu_vector_spline_derivative : lu_vector_spline_evaluate)(spline, query_count, queries,
                                                                      results);
  }
  lu_vector_spline_free(spline);
}

void torque(const lu_spline *spline, lu_torque *figures) {
  lu_spline_torque(spline, (lu_progress){0}, figures);
}

void sampled_torque(const lu_spline *spline, size_t samples, lu_torque *figures) {
  lu_spline_sampled_torque(spline, samples, (lu_progress){0}, figures);
}

void compare(size_t count, const double *times, const double *keys, double *means) {
  lu_spline_def def = through(count, times, keys);
  lu_comparison rows[LU_METHOD_COUNT];
  if (lu_compare(&def, 0, rows) == LU_OK) {
    for (int method = 0; method < LU_METHOD_COUNT; method++) {
      means[method] = rows[method].torque.mean;
    }
  }
}
