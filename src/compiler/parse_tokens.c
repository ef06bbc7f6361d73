// Taking tokens one at a time, and saying what was expected in their place.
#include "compiler/parser.h"

#include <string.h>

lu_parser lu_parser_at(lu_compiler *compiler, lu_place place) {
  return (lu_parser){.compiler = compiler, .token = lu_lex(place), .previous_end = place};
}

bool lu_token_is(const lu_token *token, const char *text) {
  return token->kind != LU_TOKEN_INVALID && token->length && *token->text == *text &&
         strlen(text) == (size_t)token->length && memcmp(token->text, text, strlen(text)) == 0;
}

bool lu_sees(const lu_parser *parser, const char *text) {
  return lu_token_is(&parser->token, text);
}

lu_token lu_advance(lu_parser *parser) {
  lu_token taken = parser->token;
  parser->previous_end.offset = taken.place.offset + taken.length;
  parser->token = lu_next_token(&taken);
  return taken;
}

bool lu_accept(lu_parser *parser, const char *text) {
  bool seen = lu_sees(parser, text);
  if (seen) {
    lu_advance(parser);
  }
  return seen;
}

static _Noreturn void expected_at(lu_parser *parser, lu_place place, const char *what) {
  const lu_token *token = &parser->token;
  if (token->kind == LU_TOKEN_INVALID) {
    lu_error(parser->compiler, token->place, "%s", token->problem);
  }
  if (token->kind == LU_TOKEN_END) {
    lu_error(parser->compiler, parser->previous_end, "expected %s, but the text ends", what);
  }
  lu_error(parser->compiler, place, "expected %s, but found '%.*s'", what, token->length,
           token->text);
}

void lu_expected(lu_parser *parser, const char *what) {
  expected_at(parser, parser->token.place, what);
}

void lu_expect(lu_parser *parser, const char *text) {
  if (lu_accept(parser, text)) {
    return;
  }
  // A missing semicolon belongs to the line before the token that shows it to be missing.
  lu_place place = *text == ';' ? parser->previous_end : parser->token.place;
  expected_at(parser, place, lu_format(parser->compiler->arena, "'%s'", text));
}

bool lu_is_name(const lu_token *token) {
  static const char *const keywords[] = {"bool",   "else",   "false", "float", "for",
                                         "host",   "if",     "int",   "let",   "namespace",
                                         "return", "struct", "true",  "var",   "void"};
  for (size_t i = 0; i < sizeof keywords / sizeof *keywords; i++) {
    if (lu_token_is(token, keywords[i])) {
      return false;
    }
  }
  return token->kind == LU_TOKEN_WORD;
}

lu_name *lu_parse_name(lu_parser *parser) {
  if (!lu_is_name(&parser->token)) {
    lu_expected(parser,
                parser->token.kind == LU_TOKEN_WORD ? "a name that is no keyword" : "a name");
  }
  lu_token word = lu_advance(parser);
  return lu_intern(parser->compiler, word.text, (size_t)word.length);
}

// dotted-name = name ("." name)*
lu_name *lu_parse_dotted_name(lu_parser *parser) {
  lu_place place = parser->token.place;
  lu_name *name = lu_parse_name(parser);
  while (lu_accept(parser, ".")) {
    name = lu_qualify(parser->compiler, name->text, lu_parse_name(parser)->text);
    if (strlen(name->text) > LU_MAX_NAME_LENGTH) {
      lu_error(parser->compiler, place, "a name is longer than the limit of %d characters",
               LU_MAX_NAME_LENGTH);
    }
  }
  return name;
}

lu_token lu_after_dotted_name(const lu_token *token) {
  lu_token next = lu_next_token(token);
  while (lu_token_is(&next, ".")) {
    lu_token part = lu_next_token(&next);
    if (part.kind != LU_TOKEN_WORD) {
      break;
    }
    next = lu_next_token(&part);
  }
  return next;
}

void lu_nest(lu_parser *parser) {
  if (++parser->nesting > LU_MAX_NESTING) {
    lu_report(parser->compiler, parser->token.place,
              "brackets and blocks are nested more than %d deep, which is the limit",
              LU_MAX_NESTING);
    lu_stop_on_errors(parser->compiler);
  }
}

void lu_unnest(lu_parser *parser) {
  parser->nesting--;
}

void lu_skip_construct(lu_parser *parser) {
  // The semicolons of a loop's head do not end it.
  int semicolons = lu_sees(parser, "for") ? 3 : 1;
  int braces = 0;
  while (parser->token.kind != LU_TOKEN_END && (braces || !lu_sees(parser, "}"))) {
    lu_token token = lu_advance(parser);
    braces += lu_token_is(&token, "{") - lu_token_is(&token, "}");
    bool ends_block = lu_token_is(&token, "}") && !lu_sees(parser, ";");
    if (!braces && (ends_block || (lu_token_is(&token, ";") && --semicolons <= 0)) &&
        !lu_sees(parser, "else")) {
      return;
    }
  }
}
