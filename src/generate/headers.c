// The headers that declare the marked laws, and the list of them.
#include "generate/generate.h"

#include <string.h>

#define GENERATED "// Generated from the laws' .trait files.\n"

static void write_comment(lu_text *text, const marked_law *law) {
  lu_append(text, "\n");
  for (const char *line = law->comment; *line;) {
    int length = (int)strcspn(line, "\n");
    lu_append(text, "//%s%.*s\n", length ? " " : "", length, line);
    line += length + (line[length] == '\n');
  }
}

static void write_list(lu_text *text, const marked_law *laws, int count, bool is_public) {
  const char *kind = is_public ? "public" : "internal";
  int listed = 0;
  lu_append(text, "\nconst lu_law *const lu_%s_laws[] = {\n", kind);
  for (int i = 0; i < count; i++) {
    if (laws[i].is_public == is_public) {
      lu_append(text, "    &lu_law_%s,\n", laws[i].name);
      listed++;
    }
  }
  lu_append(text, "    NULL,\n};\nconst int lu_%s_law_count = %d;\n", kind, listed);
}

const char *list_file(lu_arena *arena, const marked_law *laws, int count) {
  lu_text text = lu_empty_text(arena);
  lu_append(&text, "#include \"laws/kernels.h\"\n");
  write_list(&text, laws, count, true);
  write_list(&text, laws, count, false);
  return text.chars;
}

const char *kernels_header(lu_arena *arena, const marked_law *laws, int count) {
  lu_text text = lu_empty_text(arena);
  lu_append(&text,
            GENERATED "#ifndef LU_LAWS_KERNELS_H\n#define LU_LAWS_KERNELS_H\n\n"
                      "#include \"kernel/kernel.h\"\n\n"
                      "extern const lu_law *const lu_public_laws[], *const lu_internal_laws[];\n"
                      "extern const int lu_public_law_count, lu_internal_law_count;\n\n");
  for (int i = 0; i < count; i++) {
    lu_append(&text, "extern const lu_law lu_law_%s;\n", laws[i].name);
  }
  lu_append(&text, "\n#endif\n");
  return text.chars;
}

static void write_shapes(lu_text *text, const marked_law *law) {
  lu_append(text, "// Shapes:");
  for (int i = 0; i < law->port_count; i++) {
    const lu_port *port = &law->ports[i];
    lu_append(text, "%s %s[count]", i == law->input_count ? " ->" : i ? "," : "", port->name);
    for (int axis = 0; axis < port->rank; axis++) {
      lu_append(text, "[%d]", port->shape[axis]);
    }
  }
  lu_append(text, "\n");
}

const char *laws_header(lu_arena *arena, const marked_law *laws, int count) {
  lu_text text = lu_empty_text(arena);
  lu_append(
      &text,
      "// The laws, over packed arrays of `count` items, on vector instructions and threads.\n"
      "//\n"
      "// A quaternion is (x, y, z, w), a matrix goes row by row, and angles are in radians. A "
      "result\n"
      "// may be the same array as an input of its shape, but may not overlap one otherwise. "
      "These\n"
      "// functions cannot fail, and allocate nothing. Those whose names end in _f are in "
      "binary32.\n"
      "//\n" GENERATED
      "#ifndef LUSINE_LAWS_H\n#define LUSINE_LAWS_H\n\n#include <lusine/base.h>\n");
  for (const marked_law *law = laws; law < laws + count; law++) {
    if (law->is_public) {
      write_comment(&text, law);
      write_shapes(&text, law);
      const char *name = lu_format(arena, "lu_%s", law->name);
      lu_append(&text, "LU_API ");
      write_batch_head(&text, law, LU_DOUBLE, name);
      lu_append(&text, ";\nLU_API ");
      write_batch_head(&text, law, LU_SINGLE, name);
      lu_append(&text, ";\n");
    }
  }
  lu_append(&text, "\n#endif\n");
  return text.chars;
}

static void write_inline_forms(lu_text *text, lu_module *module, const marked_law *laws, int count,
                               lu_precision precision) {
  lu_text forms = lu_empty_text(module->arena);
  for (const marked_law *law = laws; law < laws + count; law++) {
    if (law->is_public) {
      write_comment(&forms, law);
      lu_append(&forms, "static inline ");
      const char *name = lu_format(module->arena, "lu_%s_one%s", law->name, suffix_of(precision));
      lu_write_law(&forms, module, law->function, precision, name);
    }
  }
  lu_write_prelude(text, lu_target_for(LU_ISA_SCALAR, precision), forms.chars);
  lu_append(text, "%s\n", forms.chars);
}

const char *inline_header(lu_module *module, const marked_law *laws, int count) {
  lu_text text = lu_empty_text(module->arena);
  lu_append(&text,
            "// The laws, one item at a time, for use inside your own loops. They need only libm.\n"
            "//\n"
            "// Each gives the bits of its namesake in <lusine/laws.h>, unless compiled with "
            "-ffast-math.\n"
            "// Results may overlap the arguments. On x86, compile with -mfma or -march=native: "
            "without it\n"
            "// each fused multiply-add is a call into libm.\n"
            "//\n" GENERATED "#ifndef LUSINE_INLINE_H\n#define LUSINE_INLINE_H\n\n");
  write_inline_forms(&text, module, laws, count, LU_DOUBLE);
  write_inline_forms(&text, module, laws, count, LU_SINGLE);
  lu_append(&text, "#endif\n");
  return text.chars;
}
