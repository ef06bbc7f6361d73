// The grammar of expressions.
#include "compiler/parser.h"

static const struct {
  const char *text;
  int precedence;
} binary_operators[] = {
    [LU_OR] = {"||", 1},        [LU_AND] = {"&&", 2},           [LU_EQUAL] = {"==", 3},
    [LU_NOT_EQUAL] = {"!=", 3}, [LU_LESS] = {"<", 4},           [LU_LESS_EQUAL] = {"<=", 4},
    [LU_GREATER] = {">", 4},    [LU_GREATER_EQUAL] = {">=", 4}, [LU_PLUS] = {"+", 5},
    [LU_MINUS] = {"-", 5},      [LU_TIMES] = {"*", 6},          [LU_OVER] = {"/", 6},
    [LU_MODULO] = {"%", 6},
};

const char *lu_operator_text(lu_operator operation) {
  return operation == LU_NOT ? "!" : binary_operators[operation].text;
}

static lu_expression *new_expression(lu_parser *parser, lu_expression_kind kind, lu_place place) {
  lu_expression *expression = LU_NEW(parser->compiler->arena, lu_expression, 1);
  expression->kind = kind;
  expression->place = place;
  return expression;
}

static void add_operand(lu_parser *parser, lu_expression *to, lu_expression *operand) {
  LU_PUSH(parser->compiler->arena, to->operands, to->operand_count, operand);
}

lu_expression *lu_new_operation(lu_parser *parser, lu_place place, lu_operator operation,
                                lu_expression *left, lu_expression *right) {
  lu_expression *expression = new_expression(parser, right ? LU_BINARY : LU_UNARY, place);
  expression->operation = operation;
  add_operand(parser, expression, left);
  if (right) {
    add_operand(parser, expression, right);
  }
  return expression;
}

static lu_expression *new_literal(lu_parser *parser, lu_place place, lu_scalar scalar,
                                  double number, const lu_unit *unit) {
  lu_expression *literal = new_expression(parser, LU_LITERAL, place);
  literal->number = number;
  literal->written = (lu_type_syntax){place, lu_scalar_type(parser->compiler, scalar, unit), NULL};
  return literal;
}

lu_expression *lu_new_integer(lu_parser *parser, lu_place place, int number) {
  return new_literal(parser, place, LU_INT, number, NULL);
}

// Whether a word or "1/" comes next, on the same line as the last token.
static bool sees_unit(const lu_parser *parser) {
  const lu_source *source = parser->token.place.source;
  for (int i = parser->previous_end.offset; i < parser->token.place.offset; i++) {
    if (source->text[i] == '\n') {
      return false;
    }
  }
  return lu_is_name(&parser->token) || lu_has_at(source, parser->token.place.offset, "1/");
}

// quantity = number unit?
static lu_expression *quantity(lu_parser *parser) {
  lu_token number = lu_advance(parser);
  if (sees_unit(parser)) {
    return new_literal(parser, number.place, LU_FLOAT, number.number,
                       lu_parse_literal_unit(parser));
  }
  return new_literal(parser, number.place, number.is_integer ? LU_INT : LU_FLOAT, number.number,
                     NULL);
}

// argument = (name "=")? expression
static lu_expression *argument(lu_parser *parser) {
  lu_token next = lu_next_token(&parser->token);
  if (!lu_token_is(&next, "=")) {
    return lu_parse_expression(parser);
  }
  lu_place place = parser->token.place;
  lu_name *label = lu_parse_name(parser);
  lu_advance(parser);
  lu_expression *value = lu_parse_expression(parser);
  value->label = label;
  value->label_place = place;
  return value;
}

// arguments = (argument ("," argument)* ","?)?
static lu_expression *arguments(lu_parser *parser, lu_expression *call, const char *closer) {
  while (!lu_accept(parser, closer)) {
    add_operand(parser, call, argument(parser));
    if (!lu_accept(parser, ",") && !lu_sees(parser, closer)) {
      lu_expected(parser, lu_format(parser->compiler->arena, "',' or '%s'", closer));
    }
  }
  return call;
}

// primary = quantity | "true" | "false" | "(" expression ")" | "{" arguments "}"
//         | (type | dotted-name) "(" arguments ")" | name
static lu_expression *primary(lu_parser *parser) {
  lu_place place = parser->token.place;
  if (parser->token.kind == LU_TOKEN_NUMBER) {
    return quantity(parser);
  }
  if (lu_sees(parser, "true") || lu_sees(parser, "false")) {
    bool truth = lu_sees(parser, "true");
    lu_advance(parser);
    return new_literal(parser, place, LU_BOOL, truth, NULL);
  }
  if (lu_accept(parser, "(")) {
    lu_expression *inner = lu_parse_expression(parser);
    lu_expect(parser, ")");
    return inner;
  }
  if (lu_accept(parser, "{")) {
    return arguments(parser, new_expression(parser, LU_CONSTRUCT, place), "}");
  }
  if (lu_sees_plain_type(parser)) {
    lu_expression *construction = new_expression(parser, LU_CONSTRUCT, place);
    construction->written = lu_parse_type(parser);
    if (lu_sees(parser, ")")) {
      lu_error(parser->compiler, place, "a conversion is written as a call, as in 'float(i)'");
    }
    lu_expect(parser, "(");
    return arguments(parser, construction, ")");
  }
  if (!lu_is_name(&parser->token)) {
    lu_expected(parser, "a value");
  }
  lu_token after = lu_after_dotted_name(&parser->token);
  if (lu_token_is(&after, "(")) {
    lu_expression *call = new_expression(parser, LU_CALL, place);
    call->name = lu_parse_dotted_name(parser);
    lu_advance(parser);
    return arguments(parser, call, ")");
  }
  lu_expression *name = new_expression(parser, LU_NAME, place);
  name->name = lu_parse_name(parser);
  return name;
}

