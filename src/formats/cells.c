#include "formats/cells.h"

enum {
  // printf's %f of the greatest double has 316 characters.
  LONGEST_NUMBER = 400
};

static char lower(char c) {
  return c >= 'A' && c <= 'Z' ? (char)(c + ('a' - 'A')) : c;
}

bool lu_is_listed(lu_chars word, const char *list) {
  while (*list) {
    const char *at = word.begin;
    for (; at < word.end && *list && *list != ' ' && lower(*at) == *list; at++) {
      list++;
    }
    if (at == word.end && (!*list || *list == ' ')) {
      return true;
    }
    while (*list && *list != ' ') {
      list++;
    }
    list += *list == ' ';
  }
  return false;
}

bool lu_starts_with(lu_chars text, const char *start) {
  return lu_length_of(text) >= strlen(start) && memcmp(text.begin, start, strlen(start)) == 0;
}

bool lu_is_comment(lu_chars line) {
  while (line.begin < line.end && lu_is_blank(*line.begin)) {
    line.begin++;
  }
  lu_chars word = {line.begin, line.begin + strcspn(line.begin, ",;\t \r\n")};
  if (lu_is_listed(word, "#n/a #div/0! #value! #ref! #num! #name?")) {
    return false; // A spreadsheet's error.
  }
  return lu_starts_with(line, "#") || lu_starts_with(line, "%") || lu_starts_with(line, "//") ||
         lu_starts_with(line, "```");
}

const char *lu_closing_quote(const char *opening, const char *end) {
  const char *quote = memchr(opening + 1, '"', (size_t)(end - opening - 1));
  while (quote && quote + 1 < end && quote[1] == '"') {
    quote = memchr(quote + 2, '"', (size_t)(end - quote - 2));
  }
  return quote;
}

static const char *skip_blanks(const char *at, const char *end, char except) {
  while (at < end && lu_is_blank(*at) && *at != except) {
    at++;
  }
  return at;
}

static const char *skip_word(const char *at, const char *end) {
  while (at < end && (*at > ' ' || !lu_is_blank(*at))) {
    at++;
  }
  return at;
}

static lu_chars trim(lu_chars chars) {
  chars.begin = skip_blanks(chars.begin, chars.end, 0);
  while (chars.end > chars.begin && lu_is_blank(chars.end[-1])) {
    chars.end--;
  }
  return chars;
}

lu_cells lu_cells_of(lu_chars line, char separator) {
  return (lu_cells){skip_blanks(line.begin, line.end, separator == '\t' ? '\t' : 0), line.end,
                    separator};
}

// A unit in brackets belongs to the name before it, and a time of day to its date.
static const char *end_of_blank_separated(const char *begin, const char *from, const char *end) {
  const char *stop = skip_word(from, end);
  const char *next = skip_blanks(stop, end, 0);
  if (next < end && (*next == '(' || *next == '[') && !lu_is_digit(stop[-1])) {
    const char *closing = memchr(next, *next == '(' ? ')' : ']', (size_t)(end - next));
    return skip_word(closing ? closing : end, end);
  }
  bool is_date = stop - begin == 10 && begin[4] == '-' && begin[7] == '-';
  return is_date && end - next > 2 && next[2] == ':' ? skip_word(next, end) : stop;
}

lu_chars lu_next_cell(lu_cells *cells) {
  const char *end = cells->end;
  const char *begin = skip_blanks(cells->at, end, cells->separator);
  const char *closing = begin < end && *begin == '"' ? lu_closing_quote(begin, end) : NULL;
  const char *from = closing ? closing : begin;

  const char *stop = NULL;
  if (cells->separator == ' ') {
    stop = end_of_blank_separated(begin, from, end);
    const char *next = skip_blanks(stop, end, 0);
    bool is_comment = end - next > 1 && next[0] == '#' && next[1] == ' ';
    cells->at = next == end || is_comment ? NULL : next;
  } else {
    stop = memchr(from, cells->separator, (size_t)(end - from));
    cells->at = stop ? stop + 1 : NULL;
  }

  lu_chars cell = trim((lu_chars){begin, stop ? stop : end});
  return closing && closing + 1 == cell.end ? trim((lu_chars){begin + 1, closing}) : cell;
}

size_t lu_count_cells(lu_chars line, char separator) {
  size_t count = 0;
  for (lu_cells cells = lu_cells_of(line, separator); cells.at; count++) {
    lu_next_cell(&cells);
  }
  return count;
}

bool lu_may_have_thousands(lu_chars cell, char decimal_mark) {
  cell.begin += cell.begin < cell.end && (*cell.begin == '-' || *cell.begin == '+');
  size_t length = lu_length_of(cell);
  return decimal_mark && length >= 5 && length <= 7 && *cell.begin != '0' &&
         cell.end[-4] == (decimal_mark == '.' ? ',' : '.');
}

lu_cell_kind lu_read_number(lu_chars cell, char decimal_mark, double *value) {
  *value = NAN;
  if (lu_length_of(cell) > LONGEST_NUMBER || lu_may_have_thousands(cell, decimal_mark)) {
    return LU_CELL_TEXT;
  }

  double number = 0;
  if (decimal_mark != ',' && lu_scan_double(cell.begin, cell.end, &number) == cell.end &&
      !isnan(number)) {
    *value = number;
    return LU_CELL_NUMBER;
  }

  char plain[LONGEST_NUMBER];
  size_t length = 0;
  const char *at = cell.begin;
  if (lu_length_of(cell) > 3 && memcmp(at, "\u2212", 3) == 0) {
    plain[length++] = '-';
    at += 3;
  } else if (lu_length_of(cell) > 1 && at[0] == '+' && at[1] != '-') {
    at++;
  }
  for (; at < cell.end; at++) {
    plain[length++] = *at == ',' && at + 1 < cell.end ? '.' : *at;
  }

  if (length > 0 && lu_scan_double(plain, plain + length, &number) == plain + length) {
    *value = isnan(number) ? NAN : number;
    return LU_CELL_NUMBER;
  }
  bool is_missing =
      length == 0 || lu_is_listed(cell, "na n/a #n/a nat null none - -- 1.#qnan -1.#qnan -1.#ind");
  return is_missing ? LU_CELL_MISSING : LU_CELL_TEXT;
}
