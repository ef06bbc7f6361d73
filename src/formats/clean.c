// Makes a series of the rows: drops those that are lost or repeated, and reports the rest of the
// dirt that recordings ordinarily have.
#include "formats/reader.h"

#include <lusine/laws.h>
#include <lusine/spline.h>
#include <stdlib.h>

enum {
  // The steps from which the usual one is judged, and how many times as long a dropout is.
  SAMPLED_STEPS = 1001,
  DROPOUT_FACTOR = 10,
  // 2,000 deg/s, the widest range of common gyros.
  FASTEST_GYRO = 35,
};

// How often something was met, and where first.
typedef struct tally {
  size_t count;
  uint32_t line;
} tally;

static void count_in(tally *t, const lu_reader *reader, size_t row) {
  t->line = t->count++ == 0 ? reader->line_numbers[row] : t->line;
}

static void report(lu_reader *reader, tally t, const char *done, const char *thing,
                   const char *rest) {
  if (t.count > 0) {
    lu_add_note(reader, "%s %zu %s%s%s (%sline %u)", done, t.count, thing, t.count == 1 ? "" : "s",
                rest, t.count == 1 ? "" : "the first on ", t.line);
  }
}

static double dot(const double *a, const double *b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
}

// Nearly every row is sound, which one sum shows sooner than a test of each number.
static inline bool is_plainly_sound(const lu_reader *reader, size_t row) {
  const double *q = reader->values[LU_ROLE_QUATERNION];
  const double *x = reader->values[LU_ROLE_POSITION];
  const double *w = reader->values[LU_ROLE_RATE];
  double square = q ? dot(q + 4 * row, q + 4 * row) : 1;
  double sum = square + (x ? x[3 * row] + x[3 * row + 1] + x[3 * row + 2] : 0) +
               (w ? w[3 * row] + w[3 * row + 1] + w[3 * row + 2] : 0);
  return square > 0 && isfinite(sum) &&
         (!reader->times || reader->times[row].nanoseconds != LU_NO_TIME);
}

bool lu_is_lost(const lu_reader *reader, lu_role role, size_t row) {
  const double *values = lu_row_of(reader, role, row);
  bool is_finite = true;
  bool is_zero = role == LU_ROLE_QUATERNION || role == LU_ROLE_MATRIX;
  for (size_t i = 0; i < reader->widths[role]; i++) {
    is_finite &= isfinite(values[i]) != 0;
    is_zero &= values[i] == 0;
  }
  return !is_finite || is_zero;
}

void lu_forget_role(lu_reader *reader, lu_role role) {
  free(reader->values[role]);
  reader->values[role] = NULL;
  reader->widths[role] = 0;
}

static bool is_always_lost(const lu_reader *reader, lu_role role) {
  for (size_t row = 0; row < reader->count && reader->values[role]; row++) {
    if (!lu_is_lost(reader, role, row)) {
      return false;
    }
  }
  return true;
}

static void move_row(lu_reader *reader, size_t to, size_t from) {
  if (to == from) {
    return;
  }
  reader->line_numbers[to] = reader->line_numbers[from];
  if (reader->times) {
    reader->times[to] = reader->times[from];
  }
  for (size_t role = 0; role < LU_ROLE_COUNT; role++) {
    if (reader->values[role]) {
      memcpy(lu_row_of(reader, role, to), lu_row_of(reader, role, from),
             reader->widths[role] * sizeof(double));
    }
  }
}

static void keep_rows(lu_reader *reader, size_t kept) {
  reader->table->recording.dropped += reader->count - kept;
  reader->count = kept;
}

static void drop_lost_rows(lu_reader *reader, bool needs_orientations, bool needs_rates) {
  tally timeless = {0};
  tally lost = {0};
  tally placeless = {0};
  size_t kept = 0;
  while (kept < reader->count && is_plainly_sound(reader, kept)) {
    kept++;
  }
  for (size_t row = kept; row < reader->count; row++) {
    if ((needs_orientations && lu_is_lost(reader, LU_ROLE_QUATERNION, row)) ||
        (needs_rates && lu_is_lost(reader, LU_ROLE_RATE, row))) {
      count_in(&lost, reader, row);
    } else if (reader->times && reader->times[row].nanoseconds == LU_NO_TIME) {
      count_in(&timeless, reader, row);
    } else {
      if (reader->values[LU_ROLE_POSITION] && lu_is_lost(reader, LU_ROLE_POSITION, row)) {
        count_in(&placeless, reader, row);
      }
      move_row(reader, kept++, row);
    }
  }
  if (kept == 0) {
    lu_reject(reader, 0, "no row has all that is needed: each is NaN, empty or zero in part");
  }
  keep_rows(reader, kept);
  report(reader, lost, "dropped", "lost row", ", NaN, empty or zero");
  report(reader, timeless, "dropped", "row", " with no time");
  report(reader, placeless, "kept", "row", " with no position");
}

