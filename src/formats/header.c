// Finds the names of the columns among the titles, comments and units above the rows.
#include "formats/reader.h"

enum {
  // The lines above the rows that are searched, and the longest name that is kept whole.
  HEADER_REACH = 50,
  LONGEST_NAME = 500,
};

typedef struct heading {
  size_t line; // In the batch.
  const char *mark;
  size_t count;
  const char **names;
  size_t score; // The names that mean something to us.
} heading;

static const char *copy_name(lu_reader *reader, lu_chars cell) {
  char *name = LU_NEW(reader->arena, char, lu_length_of(cell) + 1);
  size_t length = 0;
  for (const char *at = cell.begin; at < cell.end && length < LONGEST_NAME; at++) {
    // East Asian keyboards give brackets their full-width forms.
    lu_chars rest = {at, cell.end};
    if (lu_starts_with(rest, "\uff08") || lu_starts_with(rest, "\uff09")) {
      name[length++] = lu_starts_with(rest, "\uff08") ? '(' : ')';
      at += 2;
      continue;
    }
    name[length++] = (unsigned char)*at < ' ' ? ' ' : *at;
    at += *at == '"' && at + 1 < cell.end && at[1] == '"';
  }
  return name;
}

static void check_width(lu_reader *reader, uint32_t line, size_t width) {
  if (width > LU_MAX_COLUMNS) {
    lu_reject(reader, line, "it has %zu columns, and the limit is %d", width, LU_MAX_COLUMNS);
  }
}

static heading split_heading(lu_reader *reader, lu_chars text, char separator) {
  heading h = {.mark = "", .count = lu_take_census(text, separator).cells};
  check_width(reader, 0, h.count);
  h.names = LU_NEW(reader->arena, const char *, h.count);
  lu_cells cells = lu_cells_of(text, separator);
  for (size_t i = 0; i < h.count; i++) {
    h.names[i] = copy_name(reader, lu_next_cell(&cells));
    lu_column_name name = lu_parse_column_name(reader->arena, h.names[i]);
    h.score += name.axis[0] || (name.words[0] && lu_clock_rank(&name) > 0);
  }
  return h;
}

// A comment's names may follow a label ("# format: t x y z"), and have a separator of their own.
static heading read_comment(lu_reader *reader, lu_chars text, size_t width) {
  const char *start = text.begin + strspn(text.begin, " \t");
  text.begin = start + strspn(start, "#%/ ");
  const char *mark = copy_name(reader, (lu_chars){start, text.begin});
  char separator = reader->table->layout.dialect.separator;
  size_t count = lu_take_census(text, separator).cells;
  lu_chars row = reader->batch.lines[reader->first_row].chars;
  if (count > width && count == lu_count_cells(row, separator)) {
    width = count; // The last columns are empty in most rows.
  }
  if (count != width || (separator == ' ' && lu_take_census(text, ',').cells == width)) {
    const char *label_end = text.begin + strcspn(text.begin, ":\r\n");
    text.begin = *label_end == ':' && label_end < text.end ? label_end + 1 : text.begin;
    separator = lu_holds(text, ',') ? ',' : lu_holds(text, separator) ? separator : ' ';
  }

  heading h = {0};
  if (lu_take_census(text, separator).values == 0) {
    h = split_heading(reader, text, separator);
    h.mark = mark;
  }
  // Prose that happens to have as many words is no header.
  return h.count == width && (h.score >= 4 || 2 * h.score >= h.count) ? h : (heading){0};
}

// Has no names unless the line could be the header.
static heading read_heading(lu_reader *reader, size_t index, size_t width) {
  lu_line line = reader->batch.lines[index];
  char separator = reader->table->layout.dialect.separator;
  lu_census census = lu_take_census(line.chars, separator);
  heading h = {0};
  if (line.is_comment) {
    h = read_comment(reader, line.chars, width);
  } else if (census.values < census.texts) {
    h = split_heading(reader, line.chars, separator);
    bool fits = h.score >= 3 || (h.count >= width && h.score > 0);
    h = fits || (h.count == width && census.values == 0) ? h : (heading){0};
  }
  h.line = index;
  return h;
}

static heading best_heading(lu_reader *reader, size_t width) {
  heading best = {0};
  size_t first = reader->first_row > HEADER_REACH ? reader->first_row - HEADER_REACH : 0;
  for (size_t i = first; i < reader->first_row; i++) {
    heading h = read_heading(reader, i, width);
    if (h.names && h.score >= best.score) {
      best = h;
    }
  }
  return best;
}

static bool has_repeats(const heading *h) {
  size_t xs = 0;
  size_t qxs = 0;
  for (size_t i = 0; i < h->count; i++) {
    xs += lu_is_any_of(h->names[i], "x");
    qxs += lu_is_any_of(h->names[i], "qx");
  }
  return xs > 1 || qxs > 1;
}

// Where names repeat, the lines above say whose they are. A group's name stands over its first
// column, or over each.
static void add_groups(lu_reader *reader, heading *h) {
  char separator = reader->table->layout.dialect.separator;
  for (size_t up = 1; up <= h->line && up <= 3; up++) {
    heading groups = split_heading(reader, reader->batch.lines[h->line - up].chars, separator);
    const char *group = "";
    for (size_t i = 0; i < h->count && groups.count > 1; i++) {
      group = i < groups.count && groups.names[i][0] ? groups.names[i] : group;
      lu_column_name name = lu_parse_column_name(reader->arena, h->names[i]);
      if (group[0] && name.axis[0]) {
        h->names[i] = lu_format(reader->arena, "%s %s", group, h->names[i]);
      }
    }
  }
}

