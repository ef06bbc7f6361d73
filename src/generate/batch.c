// The loops that a law gets for one vector instruction set and precision. lu_batch_code has their
// purposes.
#include "generate/generate.h"

lu_law_graph lower_for_batch(lu_module *module, const marked_law *law, lu_precision precision) {
  lu_law_graph lowered = lu_lower_law(module, law->function, precision, 1);
  lowered.graph = lu_expand(lowered.graph, lowered.results, law->function->result->size);
  return lowered;
}

// The driver copies short items cheaply, and the library packs its own arrays.
static uint32_t spaced_inputs(const marked_law *law) {
  uint32_t spaced = 0;
  for (int port = 0; law->is_public && port < law->input_count; port++) {
    spaced |= (uint32_t)(law->ports[port].size >= 3) << port;
  }
  return spaced & ~law->structs;
}

static uint32_t shared_inputs(const marked_law *law) {
  return law->is_public ? ((1U << law->input_count) - 1) & ~law->structs : 0;
}

// Transposing lengthens the chain. And with AVX2's sixteen registers, four copies of a short body
// spill more than they gain.
static int ways_for(const marked_law *law, lu_target target, lu_cost cost) {
  if (!law->is_public || target.isa != LU_ISA_AVX2) {
    return lu_best_ways(target, cost);
  }
  for (int port = 0; port < law->port_count; port++) {
    cost.work += law->ports[port].size;
    cost.latency += law->ports[port].size;
  }
  int ways = lu_best_ways(target, cost);
  return cost.work < 50 && ways > 2 ? 2 : ways;
}

static lu_ref share_input(void *context, lu_graph *to, lu_ref original, lu_node node) {
  (void)original;
  const int *shared_count = context;
  if (node.op == LU_OP_INPUT && node.index < *shared_count) {
    node.lattice = LU_UNIFORM;
  }
  return lu_add_node(to, node);
}

// One rotation for many vectors, or one pair for many fractions, is the usual way to broadcast.
static lu_law_graph with_last_input_varying(const marked_law *law, lu_law_graph lowered) {
  int size = law->function->result->size;
  int shared_count = law->function->input_size - law->ports[law->input_count - 1].size;
  lowered.results = lu_arena_copy(lowered.graph->arena, lowered.results, size, sizeof(lu_ref));
  lowered.graph = lu_extract(lowered.graph, lowered.results, size, share_input, &shared_count);
  return lowered;
}

static void write_loops(lu_text *text, lu_module *module, const marked_law *law, lu_target target) {
  int size = law->function->result->size;
  lu_law_graph lowered = lower_for_batch(module, law, target.precision);
  loop_plan plan = {
      .law = law, .target = target, .spaced = spaced_inputs(law), .shared = shared_inputs(law)};
  write_loop(text, plan, "careful", lowered);

  lu_law_graph usual = lu_usual_case(lowered, size);
  bool is_shuffled = is_only_shuffled(law, usual, target);
  lu_cost cost = lu_estimate_cost(usual.graph, usual.results, size);
  plan.target.ways = is_shuffled ? 1 : ways_for(law, target, cost);
  bool has_thorough = law->is_public && plan.target.ways == LU_MAX_WAYS && usual.results[size];
  if (has_thorough) {
    write_loop(text, plan, "thorough", lowered);
  }

  plan.may_stop = true;
  // A body too long to interleave is also too long to compile twice.
  bool has_quick = plan.target.ways > 1 || is_shuffled;
  if (has_quick) {
    write_loop(text, plan, "quick", usual);
  }
  bool has_hoisted = law->is_public && !law->structs && law->input_count > 1;
  if (has_hoisted) {
    write_loop(text, plan, "hoisted", lu_usual_case(with_last_input_varying(law, lowered), size));
  }
  plan.is_streaming = law->is_public && target.isa == LU_ISA_AVX2;
  if (plan.is_streaming) {
    write_loop(text, plan, "streaming", usual);
  }

  lu_append(text, "const lu_batch_code lu_batch_%s_%s%s = {\n", law->name, lu_isa_name(target.isa),
            suffix_of(target.precision));
  lu_append(text, "    careful, %s, %s, %s, %s, %d, %d, %#x, %#x};\n",
            has_thorough ? "thorough" : "NULL", has_quick ? "quick" : "careful",
            has_hoisted ? "hoisted" : "NULL", plan.is_streaming ? "streaming" : "NULL",
            target.lanes, plan.target.ways, plan.spaced, plan.shared);
}

const char *batch_file(lu_module *module, const marked_law *law, lu_target target) {
  lu_text code = lu_empty_text(module->arena);
  lu_append(&code, "#include \"kernel/code.h\"\n\n%s", transposing_prelude(target));
  lu_append(&code, "typedef %s scalar;\ntypedef const v_float *const *planes;\n\n",
            lu_scalar_c_type(target.precision, LU_FLOAT));
  write_loops(&code, module, law, target);

  lu_text file = lu_empty_text(module->arena);
  lu_write_prelude(&file, target, code.chars);
  lu_append(&file, "%s", code.chars);
  return file.chars;
}
