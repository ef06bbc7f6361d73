// Gives the columns their roles. Of the sets that could play a role, the one whose stem says so
// most plainly gets it.
#include "formats/sets.h"

// Lists of axes, each in the order of our values.
static const char *const quaternion_axes[] = {"x y z w", "0 1 2 3", "1 2 3 4", NULL};
static const char *const matrix_axes[] = {
    "00 01 02 10 11 12 20 21 22", "11 12 13 21 22 23 31 32 33", "xx xy xz yx yy yz zx zy zz", NULL};

// Orientations

static bool may_be_quaternion(const lu_column_name *name) {
  bool says_so = lu_has_word(name->stem, "q") || lu_has_part(name->stem, "quat orient attitude");
  return (says_so || !lu_is_digit(name->axis[0])) && !lu_is_statistic(name->stem);
}

static int quaternion_rank(const lu_reader *reader, const lu_column_name *name) {
  // Beside qx, qy and qz, the bare x, y and z are a position, whatever w may be.
  if (!may_be_quaternion(name) || (!name->stem[0] && lu_column_called(reader, "qx"))) {
    return 0;
  }
  bool is_plain = lu_has_only_words(
      name->stem, "q quat quaternion orientation rot rotation element field pose transform rs");
  return is_plain ? 2 : 1;
}

static int matrix_rank(const lu_reader *reader, const lu_column_name *name) {
  (void)reader;
  return !name->stem[0] || lu_has_word(name->stem, "r m mat matrix rot rotation dcm element");
}

static int euler_rank(const lu_reader *reader, const lu_column_name *name) {
  (void)reader;
  if (lu_has_part(name->stem, "gyr") ||
      (name->unit.quantity != LU_UNSTATED && name->unit.quantity != LU_ANGLE)) {
    return 0;
  }
  if (lu_has_part(name->stem, "euler")) {
    return 2;
  }
  return name->unit.quantity == LU_ANGLE || lu_has_word(name->stem, "r rot rotation angle angles");
}

static bool find_quaternion(lu_reader *reader, bool is_needed) {
  lu_set s =
      lu_choose_set(reader, quaternion_axes, quaternion_rank, is_needed ? "quaternions" : NULL);
  if (s.size == 0) {
    return false;
  }

  const char *order = s.columns[3] < s.columns[0] ? "wxyz" : "xyzw";
  if (lu_is_digit(s.name->axis[0])) {
    bool is_known = reader->maker == LU_MAKER_PX4 || reader->maker == LU_MAKER_XSENS;
    order = reader->def->order ? reader->def->order : is_known ? "wxyz" : NULL;
    if (!order && !is_needed) {
      return false;
    }
    if (!order) {
      lu_reject(reader, reader->header_line,
                "nothing says whether the quaternion in columns %zu to %zu has w first or last: "
                "give --order xyzw|wxyz",
                s.columns[0] + 1, s.columns[3] + 1);
    }
    if (order[0] == 'w') {
      s = (lu_set){4, {s.columns[1], s.columns[2], s.columns[3], s.columns[0]}, s.name};
    }
  } else if (reader->def->order && strcmp(reader->def->order, order) != 0) {
    lu_reject(reader, reader->header_line,
              "the header names the quaternion's parts, and not in the order %s: drop --order, or "
              "rename them with --columns",
              reader->def->order);
  }
  lu_assign_set(reader, s, LU_ROLE_QUATERNION, 0);
  lu_append(&reader->findings, "; quaternions %s", order);
  return true;
}

static bool find_matrix(lu_reader *reader, bool is_needed) {
  lu_set s = lu_choose_set(reader, matrix_axes, matrix_rank, is_needed ? "matrices" : NULL);
  lu_assign_set(reader, s, LU_ROLE_MATRIX, 0);
  lu_append(&reader->findings, "%s", s.size > 0 ? "; rotation matrices" : "");
  return s.size > 0;
}

