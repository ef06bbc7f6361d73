// The series API from C, against closed forms.
#include "check.h"

#include <lusine/lusine.h>
#include <string.h>

enum {
  COUNT = 2500
};

static double times[COUNT];
static double rates[COUNT][3];
static double orientations[COUNT][4];

// About z, with an acceleration of 0.5 rad/s^2 from rest.
static void test_integration(void) {
  uint64_t state = 1;
  for (int i = 1; i < COUNT; i++) {
    times[i] = times[i - 1] + 0.01 + 0.008 * random_signed(&state);
    rates[i][2] = times[i] / 2;
  }
  lu_integrate_def def = lu_integrate_defaults(LU_BODY);
  def.count = COUNT;
  def.times = times;
  def.velocities = *rates;
  CHECK_OK(lu_integrate(&def, *orientations));
  for (int i = 0; i < COUNT; i++) {
    CHECK_NEAR(orientations[i][2], sin(times[i] * times[i] / 8), 1e-12);
    CHECK_NEAR(orientations[i][3], cos(times[i] * times[i] / 8), 1e-12);
  }

  def.initial[3] = 0;
  CHECK(lu_integrate(&def, *orientations) == LU_BAD_INPUT);
}

static lu_spline_def integrated_curve(size_t count) {
  lu_spline_def def = lu_spline_defaults();
  def.count = count;
  def.times = times;
  def.keys = *orientations;
  return def;
}

static void test_rates_and_torque(void) {
  static double found[COUNT][3];
  lu_spline_def def = integrated_curve(COUNT);
  CHECK_OK(lu_angular_velocity(&def, LU_WORLD, *found));
  for (int i = 0; i < COUNT; i++) {
    CHECK_NEAR(found[i][2], rates[i][2], 1e-10);
  }
  CHECK_OK(lu_angular_velocity_of_components(COUNT, times, *orientations, LU_BODY, *found));
  CHECK_NEAR(found[100][2], rates[100][2], 1e-8);

  lu_spline *spline = NULL;
  lu_torque torque;
  CHECK_OK(lu_spline_create(&def, &spline));
  CHECK_OK(lu_spline_torque(spline, (lu_progress){0}, &torque));
  CHECK_NEAR(torque.mean, 0.5, 1e-9);
  CHECK_NEAR(torque.rms, 0.5, 1e-9);
  CHECK(torque.jumps == 0);
  CHECK_OK(lu_spline_sampled_torque(spline, 10000, (lu_progress){0}, &torque));
  CHECK_NEAR(torque.mean, 0.5, 1e-6);
  CHECK(lu_spline_sampled_torque(spline, 1, (lu_progress){0}, &torque) == LU_BAD_INPUT);
  lu_spline_free(spline);
}

static bool stop_at_half(void *context, double fraction) {
  (void)context;
  return fraction < 0.5;
}

static void test_comparison(void) {
  lu_comparison rows[LU_METHOD_COUNT];
  lu_spline_def def = integrated_curve(40);
  def.ends = LU_ENDS_NATURAL;
  CHECK_OK(lu_compare(&def, 0, rows));
  CHECK(rows[LU_SLERP].status == LU_BAD_INPUT && *rows[LU_SLERP].message);
  CHECK(isnan(rows[LU_SLERP].torque.mean));
  CHECK(rows[LU_MIN_TORQUE].torque.rms < 0.5);

  def.progress.report = stop_at_half;
  CHECK(lu_compare(&def, 0, rows) == LU_INTERRUPTED);
  def = integrated_curve(1);
  CHECK(lu_compare(&def, 0, rows) == LU_BAD_INPUT);
}

// A missing value leaves the other column whole, and the runs beside it their own parabolas.
static void test_missing_values(void) {
  double values[8][2];
  for (int i = 0; i < 8; i++) {
    values[i][0] = values[i][1] = i * i;
  }
  values[3][1] = NAN;
  lu_vector_spline_def def = lu_vector_spline_defaults();
  def.count = 8;
  def.width = 2;
  def.times = (double[]){0, 1, 2, 3, 4, 5, 6, 7};
  def.values = *values;
  lu_vector_spline *spline = NULL;
  CHECK(lu_vector_spline_create(&def, &spline) == LU_BAD_INPUT);
  CHECK(!spline && strstr(lu_error_message(), "index 3"));

  def.allow_missing = true;
  CHECK_OK(lu_vector_spline_create(&def, &spline));
  for (int halves = 0; halves <= 14; halves++) {
    double time = halves / 2.0;
    double row[2];
    CHECK_OK(lu_vector_spline_evaluate(spline, 1, &time, row));
    CHECK_NEAR(row[0], time * time, 1e-13);
    CHECK(time > 2 && time < 4 ? isnan(row[1]) : fabs(row[1] - time * time) <= 1e-13);
  }
  lu_vector_spline_free(spline);
}

int main(void) {
  test_integration();
  test_rates_and_torque();
  test_comparison();
  test_missing_values();
  return 0;
}
