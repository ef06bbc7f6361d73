// Parses the rows, a batch at a time and in parallel.
#include "formats/reader.h"

#include "base/pool.h"

#include <stdatomic.h>

enum {
  CELLS_WORTH_A_THREAD = 1024,
  // Until its batch is done, a text's place is its start in the window, and then its length.
  LENGTH_BITS = 24,
  MOST_GROWTH = 100,
};

// Where a row stops making sense.
typedef struct fault {
  size_t column;
  lu_chars cell;
} fault;

// Where a column's numbers go.
typedef struct slot {
  double *first; // In the batch's first row. NULL unless a plain number needs only its scale.
  size_t step;
  double scale;
  bool is_plain_time;
} slot;

typedef struct parsing {
  const lu_reader *reader;
  slot *slots;
  atomic_bool has_fault;
  atomic_bool may_have_text; // Some batch had a cell in another column that was no plain number.
  bool has_next;
  lu_batch next;
} parsing;

static bool parse_time(const lu_layout *layout, lu_chars cell, lu_time *time) {
  lu_clock spelling;
  // Dates with a zone and dates without cannot be put in one order.
  if (layout->clock.is_dated
          ? lu_read_date(cell, time, &spelling) && !spelling.zone == !layout->clock.zone
          : lu_read_time(cell, layout->clock.exponent, layout->dialect.decimal_mark, time)) {
    return true;
  }
  double value = 0;
  *time = (lu_time){LU_NO_TIME, 0};
  return lu_read_number(cell, 0, &value) != LU_CELL_TEXT && isnan(value);
}

// What is not a number stays as it was written, as does an integer too long for a double.
static double parse_other(const lu_reader *reader, const lu_column *column, lu_chars cell) {
  double value = 0;
  bool is_number =
      column->content != LU_CONTENT_TEXT &&
      lu_read_number(cell, reader->table->layout.dialect.decimal_mark, &value) == LU_CELL_NUMBER;
  if (is_number &&
      !(fabs(value) >= 0x1p53 && strspn(cell.begin, "-0123456789") >= lu_length_of(cell))) {
    return value;
  }
  return lu_text_cell((uint64_t)(cell.begin - reader->batch.window) << LENGTH_BITS |
                      lu_length_of(cell));
}

static double *value_of(const lu_reader *reader, const lu_column *column, size_t row) {
  return lu_row_of(reader, column->role, row) + column->index;
}

static void find_slots(const parsing *p) {
  const lu_reader *reader = p->reader;
  const lu_layout *layout = &reader->table->layout;
  for (size_t i = 0; i < layout->count && layout->dialect.decimal_mark != ','; i++) {
    const lu_column *column = &layout->columns[i];
    if (column->role == LU_ROLE_TIME) {
      p->slots[i].is_plain_time = !layout->clock.is_dated;
    } else if (column->role != LU_ROLE_NONE && column->content != LU_CONTENT_TEXT) {
      p->slots[i] = (slot){.first = value_of(reader, column, reader->count),
                           .step = reader->widths[column->role],
                           .scale = column->scale};
    }
  }
}

// Moves past the usual cells from column `i` on, and gives the column at which they end.
static inline size_t parse_plain_cells(const parsing *p, size_t index, size_t i, lu_cells *rest) {
  const lu_reader *reader = p->reader;
  const lu_layout *layout = &reader->table->layout;
  lu_cells cells = *rest;
  for (; i < layout->count && cells.at; i++) {
    const slot *s = &p->slots[i];
    double value = 0;
    if (s->first && lu_take_plain_number(&cells, &value)) {
      s->first[index * s->step] = value * s->scale;
      continue;
    }
    const char *stop = s->is_plain_time ? lu_scan_plain_time(cells.at, layout->clock.exponent,
                                                             &reader->times[reader->count + index])
                                        : NULL;
    if (!stop || !lu_end_cell_at(&cells, stop)) {
      break;
    }
  }
  rest->at = cells.at;
  return i;
}

