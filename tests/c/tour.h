// A tour of the whole C API, in legs that each hash what they compute and free what they make.
// Inputs come from exact arithmetic alone, so they are the same on every machine.
#ifndef LU_TESTS_TOUR_H
#define LU_TESTS_TOUR_H

#include "base/error.h"
#include "check.h"
#include "laws/kernels.h"

#include <lusine/lusine.h>
#include <string.h>
#include <unistd.h>

// Enough items for several threads, and keys for several blocks of a solve.
enum {
  ITEMS = 20011,
  KEYS = 300,
  FEW_KEYS = 7,
};

static struct {
  double numbers[9 * ITEMS];
  float singles[9 * ITEMS];
  double times[ITEMS];
  double queries[ITEMS]; // Within the first FEW_KEYS times.
  double walk[4 * ITEMS];
} given;

static double out[9 * ITEMS];
static float out_f[9 * ITEMS];
static uint64_t hash;

static void make_inputs(void) {
  uint64_t state = 1;
  for (size_t i = 0; i < 9 * ITEMS; i++) {
    given.numbers[i] = 3 * random_signed(&state);
    given.singles[i] = (float)given.numbers[i];
  }
  given.walk[3] = 1;
  for (size_t i = 1; i < ITEMS; i++) {
    given.times[i] = given.times[i - 1] + 1 + random_signed(&state) / 2;
    lu_step(1, given.walk + 4 * (i - 1), given.numbers + 3 * i, &(double){0.25},
            given.walk + 4 * i);
  }
  for (size_t i = 0; i < ITEMS; i++) {
    given.queries[i] = given.times[FEW_KEYS - 1] * ((double)i / ITEMS);
  }
}

// A NaN's sign and payload are not promised.
static void mix(double value) {
  uint64_t bits = 1;
  if (!isnan(value)) {
    memcpy(&bits, &value, sizeof bits);
  }
  hash = (hash ^ bits) * 0x9e3779b97f4a7c15U;
  hash ^= hash >> 32;
}

static lu_status keep(lu_status status, const double *values, size_t count) {
  for (size_t i = 0; status == LU_OK && values && i < count; i++) {
    mix(values[i]);
  }
  return status;
}

static lu_status keep_f(lu_status status, size_t count) {
  for (size_t i = 0; status == LU_OK && i < count; i++) {
    mix(out_f[i]);
  }
  return status;
}

static lu_status tour_laws(void) {
  for (int i = 0; i < lu_public_law_count; i++) {
    const lu_law *law = lu_public_laws[i];
    lu_strided doubles[16];
    lu_strided singles[16];
    size_t count = ITEMS / 4;
    for (int j = 0; j < law->input_count; j++) {
      size_t size = law->ports[j].size;
      doubles[j] = (lu_strided){given.numbers + 101 * j, size * sizeof(double)};
      singles[j] = (lu_strided){given.singles + 101 * j, size * sizeof(float)};
    }
    size_t size = law->ports[law->input_count].size;
    LU_TRY(keep(lu_call_strided(law->name, LU_DOUBLE, count, law->input_count, doubles, out,
                                size * sizeof(double)),
                out, size * count));
    LU_TRY(keep_f(lu_call_strided(law->name, LU_SINGLE, count, law->input_count, singles, out_f,
                                  size * sizeof(float)),
                  size * count));
  }
  return LU_OK;
}

static lu_status tour_rotations(void) {
  const double *a = given.numbers;
  const float *a_f = given.singles;
  lu_step_all(ITEMS, given.walk, a, 0.01, LU_BODY, out);
  keep(LU_OK, out, 4 * ITEMS);
  lu_random(7, ITEMS, out);
  keep(LU_OK, out, 4 * ITEMS);
  lu_random_f(7, ITEMS, out_f);
  keep_f(LU_OK, 4 * ITEMS);
  LU_TRY(keep(lu_from_euler("ZYX", true, ITEMS, a, out), out, 4 * ITEMS));
  LU_TRY(keep(lu_to_euler("zxz", false, ITEMS, a, out), out, 3 * ITEMS));
  LU_TRY(keep_f(lu_to_euler_f("XYZ", true, ITEMS, a_f, out_f), 3 * ITEMS));
  LU_TRY(keep(lu_mean(ITEMS, a, given.times, out), out, 4));
  LU_TRY(keep_f(lu_mean_f(ITEMS, a_f, NULL, out_f), 4));
  LU_TRY(keep(lu_align(ITEMS, a, a + 1, NULL, out), out, 4));
  return keep(lu_unflip(ITEMS, a, out), out, 4 * ITEMS);
}

static lu_spline_def curve_of(lu_method method, size_t keys) {
  lu_spline_def def = lu_spline_defaults();
  def.count = keys;
  def.times = given.times;
  def.keys = given.walk;
  def.method = method;
  def.outside = LU_OUTSIDE_EXTEND;
  return def;
}

