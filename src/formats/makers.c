// Recognises the tools whose files mean more than their headers say.
#include "formats/reader.h"

static const struct {
  const char *name;
  const char *columns; // Any one of these gives the tool away.
} makers[] = {
    [LU_MAKER_UNKNOWN] = {"table", ""},
    [LU_MAKER_TUM] = {"TUM", ""},
    [LU_MAKER_KITTI] = {"KITTI", ""},
    [LU_MAKER_EUROC] = {"EuRoC", "q_rs_w w_rs_s_x"},
    [LU_MAKER_ROS] = {"rostopic", "field_header_stamp field_x field_orientation_x"},
    [LU_MAKER_PX4] = {"PX4", "timestamp_sample gyro_rad_0 xyz_0 rollspeed"},
    [LU_MAKER_SENSOR_LOGGER] = {"Sensor Logger", "seconds_elapsed"},
    [LU_MAKER_XSENS] = {"Xsens", "packetcounter sampletimefine quat_q0"},
    [LU_MAKER_XSENS_DOT] = {"Xsens DOT", ""},
};

const char *lu_maker_name(lu_maker maker) {
  return makers[maker].name;
}

static bool has_name(const lu_reader *reader, const char *list) {
  for (size_t i = 0; i < reader->table->layout.count; i++) {
    if (lu_is_any_of(reader->table->layout.columns[i].name, list)) {
      return true;
    }
  }
  return false;
}

static lu_maker maker_of_header(const lu_reader *reader) {
  const lu_layout *layout = &reader->table->layout;
  if (lu_column_called(reader, makers[LU_MAKER_XSENS].columns) &&
      (strstr(reader->preamble, "DeviceTag") || lu_column_called(reader, "euler_x freeacc_x")) &&
      !strstr(reader->preamble, "//")) {
    return LU_MAKER_XSENS_DOT;
  }
  for (size_t i = 0; i < sizeof makers / sizeof *makers; i++) {
    if (lu_column_called(reader, makers[i].columns)) {
      return (lu_maker)i;
    }
  }
  if (has_name(reader, "q[0]") && has_name(reader, "timestamp")) {
    return LU_MAKER_PX4;
  }
  if (has_name(reader, "counter") && has_name(reader, "gyr_x quat_w mat[0][0]")) {
    return LU_MAKER_XSENS;
  }
  if (layout->header_mark[0] == '%' &&
      strncmp(reader->names[layout->count - 1].words, "field", 5) == 0) {
    return LU_MAKER_ROS;
  }
  bool is_tum = layout->count == 8 && lu_is_blank(layout->dialect.separator) &&
                layout->header_mark[0] == '#' && strcmp(reader->names[7].words, "qw") == 0 &&
                strcmp(reader->names[1].axis, "x") == 0;
  return is_tum ? LU_MAKER_TUM : LU_MAKER_UNKNOWN;
}

// The sampled rows in which the four columns from `first` on have nearly unit length.
static size_t unit_rows(const lu_reader *reader, size_t first, bool counts_lost) {
  size_t count = 0;
  for (size_t row = 0; row < reader->sample_rows; row++) {
    double squares = 0;
    for (size_t i = first; i < first + 4; i++) {
      double part = 0;
      lu_read_number(lu_sample_cell(reader, row, i), 0, &part);
      squares += part * part;
    }
    count += squares > 0 ? fabs(squares - 1) <= 0.04 : counts_lost;
  }
  return count;
}

static bool holds_quaternions(const lu_reader *reader, size_t first) {
  return unit_rows(reader, first, true) == reader->sample_rows &&
         unit_rows(reader, first, false) > 0;
}

// TUM has no header, so anything that suggests another meaning must be heard.
static bool is_surely_tum(const lu_reader *reader) {
  const char *qw = strcasestr(reader->preamble, "qw");
  bool says_w_first = (qw && strcasestr(qw, "qx")) || strcasestr(reader->preamble, "wxyz") ||
                      strcasestr(reader->preamble, "w x y z");
  size_t fitting = unit_rows(reader, 4, true);
  return lu_is_blank(reader->table->layout.dialect.separator) && !says_w_first && fitting > 0 &&
         (fitting == reader->sample_rows || fitting >= unit_rows(reader, 1, false));
}

static void name_columns(lu_reader *reader, const char *names) {
  lu_cells cells = lu_cells_of(lu_chars_of(names), ' ');
  for (size_t i = 0; i < reader->table->layout.count; i++) {
    lu_chars name = cells.at ? lu_next_cell(&cells) : lu_chars_of("");
    lu_name_column(reader, i,
                   lu_length_of(name) > 0
                       ? lu_format(reader->arena, "%.*s", (int)lu_length_of(name), name.begin)
                       : lu_format(reader->arena, "column%zu", i + 1));
  }
}

