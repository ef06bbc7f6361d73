// The formulas in ISPC, with its own transposing loads and stores for whole gangs.

#define COSINE cos
#include "formulas.h"

typedef uniform REAL *uniform array;

static inline quat get_quat(array a, uniform int first, uniform bool is_whole) {
  quat q;
  if (is_whole) {
    aos_to_soa4(a + 4 * first, &q.x, &q.y, &q.z, &q.w);
  } else {
    q = ((uniform quat * uniform) a)[first + programIndex];
  }
  return q;
}

static inline vec get_vec(array a, uniform int first, uniform bool is_whole) {
  vec v;
  if (is_whole) {
    aos_to_soa3(a + 3 * first, &v.x, &v.y, &v.z);
  } else {
    v = ((uniform vec * uniform) a)[first + programIndex];
  }
  return v;
}

static inline void put(array a, uniform int first, uniform bool is_whole, quat q) {
  if (is_whole) {
    soa_to_aos4(q.x, q.y, q.z, q.w, a + 4 * first);
  } else {
    ((uniform quat * uniform) a)[first + programIndex] = q;
  }
}

static inline void put(array a, uniform int first, uniform bool is_whole, vec v) {
  if (is_whole) {
    soa_to_aos3(v.x, v.y, v.z, a + 3 * first);
  } else {
    ((uniform vec * uniform) a)[first + programIndex] = v;
  }
}

static inline void put(array a, uniform int first, uniform bool is_whole, REAL x) {
  a[first + programIndex] = x;
}

#define QUAT(a) get_quat(a, first, is_whole)
#define VEC(a) get_vec(a, first, is_whole)
#define NUMBER(a) a[first + programIndex]

#define FILL(value)                                                                                \
  uniform int first = 0;                                                                           \
  for (uniform const bool is_whole = true; first + programCount <= count; first += programCount) { \
    put(out, first, is_whole, value);                                                              \
  }                                                                                                \
  if (first + programIndex < count) {                                                              \
    uniform const bool is_whole = false;                                                           \
    put(out, first, is_whole, value);                                                              \
  }

export void peer_multiply(uniform int count, array a, array b, array out) {
  FILL(product(QUAT(a), QUAT(b)));
}

export void peer_conjugate(uniform int count, array q, array out) {
  FILL(conjugated(QUAT(q)));
}

export void peer_inverse(uniform int count, array q, array out) {
  FILL(inverted(QUAT(q)));
}

export void peer_normalize(uniform int count, array q, array out) {
  FILL(normalized(QUAT(q)));
}

export void peer_exp(uniform int count, array q, array out) {
  FILL(exponential(QUAT(q)));
}

export void peer_log(uniform int count, array q, array out) {
  FILL(logarithm(QUAT(q)));
}

export void peer_sqrt(uniform int count, array q, array out) {
  FILL(root_of(QUAT(q)));
}

export void peer_power(uniform int count, array q, array exponent, array out) {
  FILL(raised(QUAT(q), NUMBER(exponent)));
}

export void peer_step(uniform int count, array q, array w, array dt, array out) {
  FILL(stepped(QUAT(q), VEC(w), NUMBER(dt)));
}

export void peer_rotate(uniform int count, array q, array v, array out) {
  FILL(turned(QUAT(q), VEC(v)));
}

export void peer_unrotate(uniform int count, array q, array v, array out) {
  FILL(turned(conjugated(QUAT(q)), VEC(v)));
}

export void peer_slerp(uniform int count, array a, array b, array u, array out) {
  FILL(between(QUAT(a), QUAT(b), NUMBER(u)));
}

export void peer_angle(uniform int count, array q, array out) {
  FILL(angle_of(QUAT(q)));
}

export void peer_distance(uniform int count, array a, array b, array out) {
  FILL(angle_of(product(conjugated(QUAT(a)), QUAT(b))));
}

export void peer_from_rotvec(uniform int count, array v, array out) {
  FILL(turn_by(VEC(v), 1));
}

export void peer_to_rotvec(uniform int count, array q, array out) {
  FILL(rotvec_of(QUAT(q)));
}
