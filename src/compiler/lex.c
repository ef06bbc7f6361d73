// Text to tokens. A token says where the next begins, so the parser looks ahead freely.
#include "compiler/front.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static char char_at(const lu_source *source, int offset) {
  return (char)((size_t)offset < source->length ? source->text[offset] : '\0');
}

bool lu_has_at(const lu_source *source, int offset, const char *text) {
  while (*text && char_at(source, offset) == *text) {
    offset++;
    text++;
  }
  return !*text;
}

lu_place lu_text_start(const lu_source *source) {
  return (lu_place){source, lu_has_at(source, 0, "\xef\xbb\xbf") ? 3 : 0};
}

static bool is_digit(char c) {
  return isdigit((unsigned char)c);
}

static bool is_in_word(char c) {
  return isalnum((unsigned char)c) || c == '_';
}

static int end_of_line(const lu_source *source, int offset) {
  while ((size_t)offset < source->length && source->text[offset] != '\n' &&
         source->text[offset] != '\r') {
    offset++;
  }
  return offset;
}

// Returns 0 if the comment never ends.
static int end_of_block_comment(const lu_source *source, int offset) {
  for (offset += 2; (size_t)offset < source->length; offset++) {
    if (lu_has_at(source, offset, "*/")) {
      return offset + 2;
    }
  }
  return 0;
}

// Moves the token past spaces and comments. An unclosed comment makes it invalid.
static void skip_space(lu_token *token) {
  const lu_source *source = token->place.source;
  int *offset = &token->place.offset;
  // Line breaks since the last token or comment. A comment after code is not about the next line.
  int breaks = *offset == lu_text_start(source).offset;
  for (;;) {
    char c = char_at(source, *offset);
    if (isspace((unsigned char)c)) {
      breaks += c == '\n';
      token->comment_offset = breaks > 1 ? -1 : token->comment_offset;
      ++*offset;
    } else if (lu_has_at(source, *offset, "//")) {
      if (breaks && token->comment_offset < 0) {
        token->comment_offset = *offset;
      }
      breaks = 0;
      *offset = end_of_line(source, *offset);
    } else if (lu_has_at(source, *offset, "/*")) {
      int end = end_of_block_comment(source, *offset);
      if (!end) {
        token->problem = "this comment has no closing '*/'";
        token->length = (int)source->length - *offset;
        return;
      }
      token->comment_offset = -1;
      *offset = end;
    } else {
      return;
    }
  }
}

static void lex_number(lu_token *token, size_t available) {
  // strtod needs a terminated text.
  char window[LU_MAX_NAME_LENGTH + 2];
  size_t size = available < sizeof window ? available : sizeof window - 1;
  memcpy(window, token->text, size);
  window[size] = '\0';
  char *end = NULL;
  token->kind = LU_TOKEN_NUMBER;
  token->number = strtod(window, &end);
  token->length = (int)(end - window);
  *end = '\0';
  bool is_hexadecimal = strpbrk(window, "xX") != NULL;
  token->is_integer =
      !strpbrk(window, is_hexadecimal ? ".pP" : ".eE") && token->number <= INT32_MAX;
  if (isinf(token->number)) {
    token->problem = "this number is too large for a float";
  }
}

static void lex_symbol(lu_token *token) {
  static const char pairs[][3] = {
      "==", "!=", "<=", ">=", "&&", "||", "+=", "-=", "*=", "/=", "%=", "++", "--"};
  const lu_source *source = token->place.source;
  int offset = token->place.offset;
  token->kind = LU_TOKEN_SYMBOL;
  token->length = 1;
  for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
    if (lu_has_at(source, offset, pairs[i])) {
      token->length = 2;
      return;
    }
  }
  if (*token->text && strchr("+-*/%^<>=!?:;,.(){}[]", *token->text)) {
    return;
  }
  if (lu_has_at(source, offset, "\xc2\xb0")) {
    token->problem = "write degrees as 'deg'";
  } else if (lu_has_at(source, offset, "\xc2\xb5") || lu_has_at(source, offset, "\xce\xbc")) {
    token->problem = "write the prefix micro as 'u'";
  } else if (offset == 0 &&
             (lu_has_at(source, 0, "\xff\xfe") || lu_has_at(source, 0, "\xfe\xff"))) {
    token->problem = "this text is in UTF-16; save it as UTF-8";
    token->length = (int)source->length;
  } else if (*token->text == '&' || *token->text == '|') {
    token->problem = "there are no operators on bits; for bools, write '&&' or '||'";
  } else if (*token->text == '#') {
    token->problem = "unexpected '#'; a comment begins with '//'";
  } else if ((unsigned char)*token->text >= 0x80 || !*token->text) {
    token->problem = "unexpected character; outside comments the text must be ASCII";
  } else {
    token->problem = "unexpected character";
  }
}

lu_token lu_lex(lu_place place) {
  const lu_source *source = place.source;
  lu_token token = {.place = place, .comment_offset = -1};
  skip_space(&token);
  int offset = token.place.offset;
  token.text = source->text + offset;
  token.follows_space = offset > place.offset;
  char first = char_at(source, offset);
  if (token.problem || (size_t)offset == source->length) {
    token.kind = LU_TOKEN_END;
  } else if (is_digit(first) || (first == '.' && is_digit(char_at(source, offset + 1)))) {
    lex_number(&token, source->length - (size_t)offset);
  } else if (is_in_word(first)) {
    token.kind = LU_TOKEN_WORD;
    while (is_in_word(char_at(source, offset + token.length))) {
      token.length++;
    }
  } else {
    lex_symbol(&token);
  }
  if (!token.problem && token.length > LU_MAX_NAME_LENGTH) {
    token.problem = "a name or a number is longer than the limit of 200 characters";
  }
  if (token.problem) {
    token.kind = LU_TOKEN_INVALID;
  }
  return token;
}

lu_token lu_next_token(const lu_token *token) {
  return lu_lex((lu_place){token->place.source, token->place.offset + token->length});
}

const char *lu_comment_above(lu_compiler *compiler, const lu_token *token) {
  if (token->comment_offset < 0) {
    return "";
  }
  const lu_source *source = token->place.source;
  lu_text comment = lu_empty_text(compiler->arena);
  for (int offset = token->comment_offset; offset < token->place.offset; offset++) {
    if (lu_has_at(source, offset, "//")) {
      int start = offset + (lu_has_at(source, offset, "// ") ? 3 : 2);
      const char *separator = offset == token->comment_offset ? "" : "\n";
      offset = end_of_line(source, start);
      lu_append(&comment, "%s%.*s", separator, offset - start, source->text + start);
    }
  }
  return comment.chars;
}
