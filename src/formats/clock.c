// Finds where a table's times come from, and their unit.
#include "formats/reader.h"

// What the sample shows of a column that may be the clock.
typedef struct stamps {
  size_t count;
  bool has_mark;     // A decimal mark, or the colons of a time of day.
  bool has_fraction; // Or any text.
  double largest;
  double least_step;
  lu_chars example; // The second, since the first is so often zero.
  lu_clock clock;
} stamps;

static int decimals_of(lu_chars cell) {
  const char *at = cell.end;
  while (at > cell.begin && lu_is_digit(at[-1])) {
    at--;
  }
  return at > cell.begin && (at[-1] == '.' || at[-1] == ',') ? (int)(cell.end - at) : 0;
}

static stamps survey(const lu_reader *reader, size_t column) {
  stamps s = {
      .least_step = INFINITY, .example = lu_chars_of(""), .clock.decimals = LU_MOST_DECIMALS};
  double previous = NAN;
  for (size_t row = 0; row < reader->sample_rows; row++) {
    lu_chars cell = lu_sample_cell(reader, row, column);
    double value = 0;
    lu_cell_kind kind = lu_read_number(cell, 0, &value);
    if (kind != LU_CELL_TEXT && isnan(value)) {
      continue;
    }

    lu_time time;
    lu_clock spelling = {.decimals = decimals_of(cell)};
    lu_clock dated;
    if (kind == LU_CELL_TEXT && lu_read_date(cell, &time, &dated)) {
      spelling = dated;
    }
    int decimals = spelling.decimals < s.clock.decimals ? spelling.decimals : s.clock.decimals;
    s.clock = s.count == 0 ? spelling : s.clock;
    s.clock.decimals = decimals;
    s.example = s.count++ < 2 ? cell : s.example;
    s.has_mark |= lu_holds(cell, '.') || lu_holds(cell, ',') || lu_holds(cell, ':');
    s.has_fraction |= value != floor(value);
    s.largest = fmax(s.largest, kind == LU_CELL_TEXT ? 1 : fabs(value));
    s.least_step = value != previous ? fmin(s.least_step, fabs(value - previous)) : s.least_step;
    previous = value;
  }
  return s;
}

static size_t place_of(const lu_reader *reader, const lu_column *column) {
  return (size_t)(column - reader->table->layout.columns);
}

static lu_column *requested_column(lu_reader *reader, stamps *surveyed) {
  lu_layout *layout = &reader->table->layout;
  lu_column_name wanted = lu_parse_column_name(reader->arena, reader->def->time_column);
  lu_column *found = NULL;
  for (size_t i = 0; i < layout->count; i++) {
    const lu_column_name *name = &reader->names[i];
    if (strcmp(name->words, wanted.words) == 0 &&
        (!found || name->unit.scale == wanted.unit.scale)) {
      found = &layout->columns[i];
    }
  }
  if (!found) {
    lu_reject(reader, reader->header_line, "no column is called '%s'", reader->def->time_column);
  }
  *surveyed = survey(reader, place_of(reader, found));
  return found;
}

static lu_column *likeliest_column(lu_reader *reader, stamps *surveyed) {
  lu_layout *layout = &reader->table->layout;
  bool has_calendar = lu_column_called(reader, "year minute");
  lu_column *best = NULL;
  int best_score = 0;
  for (size_t i = 0; i < layout->count; i++) {
    const lu_column_name *name = &reader->names[i];
    int rank = has_calendar && !name->words[0] ? 0 : lu_clock_rank(name);
    if (rank == 0 && name->axis[0] && layout->count > 1) {
      continue;
    }
    stamps s = survey(reader, i);
    if (rank == 0 && (s.clock.is_dated || layout->count == 1)) {
      rank = 1;
    }
    // ROS leaves stamps zero if the publisher sets none.
    if (s.count == 0 || (s.largest == 0 && lu_has_word(name->words, "header"))) {
      rank = 0;
    }
    int score = 2 * rank + (s.clock.is_dated || name->unit.quantity == LU_DURATION);
    if (rank > 0 && score > best_score) {
      best = &layout->columns[i];
      best_score = score;
      *surveyed = s;
    }
  }
  return best;
}

