// Cuts a stream into lines, through a window, so that the text of a long file is never held whole.
#include "formats/reader.h"

#include <errno.h>
#include <sys/stat.h>

enum {
  WINDOW_SIZE = 2 * LU_MAX_LINE_SIZE,
  // After the first filling. It fits beside the longest line.
  REFILL_SIZE = WINDOW_SIZE / 4,
  // A quote that stays open for longer was never meant to open.
  LONGEST_QUOTED_TEXT = 4096,
};

// Moves what is unread to the start of the window, and adds to it.
static void refill(lu_batch *batch, FILE *stream, size_t size) {
  size_t kept = lu_length_of(batch->unread);
  memmove(batch->window, batch->unread.begin, kept);
  size_t added = fread(batch->window + kept, 1, size, stream);
  if (ferror(stream)) {
    batch->obstacle = LU_UNREADABLE;
    batch->error_number = errno;
  }
  batch->window[kept + added] = '\0';
  batch->unread = (lu_chars){batch->window, batch->window + kept + added};
  batch->bytes_read += (double)added;
}

static void check_encoding(lu_reader *reader) {
  static const struct {
    const char *start;
    const char *cause;
  } foreign[] = {
      {"\xff\xfe", "its text is UTF-16: save it as UTF-8"},
      {"\xfe\xff", "its text is UTF-16: save it as UTF-8"},
      {"\x1f\x8b", "it is compressed: unpack it with zcat, and read '-'"},
      {"PK\x03\x04", "it is a zip archive or a workbook: unpack it, or save it as CSV"},
      {"ULog\x01", "it is a binary PX4 log: convert it with ulog2csv"},
      {"#ROSBAG", "it is a ROS bag: export a topic with rostopic echo -p"},
  };
  for (size_t i = 0; i < sizeof foreign / sizeof *foreign; i++) {
    if (lu_starts_with(reader->batch.unread, foreign[i].start)) {
      lu_reject(reader, 0, "%s", foreign[i].cause);
    }
  }
  if (lu_starts_with(reader->batch.unread, "\ufeff")) {
    reader->batch.unread.begin += 3;
  }
}

void lu_open_lines(lu_reader *reader) {
  if (!reader->stream) {
    reader->stream = strcmp(reader->def->path, "-") == 0 ? stdin : fopen(reader->def->path, "rbe");
  }
  if (!reader->stream) {
    lu_raise(reader->arena, errno == ENOMEM ? LU_NO_MEMORY : LU_SYSTEM_ERROR, "cannot open %s: %s",
             reader->def->path, strerror(errno));
  }
  struct stat status;
  if (fstat(fileno(reader->stream), &status) == 0 && S_ISREG(status.st_mode)) {
    reader->stream_size = (double)status.st_size;
  }

  lu_batch *batch = &reader->batch;
  batch->window = lu_resize(reader, NULL, WINDOW_SIZE + 1, 1);
  batch->lines = lu_resize(reader, NULL, LU_BATCH_LINES, sizeof *batch->lines);
  // Not for a pipe, since no signal would interrupt a worker that waits for one.
  if (reader->stream_size > WINDOW_SIZE && lu_threads() > 1) {
    batch->spare_window = lu_resize(reader, NULL, WINDOW_SIZE + 1, 1);
    batch->spare_lines = lu_resize(reader, NULL, LU_BATCH_LINES, sizeof *batch->lines);
  }
  batch->unread = (lu_chars){batch->window, batch->window};
  refill(batch, reader->stream, WINDOW_SIZE);
  check_encoding(reader);
}

// Spreadsheets write an empty row as its separators, and DOS ended a file with ^Z.
static bool is_blank(lu_chars line) {
  return strspn(line.begin, " \t,;|\"\x1a") >= lu_length_of(line);
}

