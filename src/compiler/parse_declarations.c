// The grammar of a file.
#include "compiler/parser.h"

#include <string.h>

enum {
  LANGUAGE_VERSION = 1
};

typedef struct {
  lu_parser parser;
  const char *space;
  bool is_library;
} file_parser;

static lu_symbol *new_symbol(file_parser *file, lu_symbol_kind kind) {
  lu_symbol *symbol = LU_NEW(file->parser.compiler->arena, lu_symbol, 1);
  symbol->kind = kind;
  symbol->place = file->parser.token.place;
  symbol->space = file->space;
  symbol->is_library = file->is_library;
  return symbol;
}

static lu_symbol *named_symbol(file_parser *file, lu_symbol_kind kind) {
  lu_symbol *symbol = new_symbol(file, kind);
  symbol->short_name = lu_parse_name(&file->parser)->text;
  symbol->name = lu_qualify(file->parser.compiler, file->space, symbol->short_name);
  if (strlen(symbol->name->text) > LU_MAX_NAME_LENGTH) {
    lu_error(file->parser.compiler, symbol->place,
             "with its namespace, this name is longer than the limit of %d characters",
             LU_MAX_NAME_LENGTH);
  }
  return symbol;
}

static void add_member(lu_parser *parser, lu_symbol *symbol, lu_type_syntax type, bool is_host) {
  lu_field_syntax member = {lu_parse_variable(parser, type), is_host};
  LU_PUSH(parser->compiler->arena, symbol->members, symbol->member_count, member);
}

// version = "lusine.version" name "=" "{" "{" "number" "=" number "}" "}" ";"
static void version(lu_parser *parser) {
  static const char *const opening[] = {"=", "{", "{", "number", "="};
  lu_parse_name(parser);
  for (size_t i = 0; i < sizeof opening / sizeof *opening; i++) {
    lu_expect(parser, opening[i]);
  }
  if (parser->token.kind != LU_TOKEN_NUMBER) {
    lu_expected(parser, "a version number");
  }
  lu_token number = lu_advance(parser);
  if (number.number != LANGUAGE_VERSION) {
    // The rest may be in a grammar that we do not know, so errors in it would only mislead.
    lu_report(parser->compiler, number.place,
              "this text is for version %.*s of the language, and this Lusine reads version %d",
              number.length, number.text, LANGUAGE_VERSION);
    lu_stop_on_errors(parser->compiler);
  }
  lu_expect(parser, "}");
  lu_expect(parser, "}");
  lu_expect(parser, ";");
}

// struct = "struct" name? "{" ("host"? type name ("," name)* ";")* "}" name? ";"
static void struct_declaration(file_parser *file, bool is_host) {
  lu_parser *parser = &file->parser;
  lu_symbol *type = (lu_sees(parser, "{") ? new_symbol : named_symbol)(file, LU_STRUCT_SYMBOL);
  lu_expect(parser, "{");
  while (!lu_accept(parser, "}")) {
    bool is_host_field = lu_accept(parser, "host");
    lu_type_syntax field_type = lu_parse_type(parser);
    do {
      add_member(parser, type, field_type, is_host_field);
    } while (lu_accept(parser, ","));
    lu_expect(parser, ";");
  }
  lu_declare(parser->compiler, type);
  lu_token after = lu_next_token(&parser->token);
  if (!type->name || is_host || (lu_is_name(&parser->token) && lu_token_is(&after, ";"))) {
    lu_symbol *object = named_symbol(file, LU_OBJECT_SYMBOL);
    object->own_struct = type;
    object->object.is_host = is_host;
    lu_declare(parser->compiler, object);
  }
  lu_expect(parser, ";");
}

static const char *one_of(lu_parser *parser, const char *first, const char *second) {
  if (!lu_sees(parser, first) && !lu_sees(parser, second)) {
    lu_expected(parser, lu_format(parser->compiler->arena, "'%s' or '%s'", first, second));
  }
  return lu_parse_name(parser)->text;
}

