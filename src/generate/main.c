// lusine_generate FOLDER [ISA...]
//
// Checks every law of the library, and writes the marked ones' C into FOLDER/laws and their public
// headers into FOLDER/lusine. cmake/laws.cmake predicts the names of the files.
#include "generate/generate.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

typedef struct generator {
  lu_arena arena;
  const char *folder;
  bool isas[LU_ISA_COUNT];
  marked_law *laws;
  int law_count;
} generator;

static bool holds_text(lu_arena *arena, const char *path, const char *text) {
  size_t length = strlen(text);
  char *old = LU_NEW(arena, char, length + 1);
  FILE *file = fopen(path, "rb");
  if (!file) {
    return false;
  }
  size_t old_length = fread(old, 1, length + 1, file);
  fclose(file);
  return old_length == length && memcmp(old, text, length) == 0;
}

// A file that would not change keeps its date, so that it is not compiled again.
static void write_file(generator *g, const char *name, const char *text) {
  const char *path = lu_format(&g->arena, "%s/%s", g->folder, name);
  if (holds_text(&g->arena, path, text)) {
    return;
  }
  FILE *file = fopen(path, "wb");
  if (!file || fputs(text, file) == EOF || fclose(file) != 0) {
    lu_raise(&g->arena, LU_SYSTEM_ERROR, "cannot write %s: %s", path, strerror(errno));
  }
}

static void read_comment(lu_arena *arena, marked_law *law) {
  lu_text comment = lu_empty_text(arena);
  for (const char *line = law->function->comment; *line;) {
    line += *line == ' ';
    int length = (int)strcspn(line, "\n");
    bool is_public = strncmp(line, "@public ", 8) == 0;
    if (is_public || strncmp(line, "@kernel ", 8) == 0) {
      law->name = lu_format(arena, "%.*s", (int)strcspn(line + 8, " \r\n"), line + 8);
      law->is_public = is_public;
    } else {
      lu_append(&comment, "%s%.*s", comment.length ? "\n" : "", length, line);
    }
    line += length + (line[length] == '\n');
  }
  law->comment = comment.chars;
}

static void add_port(lu_arena *arena, marked_law *law, const char *name, const lu_type *type) {
  if (law->port_count == LU_MAX_PORTS) {
    lu_raise(arena, LU_COMPILE_ERROR, "%s: a marked law has at most %d parameters and results",
             law->function->name, LU_MAX_PORTS);
  }
  for (int i = 0; i < type->size; i++) {
    if (lu_scalar_at(type, i) != LU_FLOAT) {
      lu_raise(arena, LU_COMPILE_ERROR, "%s: a marked law takes and gives only floats, unlike '%s'",
               law->function->name, name);
    }
  }
  lu_port port = {.name = name, .size = type->size};
  if (type->shape == LU_MATRIX) {
    port.rank = 2;
    port.shape[0] = type->rows;
    port.shape[1] = type->columns;
  } else if (type->shape != LU_SCALAR) {
    port.rank = 1;
    port.shape[0] = type->size;
  }
  law->ports[law->port_count++] = port;
}

static void find_ports(lu_arena *arena, marked_law *law) {
  const lu_function *function = law->function;
  const lu_type *result = function->result;
  if (function->input_size + result->size > LU_MAX_PORT_SCALARS) {
    lu_raise(arena, LU_COMPILE_ERROR, "%s: a marked law takes and gives at most %d numbers",
             function->name, LU_MAX_PORT_SCALARS);
  }
  for (int i = 0; i < function->parameter_count; i++) {
    add_port(arena, law, function->parameters[i].name, function->parameters[i].type);
    law->structs |= (uint32_t)(function->parameters[i].type->shape == LU_STRUCT) << i;
  }
  law->input_count = law->port_count;
  if (result->shape != LU_STRUCT) {
    add_port(arena, law, "result", result);
  }
  for (int i = 0; result->shape == LU_STRUCT && i < result->field_count; i++) {
    add_port(arena, law, result->fields[i].name, result->fields[i].type);
  }
}

static void find_marked_laws(generator *g, lu_module *module) {
  for (int i = 0; i < module->function_count; i++) {
    marked_law law = {.function = module->functions[i]};
    lu_lower_law(module, law.function, LU_DOUBLE, LU_UNIFORM); // This checks it.
    read_comment(&g->arena, &law);
    if (law.name) {
      find_ports(&g->arena, &law);
      LU_PUSH(&g->arena, g->laws, g->law_count, law);
    }
  }
}

static void write_law(generator *g, lu_module *module, const marked_law *law) {
  write_file(g, lu_format(&g->arena, "laws/%s.c", law->name), law_file(module, law, g->isas));
  for (lu_isa_id isa = 0; isa < LU_ISA_COUNT; isa++) {
    for (lu_precision precision = LU_SINGLE; precision <= LU_DOUBLE; precision++) {
      if (g->isas[isa] && has_precision(law, precision)) {
        const char *name = lu_format(&g->arena, "laws/%s.%s%s.c", law->name, lu_isa_name(isa),
                                     suffix_of(precision));
        write_file(g, name, batch_file(module, law, lu_target_for(isa, precision)));
      }
    }
  }
}

static void generate(void *context) {
  generator *g = context;
  lu_module *module = lu_compile(&g->arena, lu_library_sources, lu_library_source_count, NULL, 0);
  find_marked_laws(g, module);
  for (int i = 0; i < g->law_count; i++) {
    write_law(g, module, &g->laws[i]);
  }
  write_file(g, "laws/kernels.list.c", list_file(&g->arena, g->laws, g->law_count));
  write_file(g, "laws/kernels.h", kernels_header(&g->arena, g->laws, g->law_count));
  write_file(g, "lusine/laws.h", laws_header(&g->arena, g->laws, g->law_count));
  write_file(g, "lusine/inline.h", inline_header(module, g->laws, g->law_count));
}

int main(int count, char **arguments) {
  if (count < 2) {
    fprintf(stderr, "usage: lusine_generate FOLDER [ISA...]\n");
    return 2;
  }
  generator g = {.folder = arguments[1]};
  for (int i = 2; i < count; i++) {
    for (lu_isa_id isa = LU_ISA_SCALAR + 1; isa < LU_ISA_COUNT; isa++) {
      g.isas[isa] |= strcmp(arguments[i], lu_isa_name(isa)) == 0;
    }
  }
  lu_status status = lu_protect(&g.arena, generate, &g);
  if (status != LU_OK) {
    fprintf(stderr, "%s\n", lu_error_message());
  }
  lu_arena_free(&g.arena);
  return status != LU_OK;
}
