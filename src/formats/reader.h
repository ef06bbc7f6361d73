// The stages of reading a table. Each raises its failures through the table's arena.
#ifndef LU_FORMATS_READER_H
#define LU_FORMATS_READER_H

#include "base/text.h"
#include "formats/layout.h"
#include "formats/names.h"

#include <stdio.h>

enum {
  // The widest motion capture exports have a few thousand columns.
  LU_MAX_COLUMNS = 10000,
  LU_MAX_LINE_SIZE = 1 << 20,
  // A week at 1,000 Hz is 600 million.
  LU_MAX_LINES = 1000000000,
  // The lines that are taken at a time. The table must start within the first such batch.
  LU_BATCH_LINES = 16384,
  // The rows that decide the dialect, and what their columns hold.
  LU_SAMPLE_ROWS = 200,
};

// Tools whose files mean more than their headers say.
typedef enum lu_maker {
  LU_MAKER_UNKNOWN,
  LU_MAKER_TUM,
  LU_MAKER_KITTI,
  LU_MAKER_EUROC,
  LU_MAKER_ROS,
  LU_MAKER_PX4,
  LU_MAKER_SENSOR_LOGGER,
  LU_MAKER_XSENS,
  LU_MAKER_XSENS_DOT,
} lu_maker;

typedef struct lu_line {
  lu_chars chars;
  uint32_t number;
  bool is_comment;
} lu_line;

// Why no more lines can be taken.
typedef enum lu_obstacle {
  LU_NO_OBSTACLE,
  LU_UNREADABLE,
  LU_LONG_LINE,
  LU_MANY_LINES,
} lu_obstacle;

// Some lines that are not blank, and how far into the stream they lead.
typedef struct lu_batch {
  lu_line *lines;
  size_t count;
  char *window;
  lu_chars unread;
  double bytes_read;
  uint32_t lines_read;
  lu_obstacle obstacle;
  int error_number; // For LU_UNREADABLE.

  // Where the next batch goes. They are NULL if it must overwrite this one.
  lu_line *spare_lines;
  char *spare_window;
} lu_batch;

// Times that are worked out from other columns, once those are read.
typedef struct lu_derived_clock {
  bool is_used;
  const lu_column *ticks;       // NULL counts the rows.
  const lu_column *nanoseconds; // To add to them, or NULL.
  lu_period period;             // Of a tick.
  double wrap;                  // Where the ticks start again, or zero.
  bool starts_at_zero;
} lu_derived_clock;

typedef struct lu_reader {
  const lu_read_def *def;
  lu_table *table;
  lu_arena *arena;

  // lines.c
  FILE *stream;
  double stream_size; // Zero if it is unknown.
  lu_batch batch;

  // header.c
  size_t first_row;     // In the first batch.
  uint32_t header_line; // Or the first row's, without a header.
  const char *preamble; // All that stands above the rows.
  lu_column_name *names;
  size_t sample_rows;
  lu_chars *sample; // Their cells, row by row.

  // makers.c, clock.c and columns.c
  lu_maker maker;
  lu_derived_clock derived;
  bool may_be_in_degrees; // Its rates are those of a gyro, with no unit stated.
  lu_text findings;       // For the summary.

  // rows.c
  size_t count;
  size_t capacity;
  uint32_t *line_numbers;
  lu_time *times;
  double *values[LU_ROLE_COUNT];
  size_t widths[LU_ROLE_COUNT];
  size_t text_size;
  size_t text_capacity;
  size_t comments_among_rows;
} lu_reader;

// read.c

// lu_read from an open stream, which it leaves open. NULL opens the path.
lu_status lu_read_stream(const lu_read_def *def, FILE *stream, lu_recording **recording);

// Refuses the file. A `line` of zero blames the whole of it.
_Noreturn void lu_reject(lu_reader *reader, uint32_t line, const char *format, ...) LU_PRINTF(3);

void lu_add_note(lu_reader *reader, const char *format, ...) LU_PRINTF(2);

// Raises `status` with the message that it came with, unless it is LU_OK.
void lu_insist(lu_reader *reader, lu_status status);

// realloc, which raises if it fails.
void *lu_resize(lu_reader *reader, void *items, size_t count, size_t size);

// The text in quotes, cut short and without control characters, for a message.
const char *lu_quoted(lu_reader *reader, lu_chars text);

// lines.c

void lu_open_lines(lu_reader *reader);

// The batch after the reader's. It raises nothing, so if there are spare buffers, any thread may
// cut it while the reader's is parsed.
lu_batch lu_cut_batch(const lu_reader *reader);

// Makes it the reader's, or raises its obstacle. False at the end of the file.
bool lu_enter_batch(lu_reader *reader, lu_batch batch);

// dialect.c

// How many of a line's cells there are, and of what kind.
typedef struct lu_census {
  size_t cells; // Up to the last that is not empty.
  size_t values;
  size_t texts;
  size_t points; // The numbers with each decimal mark.
  size_t commas;
} lu_census;

lu_census lu_take_census(lu_chars line, char separator);

// Finds the separator, the decimal mark and the first full row. Gives the usual number of cells.
size_t lu_find_dialect(lu_reader *reader);

// header.c

// Makes the layout's columns, named if the file or the caller names them, and takes the sample.
void lu_find_header(lu_reader *reader, size_t width);

// R and pandas print the rows' numbers with no name over them, and then the times.
bool lu_starts_with_index(const lu_reader *reader);

void lu_name_column(lu_reader *reader, size_t column, const char *name);

// The first column whose name has the words of an item in `list`, or NULL.
lu_column *lu_column_called(const lu_reader *reader, const char *list);

// Adds the unit to a name that has none, unless it is SI. A copy of the file could not be read
// rightly without it.
void lu_state_unit(lu_reader *reader, size_t column, lu_column_unit unit);

static inline lu_chars lu_sample_cell(const lu_reader *reader, size_t row, size_t column) {
  return reader->sample[row * reader->table->layout.count + column];
}

// makers.c

// Recognises the tool that wrote the file, and names the columns that it leaves unnamed.
void lu_find_maker(lu_reader *reader);

const char *lu_maker_name(lu_maker maker);

// clock.c

void lu_find_clock(lu_reader *reader);

// ticks.c

// Fills in the times that no one column holds, and gives the layout a column for them.
void lu_derive_times(lu_reader *reader);

// columns.c

// Gives every column but the clock's its role.
void lu_find_roles(lu_reader *reader);

// rate_columns.c

bool lu_find_rates(lu_reader *reader, bool is_needed);

// Refuses a file that has no rates, if there is more to say than that.
void lu_explain_lack_of_rates(lu_reader *reader, bool has_orientations);

// rows.c

void lu_read_rows(lu_reader *reader);

static inline double *lu_row_of(const lu_reader *reader, lu_role role, size_t row) {
  return &reader->values[role][row * reader->widths[role]];
}

// quaternions.c

void lu_make_quaternions(lu_reader *reader);

// clean.c

// Trackers write NaN, nothing or zeros for an orientation that they have lost.
bool lu_is_lost(const lu_reader *reader, lu_role role, size_t row);

// Frees a role's values.
void lu_forget_role(lu_reader *reader, lu_role role);

void lu_clean_rows(lu_reader *reader);

#endif
