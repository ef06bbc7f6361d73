// The grammar of types and units.
#include "compiler/parser.h"

static const lu_unit *unit_product(lu_parser *parser, bool is_literal);

static double signed_number(lu_parser *parser) {
  double sign = lu_accept(parser, "-") ? -1 : 1;
  if (parser->token.kind != LU_TOKEN_NUMBER) {
    lu_expected(parser, "a power such as 2, -1 or (1/2)");
  }
  return sign * lu_advance(parser).number;
}

// No unit is divided by a number, so m^1/2 is a root. A literal's unit ends at a space.
static bool sees_denominator(const lu_parser *parser, bool is_literal) {
  lu_token next = lu_next_token(&parser->token);
  return lu_sees(parser, "/") && next.kind == LU_TOKEN_NUMBER && next.is_integer &&
         !(is_literal && (parser->token.follows_space || next.follows_space));
}

// exponent = fraction | "(" fraction ")"
// fraction = signed-number ("/" signed-number)?
static double exponent(lu_parser *parser, bool is_literal) {
  bool is_bracketed = lu_accept(parser, "(");
  double power = signed_number(parser);
  if ((is_bracketed || sees_denominator(parser, is_literal)) && lu_accept(parser, "/")) {
    power /= signed_number(parser);
  }
  if (is_bracketed) {
    lu_expect(parser, ")");
  }
  return power;
}

static const lu_unit *unit_named_by(lu_compiler *compiler, const lu_token *word) {
  return lu_named_unit(compiler, lu_intern(compiler, word->text, (size_t)word->length)->text);
}

static const lu_unit *unit_name(lu_parser *parser) {
  static const lu_unit in_error = {.spelling = "?", .is_in_error = true};
  lu_compiler *compiler = parser->compiler;
  if (!lu_is_name(&parser->token)) {
    lu_expected(parser, "a unit such as m/s^2 or 1/s");
  }
  lu_place place = parser->token.place;
  const char *name = lu_parse_name(parser)->text;
  const lu_unit *unit = lu_named_unit(compiler, name);
  if (!unit) {
    lu_report(compiler, place, "unknown unit '%s'%s", name, lu_unit_advice(compiler, name));
    return &in_error;
  }
  return unit;
}

// unit-factor = (name | "1" | "(" unit-product ")") ("^" exponent)?
static const lu_unit *unit_factor(lu_parser *parser, bool is_literal) {
  const lu_unit *unit = NULL;
  parser->compiler->here = parser->token.place;
  if (lu_accept(parser, "(")) {
    lu_nest(parser);
    unit = unit_product(parser, false);
    lu_unnest(parser);
    lu_expect(parser, ")");
  } else if (!lu_accept(parser, "1")) {
    unit = unit_name(parser);
  }
  if (lu_accept(parser, "^")) {
    unit = lu_unit_power(parser->compiler, unit, exponent(parser, is_literal));
  }
  return unit;
}

// A literal's unit goes on only while no space breaks it and units follow, so `2 m/s` is a speed,
// and `2 m / s` and `2 m/dt` each divide a length by a variable.
static bool literal_unit_goes_on(const lu_parser *parser) {
  lu_token next = lu_next_token(&parser->token);
  if (parser->token.follows_space || next.follows_space) {
    return false;
  }
  if (lu_token_is(&next, "(")) {
    next = lu_next_token(&next);
  }
  lu_token after = lu_next_token(&next);
  return lu_is_name(&next) && !lu_token_is(&after, "(") && !lu_token_is(&after, ".") &&
         unit_named_by(parser->compiler, &next);
}

// unit-product = unit-factor (("*" | "/") unit-factor)*
static const lu_unit *unit_product(lu_parser *parser, bool is_literal) {
  const lu_unit *unit = unit_factor(parser, is_literal);
  while ((lu_sees(parser, "*") || lu_sees(parser, "/")) &&
         (!is_literal || literal_unit_goes_on(parser))) {
    lu_token sign = lu_advance(parser);
    const lu_unit *factor = unit_factor(parser, is_literal);
    unit = (*sign.text == '*' ? lu_unit_product : lu_unit_quotient)(parser->compiler, unit, factor);
  }
  return unit;
}

