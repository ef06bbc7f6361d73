// Eigen's geometry module, one item at a time over mapped arrays.
#include "each.h"

#include <Eigen/Geometry>

using Quaternion = Eigen::Quaternion<REAL>;
using Vector = Eigen::Matrix<REAL, 3, 1>;
using Matrix = Eigen::Matrix<REAL, 3, 3, Eigen::RowMajor>;

#define QUAT(a) Eigen::Map<Quaternion>((a) + 4 * i)
#define VEC(a) Eigen::Map<Vector>((a) + 3 * i)
#define MATRIX(a) Eigen::Map<Matrix>((a) + 9 * i)

static Quaternion turn_by(const Vector &v, REAL factor) {
  REAL length = v.norm();
  if (length == 0) {
    return Quaternion::Identity();
  }
  return Quaternion(Eigen::AngleAxis<REAL>(length * factor, v / length));
}

static Vector rotvec_of(const Quaternion &q) {
  Eigen::AngleAxis<REAL> turn(q);
  return turn.angle() * turn.axis();
}

static Quaternion from_euler(const Vector &angles) {
  using Turn = Eigen::AngleAxis<REAL>;
  return Turn(angles[0], Vector::UnitZ()) * Turn(angles[1], Vector::UnitY()) *
         Turn(angles[2], Vector::UnitX());
}

using array = REAL *__restrict;

extern "C" {

void peer_multiply(size_t count, array a, array b, array out) {
  EACH(QUAT(out) = QUAT(a) * QUAT(b));
}

void peer_conjugate(size_t count, array q, array out) {
  EACH(QUAT(out) = QUAT(q).conjugate());
}

void peer_inverse(size_t count, array q, array out) {
  EACH(QUAT(out) = QUAT(q).inverse());
}

void peer_normalize(size_t count, array q, array out) {
  EACH(QUAT(out) = QUAT(q).normalized());
}

void peer_step(size_t count, array q, array w, array dt, array out) {
  EACH(QUAT(out) = (turn_by(VEC(w), dt[i]) * QUAT(q)).normalized());
}

void peer_rotate(size_t count, array q, array v, array out) {
  EACH(VEC(out) = QUAT(q) * Vector(VEC(v)));
}

void peer_unrotate(size_t count, array q, array v, array out) {
  EACH(VEC(out) = QUAT(q).conjugate() * Vector(VEC(v)));
}

void peer_slerp(size_t count, array a, array b, array u, array out) {
  EACH(QUAT(out) = QUAT(a).slerp(u[i], QUAT(b)));
}

void peer_angle(size_t count, array q, array out) {
  EACH(out[i] = Eigen::AngleAxis<REAL>(QUAT(q)).angle());
}

void peer_distance(size_t count, array a, array b, array out) {
  EACH(out[i] = QUAT(a).angularDistance(QUAT(b)));
}

void peer_from_rotvec(size_t count, array v, array out) {
  EACH(QUAT(out) = turn_by(VEC(v), 1));
}

void peer_to_rotvec(size_t count, array q, array out) {
  EACH(VEC(out) = rotvec_of(QUAT(q)));
}

void peer_from_matrix(size_t count, array m, array out) {
  EACH(QUAT(out) = Quaternion(MATRIX(m)));
}

void peer_from_euler(size_t count, array angles, array out) {
  EACH(QUAT(out) = from_euler(VEC(angles)));
}

void peer_to_euler(size_t count, array q, array out) {
  EACH(VEC(out) = QUAT(q).toRotationMatrix().eulerAngles(2, 1, 0));
}

void peer_to_matrix(size_t count, array q, array out) {
  EACH(MATRIX(out) = QUAT(q).toRotationMatrix());
}
}
