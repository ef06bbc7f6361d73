// Calls and constructions: matching arguments to parameters, and working out generic units.
#include "compiler/checker.h"
#include "compiler/intrinsics.h"

#include <string.h>

// What the callee's unit variables stand for in one call.
typedef struct {
  const char *name;
  const lu_unit *unit;
} binding;

typedef struct {
  lu_compiler *compiler;
  binding *bindings;
  int count;
} substitution;

static const binding *find_binding(const substitution *known, const char *name) {
  lu_spend(known->compiler, known->count / 8);
  for (int i = 0; i < known->count; i++) {
    if (strcmp(known->bindings[i].name, name) == 0) {
      return &known->bindings[i];
    }
  }
  return NULL;
}

static bool is_variable(const lu_term *term) {
  return !term->known && !term->owner;
}

static bool is_generic(const lu_unit *unit) {
  for (int i = 0; unit && i < unit->count; i++) {
    if (is_variable(&unit->terms[i])) {
      return true;
    }
  }
  return false;
}

// A variable that nothing has bound counts as a plain number.
static const lu_unit *substitute(lu_compiler *compiler, const lu_unit *unit, void *known) {
  if (!is_generic(unit)) {
    return unit;
  }
  const lu_unit *result = NULL;
  for (int i = 0; i < unit->count; i++) {
    const lu_term *term = &unit->terms[i];
    const lu_unit *factor = NULL;
    if (is_variable(term)) {
      const binding *bound = find_binding(known, term->name);
      factor =
          lu_unit_power(compiler, bound ? bound->unit : NULL, (double)term->power / LU_POWER_ONE);
    } else {
      factor = lu_term_unit(compiler, *term);
    }
    result = lu_unit_product(compiler, result, factor);
  }
  return result;
}

// Binds each variable that is the only unknown in some unit of the parameter.
static void infer(substitution *known, const lu_type *parameter, const lu_type *argument) {
  lu_compiler *compiler = known->compiler;
  lu_spend(compiler, 1);
  if (lu_same_struct(parameter, argument)) {
    for (int i = 0; i < parameter->field_count; i++) {
      infer(known, parameter->fields[i].type, argument->fields[i].type);
    }
  }
  if (!parameter->unit || argument->shape == LU_STRUCT || argument->is_zero) {
    return;
  }
  const lu_term *unknown = NULL;
  int unknown_count = 0;
  for (int i = 0; i < parameter->unit->count; i++) {
    const lu_term *term = &parameter->unit->terms[i];
    if (is_variable(term) && !find_binding(known, term->name)) {
      unknown = term;
      unknown_count++;
    }
  }
  if (unknown_count == 1) {
    const lu_unit *rest = substitute(compiler, parameter->unit, known);
    const lu_unit *unit = lu_unit_power(compiler, lu_unit_quotient(compiler, argument->unit, rest),
                                        (double)LU_POWER_ONE / unknown->power);
    LU_PUSH(compiler->arena, known->bindings, known->count, ((binding){unknown->name, unit}));
  }
}

static substitution infer_units(lu_compiler *compiler, const lu_type *parameters,
                                lu_expression *const *arguments) {
  substitution known = {.compiler = compiler};
  for (int before = -1; before != known.count;) {
    before = known.count;
    for (int i = 0; i < parameters->field_count; i++) {
      infer(&known, parameters->fields[i].type, arguments[i]->type);
    }
  }
  return known;
}

static const char *parameter_list(lu_compiler *compiler, const lu_type *parameters) {
  lu_text list = lu_empty_text(compiler->arena);
  for (int i = 0; i < parameters->field_count && list.length < LU_MAX_NAME_LENGTH; i++) {
    lu_append(&list, "%s%s", i ? ", " : "", parameters->fields[i].name);
  }
  return list.chars;
}

static int labelled_position(lu_compiler *compiler, const lu_expression *argument,
                             const lu_type *parameters, const char *callee) {
  const lu_field *field = lu_find_field(parameters, argument->label->text);
  if (field) {
    return (int)(field - parameters->fields);
  }
  lu_guess guess = {.written = argument->label->text};
  for (int i = 0; i < parameters->field_count; i++) {
    lu_consider(&guess, parameters->fields[i].name);
  }
  lu_error(compiler, argument->label_place, "'%s' has no '%s' among (%s)%s", callee, guess.written,
           parameter_list(compiler, parameters), lu_suggestion(compiler, &guess));
}

