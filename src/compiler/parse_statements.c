// The grammar of statements.
#include "compiler/parser.h"

static lu_statement *statement(lu_parser *parser);

static lu_statement *new_statement(lu_parser *parser, lu_statement_kind kind) {
  lu_statement *made = LU_NEW(parser->compiler->arena, lu_statement, 1);
  made->kind = kind;
  made->place = parser->token.place;
  return made;
}

lu_variable *lu_parse_variable(lu_parser *parser, lu_type_syntax written) {
  lu_variable *variable = LU_NEW(parser->compiler->arena, lu_variable, 1);
  variable->place = parser->token.place;
  variable->name = lu_parse_name(parser);
  variable->written = written;
  return variable;
}

static bool sees_declaration(const lu_parser *parser) {
  if (lu_sees(parser, "let") || lu_sees(parser, "var") || lu_sees_plain_type(parser) ||
      lu_sees_const(parser)) {
    return true;
  }
  if (!lu_is_name(&parser->token)) {
    return false;
  }
  lu_token after = lu_after_dotted_name(&parser->token);
  return lu_is_name(&after);
}

static bool names_keyword(const lu_parser *parser) {
  lu_token next = lu_next_token(&parser->token);
  return lu_token_is(&next, "=");
}

// declaration = ("let" | "var" | type) name "=" expression
static void declaration(lu_parser *parser, lu_statement *into) {
  bool is_let = lu_accept(parser, "let");
  lu_type_syntax written = {0};
  if (!is_let && !lu_accept(parser, "var")) {
    written = lu_parse_type(parser);
  } else if (lu_sees_plain_type(parser) && !names_keyword(parser)) {
    lu_report(parser->compiler, parser->token.place,
              "write 'let', 'var' or a type before a name, but only one of them");
    written = lu_parse_type(parser);
  }
  into->variable = lu_parse_variable(parser, written);
  into->variable->role = is_let ? LU_LET : LU_VAR;
  if (lu_sees(parser, "[")) {
    lu_error(parser->compiler, parser->token.place,
             "there are no arrays; use a vector, a matrix or a struct");
  }
  if (!lu_accept(parser, "=")) {
    lu_expected(parser, "'=' and the variable's first value");
  }
  into->value = lu_parse_expression(parser);
  if (lu_sees(parser, ",")) {
    lu_error(parser->compiler, parser->token.place, "each variable needs a declaration of its own");
  }
}

// The operation of `+=` or its like, or LU_NOT if the token is none of them.
static lu_operator compound_operation(const lu_token *token) {
  if (lu_token_is(token, "+=") || lu_token_is(token, "++")) {
    return LU_PLUS;
  }
  if (lu_token_is(token, "-=") || lu_token_is(token, "--")) {
    return LU_MINUS;
  }
  if (lu_token_is(token, "*=")) {
    return LU_TIMES;
  }
  if (lu_token_is(token, "%=")) {
    return LU_MODULO;
  }
  return lu_token_is(token, "/=") ? LU_OVER : LU_NOT;
}

// assignment = expression (("=" | "+=" | "-=" | "*=" | "/=" | "%=") expression | "++" | "--")?
//            | ("++" | "--") expression
static void assignment(lu_parser *parser, lu_statement *into) {
  bool is_prefix = lu_sees(parser, "++") || lu_sees(parser, "--");
  lu_token sign = is_prefix ? lu_advance(parser) : parser->token;
  into->kind = LU_ASSIGNMENT;
  into->target = lu_parse_expression(parser);
  if (!is_prefix) {
    if (!lu_sees(parser, "=") && compound_operation(&parser->token) == LU_NOT) {
      into->kind = LU_EVALUATION;
      into->value = into->target;
      return;
    }
    sign = lu_advance(parser);
  }
  bool is_by_one = lu_token_is(&sign, "++") || lu_token_is(&sign, "--");
  into->value = is_by_one ? lu_new_integer(parser, sign.place, 1) : lu_parse_expression(parser);
  if (!lu_token_is(&sign, "=")) {
    into->value =
        lu_new_operation(parser, sign.place, compound_operation(&sign), into->target, into->value);
  }
}

// if = "if" "(" expression ")" statement ("else" statement)?
static void if_statement(lu_parser *parser, lu_statement *into) {
  into->kind = LU_IF;
  lu_expect(parser, "(");
  into->value = lu_parse_expression(parser);
  if (lu_sees(parser, "=")) {
    lu_error(parser->compiler, parser->token.place, "'=' assigns; compare with '=='");
  }
  lu_expect(parser, ")");
  into->body = statement(parser);
  if (lu_accept(parser, "else")) {
    into->otherwise = statement(parser);
  }
}

static bool is_counter(const lu_statement *loop, const lu_expression *expression) {
  return expression->kind == LU_NAME && expression->name == loop->variable->name;
}

static void loop_condition(lu_parser *parser, lu_statement *loop) {
  static const lu_operator mirrored[] = {
      [LU_NOT_EQUAL] = LU_NOT_EQUAL,      [LU_LESS] = LU_GREATER,
      [LU_LESS_EQUAL] = LU_GREATER_EQUAL, [LU_GREATER] = LU_LESS,
      [LU_GREATER_EQUAL] = LU_LESS_EQUAL,
  };
  lu_expression *test = lu_parse_expression(parser);
  bool compares = test->kind == LU_BINARY && test->operation >= LU_NOT_EQUAL &&
                  test->operation <= LU_GREATER_EQUAL;
  if (!compares || !(is_counter(loop, test->operands[0]) || is_counter(loop, test->operands[1]))) {
    lu_error(parser->compiler, test->place,
             "a loop's condition compares its counter with a bound, as in '%s < 10'",
             loop->variable->name->text);
  }
  bool is_mirrored = !is_counter(loop, test->operands[0]);
  loop->comparison = is_mirrored ? mirrored[test->operation] : test->operation;
  loop->bound = test->operands[is_mirrored ? 0 : 1];
}

