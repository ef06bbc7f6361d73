// Splines through the C API, against turns about one axis that are known in closed form.
#include "check.h"

#include <lusine/spline.h>
#include <string.h>

enum {
  KEYS = 6,
  SAMPLES = 700
};

static const double TIMES[KEYS] = {0, 0.1, 1, 1.3, 2.8, 3};

static void about_z(double angle, double *quaternion) {
  memcpy(quaternion, (double[]){0, 0, sin(angle / 2), cos(angle / 2)}, 4 * sizeof(double));
}

// The angle is `rate` t + `gain` t^2 / 2, and every other key has the wrong sign and length.
static lu_spline_def spin(double rate, double gain, double keys[KEYS][4]) {
  for (int key = 0; key < KEYS; key++) {
    about_z((rate + gain * TIMES[key] / 2) * TIMES[key], keys[key]);
    for (int axis = 0; axis < 4; axis++) {
      keys[key][axis] *= key % 2 ? -3 : 1;
    }
  }
  lu_spline_def def = lu_spline_defaults();
  def.count = KEYS;
  def.times = TIMES;
  def.keys = *keys;
  return def;
}

static void check_spin(const lu_spline_def *def, double rate, double gain, double from, double to) {
  static double times[SAMPLES];
  static double orientations[SAMPLES][4];
  static double velocities[SAMPLES][3];
  static double accelerations[SAMPLES][3];
  uint64_t seed = 1;
  for (int i = 0; i < SAMPLES; i++) {
    times[i] = from + (to - from) * fabs(random_signed(&seed));
  }

  lu_spline *spline = NULL;
  CHECK_OK(lu_spline_create(def, &spline));
  CHECK(lu_spline_count(spline) == KEYS && lu_spline_times(spline)[3] == TIMES[3]);
  CHECK_OK(lu_spline_evaluate(spline, SAMPLES, times, *orientations));
  CHECK_OK(lu_spline_velocity(spline, LU_WORLD, SAMPLES, times, *velocities));
  CHECK_OK(lu_spline_acceleration(spline, LU_BODY, SAMPLES, times, *accelerations));
  lu_spline_free(spline);

  for (int i = 0; i < SAMPLES; i++) {
    double wanted[4];
    about_z((rate + gain * times[i] / 2) * times[i], wanted);
    for (int axis = 0; axis < 4; axis++) {
      CHECK_NEAR(orientations[i][axis], wanted[axis], 1e-14);
    }
    for (int axis = 0; axis < 3; axis++) {
      CHECK_NEAR(velocities[i][axis], axis == 2 ? rate + gain * times[i] : 0, 1e-13);
      CHECK_NEAR(accelerations[i][axis], axis == 2 ? gain : 0, 1e-11);
    }
  }
}

static void test_every_method_keeps_a_steady_spin(void) {
  double keys[KEYS][4];
  lu_spline_def def = spin(1.5, 0, keys);
  def.outside = LU_OUTSIDE_EXTEND;
  for (def.method = 0; def.method <= LU_CUBIC; def.method++) {
    check_spin(&def, 1.5, 0, -1, 4);
  }
}

static void test_the_default_keeps_a_steady_acceleration(void) {
  double keys[KEYS][4];
  lu_spline_def def = spin(0.2, 0.5, keys);
  check_spin(&def, 0.2, 0.5, 0, 3);
}

static void test_refusals(void) {
  double keys[KEYS][4];
  lu_spline_def def = spin(1, 0, keys);
  lu_spline *spline = NULL;
  CHECK_OK(lu_spline_create(&def, &spline));
  double orientations[2][4];
  CHECK_OK(lu_spline_evaluate(spline, 0, NULL, NULL));
  CHECK(lu_spline_evaluate(spline, 2, (double[]){1, 3.5}, *orientations) == LU_BAD_INPUT);
  CHECK(strstr(lu_error_message(), "index 1 is outside the keys"));
  lu_spline_free(spline);

  keys[4][1] = NAN;
  CHECK(lu_spline_create(&def, &spline) == LU_BAD_INPUT && !spline);
  CHECK(strstr(lu_error_message(), "index 4 is NaN"));
  def = spin(1, 0, keys);
  def.closed = true;
  CHECK(lu_spline_create(&def, &spline) == LU_BAD_INPUT && !spline);
  def = lu_spline_defaults();
  CHECK(lu_spline_create(&def, &spline) == LU_BAD_INPUT && !spline);
}

static void test_names(void) {
  lu_method found = LU_SMOOTH;
  for (int method = 0; method < LU_METHOD_COUNT; method++) {
    CHECK_OK(lu_method_from_name(lu_method_name(method), &found));
    CHECK((int)found == method);
  }
  CHECK(strcmp(lu_method_name(LU_CATMULL_ROM), "catmull-rom") == 0);
  CHECK(lu_method_from_name("bezier", &found) == LU_BAD_INPUT);
}

static void test_unflip_in_place(void) {
  double series[3][4] = {{0, 0, 0, -2}, {0, 0.6, 0, 0.8}, {0, -1, 0, 0}};
  CHECK_OK(lu_unflip(3, *series, *series));
  CHECK(series[0][3] == -2 && series[1][1] == -0.6 && series[2][1] == -1);
}

int main(void) {
  test_every_method_keeps_a_steady_spin();
  test_the_default_keeps_a_steady_acceleration();
  test_refusals();
  test_names();
  test_unflip_in_place();
  return 0;
}