static void order_arguments(lu_compiler *compiler, lu_expression *call, const lu_type *parameters,
                            const char *callee) {
  int count = parameters->field_count;
  lu_spend(compiler, count);
  call->arguments = LU_NEW(compiler->arena, lu_expression *, count);
  for (int i = 0; i < call->operand_count; i++) {
    lu_expression *argument = call->operands[i];
    if (!argument->label && i > 0 && call->operands[i - 1]->label) {
      lu_error(compiler, lu_start_of(argument), "a positional argument cannot follow a named one");
    }
    int position = argument->label ? labelled_position(compiler, argument, parameters, callee) : i;
    if (position >= count) {
      lu_error(compiler, lu_start_of(argument),
               "'%s' takes %d argument%s (%s), but this call has %d", callee, count,
               count == 1 ? "" : "s", parameter_list(compiler, parameters), call->operand_count);
    }
    if (call->arguments[position]) {
      lu_error(compiler, argument->label_place, "'%s' is given twice",
               parameters->fields[position].name);
    }
    call->arguments[position] = argument;
  }
  for (int i = 0; i < count; i++) {
    if (!call->arguments[i]) {
      lu_error(compiler, call->place, "'%s' takes %d argument%s (%s), and '%s' is missing", callee,
               count, count == 1 ? "" : "s", parameter_list(compiler, parameters),
               parameters->fields[i].name);
    }
  }
}

// A built-in of scalars applies to each component. Returns the arguments' shape, or NULL if the
// callee is not of that kind.
static const lu_type *lifted_shape(const lu_expression *call) {
  const lu_symbol *callee = call->symbol;
  if (!lu_is_builtin(callee)) {
    return NULL;
  }
  const lu_type *shape = NULL;
  for (int i = 0; i < call->operand_count; i++) {
    const lu_type *argument = call->arguments[i]->type;
    if (callee->type->fields[i].type->shape != LU_SCALAR) {
      return NULL;
    }
    if (!shape && (argument->shape == LU_VECTOR || argument->shape == LU_MATRIX)) {
      shape = argument;
    }
  }
  return shape;
}

static void note_parameter(lu_compiler *compiler, const lu_symbol *callee, int index,
                           const substitution *known) {
  const lu_unit *unit = callee->type->fields[index].type->unit;
  lu_text note = lu_empty_text(compiler->arena);
  for (int i = 0; unit && i < unit->count; i++) {
    const binding *bound =
        is_variable(&unit->terms[i]) ? find_binding(known, unit->terms[i].name) : NULL;
    if (bound) {
      lu_append(&note, "; in this call '%s' is %s", bound->name,
                lu_describe_unit(compiler, bound->unit));
    }
  }
  const lu_variable *parameter = callee->members[index].variable;
  lu_note(compiler, parameter->place, "'%s' is declared here%s", parameter->name->text, note.chars);
}

// Converts the checked arguments, and returns `result` in the caller's units.
static const lu_type *apply_signature(lu_checker *checker, lu_expression *call,
                                      const lu_type *result) {
  lu_compiler *compiler = checker->compiler;
  const lu_symbol *callee = call->symbol;
  compiler->here = call->place;
  substitution known = infer_units(compiler, callee->type, call->arguments);
  const lu_type *shape = lifted_shape(call);
  bool all_fit = true;
  for (int i = 0; i < call->operand_count; i++) {
    const lu_field *parameter = &callee->type->fields[i];
    const lu_type *wanted = lu_map_units(compiler, parameter->type, substitute, &known);
    if (shape && call->arguments[i]->type->shape != LU_SCALAR) {
      wanted = lu_reshape(compiler, wanted, shape);
    }
    const char *what =
        lu_format(compiler->arena, "argument '%s' of '%s'", parameter->name, callee->short_name);
    if (!lu_try_to_convert(checker, call->arguments[i], wanted, what)) {
      all_fit = false;
      if (!lu_is_builtin(callee)) {
        note_parameter(compiler, callee, i, &known);
      }
    }
  }
  if (!all_fit) {
    lu_abandon(compiler);
  }
  result = lu_map_units(compiler, result, substitute, &known);
  return shape ? lu_reshape(compiler, result, shape) : result;
}

