#include "formats/names.h"

#include "base/text.h"
#include "formats/cells.h"

#define DEGREE (M_PI / 180)

static const struct {
  lu_column_unit unit;
  const char *spellings;
} units[] = {
    {{LU_DURATION, "s", 1, 0}, "s sec secs second seconds"},
    {{LU_DURATION, "ms", 1e-3, -3}, "ms msec millis millisec millisecond milliseconds"},
    {{LU_DURATION, "100us", 1e-4, -4}, "100us"},
    {{LU_DURATION, "us", 1e-6, -6}, "us usec micros microsec microsecond microseconds"},
    {{LU_DURATION, "ns", 1e-9, -9}, "ns nsec nsecs nanos nanosec nanosecond nanoseconds"},
    {{LU_DURATION, "min", 60, 0}, "min minutes"},
    {{LU_DURATION, "h", 3600, 0}, "h hours"},
    {{LU_DURATION, "days", 86400, 0}, "days"},
    {{LU_LENGTH, "m", 1, 0}, "m meter meters metre metres"},
    {{LU_LENGTH, "cm", 1e-2, 0}, "cm centimeters centimetres"},
    {{LU_LENGTH, "mm", 1e-3, 0}, "mm millimeters millimetres"},
    {{LU_LENGTH, "km", 1e3, 0}, "km"},
    {{LU_ANGLE, "rad", 1, 0}, "rad radian radians"},
    {{LU_ANGLE, "deg", DEGREE, 0}, "deg degree degrees"},
    {{LU_ANGULAR_RATE, "rad/s", 1, 0},
     "rads rads1 radsec radps radpers radpersec radianss radianssec radianssecond "
     "radianspersecond"},
    {{LU_ANGULAR_RATE, "deg/s", DEGREE, 0},
     "degs degs1 degsec degps dps degpers degpersec degreess degreessec degreessecond "
     "degreespersecond"},
    {{LU_ANGULAR_RATE, "mrad/s", 1e-3, 0}, "mrads mrads1"},
    {{LU_ANGULAR_RATE, "mdeg/s", DEGREE / 1000, 0}, "mdps mdegs"},
    {{LU_ANGULAR_RATE, "deg/h", DEGREE / 3600, 0}, "degh deghr"},
    {{LU_ANGULAR_RATE, "rpm", 6 * DEGREE, 0}, "rpm"},
};

// Signs that headers use, in UTF-8 and then as Latin-1's single bytes.
static const struct {
  const char *sign;
  const char *letters;
} signs[] = {
    {"\u00b5", "u"}, {"\u03bc", "u"}, {"\u039c", "u"}, {"\u00b0", "deg"}, {"\u00ba", "deg"},
    {"\u03c9", "w"}, {"\u03a9", "w"}, {"\u00a0", "_"}, {"\u00b7", "_"},   {"\u207b", "_"},
    {"\u00b9", "1"}, {"\xb5", "u"},   {"\xb0", "deg"},
};

// Takes one sign or byte, and gives it as letters: "_" for whatever parts two words.
static const char *take_letters(lu_chars *text, char single[2]) {
  char c = *text->begin;
  for (size_t i = 0; (c & 0x80) && i < sizeof signs / sizeof *signs; i++) {
    size_t length = strlen(signs[i].sign);
    if (length <= lu_length_of(*text) && memcmp(text->begin, signs[i].sign, length) == 0) {
      text->begin += length;
      return signs[i].letters;
    }
  }
  text->begin++;
  single[0] = c >= 'A' && c <= 'Z' ? (char)(c + ('a' - 'A')) : c;
  single[1] = '\0';
  bool is_kept = (c & 0x80) || lu_is_digit(c) || (single[0] >= 'a' && single[0] <= 'z');
  return is_kept ? single : "_";
}

static lu_column_unit find_unit(lu_chars text) {
  char squashed[32];
  size_t length = 0;
  while (text.begin < text.end && length + 3 < sizeof squashed) {
    char single[2];
    for (const char *c = take_letters(&text, single); *c && *c != '_'; c++) {
      squashed[length++] = *c;
    }
  }
  squashed[length] = '\0';
  for (size_t i = 0; length > 0 && i < sizeof units / sizeof *units; i++) {
    // The search is only there to be quick.
    if (strstr(units[i].spellings, squashed) && lu_is_any_of(squashed, units[i].spellings)) {
      return units[i].unit;
    }
  }
  return (lu_column_unit){length > 0 ? LU_FOREIGN : LU_UNSTATED, "", 1, 0};
}