static lu_symbol *spacing_constant(file_parser *file) {
  lu_compiler *compiler = file->parser.compiler;
  lu_symbol *spacing = new_symbol(file, LU_CONSTANT_SYMBOL);
  spacing->short_name = "spacing";
  spacing->written.place = spacing->place;
  spacing->written.type = lu_scalar_type(compiler, LU_FLOAT, lu_named_unit(compiler, "m"));
  spacing->value = lu_parse_expression(&file->parser);
  lu_declare(compiler, spacing);
  return spacing;
}

// setting = ("spacing" "=")? expression | ("boundary" "=")? ("wall" | "periodic")
static void lattice_settings(file_parser *file, lu_symbol *lattice) {
  lu_parser *parser = &file->parser;
  const char *boundary = NULL;
  while (!lu_accept(parser, ")")) {
    lu_token first = parser->token;
    lu_token next = lu_next_token(&first);
    bool is_spacing = !lattice->spacing && !lu_sees(parser, "wall") && !lu_sees(parser, "periodic");
    if (lu_token_is(&next, "=")) {
      is_spacing = strcmp(one_of(parser, "spacing", "boundary"), "spacing") == 0;
      lu_advance(parser);
    }
    if (is_spacing ? lattice->spacing != NULL : boundary != NULL) {
      lu_error(parser->compiler, first.place, "'%s' is given twice",
               is_spacing ? "spacing" : "boundary");
    }
    if (is_spacing) {
      lattice->spacing = spacing_constant(file);
    } else {
      boundary = one_of(parser, "wall", "periodic");
    }
    if (!lu_accept(parser, ",") && !lu_sees(parser, ")")) {
      lu_expected(parser, "',' or ')'");
    }
  }
  lattice->object.boundary = boundary && strcmp(boundary, "periodic") == 0 ? LU_PERIODIC : LU_WALL;
}

// lattice = "lattice" "<" type "," rank ">" name ("(" (setting ("," setting)* ","?)? ")")? ";"
static void lattice_declaration(file_parser *file, bool is_host) {
  lu_parser *parser = &file->parser;
  lu_expect(parser, "<");
  lu_type_syntax site = lu_parse_type(parser);
  lu_expect(parser, ",");
  int rank = lu_parse_count(parser, "a rank", 1, LU_MAX_RANK);
  lu_expect(parser, ">");
  lu_symbol *lattice = named_symbol(file, LU_OBJECT_SYMBOL);
  lattice->written = site;
  lattice->object.rank = rank;
  lattice->object.is_host = is_host;
  if (lu_accept(parser, "(")) {
    lattice_settings(file, lattice);
  }
  lu_expect(parser, ";");
  lu_declare(parser->compiler, lattice);
}

// function = (type | "void") name "(" (type name ("," type name)*)? ")" block
static void function_declaration(file_parser *file, const lu_token *first, lu_type_syntax result) {
  lu_parser *parser = &file->parser;
  lu_symbol *function = named_symbol(file, LU_FUNCTION_SYMBOL);
  function->written = result;
  function->function.comment = lu_comment_above(parser->compiler, first);
  lu_expect(parser, "(");
  if (!lu_accept(parser, "void") && !lu_sees(parser, ")")) {
    do {
      add_member(parser, function, lu_parse_type(parser), false);
    } while (lu_accept(parser, ","));
  }
  lu_expect(parser, ")");
  if (!file->is_library && lu_sees(parser, ";")) {
    lu_error(parser->compiler, parser->token.place,
             "a function needs a body; none is declared in advance, since order does not matter");
  }
  lu_declare(parser->compiler, function);
  if (lu_is_builtin(function) && lu_accept(parser, ";")) {
    return;
  }
  function->body_place = parser->token.place;
  if (file->is_library) {
    lu_skip_construct(parser);
  } else {
    function->body = lu_parse_block(parser);
  }
}

