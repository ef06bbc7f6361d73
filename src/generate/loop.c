// One of a law's loops over blocks of items.
#include "generate/generate.h"

enum {
  LINE_BYTES = 64,
  FETCHED_AHEAD = 2048, // In bytes.
};

typedef struct writer {
  loop_plan plan;
  lu_text *text;
  bool is_read[LU_MAX_PORTS];
} writer;

static bool is_struct(const writer *w, int port) {
  return w->plan.law->structs >> port & 1;
}

// A struct's planes are read where they are used, since it has more scalars than we have registers.
static const char *read_input(void *context, const lu_node *node, int way) {
  writer *w = context;
  int port = 0;
  int index = node->index;
  for (; index >= w->plan.law->ports[port].size; port++) {
    index -= w->plan.law->ports[port].size;
  }
  if (node->lattice == LU_UNIFORM) {
    return lu_format(w->text->arena, "v_splat(((const scalar *)streams[%d].data)[%d])", port,
                     index);
  }
  w->is_read[port] = true;
  if (is_struct(w, port)) {
    return lu_format(w->text->arena, "planes%d_%d[%d]", port, way, index);
  }
  return lu_format(w->text->arena, "in%d_%d[%d]", port, way, index);
}

static const char *packed_pointer(const writer *w, int port, int way) {
  return lu_format(w->text->arena, "(scalar *)port%d + %d", port,
                   way * w->plan.target.lanes * w->plan.law->ports[port].size);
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

static void write_loads(writer *w, transposer *t, int port, loader *load) {
  int size = w->plan.law->ports[port].size;
  for (int way = 0; way < w->plan.target.ways; way++) {
    const char *vectors[LU_MAX_PORT_SCALARS];
    load(t, port, size, vectors);
    for (int i = 0; i < size; i++) {
      lu_append(w->text, "      in%d_%d[%d] = %s;\n", port, way, i, vectors[i]);
    }
  }
}

static void write_input(writer *w, transposer *t, int port) {
  lu_text *text = w->text;
  int ways = w->plan.target.ways;
  int size = w->plan.law->ports[port].size;
  if (is_struct(w, port)) {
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
  int block_bytes = ways * w->plan.target.lanes * size * width_of(w->plan.target);
  for (int at = 0; w->plan.is_streaming && at < block_bytes; at += LINE_BYTES) {
    lu_append(text, "      __builtin_prefetch(port%d + %d);\n", port, FETCHED_AHEAD + at);
  }
  write_loads(w, t, port, load_packed);
  if (w->plan.spaced >> port & 1) {
    lu_append(text, "    } else if (step%d != 0) {\n", port);
    write_loads(w, t, port, load_spaced);
  }
  if (w->plan.shared >> port & 1) {
    lu_append(text, "    } else if (!streams[%d].has_planes) {\n", port);
    write_loads(w, t, port, load_shared);
  }
  lu_append(text, "    } else {\n");
  write_loads(w, t, port, load_planes);
  lu_append(text, "    }\n");
}

static const char *store_of(const writer *w) {
  return w->plan.is_streaming ? "v_stream" : "v_store";
}

static void write_output(writer *w, transposer *t, int port, const char **results) {
  int ways = w->plan.target.ways;
  int size = w->plan.law->ports[port].size;
  t->indent = "    ";
  for (int way = 0; way < ways; way++) {
    const char *vectors[LU_MAX_PORT_SCALARS];
    for (int i = 0; i < size; i++) {
      vectors[i] = results[i * ways + way];
    }
    write_packed_store(t, store_of(w), packed_pointer(w, port, way), size, vectors);
  }
  lu_append(w->text, "    port%d += %d * sizeof(v_float);\n", port, ways * size);
}

static void write_transposing_loop(writer *w, lu_law_graph lowered, int root_count) {
  const marked_law *law = w->plan.law;
  lu_text *text = w->text;
  lu_code code =
      lu_emit(lowered.graph, lowered.results, root_count, w->plan.target, 4, read_input, w);
  for (int port = 0; port < law->port_count; port++) {
    if (port >= law->input_count || w->is_read[port]) {
      lu_append(text, "  char *port%d = streams[%d].data;\n", port, port);
    }
    if (w->is_read[port] && !is_struct(w, port)) {
      lu_append(text, "  const ptrdiff_t step%d = streams[%d].step;\n", port, port);
    }
  }
  lu_append(text, "%s  for (; blocks > 0; blocks--) {\n", code.uniform);
  transposer t = make_transposer(text, law, w->plan.target);
  for (int port = 0; port < law->input_count; port++) {
    if (w->is_read[port]) {
      write_input(w, &t, port);
    }
  }
  lu_append(text, "%s", code.body);
  for (int port = law->input_count; port < law->port_count; port++) {
    write_output(w, &t, port, code.results);
    code.results += law->ports[port].size * w->plan.target.ways;
  }
  lu_append(text, "  }\n");
}

void write_loop(lu_text *text, loop_plan plan, const char *name, lu_law_graph lowered) {
  writer w = {.plan = plan, .text = text};
  lu_append(text, "static size_t %s(size_t blocks, const lu_stream *streams) {\n", name);
  if (plan.may_stop && is_only_shuffled(plan.law, lowered, plan.target)) {
    write_shuffled_loop(text, lowered, plan.target, store_of(&w));
  } else {
    write_transposing_loop(&w, lowered, plan.law->function->result->size + plan.may_stop);
  }
  lu_append(text, "%s  return blocks;\n}\n\n", plan.is_streaming ? "  v_fence();\n" : "");
}