static const char *makers_unit(const lu_reader *reader, const lu_column_name *name,
                               const stamps *s) {
  // No tool logs every 50 of its ticks, so such stamps have since been turned into seconds.
  if (s->has_mark && s->least_step < 50) {
    return NULL;
  }
  bool is_fine = strcmp(name->words, "sampletimefine") == 0;
  bool is_own = lu_has_word(name->words, "time timestamp stamp");
  switch (reader->maker) {
  case LU_MAKER_EUROC:
  case LU_MAKER_ROS:
  case LU_MAKER_SENSOR_LOGGER:
    return is_own ? "ns" : NULL;
  case LU_MAKER_PX4:
    return is_own ? "us" : NULL;
  case LU_MAKER_XSENS:
    return is_fine && strstr(reader->preamble, "//") ? "100us" : NULL;
  case LU_MAKER_XSENS_DOT:
    return is_fine ? "us" : NULL;
  default:
    return NULL;
  }
}

// Whole numbers may count anything, so they are seconds only where a layout says so.
static bool are_seconds(const lu_reader *reader, const lu_column_name *name, const stamps *s) {
  bool are_small = s->largest < 1000 || s->least_step <= 1;
  if (s->has_fraction || reader->table->layout.count == 1) {
    return true;
  }
  if (reader->maker == LU_MAKER_TUM) {
    // Poses that are all a thousand apart were stamped in a finer unit than TUM's.
    return s->has_mark || s->least_step < 1000 || s->count < 2;
  }
  return strcmp(name->words, "t") == 0 ? s->has_mark || are_small : s->has_mark && are_small;
}

static lu_column_unit find_unit(lu_reader *reader, size_t column, const stamps *s) {
  const lu_column_name *name = &reader->names[column];
  const char *label = lu_quoted(reader, lu_chars_of(reader->table->layout.columns[column].name));
  const char *known = reader->def->time_unit;
  if (!known && name->unit.quantity == LU_DURATION) {
    return name->unit;
  }
  if (!known && name->unit.quantity != LU_UNSTATED && !lu_holds(s->example, ':')) {
    lu_reject(reader, reader->header_line,
              "the unit of %s is not one of time that is known: give --time-unit s|ms|us|ns",
              label);
  }

  known = known ? known : makers_unit(reader, name, s);
  double most_seconds = (double)LU_MAX_NANOSECONDS / 1e9;
  if (!known && s->largest > 1e6 * most_seconds) {
    known = "ns"; // In any other unit they are beyond the year 2255.
  }
  if (!known && (s->largest > most_seconds || !are_seconds(reader, name, s))) {
    lu_reject(reader, reader->batch.lines[reader->first_row].number,
              "the times in column %zu, such as %s, are %s of unknown unit: give --time-unit "
              "s|ms|us|ns",
              column + 1, lu_quoted(reader, s->example), s->has_fraction ? "numbers" : "integers");
  }
  return lu_find_column_unit(known ? known : "s");
}

static void derive_from(lu_reader *reader, lu_column *column) {
  reader->derived.is_used = true;
  reader->derived.ticks = column;
  if (column) {
    column->role = LU_ROLE_OTHER;
    column->content = LU_CONTENT_WRAPPING;
  }
}

// ROS 2 splits a stamp into whole seconds and nanoseconds.
static lu_column *nanoseconds_beside(lu_reader *reader, size_t column, const stamps *s) {
  for (size_t i = 0; i < reader->table->layout.count && !s->has_fraction; i++) {
    const lu_column_name *name = &reader->names[i];
    if (i != column && name->unit.exponent == -9 &&
        strcmp(name->words, reader->names[column].words) == 0 && survey(reader, i).largest < 1e9) {
      return &reader->table->layout.columns[i];
    }
  }
  return NULL;
}

// A time of day is a clock only within one day.
static void check_one_day(lu_reader *reader) {
  const lu_column *dates = lu_column_called(reader, "date day");
  for (size_t row = 1; dates && row < reader->sample_rows; row++) {
    lu_chars first = lu_sample_cell(reader, 0, place_of(reader, dates));
    lu_chars cell = lu_sample_cell(reader, row, place_of(reader, dates));
    if (lu_length_of(cell) != lu_length_of(first) ||
        memcmp(cell.begin, first.begin, lu_length_of(cell)) != 0) {
      lu_reject(reader, reader->header_line,
                "its dates change: join them to the times of day, as in 2024-03-15T10:00:00.25");
    }
  }
}