static lu_status keep_torque(lu_status status, const lu_torque *t) {
  return status == LU_OK ? keep(status, (double[]){t->mean, t->rms, t->peak, t->jumps}, 4) : status;
}

static lu_status use_spline(const lu_spline *spline) {
  enum {
    SOME = 200
  };
  const double *scattered = given.numbers;
  lu_torque torque;
  LU_TRY(keep(lu_spline_evaluate(spline, SOME, given.times, out), out, 4 * SOME));
  LU_TRY(keep(lu_spline_velocity(spline, LU_WORLD, SOME, scattered, out), out, 3 * SOME));
  LU_TRY(keep(lu_spline_acceleration(spline, LU_BODY, SOME, scattered, out), out, 3 * SOME));
  LU_TRY(keep_torque(lu_spline_torque(spline, (lu_progress){0}, &torque), &torque));
  return keep_torque(lu_spline_sampled_torque(spline, SOME, (lu_progress){0}, &torque), &torque);
}

static lu_status with_spline(lu_spline_def def, lu_status (*use)(const lu_spline *)) {
  lu_spline *spline = NULL;
  lu_status status = lu_spline_create(&def, &spline);
  CHECK((status == LU_OK) == (spline != NULL));
  status = status == LU_OK ? use(spline) : status;
  lu_spline_free(spline);
  return status;
}

static lu_status tour_methods(void) {
  for (int method = 0; method < LU_METHOD_COUNT; method++) {
    LU_TRY(with_spline(curve_of(method, FEW_KEYS), use_spline));
  }
  return LU_OK;
}

static lu_status tour_spline_options(void) {
  double ring[FEW_KEYS][4];
  memcpy(ring, given.walk, sizeof ring);
  memcpy(ring[FEW_KEYS - 1], ring[0], sizeof ring[0]);

  lu_spline_def def = curve_of(LU_CATMULL_ROM, FEW_KEYS);
  def.times = NULL;
  def.alpha = 0.5;
  def.tcb = (double[]){0.25, -0.5, 0.125};
  def.tcb_count = 1;
  def.constant_speed = true;
  LU_TRY(with_spline(def, use_spline));

  def = curve_of(LU_CUBIC, FEW_KEYS);
  def.velocities = given.numbers;
  def.velocity_count = 2;
  LU_TRY(with_spline(def, use_spline));

  def = curve_of(LU_MIN_TORQUE, FEW_KEYS);
  def.keys = ring[0];
  def.closed = true;
  return with_spline(def, use_spline);
}

static lu_status sample_densely(const lu_spline *spline) {
  LU_TRY(keep(lu_spline_evaluate(spline, ITEMS, given.queries, out), out, 4 * ITEMS));
  return keep(lu_spline_velocity(spline, LU_BODY, ITEMS, given.times, out), out, 3 * ITEMS);
}

static lu_status tour_long_series(void) {
  lu_spline_def def = curve_of(LU_SMOOTH, ITEMS);
  LU_TRY(with_spline(def, sample_densely));
  LU_TRY(keep(lu_angular_velocity(&def, LU_WORLD, out), out, 3 * ITEMS));
  LU_TRY(keep(lu_angular_velocity_of_components(ITEMS, given.times, given.walk, LU_BODY, out), out,
              3 * ITEMS));

  lu_integrate_def gyro = lu_integrate_defaults(LU_BODY);
  gyro.count = ITEMS;
  gyro.times = given.times;
  gyro.velocities = given.walk;
  LU_TRY(keep(lu_integrate(&gyro, out), out, 4 * ITEMS));
  gyro.hold = LU_HOLD_AFTER;
  return keep(lu_integrate(&gyro, out), out, 4 * ITEMS);
}

static lu_status tour_comparison(void) {
  lu_spline_def def = curve_of(LU_SMOOTH, 4);
  lu_comparison rows[LU_METHOD_COUNT];
  LU_TRY(lu_compare(&def, 0, rows));
  for (int i = 0; i < LU_METHOD_COUNT; i++) {
    CHECK_OK(keep_torque(rows[i].status, &rows[i].torque));
  }
  return LU_OK;
}

static lu_status tour_vector_splines(void) {
  lu_vector_spline_def def = lu_vector_spline_defaults();
  def.count = KEYS;
  def.width = 3;
  def.times = given.times;
  def.values = given.numbers;
  lu_status status = LU_OK;
  for (; status == LU_OK && def.method <= LU_VECTOR_CUBIC; def.method++) {
    lu_vector_spline *spline = NULL;
    LU_TRY(lu_vector_spline_create(&def, &spline));
    status = keep(lu_vector_spline_evaluate(spline, ITEMS, given.queries, out), out, 3 * ITEMS);
    if (status == LU_OK) {
      status = keep(lu_vector_spline_derivative(spline, KEYS, given.times, out), out, 3 * KEYS);
    }
    lu_vector_spline_free(spline);
  }
  return status;
}

