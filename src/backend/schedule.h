// The order in which nodes run, and the blocks around them.
#ifndef LU_BACKEND_SCHEDULE_H
#define LU_BACKEND_SCHEDULE_H

#include "backend/regions.h"

typedef enum lu_step_kind {
  LU_STEP_NODE,
  LU_STEP_OPEN,
  LU_STEP_CLOSE,
} lu_step_kind;

typedef struct lu_step {
  lu_step_kind kind;
  int subject; // A node, or for the other kinds a region.
  int block;   // The step that opens the block that it lies in, or that it closes.
  int end;     // The step that closes what this one opens.
} lu_step;

// The uniform region's block, then the body's. A loop has one block. A condition has more if its
// code both feeds and needs code outside. Constants, and a loop's start and end, have no step.
typedef struct lu_schedule {
  lu_placement placement;
  lu_step *steps;
  int step_count;
} lu_schedule;

lu_schedule lu_make_schedule(const lu_graph *graph, const lu_ref *roots, int root_count);

#endif
