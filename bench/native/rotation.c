// Functions of <lusine/rotation.h> whose arguments are not all pointers or integers.
#include <lusine/rotation.h>

void step_all(size_t count, const REAL *q, const REAL *w, const REAL *dt, REAL *out) {
  _Generic(*dt, float : lu_step_all_f, default : lu_step_all)(count, q, w, *dt, LU_WORLD, out);
}

static const lu_precision precision = sizeof(REAL) == sizeof(float) ? LU_SINGLE : LU_DOUBLE;

void slerp_one_pair(size_t count, const REAL *a, const REAL *b, const REAL *u, REAL *out) {
  lu_strided inputs[] = {{a, 0}, {b, 0}, {u, sizeof *u}};
  lu_call_strided("slerp", precision, count, 3, inputs, out, 4 * sizeof *out);
}

void rotate_by_one(size_t count, const REAL *q, const REAL *v, REAL *out) {
  lu_strided inputs[] = {{q, 0}, {v, 3 * sizeof *v}};
  lu_call_strided("rotate", precision, count, 2, inputs, out, 3 * sizeof *out);
}

void from_euler(size_t count, const REAL *angles, REAL *out) {
  _Generic(*out, float
           : lu_from_euler_f, default
           : lu_from_euler)("ZYX", false, count, angles, out);
}

void to_euler(size_t count, const REAL *q, REAL *out) {
  _Generic(*out, float : lu_to_euler_f, default : lu_to_euler)("ZYX", false, count, q, out);
}