static void check_lone_comma(lu_reader *reader) {
  const lu_layout *layout = &reader->table->layout;
  bool is_two_integers = layout->count == 2 && layout->dialect.separator == ',';
  for (size_t i = 0; is_two_integers && i < 2 * reader->sample_rows; i++) {
    is_two_integers =
        strspn(reader->sample[i].begin, "-0123456789") >= lu_length_of(reader->sample[i]);
  }
  if (is_two_integers) {
    lu_reject(reader, reader->header_line,
              "its comma may part two columns or start the decimals: use a point, or add a header");
  }
}

// Without names the times are the first column, unless the rest look more like them.
static void check_first_column(lu_reader *reader) {
  size_t width = reader->table->layout.count;
  if (width == 2 && lu_starts_with_index(reader)) {
    lu_reject(reader, reader->header_line,
              "its first column may number the rows or time them: add a header that calls the "
              "times 't'");
  }
  bool rises = reader->sample_rows == 1 && width > 1;
  double previous = -INFINITY;
  for (size_t i = 0; rises && i < width; i++) {
    double value = NAN;
    lu_read_number(lu_sample_cell(reader, 0, i), 0, &value);
    rises = value > previous;
    previous = value;
  }
  if (rises) {
    lu_reject(reader, reader->header_line, "it has a row of times: put each on a line of its own");
  }
}

static void name_unnamed_columns(lu_reader *reader) {
  const lu_read_def *def = reader->def;
  size_t width = reader->table->layout.count;
  bool is_tum_order =
      def->order ? strcmp(def->order, "xyzw") == 0 : width == 8 && is_surely_tum(reader);
  if (width == 8 && is_tum_order) {
    reader->maker = LU_MAKER_TUM;
    name_columns(reader, "t x y z qx qy qz qw");
  } else if (width == 12 && !def->order) {
    reader->maker = LU_MAKER_KITTI;
    name_columns(reader, "r11 r12 r13 x r21 r22 r23 y r31 r32 r33 z");
  } else if (def->need == LU_NEED_TIMES) {
    check_lone_comma(reader);
    check_first_column(reader);
    name_columns(reader, "t");
  } else if (width == 8 || width == 17 || (width > 8 && def->order)) {
    name_columns(reader, "t x y z q1 q2 q3 q4");
  } else if (width == 5 && def->need != LU_NEED_RATES) {
    name_columns(reader, "t q1 q2 q3 q4");
  } else if (width == 4 && (def->order || holds_quaternions(reader, 0))) {
    name_columns(reader, "q1 q2 q3 q4");
  } else {
    lu_reject(reader, reader->header_line,
              "its %zu columns have no names, and fit neither TUM (8) nor KITTI (12): name them, "
              "as in --columns %s",
              width, width == 4 ? "t,wx,wy,wz" : "t,x,y,z,qx,qy,qz,qw");
  }
}

// A header whose names mean nothing to us may still stand over a quaternion.
static void name_nameless_quaternion(lu_reader *reader) {
  lu_layout *layout = &reader->table->layout;
  if (layout->count < 4 || (!reader->def->order && !holds_quaternions(reader, layout->count - 4))) {
    return;
  }
  for (size_t i = layout->count - 4; i < layout->count; i++) {
    const lu_column_name *name = &reader->names[i];
    if (lu_clock_rank(name) > 0 || (name->axis[0] && !lu_is_digit(name->axis[0]))) {
      return;
    }
  }
  for (size_t i = 0; i < layout->count; i++) {
    if (lu_is_any_of(reader->names[i].axis, "w 11 xx") ||
        lu_has_word(reader->names[i].stem, "q quat quaternion euler")) {
      return;
    }
  }
  for (size_t i = 0; i < 4; i++) {
    reader->names[layout->count - 4 + i] =
        lu_parse_column_name(reader->arena, lu_format(reader->arena, "q%zu", i));
  }
}

// Beside qx, qy and qz, the real part goes by several names.
static void name_real_part(lu_reader *reader) {
  const lu_column *columns = reader->table->layout.columns;
  const lu_column *x = lu_column_called(reader, "qx q_x quat_x");
  const lu_column *real = lu_column_called(reader, "w q0 q_0 qs q_s qr q_r quat_s");
  if (x && real && !lu_column_called(reader, "qw q_w quat_w q1 q_1")) {
    reader->names[real - columns] = reader->names[x - columns];
    reader->names[real - columns].axis[0] = 'w';
  }
}

void lu_find_maker(lu_reader *reader) {
  lu_layout *layout = &reader->table->layout;
  if (layout->header_mark) {
    reader->maker = maker_of_header(reader);
    name_real_part(reader);
    name_nameless_quaternion(reader);
  } else {
    name_unnamed_columns(reader);
  }
  layout->is_fixed = !layout->header_mark || reader->maker == LU_MAKER_TUM;
}
