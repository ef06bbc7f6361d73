// Nothing that the user wrote reaches this C: it has only our own names, and numbers.
#include "runtime/stages.h"

#include "runtime/hope.h"

#include <string.h>

// GCC's time grows faster than the length of a function. At these sizes it takes from one
// second to, with a thousand planes in a stage, twenty.
enum {
  MAX_STAGE_STATEMENTS = 12000,
  MAX_STATEMENTS = 24000
};

// Interleaving copies a stage's statements, so it is kept to stages that stay below this.
enum {
  MAX_INTERLEAVED_STATEMENTS = 3000
};

// A stage with no more operations than this for each input waits on its loads.
enum {
  WORK_PER_LOAD = 2
};

// Fewer sites do not repay compiling a stage twice.
enum {
  MIN_HOPEFUL_SITES = 1024
};

// How many turns to reckon with for a loop inside a stage.
enum {
  LOOP_WEIGHT = 100
};

typedef struct writer {
  lu_text *text;
  const lu_plan *plan;
  lu_target target;
  const lu_stage *stage;
  const int *uses; // Of each input of a stage that waits on its loads, or else NULL.
} writer;

static const char *memory_type(const writer *w, lu_scalar type) {
  return lu_scalar_c_type(w->plan->precision, type == LU_FLOAT ? LU_FLOAT : LU_INT);
}

static const char *helper_ending(lu_scalar type) {
  if (type == LU_FLOAT) {
    return "";
  }
  return type == LU_INT ? "_int" : "_bool";
}

static const char *input_text(void *context, const lu_node *node, int way) {
  const writer *w = context;
  const char *ending = helper_ending(node->type);
  if (node->lattice == LU_UNIFORM) {
    return lu_format(w->text->arena, "v_splat%s(in%d)", ending, node->index);
  }
  if (node->type == LU_FLOAT && w->uses && w->uses[node->index] > 1) {
    ending = "_once";
  }
  return lu_format(w->text->arena, "v_load%s(in%d + i + %d)", ending, node->index,
                   way * w->target.lanes);
}

static void write_arguments(const writer *w, const lu_stage *stage) {
  for (int i = 0; i < stage->input_count; i++) {
    lu_plane plane = w->plan->planes[stage->inputs[i].plane];
    const char *type = memory_type(w, plane.type);
    if (plane.lattice == LU_UNIFORM) {
      lu_append(w->text, "  const %s in%d = arguments[%d].as_%s;\n", type, i, i, type);
    } else {
      lu_append(w->text, "  const %s *in%d = arguments[%d].address;\n", type, i, i);
    }
  }
  for (int i = 0; i < stage->output_count; i++) {
    lu_append(w->text, "  %s *out%d = arguments[%d].address;\n",
              memory_type(w, w->plan->planes[stage->outputs[i]].type), i, stage->input_count + i);
  }
}

// Every result is taken before any is stored, since an output may be an input.
static void write_outputs(const writer *w, const lu_stage *stage, const char **results) {
  int ways = w->target.ways;
  for (int i = 0; i < stage->output_count * ways; i++) {
    lu_scalar type = w->plan->planes[stage->outputs[i / ways]].type;
    lu_append(w->text, "    %s result%d = %s;\n", lu_c_type(w->target, type), i, results[i]);
  }
  for (int i = 0; i < stage->output_count * ways; i++) {
    const char *ending = helper_ending(w->plan->planes[stage->outputs[i / ways]].type);
    if (stage->lattice == LU_UNIFORM) {
      lu_append(w->text, "    *out%d = v_first%s(result%d);\n", i, ending, i);
    } else {
      lu_append(w->text, "    v_store%s(out%d + i + %d, result%d);\n", ending, i / ways,
                i % ways * w->target.lanes, i);
    }
  }
}

// With `fallback`, a last root says where the others are wrong, and that function takes over.
static void write_function(writer *w, const char *name, const lu_graph *graph, const lu_ref *roots,
                           const char *fallback) {
  const lu_stage *stage = w->stage;
  int ways = w->target.ways;
  lu_append(w->text,
            "static __attribute__((noinline))\n"
            "void %s(const argument *arguments, size_t begin, size_t end) {\n",
            name);
  write_arguments(w, stage);
  int root_count = stage->output_count + (fallback != NULL);
  lu_code code = lu_emit(graph, roots, root_count, w->target, 4, input_text, w);
  lu_append(w->text, "%s", code.uniform);
  if (stage->lattice == LU_UNIFORM) {
    lu_append(w->text, "  {\n");
  } else {
    lu_append(w->text, "  for (size_t i = begin; i < end; i += %d) {\n", ways * w->target.lanes);
  }
  lu_append(w->text, "%s", code.body);
  if (fallback) {
    lu_append(w->text, "    if (__builtin_expect(v_any(");
    for (int way = 0; way < ways; way++) {
      lu_append(w->text, "%s%s", way ? " | " : "", code.results[stage->output_count * ways + way]);
    }
    lu_append(w->text, "), 0)) {\n      %s(arguments, i, end);\n      return;\n    }\n", fallback);
  }
  write_outputs(w, stage, code.results);
  lu_append(w->text, "  }\n}\n\n");
}

