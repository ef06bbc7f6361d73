// Exact time stamps: their arithmetic, and their text.
#ifndef LU_FORMATS_TIMES_H
#define LU_FORMATS_TIMES_H

#include "formats/cells.h"

#include <lusine/files.h>

#define LU_BILLION INT64_C(1000000000)
#define LU_YOCTOSECONDS_PER_NANOSECOND INT64_C(1000000000000000)

// The year 2255: a round number that 64 bits hold with room to spare.
#define LU_MAX_NANOSECONDS (9 * LU_BILLION * LU_BILLION)

// The nanoseconds of a row that has no time.
#define LU_NO_TIME INT64_MIN

enum {
  // Room for any stamp in any form.
  LU_TIME_SIZE = 64,
  LU_MOST_DECIMALS = 24,
};

// How a column spells its stamps.
typedef struct lu_clock {
  int exponent; // A number counts units of 10^exponent seconds, from -9 to 0.
  int decimals; // The fewest to write. More are written if the stamp has them.
  bool is_rounded_to_nanoseconds;

  bool is_dated;    // As in ISO 8601.
  char before_hour; // 'T' or a space.
  char zone;        // 'Z', '+' for an offset, or zero for none.
  int offset;       // Minutes ahead of UTC.
} lu_clock;

// The time between evenly spaced samples, fine enough that a billion of them do not drift.
typedef struct lu_period {
  int64_t nanoseconds;
  uint64_t fraction; // Of a nanosecond, in units of 2^-64.
} lu_period;

static inline bool lu_is_before(lu_time a, lu_time b) {
  return a.nanoseconds < b.nanoseconds ||
         (a.nanoseconds == b.nanoseconds && a.yoctoseconds < b.yoctoseconds);
}

// lu_seconds_between, with no call for the usual stamps.
static inline double lu_elapsed(lu_time from, lu_time to) {
  uint64_t nanoseconds = (uint64_t)to.nanoseconds - (uint64_t)from.nanoseconds;
  bool is_exact = to.nanoseconds >= from.nanoseconds && nanoseconds >> 53 == 0 &&
                  to.yoctoseconds == from.yoctoseconds;
  return is_exact ? (double)nanoseconds / 1e9 : lu_seconds_between(from, to);
}

// The length of `count` periods, to the nearest nanosecond.
static inline __int128 lu_periods(lu_period period, uint64_t count) {
  unsigned __int128 fractions = (unsigned __int128)count * period.fraction + (UINT64_C(1) << 63);
  return (__int128)count * period.nanoseconds + (__int128)(fractions >> 64);
}

// Reads a rate from 1e-9 to 1e9 Hz, written as a decimal or as a ratio such as 30000/1001.
lu_status lu_period_from_rate(const char *hertz, lu_period *period);

// Reads a number of units of 10^exponent seconds, or h:mm:ss. Fails if it is out of range.
bool lu_read_time(lu_chars cell, int exponent, char decimal_mark, lu_time *time);

// The quick way for digits, and perhaps a point and more, down to yoctoseconds. Returns their end,
// or NULL if the text does not start so. The text must be terminated.
const char *lu_scan_plain_time(const char *text, int exponent, lu_time *time);

// Reads a date, and says how it was spelled.
bool lu_read_date(lu_chars cell, lu_time *time, lu_clock *clock);

// Each returns the end of what it wrote.
char *lu_print_time(char *out, lu_time time, const lu_clock *clock, char decimal_mark);
char *lu_print_date(char *out, lu_time time, const lu_clock *clock);

// Writes the digits that follow the mark, of `nanoseconds` in `places` places and then of
// `yoctoseconds`. Zeros at the end are left out, beyond the first `fewest` digits.
char *lu_print_decimals(char *out, char mark, uint64_t nanoseconds, int places,
                        int64_t yoctoseconds, int fewest);

#endif
