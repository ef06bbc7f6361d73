// Plans the layout of what is written: the input's own, or a named one.
#include "formats/layout.h"

#include "base/text.h"

typedef struct plan {
  lu_table *table;
  const lu_layout_def *def;
  lu_layout layout;
} plan;

static void add(plan *p, lu_column column) {
  LU_PUSH(&p->table->arena, p->layout.columns, p->layout.count, column);
}

// Adds a column for each of the names, which have commas between them.
static void add_all(plan *p, lu_role role, size_t first_index, const char *names) {
  lu_cells cells = lu_cells_of(lu_chars_of(names), ',');
  for (size_t index = first_index; cells.at; index++) {
    lu_chars name = lu_next_cell(&cells);
    add(p, (lu_column){lu_format(&p->table->arena, "%.*s", (int)lu_length_of(name), name.begin),
                       role, index, 1, LU_CONTENT_NUMBERS});
  }
}

static lu_role position_role(const plan *p) {
  return p->table->recording.positions ? LU_ROLE_POSITION : LU_ROLE_NONE;
}

static bool has_orientations(const plan *p) {
  return p->def->has_orientations || p->table->recording.orientations;
}

static void add_euler_angles(plan *p) {
  static const char *const about[] = {"roll", "pitch", "yaw"};
  const char *sequence = p->def->euler;
  const char *unit = p->def->is_in_radians ? "rad" : "deg";
  lu_arena *arena = &p->table->arena;
  for (size_t i = 0; i < 3; i++) {
    const char *name =
        sequence[0] == sequence[2]
            ? lu_format(arena, "euler%zu_%s", i + 1, unit)
            : lu_format(arena, "%s_%s", about[(sequence[i] | ('a' - 'A')) - 'x'], unit);
    add(p, (lu_column){name, LU_ROLE_EULER, i, p->def->is_in_radians ? 1 : M_PI / 180,
                       LU_CONTENT_NUMBERS});
  }
  p->layout.euler = sequence;
}

static void add_rates(plan *p, lu_frame frame) {
  add_all(p, LU_ROLE_RATE, 0,
          frame == LU_WORLD ? "world_wx,world_wy,world_wz" : "body_wx,body_wy,body_wz");
}

static bool is_kept(const plan *p, const lu_column *column) {
  if (column->role == LU_ROLE_OTHER) {
    return !p->def->is_bare && !(p->def->is_resampled && column->content == LU_CONTENT_WRAPPING);
  }
  if (column->role == LU_ROLE_RATE) {
    return !p->def->has_new_rates;
  }
  return column->role != LU_ROLE_NONE;
}

// Resampled, a second clock has nothing to say but the new time.
static lu_column carried(const plan *p, lu_column column) {
  if (p->def->is_resampled && column.content == LU_CONTENT_STAMPS) {
    column.role = LU_ROLE_TIME;
  }
  return column;
}

static bool is_orientation(lu_role role) {
  return role == LU_ROLE_QUATERNION || role == LU_ROLE_MATRIX || role == LU_ROLE_EULER;
}

static void plan_same(plan *p) {
  const lu_layout *input = &p->table->layout;
  p->layout = *input;
  p->layout.count = 0;
  p->layout.columns = NULL;
  for (size_t i = 0; i < input->count; i++) {
    lu_column column = input->columns[i];
    if (is_orientation(column.role) && !has_orientations(p)) {
      column.role = LU_ROLE_NONE;
      add(p, column);
    } else if (is_orientation(column.role) && p->def->euler) {
      if (column.index == 0) {
        add_euler_angles(p);
      }
    } else if (is_kept(p, &column)) {
      add(p, carried(p, column));
    }
  }
  if (p->def->has_new_rates) {
    add_rates(p, p->def->frame);
  }
}

// Seconds always have a point, so that no reader takes them for a count.
static void start_in_seconds(plan *p, char separator, const char *header_mark) {
  const lu_clock *clock = &p->table->layout.clock;
  int decimals = clock->decimals - clock->exponent;
  p->layout.dialect = (lu_dialect){separator, '.'};
  p->layout.header_mark = header_mark;
  p->layout.clock.decimals = decimals < 1                  ? 1
                             : decimals > LU_MOST_DECIMALS ? LU_MOST_DECIMALS
                                                           : decimals;
  add_all(p, LU_ROLE_TIME, 0, "t");
}

