// Stamps as ISO 8601 writes them. Years here start in March, which puts the leap day last.
#include "formats/times.h"

enum {
  SECONDS_PER_DAY = 86400,
  // From 1 March of the year 0 to 1 January 1970.
  DAYS_BEFORE_1970 = 719468,
};

typedef struct date {
  int year;
  int month;
  int day;
} date;

static int days_before_year(int year) {
  return 365 * year + year / 4 - year / 100 + year / 400;
}

// Each five months from March on have 153 days.
static int days_before_month(int month) {
  return (153 * month + 2) / 5;
}

static int day_number(date d) {
  int month = (d.month + 9) % 12;
  int year = d.year - (d.month < 3);
  return days_before_year(year) + days_before_month(month) + d.day - 1 - DAYS_BEFORE_1970;
}

static date date_of(int number) {
  int days = number + DAYS_BEFORE_1970;
  int year = (int)(days / 365.2425) + 1;
  while (days_before_year(year) > days) {
    year--;
  }
  days -= days_before_year(year);
  int month = (5 * days + 2) / 153;
  return (date){year + (month >= 10), (month + 2) % 12 + 1, days - days_before_month(month) + 1};
}

// Takes the next character if it is one of `choices`.
static char take(lu_chars *text, const char *choices) {
  return text->begin < text->end && *text->begin && strchr(choices, *text->begin) ? *text->begin++
                                                                                  : 0;
}

// Takes so many digits, or gives -1.
static int take_number(lu_chars *text, int digits) {
  int value = 0;
  for (int i = 0; i < digits; i++) {
    if (text->begin == text->end || !lu_is_digit(*text->begin)) {
      return -1;
    }
    value = 10 * value + (*text->begin++ - '0');
  }
  return value;
}

// YYYY "-" MM "-" DD, with slashes or points too, or YYYYMMDD before a "T"
static bool take_day(lu_chars *text, int *number) {
  date d = {.year = take_number(text, 4)};
  char between = take(text, "-/.");
  d.month = take_number(text, 2);
  bool is_even = take(text, "-/.") == between;
  d.day = take_number(text, 2);
  bool is_marked = between || (text->begin < text->end && *text->begin == 'T');
  if (!is_even || !is_marked || d.year < 1 || d.month < 1 || d.month > 12 || d.day < 1) {
    return false;
  }
  *number = day_number(d);
  return date_of(*number).day == d.day;
}

// hh [":"] mm [[":"] ss [mark digits]]
static bool take_time_of_day(lu_chars *text, lu_time *time, int *decimals) {
  int hour = take_number(text, 2);
  take(text, ":");
  int minute = take_number(text, 2);
  take(text, ":");
  const char *seconds = text->begin;
  while (take(text, "0123456789.,")) {
  }
  int length = (int)(text->begin - seconds);
  *decimals = length > 3 ? length - 3 : 0;
  if (length > 0 && !lu_read_time((lu_chars){seconds, text->begin}, 0, 0, time)) {
    return false;
  }
  bool is_valid =
      hour >= 0 && hour < 24 && minute >= 0 && minute < 60 && time->nanoseconds < 60 * LU_BILLION;
  time->nanoseconds += (60 * hour + minute) * 60 * LU_BILLION;
  return is_valid;
}

// "Z" | "UTC" | ("+" | "-") hh [[":"] mm]
static bool read_zone(lu_chars text, lu_clock *clock) {
  take(&text, " ");
  if (lu_is_listed(text, "z utc")) {
    clock->zone = 'Z';
    return true;
  }
  char sign = take(&text, "+-");
  if (sign) {
    int hours = take_number(&text, 2);
    take(&text, ":");
    int minutes = text.begin < text.end ? take_number(&text, 2) : 0;
    if (hours < 0 || hours > 23 || minutes < 0 || minutes > 59) {
      return false;
    }
    clock->zone = '+';
    clock->offset = (sign == '-' ? -1 : 1) * (60 * hours + minutes);
  }
  return text.begin == text.end;
}

bool lu_read_date(lu_chars cell, lu_time *time, lu_clock *clock) {
  *time = (lu_time){0};
  *clock = (lu_clock){.is_dated = true, .before_hour = 'T'};
  int day = 0;
  if (!take_day(&cell, &day)) {
    return false;
  }
  if (cell.begin < cell.end) {
    char before_hour = take(&cell, "Tt ");
    clock->before_hour = before_hour == ' ' ? ' ' : 'T';
    if (!before_hour || !take_time_of_day(&cell, time, &clock->decimals) ||
        !read_zone(cell, clock)) {
      return false;
    }
  }

  int64_t seconds = (int64_t)day * SECONDS_PER_DAY - 60 * clock->offset;
  int64_t limit = LU_MAX_NANOSECONDS / LU_BILLION - SECONDS_PER_DAY;
  if (seconds < -limit || seconds > limit) {
    return false;
  }
  time->nanoseconds += seconds * LU_BILLION;
  return true;
}

static char *print_pair(char *out, char before, int value) {
  *out++ = before;
  *out++ = (char)('0' + value / 10);
  *out++ = (char)('0' + value % 10);
  return out;
}

char *lu_print_date(char *out, lu_time time, const lu_clock *clock) {
  int64_t day_length = SECONDS_PER_DAY * LU_BILLION;
  int64_t local = time.nanoseconds + clock->offset * 60 * LU_BILLION;
  int64_t day = local / day_length - (local % day_length < 0);
  int64_t within = local - day * day_length;
  int second = (int)(within / LU_BILLION);
  date d = date_of((int)day);

  out = lu_print_integer(out, (uint64_t)d.year);
  out = print_pair(out, '-', d.month);
  out = print_pair(out, '-', d.day);
  out = print_pair(out, clock->before_hour, second / 3600);
  out = print_pair(out, ':', second / 60 % 60);
  out = print_pair(out, ':', second % 60);
  out = lu_print_decimals(out, '.', (uint64_t)(within % LU_BILLION), 9, time.yoctoseconds,
                          clock->decimals);
  if (clock->zone == 'Z') {
    *out++ = 'Z';
  } else if (clock->zone) {
    int minutes = clock->offset < 0 ? -clock->offset : clock->offset;
    out = print_pair(out, clock->offset < 0 ? '-' : '+', minutes / 60);
    out = print_pair(out, ':', minutes % 60);
  }
  return out;
}