typedef struct ranked_row {
  lu_time time;
  size_t row;
} ranked_row;

static int by_time(const void *a, const void *b) {
  const ranked_row *left = a;
  const ranked_row *right = b;
  int order = lu_is_before(right->time, left->time) - lu_is_before(left->time, right->time);
  return order != 0 ? order : (left->row > right->row) - (left->row < right->row);
}

static void *in_order(lu_reader *reader, void *items, size_t size, const ranked_row *ranked) {
  char *sorted = lu_resize(reader, NULL, reader->count, size);
  for (size_t i = 0; i < reader->count; i++) {
    memcpy(sorted + i * size, (char *)items + ranked[i].row * size, size);
  }
  free(items);
  return sorted;
}

static void sort_rows(lu_reader *reader) {
  tally early = {0};
  for (size_t row = 1; row < reader->count; row++) {
    if (lu_is_before(reader->times[row], reader->times[row - 1])) {
      count_in(&early, reader, row);
    }
  }
  if (early.count == 0) {
    return;
  }
  report(reader, early, "sorted the rows, where the clock went back", "time", "");

  ranked_row *ranked = LU_NEW(reader->arena, ranked_row, reader->count);
  for (size_t row = 0; row < reader->count; row++) {
    ranked[row] = (ranked_row){reader->times[row], row};
  }
  qsort(ranked, reader->count, sizeof *ranked, by_time);
  reader->times = in_order(reader, reader->times, sizeof *reader->times, ranked);
  reader->line_numbers = in_order(reader, reader->line_numbers, sizeof(uint32_t), ranked);
  for (size_t role = 0; role < LU_ROLE_COUNT; role++) {
    if (reader->values[role]) {
      reader->values[role] =
          in_order(reader, reader->values[role], reader->widths[role] * sizeof(double), ranked);
    }
  }
}

static const char *stamp_of(lu_reader *reader, size_t row) {
  char *text = LU_NEW(reader->arena, char, LU_TIME_SIZE);
  *lu_print_time(text, reader->times[row], &reader->table->layout.clock, '.') = '\0';
  return text;
}

static void drop_repeats(lu_reader *reader, lu_role main_role) {
  tally repeats = {0};
  size_t differing = 0;
  size_t kept = 1;
  for (size_t row = 1; row < reader->count; row++) {
    if (lu_is_before(reader->times[kept - 1], reader->times[row])) {
      move_row(reader, kept++, row);
    } else if (lu_is_before(reader->times[row], reader->times[kept - 1])) {
      lu_reject(reader, reader->line_numbers[row],
                "the clock runs backwards, from %s to %s: give --sort if the rows are only out of "
                "order, or split the file there",
                stamp_of(reader, kept - 1), stamp_of(reader, row));
    } else {
      count_in(&repeats, reader, row);
      differing += memcmp(lu_row_of(reader, main_role, row), lu_row_of(reader, main_role, kept - 1),
                          reader->widths[main_role] * sizeof(double)) != 0;
    }
  }
  if (differing > kept) {
    lu_reject(reader, repeats.line,
              "%zu of %zu rows repeat the time before, so the clock is too coarse for them: give "
              "--sample-rate HZ, or another --time-column",
              repeats.count, reader->count);
  }
  keep_rows(reader, kept);
  report(reader, repeats, "dropped", "row", " with a repeated time stamp");
}

static int by_length(const void *a, const void *b) {
  double left = *(const double *)a;
  double right = *(const double *)b;
  return (left > right) - (left < right);
}

static double step_before(const lu_reader *reader, size_t row) {
  return lu_elapsed(reader->times[row - 1], reader->times[row]);
}

// Whether the times increase, by steps of which none could be a dropout.
static bool is_steady(const lu_reader *reader) {
  uint64_t least = UINT64_MAX;
  uint64_t most = 0;
  for (size_t row = 1; row < reader->count; row++) {
    int64_t before = reader->times[row - 1].nanoseconds;
    int64_t now = reader->times[row].nanoseconds;
    if (now <= before) {
      return false;
    }
    uint64_t step = (uint64_t)now - (uint64_t)before;
    least = step < least ? step : least;
    most = step > most ? step : most;
  }
  // Fractions of a nanosecond may add to the one and take from the other.
  return most / DROPOUT_FACTOR + 2 < least;
}

