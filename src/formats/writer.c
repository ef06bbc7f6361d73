// Rows become text in blocks, on all threads. Meanwhile one of them writes the round before.
#include "formats/writer.h"

#include "base/pool.h"

#include <errno.h>
#include <lusine/laws.h>
#include <lusine/rotation.h>
#include <stdlib.h>

enum {
  BLOCKS_PER_ROUND = 32,
  // Room for the longest rows. Usual ones fill about half of it.
  BLOCK_SIZE = 128 << 10,
  // A change of unit and back leaves the digits after these in doubt.
  SURE_DIGITS = 15,
};

typedef struct round_of_text {
  char *blocks;
  size_t lengths[BLOCKS_PER_ROUND];
} round_of_text;

struct lu_writer {
  const lu_table *table;
  const lu_layout *layout;
  FILE *stream;
  int error; // The errno of a failed write, which may have been another thread's.
  size_t block_rows;
  size_t block_size;
  round_of_text fresh;
  round_of_text waiting;

  // The rows of this round.
  size_t count;
  const lu_time *times;
  const double *values[LU_ROLE_COUNT];
  size_t widths[LU_ROLE_COUNT];
  double *converted; // Its matrices or angles.
  double last_angles[3];
};

static bool is_formula(const char *text) {
  const char *start = text + strspn(text, " \t\r\n");
  double number = 0;
  return *start && strchr("=+-@", *start) &&
         lu_read_number(lu_chars_of(start), 0, &number) == LU_CELL_TEXT;
}

// An apostrophe keeps a spreadsheet from running the text, and quotes keep it in one cell,
// whichever separator the spreadsheet expects.
static char *print_text(char *out, const char *text, char separator) {
  bool is_quoted = strpbrk(text, "\",;\t\r\n") || strchr(text, separator) ||
                   lu_is_comment(lu_chars_of(text)) || (!*text && separator == ' ');
  if (is_quoted) {
    *out++ = '"';
  }
  if (is_formula(text)) {
    *out++ = '\'';
  }
  for (const char *at = text; *at; at++) {
    if (*at == '"') {
      *out++ = '"';
    }
    *out++ = *at;
  }
  if (is_quoted) {
    *out++ = '"';
  }
  return out;
}

static char *print_number(char *out, double value, const lu_column *column, char decimal_mark) {
  if (isnan(value)) {
    return stpcpy(out, "nan");
  }
  // The shortest text of 100000 is 1e+05, which is no longer a count to other programs.
  if (column->role == LU_ROLE_OTHER && value >= 1 && value < 0x1p53 && value == floor(value)) {
    return lu_print_integer(out, (uint64_t)value);
  }
  char *end = column->scale == 1 ? lu_print_double(out, value)
                                 : lu_print_rounded(out, value / column->scale, SURE_DIGITS);
  char *point = decimal_mark == ',' ? memchr(out, '.', (size_t)(end - out)) : NULL;
  if (point) {
    *point = ',';
  }
  return end;
}

static char *print_cell(char *out, const lu_writer *writer, const lu_column *column, size_t row) {
  const lu_layout *layout = writer->layout;
  char decimal_mark =
      layout->dialect.decimal_mark == ',' && layout->dialect.separator != ',' ? ',' : '.';
  if (column->role == LU_ROLE_TIME) {
    return lu_print_time(out, writer->times[row], &layout->clock, decimal_mark);
  }
  if (column->role == LU_ROLE_NONE) {
    return stpcpy(out, "0");
  }
  double value = writer->values[column->role][row * writer->widths[column->role] + column->index];
  uint64_t place = 0;
  if (column->role == LU_ROLE_OTHER && lu_is_text_cell(value, &place)) {
    return print_text(out, writer->table->texts + place, layout->dialect.separator);
  }
  return print_number(out, value, column, decimal_mark);
}

static void print_block(lu_writer *writer, size_t block) {
  const lu_layout *layout = writer->layout;
  char *start = writer->fresh.blocks + block * writer->block_size;
  char *out = start;
  size_t first = block * writer->block_rows;
  for (size_t row = first; row < first + writer->block_rows && row < writer->count; row++) {
    for (size_t i = 0; i < layout->count; i++) {
      out = print_cell(out, writer, &layout->columns[i], row);
      *out++ = layout->dialect.separator;
    }
    out[-1] = '\n';
  }
  writer->fresh.lengths[block] = (size_t)(out - start);
}

static void send(lu_writer *writer, const char *text, size_t length) {
  if (writer->error == 0 && fwrite(text, 1, length, writer->stream) != length) {
    writer->error = errno;
  }
}

static void send_waiting(lu_writer *writer) {
  for (size_t block = 0; block < BLOCKS_PER_ROUND; block++) {
    send(writer, writer->waiting.blocks + block * writer->block_size,
         writer->waiting.lengths[block]);
    writer->waiting.lengths[block] = 0;
  }
}

static void do_tasks(void *writer, size_t begin, size_t end) {
  for (size_t task = begin; task < end; task++) {
    if (task == 0) {
      send_waiting(writer);
    } else {
      print_block(writer, task - 1);
    }
  }
}

static lu_status status_of(const lu_writer *writer) {
  if (writer->error == 0) {
    return LU_OK;
  }
  lu_status status = lu_fail(LU_SYSTEM_ERROR, "cannot write: %s", strerror(writer->error));
  errno = writer->error;
  return status;
}

