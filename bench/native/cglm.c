// cglm, which has only binary32. Its matrices go column by column.
#include "each.h"

#include <cglm/cglm.h>

void peer_multiply(size_t count, versor *a, versor *b, versor *out) {
  EACH(glm_quat_mul(a[i], b[i], out[i]));
}

void peer_conjugate(size_t count, versor *q, versor *out) {
  EACH(glm_quat_conjugate(q[i], out[i]));
}

void peer_inverse(size_t count, versor *q, versor *out) {
  EACH(glm_quat_inv(q[i], out[i]));
}

void peer_normalize(size_t count, versor *q, versor *out) {
  EACH(glm_quat_normalize_to(q[i], out[i]));
}

static inline void step(versor q, vec3 w, float dt, versor out) {
  versor turn;
  glm_quatv(turn, glm_vec3_norm(w) * dt, w);
  glm_quat_mul(turn, q, out);
  glm_quat_normalize(out);
}

void peer_step(size_t count, versor *q, vec3 *w, const float *dt, versor *out) {
  EACH(step(q[i], w[i], dt[i], out[i]));
}

void peer_rotate(size_t count, versor *q, vec3 *v, vec3 *out) {
  EACH(glm_quat_rotatev(q[i], v[i], out[i]));
}

void peer_slerp(size_t count, versor *a, versor *b, const float *u, versor *out) {
  EACH(glm_quat_slerp(a[i], b[i], u[i], out[i]));
}

void peer_from_rotvec(size_t count, vec3 *v, versor *out) {
  EACH(glm_quatv(out[i], glm_vec3_norm(v[i]), v[i]));
}

void peer_to_matrix(size_t count, versor *q, mat3 *out) {
  EACH(glm_quat_mat3t(q[i], out[i]));
}
