// The two files: their names, their comments, and the struct that holds a program's state.
#include "runtime/standalone.h"

#include <ctype.h>
#include <string.h>

// The C names that are in use in one scope.
typedef struct scope {
  lu_arena *arena;
  const char **names;
  int count;
} scope;

typedef struct c_struct {
  const lu_type *type;
  const char *name;
  const char **fields;
} c_struct;

typedef struct writer {
  lu_arena *arena;
  const lu_plan *plan;
  const char *stem; // The files' name as an identifier.
  lu_text header;
  lu_text code;
  scope globals;
  c_struct *structs;
  int struct_count;
} writer;

static const char *identifier(lu_arena *arena, const char *text, size_t length) {
  char *name = lu_format(arena, "%.*s", (int)length, text);
  for (char *c = name; *c; c++) {
    *c = isalnum((unsigned char)*c) ? *c : '_';
  }
  return name;
}

static bool is_taken(const scope *s, const char *name) {
  for (int i = 0; i < s->count; i++) {
    if (strcmp(s->names[i], name) == 0) {
      return true;
    }
  }
  return false;
}

static const char *claim(scope *s, const char *wanted) {
  const char *name = identifier(s->arena, wanted, strlen(wanted));
  if (lu_is_reserved_name(name)) {
    name = lu_format(s->arena, "the_%s", name);
  }
  if (lu_is_reserved_name(name)) { // By its ending.
    name = lu_format(s->arena, "%s_", name);
  }
  const char *chosen = name;
  for (int number = 2; is_taken(s, chosen); number++) {
    chosen = lu_format(s->arena, "%s_%d", name, number);
  }
  LU_PUSH(s->arena, s->names, s->count, chosen);
  return chosen;
}

// The namespace keeps a name apart from the C library's. Without one, the files' name does.
static const char *claim_global(writer *w, const char *qualified) {
  bool has_namespace = strchr(qualified, '.');
  return claim(&w->globals,
               has_namespace ? qualified : lu_format(w->arena, "%s_%s", w->stem, qualified));
}

// The user's text stays a comment: no line of it can end early or run on into the next.
static void write_comment(lu_text *text, const char *comment) {
  while (*comment) {
    size_t length = strcspn(comment, "\n");
    char *line = lu_format(text->arena, "%.*s", (int)length, comment);
    for (char *c = line; *c; c++) {
      bool is_trigraph = c[0] == '?' && c[1] == '?';
      *c = iscntrl((unsigned char)*c) || *c == '\\' || is_trigraph ? ' ' : *c;
    }
    lu_append(text, "//%s%s\n", line[0] && line[0] != ' ' ? " " : "", line);
    comment += length + (comment[length] == '\n');
  }
}

static const char *scalar_type(const writer *w, lu_scalar type) {
  return lu_scalar_c_type(w->plan->precision, type);
}

static void write_law(writer *w, const lu_function *law) {
  const char *name = claim_global(w, law->name);
  lu_append(&w->header, "\n");
  write_comment(&w->header, law->comment);
  for (int i = 0; i < law->parameter_count; i++) {
    lu_append(&w->header, "//   %s: %s\n", law->parameters[i].name,
              lu_type_name(w->arena, law->parameters[i].type));
  }
  lu_append(&w->header, "//   -> %s\n", lu_type_name(w->arena, law->result));
  lu_write_law_head(&w->header, law, w->plan->precision, name);
  lu_append(&w->header, ";\n");
  lu_append(&w->code, "\n");
  lu_write_law(&w->code, w->plan->module, law, w->plan->precision, name);
}

static const c_struct *declared_struct(const writer *w, const lu_type *type) {
  for (int i = 0; i < w->struct_count; i++) {
    const lu_type *known = w->structs[i].type;
    if (known == type || (known->name && type->name && strcmp(known->name, type->name) == 0)) {
      return &w->structs[i];
    }
  }
  return NULL;
}

