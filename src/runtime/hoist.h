// The part of a stage that comes out the same each time it is repeated.
#ifndef LU_RUNTIME_HOIST_H
#define LU_RUNTIME_HOIST_H

#include "runtime/plan.h"

typedef struct lu_hoisted {
  // What must be computed once at each site, as nodes of the graph that was given.
  lu_ref *values;
  int count;
  const lu_graph *rest; // It reads values[i] as the ith input after the stage's own.
} lu_hoisted;

// Takes an expanded graph of a repeatable stage, and points the roots into `rest`.
lu_hoisted lu_hoist(const lu_stage *stage, const lu_graph *graph, lu_ref *roots, int root_count);

#endif
