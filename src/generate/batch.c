// A law's loop over blocks of items, for one vector instruction set and precision.
#include "generate/generate.h"

typedef struct batch {
  const marked_law *law;
  lu_target target;
  lu_text text;
  bool is_read[LU_MAX_PORTS];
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
  lu_append(text, "    if (is_packed%d) {\n", port);
  t->indent = "      ";
  for (int way = 0; way < ways; way++) {
    const char *vectors[LU_MAX_PORT_SCALARS];
    write_packed_load(t, packed_pointer(b, port, way), size, vectors);
    for (int i = 0; i < size; i++) {
      lu_append(text, "      in%d_%d[%d] = %s;\n", port, way, i, vectors[i]);
    }
  }
  lu_append(text, "      port%d += %d * sizeof(v_float);\n    } else {\n", port, ways * size);
  for (int way = 0; way < ways; way++) {
    for (int i = 0; i < size; i++) {
      lu_append(text, "      in%d_%d[%d] = ((planes)port%d)[%d][%d];\n", port, way, i, port, way,
                i);
    }
  }
  lu_append(text, "      port%d += %d * sizeof(void *);\n    }\n", port, ways);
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
    write_packed_store(t, packed_pointer(b, port, way), size, vectors);
  }
  lu_append(&b->text, "    port%d += %d * sizeof(v_float);\n", port, ways * size);
}

static void write_loop(batch *b, lu_code code) {
  const marked_law *law = b->law;
  lu_text *text = &b->text;
  lu_append(text, "static void run(size_t blocks, const lu_stream *streams) {\n");
  for (int port = 0; port < law->port_count; port++) {
    if (port >= law->input_count || b->is_read[port]) {
      lu_append(text, "  char *port%d = streams[%d].data;\n", port, port);
    }
    if (b->is_read[port] && !is_struct(b, port)) {
      lu_append(text, "  const bool is_packed%d = streams[%d].is_packed;\n", port, port);
    }
  }
  lu_append(text, "%s  for (; blocks > 0; blocks--) {\n", code.uniform);
  transposer t = {.text = text, .target = b->target};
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
  lu_append(text, "  }\n}\n");
}

const char *batch_file(lu_module *module, const marked_law *law, lu_target target) {
  lu_law_graph lowered = lower_for_batch(module, law, target.precision);
  int size = law->function->result->size;
  target.ways = lu_best_ways(target, lu_estimate_cost(lowered.graph, lowered.results, size));

  batch b = {.law = law, .target = target, .text = lu_empty_text(module->arena)};
  lu_append(&b.text, "#include \"kernel/code.h\"\n\n%s", transposing_prelude(target));
  lu_append(&b.text, "typedef %s scalar;\ntypedef const v_float *const *planes;\n\n",
            target.precision == LU_SINGLE ? "float" : "double");
  write_loop(&b, lu_emit(lowered.graph, lowered.results, size, target, 4, read_input, &b));
  lu_append(&b.text, "\nconst lu_batch_code lu_batch_%s_%s%s = {run, %d, %d};\n", law->name,
            lu_isa_name(target.isa), suffix_of(target.precision), target.lanes,
            target.lanes * target.ways);

  lu_text file = lu_empty_text(module->arena);
  lu_write_prelude(&file, target, b.text.chars);
  lu_append(&file, "%s", b.text.chars);
  return file.chars;
}
