// The build's tool that turns the library's marked laws into C.
#ifndef LU_GENERATE_GENERATE_H
#define LU_GENERATE_GENERATE_H

#include "backend/backend.h"
#include "kernel/code.h"

// A law whose comment has a line `@public NAME` or `@kernel NAME`.
typedef struct marked_law {
  const lu_function *function;
  const char *name;
  const char *comment; // Without that line.
  bool is_public;
  lu_port ports[LU_MAX_PORTS];
  int input_count, port_count;
  uint32_t structs; // A bit for each parameter that is a struct.
} marked_law;

// What ends a name in this precision.
static inline const char *suffix_of(lu_precision precision) {
  return precision == LU_SINGLE ? "_f" : "";
}

// The bytes of a scalar.
static inline int width_of(lu_target target) {
  return target.precision == LU_SINGLE ? 4 : 8;
}

static inline bool has_precision(const marked_law *law, lu_precision precision) {
  return law->is_public || precision == LU_DOUBLE;
}

// The law expanded, with inputs that vary.
lu_law_graph lower_for_batch(lu_module *module, const marked_law *law, lu_precision precision);

// Each of these returns the text of one file.
const char *batch_file(lu_module *module, const marked_law *law, lu_target target);
const char *law_file(lu_module *module, const marked_law *law, const bool isas[LU_ISA_COUNT]);
const char *list_file(lu_arena *arena, const marked_law *laws, int count);
const char *kernels_header(lu_arena *arena, const marked_law *laws, int count);
const char *laws_header(lu_arena *arena, const marked_law *laws, int count);
const char *inline_header(lu_module *module, const marked_law *laws, int count);

// void NAME(size_t count, ...), with the precision's suffix and a pointer for each port.
void write_batch_head(lu_text *text, const marked_law *law, lu_precision precision,
                      const char *name);

typedef struct loop_plan {
  const marked_law *law;
  lu_target target;
  uint32_t spaced; // A bit for each input whose items may lie apart,
  uint32_t shared; // and for each that may be one value for all.
  bool may_stop;   // Its graph is from lu_usual_case.
  bool is_streaming;
} loop_plan;

// Writes a static lu_loop. The graph's uniform inputs must come with a step of zero.
void write_loop(lu_text *text, loop_plan plan, const char *name, lu_law_graph lowered);

// Whether the law's results are its inputs, in some order and with some signs. Then this writes the
// body of its lu_loop, with one way. It leaves all blocks undone unless the input is packed.
bool is_only_shuffled(const marked_law *law, lu_law_graph lowered, lu_target target);
void write_shuffled_loop(lu_text *text, lu_law_graph lowered, lu_target target, const char *store);

// Writes the statements that turn one vector's worth of packed items into a vector for each of
// their `size` scalars, or back. `number` counts the names that they declare.
typedef struct transposer {
  lu_text *text;
  lu_target target;
  int group;     // The lanes among which shuffles move.
  bool is_dealt; // Whether a vector has its even items in one half and its odd ones in the other.
  const char *indent;
  int number;
} transposer;

transposer make_transposer(lu_text *text, const marked_law *law, lu_target target);

void write_packed_load(transposer *t, const char *pointer, int size, const char **vectors);
void write_packed_store(transposer *t, const char *store, const char *pointer, int size,
                        const char **vectors);

// For items of three scalars or more that lie `step` bytes apart. It reads nothing between them.
void write_spaced_load(transposer *t, const char *bytes, const char *step, int size,
                       const char **vectors);

// A vector of one scalar of each item, taken from the items' order into that of the lanes.
const char *to_lane_order(transposer *t, const char *vector);

// The definitions that those statements need.
const char *transposing_prelude(lu_target target);

#endif
