// The inline forms, in the same loop as the peers'.
#include "each.h"

#include <lusine/inline.h>

#define ONE(name) _Generic((REAL)0, float : lu_##name##_one_f, default : lu_##name##_one)

typedef REAL *restrict array;

void inline_multiply(size_t count, array a, array b, array out) {
  EACH(ONE(multiply)(a + 4 * i, b + 4 * i, out + 4 * i));
}

void inline_conjugate(size_t count, array q, array out) {
  EACH(ONE(conjugate)(q + 4 * i, out + 4 * i));
}

void inline_inverse(size_t count, array q, array out) {
  EACH(ONE(inverse)(q + 4 * i, out + 4 * i));
}

void inline_normalize(size_t count, array q, array out) {
  EACH(ONE(normalize)(q + 4 * i, out + 4 * i));
}

void inline_exp(size_t count, array q, array out) {
  EACH(ONE(exp)(q + 4 * i, out + 4 * i));
}

void inline_log(size_t count, array q, array out) {
  EACH(ONE(log)(q + 4 * i, out + 4 * i));
}

void inline_sqrt(size_t count, array q, array out) {
  EACH(ONE(sqrt)(q + 4 * i, out + 4 * i));
}

void inline_power(size_t count, array q, array exponent, array out) {
  EACH(ONE(power)(q + 4 * i, exponent[i], out + 4 * i));
}

void inline_step(size_t count, array q, array w, array dt, array out) {
  EACH(ONE(step)(q + 4 * i, w + 3 * i, dt[i], out + 4 * i));
}

void inline_step_body(size_t count, array q, array w, array dt, array out) {
  EACH(ONE(step_body)(q + 4 * i, w + 3 * i, dt[i], out + 4 * i));
}

void inline_rotate(size_t count, array q, array v, array out) {
  EACH(ONE(rotate)(q + 4 * i, v + 3 * i, out + 3 * i));
}

void inline_unrotate(size_t count, array q, array v, array out) {
  EACH(ONE(unrotate)(q + 4 * i, v + 3 * i, out + 3 * i));
}

void inline_slerp(size_t count, array a, array b, array u, array out) {
  EACH(ONE(slerp)(a + 4 * i, b + 4 * i, u[i], out + 4 * i));
}

void inline_angle(size_t count, array q, array out) {
  EACH(ONE(angle)(q + 4 * i, out + i));
}

void inline_distance(size_t count, array a, array b, array out) {
  EACH(ONE(distance)(a + 4 * i, b + 4 * i, out + i));
}

void inline_from_rotvec(size_t count, array v, array out) {
  EACH(ONE(from_rotvec)(v + 3 * i, out + 4 * i));
}

void inline_to_rotvec(size_t count, array q, array out) {
  EACH(ONE(to_rotvec)(q + 4 * i, out + 3 * i));
}

void inline_from_matrix(size_t count, array m, array out) {
  EACH(ONE(from_matrix)(m + 9 * i, out + 4 * i));
}

void inline_to_matrix(size_t count, array q, array out) {
  EACH(ONE(to_matrix)(q + 4 * i, out + 9 * i));
}

void inline_from_wxyz(size_t count, array q, array out) {
  EACH(ONE(from_wxyz)(q + 4 * i, out + 4 * i));
}

void inline_to_wxyz(size_t count, array q, array out) {
  EACH(ONE(to_wxyz)(q + 4 * i, out + 4 * i));
}
