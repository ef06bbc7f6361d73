// Choosing the form of each stage, and putting them together in one file.
#include "runtime/stages.h"

#include "runtime/hope.h"
#include "runtime/loops.h"

#include <string.h>

// GCC's time grows faster than the length of a function. At these sizes it takes from one
// second to, with a thousand planes in a stage, twenty.
enum {
  MAX_STAGE_STATEMENTS = 12000,
  MAX_STATEMENTS = 24000
};

// Fewer sites do not repay compiling a stage twice, unless it is one that runs again and again.
// Nor does a long stage.
enum {
  MIN_HOPEFUL_SITES = 1024,
  MIN_HOPEFUL_REPEATED_SITES = 32,
  MAX_HOPEFUL_STATEMENTS = 1500
};

// Rows share their loads, which helps a stage with few operations for each input. A full band
// leaves enough registers only for the very smallest.
enum {
  MAX_ROW_WORK_PER_LOAD = 4,
  MAX_ROW_STATEMENTS = 200,
  MAX_FULL_BAND_WORK = 24
};

// How many turns to reckon with for a loop inside a stage.
enum {
  LOOP_WEIGHT = 100
};

static double site_cost(const lu_stage *stage, const lu_graph *graph) {
  double cost = stage->output_count;
  for (lu_ref ref = 1; ref < graph->count; ref++) {
    cost += graph->nodes[ref].loop ? LOOP_WEIGHT : graph->nodes[ref].lattice == stage->lattice;
  }
  return cost;
}

static bool gains_from_rows(lu_loop_def def, lu_cost cost) {
  bool reads_other_rows = false;
  for (int i = 0; i < def.stage->input_count; i++) {
    reads_other_rows |= lu_distance_to(def.layout, def.stage->inputs[i].offset).rows != 0;
  }
  return def.layout->has_long_rows && reads_other_rows && !def.stage->is_repeatable &&
         def.graph->count <= MAX_ROW_STATEMENTS && !lu_has_loops(def.graph) &&
         cost.work <= MAX_ROW_WORK_PER_LOAD * def.stage->input_count;
}

// Writes the careful function, if the stage has a hopeful form, and returns that form.
static lu_loop_def with_hope(lu_loop_def def, lu_cost cost) {
  lu_arena *arena = def.text->arena;
  int count = def.stage->output_count;
  size_t enough = def.stage->is_repeatable ? MIN_HOPEFUL_REPEATED_SITES : MIN_HOPEFUL_SITES;
  if (def.layout->sites < enough || lu_best_ways(def.target, cost) == 1 ||
      def.graph->count > MAX_HOPEFUL_STATEMENTS) {
    return def;
  }
  lu_ref *roots = LU_NEW(arena, lu_ref, (size_t)count + 1);
  memcpy(roots, def.roots, (size_t)count * sizeof *roots);
  const lu_graph *hoped = lu_hope(def.graph, roots, count);
  if (!hoped) {
    return def;
  }
  lu_loop_def careful = def;
  careful.name = lu_format(arena, "careful_%s", def.name);
  def.target.ways = lu_write_flat_loop(careful);
  def.fallback = careful.name;
  def.graph = hoped;
  def.roots = roots;
  return def;
}

static void write_rows(lu_loop_def def, int rows) {
  lu_loop_def in_order = def;
  in_order.name = lu_format(def.text->arena, "in_order_%s", def.name);
  lu_write_row_loop(in_order, 1);
  def.fallback = in_order.name;
  lu_write_row_loop(def, rows);
}

// Returns the step of its form.
static size_t write_stage(lu_loop_def def) {
  lu_cost cost = lu_estimate_cost(def.graph, def.roots, def.stage->output_count);
  if (gains_from_rows(def, cost)) {
    write_rows(def, cost.work <= MAX_FULL_BAND_WORK ? LU_BAND_ROWS : LU_BAND_ROWS / 2);
    return 0;
  }
  def = with_hope(def, cost);
  int ways = def.stage->is_repeatable ? lu_write_repeating_loop(def) : lu_write_flat_loop(def);
  return (size_t)ways * (size_t)def.target.lanes;
}

typedef struct expansion {
  const lu_graph *graph;
  lu_ref *roots;
} expansion;

// The limits are the same for every instruction set, so that no program is refused on only some.
static const expansion *expand_stages(const lu_plan *plan) {
  lu_arena *arena = plan->module->arena;
  expansion *all = LU_NEW(arena, expansion, (size_t)plan->stage_count);
  int statements = 0;
  for (int i = 0; i < plan->stage_count; i++) {
    const lu_stage *stage = &plan->stages[i];
    all[i].roots =
        lu_arena_copy(arena, stage->results, (size_t)stage->output_count, sizeof(lu_ref));
    all[i].graph = lu_expand(stage->graph, all[i].roots, stage->output_count);
    int size = all[i].graph->count + stage->output_count;
    statements += size;
    if (size > MAX_STAGE_STATEMENTS || statements > MAX_STATEMENTS) {
      lu_raise(arena, LU_COMPILE_ERROR,
               "%s: error: the program is too large to compile: the limit is %d operations in one "
               "pass over a lattice and %d in all, with every call inlined",
               plan->entries[0].function->source->name, MAX_STAGE_STATEMENTS, MAX_STATEMENTS);
    }
  }
  return all;
}

void lu_check_stages(const lu_plan *plan) {
  expand_stages(plan);
}

const char *lu_write_stages(const lu_plan *plan, lu_target target, const lu_layout *layouts,
                            lu_form *forms) {
  lu_arena *arena = plan->module->arena;
  lu_text code = lu_empty_text(arena);
  lu_append(&code, "typedef union {\n  void *address;\n  float as_float;\n  double as_double;\n"
                   "  int32_t as_int32_t;\n  size_t count;\n} argument;\n\n"
                   "typedef void code(const argument *, size_t, size_t);\n\n");
  const expansion *expanded = expand_stages(plan);
  for (int i = 0; i < plan->stage_count; i++) {
    const lu_stage *stage = &plan->stages[i];
    lu_loop_def def = {
        .text = &code,
        .plan = plan,
        .stage = stage,
        .layout = &layouts[stage->lattice],
        .target = target,
        .name = lu_format(arena, "stage%d", i),
        .graph = expanded[i].graph,
        .roots = expanded[i].roots,
    };
    forms[i] = (lu_form){site_cost(stage, def.graph), write_stage(def)};
  }
  lu_append(&code, "__attribute__((visibility(\"default\")))\n"
                   "const struct { code *usual, *in_order; } " LU_STAGE_TABLE "[] = {\n");
  for (int i = 0; i < plan->stage_count; i++) {
    lu_append(&code, "    {stage%d, %sstage%d},\n", i, forms[i].step ? "" : "in_order_", i);
  }
  lu_append(&code, "};\n");

  lu_text file = lu_empty_text(arena);
  lu_write_prelude(&file, target, code.chars);
  lu_append(&file, "%s", code.chars);
  return file.chars;
}
