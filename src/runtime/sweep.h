// Running many passes over a lattice in one trip through memory.
//
// Passes wait in a queue, each with its own copy of the uniform values that it reads. A flush takes
// each block of sites through all of them while it is in cache. Every site still sees the same
// operations on the same values, so the order changes no bit.
#ifndef LU_RUNTIME_SWEEP_H
#define LU_RUNTIME_SWEEP_H

#include "runtime/layout.h"
#include "runtime/stages.h"

enum {
  LU_MAX_PASSES = 64
};

// A stage with its code, fitted to the size of its lattice.
typedef struct lu_routine {
  const lu_stage *stage;
  lu_stage_code *code;
  double work;           // Operations, over the whole lattice.
  ptrdiff_t *shifts;     // For each input, in bytes.
  size_t *element_sizes; // For each output.
} lu_routine;

typedef struct lu_pass {
  const lu_routine *routine;
  lu_argument *arguments; // With room for any stage on the lattice.
} lu_pass;

typedef struct lu_sweep {
  lu_layout layout;
  lu_pass passes[LU_MAX_PASSES];
  int pass_count;
  double work;
} lu_sweep;

// Returns the new pass's arguments, to be filled in before the next call.
lu_argument *lu_queue_pass(lu_sweep *sweep, const lu_routine *routine);

void lu_flush(lu_sweep *sweep);

#endif
