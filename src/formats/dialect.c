// Finds how a file separates its cells and writes its numbers, and where its rows start.
#include "formats/reader.h"

#include <stdlib.h>

static void count_cell(lu_census *census, lu_chars cell) {
  double number = 0;
  lu_time time;
  lu_clock clock;
  if (lu_read_number(cell, 0, &number) == LU_CELL_NUMBER) {
    census->values++;
    census->points += lu_holds(cell, '.');
    census->commas += lu_holds(cell, ',');
  } else if (lu_read_date(cell, &time, &clock) || lu_read_time(cell, 0, 0, &time)) {
    census->values++;
  } else {
    census->texts++;
  }
}

lu_census lu_take_census(lu_chars line, char separator) {
  lu_census census = {0};
  lu_cells cells = lu_cells_of(line, separator);
  for (size_t i = 1; cells.at; i++) {
    const char *begin = cells.at;
    double number = 0;
    if (lu_take_plain_number(&cells, &number)) {
      census.cells = i;
      census.values++;
      census.points += lu_holds((lu_chars){begin, cells.at ? cells.at : cells.end}, '.');
      continue;
    }
    lu_chars cell = lu_next_cell(&cells);
    if (lu_length_of(cell) > 0) {
      census.cells = i;
      count_cell(&census, cell);
    }
  }
  return census;
}

// Comments do not count towards the sample.
static size_t end_of_sample(const lu_reader *reader) {
  size_t end = 0;
  for (size_t wanted = LU_SAMPLE_ROWS; end < reader->batch.count && wanted > 0; end++) {
    wanted -= !reader->batch.lines[end].is_comment;
  }
  return end;
}

// The separator that frees the most values. Blanks also part the words of a text, and commas the
// halves of a number, so each must do better than those before it.
static char find_separator(lu_reader *reader, size_t end, lu_census **best_censuses) {
  lu_chars sample = {reader->batch.lines[0].chars.begin, reader->batch.lines[end - 1].chars.end};
  char best = ' ';
  size_t best_score = 0;
  for (const char *separator = "\t;|, "; *separator; separator++) {
    bool is_blank = *separator == ' ';
    if (!is_blank && !lu_holds(sample, *separator)) {
      continue;
    }
    lu_census *censuses = LU_NEW(reader->arena, lu_census, end);
    size_t score = 0;
    for (size_t i = 0; i < end; i++) {
      lu_line line = reader->batch.lines[i];
      if (!line.is_comment) {
        censuses[i] = lu_take_census(line.chars, *separator);
        score += censuses[i].values * (is_blank ? 2 : lu_holds(line.chars, *separator) ? 3 : 0);
      }
    }
    if (score > best_score || (is_blank && best_score == 0)) {
      best = *separator;
      best_score = score;
      *best_censuses = censuses;
    }
  }
  return best;
}

static char find_decimal_mark(const lu_census *censuses, size_t first, size_t end, char separator) {
  size_t points = 0;
  size_t commas = 0;
  for (size_t i = first; i < end; i++) {
    points += censuses[i].points;
    commas += censuses[i].commas;
  }
  if (commas > points) {
    return ',';
  }
  return points > 0 || separator == ',' ? '.' : 0;
}

static int by_size(const void *a, const void *b) {
  size_t left = *(const size_t *)a;
  size_t right = *(const size_t *)b;
  return (left > right) - (left < right);
}

// Nearly all rows are alike, and then there is nothing to sort.
static size_t ranked(size_t *counts, size_t count, size_t rank) {
  if (memcmp(counts, counts + 1, (count - 1) * sizeof *counts) != 0) {
    qsort(counts, count, sizeof *counts, by_size);
  }
  return counts[rank];
}

// What a row is like, judged by those lines that have at least half as many values as the fullest.
static lu_census usual_row(lu_reader *reader, const lu_census *censuses, size_t end) {
  size_t most = 0;
  for (size_t i = 0; i < end; i++) {
    most = censuses[i].values > most ? censuses[i].values : most;
  }
  if (most == 0) {
    lu_reject(reader, 0, "it has no rows of numbers");
  }

  size_t *cells = LU_NEW(reader->arena, size_t, end);
  size_t *values = LU_NEW(reader->arena, size_t, end);
  size_t *texts = LU_NEW(reader->arena, size_t, end);
  size_t count = 0;
  for (size_t i = 0; i < end; i++) {
    if (2 * censuses[i].values >= most) {
      cells[count] = censuses[i].cells;
      values[count] = censuses[i].values;
      texts[count++] = censuses[i].texts;
    }
  }
  // Where there are few lines, one of them may be a title with a number in it.
  return (lu_census){.cells = ranked(cells, count, count / 2),
                     .values = ranked(values, count, count / 2),
                     .texts = ranked(texts, count, (count - 1) / 2)};
}

// A title may have numbers in it, and a row may have a mistake.
static bool is_like(lu_census line, lu_census usual) {
  return 2 * line.values > usual.values && 2 * line.texts < 2 * usual.texts + line.values;
}

// The first line like the usual row, unless it is only roughly so and a line of names comes later.
static size_t first_full_row(const lu_census *censuses, size_t end, lu_census usual) {
  size_t first = end;
  for (size_t i = 0; i < end; i++) {
    if (censuses[i].values == 0 && 2 * censuses[i].texts > usual.cells) {
      first = end;
    } else if (first == end && is_like(censuses[i], usual)) {
      first = i;
    }
    if (first < end && censuses[i].cells == usual.cells && censuses[i].values >= usual.values) {
      break;
    }
  }
  return first;
}

size_t lu_find_dialect(lu_reader *reader) {
  size_t end = end_of_sample(reader);
  lu_census *censuses = NULL;
  char separator = find_separator(reader, end, &censuses);
  lu_census usual = usual_row(reader, censuses, end);
  reader->first_row = first_full_row(censuses, end, usual);
  if (reader->first_row == end) {
    lu_reject(reader, 0, "its lines are too unlike each other to be a table");
  }
  reader->table->layout.dialect =
      (lu_dialect){separator, find_decimal_mark(censuses, reader->first_row, end, separator)};
  return usual.cells;
}
