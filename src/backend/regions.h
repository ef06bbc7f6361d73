// Where each node runs: before the caller's loop or in it, and under which conditions and loops.
#ifndef LU_BACKEND_REGIONS_H
#define LU_BACKEND_REGIONS_H

#include "compiler/ir.h"

// Region 0 means none. The next two are the outermost.
enum {
  LU_UNIFORM_REGION = 1,
  LU_BODY_REGION,
};

// A loop's body, or code that is skipped unless `condition` equals `polarity` in some lane.
typedef struct lu_region {
  int parent;
  lu_ref loop; // Its LU_OP_LOOP, if it is one.
  lu_ref condition;
  bool polarity;
  bool has_selects; // Those on its own condition, so that it must follow the other side.
  int loop_depth;   // The loops that it is in, itself included.
} lu_region;

typedef struct lu_placement {
  lu_region *regions; // A parent comes before its children.
  int region_count;
  int *home;       // Each node's region, or 0 if nothing needs it. A loop's is its own body.
  bool *is_inside; // Whether a node is a select that runs in the region of one of its own sides.
} lu_placement;

lu_placement lu_place_nodes(const lu_graph *graph, const lu_ref *roots, int root_count);

// Whether the caller supplies its value.
bool lu_is_supplied(lu_op op);

// In simple operations.
int lu_work_of(const lu_node *node);

// In cycles.
int lu_latency_of(const lu_node *node);

#endif
