#include "formats/times.h"

#include "base/error.h"

enum {
  YOCTO_PLACES = 15,
  // More digits than a stamp can use, and a greater power of ten.
  MOST_DIGITS = 64,
  LARGEST_POWER = 999,
};

static const uint64_t powers_of_ten[] = {1,
                                         10,
                                         100,
                                         1000,
                                         10000,
                                         100000,
                                         1000000,
                                         10000000,
                                         100000000,
                                         1000000000,
                                         10000000000,
                                         100000000000,
                                         1000000000000,
                                         10000000000000,
                                         100000000000000,
                                         1000000000000000};

double lu_seconds_between(lu_time from, lu_time to) {
  if (lu_is_before(to, from)) {
    return -lu_seconds_between(to, from);
  }
  uint64_t nanoseconds = (uint64_t)to.nanoseconds - (uint64_t)from.nanoseconds;
  int64_t yoctoseconds = to.yoctoseconds - from.yoctoseconds;
  if (yoctoseconds == 0 && nanoseconds < UINT64_C(1) << 53) {
    return (double)nanoseconds / 1e9;
  }

  // A rough quotient, corrected by its exact remainder.
  if (yoctoseconds < 0) {
    nanoseconds--;
    yoctoseconds += LU_YOCTOSECONDS_PER_NANOSECOND;
  }
  uint64_t low = nanoseconds >> 53 ? nanoseconds & 0x7ff : 0;
  double high = (double)(nanoseconds - low);
  double rough = high / 1e9;
  double remainder = fma(-rough, 1e9, high) + (double)low + (double)yoctoseconds / 1e15;
  return rough + remainder / 1e9;
}

// A number's significant digits. Its value is 0.DIGITS times 10^point.
typedef struct decimal {
  char digits[MOST_DIGITS];
  int count;
  int point;
} decimal;

static const char *scan_digits(const char *at, const char *end, decimal *d) {
  bool has_digit = false;
  bool has_mark = false;
  for (; at < end; at++) {
    if (lu_is_digit(*at)) {
      has_digit = true;
      bool is_leading_zero = *at == '0' && d->count == 0;
      d->point += is_leading_zero ? -has_mark : !has_mark;
      if (!is_leading_zero && d->count < MOST_DIGITS) {
        d->digits[d->count++] = (char)(*at - '0');
      }
    } else if (!has_mark && (*at == '.' || *at == ',')) {
      has_mark = true;
    } else {
      break;
    }
  }
  return has_digit ? at : NULL;
}

// ("e" | "E") ["+" | "-"] digits
static bool scan_power(const char *at, const char *end, decimal *d) {
  if (*at != 'e' && *at != 'E') {
    return false;
  }
  at++;
  int sign = at < end && *at == '-' ? -1 : 1;
  at += at < end && (*at == '-' || *at == '+');
  const char *first = at;
  int power = 0;
  for (; at < end && lu_is_digit(*at) && power <= LARGEST_POWER; at++) {
    power = 10 * power + (*at - '0');
  }
  d->point += sign * power;
  return at == end && at > first;
}

static uint64_t digits_between(const decimal *d, int first, int last) {
  uint64_t value = 0;
  for (int i = first; i < last; i++) {
    value = 10 * value + (uint64_t)(i >= 0 && i < d->count ? d->digits[i] : 0);
  }
  return value;
}

static bool read_decimal(lu_chars cell, int exponent, lu_time *time) {
  decimal d;
  d.count = 0;
  d.point = exponent + 9;
  const char *stop = scan_digits(cell.begin, cell.end, &d);
  if (!stop || (stop < cell.end && !scan_power(stop, cell.end, &d))) {
    return false;
  }
  if (d.count == 0) {
    *time = (lu_time){0};
    return true;
  }

  uint64_t nanoseconds = d.point > 19 ? UINT64_MAX : digits_between(&d, 0, d.point);
  time->nanoseconds = (int64_t)nanoseconds;
  time->yoctoseconds =
      d.count > d.point ? (int64_t)digits_between(&d, d.point, d.point + YOCTO_PLACES) : 0;
  return nanoseconds <= LU_MAX_NANOSECONDS;
}

// Appends as many digits as there are places. Zeros stand in for those that the text lacks.
static inline uint64_t append_places(uint64_t value, const char **text, int places) {
  const char *at = *text;
  for (; places > 0 && lu_is_digit(*at); at++, places--) {
    value = 10 * value + (uint64_t)(*at - '0');
  }
  *text = at;
  return value * powers_of_ten[places];
}

const char *lu_scan_plain_time(const char *text, int exponent, lu_time *time) {
  uint64_t whole = 0;
  const char *at = text;
  for (; lu_is_digit(*at); at++) {
    whole = 10 * whole + (uint64_t)(*at - '0');
  }
  if (at == text || at - text + 9 + exponent > 19) {
    return NULL;
  }
  at += *at == '.';
  uint64_t nanoseconds = append_places(whole, &at, 9 + exponent);
  *time = (lu_time){(int64_t)nanoseconds, (int64_t)append_places(0, &at, YOCTO_PLACES)};
  return nanoseconds <= LU_MAX_NANOSECONDS ? at : NULL;
}

