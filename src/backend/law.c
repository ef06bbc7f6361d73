// A law as a C function of one item.
#include "backend/backend.h"

#include <ctype.h>
#include <string.h>

// A parameter of the C function: a run of scalars of one kind.
typedef struct argument {
  const char *name;
  lu_scalar scalar;
  int size;
  bool is_result, is_array;
  bool is_read;
} argument;

typedef struct signature {
  lu_arena *arena;
  argument *arguments;
  int count;
} signature;

static bool is_listed(const char *list, const char *word) {
  size_t length = strlen(word);
  for (const char *at = list; (at = strstr(at, word)); at += length) {
    if (at[-1] == ' ' && at[length] == ' ') {
      return true;
    }
  }
  return false;
}

bool lu_is_reserved_name(const char *name) {
  static const char words[] =
      " alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char class"
      " compl complex concept const consteval constexpr constinit const_cast continue copysign"
      " copysignf co_await co_return co_yield decltype default delete do double dynamic_cast else"
      " enum errno explicit export extern fabs fabsf false float floor floorf fma fmaf for friend"
      " goto i386 if imaginary inline int linux long math_errhandling mutable namespace new"
      " noexcept noreturn not not_eq nullptr operator or or_eq private protected public register"
      " reinterpret_cast requires restrict return short signed sizeof sqrt sqrtf static"
      " static_assert static_cast stderr stdin stdout struct switch template this thread_local"
      " throw true try typedef typeid typename typeof typeof_unqual union unix unsigned using"
      " virtual void volatile while xor xor_eq ";
  size_t length = strlen(name);
  bool is_temporary = name[0] == 't' && length > 1 && strspn(name + 1, "0123456789_") == length - 1;
  bool is_type = length > 2 && strcmp(name + length - 2, "_t") == 0;
  bool is_ours = strncmp(name, "lu_", 3) == 0 || strncmp(name, "v_", 2) == 0;
  return is_temporary || is_type || is_ours || !islower((unsigned char)name[0]) ||
         is_listed(words, name);
}

static bool is_taken(const signature *s, const char *name) {
  for (int i = 0; i < s->count; i++) {
    if (strcmp(s->arguments[i].name, name) == 0) {
      return true;
    }
  }
  return false;
}

static const char *free_name(const signature *s, const char *name) {
  if (lu_is_reserved_name(name)) {
    name = lu_format(s->arena, "the_%s", name);
  }
  const char *chosen = name;
  for (int number = 2; is_taken(s, chosen); number++) {
    chosen = lu_format(s->arena, "%s_%d", name, number);
  }
  return chosen;
}

static bool is_all_floats(const lu_type *type) {
  for (int i = 0; i < type->size; i++) {
    if (lu_scalar_at(type, i) != LU_FLOAT) {
      return false;
    }
  }
  return true;
}

static void add_arguments(signature *s, const char *name, const lu_type *type, bool is_result) {
  if (type->shape == LU_STRUCT && !is_all_floats(type)) {
    for (int i = 0; i < type->field_count; i++) {
      const lu_field *field = &type->fields[i];
      add_arguments(s, lu_format(s->arena, "%s_%s", name, field->name), field->type, is_result);
    }
  } else if (type->size > 0) {
    argument made = {
        .name = free_name(s, name),
        .scalar = lu_scalar_at(type, 0),
        .size = type->size,
        .is_result = is_result,
        .is_array = type->shape != LU_SCALAR,
    };
    LU_PUSH(s->arena, s->arguments, s->count, made);
  }
}

static signature signature_of(lu_arena *arena, const lu_function *law) {
  signature s = {.arena = arena};
  for (int i = 0; i < law->parameter_count; i++) {
    add_arguments(&s, law->parameters[i].name, law->parameters[i].type, false);
  }
  if (law->result->shape != LU_STRUCT) {
    add_arguments(&s, "result", law->result, true);
  }
  for (int i = 0; law->result->shape == LU_STRUCT && i < law->result->field_count; i++) {
    add_arguments(&s, law->result->fields[i].name, law->result->fields[i].type, true);
  }
  return s;
}

void lu_write_law_head(lu_text *text, const lu_function *law, lu_precision precision,
                       const char *name) {
  signature s = signature_of(text->arena, law);
  lu_append(text, "void %s(%s", name, s.count ? "" : "void");
  for (int i = 0; i < s.count; i++) {
    const argument *a = &s.arguments[i];
    lu_append(text, "%s%s%s %s%s", i ? ", " : "", a->is_array && !a->is_result ? "const " : "",
              lu_scalar_c_type(precision, a->scalar), a->is_result && !a->is_array ? "*" : "",
              a->name);
    if (a->is_array) {
      lu_append(text, "[%d]", a->size);
    }
  }
  lu_append(text, ")");
}

static const char *read_argument(void *context, const lu_node *node, int way) {
  (void)way;
  signature *s = context;
  argument *a = s->arguments;
  int index = node->index;
  for (; index >= a->size; a++) {
    index -= a->size;
  }
  a->is_read = true;
  return a->is_array ? lu_format(s->arena, "%s[%d]", a->name, index) : a->name;
}

void lu_write_law(lu_text *text, lu_module *module, const lu_function *law, lu_precision precision,
                  const char *name) {
  signature s = signature_of(text->arena, law);
  lu_law_graph lowered = lu_lower_law(module, law, precision, LU_UNIFORM);
  int size = law->result->size;
  const lu_graph *graph = lu_expand(lowered.graph, lowered.results, size);
  lu_target target = lu_target_for(LU_ISA_SCALAR, precision);
  lu_code code = lu_emit(graph, lowered.results, size, target, 2, read_argument, &s);

  lu_write_law_head(text, law, precision, name);
  lu_append(text, " {\n%s%s", code.uniform, code.body);
  const char **result = code.results;
  for (const argument *a = s.arguments; a < s.arguments + s.count; a++) {
    if (!a->is_result && !a->is_read) {
      lu_append(text, "  (void)%s;\n", a->name);
    } else if (a->is_result && !a->is_array) {
      lu_append(text, "  *%s = %s;\n", a->name, *result++);
    }
    for (int i = 0; a->is_result && a->is_array && i < a->size; i++) {
      lu_append(text, "  %s[%d] = %s;\n", a->name, i, *result++);
    }
  }
  lu_append(text, "}\n");
}
