// A program of someone else's, in C that is also C++. Halfway to a half turn about z, x is at y.
#include <lusine/inline.h>
#include <lusine/lusine.h>
#include <stdio.h>

int main(void) {
  const double times[] = {0, 2};
  const double keys[] = {0, 0, 0, 1, 0, 0, 1, 0};
  lu_spline_def def = lu_spline_defaults();
  def.count = 2;
  def.times = times;
  def.keys = keys;

  lu_spline *spline = NULL;
  const double time = 1;
  double q[4];
  if (lu_spline_create(&def, &spline) != LU_OK ||
      lu_spline_evaluate(spline, 1, &time, q) != LU_OK) {
    puts(lu_error_message());
    return 1;
  }
  lu_spline_free(spline);

  const double x[] = {1, 0, 0};
  double batch[3];
  double one[3];
  lu_rotate(1, q, x, batch);
  lu_rotate_one(q, x, one);
  printf("%.9f %.9f\n", batch[1], one[1]);
  return 0;
}
