// The rotation library through its public C interface.
#include "check.h"

#include <lusine/inline.h>
#include <lusine/lusine.h>
#include <string.h>

enum {
  COUNT = 9001
};

static double orientations[4 * COUNT];
static double vectors[3 * COUNT];
static double results[2][4 * COUNT];

static void check_equal(size_t count, const double *a, const double *b) {
  for (size_t i = 0; i < count; i++) {
    CHECK(a[i] == b[i]);
  }
}

static void check_rotation(const double got[4], const double want[4], double tolerance) {
  double sign = got[0] * want[0] + got[1] * want[1] + got[2] * want[2] + got[3] * want[3];
  for (int k = 0; k < 4; k++) {
    CHECK_NEAR(got[k], copysign(1, sign) * want[k], tolerance);
  }
}

static void test_inline_forms_match_batches(void) {
  lu_rotate(COUNT, orientations, vectors, results[0]);
  for (size_t i = 0; i < COUNT; i++) {
    lu_rotate_one(orientations + 4 * i, vectors + 3 * i, results[1] + 3 * i);
  }
  check_equal(3 * COUNT, results[0], results[1]);

  double convention[LU_CONVENTION_SIZE];
  CHECK_OK(lu_euler_convention("ZXZ", true, convention));
  CHECK_OK(lu_to_euler("ZXZ", true, COUNT, orientations, results[0]));
  for (size_t i = 0; i < COUNT; i++) {
    lu_to_turns_one(orientations + 4 * i, convention, results[1] + 3 * i);
  }
  check_equal(3 * COUNT, results[0], results[1]);
}

static void test_short_batches_in_place(void) {
  lu_rotate(COUNT, orientations, vectors, results[0]);
  for (size_t count = 0; count <= 130; count++) {
    memcpy(results[1], vectors, 3 * (count + 1) * sizeof(double));
    lu_rotate(count, orientations, results[1], results[1]);
    check_equal(3 * count, results[0], results[1]);
    check_equal(3, vectors + 3 * count, results[1] + 3 * count);
  }
}

static void test_frames(void) {
  // A body rolled a quarter turn about x has its y axis along the world's z.
  const double rolled[] = {M_SQRT1_2, 0, 0, M_SQRT1_2};
  const double want[] = {0.5, 0.5, 0.5, 0.5};
  double got[4];
  lu_step_all(1, rolled, (double[]){0, 0, M_PI}, 0.5, LU_WORLD, got);
  check_rotation(got, want, 3e-16);
  lu_step_all(1, rolled, (double[]){0, M_PI, 0}, 0.5, LU_BODY, got);
  check_rotation(got, want, 3e-16);

  float narrow[] = {1, 0, 0, 1};
  lu_step_all_f(1, narrow, (float[]){0, (float)M_PI, 0}, 0.5F, LU_BODY, narrow);
  check_rotation((double[]){narrow[0], narrow[1], narrow[2], narrow[3]}, want, 2e-7);
}

static void test_strided(void) {
  typedef struct body {
    int name;
    double orientation[4];
    double spin[3];
  } body;
  static body bodies[COUNT];
  for (size_t i = 0; i < COUNT; i++) {
    bodies[i].name = (int)i;
    memcpy(bodies[i].orientation, orientations + 4 * i, sizeof bodies->orientation);
    memcpy(bodies[i].spin, vectors + 3 * i, sizeof bodies->spin);
  }

  double dt = 0.3;
  lu_strided inputs[] = {
      {bodies->orientation, sizeof(body)}, {bodies->spin, sizeof(body)}, {&dt, 0}};
  CHECK_OK(lu_call_strided("step", LU_DOUBLE, COUNT, 3, inputs, bodies->orientation, sizeof(body)));
  lu_step_all(COUNT, orientations, vectors, dt, LU_WORLD, results[0]);
  for (size_t i = 0; i < COUNT; i++) {
    check_equal(4, bodies[i].orientation, results[0] + 4 * i);
    CHECK(bodies[i].name == (int)i);
  }

  CHECK(lu_call_strided("stop", LU_DOUBLE, 1, 3, inputs, results, 0) == LU_BAD_INPUT);
  CHECK(strstr(lu_error_message(), "\"stop\""));
  CHECK(lu_call_strided("step", LU_DOUBLE, 1, 2, inputs, results, 0) == LU_BAD_INPUT);
  CHECK(strstr(lu_error_message(), "takes 3 inputs"));
  CHECK(lu_call_strided(NULL, LU_DOUBLE, 1, 3, inputs, results, 0) == LU_BAD_INPUT);
  CHECK(lu_call_strided("step", (lu_precision)8, 1, 3, inputs, results, 0) == LU_BAD_INPUT);
  CHECK(strstr(lu_error_message(), "8 is not a precision"));
}

