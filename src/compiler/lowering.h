// What the files of the lowering share. It runs a checked function with nodes of the graph for its
// numbers. A value is an array of them, one for each scalar of its type.
#ifndef LU_COMPILER_LOWERING_H
#define LU_COMPILER_LOWERING_H

#include "compiler/front.h"

// Nodes that are needed later. A loop that the host runs must keep them in slots.
typedef struct lu_held {
  lu_ref *refs;
  int count;
  struct lu_held *outer;
} lu_held;

// A frame's refs are these bools, then its result if a loop has needed it, then its variables.
enum {
  LU_IS_CALLED,  // The sites at which the function runs at all.
  LU_IS_REACHED, // Those for which the conditions around this statement hold.
  LU_IS_DONE,    // Those that have returned.
  LU_RESULT,
};

typedef struct lu_exit {
  lu_ref condition; // An earlier exit takes precedence.
  const lu_ref *value;
} lu_exit;

typedef struct lu_call_frame {
  const lu_symbol *function;
  lu_held held; // Its count ends with the variables in scope.
  lu_ref *variables;
  lu_exit *exits;
  int exit_count;
  lu_place call;
  struct lu_call_frame *caller;
} lu_call_frame;

typedef struct lu_lowering {
  lu_compiler *compiler;
  lu_graph *graph;
  lu_call_frame *frame;
  lu_held *held;
  lu_ref loop;      // The innermost open LU_OP_LOOP.
  int64_t unrolled; // How many copies the unrolled loops around here make.

  // What each object's slot has been set to since the update began, or 0.
  lu_ref *written;
  int object_slot_count;
  lu_action **next_action;
} lu_lowering;

// lower.c

// Reports, with the calls that led here, and abandons.
_Noreturn void lu_refuse(lu_lowering *lowering, lu_place place, const char *message);

lu_ref *lu_new_value(lu_lowering *lowering, int size);
lu_ref *lu_copy_value(lu_lowering *lowering, const lu_ref *value, int size);

// The lattice that a value varies over. Refuses one that mixes two.
int lu_lattice_of_value(lu_lowering *lowering, lu_place place, const lu_ref *value, int size);

// Inlines a function, given the scalars of all its arguments.
const lu_ref *lu_lower_function(lu_lowering *lowering, const lu_symbol *function, lu_place call,
                                const lu_ref *arguments);

// The value that the exits so far make together.
const lu_ref *lu_fold_exits(lu_lowering *lowering);

// Ends the current update, with `stores` added to what the statements wrote.
void lu_end_update(lu_lowering *lowering, lu_store *stores, int store_count);

// lower_expressions.c

// The expression's value, converted to the type that is wanted of it.
const lu_ref *lu_lower(lu_lowering *lowering, const lu_expression *expression);

// The same without the conversion.
const lu_ref *lu_lower_unconverted(lu_lowering *lowering, const lu_expression *expression);

// The variable or object of which `part` is all, or a field at any depth; or else NULL. `offset` is
// where in it the part begins.
const lu_expression *lu_holder_of(const lu_expression *part, int *offset);

// For each element that `whole[...]` could pick, whether it does.
const lu_ref *lu_lower_picks(lu_lowering *lowering, const lu_expression *index);

// a[0] b[0] + a[1] b[stride] + ..., as one fused chain.
lu_ref lu_sum_of_products(lu_graph *graph, const lu_ref *a, const lu_ref *b, int stride, int count);

// lower_statements.c

// Returns whether every site that reaches the statement returns in it.
bool lu_lower_statement(lu_lowering *lowering, const lu_statement *statement);

// Brings a variable into scope.
void lu_bind(lu_lowering *lowering, const lu_variable *variable, const lu_ref *value);

// The sites at which a statement here takes effect.
lu_ref lu_active_sites(lu_lowering *lowering);

// lower_loops.c

bool lu_lower_loop(lu_lowering *lowering, const lu_statement *loop);

#endif