static void write_field(writer *w, const lu_field *field, const char *name) {
  const lu_type *type = field->type;
  if (type->shape == LU_STRUCT) {
    lu_append(&w->header, "  %s %s;\n", declared_struct(w, type)->name, name);
    return;
  }
  lu_append(&w->header, "  %s %s", scalar_type(w, type->scalar), name);
  if (type->shape != LU_SCALAR) {
    lu_append(&w->header, "[%d]", type->rows);
  }
  if (type->shape == LU_MATRIX) {
    lu_append(&w->header, "[%d]", type->columns);
  }
  const char *unit = type->scalar == LU_FLOAT ? lu_unit_name(w->arena, type->unit) : "";
  lu_append(&w->header, ";%s%s\n", unit[0] ? " // " : "", unit);
}

// A struct that has no name of its own is called after `owner`.
static void declare_struct(writer *w, const lu_type *type, const char *owner) {
  if (type->shape != LU_STRUCT || declared_struct(w, type)) {
    return;
  }
  c_struct made = {type, claim_global(w, type->name ? type->name : owner),
                   LU_NEW(w->arena, const char *, (size_t)type->field_count)};
  for (int i = 0; i < type->field_count; i++) {
    const lu_field *field = &type->fields[i];
    declare_struct(w, field->type, lu_format(w->arena, "%s.%s", made.name, field->name));
  }
  lu_append(&w->header, "\ntypedef struct %s {\n", made.name);
  scope members = {.arena = w->arena};
  for (int i = 0; i < type->field_count; i++) {
    // C++ does not let a member take the name of a type that the struct uses.
    const char *name = type->fields[i].name;
    made.fields[i] =
        claim(&members, is_taken(&w->globals, name) ? lu_format(w->arena, "the_%s", name) : name);
    write_field(w, &type->fields[i], made.fields[i]);
  }
  lu_append(&w->header, "} %s;\n", made.name);
  LU_PUSH(w->arena, w->structs, w->struct_count, made);
}

static void name_scalars(const writer *w, const lu_type *type, const char *path,
                         const char **members) {
  for (int i = 0; i < type->field_count; i++) {
    const char *field = lu_format(w->arena, "%s.%s", path, declared_struct(w, type)->fields[i]);
    name_scalars(w, type->fields[i].type, field, members + type->fields[i].offset);
  }
  for (int i = 0; type->shape != LU_STRUCT && i < type->size; i++) {
    if (type->shape == LU_MATRIX) {
      members[i] = lu_format(w->arena, "%s[%d][%d]", path, i / type->columns, i % type->columns);
    } else {
      members[i] = type->shape == LU_VECTOR ? lu_format(w->arena, "%s[%d]", path, i) : path;
    }
  }
}

bool lu_is_work_plane(const lu_plan *plan, int plane) {
  const lu_module *module = plan->module;
  const lu_object *last = module->object_count ? module->objects[module->object_count - 1] : NULL;
  return plane >= (last ? last->first_slot + last->type->size : 0) &&
         plan->planes[plane].kind != LU_PLANE_COORDINATE;
}

// Returns the name of the struct of the lattice's work planes, or NULL if it has none.
static const char *declare_work(writer *w, lu_state *state, int lattice, const char *owner) {
  lu_text fields = lu_empty_text(w->arena);
  for (int i = 0; i < w->plan->plane_count; i++) {
    if (w->plan->planes[i].lattice == lattice && lu_is_work_plane(w->plan, i)) {
      lu_append(&fields, "  %s value%d;\n", scalar_type(w, w->plan->planes[i].type), i);
      state->members[i] = lu_format(w->arena, "%s.value%d", lattice == LU_UNIFORM ? "work" : "", i);
    }
  }
  if (fields.length == 0) {
    return NULL;
  }
  const char *name = claim_global(w, lu_format(w->arena, "%s.work", owner));
  lu_append(&w->header,
            "\n// What the entries keep while they run. Its contents do not matter between calls.\n"
            "typedef struct %s {\n%s} %s;\n",
            name, fields.chars, name);
  return name;
}

