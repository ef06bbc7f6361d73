// What the files of the checker share. It gives each expression a type, and the type that it is
// converted to, and changes nothing else in the tree; so a function can be checked again.
#ifndef LU_COMPILER_CHECKER_H
#define LU_COMPILER_CHECKER_H

#include "compiler/front.h"

typedef struct lu_open_loop {
  lu_statement *statement;
  struct lu_open_loop *outer;
} lu_open_loop;

typedef struct lu_checker {
  lu_compiler *compiler;
  lu_symbol *function;
  lu_variable *innermost;
  int block;
  lu_open_loop *loop;
  bool is_in_offset;
  bool has_failed;

  // `var x = 0` takes its type from the first assignment, and the function is then checked again.
  bool has_open_zeros;
  bool has_settled_one;
  bool closes_zeros; // The remaining ones are plain numbers.
} lu_checker;

// check_expressions.c

const lu_type *lu_check(lu_checker *checker, lu_expression *expression);

// Checks an expression that must be a float or an int, of any shape.
const lu_type *lu_check_number(lu_checker *checker, lu_expression *expression, const char *user);

void lu_add_effects(lu_checker *checker, unsigned effects);

// Checks a function or a constant that is used here, and counts it as inlined.
void lu_use_definition(lu_checker *checker, lu_symbol *symbol, lu_place place);

// check_conversions.c

// Converts a checked expression to `type`, or reports why not. `what` begins the message.
bool lu_try_to_convert(lu_checker *checker, lu_expression *expression, const lu_type *type,
                       const char *what);
void lu_convert(lu_checker *checker, lu_expression *expression, const lu_type *type,
                const char *what);

// `{a, b}`, which has no type until it is given one.
bool lu_is_braces(const lu_expression *expression);

// Checks and converts. Only here may braces stand for a value.
void lu_check_as(lu_checker *checker, lu_expression *expression, const lu_type *type,
                 const char *what);

// Converts ints to floats, and returns the type that results.
const lu_type *lu_promote(lu_checker *checker, lu_expression *expression);

// Converts two numbers to one kind and unit, and returns those as a scalar type. `verb` is what
// cannot be done if their dimensions differ.
const lu_type *lu_match_units(lu_checker *checker, lu_place place, const char *verb,
                              lu_expression *a, lu_expression *b);

// A written type, whose unit variables must be among those of the function's parameters.
const lu_type *lu_check_type(lu_checker *checker, const lu_type_syntax *written);

// check_calls.c

const lu_type *lu_check_call(lu_checker *checker, lu_expression *call);
const lu_type *lu_check_construction(lu_checker *checker, lu_expression *construction,
                                     const lu_type *type);

#endif