// Nothing of ours follows a value in these ways, but other languages have taught them.
static void refuse_foreign_operator(lu_parser *parser) {
  static const char *const advice[][2] = {
      {"^", "'^' is only for units; write pow(x, n)"},
      {"**", "there is no '**'; write pow(x, n)"},
      {"<<", "there are no operators on bits"},
      {">>", "there are no operators on bits"},
  };
  const lu_token *token = &parser->token;
  for (size_t i = 0; i < sizeof advice / sizeof *advice; i++) {
    if (lu_has_at(token->place.source, token->place.offset, advice[i][0])) {
      lu_error(parser->compiler, token->place, "%s", advice[i][1]);
    }
  }
  if (lu_sees(parser, "and") || lu_sees(parser, "or")) {
    lu_error(parser->compiler, token->place, "'and' is written '&&', and 'or' is written '||'");
  }
  if (token->kind == LU_TOKEN_WORD && sees_unit(parser)) {
    const char *word = lu_intern(parser->compiler, token->text, (size_t)token->length)->text;
    if (lu_named_unit(parser->compiler, word)) {
      lu_error(parser->compiler, token->place,
               "a unit can follow only a number; to give one to this, multiply by '1 %s'", word);
    }
  }
}

// postfix = primary ("." name | "[" expression ("," expression)* "]")*
static lu_expression *postfix(lu_parser *parser) {
  lu_expression *value = primary(parser);
  for (;;) {
    lu_expression *whole = value;
    if (lu_accept(parser, ".")) {
      value = new_expression(parser, LU_MEMBER, parser->token.place);
      value->name = lu_parse_name(parser);
      add_operand(parser, value, whole);
    } else if (lu_sees(parser, "[")) {
      value = new_expression(parser, LU_INDEX, lu_advance(parser).place);
      add_operand(parser, value, whole);
      do {
        add_operand(parser, value, lu_parse_expression(parser));
      } while (lu_accept(parser, ","));
      lu_expect(parser, "]");
    } else {
      refuse_foreign_operator(parser);
      return value;
    }
  }
}

// unary = ("-" | "+" | "!") unary | postfix
static lu_expression *unary(lu_parser *parser) {
  if (!lu_sees(parser, "-") && !lu_sees(parser, "+") && !lu_sees(parser, "!")) {
    return postfix(parser);
  }
  lu_token sign = lu_advance(parser);
  lu_nest(parser);
  lu_expression *operand = unary(parser);
  lu_unnest(parser);
  if (*sign.text == '+') {
    return operand;
  }
  if (*sign.text == '-' && operand->kind == LU_LITERAL &&
      operand->written.type->scalar != LU_BOOL) {
    // A negative number stays a literal, so that it too converts its unit before it is rounded.
    bool is_int = operand->written.type->scalar == LU_INT;
    operand->number = is_int ? 0 - operand->number : -operand->number;
    operand->place = sign.place;
    return operand;
  }
  return lu_new_operation(parser, sign.place, *sign.text == '-' ? LU_MINUS : LU_NOT, operand, NULL);
}

// binary = unary (operator unary)*, with C's precedence
static lu_expression *binary(lu_parser *parser, int least_precedence) {
  lu_expression *left = unary(parser);
  for (;;) {
    lu_operator operation = LU_OR;
    while (operation < LU_NOT && !lu_sees(parser, binary_operators[operation].text)) {
      operation++;
    }
    if (operation == LU_NOT || binary_operators[operation].precedence < least_precedence) {
      return left;
    }
    lu_place place = lu_advance(parser).place;
    lu_expression *right = binary(parser, binary_operators[operation].precedence + 1);
    left = lu_new_operation(parser, place, operation, left, right);
  }
}

// expression = binary ("?" expression ":" expression)?
lu_expression *lu_parse_expression(lu_parser *parser) {
  lu_nest(parser);
  lu_expression *value = binary(parser, 1);
  if (lu_sees(parser, "?")) {
    lu_expression *condition = value;
    value = new_expression(parser, LU_CHOICE, lu_advance(parser).place);
    add_operand(parser, value, condition);
    add_operand(parser, value, lu_parse_expression(parser));
    lu_expect(parser, ":");
    add_operand(parser, value, lu_parse_expression(parser));
  }
  lu_unnest(parser);
  return value;
}