// A unit that remembers how it was written, less spaces and comments.
static const lu_unit *spelt_unit(lu_parser *parser, bool is_literal) {
  lu_token token = parser->token;
  const lu_unit *unit = unit_product(parser, is_literal);
  if (!unit || parser->previous_end.offset - token.place.offset > LU_MAX_NAME_LENGTH) {
    return unit;
  }
  lu_text spelling = lu_empty_text(parser->compiler->arena);
  for (; token.place.offset < parser->previous_end.offset; token = lu_next_token(&token)) {
    lu_append(&spelling, "%.*s", token.length, token.text);
  }
  lu_unit *spelt = lu_arena_copy(parser->compiler->arena, unit, 1, sizeof *unit);
  spelt->spelling = spelling.chars;
  return spelt;
}

const lu_unit *lu_parse_literal_unit(lu_parser *parser) {
  return spelt_unit(parser, true);
}

static bool is_scalar_keyword(const lu_token *token) {
  return lu_token_is(token, "float") || lu_token_is(token, "int") || lu_token_is(token, "bool");
}

// scalar-type = "float" ("<" unit-product ">")? | "int" | "bool"
static const lu_type *scalar_type(lu_parser *parser) {
  if (!is_scalar_keyword(&parser->token)) {
    lu_expected(parser, "'float', 'int' or 'bool'");
  }
  lu_token word = lu_advance(parser);
  if (!lu_token_is(&word, "float")) {
    if (lu_sees(parser, "<")) {
      lu_error(parser->compiler, parser->token.place, "only a float can have a unit");
    }
    return lu_scalar_type(parser->compiler, lu_token_is(&word, "int") ? LU_INT : LU_BOOL, NULL);
  }
  const lu_unit *unit = NULL;
  if (lu_accept(parser, "<")) {
    unit = spelt_unit(parser, false);
    if (parser->token.kind == LU_TOKEN_WORD) {
      lu_expected(parser, "'*' or '/' between units");
    }
    lu_expect(parser, ">");
  }
  return lu_scalar_type(parser->compiler, LU_FLOAT, unit);
}

int lu_parse_count(lu_parser *parser, const char *what, int least, int most) {
  const lu_token *token = &parser->token;
  if (token->kind != LU_TOKEN_NUMBER || !token->is_integer || token->number < least ||
      token->number > most) {
    lu_expected(parser, lu_format(parser->compiler->arena, "%s from %d to %d", what, least, most));
  }
  return (int)lu_advance(parser).number;
}

// `vector` and `matrix` are no keywords: they begin a type only before `<` and a scalar type.
bool lu_sees_plain_type(const lu_parser *parser) {
  if (!lu_sees(parser, "vector") && !lu_sees(parser, "matrix")) {
    return is_scalar_keyword(&parser->token);
  }
  lu_token bracket = lu_next_token(&parser->token);
  lu_token element = lu_next_token(&bracket);
  return lu_token_is(&bracket, "<") &&
         (is_scalar_keyword(&element) || lu_token_is(&element, "double"));
}

// array-type = "vector" "<" scalar-type "," size ">"
//            | "matrix" "<" scalar-type "," size "," size ">"
static const lu_type *array_type(lu_parser *parser) {
  bool is_matrix = lu_sees(parser, "matrix");
  lu_advance(parser);
  lu_expect(parser, "<");
  const lu_type *element = scalar_type(parser);
  lu_expect(parser, ",");
  int rows = lu_parse_count(parser, "a size", 2, 4);
  int columns = 1;
  if (is_matrix) {
    lu_expect(parser, ",");
    columns = lu_parse_count(parser, "a size", 2, 4);
  }
  lu_expect(parser, ">");
  return lu_array_type(parser->compiler, element->scalar, rows, columns, element->unit);
}

bool lu_sees_const(const lu_parser *parser) {
  if (!lu_sees(parser, "const")) {
    return false;
  }
  lu_parser ahead = *parser;
  lu_advance(&ahead);
  return lu_sees_plain_type(&ahead);
}

// type = scalar-type | array-type | dotted-name
lu_type_syntax lu_parse_type(lu_parser *parser) {
  if (lu_sees_const(parser)) {
    lu_report(parser->compiler, lu_advance(parser).place,
              "there is no 'const'; a parameter or a 'let' never changes");
  }
  lu_type_syntax written = {.place = parser->token.place};
  if (is_scalar_keyword(&parser->token)) {
    written.type = scalar_type(parser);
  } else if (lu_sees(parser, "vector") || lu_sees(parser, "matrix")) {
    written.type = array_type(parser);
  } else if (lu_is_name(&parser->token)) {
    written.name = lu_parse_dotted_name(parser)->text;
  } else {
    lu_expected(parser, "a type");
  }
  return written;
}
