#include "runtime/hoist.h"

#include "backend/regions.h"

#include <string.h>

// More values than this would crowd the stage's own out of the first-level cache.
enum {
  MAX_VALUES = 24
};

typedef struct hoister {
  int input_count;
  const bool *is_hoisted;
  lu_hoisted result;
} hoister;

// Work in a branch that may be skipped stays there.
static bool *find_hoisted(const lu_stage *stage, const lu_graph *graph, const lu_ref *roots,
                          int root_count) {
  const int *home = lu_place_nodes(graph, roots, root_count).home;
  bool *changes = LU_NEW(graph->arena, bool, (size_t)graph->count);
  bool *is_hoisted = LU_NEW(graph->arena, bool, (size_t)graph->count);
  for (lu_ref ref = 1; ref < graph->count; ref++) {
    const lu_node *node = &graph->nodes[ref];
    bool is_input = node->op == LU_OP_INPUT;
    changes[ref] = is_input && stage->changes[node->index];
    for (int i = 0; i < 3; i++) {
      changes[ref] |= changes[node->operands[i]];
    }
    is_hoisted[ref] = !changes[ref] && !is_input && node->lattice != LU_UNIFORM &&
                      home[ref] == LU_BODY_REGION && lu_work_of(node) > 0;
  }
  return is_hoisted;
}

static lu_ref cut_off(void *context, lu_graph *to, lu_ref original, lu_node node) {
  const hoister *h = context;
  return h->is_hoisted[original] ? lu_input(to, node.type, h->input_count + original, node.lattice)
                                 : lu_add_node(to, node);
}

static lu_ref number_value(void *context, lu_graph *to, lu_ref original, lu_node node) {
  (void)original;
  hoister *h = context;
  if (node.op == LU_OP_INPUT && node.index >= h->input_count) {
    LU_PUSH(to->arena, h->result.values, h->result.count, node.index - h->input_count);
    node.index = h->input_count + h->result.count - 1;
  }
  return lu_add_node(to, node);
}

lu_hoisted lu_hoist(const lu_stage *stage, const lu_graph *graph, lu_ref *roots, int root_count) {
  hoister h = {stage->input_count, find_hoisted(stage, graph, roots, root_count), {0}};
  lu_ref *rest_roots = lu_arena_copy(graph->arena, roots, (size_t)root_count, sizeof *roots);
  // The second copy meets only those values that the rest still reads.
  const lu_graph *cut = lu_extract(graph, rest_roots, root_count, cut_off, &h);
  h.result.rest = lu_extract(cut, rest_roots, root_count, number_value, &h);
  if (h.result.count > MAX_VALUES) {
    return (lu_hoisted){.rest = graph};
  }
  memcpy(roots, rest_roots, (size_t)root_count * sizeof *roots);
  return h.result;
}
