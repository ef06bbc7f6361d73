// What a column's name says by itself: a stem, an axis and a unit.
#ifndef LU_FORMATS_NAMES_H
#define LU_FORMATS_NAMES_H

#include "base/arena.h"

typedef enum lu_quantity {
  LU_UNSTATED,
  LU_DURATION,
  LU_LENGTH,
  LU_ANGLE,
  LU_ANGULAR_RATE,
  LU_FOREIGN, // Stated, and none of the above.
} lu_quantity;

typedef struct lu_column_unit {
  lu_quantity quantity;
  const char *symbol;
  double scale; // To seconds, metres or radians.
  int exponent; // The scale as a power of ten, for a second and its parts.
} lu_column_unit;

// Its texts are in lower case, with an underscore between words. "Gyroscope X (deg/s)" has the
// words "gyroscope_x", the stem "gyroscope" and the axis "x".
typedef struct lu_column_name {
  const char *words;
  const char *stem;
  char axis[3]; // x, y, z, w, a digit, or two of them for a matrix. It may be empty.
  lu_column_unit unit;
} lu_column_name;

// Only its letters and digits count, so "rad s^-1" is "rad/s".
lu_column_unit lu_find_column_unit(const char *text);

lu_column_name lu_parse_column_name(lu_arena *arena, const char *text);

// Each list has spaces between its items.
bool lu_is_any_of(const char *words, const char *list);
bool lu_has_word(const char *words, const char *list);
bool lu_has_only_words(const char *words, const char *list);
bool lu_has_part(const char *words, const char *list);

// How surely the name is that of the clock. Zero if it is not.
int lu_clock_rank(const lu_column_name *name);

#endif
