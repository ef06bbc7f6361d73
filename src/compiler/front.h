// What the stages of the front end share: the tree, and each stage's entry points.
#ifndef LU_COMPILER_FRONT_H
#define LU_COMPILER_FRONT_H

#include "base/text.h"
#include "compiler/compiler.h"

// Limits. Each is far above what a written program needs, and keeps a refusal quick.
enum {
  LU_MAX_SOURCE_SIZE = 1 << 20,
  LU_MAX_NAME_LENGTH = 200,     // With its namespace. Bounds the length of a message.
  LU_MAX_NESTING = 200,         // Of brackets and blocks in the text, and of structs.
  LU_MAX_DEPTH = 1500,          // Of the tree, through calls. Keeps the stack under a megabyte.
  LU_MAX_STRUCT_SIZE = 1024,    // In scalars. A function's parameters count as a struct.
  LU_MAX_OBJECTS = 256,         // Lattices and global structs.
  LU_MAX_INLINED_SIZE = 500000, // Expressions in a function, with its calls inlined.
  LU_MAX_NODES = 200000,        // Scalar operations in one graph.
  LU_MAX_WORK = 4000000,        // Scalars handled while checking a text, or lowering a function.
  LU_MAX_OFFSET = 1000,         // To a neighbour.
  LU_MAX_ERRORS = 20,
};

typedef struct lu_compiler lu_compiler;
typedef struct lu_unit lu_unit;
typedef struct lu_expression lu_expression;
typedef struct lu_statement lu_statement;
typedef struct lu_variable lu_variable;
typedef struct lu_symbol lu_symbol;

typedef struct lu_place {
  const lu_source *source;
  int offset;
} lu_place;

//
// names.c
//

typedef enum lu_symbol_kind {
  LU_FUNCTION_SYMBOL,
  LU_STRUCT_SYMBOL,
  LU_OBJECT_SYMBOL,
  LU_CONSTANT_SYMBOL,
} lu_symbol_kind;

// Functions and structs are called, objects and constants are read, and the two never clash.
typedef enum lu_name_use {
  LU_CALLED,
  LU_READ,
} lu_name_use;

// One for each spelling, so that names compare by address.
typedef struct lu_name {
  const char *text;
  lu_variable *local;                    // The innermost variable of this name.
  lu_symbol *in_user[2], *in_library[2]; // By lu_name_use.
  struct lu_name *next;
} lu_name;

lu_name *lu_intern(lu_compiler *compiler, const char *text, size_t length);
lu_name *lu_qualify(lu_compiler *compiler, const char *space, const char *name);

void lu_declare(lu_compiler *compiler, lu_symbol *symbol);

// What `name` means where `from` is declared: in its namespace, then in each parent. Or NULL.
lu_symbol *lu_look_up(lu_compiler *compiler, const lu_symbol *from, const char *name,
                      lu_name_use use);

// A built-in is written bare, or after "lusine." where a function of its name hides it.
const char *lu_builtin_name(const char *written);
bool lu_is_builtin(const lu_symbol *symbol);

// The best candidate so far for what a misspelt name was meant to be.
typedef struct lu_guess {
  const char *written;
  const char *best;
  int distance;
} lu_guess;

void lu_consider(lu_guess *guess, const char *candidate);
void lu_consider_as(lu_guess *guess, const char *candidate, const char *offered);

// Offers our word for what C, GLSL or NumPy calls by the written name.
void lu_consider_translation(lu_guess *guess);

// Considers the symbols of one kind, the user's first so that they win a tie.
void lu_consider_symbols(lu_compiler *compiler, lu_guess *guess, const lu_symbol *from,
                         lu_symbol_kind kind);

// "; did you mean 'x'?", or "" if nothing was close.
const char *lu_suggestion(lu_compiler *compiler, const lu_guess *guess);

//
// diagnose.c
//

// Records an error, and carries on.
void lu_report(lu_compiler *compiler, lu_place place, const char *format, ...) LU_PRINTF(3);

