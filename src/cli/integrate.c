// lusine integrate
#include "cli/tables.h"

#include <lusine/laws.h>
#include <stdlib.h>

static const char about[] = "Usage: lusine integrate FILE [OPTION...]\n"
                            "\n"
                            "Turns a log of angular velocity into orientations, written as csv.\n";

static const char examples[] = "  lusine integrate gyro.csv --still 2 -o orientation.csv\n"
                               "  lusine integrate gyro.csv --initial 0,0,0.6,0.8 --to-euler ZYX\n"
                               "  lusine integrate imu.csv --bias 0.01,-0.02,0 --hold before\n";

static bool is_rotation(const double q[4]) {
  return isfinite(q[0] + q[1] + q[2] + q[3]) && (q[0] != 0 || q[1] != 0 || q[2] != 0 || q[3] != 0);
}

static void measure_bias(const lu_table *table, const double *seconds, double still,
                         double bias[3]) {
  const lu_recording *log = &table->recording;
  if (still > seconds[log->count - 1]) {
    fail("%s: --still is %g s, but it lasts only %g s", table->name, still,
         seconds[log->count - 1]);
  }
  size_t count = 0;
  for (; seconds[count] < still; count++) {
    for (size_t axis = 0; axis < 3; axis++) {
      bias[axis] += log->rates[3 * count + axis];
    }
  }
  for (size_t axis = 0; axis < 3; axis++) {
    bias[axis] /= (double)count;
  }
}

static void remove_bias(lu_table *table, const double *seconds, double still, double bias[3]) {
  if (still > 0) {
    measure_bias(table, seconds, still, bias);
  }
  for (size_t i = 0; i < table->layout.count && still == 0; i++) {
    const lu_column *column = &table->layout.columns[i];
    if (column->role == LU_ROLE_RATE) {
      bias[column->index] *= column->scale;
    }
  }
  for (size_t i = 0; i < 3 * table->recording.count; i++) {
    table->recording.rates[i] -= bias[i % 3];
  }
  note("removed a bias of %.6g, %.6g, %.6g rad/s", bias[0], bias[1], bias[2]);
}

// Samples of a rate do not tell all that happened between them, least of all in a dropout.
static void report_drift(const lu_recording *log, const double *integrated) {
  double *angles = allocate(log->count, sizeof *angles);
  lu_distance(log->count, log->orientations, integrated, angles);
  double largest = 0;
  for (size_t i = 0; i < log->count; i++) {
    largest = angles[i] > largest ? angles[i] : largest;
  }
  note("started from the file's first orientation, and strayed up to %.3g degrees from the rest",
       largest * 180 / M_PI);
  free(angles);
}

void run_integrate(int argc, char **argv) {
  options o = parse_options(argc, argv, FOR_INTEGRATE | FOR_WRITING, about, examples);
  lu_layout_def layout = read_layout_options(&o, false);
  layout.format = o.to ? layout.format : LU_FORMAT_CSV;
  layout.has_orientations = true;
  layout.is_bare = true;

  lu_integrate_def def = lu_integrate_defaults(LU_BODY);
  if (o.hold) {
    def.hold = (lu_hold)read_choice("--hold", o.hold, "none, after, before");
  }
  if (o.initial) {
    read_numbers("--initial", o.initial, 4, def.initial);
  }
  if (!is_rotation(def.initial)) {
    usage_error("--initial must not be zero");
  }
  if (o.bias && o.still) {
    usage_error("give --bias or --still, not both");
  }
  double bias[3] = {0};
  if (o.bias) {
    read_numbers("--bias", o.bias, 3, bias);
  }
  double still = o.still ? read_positive("--still", o.still) : 0;

  lu_table *table = read_table(o.read, LU_NEED_RATES);
  lu_recording rows = table->recording;
  def.frame = read_frame(&o, rows.frame);
  if (def.frame != rows.frame && table->names_its_frame) {
    fail("%s: its header says that the rates are not in the %s frame: drop --frame", table->name,
         o.frame);
  } else if (def.frame != rows.frame) {
    note("took the rates to be in the %s frame instead", o.frame);
  }
  bool follows_file = !o.initial && rows.orientations && is_rotation(rows.orientations);
  if (follows_file) {
    memcpy(def.initial, rows.orientations, sizeof def.initial);
  }

  double *seconds = seconds_of(table);
  if (o.bias || o.still) {
    remove_bias(table, seconds, still, bias);
  }
  def.count = rows.count;
  def.times = seconds;
  def.velocities = rows.rates;
  rows.orientations = allocate(rows.count, sizeof(double[4]));
  require(lu_integrate(&def, rows.orientations));
  if (follows_file) {
    report_drift(&table->recording, rows.orientations);
  }
  write_table(&o, table, &layout, &rows);

  free(rows.orientations);
  free(seconds);
  lu_recording_free(&table->recording);
}