static void use_column(lu_reader *reader, lu_column *column, stamps s) {
  lu_layout *layout = &reader->table->layout;
  size_t place = place_of(reader, column);
  const lu_column_name *name = &reader->names[place];
  const char *label =
      layout->header_mark ? lu_quoted(reader, lu_chars_of(column->name)) : "column 1";
  layout->clock = s.clock;
  column->role = LU_ROLE_TIME;
  if (s.clock.is_dated) {
    lu_append(&reader->findings, "; dates in %s", label);
    return;
  }

  if (lu_holds(s.example, ':')) {
    check_one_day(reader);
  }
  lu_column_unit unit = find_unit(reader, place, &s);
  lu_append(&reader->findings, "; times in %s from %s", unit.symbol, label);
  layout->clock.exponent = unit.exponent;
  lu_column *nanoseconds = unit.scale == 1 ? nanoseconds_beside(reader, place, &s) : NULL;
  bool wraps = strcmp(name->words, "sampletimefine") == 0;
  if (nanoseconds || wraps || unit.scale > 1) {
    if (nanoseconds) {
      derive_from(reader, nanoseconds);
    }
    derive_from(reader, column);
    reader->derived.nanoseconds = nanoseconds;
    reader->derived.period.nanoseconds = llround(unit.scale * 1e9);
    reader->derived.wrap = wraps ? 0x1p32 : 0;
  } else if (reader->def->time_unit) {
    lu_state_unit(reader, place, unit);
  }
}

// As in Xsens's "// Sample rate: 50.0Hz".
static const char *stated_rate(lu_reader *reader) {
  static const char *const labels[] = {"sample rate", "sampling rate", "update rate", "outputrate"};
  for (size_t i = 0; i < sizeof labels / sizeof *labels; i++) {
    const char *at = strcasestr(reader->preamble, labels[i]);
    if (at) {
      at += strlen(labels[i]);
      at += strspn(at, ":=,;\t \"");
      int length = (int)strspn(at, "0123456789.");
      if (length > 0 && strncasecmp(at + length + (at[length] == ' '), "hz", 2) == 0) {
        return lu_format(reader->arena, "%.*s", length, at);
      }
    }
  }
  return NULL;
}

static void use_rate(lu_reader *reader, const char *rate) {
  if (lu_period_from_rate(rate, &reader->derived.period) != LU_OK) {
    lu_reject(reader, 0, "%s", lu_error_message());
  }
  // A counter shows where samples were lost.
  lu_column *counter =
      lu_column_called(reader, "counter packetcounter packet_counter frame sample");
  if (counter && survey(reader, place_of(reader, counter)).has_fraction) {
    counter = NULL;
  }
  derive_from(reader, counter);
  reader->derived.wrap = reader->maker == LU_MAKER_XSENS ? 0x1p16 : 0;
  reader->derived.starts_at_zero = true;
  lu_append(&reader->findings, "; times from %s at %s Hz",
            counter ? lu_quoted(reader, lu_chars_of(counter->name)) : "the rows", rate);
}

void lu_find_clock(lu_reader *reader) {
  const lu_read_def *def = reader->def;
  stamps s = {0};
  lu_column *column =
      def->time_column ? requested_column(reader, &s) : likeliest_column(reader, &s);
  if (column && (def->sample_rate || def->times)) {
    // Left out, or it would be taken for the clock of what is written.
    column->content = LU_CONTENT_STAMPS;
    column = NULL;
  }

  const char *rate = def->sample_rate ? def->sample_rate : stated_rate(reader);
  if (def->times) {
    lu_append(&reader->findings, "; times from %s", def->times);
  } else if (column) {
    use_column(reader, column, s);
  } else if (rate) {
    use_rate(reader, rate);
  } else if (reader->maker != LU_MAKER_KITTI || def->need == LU_NEED_TIMES) {
    lu_reject(reader, reader->header_line,
              "it has no times and states no sample rate: give --sample-rate HZ, --times FILE or "
              "--time-column NAME");
  }
}