static double site_cost(const lu_stage *stage, const lu_graph *graph) {
  double cost = stage->output_count;
  for (lu_ref ref = 1; ref < graph->count; ref++) {
    cost += graph->nodes[ref].loop ? LOOP_WEIGHT : graph->nodes[ref].lattice == stage->lattice;
  }
  return cost;
}

static const int *count_uses(const lu_stage *stage, const lu_graph *graph) {
  int *uses = LU_NEW(graph->arena, int, (size_t)stage->input_count);
  for (lu_ref ref = 1; ref < graph->count; ref++) {
    for (int i = 0; i < 3; i++) {
      lu_ref operand = graph->nodes[ref].operands[i];
      if (operand && graph->nodes[operand].op == LU_OP_INPUT) {
        uses[graph->nodes[operand].index]++;
      }
    }
  }
  return uses;
}

static void tune(writer *w, const lu_graph *graph, const lu_ref *roots, size_t sites) {
  const lu_stage *stage = w->stage;
  lu_cost cost = lu_estimate_cost(graph, roots, stage->output_count);
  int ways = lu_best_ways(w->target, cost);
  while (ways > 1 && (ways * graph->count > MAX_INTERLEAVED_STATEMENTS ||
                      (size_t)ways / 2 * (size_t)w->target.lanes >= sites)) {
    ways /= 2;
  }
  w->target.ways = ways;
  w->uses = cost.work <= WORK_PER_LOAD * stage->input_count ? count_uses(stage, graph) : NULL;
}

static void write_stage(writer *w, const char *name, const lu_graph *graph, const lu_ref *roots,
                        size_t sites) {
  tune(w, graph, roots, sites);
  int count = w->stage->output_count;
  lu_ref *hoped_roots = LU_NEW(graph->arena, lu_ref, (size_t)count + 1);
  memcpy(hoped_roots, roots, (size_t)count * sizeof *roots);
  bool is_worth_twice = w->target.ways > 1 && sites >= MIN_HOPEFUL_SITES;
  const lu_graph *hoped = is_worth_twice ? lu_hope(graph, hoped_roots, count) : NULL;
  if (!hoped) {
    write_function(w, name, graph, roots, NULL);
    return;
  }
  const char *fallback = lu_format(graph->arena, "careful_%s", name);
  write_function(w, fallback, graph, roots, NULL);
  int careful_ways = w->target.ways;
  tune(w, hoped, hoped_roots, sites);
  // The fallback must be handed whole turns of its own loop, or it would run past the end.
  w->target.ways = w->target.ways > careful_ways ? w->target.ways : careful_ways;
  write_function(w, name, hoped, hoped_roots, fallback);
}

// The same for every instruction set, so that a program is not refused on some machines only.
static void check_size(const lu_plan *plan, int in_stage, int in_all) {
  if (in_stage > MAX_STAGE_STATEMENTS || in_all > MAX_STATEMENTS) {
    lu_raise(plan->module->arena, LU_COMPILE_ERROR,
             "%s: error: the program is too large to compile: the limit is %d operations in one "
             "pass over a lattice and %d in all, with every call inlined",
             plan->entries[0].function->source->name, MAX_STAGE_STATEMENTS, MAX_STATEMENTS);
  }
}

const char *lu_write_stages(const lu_plan *plan, lu_isa_id isa, const size_t *sites,
                            double *costs) {
  lu_arena *arena = plan->module->arena;
  lu_text code = lu_empty_text(arena);
  writer w = {.text = &code, .plan = plan, .target = lu_target_for(isa, plan->precision)};
  lu_append(&code, "typedef union {\n  void *address;\n  float as_float;\n  double as_double;\n"
                   "  int32_t as_int32_t;\n} argument;\n\n");
  int statements = 0;
  for (int i = 0; i < plan->stage_count; i++) {
    const lu_stage *stage = &plan->stages[i];
    lu_ref *roots =
        lu_arena_copy(arena, stage->results, (size_t)stage->output_count, sizeof *roots);
    const lu_graph *graph = lu_expand(stage->graph, roots, stage->output_count);
    int size = graph->count + stage->output_count;
    statements += size;
    check_size(plan, size, statements);
    costs[i] = site_cost(stage, graph);
    w.stage = stage;
    write_stage(&w, lu_format(arena, "stage%d", i), graph, roots, sites[stage->lattice]);
  }
  lu_append(&code, "__attribute__((visibility(\"default\")))\n"
                   "void (*const " LU_STAGE_TABLE "[])(const argument *, size_t, size_t) = {\n");
  for (int i = 0; i < plan->stage_count; i++) {
    lu_append(&code, "    stage%d,\n", i);
  }
  lu_append(&code, "};\n");

  lu_text file = lu_empty_text(arena);
  lu_write_prelude(&file, w.target, code.chars);
  lu_append(&file, "%s", code.chars);
  return file.chars;
}