static bool parse_cell(const lu_reader *reader, const lu_column *column, size_t row,
                       lu_chars cell) {
  const lu_layout *layout = &reader->table->layout;
  if (column->role == LU_ROLE_NONE) {
    return true;
  }
  if (column->role == LU_ROLE_TIME) {
    return parse_time(layout, cell, &reader->times[row]);
  }
  double *value = value_of(reader, column, row);
  if (column->role == LU_ROLE_OTHER) {
    *value = parse_other(reader, column, cell);
    return true;
  }
  lu_cell_kind kind = lu_read_number(cell, layout->dialect.decimal_mark, value);
  *value *= column->scale;
  return kind != LU_CELL_TEXT;
}

static bool parse_row(parsing *p, size_t index, fault *f) {
  const lu_reader *reader = p->reader;
  const lu_layout *layout = &reader->table->layout;
  size_t row = reader->count + index;
  reader->line_numbers[row] = reader->batch.lines[index].number;
  lu_cells cells = lu_cells_of(reader->batch.lines[index].chars, layout->dialect.separator);
  for (size_t i = 0; (i = parse_plain_cells(p, index, i, &cells)) < layout->count; i++) {
    if (!cells.at) {
      return false;
    }
    if (layout->columns[i].role == LU_ROLE_OTHER && !p->may_have_text) {
      p->may_have_text = true;
    }
    lu_chars cell = lu_next_cell(&cells);
    if (!parse_cell(reader, &layout->columns[i], row, cell)) {
      *f = (fault){i, cell};
      return false;
    }
  }
  while (cells.at) {
    if (lu_length_of(lu_next_cell(&cells)) > 0) {
      return false;
    }
  }
  return true;
}

static void parse_rows(void *context, size_t begin, size_t end) {
  parsing *p = context;
  if (begin == 0 && p->reader->batch.spare_lines) {
    // The other threads take over this one's share meanwhile.
    p->next = lu_cut_batch(p->reader);
    p->has_next = true;
  }
  fault f;
  for (size_t i = begin; i < end; i++) {
    if (!parse_row(p, i, &f)) {
      p->has_fault = true;
      return;
    }
  }
}

// Whether it starts with up to three digits, a mark and three more.
static bool has_thousands(lu_chars cell) {
  const char *digits = "0123456789";
  const char *at = cell.begin + (*cell.begin == '-');
  size_t leading = strspn(at, digits);
  const char *group = at + leading + strspn(at + leading, ".,' \u00a0\u202f");
  return leading >= 1 && leading <= 3 && *at != '0' && group < cell.end &&
         strspn(group, digits) == 3;
}

static const char *expectation(const lu_layout *layout, const lu_column *column, lu_chars cell) {
  double value = 0;
  lu_time time;
  lu_clock clock;
  bool is_time = column->role == LU_ROLE_TIME;
  if (is_time && layout->clock.is_dated) {
    return !lu_read_date(cell, &time, &clock) ? "a date such as 2024-03-15T10:00:00.25"
           : clock.zone                       ? "a date without a time zone, as the first is"
                                              : "a date with a time zone, as the first is";
  }
  if (has_thousands(cell)) {
    return "a plain number: save it without separators of thousands";
  }
  if (is_time && lu_read_number(cell, 0, &value) == LU_CELL_NUMBER) {
    return "a time within 9e9 s of zero: is --time-unit right?";
  }
  return is_time ? "a time: write a number, or a date as 2024-03-15T10:00:00.25" : "a number";
}

static _Noreturn void refuse_first_fault(lu_reader *reader, parsing *p) {
  const lu_layout *layout = &reader->table->layout;
  size_t index = 0;
  fault f = {0};
  while (parse_row(p, index, &f)) {
    index++;
  }

  lu_line line = reader->batch.lines[index];
  size_t found = lu_count_cells(line.chars, layout->dialect.separator);
  size_t filled = lu_take_census(line.chars, layout->dialect.separator).cells;
  if (found < layout->count || filled > layout->count) {
    found = filled > layout->count ? filled : found;
    lu_reject(reader, line.number, "%zu field%s found, %zu expected", found, found == 1 ? "" : "s",
              layout->count);
  }
  const lu_column *column = &layout->columns[f.column];
  lu_reject(reader, line.number, "%s in column %zu (%s) is not %s", lu_quoted(reader, f.cell),
            f.column + 1, lu_quoted(reader, lu_chars_of(column->name)),
            expectation(layout, column, f.cell));
}