static void add_units(lu_reader *reader, heading *h, lu_chars line) {
  heading units = split_heading(reader, line, reader->table->layout.dialect.separator);
  for (size_t i = 0; i < h->count && i < units.count; i++) {
    lu_quantity quantity = lu_find_column_unit(units.names[i]).quantity;
    if (quantity != LU_UNSTATED && (quantity != LU_FOREIGN || strchr(units.names[i], '/'))) {
      bool has_brackets = strchr("([", units.names[i][0]);
      h->names[i] =
          lu_format(reader->arena, has_brackets ? "%s %s" : "%s (%s)", h->names[i], units.names[i]);
    }
  }
}

// Below a header, the first line with a value is a row. Without one, so is any line of values
// alone. Such a row may be short, which the reader must not pass over in silence.
static void find_first_row(lu_reader *reader, heading *h) {
  for (size_t i = h->names ? h->line + 1 : 0; i < reader->first_row; i++) {
    lu_line line = reader->batch.lines[i];
    lu_census census = lu_take_census(line.chars, reader->table->layout.dialect.separator);
    if (line.is_comment) {
      continue;
    }
    if (census.values > 0 && (h->names || census.values > census.texts + 1)) {
      reader->first_row = i;
    } else if (h->names) {
      add_units(reader, h, line.chars);
    }
  }
}

bool lu_starts_with_index(const lu_reader *reader) {
  double previous[2] = {0};
  size_t rows = 0;
  for (size_t i = reader->first_row; i < reader->batch.count && rows < LU_SAMPLE_ROWS;
       i++, rows++) {
    lu_cells cells =
        lu_cells_of(reader->batch.lines[i].chars, reader->table->layout.dialect.separator);
    double row[2] = {NAN, NAN};
    for (size_t j = 0; j < 2 && cells.at; j++) {
      lu_read_number(lu_next_cell(&cells), 0, &row[j]);
    }
    if (rows == 0 ? row[0] != 0 && row[0] != 1
                  : !(row[0] == previous[0] + 1 && row[1] > previous[1])) {
      return false;
    }
    memcpy(previous, row, sizeof row);
  }
  return rows > 2;
}

static void add_index(lu_reader *reader, heading *h) {
  const char **names = LU_NEW(reader->arena, const char *, h->count + 1);
  names[0] = "";
  memcpy(names + 1, h->names, h->count++ * sizeof *names);
  h->names = names;
}

static void take_sample(lu_reader *reader) {
  const lu_layout *layout = &reader->table->layout;
  reader->sample = LU_NEW(reader->arena, lu_chars, LU_SAMPLE_ROWS * layout->count);
  lu_chars *cell = reader->sample;
  for (size_t i = reader->first_row; i < reader->batch.count; i++) {
    if (!reader->batch.lines[i].is_comment && reader->sample_rows < LU_SAMPLE_ROWS) {
      lu_cells cells = lu_cells_of(reader->batch.lines[i].chars, layout->dialect.separator);
      for (size_t j = 0; j < layout->count; j++) {
        *cell++ = cells.at ? lu_next_cell(&cells) : lu_chars_of("");
      }
      reader->sample_rows++;
    }
  }
}

void lu_name_column(lu_reader *reader, size_t column, const char *name) {
  reader->table->layout.columns[column] = (lu_column){.name = name, .scale = 1};
  reader->names[column] = lu_parse_column_name(reader->arena, name);
}

lu_column *lu_column_called(const lu_reader *reader, const char *list) {
  for (size_t i = 0; i < reader->table->layout.count; i++) {
    if (lu_is_any_of(reader->names[i].words, list)) {
      return &reader->table->layout.columns[i];
    }
  }
  return NULL;
}

void lu_state_unit(lu_reader *reader, size_t column, lu_column_unit unit) {
  const char **name = &reader->table->layout.columns[column].name;
  if (unit.scale != 1 && reader->names[column].unit.quantity == LU_UNSTATED) {
    *name = lu_format(reader->arena, "%s (%s)", *name, unit.symbol);
  }
}

void lu_find_header(lu_reader *reader, size_t width) {
  heading h = best_heading(reader, width);
  find_first_row(reader, &h);
  reader->header_line = reader->batch.lines[h.names ? h.line : reader->first_row].number;
  const char *top = reader->batch.lines[0].chars.begin;
  reader->preamble = lu_format(
      reader->arena, "%.*s", (int)(reader->batch.lines[reader->first_row].chars.begin - top), top);

  if (reader->def->columns) {
    size_t named = h.count > width ? h.count : width;
    h = split_heading(reader, lu_chars_of(reader->def->columns), ',');
    if (h.count != named && h.count != width) {
      lu_reject(reader, reader->header_line, "it has %zu columns, but --columns names %zu", named,
                h.count);
    }
  } else if (h.names && has_repeats(&h)) {
    add_groups(reader, &h);
  } else if (h.names && h.count + 1 == width && lu_starts_with_index(reader)) {
    add_index(reader, &h);
  }

  lu_layout *layout = &reader->table->layout;
  layout->header_mark = h.mark && h.names ? h.mark : NULL;
  layout->count = h.names ? h.count : width;
  check_width(reader, reader->header_line, layout->count);
  // One more, for times that no column holds.
  layout->columns = LU_NEW(reader->arena, lu_column, layout->count + 1);
  reader->names = LU_NEW(reader->arena, lu_column_name, layout->count);
  for (size_t i = 0; i < layout->count; i++) {
    lu_name_column(reader, i, h.names ? h.names[i] : "");
  }
  take_sample(reader);
}