// constant = ("let" | type) name "=" expression ";"
static void constant_declaration(file_parser *file, lu_type_syntax written) {
  lu_symbol *constant = named_symbol(file, LU_CONSTANT_SYMBOL);
  constant->written = written;
  lu_expect(&file->parser, "=");
  constant->value = lu_parse_expression(&file->parser);
  lu_expect(&file->parser, ";");
  lu_declare(file->parser.compiler, constant);
}

// global = type name ";"
static void global_declaration(file_parser *file, lu_type_syntax written, bool is_host) {
  lu_symbol *object = named_symbol(file, LU_OBJECT_SYMBOL);
  object->written = written;
  object->object.is_host = is_host;
  lu_expect(&file->parser, ";");
  lu_declare(file->parser.compiler, object);
}

// The declarations that begin with a type are told apart by what follows their name.
static void typed_declaration(file_parser *file, const lu_token *first, bool is_host) {
  static const lu_type void_type = {.shape = LU_VOID};
  lu_parser *parser = &file->parser;
  if (!is_host && lu_accept(parser, "void")) {
    function_declaration(file, first, (lu_type_syntax){first->place, &void_type, NULL});
    return;
  }
  if (!lu_is_name(&parser->token) && !lu_sees_plain_type(parser)) {
    lu_expected(parser, "a function, a struct, a lattice or a constant");
  }
  lu_type_syntax type = lu_parse_type(parser);
  lu_token after_name = lu_next_token(&parser->token);
  if ((lu_token_is(first, "import") || lu_token_is(first, "using")) &&
      !lu_token_is(&after_name, "(")) {
    lu_error(parser->compiler, first->place,
             "nothing is imported; call a law by its full name, as in lusine.kinematics.rotate");
  }
  if (type.name && strcmp(type.name, "lusine.version") == 0) {
    version(parser);
  } else if (is_host || lu_token_is(&after_name, ";")) {
    global_declaration(file, type, is_host);
  } else if (lu_token_is(&after_name, "=")) {
    constant_declaration(file, type);
  } else {
    function_declaration(file, first, type);
  }
}

// declaration = "namespace" dotted-name ";" | version | constant | function
//             | "host"? (struct | lattice | global) | ";"
static void declaration(void *context) {
  file_parser *file = context;
  lu_parser *parser = &file->parser;
  lu_token first = parser->token;
  if (lu_accept(parser, "namespace")) {
    file->space = lu_parse_dotted_name(parser)->text;
    lu_expect(parser, ";");
  } else if (lu_accept(parser, "let")) {
    constant_declaration(file, (lu_type_syntax){0});
  } else if (!lu_accept(parser, ";")) {
    bool is_host = lu_accept(parser, "host");
    if (lu_accept(parser, "struct")) {
      struct_declaration(file, is_host);
    } else if (lu_accept(parser, "lattice")) {
      lattice_declaration(file, is_host);
    } else {
      typed_declaration(file, &first, is_host);
    }
  }
}

static void skip_declaration(lu_parser *parser) {
  if (lu_accept(parser, "}")) {
    return;
  }
  lu_skip_construct(parser);
  // A struct's object is named after its closing brace.
  lu_token after = lu_next_token(&parser->token);
  if (lu_is_name(&parser->token) && lu_token_is(&after, ";")) {
    lu_advance(parser);
  }
}

bool lu_parse_source(lu_compiler *compiler, const lu_source *source, bool is_library) {
  if (source->length > LU_MAX_SOURCE_SIZE) {
    lu_raise(compiler->arena, LU_COMPILE_ERROR,
             "%s:1:1: error: the text is too large: it has %zu bytes, and the limit is %d",
             source->name, source->length, LU_MAX_SOURCE_SIZE);
  }
  file_parser file = {lu_parser_at(compiler, lu_text_start(source)), "", is_library};
  bool is_whole = true;
  while (file.parser.token.kind != LU_TOKEN_END) {
    lu_parser start = file.parser;
    if (!lu_attempt(compiler, declaration, &file)) {
      is_whole = false;
      if (file.parser.token.kind != LU_TOKEN_END) {
        file.parser = start;
        skip_declaration(&file.parser);
      }
    }
  }
  return is_whole;
}