// Some built-ins have a twin that keeps ints as ints.
static lu_symbol *integer_twin(lu_checker *checker, const lu_expression *call) {
  for (int i = 0; i < call->operand_count; i++) {
    const lu_type *type = call->operands[i]->type;
    if (type->shape == LU_STRUCT || type->scalar != LU_INT) {
      return NULL;
    }
  }
  const lu_symbol *callee = call->symbol;
  const char *name = lu_format(checker->compiler->arena, "integer.%s", callee->short_name);
  return lu_is_builtin(callee) ? lu_look_up(checker->compiler, callee, name, LU_CALLED) : NULL;
}

// The type of the first number within braces that is not a bare zero, or NULL.
static const lu_type *first_quantity(lu_checker *checker, lu_expression *part) {
  if (!lu_is_braces(part)) {
    return lu_check(checker, part)->is_zero ? NULL : part->type;
  }
  const lu_type *type = NULL;
  for (int i = 0; i < part->operand_count && !type; i++) {
    type = first_quantity(checker, part->operands[i]);
  }
  return type;
}

// Braces have their parameter's type, but where its unit is generic they keep their own.
static void check_braced_argument(lu_checker *checker, lu_expression *braces, const lu_type *type) {
  if (is_generic(type->unit)) {
    const lu_type *first = first_quantity(checker, braces);
    type = lu_array_type(checker->compiler, LU_FLOAT, type->rows, type->columns,
                         first ? first->unit : NULL);
  }
  lu_check_as(checker, braces, type, "this argument");
}

static void refuse_lone_extremum(lu_compiler *compiler, const lu_expression *call) {
  const char *name = call->symbol->short_name;
  if (lu_is_builtin(call->symbol) && call->operand_count == 1 &&
      (strcmp(name, "min") == 0 || strcmp(name, "max") == 0)) {
    lu_error(compiler, call->place, "'%s' takes two values; '%simum' goes over a lattice", name,
             name);
  }
}

static const lu_type *check_symbol_call(lu_checker *checker, lu_expression *call) {
  lu_compiler *compiler = checker->compiler;
  lu_resolve(compiler, call->symbol);
  refuse_lone_extremum(compiler, call);
  order_arguments(compiler, call, call->symbol->type, call->symbol->short_name);
  for (int i = 0; i < call->operand_count; i++) {
    lu_expression *argument = call->arguments[i];
    if (lu_is_braces(argument)) {
      check_braced_argument(checker, argument, call->symbol->type->fields[i].type);
    } else {
      lu_check(checker, argument);
    }
  }
  if (call->symbol->kind == LU_STRUCT_SYMBOL) {
    return apply_signature(checker, call, call->symbol->type);
  }
  lu_symbol *twin = integer_twin(checker, call);
  call->symbol = twin ? twin : call->symbol;
  lu_use_definition(checker, call->symbol, call->place);
  return apply_signature(checker, call, call->symbol->function.result);
}

static const lu_intrinsic *const intrinsic_lists[] = {lu_algebra_intrinsics, lu_lattice_intrinsics,
                                                      NULL};

// Offers each intrinsic to the guess as it goes.
static const lu_intrinsic *find_intrinsic(const char *name, lu_guess *guess) {
  for (const lu_intrinsic *const *list = intrinsic_lists; *list; list++) {
    for (const lu_intrinsic *intrinsic = *list; intrinsic->name; intrinsic++) {
      if (strcmp(intrinsic->name, lu_builtin_name(name)) == 0) {
        return intrinsic;
      }
      if (guess) {
        lu_consider(guess, intrinsic->name);
      }
    }
  }
  return NULL;
}