// Adds a second place to the latest error.
void lu_note(lu_compiler *compiler, lu_place place, const char *format, ...) LU_PRINTF(3);

// Gives up on the innermost lu_attempt, or else on the whole text.
_Noreturn void lu_abandon(lu_compiler *compiler);

// Reports, then abandons.
_Noreturn void lu_error(lu_compiler *compiler, lu_place place, const char *format, ...)
    LU_PRINTF(3);

// Returns false if `work` was abandoned.
bool lu_attempt(lu_compiler *compiler, void (*work)(void *context), void *context);

// Raises LU_COMPILE_ERROR if anything was reported.
void lu_stop_on_errors(lu_compiler *compiler);

// Every recursion over the tree goes between these two, which enforce LU_MAX_DEPTH.
void lu_enter(lu_compiler *compiler, lu_place place);
void lu_leave(lu_compiler *compiler);

// Counts towards LU_MAX_WORK.
void lu_spend(lu_compiler *compiler, int work);

//
// lex.c
//

typedef enum lu_token_kind {
  LU_TOKEN_END,
  LU_TOKEN_WORD,
  LU_TOKEN_NUMBER,
  LU_TOKEN_SYMBOL,
  LU_TOKEN_INVALID,
} lu_token_kind;

typedef struct lu_token {
  lu_token_kind kind;
  lu_place place;
  const char *text;
  int length;
  bool follows_space;
  int comment_offset; // Where the // lines directly above begin, or -1.
  double number;
  bool is_integer;
  const char *problem; // Why it is invalid.
} lu_token;

// Past the byte-order mark, if there is one.
lu_place lu_text_start(const lu_source *source);
bool lu_has_at(const lu_source *source, int offset, const char *text);

// The first token at or after `place`.
lu_token lu_lex(lu_place place);
lu_token lu_next_token(const lu_token *token);

const char *lu_comment_above(lu_compiler *compiler, const lu_token *token);

//
// units.c
//

// Powers are whole multiples of 1 / LU_POWER_ONE, which every denominator up to 16 divides.
enum {
  LU_POWER_ONE = 720720
};

// A named unit or a unit variable, to a power.
typedef struct lu_term {
  const char *name;
  const struct lu_known_unit *known; // NULL for a variable.
  int decade;                        // Of its prefix.
  const char *owner;                 // The struct whose `_` it is. NULL for a signature's.
  int power;
} lu_term;

// A product of terms, kept as the user named them. NULL is the unit of a plain number.
struct lu_unit {
  const lu_term *terms;
  int count;
  const char *spelling; // NULL unless it was written out.
  bool is_in_error;     // Fits any other, so that one mistake gives one message.
};

// What to multiply by to convert, kept as a fraction so that 9 mm is the nearest float to 0.009 m.
typedef struct lu_factor {
  double numerator, denominator;
} lu_factor;

// NULL if there is no such unit.
const lu_unit *lu_named_unit(lu_compiler *compiler, const char *name);
const char *lu_unit_advice(lu_compiler *compiler, const char *unknown_name);

const lu_unit *lu_unit_product(lu_compiler *compiler, const lu_unit *a, const lu_unit *b);
const lu_unit *lu_unit_quotient(lu_compiler *compiler, const lu_unit *a, const lu_unit *b);
const lu_unit *lu_unit_power(lu_compiler *compiler, const lu_unit *unit, double exponent);
const lu_unit *lu_term_unit(lu_compiler *compiler, lu_term term);

bool lu_same_dimension(lu_compiler *compiler, const lu_unit *a, const lu_unit *b);
lu_factor lu_conversion(lu_compiler *compiler, const lu_unit *from, const lu_unit *to);

// "in rad/s", or "a plain number".
const char *lu_describe_unit(lu_compiler *compiler, const lu_unit *unit);

// How to write what was meant if the two differ only by a power of rad, or else "".
const char *lu_angle_advice(lu_compiler *compiler, const lu_unit *from, const lu_unit *to);

//
// types.c
//

