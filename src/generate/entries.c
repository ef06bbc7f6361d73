// A marked law's own file: its description, its code for one item, and its entry points.
#include "generate/generate.h"

#include <string.h>

static void write_string(lu_text *text, const char *chars) {
  lu_append(text, "\"");
  for (; *chars; chars++) {
    if (*chars == '\n') {
      lu_append(text, "\\n");
    } else {
      lu_append(text, strchr("\"\\?", *chars) ? "\\%c" : "%c", *chars);
    }
  }
  lu_append(text, "\"");
}

void write_batch_head(lu_text *text, const marked_law *law, lu_precision precision,
                      const char *name) {
  lu_append(text, "void %s%s(size_t count", name, suffix_of(precision));
  for (int i = 0; i < law->port_count; i++) {
    lu_append(text, ", %s%s *%s", i < law->input_count ? "const " : "",
              lu_scalar_c_type(precision, LU_FLOAT), law->ports[i].name);
  }
  lu_append(text, ")");
}

// A call of the one-item form, with a pointer for each port.
static const char *call_of(lu_arena *arena, const marked_law *law, const char *function,
                           const char *const *pointers) {
  lu_text call = lu_empty_text(arena);
  lu_append(&call, "%s(", function);
  for (int i = 0; i < law->port_count; i++) {
    bool is_value = i < law->input_count && law->ports[i].rank == 0;
    lu_append(&call, is_value ? "%s*(%s)" : "%s%s", i ? ", " : "", pointers[i]);
  }
  lu_append(&call, ")");
  return call.chars;
}

static const char *copy_name(lu_arena *arena, lu_precision precision, bool is_fused) {
  return lu_format(arena, "%s_law%s", is_fused ? "fused" : "plain", suffix_of(precision));
}

// A function apart from the entry point, so that one item does not pay for its stack frame.
static void write_many(lu_text *text, const marked_law *law, lu_precision precision,
                       bool has_fused_copy) {
  lu_arena *arena = text->arena;
  const char *items[LU_MAX_PORTS];
  lu_append(text, "\nstatic __attribute__((noinline)) ");
  write_batch_head(text, law, precision, "many");
  lu_append(text, " {\n  lu_stream streams[] = {\n");
  for (int i = 0; i < law->port_count; i++) {
    const lu_port *port = &law->ports[i];
    lu_append(text, "      {(void *)%s, %d * sizeof *%s, false},\n", port->name, port->size,
              port->name);
    items[i] = lu_format(arena, "%s + %d * index", port->name, port->size);
  }
  lu_append(text,
            "  };\n"
            "  size_t left = lu_apply_packed(&lu_law_%s, %d, count, streams);\n"
            "  for (size_t index = count - left; index < count; index++) {\n"
            "    lu_is_using_vectors() ? %s : %s;\n"
            "  }\n}\n",
            law->name, precision,
            call_of(arena, law, copy_name(arena, precision, has_fused_copy), items),
            call_of(arena, law, copy_name(arena, precision, false), items));
}

static void write_entry_point(lu_text *text, const marked_law *law, lu_precision precision,
                              bool has_fused_copy) {
  lu_arena *arena = text->arena;
  write_many(text, law, precision, has_fused_copy);
  const char *names[LU_MAX_PORTS];
  lu_text arguments = lu_empty_text(arena);
  for (int i = 0; i < law->port_count; i++) {
    names[i] = law->ports[i].name;
    lu_append(&arguments, ", %s", names[i]);
  }
  lu_append(text, "\nLU_API ");
  write_batch_head(text, law, precision, lu_format(arena, "lu_%s", law->name));
  lu_append(text, " {\n  count == 1 && lu_is_using_vectors() ? %s : many%s(count%s);\n}\n",
            call_of(arena, law, copy_name(arena, precision, has_fused_copy), names),
            suffix_of(precision), arguments.chars);
}

