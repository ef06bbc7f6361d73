// Plain loops for the compiler to vectorise under -ffast-math, with glibc's vector functions.
#include <stddef.h>
#include <tgmath.h>

// GCC would merge a sine and a cosine of one angle into a call that it cannot vectorise.
#define COSINE(angle) sin((angle) + (REAL)M_PI_2)

#include "each.h"
#include "formulas.h"

#define LOOP __attribute__((flatten)) void

// Copying a struct whole would stop the vectoriser too.
#define QUAT(a) ((quat){(a)[4 * i], (a)[4 * i + 1], (a)[4 * i + 2], (a)[4 * i + 3]})
#define FIRST(a) ((quat){(a)[0], (a)[1], (a)[2], (a)[3]})
#define VEC(a) ((vec){(a)[3 * i], (a)[3 * i + 1], (a)[3 * i + 2]})

static inline void put_quat(REAL *to, quat q) {
  to[0] = q.x;
  to[1] = q.y;
  to[2] = q.z;
  to[3] = q.w;
}

static inline void put_vec(REAL *to, vec v) {
  to[0] = v.x;
  to[1] = v.y;
  to[2] = v.z;
}

typedef const REAL *restrict input;
typedef REAL *restrict output;

LOOP peer_multiply(size_t count, input a, input b, output out) {
  EACH(put_quat(out + 4 * i, product(QUAT(a), QUAT(b))));
}

LOOP peer_conjugate(size_t count, input q, output out) {
  EACH(put_quat(out + 4 * i, conjugated(QUAT(q))));
}

LOOP peer_inverse(size_t count, input q, output out) {
  EACH(put_quat(out + 4 * i, inverted(QUAT(q))));
}

LOOP peer_normalize(size_t count, input q, output out) {
  EACH(put_quat(out + 4 * i, normalized(QUAT(q))));
}

LOOP peer_exp(size_t count, input q, output out) {
  EACH(put_quat(out + 4 * i, exponential(QUAT(q))));
}

LOOP peer_log(size_t count, input q, output out) {
  EACH(put_quat(out + 4 * i, logarithm(QUAT(q))));
}

LOOP peer_sqrt(size_t count, input q, output out) {
  EACH(put_quat(out + 4 * i, root_of(QUAT(q))));
}

LOOP peer_power(size_t count, input q, input exponent, output out) {
  EACH(put_quat(out + 4 * i, raised(QUAT(q), exponent[i])));
}

LOOP peer_step(size_t count, input q, input w, input dt, output out) {
  EACH(put_quat(out + 4 * i, stepped(QUAT(q), VEC(w), dt[i])));
}

LOOP peer_step_body(size_t count, input q, input w, input dt, output out) {
  EACH(put_quat(out + 4 * i, normalized(product(QUAT(q), turn_by(VEC(w), dt[i])))));
}

LOOP peer_step_all(size_t count, input q, input w, input dt, output out) {
  EACH(put_quat(out + 4 * i, stepped(QUAT(q), VEC(w), *dt)));
}

LOOP peer_rotate_by_one(size_t count, input q, input v, output out) {
  EACH(put_vec(out + 3 * i, turned(FIRST(q), VEC(v))));
}

LOOP peer_rotate(size_t count, input q, input v, output out) {
  EACH(put_vec(out + 3 * i, turned(QUAT(q), VEC(v))));
}

LOOP peer_unrotate(size_t count, input q, input v, output out) {
  EACH(put_vec(out + 3 * i, turned(conjugated(QUAT(q)), VEC(v))));
}

LOOP peer_slerp(size_t count, input a, input b, input u, output out) {
  EACH(put_quat(out + 4 * i, between(QUAT(a), QUAT(b), u[i])));
}

LOOP peer_slerp_one_pair(size_t count, input a, input b, input u, output out) {
  EACH(put_quat(out + 4 * i, between(FIRST(a), FIRST(b), u[i])));
}

LOOP peer_angle(size_t count, input q, output out) {
  EACH(out[i] = angle_of(QUAT(q)));
}

LOOP peer_distance(size_t count, input a, input b, output out) {
  EACH(out[i] = angle_of(product(conjugated(QUAT(a)), QUAT(b))));
}

LOOP peer_from_rotvec(size_t count, input v, output out) {
  EACH(put_quat(out + 4 * i, turn_by(VEC(v), 1)));
}

LOOP peer_to_rotvec(size_t count, input q, output out) {
  EACH(put_vec(out + 3 * i, rotvec_of(QUAT(q))));
}

static inline void put_matrix(REAL *to, quat q) {
  REAL x = q.x, y = q.y, z = q.z, w = q.w;
  put_vec(to, (vec){1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)});
  put_vec(to + 3, (vec){2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)});
  put_vec(to + 6, (vec){2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)});
}

LOOP peer_to_matrix(size_t count, input q, output out) {
  EACH(put_matrix(out + 9 * i, QUAT(q)));
}

LOOP peer_from_wxyz(size_t count, input q, output out) {
  EACH(put_quat(out + 4 * i, (quat){QUAT(q).y, QUAT(q).z, QUAT(q).w, QUAT(q).x}));
}

LOOP peer_to_wxyz(size_t count, input q, output out) {
  EACH(put_quat(out + 4 * i, (quat){QUAT(q).w, QUAT(q).x, QUAT(q).y, QUAT(q).z}));
}
