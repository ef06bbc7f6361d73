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
  require(is_by_components ? lu_angular_velocity_of_components(rows.count, c.def.times, c.def.keys,
                                                               layout.frame, rows.rates)
                           : lu_angular_velocity(&c.def, layout.frame, rows.rates));
  write_table(&o, table, &layout, &rows);

  free(rows.rates);
  free((void *)c.def.times);
  lu_recording_free(&table->recording);
}
