// Cuts a stream into lines, through a window, so that the text of a long file is never held whole.
#include "formats/reader.h"

#include <errno.h>
#include <sys/stat.h>

enum {
  WINDOW_SIZE = 2 * LU_MAX_LINE_SIZE,
  // A quote that stays open for longer was never meant to open.
  LONGEST_QUOTED_TEXT = 4096,
};

static void refill(lu_reader *reader) {
  size_t kept = lu_length_of(reader->unread);
  memmove(reader->window, reader->unread.begin, kept);
  size_t added = fread(reader->window + kept, 1, WINDOW_SIZE - kept, reader->stream);
  if (ferror(reader->stream)) {
    lu_raise(reader->arena, LU_SYSTEM_ERROR, "cannot read %s: %s", reader->table->name,
             strerror(errno));
  }
  reader->window[kept + added] = '\0';
  reader->unread = (lu_chars){reader->window, reader->window + kept + added};
  reader->bytes_read += (double)added;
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
    if (lu_starts_with(reader->unread, foreign[i].start)) {
      lu_reject(reader, 0, "%s", foreign[i].cause);
    }
  }
  if (lu_starts_with(reader->unread, "\ufeff")) {
    reader->unread.begin += 3;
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

  reader->window = lu_resize(reader, NULL, WINDOW_SIZE + 1, 1);
  reader->lines = lu_resize(reader, NULL, LU_BATCH_LINES, sizeof *reader->lines);
  reader->unread = (lu_chars){reader->window, reader->window};
  refill(reader);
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

// False if the window does not hold the whole of the next line.
static bool take_line(lu_reader *reader) {
  lu_chars text = reader->unread;
  bool is_usual = lu_is_digit(*text.begin);
  lu_line line = {.number = reader->lines_read + 1, .is_comment = !is_usual && lu_is_comment(text)};
  uint32_t breaks = 1;
  line.chars = (lu_chars){text.begin, end_of_line(text, !line.is_comment, &breaks)};
  if (lu_length_of(line.chars) > LU_MAX_LINE_SIZE) {
    lu_reject(reader, line.number, "a line may have %d bytes at most: is this a text file?",
              LU_MAX_LINE_SIZE);
  }
  if (text.end - line.chars.end <= LONGEST_QUOTED_TEXT && !feof(reader->stream)) {
    return false;
  }
  if (line.number > LU_MAX_LINES) {
    lu_reject(reader, line.number, "a file may have %d lines at most", LU_MAX_LINES);
  }

  const char *end = line.chars.end;
  reader->unread.begin = end == text.end ? end : end + 1 + (end[0] == '\r' && end[1] == '\n');
  reader->lines_read += breaks;
  if (is_usual || !is_blank(line.chars)) {
    reader->lines[reader->line_count++] = line;
  }
  return true;
}

static void take_lines(lu_reader *reader) {
  while (reader->line_count < LU_BATCH_LINES && lu_length_of(reader->unread) > 0 &&
         take_line(reader)) {
  }
}

bool lu_next_lines(lu_reader *reader) {
  reader->line_count = 0;
  take_lines(reader);
  while (reader->line_count == 0 && !feof(reader->stream)) {
    refill(reader);
    take_lines(reader);
  }

  lu_progress progress = reader->def->progress;
  double done = reader->bytes_read - (double)lu_length_of(reader->unread);
  double fraction = reader->line_count == 0      ? 1
                    : done < reader->stream_size ? done / reader->stream_size
                                                 : 0;
  if (progress.report && !progress.report(progress.context, fraction)) {
    lu_raise(reader->arena, LU_INTERRUPTED, "reading %s was interrupted", reader->table->name);
  }
  return reader->line_count > 0;
}
