// Physical units: the ones that we know, their algebra, and how they are spelt.
#include "compiler/front.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
  LENGTH,
  MASS,
  TIME,
  ANGLE,
  CURRENT,
  TEMPERATURE,
  AMOUNT,
  LUMINOSITY,
  DIMENSION_COUNT
};

enum {
  MAX_TERMS = 24,
  MAX_POWER = 100, // Keeps sums of powers within an int.
};

// One of it is numerator / denominator of the SI's coherent unit.
typedef struct lu_known_unit {
  const char *name;
  bool takes_prefix;
  int dimension[DIMENSION_COUNT];
  double numerator, denominator;
} known_unit;

static const known_unit known_units[] = {
    {"m", true, {[LENGTH] = 1}, 1, 1},
    {"g", true, {[MASS] = 1}, 1, 1000},
    {"s", true, {[TIME] = 1}, 1, 1},
    {"rad", true, {[ANGLE] = 1}, 1, 1},
    {"A", true, {[CURRENT] = 1}, 1, 1},
    {"K", true, {[TEMPERATURE] = 1}, 1, 1},
    {"mol", true, {[AMOUNT] = 1}, 1, 1},
    {"cd", true, {[LUMINOSITY] = 1}, 1, 1},
    {"sr", true, {[ANGLE] = 2}, 1, 1},
    {"Hz", true, {[TIME] = -1}, 1, 1},
    {"N", true, {1, 1, -2}, 1, 1},
    {"Pa", true, {-1, 1, -2}, 1, 1},
    {"J", true, {2, 1, -2}, 1, 1},
    {"W", true, {2, 1, -3}, 1, 1},
    {"C", true, {0, 0, 1, [CURRENT] = 1}, 1, 1},
    {"V", true, {2, 1, -3, [CURRENT] = -1}, 1, 1},
    {"F", true, {-2, -1, 4, [CURRENT] = 2}, 1, 1},
    {"ohm", true, {2, 1, -3, [CURRENT] = -2}, 1, 1},
    {"Ohm", true, {2, 1, -3, [CURRENT] = -2}, 1, 1},
    {"S", true, {-2, -1, 3, [CURRENT] = 2}, 1, 1},
    {"Wb", true, {2, 1, -2, [CURRENT] = -1}, 1, 1},
    {"T", true, {0, 1, -2, [CURRENT] = -1}, 1, 1},
    {"H", true, {2, 1, -2, [CURRENT] = -2}, 1, 1},
    {"lm", true, {[ANGLE] = 2, [LUMINOSITY] = 1}, 1, 1},
    {"lx", true, {[LENGTH] = -2, [ANGLE] = 2, [LUMINOSITY] = 1}, 1, 1},
    {"Bq", true, {[TIME] = -1}, 1, 1},
    {"Gy", true, {2, 0, -2}, 1, 1},
    {"Sv", true, {2, 0, -2}, 1, 1},
    {"kat", true, {[TIME] = -1, [AMOUNT] = 1}, 1, 1},
    {"L", true, {[LENGTH] = 3}, 1, 1000},
    {"bar", true, {-1, 1, -2}, 1e5, 1},
    {"eV", true, {2, 1, -2}, 1.602176634e-19, 1},
    {"Wh", true, {2, 1, -2}, 3600, 1},
    {"Ah", true, {0, 0, 1, [CURRENT] = 1}, 3600, 1},
    {"deg", true, {[ANGLE] = 1}, M_PI, 180},
    {"arcmin", false, {[ANGLE] = 1}, M_PI, 10800},
    {"arcsec", false, {[ANGLE] = 1}, M_PI, 648000},
    {"rev", false, {[ANGLE] = 1}, 2 * M_PI, 1},
    {"turn", false, {[ANGLE] = 1}, 2 * M_PI, 1},
    {"rpm", false, {[TIME] = -1, [ANGLE] = 1}, M_PI, 30},
    {"min", false, {[TIME] = 1}, 60, 1},
    {"h", false, {[TIME] = 1}, 3600, 1},
    {"day", false, {[TIME] = 1}, 86400, 1},
    {"in", false, {[LENGTH] = 1}, 254, 1e4},
    {"ft", false, {[LENGTH] = 1}, 3048, 1e4},
    {"mi", false, {[LENGTH] = 1}, 1609344, 1000},
    {"lb", false, {[MASS] = 1}, 45359237, 1e8},
    {"tonne", false, {[MASS] = 1}, 1000, 1},
    {"gauss", false, {0, 1, -2, [CURRENT] = -1}, 1, 1e4},
    {"percent", false, {0}, 1, 100},
};

