// The plan of a program: its entries as loops over planes, free of sizes and of any target.
//
// An update is pure dataflow. It is cut wherever a site needs what other sites have computed: at
// reductions, and at neighbours of new values. Between cuts, all the work on one lattice is one
// stage, which is one loop.
#ifndef LU_RUNTIME_PLAN_H
#define LU_RUNTIME_PLAN_H

#include "compiler/compiler.h"

typedef enum lu_plane_kind {
  LU_PLANE_SLOT,
  LU_PLANE_TEMPORARY,  // Holds nothing between updates.
  LU_PLANE_COORDINATE, // Each site's index along `axis`.
} lu_plane_kind;

// One scalar at each site of a lattice, or just one if uniform. Plane i is slot i, if there is one.
typedef struct lu_plane {
  lu_plane_kind kind;
  lu_scalar type;
  int lattice;
  int axis;
} lu_plane;

// A plane, as seen from a constant offset.
typedef struct lu_stream {
  int plane;
  int16_t offset[LU_MAX_RANK];
} lu_stream;

// A pointwise map from streams to planes. An output may be an input that has no offset, so each
// site must be read whole before it is written.
typedef struct lu_stage {
  int lattice;
  lu_graph *graph; // Input i is inputs[i]. It has no neighbours, coordinates or reductions.
  lu_stream *inputs;
  int input_count;
  lu_ref *results;
  int *outputs;
  int output_count;
  // A site can take many turns in a row, since the step or loop does nothing else but observe and
  // advance counters, which are uniform values that take nothing from a lattice.
  bool is_repeatable;
  bool *changes;       // If so, whether each input may differ from turn to turn.
  bool reads_counters; // Some of those that may are uniform.
} lu_stage;

typedef enum lu_task_kind {
  LU_TASK_STAGE,
  LU_TASK_REDUCE, // `op` over plane `from`, into the uniform plane `to`.
  LU_TASK_SWAP,   // The temporary `from` holds the new value of slot `to`.
  LU_TASK_LOOP,   // `body`, as often as the uniform plane `from` says.
} lu_task_kind;

typedef struct lu_task {
  lu_task_kind kind;
  // It only serves fields that the entry never reads, so it can be left out of any step whose
  // outcome the host will not see.
  bool is_observer;
  int stage;
  lu_op op;
  int from, to;
  struct lu_task *body;
  struct lu_task *next;
} lu_task;

typedef struct lu_entry {
  const lu_function *function;
  lu_task *tasks;
  bool has_inner_loops; // Within a stage, which may then take any time.
} lu_entry;

typedef struct lu_plan {
  lu_module *module;
  lu_precision precision;
  lu_plane *planes;
  int plane_count;
  lu_stage *stages;
  int stage_count;
  lu_entry *entries;
  int entry_count;
} lu_plan;

// Lowers and plans every entry. Failures are raised on the module's arena.
lu_plan *lu_plan_program(lu_module *module, lu_precision precision);

bool lu_is_shifted(lu_stream stream);

bool lu_has_loops(const lu_graph *graph);

#endif
