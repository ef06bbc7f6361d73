// lusine rates
#include "cli/tables.h"

#include <stdlib.h>

static const char about[] =
    "Usage: lusine rates FILE [OPTION...]\n"
    "\n"
    "Adds to each row the angular velocity, in rad/s, of a curve through the rows.\n"
    "--method components differentiates a cubic through the quaternions' components.\n";

static const char examples[] =
    "  lusine rates poses.txt --frame body -o gyro.csv\n"
    "  lusine rates poses.txt | lusine integrate -\n"
    "  lusine rates poses.txt --method slerp | lusine integrate - --hold after\n";

static void find_curve_rates(const lu_spline_def *whole, lu_frame frame, double *rates) {
  size_t most = keys_per_stretch(whole);
  for (size_t first = 0; first < whole->count; first += most) {
    size_t count = whole->count - first < most ? whole->count - first : most;
    lu_spline_def stretch = stretch_of(whole, first, count);
    lu_spline *spline = NULL;
    require(lu_spline_create(&stretch, &spline));
    require(lu_spline_velocity(spline, frame, count, whole->times + first, rates + 3 * first));
    lu_spline_free(spline);
  }
}

void run_rates(int argc, char **argv) {
  options o = parse_options(argc, argv, FOR_RATES | FOR_CURVES | FOR_WRITING, about, examples);
  lu_layout_def layout = read_layout_options(&o, true);
  bool is_by_components = o.method && strcmp(o.method, "components") == 0;
  if (is_by_components) {
    o.method = NULL;
    if (o.closed || o.path || o.ends || o.tcb || o.velocities || o.constant_speed) {
      usage_error("--method components takes none of the curve's options");
    }
  }
  if (o.constant_speed) {
    usage_error("a curve of constant speed does not meet the rows on time: use resample --rates");
  }
  curve c;
  read_curve_options(&o, &c);
  lu_table *table = read_keys(&o, LU_NEED_ORIENTATIONS, &c);

  lu_recording rows = table->recording;
  rows.rates = allocate(rows.count, sizeof(double[3]));
  if (is_by_components) {
    require(lu_angular_velocity_of_components(rows.count, c.def.times, c.def.keys, layout.frame,
                                              rows.rates));
  } else {
    find_curve_rates(&c.def, layout.frame, rows.rates);
  }
  write_table(&o, table, &layout, &rows);

  free(rows.rates);
  free((void *)c.def.times);
  lu_recording_free(&table->recording);
}