static const struct {
  const char *name;
  int decade;
} prefixes[] = {
    {"", 0},    {"k", 3},   {"m", -3},  {"u", -6},  {"n", -9}, {"c", -2},  {"M", 6},
    {"G", 9},   {"p", -12}, {"d", -1},  {"da", 1},  {"h", 2},  {"T", 12},  {"P", 15},
    {"E", 18},  {"Z", 21},  {"Y", 24},  {"R", 27},  {"Q", 30}, {"f", -15}, {"a", -18},
    {"z", -21}, {"y", -24}, {"r", -27}, {"q", -30},
};

const lu_unit *lu_term_unit(lu_compiler *compiler, lu_term term) {
  lu_unit unit = {.terms = lu_arena_copy(compiler->arena, &term, 1, sizeof term), .count = 1};
  return lu_arena_copy(compiler->arena, &unit, 1, sizeof unit);
}

const lu_unit *lu_named_unit(lu_compiler *compiler, const char *name) {
  lu_term term = {.name = name, .power = LU_POWER_ONE};
  if (name[0] == '_') {
    return lu_term_unit(compiler, term);
  }
  for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++) {
    size_t length = strlen(prefixes[i].name);
    if (strncmp(name, prefixes[i].name, length) != 0) {
      continue;
    }
    for (size_t j = 0; j < sizeof known_units / sizeof *known_units; j++) {
      const known_unit *known = &known_units[j];
      if ((!length || known->takes_prefix) && strcmp(name + length, known->name) == 0) {
        term.known = known;
        term.decade = prefixes[i].decade;
        return lu_term_unit(compiler, term);
      }
    }
  }
  return NULL;
}

const char *lu_unit_advice(lu_compiler *compiler, const char *unknown_name) {
  static const char *const spelt_out[][2] = {
      {"sec", "s"},      {"second", "s"}, {"meter", "m"},   {"metre", "m"},    {"degree", "deg"},
      {"radian", "rad"}, {"hour", "h"},   {"hr", "h"},      {"minute", "min"}, {"kelvin", "K"},
      {"newton", "N"},   {"Nm", "N*m"},   {"dps", "deg/s"}, {"hertz", "Hz"},   {"kg", "kg"},
      {"t", "tonne"},    {"d", "day"},
  };
  if (strcmp(unknown_name, "f") == 0) {
    return "; a float needs no suffix";
  }
  if (strcmp(unknown_name, "degC") == 0 || strcmp(unknown_name, "degF") == 0) {
    return "; temperatures are in 'K', since a scale with a shifted zero is no unit";
  }
  if (strcmp(unknown_name, "sqrt") == 0) {
    return "; a root is a power, as in 's^(1/2)'";
  }
  size_t letters = strcspn(unknown_name, "0123456789");
  if (unknown_name[letters]) {
    return lu_format(compiler->arena, "; a power needs '^', as in '%.*s^%c'", (int)letters,
                     unknown_name, unknown_name[letters]);
  }
  lu_guess guess = {.written = unknown_name};
  for (size_t i = 0; i < sizeof spelt_out / sizeof *spelt_out; i++) {
    lu_consider_as(&guess, spelt_out[i][0], spelt_out[i][1]);
  }
  for (size_t i = 0; i < sizeof known_units / sizeof *known_units; i++) {
    lu_consider(&guess, known_units[i].name);
  }
  return lu_suggestion(compiler, &guess);
}

