// Running many passes over a lattice in one trip through memory.
//
// Passes wait in a queue, each with its own copy of the uniform values that it reads. A flush takes
// each block of sites through all of them while it is in cache. Every site still sees the same
// operations on the same values, so the order changes no bit.
#ifndef LU_RUNTIME_SWEEP_H
#define LU_RUNTIME_SWEEP_H

#include "runtime/stages.h"

enum {
  LU_MAX_PASSES = 64
};

// A stage with its code, fitted to the size of its lattice.
typedef struct lu_routine {
  const lu_stage *stage;
  lu_stage_codes code;
  bool goes_by_rows;
  size_t unit;           // The fewest slabs that it can do without running on. A power of two.
  double work;           // Operations, over the whole lattice.
  ptrdiff_t *shifts;     // For each input, in bytes.
  size_t *element_sizes; // For each output.
} lu_routine;

typedef struct lu_pass {
  const lu_routine *routine;
  lu_stage_code *code;
  const lu_argument *arguments;
  double work;
} lu_pass;

typedef struct lu_sweep {
  const lu_layout *layout;
  lu_pass passes[LU_MAX_PASSES];
  int pass_count;
  double work;
  lu_argument *arguments; // Room for LU_MAX_PASSES lists, of any stage on the lattice.
  size_t argument_count;  // In use, like the next.
  size_t list_count;
} lu_sweep;

// How many of the turns that are left a repeatable stage should take in one pass.
size_t lu_most_turns(const lu_routine *routine, uint64_t left);

// Returns the new pass's inputs and outputs, to be filled in before the next call. If the stage
// reads counters they are the first turn's, and the others' follow.
lu_argument *lu_queue_pass(lu_sweep *sweep, const lu_routine *routine, size_t turns);

// Queues the last `count` passes again, up to so many times, and returns how often it did.
size_t lu_repeat_passes(lu_sweep *sweep, int count, uint64_t times);

void lu_flush(lu_sweep *sweep);

#endif