const lu_type *lu_array_type(lu_compiler *compiler, lu_scalar scalar, int rows, int columns,
                             const lu_unit *unit);
const lu_type *lu_scalar_type(lu_compiler *compiler, lu_scalar scalar, const lu_unit *unit);

// The shape of `shape`, with the scalars and unit of `element`.
const lu_type *lu_reshape(lu_compiler *compiler, const lu_type *element, const lu_type *shape);

bool lu_same_shape(const lu_type *a, const lu_type *b);
bool lu_same_struct(const lu_type *a, const lu_type *b);
const lu_field *lu_find_field(const lu_type *type, const char *name);

// The type with each float's unit replaced by what `map` makes of it.
typedef const lu_unit *lu_unit_map(lu_compiler *compiler, const lu_unit *unit, void *context);
const lu_type *lu_map_units(lu_compiler *compiler, const lu_type *type, lu_unit_map *map,
                            void *context);

//
// The tree
//

// A type as written: one that needs no look-up, or a struct's name.
typedef struct lu_type_syntax {
  lu_place place;
  const lu_type *type;
  const char *name;
} lu_type_syntax;

typedef enum lu_expression_kind {
  LU_LITERAL,
  LU_NAME,
  LU_MEMBER, // operands[0].name
  LU_INDEX,  // operands[0][operands[1], ...]
  LU_UNARY,
  LU_BINARY,
  LU_CHOICE, // a ? b : c
  LU_CALL,
  LU_CONSTRUCT, // type(operands), or {operands} where the type is known.
} lu_expression_kind;

typedef enum lu_operator {
  LU_OR,
  LU_AND,
  LU_EQUAL,
  LU_NOT_EQUAL,
  LU_LESS,
  LU_LESS_EQUAL,
  LU_GREATER,
  LU_GREATER_EQUAL,
  LU_PLUS,
  LU_MINUS,
  LU_TIMES,
  LU_OVER,
  LU_MODULO,
  LU_NOT,
} lu_operator;

const char *lu_operator_text(lu_operator operation);

struct lu_expression {
  lu_expression_kind kind;
  lu_place place; // Of its operator, if it has one.
  lu_expression **operands;
  int operand_count;
  lu_operator operation;
  double number;
  lu_name *name;
  lu_name *label; // Of a named argument.
  lu_place label_place;
  lu_type_syntax written;

  // Set by the checker. One of the next three says what a name or a call refers to.
  lu_variable *variable;
  lu_symbol *symbol;
  const struct lu_intrinsic *intrinsic;
  lu_expression **arguments; // The operands in the order of the parameters.
  bool is_on_sites;          // A lattice or a field of one, so that an index picks a neighbour.
  const lu_type *type;
  const lu_type *wanted; // What its value is converted to.
};

struct lu_variable {
  lu_name *name;
  lu_place place;
  lu_type_syntax written; // Empty if the type is that of the first value.
  enum {
    LU_PARAMETER,
    LU_LET,
    LU_VAR,
    LU_COUNTER,
  } role;

  // Set by the checker.
  const lu_type *type;    // NULL after an error.
  const lu_type *settled; // What a `var` that starts as a bare zero turned out to be.
  int offset;             // Of its scalars in its function's frame.
  bool is_marked;         // A derivative is taken by it.
  bool picks_neighbours;  // A counter that is part of an offset, so that its loop must unroll.
  const lu_symbol *function;
  int block;
  lu_variable *hidden;   // The outer variable of the same name.
  lu_variable *previous; // The one declared before it that is still in scope.
};

typedef enum lu_effect {
  LU_READS_OBJECTS = 1,
  LU_WRITES_OBJECTS = 2,
  LU_REDUCES = 4,
  LU_RETURNS = 8,
  LU_PICKS_NEIGHBOURS = 16, // At offsets that may come from the counter of any loop around it.
} lu_effect;

