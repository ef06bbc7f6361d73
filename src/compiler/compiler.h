// The front end as its users see it: .trait text in, declarations and IR out.
//
// Every function here allocates from the module's arena and raises its failures there, so it must
// run under lu_protect. A refused text raises LU_COMPILE_ERROR, with every error in the message.
#ifndef LU_COMPILER_COMPILER_H
#define LU_COMPILER_COMPILER_H

#include "compiler/ir.h"

typedef struct lu_source {
  const char *name; // As errors show it. A library law's is its path below laws/.
  const char *text; // Need not be terminated.
  size_t length;
} lu_source;

// The files under laws/, which the build embeds.
extern const lu_source lu_library_sources[];
extern const int lu_library_source_count;

typedef struct lu_type lu_type;

// A struct's field or a function's parameter.
typedef struct lu_field {
  const char *name;
  const lu_type *type;
  bool is_host;
  int offset; // In scalars, from the first field or parameter.
} lu_field;

typedef enum lu_shape {
  LU_VOID,
  LU_SCALAR,
  LU_VECTOR,
  LU_MATRIX,
  LU_STRUCT,
} lu_shape;

// A value is a flat run of scalars: a matrix row by row, a struct field by field.
struct lu_type {
  lu_shape shape;
  int size; // In scalars.

  // All but structs. A vector has one column, and a scalar one row as well.
  lu_scalar scalar;
  int rows, columns;
  const struct lu_unit *unit;
  bool is_zero; // A bare zero, which fits any unit.

  // Structs.
  const char *name; // Qualified. NULL if the struct has none.
  const lu_field *fields;
  int field_count;
  int depth; // How deeply structs nest in it.
  const struct lu_symbol *declaration;
};

typedef struct lu_function {
  const char *name;       // Qualified: "lusine.kinematics.rotate".
  const char *short_name; // "rotate"
  const char *comment;    // The // lines just above it without their slashes, or "".
  const lu_source *source;
  const lu_field *parameters;
  int parameter_count;
  int input_size; // The scalars of all parameters.
  const lu_type *result;
  bool is_library;
  bool uses_objects; // It touches a lattice or a global struct, so it cannot stand alone as a law.
  struct lu_symbol *symbol;
} lu_function;

typedef enum lu_boundary {
  LU_WALL,
  LU_PERIODIC,
} lu_boundary;

// A lattice or, with rank 0, a global struct.
typedef struct lu_object {
  const char *name;    // Qualified.
  const lu_type *type; // A struct.
  int rank;
  int lattice;    // Its number in the IR, which is its index in `objects` plus one, or LU_UNIFORM.
  double spacing; // In metres.
  lu_boundary boundary;
  bool is_host;
  int first_slot; // Its scalars are slots first_slot to first_slot + type->size - 1.
} lu_object;

// One scalar of a program's state: one number if uniform, or else one at each site.
typedef struct lu_slot {
  lu_scalar type;
  int lattice;
} lu_slot;

typedef struct lu_module {
  lu_arena *arena;
  lu_function **functions; // The library's, then the user's, in the order written.
  int function_count;
  lu_object **objects;
  int object_count;
  // The objects' scalars. Lowering an entry may add more, for variables that outlive an update.
  lu_slot *slots;
  int slot_count;
  struct lu_compiler *compiler;
} lu_module;

// Parses and checks the user's sources, which must outlive the module, against the library. The
// library's own functions are checked when they are first called or lowered.
lu_module *lu_compile(lu_arena *arena, const lu_source *library, int library_count,
                      const lu_source *sources, int source_count);

// By qualified name, the user's before the library's. NULL if there is none.
const lu_function *lu_find_function(const lu_module *module, const char *name);

// Whether the host can run it: a user's `void` function with no parameters.
bool lu_is_entry(const lu_function *function);

// The type as a user would write it: "vector<float<rad/s>, 3>".
const char *lu_type_name(lu_arena *arena, const lu_type *type);

// The unit alone, "rad/s", or "" if there is none.
const char *lu_unit_name(lu_arena *arena, const struct lu_unit *unit);

// The kind of a type's `index`th scalar.
lu_scalar lu_scalar_at(const lu_type *type, int index);

// How many slips of the hand turn one name into the other, or INT_MAX if it is too many for one to
// be offered in place of the other.
int lu_misspelling_distance(const char *written, const char *known);

// A law as a graph, whose input i is the ith scalar of its parameters.
typedef struct lu_law_graph {
  lu_graph *graph;
  lu_ref *results; // One for each scalar of the result.
} lu_law_graph;

// `lattice` is what the inputs vary over: 1 for a batch, or LU_UNIFORM for one value at a time,
// which also lets a parameter bound a loop.
lu_law_graph lu_lower_law(lu_module *module, const lu_function *law, lu_precision precision,
                          int lattice);

typedef struct lu_store {
  int slot;
  lu_ref value; // Uniform, or on the slot's lattice.
} lu_store;

// One step of an entry: an update, or a loop around further steps.
typedef struct lu_action {
  // An update computes all its values from the slots as they were when it began, then stores them.
  // Statements are already fused, so a neighbour or a reduction may be taken of any value.
  lu_store *stores;
  int store_count;

  // A loop runs `body` as often as the uniform int in `count_slot` says when the loop begins.
  bool is_loop;
  int count_slot;
  struct lu_action *body;

  struct lu_action *next;
} lu_action;

// An entry as a list of actions on one graph, whose input i is slot i.
typedef struct lu_entry_graph {
  lu_graph *graph;
  lu_action *actions; // NULL if it does nothing.
} lu_entry_graph;

lu_entry_graph lu_lower_entry(lu_module *module, const lu_function *entry, lu_precision precision);

#endif
