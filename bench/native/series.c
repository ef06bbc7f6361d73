// Series from C, with only the pointer and integer parameters that the harness can pass.
#include <lusine/series.h>

void integrate(size_t count, const double *times, const double *velocities, double *orientations) {
  lu_integrate_def def = lu_integrate_defaults(LU_WORLD);
  def.count = count;
  def.times = times;
  def.velocities = velocities;
  lu_integrate(&def, orientations);
}

void resample(size_t count, const double *times, const double *positions, size_t query_count,
              const double *queries, double *results) {
  lu_vector_spline_def def = lu_vector_spline_defaults();
  def.count = count;
  def.width = 3;
  def.times = times;
  def.values = positions;
  lu_vector_spline *spline = NULL;
  if (lu_vector_spline_create(&def, &spline) == LU_OK) {
    lu_vector_spline_evaluate(spline, query_count, queries, results);
  }
  lu_vector_spline_free(spline);
}

void torque(const lu_spline *spline, lu_torque *figures) {
  lu_spline_torque(spline, (lu_progress){0}, figures);
}
