// A line's cells, and the numbers in them.
#ifndef LU_FORMATS_CELLS_H
#define LU_FORMATS_CELLS_H

#include "formats/charconv.h"

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

// Characters that are borrowed, and not terminated.
typedef struct lu_chars {
  const char *begin;
  const char *end;
} lu_chars;

typedef struct lu_dialect {
  char separator;    // A space stands for any run of spaces and tabs.
  char decimal_mark; // That of most numbers, or zero if they have none.
} lu_dialect;

// What is left of a line.
typedef struct lu_cells {
  const char *at; // NULL after the last cell.
  const char *end;
  char separator;
} lu_cells;

typedef enum lu_cell_kind {
  LU_CELL_NUMBER,
  LU_CELL_MISSING, // Empty, or a word such as "n/a".
  LU_CELL_TEXT,
} lu_cell_kind;

static inline bool lu_is_digit(char c) {
  return c >= '0' && c <= '9';
}

static inline bool lu_is_blank(char c) {
  return c == ' ' || c == '\t';
}

static inline size_t lu_length_of(lu_chars chars) {
  return (size_t)(chars.end - chars.begin);
}

static inline lu_chars lu_chars_of(const char *text) {
  return (lu_chars){text, text + strlen(text)};
}

static inline bool lu_holds(lu_chars chars, char c) {
  return memchr(chars.begin, c, lu_length_of(chars)) != NULL;
}

// Whether `word` is in `list`, which has spaces between its words. Letter case is ignored.
bool lu_is_listed(lu_chars word, const char *list);

bool lu_starts_with(lu_chars text, const char *start);

bool lu_is_comment(lu_chars line);

// The quote that closes the one at `opening`, or NULL if there is none.
const char *lu_closing_quote(const char *opening, const char *end);

lu_cells lu_cells_of(lu_chars line, char separator);

// The next cell, without the blanks and quotes around it. There must be one.
lu_chars lu_next_cell(lu_cells *cells);

// Empty ones included.
size_t lu_count_cells(lu_chars line, char separator);

// Whether the cell is like "1,234" where decimals follow a point, or "1.234" where they follow a
// comma. In any other number, either mark is a decimal mark.
bool lu_may_have_thousands(lu_chars cell, char decimal_mark);

// The value is NaN unless the cell is a number.
lu_cell_kind lu_read_number(lu_chars cell, char decimal_mark, double *value);

// Moves on if the cell plainly ends at `stop`.
static inline bool lu_end_cell_at(lu_cells *cells, const char *stop) {
  if (stop == cells->end) {
    cells->at = NULL;
    return true;
  }
  if (*stop != cells->separator) {
    return false;
  }
  // Signs come at random, so they get no branch of their own.
  int number_follows = (int)lu_is_digit(stop[1]) + (stop[1] == '-');
  if (__builtin_expect(!number_follows, false)) {
    if (cells->separator == ' ') {
      return false; // There may be more to skip.
    }
    stop += stop[1] == ' '; // As in "1, 2".
  }
  cells->at = stop + 1;
  return true;
}

// The quick way for the usual cell, a number with nothing around it. It leaves any other, and any
// that is not finite or may be an integer too long for a double.
static inline bool lu_take_plain_number(lu_cells *cells, double *value) {
  const char *stop = lu_scan_double(cells->at, cells->end, value);
  return stop && fabs(*value) < 0x1p53 && lu_end_cell_at(cells, stop);
}

#endif