lu_column_unit lu_find_column_unit(const char *text) {
  return find_unit(lu_chars_of(text));
}

static bool is_known(lu_column_unit unit) {
  return unit.quantity != LU_UNSTATED && unit.quantity != LU_FOREIGN;
}

// The words of the name. What it has in brackets is its unit, unless that is an index.
static char *words_and_unit(lu_arena *arena, const char *name, lu_column_unit *unit) {
  char *words = LU_NEW(arena, char, 3 * strlen(name) + 1);
  size_t length = 0;
  lu_chars text = lu_chars_of(name);
  while (text.begin < text.end) {
    if (*text.begin == '(' || *text.begin == '[') {
      lu_chars inside = {text.begin + 1, text.begin + 1 + strcspn(text.begin + 1, "()[]")};
      bool is_index = strspn(inside.begin, "0123456789, ") == lu_length_of(inside) ||
                      lu_is_listed(inside, "x y z w");
      if (!is_index) {
        *unit = is_known(*unit) ? *unit : find_unit(inside);
        text.begin = inside.end;
        continue;
      }
    }
    char single[2];
    for (const char *c = take_letters(&text, single); *c; c++) {
      if (*c != '_' || (length > 0 && words[length - 1] != '_')) {
        words[length++] = *c;
      }
    }
  }
  if (length > 0 && words[length - 1] == '_') {
    words[length - 1] = '\0';
  }
  return words;
}

// Cuts off a unit that ends the words, as in "gyro_x_deg_s", "t/ms" or "TimeUS".
static lu_column_unit cut_unit(char *words) {
  for (char *at = strchr(words, '_'); at; at = strchr(at + 1, '_')) {
    lu_column_unit unit = lu_find_column_unit(at);
    if (is_known(unit)) {
      *at = '\0';
      return unit;
    }
  }
  static const char *const clocks[] = {"stamp", "elapsed", "time"};
  char *rest = words;
  for (size_t i = 0; i < sizeof clocks / sizeof *clocks; i++) {
    char *clock = strstr(rest, clocks[i]);
    rest = clock ? clock + strlen(clocks[i]) : rest;
  }
  lu_column_unit unit = lu_find_column_unit(rest);
  bool is_plural = rest > words && strcmp(rest, "s") == 0;
  if (unit.quantity == LU_DURATION && unit.scale <= 1 && !is_plural) {
    *rest = '\0';
    return unit;
  }
  return lu_find_column_unit("");
}

// A unit of one or two words anywhere, as in "gyro_rpm_x" and "time_ms_since_boot". Those that may
// be ordinary words, like "min" and "cm", do not count.
static lu_column_unit inner_unit(const lu_column_name *name) {
  for (const char *word = name->words; *word;) {
    const char *end = word + strcspn(word, "_");
    const char *next = end + (*end == '_');
    lu_column_unit unit = find_unit((lu_chars){word, next + strcspn(next, "_")});
    unit = is_known(unit) ? unit : find_unit((lu_chars){word, end});
    if (name->axis[0] ? unit.quantity == LU_ANGULAR_RATE || strcmp(unit.symbol, "mm") == 0
                      : unit.exponent < 0) {
      return unit;
    }
    word = next;
  }
  return name->unit;
}

// Makes the characters from `begin` to `end` the axis, and what surrounds them the stem.
static void cut_axis(lu_arena *arena, lu_column_name *name, const char *begin, const char *end) {
  name->axis[0] = *begin;
  name->axis[1] = end - begin > 1 ? end[-1] : '\0';
  const char *words = name->words;
  int before = (int)(begin - words) - (begin > words && begin[-1] == '_');
  name->stem = lu_format(arena, "%.*s%s", before, words, end + (before == 0 && *end == '_'));
}

