// A law's loop over blocks of items, for one vector instruction set and precision.
#include "generate/generate.h"

#include <string.h>

enum {
  LINE_BYTES = 64,
  FETCHED_AHEAD = 2048, // In bytes.
};

typedef struct batch {
  const marked_law *law;
  lu_target target;
  lu_text text;
  bool is_read[LU_MAX_PORTS];
  uint32_t spaced; // A bit for each input that may have any step.
  bool is_streaming;
} batch;

lu_law_graph lower_for_batch(lu_module *module, const marked_law *law, lu_precision precision) {
  lu_law_graph lowered = lu_lower_law(module, law->function, precision, 1);
  lowered.graph = lu_expand(lowered.graph, lowered.results, law->function->result->size);
  return lowered;
}

static bool is_struct(const batch *b, int port) {
  return b->law->structs >> port & 1;
}

// A struct's planes are read where they are used, since it has more scalars than we have registers.
static const char *read_input(void *context, const lu_node *node, int way) {
  batch *b = context;
  int port = 0;
  int index = node->index;
  for (; index >= b->law->ports[port].size; port++) {
    index -= b->law->ports[port].size;
  }
  if (node->lattice == LU_UNIFORM) {
    return lu_format(b->text.arena, "v_splat(((const scalar *)streams[%d].data)[%d])", port, index);
  }
  b->is_read[port] = true;
  if (is_struct(b, port)) {
    return lu_format(b->text.arena, "planes%d_%d[%d]", port, way, index);
  }
  return lu_format(b->text.arena, "in%d_%d[%d]", port, way, index);
}

static const char *packed_pointer(const batch *b, int port, int way) {
  return lu_format(b->text.arena, "(scalar *)port%d + %d", port,
                   way * b->target.lanes * b->law->ports[port].size);
}

// Each of these reads the next vector of a port, and moves past it.
typedef void loader(transposer *t, int port, int size, const char **vectors);

static void load_packed(transposer *t, int port, int size, const char **vectors) {
  write_packed_load(t, lu_format(t->text->arena, "(scalar *)port%d", port), size, vectors);
  lu_append(t->text, "      port%d += %d * sizeof(v_float);\n", port, size);
}

static void load_spaced(transposer *t, int port, int size, const char **vectors) {
  lu_arena *arena = t->text->arena;
  write_spaced_load(t, lu_format(arena, "port%d", port), lu_format(arena, "step%d", port), size,
                    vectors);
  lu_append(t->text, "      port%d += %d * step%d;\n", port, t->target.lanes, port);
}

// Lanes that are all the same are in any order already.
static void load_shared(transposer *t, int port, int size, const char **vectors) {
  for (int i = 0; i < size; i++) {
    vectors[i] = lu_format(t->text->arena, "v_splat(((const scalar *)port%d)[%d])", port, i);
  }
}

static void load_planes(transposer *t, int port, int size, const char **vectors) {
  lu_append(t->text, "      port%d += sizeof(void *);\n", port);
  for (int i = 0; i < size; i++) {
    vectors[i] = to_lane_order(t, lu_format(t->text->arena, "((planes)port%d)[-1][%d]", port, i));
  }
}

static void write_loads(batch *b, transposer *t, int port, loader *load) {
  int size = b->law->ports[port].size;
  for (int way = 0; way < b->target.ways; way++) {
    const char *vectors[LU_MAX_PORT_SCALARS];
    load(t, port, size, vectors);
    for (int i = 0; i < size; i++) {
      lu_append(&b->text, "      in%d_%d[%d] = %s;\n", port, way, i, vectors[i]);
    }
  }
}

static int vector_bytes(lu_target target) {
  return target.lanes * (target.precision == LU_SINGLE ? 4 : 8);
}

static void write_input(batch *b, transposer *t, int port) {
  lu_text *text = &b->text;
  int ways = b->target.ways;
  int size = b->law->ports[port].size;
  if (is_struct(b, port)) {
    for (int way = 0; way < ways; way++) {
      lu_append(text, "    const v_float *planes%d_%d = ((planes)port%d)[%d];\n", port, way, port,
                way);
    }
    lu_append(text, "    port%d += %d * sizeof(void *);\n", port, ways);
    return;
  }
  for (int way = 0; way < ways; way++) {
    lu_append(text, "    v_float in%d_%d[%d];\n", port, way, size);
  }
  t->indent = "      ";
  lu_append(text, "    if (step%d == %d * (int)sizeof(scalar)) {\n", port, size);
  for (int at = 0; b->is_streaming && at < ways * size * vector_bytes(b->target);
       at += LINE_BYTES) {
    lu_append(text, "      __builtin_prefetch(port%d + %d);\n", port, FETCHED_AHEAD + at);
  }
  write_loads(b, t, port, load_packed);
  if (b->spaced >> port & 1) {
    lu_append(text, "    } else if (step%d != 0) {\n", port);
    write_loads(b, t, port, load_spaced);
  }
  if (b->law->is_public) {
    lu_append(text, "    } else if (!streams[%d].has_planes) {\n", port);
    write_loads(b, t, port, load_shared);
  }
  lu_append(text, "    } else {\n");
  write_loads(b, t, port, load_planes);
  lu_append(text, "    }\n");
}

