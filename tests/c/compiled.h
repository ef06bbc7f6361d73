// Runs graphs through the back end and the C compiler. A graph's inputs and roots are arrays.
#ifndef LU_TESTS_COMPILED_H
#define LU_TESTS_COMPILED_H

#include "backend/backend.h"
#include "check.h"

#include <dlfcn.h>
#include <unistd.h>

// `count` is a multiple of 64. A uniform input is its array's first number.
typedef void compiled_graph(size_t count, void *const *inputs, void *const *results);

static inline const char *ending_for(lu_scalar type) {
  return type == LU_INT ? "_int" : type == LU_BOOL ? "_bool" : "";
}

static inline const char *read_array(void *context, const lu_node *node, int way) {
  const lu_text *text = context;
  const char *array = lu_format(text->arena, "((%s *)inputs[%d])",
                                node->type == LU_FLOAT ? "number" : "int32_t", node->index);
  if (node->lattice == LU_UNIFORM) {
    return lu_format(text->arena, "v_splat%s(%s[0])", ending_for(node->type), array);
  }
  return lu_format(text->arena, "v_load%s(%s + i + %d * lanes)", ending_for(node->type), array,
                   way);
}

static inline void write_graph(lu_text *text, const char *name, const lu_graph *graph,
                               const lu_ref *roots, int root_count, lu_target target) {
  lu_code code = lu_emit(graph, roots, root_count, target, 2, read_array, text);
  lu_append(text, "void %s(size_t count, void *const *inputs, void *const *results) {\n%s", name,
            code.uniform);
  lu_append(text, "for (size_t i = 0; i < count; i += %d * lanes) {\n%s", target.ways, code.body);
  for (int i = 0; i < root_count * target.ways; i++) {
    lu_scalar type = graph->nodes[roots[i / target.ways]].type;
    lu_append(text, "  v_store%s((%s *)results[%d] + i + %d * lanes, %s);\n", ending_for(type),
              type == LU_FLOAT ? "number" : "int32_t", i / target.ways, i % target.ways,
              code.results[i]);
  }
  lu_append(text, "}\n(void)inputs;\n}\n");
}

// Compiles the graphs in `code`, with warnings as errors, and loads them if this processor can.
static inline void *compile(const lu_text *code, lu_target target, const char *more_flags) {
  lu_arena *arena = code->arena;
  lu_text source = lu_empty_text(arena);
  lu_write_prelude(&source, target, code->chars);
  lu_append(&source, "typedef %s number;\nenum { lanes = %d };\n%s",
            target.precision == LU_SINGLE ? "float" : "double", target.lanes, code->chars);

  static int serial;
  const char *path = lu_format(arena, "./compiled-%d-%d.so", (int)getpid(), serial++);
  lu_text command = lu_empty_text(arena);
  lu_append(&command, "%s", LU_C_COMPILER);
  for (const char *const *flag = lu_target_flags(target.isa); *flag; flag++) {
    lu_append(&command, " %s", *flag);
  }
  lu_append(&command, " %s -Wall -Wextra -Werror -shared -fPIC -xc - -o %s -lm", more_flags, path);
  FILE *pipe = popen(command.chars, "w");
  CHECK(pipe && fputs(source.chars, pipe) != EOF && pclose(pipe) == 0);

  bool can_run = lu_set_isa(lu_isa_name(target.isa)) == LU_OK;
  void *library = can_run ? dlopen(path, RTLD_NOW) : NULL;
  CHECK(library || !can_run);
  CHECK(unlink(path) == 0);
  return library;
}

// Whether the compiler can write it, whatever this processor has.
static inline bool is_native(lu_isa_id isa) {
#if defined(__x86_64__)
  return isa != LU_ISA_NEON;
#elif defined(__aarch64__)
  return isa == LU_ISA_SCALAR || isa == LU_ISA_NEON;
#else
  return isa == LU_ISA_SCALAR;
#endif
}

#endif