static int count_of(const lu_unit *unit) {
  return unit ? unit->count : 0;
}

static bool is_in_error(const lu_unit *unit) {
  return unit && unit->is_in_error;
}

static int scaled_power(lu_compiler *compiler, int power, double exponent) {
  double scaled = power * exponent;
  if (!(fabs(scaled) <= (double)MAX_POWER * LU_POWER_ONE)) {
    lu_error(compiler, compiler->here, "a unit's power is beyond the limit of %d", MAX_POWER);
  }
  if (fabs(scaled - round(scaled)) > 1e-6) {
    lu_error(compiler, compiler->here,
             "a unit's power must be a simple fraction, with a denominator up to 16");
  }
  return (int)round(scaled);
}

// The terms of a b^exponent, of which there are at most 2 MAX_TERMS.
static int combine_terms(lu_compiler *compiler, const lu_unit *a, const lu_unit *b, double exponent,
                         lu_term *terms) {
  int count = 0;
  for (; count < count_of(a); count++) {
    terms[count] = a->terms[count];
  }
  for (int i = 0; i < count_of(b); i++) {
    lu_term term = b->terms[i];
    term.power = scaled_power(compiler, term.power, exponent);
    int same = 0;
    while (same < count &&
           (terms[same].owner != term.owner || strcmp(terms[same].name, term.name) != 0)) {
      same++;
    }
    if (same == count) {
      terms[count++] = term;
    } else {
      terms[same].power = scaled_power(compiler, terms[same].power + term.power, 1);
    }
  }
  int kept = 0;
  for (int i = 0; i < count; i++) {
    if (terms[i].power) {
      terms[kept++] = terms[i];
    }
  }
  return kept;
}

static const lu_unit *combine(lu_compiler *compiler, const lu_unit *a, const lu_unit *b,
                              double exponent) {
  if (!b || is_in_error(a)) {
    return a;
  }
  if ((!a && exponent == 1) || is_in_error(b)) {
    return b;
  }
  lu_term terms[2 * MAX_TERMS];
  int count = combine_terms(compiler, a, b, exponent, terms);
  if (count > MAX_TERMS) {
    lu_error(compiler, compiler->here, "a unit has more than the limit of %d factors", MAX_TERMS);
  }
  if (!count) {
    return NULL;
  }
  lu_spend(compiler, count);
  lu_unit *unit = LU_NEW(compiler->arena, lu_unit, 1);
  unit->terms = lu_arena_copy(compiler->arena, terms, (size_t)count, sizeof *terms);
  unit->count = count;
  return unit;
}

const lu_unit *lu_unit_product(lu_compiler *compiler, const lu_unit *a, const lu_unit *b) {
  return combine(compiler, a, b, 1);
}

const lu_unit *lu_unit_quotient(lu_compiler *compiler, const lu_unit *a, const lu_unit *b) {
  return combine(compiler, a, b, -1);
}

const lu_unit *lu_unit_power(lu_compiler *compiler, const lu_unit *unit, double exponent) {
  return combine(compiler, NULL, unit, exponent);
}

// Whether a / b is a number times a power of rad, which is then `angle_power`.
static bool differ_by_angle(lu_compiler *compiler, const lu_unit *a, const lu_unit *b,
                            int64_t *angle_power) {
  lu_term terms[2 * MAX_TERMS];
  int count = combine_terms(compiler, a, b, -1, terms);
  int64_t dimension[DIMENSION_COUNT] = {0};
  for (int i = 0; i < count; i++) {
    if (!terms[i].known) {
      return false;
    }
    for (int base = 0; base < DIMENSION_COUNT; base++) {
      dimension[base] += (int64_t)terms[i].known->dimension[base] * terms[i].power;
    }
  }
  for (int base = 0; base < DIMENSION_COUNT; base++) {
    if (base != ANGLE && dimension[base]) {
      return false;
    }
  }
  *angle_power = dimension[ANGLE];
  return true;
}