static void report_dropouts(lu_reader *reader) {
  double steps[SAMPLED_STEPS];
  size_t count = reader->count - 1 < SAMPLED_STEPS ? reader->count - 1 : SAMPLED_STEPS;
  for (size_t i = 0; i < count; i++) {
    steps[i] = step_before(reader, 1 + i * (reader->count - 1) / count);
  }
  qsort(steps, count, sizeof *steps, by_length);
  double usual = count > 0 ? steps[(count - 1) / 2] : 0;

  size_t dropouts = 0;
  size_t longest = 0;
  for (size_t row = 1; row < reader->count; row++) {
    double step = step_before(reader, row);
    if (step > DROPOUT_FACTOR * usual) {
      longest = dropouts++ == 0 || step > step_before(reader, longest) ? row : longest;
    }
  }
  if (dropouts > 0) {
    lu_add_note(reader, "found %zu dropout%s %.4g s before line %u, where the usual gap is %.3g s",
                dropouts, dropouts == 1 ? ", of" : "s, the longest of",
                step_before(reader, longest), reader->line_numbers[longest], usual);
  }
}

// Signs that came from a matrix or from angles are not the file's, so their flips go unreported.
static void tidy_quaternions(lu_reader *reader, bool has_signs) {
  double *quaternions = reader->values[LU_ROLE_QUATERNION];
  tally flips = {0};
  tally stretched = {0};
  bool are_unit = true;
  for (size_t row = 0; row < reader->count; row++) {
    const double *q = &quaternions[4 * row];
    double excess = fabs(dot(q, q) - 1);
    are_unit &= excess < 1e-15;
    if (!(excess < 0.04)) {
      count_in(&stretched, reader, row);
    }
    if (row > 0 && dot(q - 4, q) < 0) {
      count_in(&flips, reader, row);
    }
  }

  // Those of unit length keep their digits.
  if (!are_unit) {
    lu_normalize(reader->count, quaternions, quaternions);
  }
  report(reader, stretched, "normalised", "quaternion", " far from unit length");
  if (flips.count > 0 && !reader->def->keep_signs) {
    lu_insist(reader, lu_unflip(reader->count, quaternions, quaternions));
    report(reader, has_signs ? flips : (tally){0}, "undid", "sign flip", "");
  }
}

static void check_gyro_range(lu_reader *reader) {
  const double *rates = reader->values[LU_ROLE_RATE];
  for (size_t i = 0; i < 3 * reader->count; i++) {
    if (fabs(rates[i]) > FASTEST_GYRO) {
      lu_reject(reader, reader->line_numbers[i / 3],
                "the rates have no unit, and %g is more than most gyros measure in rad/s: give "
                "--rate-unit deg/s|rad/s",
                rates[i]);
    }
  }
}

void lu_clean_rows(lu_reader *reader) {
  lu_need need = reader->def->need;
  if (reader->comments_among_rows > 0) {
    lu_add_note(reader, "skipped %zu comment%s among the rows", reader->comments_among_rows,
                reader->comments_among_rows == 1 ? "" : "s");
  }
  if (need == LU_NEED_TIMES) {
    drop_lost_rows(reader, false, false);
    return;
  }

  bool has_signs = reader->values[LU_ROLE_QUATERNION] != NULL;
  lu_make_quaternions(reader);
  // An IMU that estimates no orientation still has the columns, and so may a tracker for rates.
  bool has_orientations = !is_always_lost(reader, LU_ROLE_QUATERNION);
  bool has_rates = !is_always_lost(reader, LU_ROLE_RATE);
  bool needs_orientations =
      need == LU_NEED_ORIENTATIONS || (need != LU_NEED_RATES && has_orientations);
  bool needs_rates = !needs_orientations || (need == LU_NEED_ALL && has_rates);
  if (needs_orientations ? !has_orientations : !has_rates) {
    lu_reject(reader, 0, "in every row, %s",
              needs_rates && reader->values[LU_ROLE_RATE]
                  ? "a rate is NaN or empty"
                  : "the orientation is NaN, empty or zero");
  }
  if (!has_orientations) {
    lu_forget_role(reader, LU_ROLE_QUATERNION);
  }
  if (need == LU_NEED_ALL && !has_rates) {
    lu_forget_role(reader, LU_ROLE_RATE);
  }

  drop_lost_rows(reader, needs_orientations, needs_rates);
  if (reader->times && !is_steady(reader)) {
    if (reader->def->sort) {
      sort_rows(reader);
    }
    drop_repeats(reader, needs_orientations ? LU_ROLE_QUATERNION : LU_ROLE_RATE);
    report_dropouts(reader);
  }
  if (needs_orientations) {
    tidy_quaternions(reader, has_signs);
  }
  if (needs_rates && reader->may_be_in_degrees) {
    check_gyro_range(reader);
  }
}
