#include "formats/sets.h"

enum {
  // Added to the rank of a set that the caller's prefix picks.
  PICKED = 10
};

const char *const lu_vector_axes[] = {"x y z", "0 1 2", "1 2 3", NULL};

bool lu_is_statistic(const char *stem) {
  return lu_has_part(stem, "varian sigma bias deriv integral q_dot qdot") ||
         lu_has_word(stem, "cov var std stddev err error");
}

static bool is_difference(const char *stem) {
  return lu_has_part(stem, "delta offset oriinc") || lu_has_word(stem, "dq reset");
}

static bool is_free(const lu_reader *reader, size_t place) {
  return lu_column_at(reader, place)->role == LU_ROLE_NONE;
}

lu_set lu_gather_set(lu_reader *reader, size_t first, const char *axes) {
  lu_set s = {.name = &reader->names[first]};
  size_t axis_length = strcspn(axes, " ");
  if (!is_free(reader, first) || strlen(s.name->axis) != axis_length ||
      memcmp(s.name->axis, axes, axis_length) != 0) {
    return (lu_set){0};
  }

  size_t repeat = 0;
  for (size_t at = 0; at < strlen(axes); at += axis_length + 1) {
    size_t found = 0;
    for (size_t i = 0; i < reader->table->layout.count; i++) {
      const lu_column_name *name = &reader->names[i];
      if (memcmp(name->axis, axes + at, axis_length) == 0 && !name->axis[axis_length] &&
          is_free(reader, i) && name->unit.quantity == s.name->unit.quantity &&
          strcmp(name->stem, s.name->stem) == 0) {
        s.columns[s.size] = i;
        repeat = found++ > 0 ? i : repeat;
      }
    }
    if (found == 0) {
      return (lu_set){0};
    }
    s.size++;
  }
  if (repeat > 0) {
    lu_reject(reader, reader->header_line, "two columns are called %s: name each with --columns",
              lu_quoted(reader, lu_chars_of(lu_column_at(reader, repeat)->name)));
  }
  return s;
}

const char *lu_label_of(lu_reader *reader, lu_set s) {
  return lu_quoted(reader, lu_chars_of(lu_column_at(reader, s.columns[0])->name));
}

lu_set lu_choose_set(lu_reader *reader, const char *const *shapes, lu_ranking *rank,
                     const char *what) {
  const char *prefix =
      reader->def->prefix ? lu_parse_column_name(reader->arena, reader->def->prefix).words : NULL;
  lu_set best = {0};
  lu_set rival = {0};
  int best_rank = 0;
  for (size_t i = 0; i < reader->table->layout.count; i++) {
    const lu_column_name *name = &reader->names[i];
    bool is_candidate = name->axis[0] && !lu_is_statistic(name->stem) && !is_difference(name->stem);
    int score = is_candidate ? rank(reader, name) : 0;
    score += score > 0 && prefix && strstr(name->words, prefix) ? PICKED : 0;
    bool matters = score > best_rank || (score > 0 && score == best_rank && rival.size == 0);
    for (const char *const *axes = shapes; *axes && matters; axes++) {
      lu_set s = lu_gather_set(reader, i, *axes);
      if (s.size > 0 && score > best_rank) {
        best = s;
        best_rank = score;
        rival = (lu_set){0};
      } else if (s.size > 0) {
        rival = s;
      }
    }
  }

  if (what && prefix && best.size > 0 && best_rank < PICKED) {
    lu_reject(reader, reader->header_line, "no %s have '%s' in their names", what,
              reader->def->prefix);
  }
  if (what && rival.size > 0) {
    lu_reject(reader, reader->header_line,
              "it has several sets of %s, such as those of %s and %s: pick one with --prefix", what,
              lu_label_of(reader, best), lu_label_of(reader, rival));
  }
  return rival.size > 0 ? (lu_set){0} : best;
}

void lu_assign_set(lu_reader *reader, lu_set s, lu_role role, size_t first_index) {
  for (size_t i = 0; i < s.size; i++) {
    lu_column_at(reader, s.columns[i])->role = role;
    lu_column_at(reader, s.columns[i])->index = first_index + i;
  }
  reader->widths[role] = first_index + s.size;
}

void lu_scale_set(lu_reader *reader, lu_set s, lu_column_unit unit, bool overrides) {
  for (size_t i = 0; i < s.size; i++) {
    lu_column_unit own = reader->names[s.columns[i]].unit;
    lu_column_at(reader, s.columns[i])->scale =
        own.quantity == unit.quantity && !overrides ? own.scale : unit.scale;
    lu_state_unit(reader, s.columns[i], unit);
  }
}
