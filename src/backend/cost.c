// Rough costs, typical of the processors of the last ten years.
#include "backend/backend.h"
#include "backend/regions.h"

#include <math.h>

int lu_work_of(const lu_node *node) {
  switch (node->op) {
  case LU_OP_CONSTANT:
  case LU_OP_MARK:
  case LU_OP_SPREAD:
  case LU_OP_RARELY:
  case LU_OP_TO_BITS:
  case LU_OP_FROM_BITS:
  case LU_OP_NEGATE: // It mostly becomes part of a fused multiply-add.
  case LU_OP_LOOP:
  case LU_OP_CARRY:
  case LU_OP_END:
  case LU_OP_AFTER:
    return 0;
  case LU_OP_DIVIDE:
  case LU_OP_REMAINDER:
    return node->type == LU_INT ? 40 : 8;
  case LU_OP_SQRT:
    return 10;
  case LU_OP_QUADRANT:
  case LU_OP_PAST_QUADRANT:
    return 500;
  default:
    return 1;
  }
}

int lu_latency_of(const lu_node *node) {
  int work = lu_work_of(node);
  bool is_arithmetic = node->op >= LU_OP_ADD && node->op <= LU_OP_FMA && node->type == LU_FLOAT;
  return work == 1 && is_arithmetic ? 4 : 2 * work;
}

// How often a node runs, with a guess for the loops whose counts are not known.
static double turns_of(const lu_graph *graph, const lu_node *node) {
  double turns = 1;
  for (lu_ref loop = node->loop; loop; loop = graph->nodes[loop].operands[1]) {
    lu_ref count = graph->nodes[loop].operands[0];
    turns *= lu_is_constant(graph, count) ? fmax(graph->nodes[count].number, 1) : 16;
  }
  return turns;
}

lu_cost lu_estimate_cost(const lu_graph *graph, const lu_ref *roots, int root_count) {
  lu_placement placement = lu_place_nodes(graph, roots, root_count);
  bool *is_counted = LU_NEW(graph->arena, bool, placement.region_count);
  is_counted[LU_BODY_REGION] = true;
  for (int index = LU_BODY_REGION + 1; index < placement.region_count; index++) {
    const lu_region *region = &placement.regions[index];
    bool is_rare = graph->nodes[region->condition].op == LU_OP_RARELY;
    is_counted[index] = is_counted[region->parent] && !is_rare;
  }

  double *ready = LU_NEW(graph->arena, double, graph->count);
  double work = 0;
  double latency = 0;
  for (lu_ref ref = 1; ref < graph->count; ref++) {
    const lu_node *node = &graph->nodes[ref];
    for (int i = 0; i < 3; i++) {
      ready[ref] = fmax(ready[ref], ready[node->operands[i]]);
    }
    if (is_counted[placement.home[ref]]) {
      double turns = turns_of(graph, node);
      work += turns * lu_work_of(node);
      ready[ref] += turns * lu_latency_of(node);
      latency = fmax(latency, ready[ref]);
    }
  }
  return (lu_cost){(int)fmin(work, 1e9), (int)fmin(latency, 1e9)};
}