// On x86 a second copy is compiled for processors that fuse multiply-adds themselves.
static void write_single(lu_text *text, lu_module *module, const marked_law *law,
                         lu_precision precision, bool has_fused_copy) {
  lu_arena *arena = module->arena;
  const char *ports[LU_MAX_PORTS];
  for (int i = 0; i < law->port_count; i++) {
    ports[i] = lu_format(arena, "(%s *)ports[%d]", lu_scalar_c_type(precision, LU_FLOAT), i);
  }
  lu_text copies = lu_empty_text(arena);
  for (int is_fused = 0; is_fused <= has_fused_copy; is_fused++) {
    const char *name = copy_name(arena, precision, is_fused);
    lu_append(&copies, "static __attribute__((noinline%s)) ",
              is_fused ? ", target(\"avx2,fma\")" : "");
    lu_write_law(&copies, module, law->function, precision, name);
    lu_append(&copies, "\nstatic void %s%s(void *const *ports) {\n  %s;\n}\n\n",
              is_fused ? "fused" : "plain", suffix_of(precision), call_of(arena, law, name, ports));
  }
  lu_write_prelude(text, lu_target_for(LU_ISA_SCALAR, precision), copies.chars);
  lu_append(text, "%s", copies.chars);
}

static void write_code(lu_text *text, lu_module *module, const marked_law *law, const bool *isas) {
  lu_text entries = lu_empty_text(module->arena);
  for (lu_precision precision = LU_SINGLE; precision <= LU_DOUBLE; precision++) {
    if (!has_precision(law, precision)) {
      continue;
    }
    const char *suffix = suffix_of(precision);
    write_single(text, module, law, precision, isas[LU_ISA_AVX2]);
    for (lu_isa_id isa = 0; isa < LU_ISA_COUNT; isa++) {
      bool is_fused = isas[isa] && (isa == LU_ISA_AVX2 || isa == LU_ISA_AVX512);
      lu_append(&entries, "    .single[%d][%d] = %s%s,\n", isa, precision,
                is_fused ? "fused" : "plain", suffix);
      if (isas[isa]) {
        const char *name =
            lu_format(module->arena, "lu_batch_%s_%s%s", law->name, lu_isa_name(isa), suffix);
        lu_append(text, "extern const lu_batch_code %s;\n", name);
        lu_append(&entries, "    .batch[%d][%d] = &%s,\n", isa, precision, name);
      }
    }
  }
  lu_law_graph lowered = lower_for_batch(module, law, LU_DOUBLE);
  lu_cost cost = lu_estimate_cost(lowered.graph, lowered.results, law->function->result->size);
  lu_append(text,
            "\nstatic const lu_law_code code = {\n    .work = %d,\n    .structs = %u,\n%s};\n",
            cost.work, law->structs, entries.chars);
}

const char *law_file(lu_module *module, const marked_law *law, const bool isas[LU_ISA_COUNT]) {
  lu_text text = lu_empty_text(module->arena);
  lu_append(&text, "#include \"kernel/code.h\"\n\n");
  write_code(&text, module, law, isas);
  lu_append(&text, "\nstatic const lu_port law_ports[] = {\n");
  for (int i = 0; i < law->port_count; i++) {
    const lu_port *port = &law->ports[i];
    lu_append(&text, "    {\"%s\", %d, %d, {%d, %d}},\n", port->name, port->size, port->rank,
              port->shape[0], port->shape[1]);
  }
  lu_append(&text, "};\n\nconst lu_law lu_law_%s = {\"%s\", ", law->name, law->name);
  write_string(&text, law->comment);
  lu_append(&text, ", law_ports, %d, %d, &code};\n", law->input_count,
            law->port_count - law->input_count);
  if (law->is_public) {
    write_entry_point(&text, law, LU_DOUBLE, isas[LU_ISA_AVX2]);
    write_entry_point(&text, law, LU_SINGLE, isas[LU_ISA_AVX2]);
  }
  return text.chars;
}