static void test_euler(void) {
  const double want[] = {0.5, 0.5, 0.5, 0.5};
  double q[4];
  CHECK_OK(lu_from_euler("ZYX", true, 1, (double[]){90, 0, 90}, q));
  check_rotation(q, want, 3e-16);
  CHECK_OK(lu_from_euler("xzy", false, 1, (double[]){M_PI / 2, M_PI / 2, 0}, q));
  check_rotation(q, want, 3e-16);

  float narrow[4];
  float angles[] = {10, 20, -30};
  float back[3];
  CHECK_OK(lu_from_euler_f("yxy", true, 1, angles, narrow));
  CHECK_OK(lu_to_euler_f("yxy", true, 1, narrow, back));
  for (int k = 0; k < 3; k++) {
    CHECK_NEAR((double)back[k], angles[k], 2e-5);
  }

  const char *wrong[] = {"", "xy", "xYz", "xyy", "xyzx", "xyw"};
  for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
    CHECK(lu_from_euler(wrong[i], false, 1, vectors, q) == LU_BAD_INPUT);
  }
}

static void test_mean_and_align(void) {
  // Turns by v and by -v, after one common rotation, have that rotation for their mean.
  const double *common = orientations;
  for (size_t i = 0; i < COUNT - 1; i++) {
    lu_step_all(1, common, vectors + 3 * (i / 2), i % 2 ? 0.5 : -0.5, LU_WORLD, results[0] + 4 * i);
  }
  double found[2][4];
  for (int threads = 1; threads <= 2; threads++) {
    lu_set_threads(threads);
    CHECK_OK(lu_mean(COUNT - 1, results[0], NULL, found[threads - 1]));
  }
  check_rotation(found[0], common, 1e-15);
  check_equal(4, found[0], found[1]);

  lu_strided inputs[] = {{common, 0}, {vectors, 3 * sizeof(double)}};
  CHECK_OK(lu_call_strided("rotate", LU_DOUBLE, COUNT, 2, inputs, results[1], 3 * sizeof(double)));
  CHECK_OK(lu_align(COUNT, results[1], vectors, NULL, found[0]));
  check_rotation(found[0], common, 1e-15);

  float q[4];
  CHECK_OK(lu_align_f(1, (float[]){0, 1e30F, 0}, (float[]){1e30F, 0, 0}, (float[]){INFINITY}, q));
  check_rotation((double[]){q[0], q[1], q[2], q[3]}, (double[]){0, 0, M_SQRT1_2, M_SQRT1_2}, 1e-7);
  CHECK(lu_mean_f(2, (float[]){0, 0, 0, 1, 0, 0, 0, 0}, NULL, q) == LU_BAD_INPUT);
  CHECK(strstr(lu_error_message(), "index 1 is zero"));
  CHECK(lu_mean(0, NULL, NULL, found[0]) == LU_BAD_INPUT);
}

static void test_random(void) {
  static float narrow[4 * COUNT];
  lu_random_f(1, COUNT, narrow);
  for (size_t i = 0; i < 4 * COUNT; i++) {
    CHECK(narrow[i] == (float)orientations[i]);
  }
  for (const double *q = orientations; q < orientations + 4 * COUNT; q += 4) {
    CHECK_NEAR(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3], 1, 1e-15);
  }
}

int main(void) {
  uint64_t state = 1;
  lu_random(1, COUNT, orientations);
  for (size_t i = 0; i < 3 * COUNT; i++) {
    vectors[i] = random_signed(&state);
  }
  test_inline_forms_match_batches();
  test_short_batches_in_place();
  test_frames();
  test_strided();
  test_euler();
  test_mean_and_align();
  test_random();
  return 0;
}