static const lu_type *check_intrinsic_call(lu_checker *checker, lu_expression *call) {
  const lu_intrinsic *intrinsic = call->intrinsic;
  if (call->operand_count != intrinsic->argument_count) {
    lu_error(checker->compiler, call->place, "'%s' takes %d argument%s, but this call has %d",
             intrinsic->name, intrinsic->argument_count, intrinsic->argument_count == 1 ? "" : "s",
             call->operand_count);
  }
  for (int i = 0; i < call->operand_count; i++) {
    if (call->operands[i]->label) {
      lu_error(checker->compiler, call->operands[i]->label_place, "'%s' takes no named arguments",
               intrinsic->name);
    }
  }
  return intrinsic->check(checker, call);
}

const lu_type *lu_check_call(lu_checker *checker, lu_expression *call) {
  lu_compiler *compiler = checker->compiler;
  const char *name = call->name->text;
  call->symbol = lu_look_up(compiler, checker->function, name, LU_CALLED);
  if (call->symbol) {
    return check_symbol_call(checker, call);
  }
  call->intrinsic = find_intrinsic(name, NULL);
  if (call->intrinsic) {
    return check_intrinsic_call(checker, call);
  }
  lu_guess guess = {.written = name};
  find_intrinsic(name, &guess);
  lu_consider_translation(&guess);
  lu_consider_symbols(compiler, &guess, checker->function, LU_FUNCTION_SYMBOL);
  lu_consider_symbols(compiler, &guess, checker->function, LU_STRUCT_SYMBOL);
  lu_error(compiler, call->place, "unknown function '%s'%s", name, lu_suggestion(compiler, &guess));
}

// A construction may also drop a fraction, or count a bool as 0 or 1.
static void convert_component(lu_checker *checker, lu_expression *part, const lu_type *whole) {
  lu_compiler *compiler = checker->compiler;
  if (whole->shape == LU_MATRIX && lu_is_braces(part)) {
    lu_check_as(checker, part,
                lu_array_type(compiler, whole->scalar, whole->columns, 1, whole->unit), "a row");
    return;
  }
  const lu_type *from = lu_check(checker, part);
  const char *what =
      lu_format(compiler->arena, "a value for %s", lu_type_name(compiler->arena, whole));
  if (from->shape == LU_STRUCT) {
    lu_convert(checker, part, whole, what);
  }
  const lu_type *wanted = lu_reshape(compiler, whole, from);
  bool is_cast = whole->scalar != LU_BOOL && !whole->unit &&
                 (whole->shape == LU_SCALAR || from->scalar != LU_INT);
  if (!is_cast) {
    lu_convert(checker, part, wanted, what);
    return;
  }
  if (from->scalar == LU_FLOAT) {
    lu_convert(checker, part, lu_array_type(compiler, LU_FLOAT, from->rows, from->columns, NULL),
               what);
  }
  part->wanted = wanted;
}

const lu_type *lu_check_construction(lu_checker *checker, lu_expression *construction,
                                     const lu_type *type) {
  lu_compiler *compiler = checker->compiler;
  const char *name = lu_type_name(compiler->arena, type);
  if (type->shape == LU_STRUCT) {
    order_arguments(compiler, construction, type, name);
    for (int i = 0; i < type->field_count; i++) {
      lu_check_as(checker, construction->arguments[i], type->fields[i].type,
                  lu_format(compiler->arena, "field '%s'", type->fields[i].name));
    }
    return type;
  }
  construction->arguments = construction->operands;
  int size = 0;
  for (int i = 0; i < construction->operand_count; i++) {
    lu_expression *part = construction->operands[i];
    if (part->label) {
      lu_error(compiler, part->label_place, "%s takes no named arguments", name);
    }
    convert_component(checker, part, type);
    size += part->type->size;
  }
  // One number fills a vector. For a matrix it could as well mean the diagonal, unless it is zero.
  bool fills = size == 1 && (type->shape == LU_VECTOR || construction->operands[0]->type->is_zero);
  if (size != type->size && !fills) {
    lu_error(compiler, construction->place, "%s takes %d number%s, but this gives %d", name,
             type->size, type->size == 1 ? "" : "s", size);
  }
  return type;
}