static bool cut_named_axis(lu_arena *arena, lu_column_name *name) {
  static const struct {
    const char *ending;
    char axis;
    const char *stem;
  } named[] = {
      {"roll", 'x', "euler"},     {"pitch", 'y', "euler"},     {"yaw", 'z', "euler"},
      {"rollspeed", 'x', "gyro"}, {"pitchspeed", 'y', "gyro"}, {"yawspeed", 'z', "gyro"},
  };
  for (size_t i = 0; i < sizeof named / sizeof *named; i++) {
    int before = (int)strlen(name->words) - (int)strlen(named[i].ending);
    if (before >= 0 && strcmp(name->words + before, named[i].ending) == 0) {
      name->axis[0] = named[i].axis;
      name->stem = lu_format(arena, "%.*s%s", before, name->words, named[i].stem);
      return true;
    }
  }
  return false;
}

// The last word that is in the list, or none.
static lu_chars last_word_in(const char *words, const char *list) {
  lu_chars found = {0};
  while (*words) {
    lu_chars word = {words, words + strcspn(words, "_")};
    found = lu_is_listed(word, list) ? word : found;
    words = word.end + (*word.end == '_');
  }
  return found;
}

static void find_axis(lu_arena *arena, lu_column_name *name) {
  const char *words = name->words;
  const char *end = words + strlen(words);
  if (end == words || cut_named_axis(arena, name)) {
    return;
  }

  // The last word that is an axis by itself, as in "W Element" and "w_RS_S_x".
  lu_chars word = last_word_in(words, "x y z w xx xy xz yx yy yz zx zy zz");
  if (word.begin) {
    cut_axis(arena, name, word.begin, word.end);
    return;
  }

  // Else a well-known short name, as in "qx_est" and "wx_imu2".
  word = last_word_in(words, "qx qy qz qw wx wy wz gx gy gz px py pz tx ty tz");
  if (word.begin) {
    cut_axis(arena, name, word.end - 1, word.end);
    return;
  }

  // Else its ending, as in "gyroX", "q0", "r12" and "Mat[1][2]".
  const char *begin = end - 1;
  if (lu_is_digit(*begin) && begin > words) {
    const char *row = begin - 1 - (begin[-1] == '_');
    bool is_alone = begin[-1] != '_' || (row > words && row[-1] == '_');
    cut_axis(arena, name, lu_is_digit(*row) && is_alone ? row : begin, end);
  } else if (strchr("xyzw", *begin)) {
    cut_axis(arena, name, begin, end);
  }
}

lu_column_name lu_parse_column_name(lu_arena *arena, const char *text) {
  lu_column_name name = {.unit = lu_find_column_unit("")};
  char *words = words_and_unit(arena, text, &name.unit);
  if (name.unit.quantity == LU_UNSTATED) {
    name.unit = cut_unit(words);
  }
  name.words = words;
  name.stem = words;
  find_axis(arena, &name);
  if (name.unit.quantity == LU_UNSTATED) {
    name.unit = inner_unit(&name);
  }
  return name;
}

bool lu_is_any_of(const char *words, const char *list) {
  return lu_is_listed(lu_chars_of(words), list);
}

static bool has_word_that_is(bool listed, const char *words, const char *list) {
  while (*words) {
    const char *end = words + strcspn(words, "_");
    if (lu_is_listed((lu_chars){words, end}, list) == listed) {
      return true;
    }
    words = end + (*end == '_');
  }
  return false;
}

bool lu_has_word(const char *words, const char *list) {
  return has_word_that_is(true, words, list);
}

bool lu_has_only_words(const char *words, const char *list) {
  return !has_word_that_is(false, words, list);
}

bool lu_has_part(const char *words, const char *list) {
  while (*list) {
    size_t length = strcspn(list, " ");
    if (memmem(words, strlen(words), list, length)) {
      return true;
    }
    list += length + (list[length] == ' ');
  }
  return false;
}

int lu_clock_rank(const lu_column_name *name) {
  const char *words = name->words;
  bool is_duration = name->unit.quantity == LU_DURATION;
  if (lu_has_part(words, "relative delta offset diff zone")) {
    return 0;
  }
  if (strcmp(words, "t") == 0) {
    return 5;
  }
  // ROS: when the sample was taken, rather than when it arrived.
  if (lu_has_part(words, "header_stamp")) {
    return 4;
  }
  if (lu_is_any_of(words, "time times timestamp timestamps time_stamp stamp ts datetime")) {
    return 3;
  }
  if (lu_has_part(words, "time stamp elapsed epoch zeit temps tiempo") ||
      lu_has_word(words, "date utc")) {
    return 2;
  }
  return is_duration && (!words[0] || lu_has_word(words, "t")) ? 1 : 0;
}
