// Taking a text through the whole front end, for the language tests and the fuzzer.
#ifndef LU_TESTS_FRONT_END_H
#define LU_TESTS_FRONT_END_H

#include "compiler/compiler.h"

#include <stdlib.h>

typedef struct front_end_job {
  lu_arena arena;
  const lu_source *source; // NULL for the library itself.
} front_end_job;

// What the back end relies on: operands first, and no loop left open.
static inline void require_well_formed(const lu_graph *graph, lu_ref *roots, int root_count) {
  graph = lu_extract(graph, roots, root_count, NULL, NULL);
  for (int i = 0; i < root_count; i++) {
    if (!roots[i] || graph->nodes[roots[i]].loop) {
      abort();
    }
  }
  for (lu_ref ref = 1; ref < graph->count; ref++) {
    const lu_node *node = &graph->nodes[ref];
    const lu_ref *operands = node->operands;
    bool is_carry = node->op == LU_OP_CARRY;
    bool is_ordered = operands[0] < ref && operands[1] < ref && (is_carry || operands[2] < ref);
    bool merges = is_carry || node->op == LU_OP_SELECT;
    if (!is_ordered || node->lattice == LU_MIXED ||
        (merges && (!operands[2] || graph->nodes[operands[2]].type != node->type))) {
      abort();
    }
  }
}

static inline void require_well_formed_actions(const lu_graph *graph, const lu_action *action) {
  for (; action; action = action->next) {
    lu_ref *roots = LU_NEW(graph->arena, lu_ref, action->store_count);
    for (int i = 0; i < action->store_count; i++) {
      roots[i] = action->stores[i].value;
    }
    require_well_formed(graph, roots, action->store_count);
    require_well_formed_actions(graph, action->body);
  }
}

static inline void lower_everything(void *context) {
  front_end_job *job = context;
  lu_module *module = lu_compile(&job->arena, lu_library_sources, lu_library_source_count,
                                 job->source, job->source != NULL);
  for (int i = 0; i < module->function_count; i++) {
    const lu_function *function = module->functions[i];
    if (function->is_library && job->source) {
      continue;
    }
    if (lu_is_entry(function)) {
      lu_entry_graph entry = lu_lower_entry(module, function, LU_SINGLE);
      require_well_formed_actions(entry.graph, entry.actions);
    } else if (function->result->shape != LU_VOID && !function->uses_objects) {
      lu_law_graph law = lu_lower_law(module, function, LU_DOUBLE, LU_UNIFORM);
      require_well_formed(law.graph, law.results, function->result->size);
    }
  }
}

static inline lu_status run_front_end(const lu_source *source) {
  front_end_job job = {.source = source};
  lu_status status = lu_protect(&job.arena, lower_everything, &job);
  lu_arena_free(&job.arena);
  return status;
}

#endif