// hours ":" minutes ":" seconds
static bool read_hours(lu_chars cell, lu_time *time) {
  const char *at = cell.begin;
  int64_t hours = 0;
  for (; at < cell.end && lu_is_digit(*at) && hours < 100000; at++) {
    hours = 10 * hours + (*at - '0');
  }
  bool has_shape = at > cell.begin && cell.end - at >= 6 && at[0] == ':' && lu_is_digit(at[1]) &&
                   at[1] < '6' && lu_is_digit(at[2]) && at[3] == ':';
  if (!has_shape || !read_decimal((lu_chars){at + 4, cell.end}, 0, time) ||
      time->nanoseconds >= 60 * LU_BILLION) {
    return false;
  }
  time->nanoseconds += (60 * hours + 10 * (at[1] - '0') + (at[2] - '0')) * 60 * LU_BILLION;
  return true;
}

static lu_time negate(lu_time time) {
  if (time.yoctoseconds == 0) {
    return (lu_time){-time.nanoseconds, 0};
  }
  return (lu_time){-time.nanoseconds - 1, LU_YOCTOSECONDS_PER_NANOSECOND - time.yoctoseconds};
}

bool lu_read_time(lu_chars cell, int exponent, char decimal_mark, lu_time *time) {
  bool is_negative = cell.begin < cell.end && *cell.begin == '-';
  cell.begin += is_negative || (cell.begin < cell.end && *cell.begin == '+');
  if (lu_may_have_thousands(cell, decimal_mark) ||
      (!read_decimal(cell, exponent, time) && !read_hours(cell, time))) {
    return false;
  }
  if (is_negative) {
    *time = negate(*time);
  }
  return true;
}

lu_status lu_period_from_rate(const char *hertz, lu_period *period) {
  lu_chars text = lu_chars_of(hertz);
  const char *slash = strchr(hertz, '/');
  lu_time cycles = {0};
  lu_time seconds = {.nanoseconds = 1};
  bool is_read = lu_read_time((lu_chars){hertz, slash ? slash : text.end}, 0, '.', &cycles) &&
                 (!slash || lu_read_time((lu_chars){slash + 1, text.end}, -9, '.', &seconds));
  int64_t divisor = seconds.nanoseconds;
  bool is_in_range = divisor >= 1 && divisor <= LU_BILLION && seconds.yoctoseconds == 0 &&
                     cycles.nanoseconds >= divisor && cycles.nanoseconds <= LU_BILLION * LU_BILLION;
  if (!is_read || !is_in_range) {
    return lu_fail(LU_BAD_INPUT, "a rate is a number of hertz from 1e-9 to 1e9, not '%s'", hertz);
  }

  // Long division, of the nanoseconds in `divisor` seconds by the cycles in them.
  unsigned __int128 billion = LU_BILLION;
  unsigned __int128 attocycles =
      (uint64_t)cycles.nanoseconds * billion + (uint64_t)cycles.yoctoseconds / 1000000;
  unsigned __int128 dividend = billion * billion * billion * (uint64_t)divisor;
  unsigned __int128 upper = (dividend % attocycles) << 32;
  unsigned __int128 lower = (upper % attocycles) << 32;
  period->nanoseconds = (int64_t)(dividend / attocycles);
  period->fraction = (uint64_t)(upper / attocycles) << 32 | (uint64_t)(lower / attocycles);
  return LU_OK;
}

char *lu_print_decimals(char *out, char mark, uint64_t nanoseconds, int places,
                        int64_t yoctoseconds, int fewest) {
  // A leading 1 keeps the zeros after it, and then gives way.
  char *end = lu_print_integer(out, powers_of_ten[places] + nanoseconds);
  *out = mark;
  if (yoctoseconds != 0 || fewest > places) {
    char last = end[-1];
    char *joint = end - 1;
    end = lu_print_integer(joint, (uint64_t)(LU_YOCTOSECONDS_PER_NANOSECOND + yoctoseconds));
    *joint = last;
  }
  while (end > out + 1 + fewest && end[-1] == '0') {
    end--;
  }
  return end == out + 1 ? out : end;
}

char *lu_print_time(char *out, lu_time time, const lu_clock *clock, char decimal_mark) {
  if (clock->is_dated) {
    return lu_print_date(out, time, clock);
  }
  if (clock->is_rounded_to_nanoseconds) {
    bool rounds_up = 2 * time.yoctoseconds >= LU_YOCTOSECONDS_PER_NANOSECOND;
    time = (lu_time){time.nanoseconds + rounds_up, 0};
  }
  if (time.nanoseconds < 0) {
    *out++ = '-';
    time = negate(time);
  }
  int places = 9 + clock->exponent;
  uint64_t unit = powers_of_ten[places];
  out = lu_print_integer(out, (uint64_t)time.nanoseconds / unit);
  return lu_print_decimals(out, decimal_mark, (uint64_t)time.nanoseconds % unit, places,
                           time.yoctoseconds, clock->decimals);
}