static void find_euler_angles(lu_reader *reader) {
  const char *sequence = reader->def->euler;
  lu_set s = lu_choose_set(reader, lu_vector_axes, euler_rank, "Euler angles");
  if (s.size == 0) {
    lu_reject(reader, reader->header_line,
              "it has no Euler angles: name them roll, pitch and yaw, or euler1 to euler3, with "
              "--columns");
  }

  // Angles that are named for their axes come in the order in which the sequence has those.
  if (!lu_is_digit(s.name->axis[0])) {
    if (sequence[0] == sequence[2]) {
      lu_reject(reader, reader->header_line,
                "its angles are about x, y and z, but %s turns twice about one axis", sequence);
    }
    lu_set by_axis = s;
    for (size_t i = 0; i < 3; i++) {
      s.columns[i] = by_axis.columns[(sequence[i] | ('a' - 'A')) - 'x'];
    }
  }

  const char *given = reader->def->angle_unit;
  bool is_xsens = reader->maker == LU_MAKER_XSENS || reader->maker == LU_MAKER_XSENS_DOT;
  bool is_stated = s.name->unit.quantity == LU_ANGLE;
  if (!given && !is_stated && !is_xsens) {
    lu_reject(reader, reader->header_line, "%s has no unit: give --angle-unit deg|rad",
              lu_label_of(reader, s));
  }
  lu_column_unit unit =
      !given && is_stated ? s.name->unit : lu_find_column_unit(given ? given : "deg");
  lu_assign_set(reader, s, LU_ROLE_EULER, 0);
  lu_scale_set(reader, s, unit, given);
  reader->table->layout.euler = lu_format(reader->arena, "%s", sequence);
  lu_append(&reader->findings, "; Euler angles %s in %s", sequence, unit.symbol);
}

static bool find_orientations(lu_reader *reader) {
  bool is_needed = reader->def->need != LU_NEED_RATES;
  if (reader->def->euler) {
    find_euler_angles(reader);
    return true;
  }
  return find_quaternion(reader, is_needed) || find_matrix(reader, is_needed);
}

// Positions

// Whether the stem starts the name of the quaternion, as "head" does beside "head_qx".
static bool owns_quaternion(const lu_reader *reader, const char *stem) {
  for (size_t i = 0; i < reader->table->layout.count; i++) {
    if (lu_column_at(reader, i)->role == LU_ROLE_QUATERNION) {
      return strncmp(reader->names[i].stem, stem, strlen(stem)) == 0 &&
             reader->names[i].stem[strlen(stem)] == '_';
    }
  }
  return false;
}

static int position_rank(const lu_reader *reader, const lu_column_name *name) {
  if (name->unit.quantity != LU_UNSTATED && name->unit.quantity != LU_LENGTH) {
    return 0;
  }
  bool says_so =
      lu_has_part(name->stem, "pos transl location") && !lu_has_part(name->stem, "orient");
  if (lu_is_digit(name->axis[0]) && !says_so) {
    return 0;
  }
  if (lu_has_only_words(name->stem, "t p pos position translation field pose transform rs r")) {
    return lu_is_any_of(name->stem, "r") ? 0 : 3;
  }
  if (says_so || lu_has_word(name->stem, "p t") || owns_quaternion(reader, name->stem)) {
    return 2;
  }
  return name->unit.quantity == LU_LENGTH;
}

static void find_positions(lu_reader *reader) {
  lu_set s = lu_choose_set(reader, lu_vector_axes, position_rank, NULL);
  if (s.size > 0) {
    bool is_stated = s.name->unit.quantity == LU_LENGTH;
    lu_assign_set(reader, s, LU_ROLE_POSITION, 0);
    lu_scale_set(reader, s, lu_find_column_unit("m"), false);
    lu_append(&reader->findings, "; positions%s%s", is_stated ? " in " : "", s.name->unit.symbol);
  }
}

// The rest

static lu_content content_of(const lu_reader *reader, size_t place) {
  const lu_column_name *name = &reader->names[place];
  size_t numbers = 0;
  size_t texts = 0;
  for (size_t row = 0; row < reader->sample_rows; row++) {
    double value = 0;
    lu_cell_kind kind = lu_read_number(lu_sample_cell(reader, row, place), 0, &value);
    numbers += kind == LU_CELL_NUMBER;
    texts += kind == LU_CELL_TEXT;
  }
  if (texts > numbers) {
    return LU_CONTENT_TEXT;
  }
  if (reader->maker == LU_MAKER_ROS && lu_is_any_of(name->words, "time")) {
    return LU_CONTENT_STAMPS;
  }
  if (lu_is_any_of(name->words, "packetcounter")) {
    return LU_CONTENT_WRAPPING;
  }
  bool is_rotation =
      name->axis[1] ? matrix_rank(reader, name) : name->axis[0] && euler_rank(reader, name);
  return is_rotation && !lu_is_statistic(name->stem) ? LU_CONTENT_WRAPPING : LU_CONTENT_NUMBERS;
}

