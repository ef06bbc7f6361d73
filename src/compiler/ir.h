// The intermediate form: a graph of operations on scalars, free of any target's details.
//
// Calls are inlined, vectors are split, branches are selects and units are gone. Each operation is
// rounded as written: the front end has already placed every fused multiply-add, and no later stage
// may change a result by a bit (the sign and payload of a NaN aside).
#ifndef LU_COMPILER_IR_H
#define LU_COMPILER_IR_H

#include "base/arena.h"

// A node's index in its graph. Zero means none. Operands come before their users, with the one
// exception of LU_OP_CARRY's third.
typedef int32_t lu_ref;

typedef enum lu_scalar {
  LU_FLOAT, // Of the graph's precision.
  LU_INT,   // 32 bits, wrapping.
  LU_BOOL,
  LU_BITS, // An unsigned integer as wide as a float, for the elementary functions.
} lu_scalar;

typedef enum lu_op {
  LU_OP_CONSTANT, // `number`, or `bits` for LU_BITS.
  LU_OP_INPUT,    // `index` is a law's scalar parameter, or a program's slot.
  LU_OP_MARK,     // a, under an identity of its own that a derivative can be taken by.

  // Arithmetic, on floats, ints and bits where C has it. For ints x / 0 is 0 and x % 0 is x.
  LU_OP_ADD,
  LU_OP_SUBTRACT,
  LU_OP_MULTIPLY,
  LU_OP_DIVIDE,
  LU_OP_REMAINDER, // Ints only.
  LU_OP_NEGATE,

  // Floats only.
  LU_OP_FMA, // a b + c, rounded once.
  LU_OP_ABS,
  LU_OP_COPYSIGN,
  LU_OP_SQRT,
  LU_OP_FLOOR,

  // Comparisons of floats or of ints are false for NaN. Logic takes bools or bits.
  LU_OP_LESS,
  LU_OP_LESS_EQUAL,
  LU_OP_EQUAL,
  LU_OP_AND,
  LU_OP_OR,
  LU_OP_XOR,
  LU_OP_NOT,
  LU_OP_SELECT, // a ? b : c

  LU_OP_TO_FLOAT,
  LU_OP_TO_INT, // Truncates. The front end keeps the operand within an int's range.

  // Elementary functions with C's special values. The back end expands them into the other ops.
  LU_OP_SIN,
  LU_OP_COS,
  LU_OP_ATAN2,
  LU_OP_EXP,
  LU_OP_EXPM1,
  LU_OP_LOG,
  LU_OP_LOG1P,
  LU_OP_POW,

  // What those expansions need.
  LU_OP_TO_BITS,
  LU_OP_FROM_BITS,
  LU_OP_SHIFT_LEFT,    // a << index
  LU_OP_SHIFT_RIGHT,   // a >> index
  LU_OP_RARELY,        // The bool a, with the advice that it is nearly always false.
  LU_OP_QUADRANT,      // The whole quarter turns nearest to a huge angle a > 0, modulo 4. Slow.
  LU_OP_PAST_QUADRANT, // What is left of a after those turns.

  // Leaves the caller's loop if the bool a holds in any lane. b is the exit before it, if any.
  LU_OP_EXIT,

  // A counted loop. Its body is the nodes whose `loop` it is, which lie between it and its END.
  LU_OP_LOOP,  // Runs a times, if that is positive, in every lane. b is the loop around it, if any.
  LU_OP_CARRY, // A variable of loop a: first b, then what c was on the turn before.
  LU_OP_END,   // Closes loop a.
  LU_OP_AFTER, // What carry b holds once END a has run.

  // Lattices. The operand is never part of a loop's body.
  LU_OP_SPREAD,     // The uniform value a, at every site of `lattice`.
  LU_OP_COORDINATE, // The site's int index along axis `index`.
  LU_OP_NEIGHBOUR,  // a at the site `offset` away.
  LU_OP_SUM,        // Over the lattice of a, which is float or int. The result is uniform.
  LU_OP_MINIMUM,    // NaN if any site has NaN, like the next.
  LU_OP_MAXIMUM,
} lu_op;

enum {
  LU_MAX_RANK = 3
};

// What a node varies over: nothing, or lattice k > 0. A law's parameters vary over lattice 1.
enum {
  LU_UNIFORM = 0,
  LU_MIXED = -1, // Two lattices at once, which the front end refuses.
};

typedef struct lu_node {
  lu_op op;
  lu_scalar type;
  lu_ref operands[3];
  int32_t lattice;
  lu_ref loop; // The innermost loop whose turns can change it.
  union {
    double number;
    uint64_t bits;
    int32_t index;
    int16_t offset[LU_MAX_RANK];
  };
} lu_node;

typedef struct lu_graph {
  lu_arena *arena;
  lu_precision precision;
  lu_node *nodes; // Moves as the graph grows. Node 0 is a placeholder.
  int32_t count;
  lu_ref *table; // Finds a node by its contents, so that nothing is computed twice.
  int32_t table_size;
} lu_graph;

lu_graph *lu_new_graph(lu_arena *arena, lu_precision precision);

// Adds a node, or returns an equal one, or a simpler one with exactly the same value. Works out
// `loop` and, unless the op sets its own, `lattice` and `type`. Unused fields must be zero.
lu_ref lu_add_node(lu_graph *graph, lu_node node);

lu_ref lu_op1(lu_graph *graph, lu_op op, lu_ref a);
lu_ref lu_op2(lu_graph *graph, lu_op op, lu_ref a, lu_ref b);
lu_ref lu_op3(lu_graph *graph, lu_op op, lu_ref a, lu_ref b, lu_ref c);

// A float is rounded to the graph's precision.
lu_ref lu_constant(lu_graph *graph, lu_scalar type, double number);
lu_ref lu_float(lu_graph *graph, double number);
lu_ref lu_bits(lu_graph *graph, uint64_t bits);
lu_ref lu_input(lu_graph *graph, lu_scalar type, int index, int lattice);

// The value at every site of the lattice, which may be LU_UNIFORM.
lu_ref lu_spread(lu_graph *graph, lu_ref value, int lattice);

// What a result varies over, given what two operands do.
int lu_join_lattices(int a, int b);

bool lu_is_constant(const lu_graph *graph, lu_ref ref);

// Whether it is a neighbour or a reduction.
bool lu_reads_other_sites(lu_op op);

// For each node, whether the roots need it.
bool *lu_live_nodes(const lu_graph *graph, const lu_ref *roots, int root_count);

// Makes the copy of node `original`, which comes as `node` with its operands already copied.
// Returning lu_add_node(to, node) keeps it as it is, which a loop's own nodes require.
typedef lu_ref lu_rewrite(void *context, lu_graph *to, lu_ref original, lu_node node);

// Copies what the roots need into a new graph, without marks, and points the roots at their
// copies. `rewrite` may be NULL.
lu_graph *lu_extract(const lu_graph *from, lu_ref *roots, int root_count, lu_rewrite *rewrite,
                     void *context);

#endif
