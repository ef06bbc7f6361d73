// From IR to C: vector code for each instruction set, or plain scalar code that any compiler takes.
//
// Every function that takes a graph or a text works in its arena, and so must run under lu_protect.
#ifndef LU_BACKEND_BACKEND_H
#define LU_BACKEND_BACKEND_H

#include "base/isa.h"
#include "base/text.h"
#include "compiler/compiler.h"

enum {
  LU_MAX_WAYS = 4
};

typedef struct lu_target {
  lu_isa_id isa;
  lu_precision precision;
  int lanes; // The floats in a vector. One for LU_ISA_SCALAR, whose code is portable C and C++.
  int ways;  // The vectors computed side by side to hide latency: 1, 2 or 4.
} lu_target;

// With one way.
lu_target lu_target_for(lu_isa_id isa, lu_precision precision);

// How GCC or Clang should compile the code, optimisation included. The list ends with NULL. The
// code may call fma, sqrt and floor, so link it with -lm.
const char *const *lu_target_flags(lu_isa_id isa);

// Appends what must come before `code`: headers, and those of the names below that it mentions.
//
//   v_float v_int v_bool            a lane for each of `lanes` items
//   v_splat(x)                      the same number in every lane
//   v_load(p)  v_store(p, v)        `lanes` floats in a row, at any alignment
//   v_load_once(p)                  v_load into a register, where GCC would load at each use
//   v_first(v)                      the number in lane 0
//   v_select(mask, a, b)            mask ? a : b
//   v_less(a, b)  v_equal(a, b)     a v_bool, as are v_not(mask) and masks joined by & | ^
//   v_any(mask)                     whether it is true in some lane
//
// v_splat, v_load, v_store and v_first also come with the endings _int and _bool, for numbers that
// are int32_t in memory (a bool is stored as 0 or 1), and v_select, v_less and v_equal with _int.
// C's arithmetic operators work on v_float and v_int. Scalar code that mentions none of these names
// may share a file with scalar code of the other precision, each after its own prelude.
void lu_write_prelude(lu_text *text, lu_target target, const char *code);

// The C type of a value: "v_float", or for scalar code "double", "int32_t" and so on.
const char *lu_c_type(lu_target target, lu_scalar type);
const char *lu_scalar_c_type(lu_precision precision, lu_scalar type);

// Like lu_extract, and also replaces each elementary function with the arithmetic that computes it.
lu_graph *lu_expand(const lu_graph *graph, lu_ref *roots, int root_count);

// An expanded law without the branches that `rarely` marks. In their place it has exits, for which
// lu_emit writes `break`. After its `size` results comes one more, which is the last exit or 0.
lu_law_graph lu_usual_case(lu_law_graph law, int size);

// What an expanded graph asks of the processor for one vector, leaving out its uniform part.
typedef struct lu_cost {
  int work;    // In simple operations, of which a core does two or three in a cycle.
  int latency; // Of its longest chain, in cycles.
} lu_cost;

lu_cost lu_estimate_cost(const lu_graph *graph, const lu_ref *roots, int root_count);

// The number of ways that runs such a graph fastest.
int lu_best_ways(lu_target target, lu_cost cost);

// A C expression, of type lu_c_type(target, node->type), for an LU_OP_INPUT or a lattice op other
// than LU_OP_SPREAD. A uniform node is asked for with way 0 alone, and must fill every lane.
typedef const char *lu_input_text(void *context, const lu_node *node, int way);

typedef struct lu_code {
  const char *uniform; // Statements that read only uniform inputs. They go before the loop.
  const char *body;    // Statements for `ways` vectors, in a scope inside that of `uniform`.
  // results[root * ways + way] is an expression that holds after `body`. It has a root's value in
  // every lane if that is uniform, and then needs `body` only if it shares a loop with other roots.
  const char **results;
} lu_code;

// Writes the statements that compute the roots of an expanded graph. They declare names made of
// `t` and digits, with or without a further `_` and a digit, and are indented by `indent` spaces.
lu_code lu_emit(const lu_graph *graph, const lu_ref *roots, int root_count, lu_target target,
                int indent, lu_input_text *input, void *context);

// Whether C, C++, their headers or emitted code may mean something else by the name.
bool lu_is_reserved_name(const char *name);

// Appends the head of a law's one-value C function, with no semicolon or brace:
//
//   void NAME(const double orientation[4], double dt, double result[4])
//
// A scalar parameter is passed by value, and any other as its packed scalars; a struct with ints or
// bools is passed field by field. The result comes last, by address, a struct's field by field.
void lu_write_law_head(lu_text *text, const lu_function *law, lu_precision precision,
                       const char *name);

// Appends that function, head and body, as scalar code that needs only its prelude. Results may
// overlap the parameters.
void lu_write_law(lu_text *text, lu_module *module, const lu_function *law, lu_precision precision,
                  const char *name);

#endif
