// The textbook formulas as a user would write them, in the part of C that ISPC shares. Like Eigen's
// and cglm's, they take rotations to be of unit length. Quaternions are (x, y, z, w).

struct vec {
  REAL x, y, z;
};

struct quat {
  REAL x, y, z, w;
};

#ifndef ISPC
typedef struct vec vec;
typedef struct quat quat;
#endif

#define ONE ((REAL)1)
#define SMALL ((REAL)1e-30)

static inline quat product(quat a, quat b) {
  quat r = {
      a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y + a.y * b.w + a.z * b.x - a.x * b.z,
      a.w * b.z + a.z * b.w + a.x * b.y - a.y * b.x, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
  return r;
}

static inline REAL dot4(quat a, quat b) {
  return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

static inline REAL length3(REAL x, REAL y, REAL z) {
  return sqrt(x * x + y * y + z * z + SMALL);
}

static inline quat scaled(quat q, REAL vector, REAL scalar) {
  quat r = {q.x * vector, q.y * vector, q.z * vector, q.w * scalar};
  return r;
}

static inline quat conjugated(quat q) {
  return scaled(q, -1, 1);
}

static inline quat inverted(quat q) {
  REAL factor = 1 / dot4(q, q);
  return scaled(q, -factor, factor);
}

static inline quat normalized(quat q) {
  REAL factor = 1 / sqrt(dot4(q, q));
  return scaled(q, factor, factor);
}

static inline vec turned(quat q, vec v) {
  vec t = {2 * (q.y * v.z - q.z * v.y), 2 * (q.z * v.x - q.x * v.z), 2 * (q.x * v.y - q.y * v.x)};
  vec r = {v.x + q.w * t.x + q.y * t.z - q.z * t.y, v.y + q.w * t.y + q.z * t.x - q.x * t.z,
           v.z + q.w * t.z + q.x * t.y - q.y * t.x};
  return r;
}

static inline quat turn_by(vec v, REAL factor) {
  REAL length = length3(v.x, v.y, v.z);
  REAL half = length * factor / 2;
  REAL sine = sin(half) / length;
  quat r = {v.x * sine, v.y * sine, v.z * sine, COSINE(half)};
  return r;
}

static inline quat stepped(quat q, vec w, REAL dt) {
  return normalized(product(turn_by(w, dt), q));
}

static inline REAL angle_of(quat q) {
  return 2 * atan2(length3(q.x, q.y, q.z), q.w < 0 ? -q.w : q.w);
}

static inline vec rotvec_of(quat q) {
  REAL factor = angle_of(q) / length3(q.x, q.y, q.z) * (q.w < 0 ? -ONE : ONE);
  vec r = {q.x * factor, q.y * factor, q.z * factor};
  return r;
}

static inline quat between(quat a, quat b, REAL u) {
  REAL cosine = dot4(a, b);
  REAL sign = cosine < 0 ? -ONE : ONE;
  REAL angle = acos(cosine * sign) + SMALL;
  REAL factor = 1 / sin(angle);
  REAL s = sin((1 - u) * angle) * factor, t = sin(u * angle) * factor * sign;
  quat r = {s * a.x + t * b.x, s * a.y + t * b.y, s * a.z + t * b.z, s * a.w + t * b.w};
  return r;
}

static inline quat exponential(quat q) {
  vec v = {q.x, q.y, q.z};
  REAL size = exp(q.w);
  return scaled(turn_by(v, 2), size, size);
}

static inline quat logarithm(quat q) {
  REAL length = length3(q.x, q.y, q.z);
  quat r = scaled(q, atan2(length, q.w) / length, 0);
  r.w = log(dot4(q, q)) / 2;
  return r;
}

static inline quat root_of(quat q) {
  REAL w = q.w + sqrt(dot4(q, q));
  REAL factor = 1 / sqrt(2 * w);
  q.w = w;
  return scaled(q, factor, factor);
}

static inline quat raised(quat q, REAL exponent) {
  return exponential(scaled(logarithm(q), exponent, exponent));
}