static lu_status read_text(lu_read_def def, const char *text) {
  char path[] = "tour-XXXXXX";
  int file = mkstemp(path);
  CHECK(write(file, text, strlen(text)) == (ssize_t)strlen(text) && close(file) == 0);
  def.path = path;
  lu_recording *r = NULL;
  lu_status status = lu_read(&def, &r);
  unlink(path);
  CHECK((status == LU_OK) == (r != NULL));
  if (r) {
    mix(lu_seconds_between(r->times[0], r->times[r->count - 1]));
    keep(status, r->orientations, 4 * r->count);
    keep(status, r->positions, 3 * r->count);
    keep(status, r->rates, 3 * r->count);
    keep(status, r->others, r->other_count * r->count);
    lu_recording_free(r);
  }
  return status;
}

static lu_status tour_files(void) {
  lu_read_def def = lu_read_defaults(NULL);
  LU_TRY(read_text(def, "# timestamp tx ty tz qx qy qz qw\n"
                        "1305031098.6659 1.3563 0.6305 1.6380 0.6132 0.5962 -0.3311 -0.3986\n"
                        "1305031098.6758 1.3543 0.6306 1.6360 nan nan nan nan\n"
                        "1305031098.6858 1.3525 0.6306 1.6339 -0.6136 -0.5971 0.3312 0.3966\n"));
  def.sample_rate = "12.5";
  LU_TRY(read_text(def, "gyro x (deg/s),gyro y (deg/s),gyro z (deg/s)\n1.5,2e-3,-4\n0.1,7,8\n"));
  def = lu_read_defaults(NULL);
  def.euler = "ZYX";
  def.sort = true;
  return read_text(def, "A title\n\ntime;yaw (deg);pitch (deg);roll (deg);heat\n"
                        "2025-03-01T10:00:01.25Z;10,5;-20,25;3;21,5\n"
                        "2025-03-01T10:00:00.5Z;11,5;-21;4,125;21,75\n");
}

static const char PROGRAM[] =
    "namespace tour;\n"
    "lusine.version version = { { number = 1 } };\n"
    "struct cell { vector<float, 4> q; float<K> heat; };\n"
    "lattice<cell, 2> plate(spacing = 2.5 mm, boundary = periodic);\n"
    "struct { float<K> all; } totals;\n"
    "void main() {\n"
    "  let turn = sin(plate.heat[1, 0] * 1.5 deg/K) + exp(plate.heat[0, -1] / 7.25 K);\n"
    "  let spin = vector<float, 3>(turn, 0.125, log(2.5 + turn * turn)) * 1 rad/s;\n"
    "  plate.q = lusine.integrator.orientation(plate.q, spin, 12.5 ms);\n"
    "  plate.heat = 0.75 * plate.heat[-1, 0] + plate.q.x * 1 K;\n"
    "  totals.all = sum(plate.heat);\n"
    "}\n";

enum {
  ROWS = 131,
  COLUMNS = 149,
  SITES = ROWS * COLUMNS,
};

static lu_status use_program(lu_program *program) {
  lu_element as = LU_ELEMENT_DOUBLE;
  lu_progress quietly = {0};
  LU_TRY(lu_program_store(program, "tour.plate", "q", as, given.walk, 4 * SITES));
  LU_TRY(lu_program_store(program, "tour.plate", "heat", as, given.numbers, SITES));
  LU_TRY(lu_program_run(program, "tour.main", 2, quietly));
  lu_watch watch = {"tour.totals", "all", as, out, 2};
  LU_TRY(keep(lu_program_steps(program, "tour.main", 2, &watch, 1, quietly), out, 2));
  return keep(lu_program_load(program, "tour.plate", "q", as, out, 4 * SITES), out, 4 * SITES);
}

static lu_status tour_programs(void) {
  lu_program_def def = lu_program_defaults();
  def.text = PROGRAM;
  def.sizes = &(lu_lattice_size){"tour.plate", 2, {ROWS, COLUMNS}};
  def.size_count = 1;
  lu_program *program = NULL;
  lu_status status = lu_program_create(&def, &program);
  CHECK((status == LU_OK) == (program != NULL));
  status = status == LU_OK ? use_program(program) : status;
  lu_program_free(program);
  return status;
}

static const struct leg {
  const char *name;
  lu_status (*walk)(void);
} LEGS[] = {
    {"laws", tour_laws},
    {"rotations", tour_rotations},
    {"methods", tour_methods},
    {"spline options", tour_spline_options},
    {"long series", tour_long_series},
    {"comparison", tour_comparison},
    {"vector splines", tour_vector_splines},
    {"files", tour_files},
    {"programs", tour_programs},
};

enum {
  LEG_COUNT = sizeof LEGS / sizeof *LEGS
};

#endif