static void plan_csv(plan *p) {
  const lu_recording *recording = &p->table->recording;
  start_in_seconds(p, ',', "");
  if (recording->positions) {
    add_all(p, LU_ROLE_POSITION, 0, "x,y,z");
  }
  if (p->def->euler) {
    add_euler_angles(p);
  } else if (has_orientations(p)) {
    add_all(p, LU_ROLE_QUATERNION, 0, "qx,qy,qz,qw");
  }
  if (p->def->has_new_rates || (recording->rates && !p->def->is_bare)) {
    add_rates(p, p->def->has_new_rates ? p->def->frame : recording->frame);
  }

  const lu_layout *input = &p->table->layout;
  for (size_t i = 0; i < input->count; i++) {
    lu_column column = input->columns[i];
    if (column.role == LU_ROLE_OTHER && is_kept(p, &column) &&
        carried(p, column).role == column.role) {
      // Ours are the only columns with these names.
      if (lu_is_listed(lu_chars_of(column.name), "t x y z w qx qy qz qw")) {
        column.name = lu_format(&p->table->arena, "other_%s", column.name);
      }
      add(p, column);
    }
  }
}

static void plan_tum(plan *p) {
  start_in_seconds(p, ' ', NULL);
  add_all(p, position_role(p), 0, "tx,ty,tz");
  add_all(p, LU_ROLE_QUATERNION, 0, "qx,qy,qz,qw");
}

static void plan_euroc(plan *p) {
  p->layout.dialect = (lu_dialect){',', '.'};
  p->layout.header_mark = "#";
  p->layout.clock = (lu_clock){.exponent = -9, .is_rounded_to_nanoseconds = true};
  add_all(p, LU_ROLE_TIME, 0, "timestamp [ns]");
  if (has_orientations(p)) {
    add_all(p, position_role(p), 0, "p_RS_R_x [m],p_RS_R_y [m],p_RS_R_z [m]");
    add_all(p, LU_ROLE_QUATERNION, 3, "q_RS_w []");
    add_all(p, LU_ROLE_QUATERNION, 0, "q_RS_x [],q_RS_y [],q_RS_z []");
  } else if (p->table->recording.frame == LU_BODY) {
    add_all(p, LU_ROLE_RATE, 0, "w_RS_S_x [rad s^-1],w_RS_S_y [rad s^-1],w_RS_S_z [rad s^-1]");
  } else {
    add_rates(p, LU_WORLD);
  }
  if (p->def->has_new_rates) {
    add_rates(p, p->def->frame);
  }
}

static void plan_kitti(plan *p) {
  p->layout.dialect = (lu_dialect){' ', '.'};
  for (size_t row = 0; row < 3; row++) {
    add_all(p, LU_ROLE_MATRIX, 3 * row, "r,r,r");
    add_all(p, position_role(p), row, "t");
  }
}

static void make_plan(void *context) {
  plan *p = context;
  const lu_layout_def *def = p->def;
  lu_format_name format = def->format;
  if (format == LU_FORMAT_SAME && p->table->layout.is_fixed && (def->has_new_rates || def->euler)) {
    format = LU_FORMAT_CSV;
  }
  if (!has_orientations(p) &&
      (format == LU_FORMAT_TUM || format == LU_FORMAT_KITTI || def->euler)) {
    lu_raise(&p->table->arena, LU_BAD_INPUT,
             "%s: it has rates but no orientations: 'lusine integrate' makes them", p->table->name);
  }

  static void (*const planners[])(plan * p) = {
      [LU_FORMAT_SAME] = plan_same,   [LU_FORMAT_CSV] = plan_csv,     [LU_FORMAT_TUM] = plan_tum,
      [LU_FORMAT_EUROC] = plan_euroc, [LU_FORMAT_KITTI] = plan_kitti,
  };
  planners[format](p);
  p->layout.is_continuous = def->is_continuous;
}

lu_status lu_plan_layout(lu_table *table, const lu_layout_def *def, lu_layout *layout) {
  plan p = {.table = table, .def = def};
  lu_status status = lu_protect(&table->arena, make_plan, &p);
  *layout = p.layout;
  return status;
}

bool lu_layout_has(const lu_layout *layout, lu_role role) {
  for (size_t i = 0; i < layout->count; i++) {
    if (layout->columns[i].role == role) {
      return true;
    }
  }
  return false;
}