static void loop_stride(lu_parser *parser, lu_statement *loop) {
  lu_statement *step = new_statement(parser, LU_ASSIGNMENT);
  assignment(parser, step);
  const lu_expression *next = step->value;
  if (step->kind != LU_ASSIGNMENT || !is_counter(loop, step->target) || next->kind != LU_BINARY ||
      (next->operation != LU_PLUS && next->operation != LU_MINUS) ||
      !is_counter(loop, next->operands[0])) {
    lu_error(parser->compiler, step->place,
             "a loop's step adds to its counter or subtracts from it, as in '%s++'",
             loop->variable->name->text);
  }
  loop->stride = next->operands[1];
  if (loop->comparison == LU_NOT_EQUAL) {
    if (loop->stride->kind != LU_LITERAL || loop->stride->number != 1) {
      lu_error(parser->compiler, step->place,
               "this step could pass a bound that is tested with '!='; compare with '<' or '>'");
    }
    loop->comparison = next->operation == LU_PLUS ? LU_LESS : LU_GREATER;
  }
  if (next->operation == LU_MINUS) {
    loop->stride = lu_new_operation(parser, next->place, LU_MINUS, loop->stride, NULL);
  }
}

// for = "for" "(" declaration ";" expression ";" assignment ")" statement
static void for_statement(lu_parser *parser, lu_statement *into) {
  into->kind = LU_FOR;
  lu_expect(parser, "(");
  if (!sees_declaration(parser)) {
    lu_expected(parser, "the loop's own counter, as in 'int i = 0'");
  }
  declaration(parser, into);
  into->variable->role = LU_COUNTER;
  lu_expect(parser, ";");
  loop_condition(parser, into);
  lu_expect(parser, ";");
  loop_stride(parser, into);
  lu_expect(parser, ")");
  into->body = statement(parser);
}

// C's other loops and jumps are not keywords, but someone who writes them needs a reason.
static void refuse_other_loops(lu_parser *parser) {
  lu_token next = lu_next_token(&parser->token);
  bool is_loop = (lu_sees(parser, "while") && lu_token_is(&next, "(")) ||
                 (lu_sees(parser, "do") && lu_token_is(&next, "{"));
  bool is_jump =
      (lu_sees(parser, "break") || lu_sees(parser, "continue")) && lu_token_is(&next, ";");
  if (is_loop || is_jump) {
    lu_error(parser->compiler, parser->token.place,
             "there is no '%.*s', because every site takes the same number of turns; use 'for' "
             "with 'if' or 'return' inside",
             parser->token.length, parser->token.text);
  }
}

typedef struct {
  lu_parser *parser;
  lu_statement *into;
} statement_job;

// statement = block | if | for | "return" expression? ";" | declaration ";" | assignment ";" | ";"
static void parse_statement(void *context) {
  lu_parser *parser = ((statement_job *)context)->parser;
  lu_statement *into = ((statement_job *)context)->into;
  if (lu_sees(parser, "{")) {
    *into = *lu_parse_block(parser);
  } else if (lu_accept(parser, "if")) {
    if_statement(parser, into);
  } else if (lu_accept(parser, "for")) {
    for_statement(parser, into);
  } else if (lu_accept(parser, "return")) {
    into->kind = LU_RETURN;
    into->value = lu_sees(parser, ";") ? NULL : lu_parse_expression(parser);
    lu_expect(parser, ";");
  } else if (sees_declaration(parser)) {
    into->kind = LU_DECLARATION;
    declaration(parser, into);
    lu_expect(parser, ";");
  } else if (!lu_accept(parser, ";")) {
    refuse_other_loops(parser);
    assignment(parser, into);
    lu_expect(parser, ";");
  }
}

static bool sees_statement_keyword(const lu_parser *parser) {
  return lu_sees(parser, "let") || lu_sees(parser, "var") || lu_sees(parser, "return") ||
         lu_sees(parser, "if") || lu_sees(parser, "for");
}

static lu_statement *statement(lu_parser *parser) {
  lu_nest(parser);
  lu_parser start = *parser;
  statement_job job = {parser, new_statement(parser, LU_BLOCK)};
  if (!lu_attempt(parser->compiler, parse_statement, &job)) {
    if (parser->token.kind == LU_TOKEN_END) {
      lu_abandon(parser->compiler);
    }
    // After a missing semicolon the next statement is already in view.
    bool has_moved = parser->token.place.offset > start.token.place.offset;
    if (!has_moved || !sees_statement_keyword(parser) || job.into->kind == LU_FOR) {
      *parser = start;
      lu_skip_construct(parser);
    }
    parser->nesting = start.nesting;
    job.into->variable = job.into->kind == LU_DECLARATION ? job.into->variable : NULL;
    job.into->kind = LU_BROKEN;
  }
  lu_unnest(parser);
  return job.into;
}

// block = "{" statement* "}"
lu_statement *lu_parse_block(lu_parser *parser) {
  lu_statement *block = new_statement(parser, LU_BLOCK);
  lu_expect(parser, "{");
  for (lu_statement **last = &block->body; !lu_sees(parser, "}"); last = &(*last)->next) {
    if (parser->token.kind == LU_TOKEN_END) {
      lu_error(parser->compiler, block->place, "this '{' has no closing '}'");
    }
    *last = statement(parser);
  }
  block->place = lu_advance(parser).place;
  return block;
}

lu_statement *lu_parse_body(lu_compiler *compiler, lu_place place) {
  lu_parser parser = lu_parser_at(compiler, place);
  return lu_parse_block(&parser);
}