bool lu_same_dimension(lu_compiler *compiler, const lu_unit *a, const lu_unit *b) {
  int64_t angle_power = 0;
  return is_in_error(a) || is_in_error(b) ||
         (differ_by_angle(compiler, a, b, &angle_power) && angle_power == 0);
}

static void scale_by(lu_factor *factor, double numerator, double denominator, double exponent) {
  factor->numerator *= pow(exponent > 0 ? numerator : denominator, fabs(exponent));
  factor->denominator *= pow(exponent > 0 ? denominator : numerator, fabs(exponent));
}

lu_factor lu_conversion(lu_compiler *compiler, const lu_unit *from, const lu_unit *to) {
  lu_term terms[2 * MAX_TERMS];
  int count = combine_terms(compiler, from, to, -1, terms);
  lu_factor factor = {1, 1};
  double decade = 0;
  for (int i = 0; i < count; i++) {
    double exponent = (double)terms[i].power / LU_POWER_ONE;
    if (terms[i].known) {
      scale_by(&factor, terms[i].known->numerator, terms[i].known->denominator, exponent);
      decade += terms[i].decade * exponent;
    }
  }
  scale_by(&factor, 10, 1, decade);
  // Two spellings of one unit, such as rpm and rev/min, may differ by these roundings alone.
  bool is_one = fabs(factor.numerator / factor.denominator - 1) < 1e-14;
  return is_one ? (lu_factor){1, 1} : factor;
}

static void append_power(lu_text *text, int64_t power) {
  int64_t denominator = 1;
  while (power * denominator % LU_POWER_ONE) {
    denominator++;
  }
  long long numerator = power * denominator / LU_POWER_ONE;
  if (denominator > 1) {
    lu_append(text, "^(%lld/%lld)", numerator, (long long)denominator);
  } else if (numerator != 1) {
    lu_append(text, "^%lld", numerator);
  }
}

const char *lu_unit_name(lu_arena *arena, const lu_unit *unit) {
  if (!unit || unit->spelling) {
    return unit ? unit->spelling : "";
  }
  lu_text text = lu_empty_text(arena);
  for (int i = 0; i < unit->count; i++) {
    if (unit->terms[i].power > 0) {
      lu_append(&text, "%s%s", text.length ? "*" : "", unit->terms[i].name);
      append_power(&text, unit->terms[i].power);
    }
  }
  for (int i = 0; i < unit->count; i++) {
    if (unit->terms[i].power < 0) {
      lu_append(&text, "%s/%s", text.length ? "" : "1", unit->terms[i].name);
      append_power(&text, -unit->terms[i].power);
    }
  }
  return text.chars;
}

const char *lu_describe_unit(lu_compiler *compiler, const lu_unit *unit) {
  if (!unit) {
    return "a plain number";
  }
  const char *name = lu_unit_name(compiler->arena, unit);
  for (int i = 0; i < unit->count; i++) {
    if (unit->terms[i].owner) {
      return lu_format(compiler->arena, "in %s (of %s)", name, unit->terms[i].owner);
    }
  }
  return lu_format(compiler->arena, "in %s", name);
}

static bool counts_cycles(const lu_unit *unit) {
  for (int i = 0; i < count_of(unit); i++) {
    if (unit->terms[i].known && strcmp(unit->terms[i].known->name, "Hz") == 0) {
      return true;
    }
  }
  return false;
}

const char *lu_angle_advice(lu_compiler *compiler, const lu_unit *from, const lu_unit *to) {
  int64_t missing = 0;
  if (!differ_by_angle(compiler, to, from, &missing) || !missing) {
    return "";
  }
  lu_text advice = lu_empty_text(compiler->arena);
  lu_append(&advice, "; angle is a dimension, so %s by '1 rad",
            missing > 0 ? "multiply" : "divide");
  append_power(&advice, llabs(missing));
  lu_append(&advice, "'");
  if (llabs(missing) == LU_POWER_ONE && (counts_cycles(from) || counts_cycles(to))) {
    lu_append(&advice, ", or by '1 rev' (2 pi rad) if each cycle is a whole turn");
  }
  return advice.chars;
}