// Copies a text out of the window, without its doubled quotes and control characters.
static double keep_text(lu_reader *reader, const char *text, size_t length) {
  lu_table *table = reader->table;
  if (reader->text_size + length + 1 > reader->text_capacity) {
    reader->text_capacity = 2 * (reader->text_size + length + 1);
    table->texts = lu_resize(reader, table->texts, reader->text_capacity, 1);
  }
  double cell = lu_text_cell(reader->text_size);
  for (size_t i = 0; i < length; i++) {
    if (text[i] != '\0') {
      table->texts[reader->text_size++] = text[i];
    }
    i += text[i] == '"' && i + 1 < length && text[i + 1] == '"';
  }
  table->texts[reader->text_size++] = '\0';
  return cell;
}

static void keep_texts(lu_reader *reader) {
  size_t width = reader->widths[LU_ROLE_OTHER];
  for (size_t row = reader->count; width > 0 && row < reader->count + reader->batch.count; row++) {
    size_t size_before = reader->text_size;
    double *cells = &reader->values[LU_ROLE_OTHER][row * width];
    for (size_t i = 0; i < width; i++) {
      uint64_t place = 0;
      if (lu_is_text_cell(cells[i], &place)) {
        cells[i] = keep_text(reader, reader->batch.window + (place >> LENGTH_BITS),
                             place & ((1 << LENGTH_BITS) - 1));
      }
    }
    if (reader->text_size - size_before > reader->table->most_text) {
      reader->table->most_text = reader->text_size - size_before;
    }
  }
}

static void make_room(lu_reader *reader) {
  size_t needed = reader->count + reader->batch.count;
  if (needed <= reader->capacity) {
    return;
  }
  // Growing copies the rows, so aim at all that the file's size promises, within reason.
  double done = reader->batch.bytes_read - (double)lu_length_of(reader->batch.unread);
  double growth = fmin(1.05 * reader->stream_size / done, MOST_GROWTH);
  reader->capacity = (size_t)((double)needed * fmax(growth, 1.5));
  reader->line_numbers =
      lu_resize(reader, reader->line_numbers, reader->capacity, sizeof *reader->line_numbers);
  if (lu_layout_has(&reader->table->layout, LU_ROLE_TIME)) {
    reader->times = lu_resize(reader, reader->times, reader->capacity, sizeof *reader->times);
  }
  for (size_t role = 0; role < LU_ROLE_COUNT; role++) {
    if (reader->widths[role] > 0) {
      reader->values[role] = lu_resize(reader, reader->values[role], reader->capacity,
                                       reader->widths[role] * sizeof(double));
    }
  }
}

// Leaves only rows in the batch.
static void drop_comments(lu_reader *reader, size_t first) {
  size_t kept = 0;
  for (size_t i = first; i < reader->batch.count; i++) {
    if (!reader->batch.lines[i].is_comment) {
      reader->batch.lines[kept++] = reader->batch.lines[i];
    }
  }
  reader->comments_among_rows += reader->batch.count - first - kept;
  reader->batch.count = kept;
}

void lu_read_rows(lu_reader *reader) {
  size_t first = reader->first_row;
  parsing p = {.reader = reader, .slots = LU_NEW(reader->arena, slot, reader->table->layout.count)};
  do {
    drop_comments(reader, first);
    make_room(reader);
    find_slots(&p);
    p.has_next = false;
    lu_parallel_for(reader->batch.count, CELLS_WORTH_A_THREAD / reader->table->layout.count + 1,
                    parse_rows, &p);
    if (p.has_fault) {
      refuse_first_fault(reader, &p);
    }
    if (p.may_have_text) {
      keep_texts(reader);
    }
    reader->count += reader->batch.count;
    first = 0;
  } while (lu_enter_batch(reader, p.has_next ? p.next : lu_cut_batch(reader)));
}
