// Finds the columns of angular velocity, their unit and their frame.
#include "formats/sets.h"

static bool file_name_has(const lu_reader *reader, const char *parts) {
  const char *slash = strrchr(reader->def->path, '/');
  const char *file = slash ? slash + 1 : reader->def->path;
  return lu_has_part(lu_parse_column_name(reader->arena, file).words, parts);
}

// An x, y and z that nothing explains, in a file with no orientations.
static bool is_bare(const lu_reader *reader, const lu_column_name *name) {
  return reader->widths[LU_ROLE_QUATERNION] + reader->widths[LU_ROLE_MATRIX] == 0 &&
         (!name->stem[0] || lu_is_any_of(name->stem, "xyz field field_vector"));
}

// Zero unless the name says that this is a rate. Its unit is not judged.
static int named_rate_rank(const lu_reader *reader, const lu_column_name *name) {
  (void)reader;
  const char *stem = name->stem;
  if (lu_has_part(stem, "acc euler") || lu_has_word(stem, "b bg")) {
    return 0;
  }
  if (lu_is_any_of(stem, "world_w body_w worldw bodyw")) {
    return 4;
  }
  bool is_w = lu_has_only_words(stem, "w g rs s body world b imu") && lu_has_word(stem, "w g");
  if (is_w || lu_has_part(stem, "gyr omega angular angvel ang_vel rate")) {
    return lu_has_part(stem, "uncal raw") ? 2 : 3;
  }
  if (name->unit.quantity == LU_ANGULAR_RATE) {
    return 2;
  }
  return lu_has_word(name->words, "wx wy wz gx gy gz") && !lu_has_part(stem, "grav mag wind");
}

static int bare_rank(const lu_reader *reader, const lu_column_name *name) {
  return is_bare(reader, name) && name->unit.quantity == LU_UNSTATED;
}

// Sensor Logger and PX4 give every sensor's file the same columns.
static bool is_gyro_by_layout(const lu_reader *reader) {
  return (reader->maker == LU_MAKER_SENSOR_LOGGER || reader->maker == LU_MAKER_PX4) &&
         (file_name_has(reader, "gyr") ||
          !file_name_has(reader, "acc gravity mag position odometry torque thrust"));
}

static int rate_rank(const lu_reader *reader, const lu_column_name *name) {
  lu_quantity quantity = name->unit.quantity;
  bool is_foreign = quantity != LU_UNSTATED && quantity != LU_ANGULAR_RATE && quantity != LU_ANGLE;
  if (is_foreign && !reader->def->rate_unit) {
    return 0;
  }
  int rank = named_rate_rank(reader, name);
  return rank > 0 ? rank
                  : is_bare(reader, name) && (reader->def->rate_unit || is_gyro_by_layout(reader));
}

// With no word from the header or the file's name, only the numbers can give another sensor away.
// Gravity in m/s^2 and the Earth's field in uT are always there, and are longer than usual rates.
static void check_nameless_sensor(lu_reader *reader, lu_set s) {
  size_t long_rows = 0;
  for (size_t row = 0; row < reader->sample_rows; row++) {
    double squares = 0;
    for (size_t i = 0; i < s.size; i++) {
      double part = 0;
      lu_read_number(lu_sample_cell(reader, row, s.columns[i]), 0, &part);
      squares += part * part;
    }
    long_rows += squares > 8 * 8;
  }
  if (2 * long_rows > reader->sample_rows) {
    lu_reject(reader, reader->header_line,
              "the vector with %s reads like an accelerometer or a magnetometer: give "
              "--rate-unit rad/s if it is a gyro's",
              lu_label_of(reader, s));
  }
  lu_add_note(reader, "took it for the gyro's file: %s gives other sensors the same columns",
              lu_maker_name(reader->maker));
}

// The unit that the caller, the header or the layout gives, if any does.
static const char *stated_rate_unit(const lu_reader *reader, const lu_column_name *name) {
  if (reader->def->rate_unit) {
    return reader->def->rate_unit;
  }
  if (name->unit.quantity == LU_ANGULAR_RATE) {
    return name->unit.symbol;
  }
  if (lu_has_part(name->stem, "deg dps") || name->unit.scale != 1 ||
      reader->maker == LU_MAKER_XSENS_DOT) {
    return "deg/s";
  }
  bool is_si = (reader->maker == LU_MAKER_XSENS ? strstr(reader->preamble, "//") != NULL
                                                : reader->maker != LU_MAKER_UNKNOWN) ||
               lu_has_word(name->stem, "rad") || lu_is_any_of(name->stem, "world_w body_w");
  return is_si ? "rad/s" : NULL;
}

static bool mentions_degrees(const lu_reader *reader) {
  static const char *const spellings[] = {"deg/s", "degrees/s", "degrees per s", "\xb0/s", "dps"};
  for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
    if (strcasestr(reader->preamble, spellings[i])) {
      return true;
    }
  }
  return false;
}

bool lu_find_rates(lu_reader *reader, bool is_needed) {
  lu_set s = lu_choose_set(reader, lu_vector_axes, rate_rank, is_needed ? "rates" : NULL);
  if (s.size == 0) {
    return false;
  }
  if (!reader->def->rate_unit && named_rate_rank(reader, s.name) == 0 &&
      !file_name_has(reader, "gyr angular")) {
    check_nameless_sensor(reader, s);
  }
  const char *stated = stated_rate_unit(reader, s.name);
  if (!stated && is_needed && mentions_degrees(reader)) {
    lu_reject(reader, reader->header_line,
              "%s has no unit, but the text above the rows speaks of deg/s: give --rate-unit "
              "deg/s|rad/s",
              lu_label_of(reader, s));
  }
  lu_column_unit unit = lu_find_column_unit(stated ? stated : "rad/s");
  lu_assign_set(reader, s, LU_ROLE_RATE, 0);
  lu_scale_set(reader, s, unit, reader->def->rate_unit);
  reader->may_be_in_degrees = !stated && !lu_has_word(s.name->stem, "w omega");

  bool is_world = lu_has_part(s.name->stem, "world global");
  reader->table->recording.frame = is_world ? LU_WORLD : LU_BODY;
  reader->table->names_its_frame = is_world || lu_has_word(s.name->stem, "body bodyw");
  lu_append(&reader->findings, "; rates in %s%s, %s frame", unit.symbol,
            stated ? "" : " (no unit is stated)", is_world ? "world" : "body");
  return true;
}

void lu_explain_lack_of_rates(lu_reader *reader, bool has_orientations) {
  lu_set named = lu_choose_set(reader, lu_vector_axes, named_rate_rank, NULL);
  if (named.size > 0 && rate_rank(reader, named.name) == 0) {
    lu_reject(reader, reader->header_line,
              "the unit of %s is not one of a rate that is known: convert the numbers, or give "
              "--rate-unit deg/s|rad/s",
              lu_label_of(reader, named));
  }
  lu_set bare = lu_choose_set(reader, lu_vector_axes, bare_rank, NULL);
  if (bare.size > 0) {
    lu_reject(reader, reader->header_line,
              "no rates (wx, wy, wz), and nothing says that %s is one: give --rate-unit "
              "deg/s|rad/s if it is, or name the columns with --columns",
              lu_label_of(reader, bare));
  }
  if (has_orientations) {
    lu_reject(reader, 0,
              "it has orientations but no rates (wx, wy, wz): 'lusine rates' makes them");
  }
}