// Adds whole turns, so that each angle is as near as it can be to the one before.
static void unwrap(lu_writer *writer) {
  for (size_t i = 0; i < 3 * writer->count; i++) {
    double *last = &writer->last_angles[i % 3];
    writer->converted[i] += 2 * M_PI * round((*last - writer->converted[i]) / (2 * M_PI));
    *last = writer->converted[i];
  }
}

static lu_status convert_orientations(lu_writer *writer) {
  const lu_layout *layout = writer->layout;
  const double *quaternions = writer->values[LU_ROLE_QUATERNION];
  if (lu_layout_has(layout, LU_ROLE_MATRIX)) {
    lu_to_matrix(writer->count, quaternions, writer->converted);
  } else if (lu_layout_has(layout, LU_ROLE_EULER)) {
    LU_TRY(lu_to_euler(layout->euler, false, writer->count, quaternions, writer->converted));
    if (layout->is_continuous) {
      unwrap(writer);
    }
  }
  return LU_OK;
}

static void take_round(lu_writer *writer, const lu_recording *rows, size_t first) {
  size_t most = BLOCKS_PER_ROUND * writer->block_rows;
  writer->count = rows->count - first < most ? rows->count - first : most;
  writer->times = rows->times ? rows->times + first : NULL;
  const double *sources[LU_ROLE_COUNT] = {
      [LU_ROLE_POSITION] = rows->positions,
      [LU_ROLE_QUATERNION] = rows->orientations,
      [LU_ROLE_RATE] = rows->rates,
      [LU_ROLE_OTHER] = rows->others,
  };
  for (size_t role = 0; role < LU_ROLE_COUNT; role++) {
    writer->values[role] =
        sources[role] ? sources[role] + first * writer->widths[role] : writer->converted;
  }
}

lu_status lu_write_rows(lu_writer *writer, const lu_recording *rows, lu_progress progress) {
  for (size_t first = 0; first < rows->count; first += writer->count) {
    take_round(writer, rows, first);
    LU_TRY(convert_orientations(writer));
    size_t blocks = (writer->count + writer->block_rows - 1) / writer->block_rows;
    lu_parallel_for(1 + blocks, blocks > 1 ? 1 : 2, do_tasks, writer);
    round_of_text emptied = writer->waiting;
    writer->waiting = writer->fresh;
    writer->fresh = emptied;
    LU_TRY(status_of(writer));

    double done = (double)(first + writer->count) / (double)rows->count;
    if (progress.report && !progress.report(progress.context, done)) {
      return lu_fail(LU_INTERRUPTED, "writing was interrupted");
    }
  }
  return LU_OK;
}

lu_status lu_writer_flush(lu_writer *writer) {
  send_waiting(writer);
  return status_of(writer);
}

static void write_header(lu_writer *writer) {
  const lu_layout *layout = writer->layout;
  send(writer, layout->header_mark, strlen(layout->header_mark));
  for (size_t i = 0; i < layout->count; i++) {
    char *end =
        print_text(writer->fresh.blocks, layout->columns[i].name, layout->dialect.separator);
    *end++ = i + 1 < layout->count ? layout->dialect.separator : '\n';
    send(writer, writer->fresh.blocks, (size_t)(end - writer->fresh.blocks));
  }
}

lu_status lu_writer_create(const lu_table *table, const lu_layout *layout, FILE *stream,
                           lu_writer **writer) {
  // A text may double with its quotes, which leaves the room of a number for what surrounds it.
  size_t row_size = 2 * table->most_text;
  for (size_t i = 0; i < layout->count; i++) {
    row_size += layout->columns[i].role == LU_ROLE_TIME ? LU_TIME_SIZE : LU_NUMBER_SIZE + 1;
  }

  lu_writer *w = calloc(1, sizeof *w);
  *writer = NULL;
  if (!w) {
    return lu_out_of_memory();
  }
  *w = (lu_writer){.table = table, .layout = layout, .stream = stream};
  w->block_size = row_size > BLOCK_SIZE ? row_size : BLOCK_SIZE;
  w->block_rows = w->block_size / row_size;
  w->widths[LU_ROLE_POSITION] = w->widths[LU_ROLE_EULER] = w->widths[LU_ROLE_RATE] = 3;
  w->widths[LU_ROLE_QUATERNION] = 4;
  w->widths[LU_ROLE_MATRIX] = 9;
  w->widths[LU_ROLE_OTHER] = table->recording.other_count;
  w->fresh.blocks = malloc(BLOCKS_PER_ROUND * w->block_size);
  w->waiting.blocks = malloc(BLOCKS_PER_ROUND * w->block_size);
  w->converted = malloc(BLOCKS_PER_ROUND * w->block_rows * sizeof(double[9]));
  if (!w->fresh.blocks || !w->waiting.blocks || !w->converted) {
    lu_writer_free(w);
    return lu_out_of_memory();
  }
  if (layout->header_mark) {
    write_header(w);
  }
  *writer = w;
  return LU_OK;
}

void lu_writer_free(lu_writer *writer) {
  if (writer) {
    free(writer->fresh.blocks);
    free(writer->waiting.blocks);
    free(writer->converted);
    free(writer);
  }
}
