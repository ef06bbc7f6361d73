#include "runtime/hope.h"

#include "backend/regions.h"

typedef struct hope {
  const lu_graph *graph;
  // By condition, the work that is skipped if it is true less the work that is skipped if false.
  int *saving;
} hope;

static lu_ref take_cheaper_side(void *context, lu_graph *to, lu_ref original, lu_node node) {
  const hope *h = context;
  int saving = node.op == LU_OP_SELECT ? h->saving[h->graph->nodes[original].operands[0]] : 0;
  return saving ? node.operands[saving > 0 ? 1 : 2] : lu_add_node(to, node);
}

static int *weigh_conditions(const lu_graph *graph, const lu_ref *roots, int root_count) {
  lu_placement placement = lu_place_nodes(graph, roots, root_count);
  int *saving = LU_NEW(graph->arena, int, (size_t)graph->count);
  for (lu_ref ref = 1; ref < graph->count; ref++) {
    int index = placement.home[ref];
    while (index > LU_BODY_REGION && placement.regions[index].parent != LU_BODY_REGION) {
      index = placement.regions[index].parent;
    }
    const lu_region *branch = &placement.regions[index];
    if (index > LU_BODY_REGION && !branch->loop) {
      saving[branch->condition] += (branch->polarity ? -1 : 1) * lu_work_of(&graph->nodes[ref]);
    }
  }
  return saving;
}

lu_graph *lu_hope(const lu_graph *graph, lu_ref *roots, int root_count) {
  lu_graph *copy = lu_extract(graph, roots, root_count, NULL, NULL);
  lu_ref count = copy->count;
  hope h = {copy, weigh_conditions(copy, roots, root_count)};
  lu_ref holds = 0;
  lu_ref fails = 0;
  for (lu_ref ref = 1; ref < count; ref++) {
    if (h.saving[ref] > 0) {
      holds = holds ? lu_op2(copy, LU_OP_AND, holds, ref) : ref;
    } else if (h.saving[ref] < 0) {
      fails = fails ? lu_op2(copy, LU_OP_OR, fails, ref) : ref;
    }
  }
  if (fails) {
    lu_ref spared = lu_op1(copy, LU_OP_NOT, fails);
    holds = holds ? lu_op2(copy, LU_OP_AND, holds, spared) : spared;
  }
  if (!holds) {
    return NULL;
  }
  roots[root_count] = holds;
  return lu_extract(copy, roots, root_count + 1, take_cheaper_side, &h);
}