typedef enum lu_statement_kind {
  LU_BLOCK,
  LU_DECLARATION, // variable = value
  LU_ASSIGNMENT,  // target = value
  LU_EVALUATION,  // value
  LU_IF,          // if (value) body else otherwise
  LU_FOR,         // for (variable = value; variable comparison bound; variable += stride) body
  LU_RETURN,
  LU_BROKEN, // It did not parse, but may have declared `variable`.
} lu_statement_kind;

struct lu_statement {
  lu_statement_kind kind;
  lu_place place;
  lu_variable *variable;
  lu_expression *target, *value, *bound, *stride;
  lu_operator comparison;
  lu_statement *body, *otherwise;
  lu_statement *next;

  // Set by the checker, for a loop.
  unsigned effects;
  lu_variable **assigned; // Those declared outside it.
  int assigned_count;
};

typedef enum lu_phase {
  LU_UNTOUCHED,
  LU_UNDER_WAY, // Meeting this again means recursion.
  LU_DONE,
  LU_FAILED,
} lu_phase;

typedef struct lu_field_syntax {
  lu_variable *variable;
  bool is_host;
} lu_field_syntax;

// A top-level declaration.
struct lu_symbol {
  lu_symbol_kind kind;
  lu_place place;
  const char *space;
  const char *short_name;
  lu_name *name; // Qualified. NULL for a struct that has none.
  bool is_library;
  lu_phase declaring, checking;
  lu_symbol *next;

  lu_field_syntax *members; // A struct's fields, or a function's parameters.
  int member_count;
  lu_type_syntax written; // A function's result, or an object's or a constant's type.
  const lu_type *type;    // For a function, its parameters as a struct.

  lu_symbol *own_struct; // Of an object that is declared with it.
  lu_object object;
  lu_symbol *spacing;   // A constant with no name, or NULL for the default.
  lu_expression *value; // A constant's.

  lu_function function;
  lu_place body_place; // Empty for a primitive, which is one operation of the IR.
  lu_statement *body;  // The library's are parsed on first use.
  int frame_size;
  int inlined_size;
  unsigned effects;
};

typedef struct lu_diagnostic {
  lu_place place;
  lu_text text;
} lu_diagnostic;

struct lu_compiler {
  lu_arena *arena;
  lu_module module;
  lu_name **names;
  lu_symbol *symbols, **last_symbol;

  lu_diagnostic *errors;
  int error_count;
  jmp_buf *recovery;
  lu_place here; // Of the latest lu_enter, for errors that have no better place.
  int depth;
  int work;
};

//
// parse_declarations.c and parse_statements.c
//

// Declares the source's symbols. Returns false if some declaration could not be read.
bool lu_parse_source(lu_compiler *compiler, const lu_source *source, bool is_library);
lu_statement *lu_parse_body(lu_compiler *compiler, lu_place place);

//
// declare.c
//

// Works out a symbol's types, once. If they are in error, the first returns false and the second
// abandons.
bool lu_try_to_resolve(lu_compiler *compiler, lu_symbol *symbol);
void lu_resolve(lu_compiler *compiler, lu_symbol *symbol);
const lu_type *lu_resolve_type(lu_compiler *compiler, const lu_symbol *from,
                               const lu_type_syntax *written);

//
// check_*.c
//

// Checks a function's body or a constant's value, once. `use` is where recursion is reported.
void lu_check_definition(lu_compiler *compiler, lu_symbol *symbol, lu_place use);

// Where an expression's text begins.
lu_place lu_start_of(const lu_expression *expression);

// Whether `a * b` is a product of matrices, rather than of components.
bool lu_is_matrix_product(const lu_expression *binary);

// Which scalar of its operand is the `index`th scalar of `operand.name`.
int lu_member_part(const lu_expression *member, int index);

//
// lower.c
//

// The value in binary64 of a checked scalar constant, or NaN if only a run could tell it.
double lu_evaluate_constant(lu_compiler *compiler, const lu_symbol *constant);

//
// derive.c
//

// Replaces each value by its derivative by `mark`. Returns NULL, or else why it cannot be taken.
const char *lu_derive(lu_graph *graph, lu_ref mark, lu_ref *values, int count);

#endif