static const char *store_of(const batch *b) {
  return b->is_streaming ? "v_stream" : "v_store";
}

static void write_output(batch *b, transposer *t, int port, const char **results) {
  int ways = b->target.ways;
  int size = b->law->ports[port].size;
  t->indent = "    ";
  for (int way = 0; way < ways; way++) {
    const char *vectors[LU_MAX_PORT_SCALARS];
    for (int i = 0; i < size; i++) {
      vectors[i] = results[i * ways + way];
    }
    write_packed_store(t, store_of(b), packed_pointer(b, port, way), size, vectors);
  }
  lu_append(&b->text, "    port%d += %d * sizeof(v_float);\n", port, ways * size);
}

static void write_loop(batch *b, lu_law_graph lowered, int root_count) {
  const marked_law *law = b->law;
  lu_text *text = &b->text;
  memset(b->is_read, 0, sizeof b->is_read);
  lu_code code = lu_emit(lowered.graph, lowered.results, root_count, b->target, 4, read_input, b);
  for (int port = 0; port < law->port_count; port++) {
    if (port >= law->input_count || b->is_read[port]) {
      lu_append(text, "  char *port%d = streams[%d].data;\n", port, port);
    }
    if (b->is_read[port] && !is_struct(b, port)) {
      lu_append(text, "  const ptrdiff_t step%d = streams[%d].step;\n", port, port);
    }
  }
  lu_append(text, "%s  for (; blocks > 0; blocks--) {\n", code.uniform);
  transposer t = make_transposer(text, law, b->target);
  for (int port = 0; port < law->input_count; port++) {
    if (b->is_read[port]) {
      write_input(b, &t, port);
    }
  }
  lu_append(text, "%s", code.body);
  for (int port = law->input_count; port < law->port_count; port++) {
    write_output(b, &t, port, code.results);
    code.results += law->ports[port].size * b->target.ways;
  }
  lu_append(text, "  }\n");
}

static void open_function(batch *b, const char *name) {
  lu_append(&b->text, "static size_t %s(size_t blocks, const lu_stream *streams) {\n", name);
}

static void close_function(batch *b) {
  lu_append(&b->text, "%s  return blocks;\n}\n\n", b->is_streaming ? "  v_fence();\n" : "");
}

// Returns the name.
static const char *write_usual(batch *b, const char *name, lu_law_graph usual) {
  open_function(b, name);
  if (is_only_shuffled(b->law, usual, b->target)) {
    write_shuffled_loop(&b->text, usual, b->target, store_of(b));
  } else {
    write_loop(b, usual, b->law->function->result->size + 1);
  }
  close_function(b);
  return name;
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
static const char *write_hoisted(batch *b, lu_law_graph lowered) {
  const marked_law *law = b->law;
  if (!law->is_public || law->structs || law->input_count < 2) {
    return "NULL";
  }
  int size = law->function->result->size;
  int shared_count = law->function->input_size - law->ports[law->input_count - 1].size;
  lowered.results = lu_arena_copy(b->text.arena, lowered.results, size, sizeof(lu_ref));
  lowered.graph = lu_extract(lowered.graph, lowered.results, size, share_input, &shared_count);
  return write_usual(b, "hoisted", lu_usual_case(lowered, size));
}

const char *batch_file(lu_module *module, const marked_law *law, lu_target target) {
  batch b = {.law = law, .target = target, .text = lu_empty_text(module->arena)};
  b.spaced = spaced_inputs(law);
  lu_append(&b.text, "#include \"kernel/code.h\"\n\n%s", transposing_prelude(target));
  lu_append(&b.text, "typedef %s scalar;\ntypedef const v_float *const *planes;\n\n",
            lu_scalar_c_type(target.precision, LU_FLOAT));
  lu_law_graph lowered = lower_for_batch(module, law, target.precision);
  int size = law->function->result->size;
  open_function(&b, "careful");
  write_loop(&b, lowered, size);
  close_function(&b);

  lu_law_graph usual = lu_usual_case(lowered, size);
  bool is_shuffled = is_only_shuffled(law, usual, target);
  lu_cost cost = lu_estimate_cost(usual.graph, usual.results, size);
  b.target.ways = is_shuffled ? 1 : ways_for(law, target, cost);
  // A body too long to interleave is also too long to compile twice.
  const char *quick =
      b.target.ways > 1 || is_shuffled ? write_usual(&b, "quick", usual) : "careful";
  const char *hoisted = write_hoisted(&b, lowered);
  b.is_streaming = law->is_public && target.isa == LU_ISA_AVX2;
  const char *streaming = b.is_streaming ? write_usual(&b, "streaming", usual) : "NULL";
  lu_append(&b.text, "const lu_batch_code lu_batch_%s_%s%s = {\n", law->name,
            lu_isa_name(target.isa), suffix_of(target.precision));
  lu_append(&b.text, "    careful, %s, %s, %s, %d, %d, %#x, %#x};\n", quick, hoisted, streaming,
            target.lanes, b.target.ways, b.spaced, shared_inputs(law));

  lu_text file = lu_empty_text(module->arena);
  lu_write_prelude(&file, target, b.text.chars);
  lu_append(&file, "%s", b.text.chars);
  return file.chars;
}
