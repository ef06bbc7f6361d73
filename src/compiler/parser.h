// What the files of the parser share. Each function has the name of its rule in the grammar.
#ifndef LU_COMPILER_PARSER_H
#define LU_COMPILER_PARSER_H

#include "compiler/front.h"

typedef struct lu_parser {
  lu_compiler *compiler;
  lu_token token;        // The next one.
  lu_place previous_end; // Just past the one before.
  int nesting;
} lu_parser;

// parse_tokens.c

lu_parser lu_parser_at(lu_compiler *compiler, lu_place place);

bool lu_token_is(const lu_token *token, const char *text);
bool lu_sees(const lu_parser *parser, const char *text);
lu_token lu_advance(lu_parser *parser);
bool lu_accept(lu_parser *parser, const char *text);
void lu_expect(lu_parser *parser, const char *text);
_Noreturn void lu_expected(lu_parser *parser, const char *what);

// A word that is no keyword.
bool lu_is_name(const lu_token *token);
lu_name *lu_parse_name(lu_parser *parser);
lu_name *lu_parse_dotted_name(lu_parser *parser);

// The token after the dotted name that starts at `token`.
lu_token lu_after_dotted_name(const lu_token *token);

// Every recursion of the parser goes between these two, which enforce LU_MAX_NESTING.
void lu_nest(lu_parser *parser);
void lu_unnest(lu_parser *parser);

// Skips to the end of the statement or declaration that begins at the next token.
void lu_skip_construct(lu_parser *parser);

// parse_types.c

bool lu_sees_plain_type(const lu_parser *parser);
bool lu_sees_const(const lu_parser *parser); // C's, before a type.
lu_type_syntax lu_parse_type(lu_parser *parser);
int lu_parse_count(lu_parser *parser, const char *what, int least, int most);
const lu_unit *lu_parse_literal_unit(lu_parser *parser);

// parse_expressions.c

lu_expression *lu_parse_expression(lu_parser *parser);
lu_expression *lu_new_operation(lu_parser *parser, lu_place place, lu_operator operation,
                                lu_expression *left, lu_expression *right);
lu_expression *lu_new_integer(lu_parser *parser, lu_place place, int number);

// parse_statements.c

lu_variable *lu_parse_variable(lu_parser *parser, lu_type_syntax written);
lu_statement *lu_parse_block(lu_parser *parser);

#endif
