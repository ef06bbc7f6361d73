// Splines from C, with only the pointer and integer parameters that the harness can pass.
#include <lusine/series.h>

lu_spline *create(size_t method, size_t count, const double *times, const double *keys) {
  lu_spline_def def = lu_spline_defaults();
  def.method = (lu_method)method;
  def.count = count;
  def.times = times;
  def.keys = keys;
  lu_spline *spline = NULL;
  return lu_spline_create(&def, &spline) == LU_OK ? spline : NULL;
}

// Makes a spline, and samples it once so that there is an answer to compare.
void build(size_t method, size_t count, const double *times, const double *keys, double *middle) {
  lu_spline *spline = create(method, count, times, keys);
  if (spline) {
    lu_spline_evaluate(spline, 1, times + count / 2, middle);
  }
  lu_spline_free(spline);
}

void arrivals(size_t count, const double *times, const double *keys, double *found) {
  lu_spline_def def = lu_spline_defaults();
  def.count = count;
  def.times = times;
  def.keys = keys;
  def.constant_speed = true;
  lu_spline *spline = NULL;
  if (lu_spline_create(&def, &spline) == LU_OK) {
    lu_spline_arrivals(spline, found);
  }
  lu_spline_free(spline);
}