static void declare_object(writer *w, lu_state *state, const lu_object *object, scope *members,
                           lu_text *body) {
  declare_struct(w, object->type, object->name);
  const char *type = declared_struct(w, object->type)->name;
  const char *dot = strrchr(object->name, '.');
  const char *member = claim(members, dot ? dot + 1 : object->name);
  name_scalars(w, object->type, object->rank ? "" : member, state->members + object->first_slot);
  if (object->rank == 0) {
    lu_append(body, "  %s %s;\n", type, member);
    return;
  }
  state->objects[object->lattice] = member;
  lu_append(body,
            "  struct {\n    size_t size[%d];\n"
            "    %s *sites; // One for each site%s.\n",
            object->rank, type, object->rank > 1 ? ", with the last axis fastest" : "");
  const char *work = declare_work(w, state, object->lattice, object->name);
  if (work) {
    lu_append(body, "    %s *work; // As many again.\n", work);
  }
  lu_append(body, "  } %s;\n", member);
}

static lu_state declare_state(writer *w) {
  const lu_module *module = w->plan->module;
  lu_state state = {
      .plan = w->plan,
      .objects = LU_NEW(w->arena, const char *, (size_t)module->object_count + 1),
      .members = LU_NEW(w->arena, const char *, (size_t)w->plan->plane_count),
  };
  scope members = {.arena = w->arena};
  lu_text body = lu_empty_text(w->arena);
  claim(&members, "work");
  for (int i = 0; i < module->object_count; i++) {
    declare_object(w, &state, module->objects[i], &members, &body);
  }
  const char *work = declare_work(w, &state, LU_UNIFORM, w->stem);
  if (work) {
    lu_append(&body, "  %s work;\n", work);
  }
  state.type = claim_global(w, "program");
  lu_append(&w->header,
            "\n// The whole state. The caller provides all memory, and zeroes it to begin with.\n"
            "typedef struct %s {\n%s} %s;\n",
            state.type, body.length ? body.chars : "  char unused;\n", state.type);
  return state;
}

static void write_program(writer *w) {
  const char **names = LU_NEW(w->arena, const char *, (size_t)w->plan->entry_count);
  for (int i = 0; i < w->plan->entry_count; i++) {
    names[i] = claim_global(w, w->plan->entries[i].function->name);
  }
  lu_state state = declare_state(w);
  lu_write_entry_helpers(&w->code, w->plan);
  for (int i = 0; i < w->plan->entry_count; i++) {
    lu_append(&w->header, "\n");
    write_comment(&w->header, w->plan->entries[i].function->comment);
    lu_append(&w->header, "void %s(%s *program);\n", names[i], state.type);
    lu_write_entry(&w->code, &state, &w->plan->entries[i], names[i]);
  }
}

lu_standalone lu_write_standalone(lu_standalone_def def) {
  static const char ORIGIN[] = "// Written by `lusine emit`. Edit the .trait text, not this.\n";
  lu_arena *arena = def.plan->module->arena;
  writer w = {
      .arena = arena,
      .plan = def.plan,
      .stem = identifier(arena, def.header_name, strlen(def.header_name) - strlen(".h")),
      .header = lu_empty_text(arena),
      .code = lu_empty_text(arena),
      .globals = {.arena = arena},
  };
  lu_append(&w.header,
            "%s#ifndef LUSINE_EMITTED_%s_H\n#define LUSINE_EMITTED_%s_H\n\n"
            "#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n\n"
            "#ifdef __cplusplus\nextern \"C\" {\n#endif\n",
            ORIGIN, w.stem, w.stem);
  for (int i = 0; i < def.law_count; i++) {
    write_law(&w, def.laws[i]);
  }
  if (def.plan->entry_count > 0) {
    write_program(&w);
  }
  lu_append(&w.header, "\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n");

  lu_text source = lu_empty_text(arena);
  lu_append(&source, "%s#include \"%s\"\n\n", ORIGIN, def.header_name);
  lu_write_prelude(&source, lu_target_for(LU_ISA_SCALAR, def.plan->precision), w.code.chars);
  lu_append(&source, "%s", w.code.chars);
  return (lu_standalone){w.header.chars, source.chars};
}
