// Skipping a rare branch is cheap, but values must outlive it, which crowds the registers, and
// nothing can be shared or folded across it. So the usual case gets a graph of its own.
#include "backend/rare.h"

#include "backend/backend.h"
#include "backend/regions.h"
#include "backend/spelling.h"

#include <string.h>

enum {
  MAX_JOINED = 4 // Conditions nested deeper are not searched, which keeps the time linear.
};

// The rare condition among those that are joined, or 0.
static lu_ref rare_part(const lu_graph *graph, lu_ref condition, int depth) {
  const lu_node *node = &graph->nodes[condition];
  if (node->op != LU_OP_AND || depth == 0) {
    return node->op == LU_OP_RARELY ? condition : 0;
  }
  lu_ref first = rare_part(graph, node->operands[0], depth - 1);
  return first ? first : rare_part(graph, node->operands[1], depth - 1);
}

lu_ref lu_add_nested_select(lu_graph *graph, lu_node select) {
  lu_ref chosen = lu_add_node(graph, select);
  lu_ref rare = rare_part(graph, select.operands[0], MAX_JOINED);
  return rare ? lu_op3(graph, LU_OP_SELECT, rare, chosen, select.operands[2]) : chosen;
}

// A uniform condition costs nothing, and one in a loop cannot leave the caller's.
static bool is_assumed(const lu_node *node) {
  return node->op == LU_OP_RARELY && node->lattice != LU_UNIFORM && !node->loop;
}

// What only rare sides need then drops out, their own rare conditions included.
static lu_ref blank_rare_side(void *context, lu_graph *to, lu_ref original, lu_node node) {
  (void)context;
  (void)original;
  if (node.op == LU_OP_SELECT && is_assumed(&to->nodes[node.operands[0]])) {
    node.operands[1] = lu_input(to, node.type, -1, node.lattice);
  }
  return lu_add_node(to, node);
}

// A condition counts only under the branches that lead to it, so those can still be skipped.
static lu_ref guarded(lu_graph *graph, const lu_placement *placement, lu_ref rare) {
  lu_ref never = lu_constant(graph, LU_BOOL, false);
  lu_ref holds = graph->nodes[rare].operands[0];
  for (int index = placement->home[rare]; index > LU_BODY_REGION;) {
    const lu_region *region = &placement->regions[index];
    holds = region->polarity ? lu_op3(graph, LU_OP_SELECT, region->condition, holds, never)
                             : lu_op3(graph, LU_OP_SELECT, region->condition, never, holds);
    index = region->parent;
  }
  return holds;
}

static lu_ref add_exits(lu_graph *graph, const lu_ref *roots, int root_count) {
  lu_placement placement = lu_place_nodes(graph, roots, root_count);
  lu_ref count = graph->count;
  lu_ref exit = 0;
  for (lu_ref ref = 1; ref < count; ref++) {
    if (placement.home[ref] && is_assumed(&graph->nodes[ref])) {
      exit = lu_op2(graph, LU_OP_EXIT, guarded(graph, &placement, ref), exit);
    }
  }
  return exit;
}

static lu_ref assume_usual(void *context, lu_graph *to, lu_ref original, lu_node node) {
  const lu_graph *from = context;
  if (is_assumed(&from->nodes[original])) {
    return lu_constant(to, LU_BOOL, false);
  }
  const lu_node *condition = &to->nodes[node.operands[0]];
  bool is_never_taken = node.op == LU_OP_EXIT && lu_is_zero(condition);
  return is_never_taken ? node.operands[1] : lu_add_node(to, node);
}

lu_law_graph lu_usual_case(lu_law_graph law, int size) {
  lu_ref *roots = LU_NEW(law.graph->arena, lu_ref, size + 1);
  memcpy(roots, law.results, size * sizeof *roots);
  lu_graph *blanked = lu_extract(law.graph, roots, size, blank_rare_side, NULL);
  roots[size] = add_exits(blanked, roots, size);
  law.graph = lu_extract(blanked, roots, size + 1, assume_usual, blanked);
  law.results = roots;
  return law;
}