// Skips a quoted cell that starts at `quote`, and counts the line breaks in it.
static const char *skip_quoted(lu_chars text, const char *quote, uint32_t *breaks) {
  bool starts_cell = quote == text.begin || strchr(",;|\t ", quote[-1]);
  const char *limit =
      text.end - quote > LONGEST_QUOTED_TEXT ? quote + LONGEST_QUOTED_TEXT : text.end;
  const char *closing = starts_cell ? lu_closing_quote(quote, limit) : NULL;
  if (!closing || !strchr(",;|\t \r\n", closing[1])) {
    return quote + 1;
  }
  for (const char *at = quote; at < closing; at++) {
    *breaks += *at == '\n';
  }
  return closing + 1;
}

static const char *end_of_line(lu_chars text, bool heeds_quotes, uint32_t *breaks) {
  const char *at = text.begin + strcspn(text.begin, "\n\r\"");
  while (at < text.end && *at != '\n' && *at != '\r') {
    at = *at == '"' && heeds_quotes ? skip_quoted(text, at, breaks) : at + 1;
    at += strcspn(at, "\n\r\"");
  }
  return at;
}

// False at an obstacle, or if the window does not hold the whole of the next line.
static bool take_line(lu_batch *batch, bool is_all_read) {
  lu_chars text = batch->unread;
  bool is_usual = lu_is_digit(*text.begin);
  lu_line line = {.number = batch->lines_read + 1, .is_comment = !is_usual && lu_is_comment(text)};
  uint32_t breaks = 1;
  line.chars = (lu_chars){text.begin, end_of_line(text, !line.is_comment, &breaks)};
  if (lu_length_of(line.chars) > LU_MAX_LINE_SIZE || line.number > LU_MAX_LINES) {
    batch->obstacle = line.number > LU_MAX_LINES ? LU_MANY_LINES : LU_LONG_LINE;
    return false;
  }
  if (text.end - line.chars.end <= LONGEST_QUOTED_TEXT && !is_all_read) {
    return false;
  }

  const char *end = line.chars.end;
  batch->unread.begin = end == text.end ? end : end + 1 + (end[0] == '\r' && end[1] == '\n');
  batch->lines_read += breaks;
  if (is_usual || !is_blank(line.chars)) {
    batch->lines[batch->count++] = line;
  }
  return true;
}

lu_batch lu_cut_batch(const lu_reader *reader) {
  const lu_batch *last = &reader->batch;
  lu_batch batch = *last;
  batch.count = 0;
  if (last->spare_lines) {
    batch.lines = last->spare_lines;
    batch.spare_lines = last->lines;
  }
  while (!batch.obstacle) {
    bool is_all_read = feof(reader->stream);
    while (batch.count < LU_BATCH_LINES && lu_length_of(batch.unread) > 0 &&
           take_line(&batch, is_all_read)) {
    }
    if (batch.count > 0 || batch.obstacle || is_all_read) {
      break;
    }
    if (last->spare_window) {
      batch.window = last->spare_window;
      batch.spare_window = last->window;
    }
    refill(&batch, reader->stream, REFILL_SIZE);
  }
  return batch;
}

static void raise_obstacle(lu_reader *reader, const lu_batch *batch) {
  switch (batch->obstacle) {
  case LU_UNREADABLE:
    lu_raise(reader->arena, LU_SYSTEM_ERROR, "cannot read %s: %s", reader->table->name,
             strerror(batch->error_number));
  case LU_LONG_LINE:
    lu_reject(reader, batch->lines_read + 1,
              "a line may have %d bytes at most: is this a text file?", LU_MAX_LINE_SIZE);
  case LU_MANY_LINES:
    lu_reject(reader, batch->lines_read + 1, "a file may have %d lines at most", LU_MAX_LINES);
  case LU_NO_OBSTACLE:
    break;
  }
}

bool lu_enter_batch(lu_reader *reader, lu_batch batch) {
  reader->batch = batch;
  raise_obstacle(reader, &batch);

  lu_progress progress = reader->def->progress;
  double done = batch.bytes_read - (double)lu_length_of(batch.unread);
  double fraction = batch.count == 0             ? 1
                    : done < reader->stream_size ? done / reader->stream_size
                                                 : 0;
  if (progress.report && !progress.report(progress.context, fraction)) {
    lu_raise(reader->arena, LU_INTERRUPTED, "reading %s was interrupted", reader->table->name);
  }
  return batch.count > 0;
}
