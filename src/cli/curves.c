// From a verb's options and its file to the definition of a spline.
#include "cli/tables.h"

enum {
  STRETCH_KEYS = 16384,
  // A key this far away changes nothing above rounding.
  OVERLAP = 64,
};

void read_curve_options(const options *o, curve *c) {
  lu_spline_def *def = &c->def;
  *def = lu_spline_defaults();
  def->closed = o->closed != NULL;
  def->constant_speed = o->constant_speed != NULL;
  def->progress = progress_bar("fitting");
  if (o->method) {
    require_usage(lu_method_from_name(o->method, &def->method));
  }
  if (o->path) {
    require_usage(lu_path_from_name(o->path, &def->path));
  }
  if (o->ends) {
    require_usage(lu_ends_from_name(o->ends, &def->ends));
  }
  if (o->tcb) {
    read_numbers("--tcb", o->tcb, 3, c->tcb);
    def->tcb = c->tcb;
    def->tcb_count = 1;
    // No other method takes it.
    def->method = o->method ? def->method : LU_CATMULL_ROM;
  }
  if (o->tcb && def->method != LU_CATMULL_ROM) {
    usage_error("--tcb goes with --method catmull-rom");
  }
  if (o->alpha) {
    read_numbers("--alpha", o->alpha, 1, &def->alpha);
  }
  if (o->alpha && (o->read.times || o->read.sample_rate || o->read.time_column)) {
    usage_error("--alpha makes the times, so no other option can give them");
  }
  def->velocity_frame = read_frame(o, LU_WORLD);
  if (o->velocities && strcmp(o->velocities, "file") != 0) {
    read_numbers("--velocities", o->velocities, 6, c->end_velocities);
    def->velocities = c->end_velocities;
    def->velocity_count = 2;
  }
}

static void time_by_turns(lu_table *table, const lu_spline_def *keys) {
  lu_spline_def def = lu_spline_defaults();
  def.count = keys->count;
  def.keys = keys->keys;
  def.path = keys->path;
  def.alpha = keys->alpha;
  def.method = LU_SLERP;
  lu_spline *spline = NULL;
  require(lu_spline_create(&def, &spline));
  const double *seconds = lu_spline_times(spline);
  if (seconds[def.count - 1] * 1e9 > (double)LU_MAX_NANOSECONDS) {
    fail("--alpha makes times past the limit of 9e9 s");
  }
  for (size_t i = 0; i < def.count; i++) {
    table->recording.times[i] = (lu_time){llround(seconds[i] * 1e9), 0};
  }
  note("timed the rows by their turns instead, over %g s", seconds[def.count - 1]);
  lu_spline_free(spline);
}

lu_table *read_keys(const options *o, lu_need need, curve *c) {
  lu_spline_def *def = &c->def;
  bool uses_rates = o->velocities && !def->velocities;
  lu_read_def read = o->read;
  read.keep_signs = def->path == LU_PATH_AS_GIVEN;
  read.sample_rate = o->alpha ? "1" : read.sample_rate;
  lu_table *table = read_table(read, uses_rates ? LU_NEED_ALL
                                     : o->alpha ? LU_NEED_ORIENTATIONS
                                                : need);

  const lu_recording *keys = &table->recording;
  if (keys->count < 2) {
    fail("%s: a curve needs at least 2 rows, and it has %zu", table->name, keys->count);
  }
  if (uses_rates && !(keys->rates && keys->orientations)) {
    fail("%s: --velocities file needs both orientations and rates in it", table->name);
  }
  if (uses_rates) {
    def->velocities = keys->rates;
    def->velocity_count = keys->count;
    def->velocity_frame = keys->frame;
  }
  def->count = keys->count;
  def->keys = keys->orientations;
  if (o->alpha) {
    time_by_turns(table, def);
    def->alpha = lu_spline_defaults().alpha;
  }
  def->times = seconds_of(table);
  return table;
}

size_t keys_per_stretch(const lu_spline_def *def) {
  bool is_local = def->method != LU_CUBIC && def->method != LU_MIN_TORQUE && !def->closed &&
                  !def->constant_speed && def->velocity_count != 2;
  return is_local && def->count > STRETCH_KEYS ? STRETCH_KEYS : def->count;
}

lu_spline_def stretch_of(const lu_spline_def *whole, size_t first, size_t count) {
  lu_spline_def def = *whole;
  size_t begin = first > OVERLAP ? first - OVERLAP : 0;
  size_t end = first + count + OVERLAP;
  def.count = (end < def.count ? end : def.count) - begin;
  def.times += begin;
  def.keys = def.keys ? def.keys + 4 * begin : NULL;
  if (def.velocity_count > 2) {
    def.velocities += 3 * begin;
    def.velocity_count = def.count;
  }
  if (def.count < whole->count) {
    def.progress = (lu_progress){0};
  }
  return def;
}
