// A plan's stages as vector C, for the runtime to compile and call.
#ifndef LU_RUNTIME_STAGES_H
#define LU_RUNTIME_STAGES_H

#include "backend/backend.h"
#include "runtime/plan.h"

// Stages work in whole groups of vectors, whose lanes always divide this.
enum {
  LU_GROUP = 64
};

// A stage's inputs and then its outputs. A uniform input comes by value, and all else by address.
typedef union lu_argument {
  void *address;
  char value[8];
} lu_argument;

// Does elements `begin` to `end` of the planes. It goes on to the end of its last group.
typedef void lu_stage_code(const lu_argument *arguments, size_t begin, size_t end);

// The name of the emitted array that has each stage's code.
#define LU_STAGE_TABLE "lu_stages"

// The C file, which is right for any size and tuned for about sites[k] sites on lattice k. Sets
// costs[i] to about the number of operations that stage i does at a site. Raises LU_COMPILE_ERROR
// if the C compiler would take too long.
const char *lu_write_stages(const lu_plan *plan, lu_isa_id isa, const size_t *sites, double *costs);

#endif