static void keep_the_rest(lu_reader *reader) {
  size_t count = reader->table->layout.count;
  for (size_t i = 0; i < count; i++) {
    for (const char *const *axes = quaternion_axes; *axes; axes++) {
      lu_set s =
          may_be_quaternion(&reader->names[i]) ? lu_gather_set(reader, i, *axes) : (lu_set){0};
      lu_assign_set(reader, s, LU_ROLE_OTHER, reader->widths[LU_ROLE_OTHER]);
      if (s.size > 0) {
        lu_column_at(reader, s.columns[0])->content = LU_CONTENT_ROTATION;
      }
    }
  }

  for (size_t i = 0; i < count; i++) {
    lu_column *column = lu_column_at(reader, i);
    bool is_index = !column->name[0] || lu_is_any_of(reader->names[i].words, "index unnamed_0");
    if (column->role == LU_ROLE_NONE && !is_index && column->content != LU_CONTENT_STAMPS) {
      column->content = content_of(reader, i);
      lu_assign_set(reader, (lu_set){1, {i}, NULL}, LU_ROLE_OTHER, reader->widths[LU_ROLE_OTHER]);
    }
  }
}

static _Noreturn void refuse_for_lack(lu_reader *reader, bool has_orientations, bool has_rates) {
  lu_need need = reader->def->need;
  lu_set angles = lu_choose_set(reader, lu_vector_axes, euler_rank, NULL);
  if (need != LU_NEED_RATES && angles.size > 0) {
    lu_reject(reader, reader->header_line,
              "%s looks like an Euler angle: give the sequence, as in --euler ZYX",
              lu_label_of(reader, angles));
  }
  if (has_rates) {
    lu_reject(reader, 0, "it has rates but no orientations: 'lusine integrate' makes them");
  }

  if (need != LU_NEED_ORIENTATIONS) {
    lu_explain_lack_of_rates(reader, has_orientations);
  }

  lu_text names = lu_empty_text(reader->arena);
  size_t count = reader->table->layout.count;
  for (size_t i = 0; i < count && i < 12; i++) {
    lu_append(&names, "%s%s", i > 0 ? ", " : "",
              lu_quoted(reader, lu_chars_of(lu_column_at(reader, i)->name)));
  }
  lu_reject(reader, reader->header_line, "no %s among the columns %s%s: name them with --columns",
            need == LU_NEED_RATES ? "rates (wx, wy, wz)"
            : need == LU_NEED_ORIENTATIONS
                ? "quaternion (qx, qy, qz, qw) or matrix"
                : "quaternion (qx, qy, qz, qw), matrix or rates (wx, wy, wz)",
            names.chars, count > 12 ? " and so on" : "");
}

void lu_find_roles(lu_reader *reader) {
  for (size_t i = 0; i < reader->table->layout.count; i++) {
    if (lu_column_at(reader, i)->role == LU_ROLE_OTHER) {
      lu_column_at(reader, i)->index = reader->widths[LU_ROLE_OTHER]++;
    }
  }
  lu_need need = reader->def->need;
  if (need == LU_NEED_TIMES) {
    return;
  }

  bool has_orientations = find_orientations(reader);
  bool has_rates = lu_find_rates(reader, need == LU_NEED_RATES || !has_orientations);
  bool is_served = need == LU_NEED_RATES          ? has_rates
                   : need == LU_NEED_ORIENTATIONS ? has_orientations
                                                  : has_orientations || has_rates;
  if (!is_served) {
    refuse_for_lack(reader, has_orientations, has_rates);
  }
  if (!has_orientations && need != LU_NEED_RATES &&
      lu_choose_set(reader, lu_vector_axes, euler_rank, NULL).size > 0) {
    lu_add_note(reader, "did not read its Euler angles, which needs their sequence");
  }
  find_positions(reader);
  keep_the_rest(reader);
}
