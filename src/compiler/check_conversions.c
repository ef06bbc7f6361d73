// Which values fit which types, and what to say when one does not.
#include "compiler/checker.h"

#include <math.h>
#include <string.h>

lu_place lu_start_of(const lu_expression *expression) {
  while (expression->kind == LU_BINARY || expression->kind == LU_MEMBER ||
         expression->kind == LU_INDEX || expression->kind == LU_CHOICE) {
    expression = expression->operands[0];
  }
  return expression->place;
}

// `1/2 * x` is never meant as zero, so a quotient of ints does not turn into a float by itself.
static void refuse_truncated_quotient(lu_checker *checker, const lu_expression *expression) {
  if (expression->kind != LU_UNARY && expression->kind != LU_BINARY) {
    return;
  }
  if (expression->operation == LU_OVER) {
    const lu_expression *a = expression->operands[0];
    const lu_expression *b = expression->operands[1];
    if (a->kind != LU_LITERAL || b->kind != LU_LITERAL || fmod(a->number, b->number) != 0) {
      lu_error(checker->compiler, expression->place,
               "dividing one int by another drops the remainder; write 1.0 / 2 or float(a) / b to "
               "keep it, or float(a / b) to drop it");
    }
  }
  for (int i = 0; i < expression->operand_count; i++) {
    refuse_truncated_quotient(checker, expression->operands[i]);
  }
}

static void set_wanted(lu_checker *checker, lu_expression *expression, const lu_type *type) {
  const lu_type *from = expression->type;
  if (from->shape != LU_STRUCT && from->scalar == LU_INT && type->scalar == LU_FLOAT) {
    refuse_truncated_quotient(checker, expression);
  }
  expression->wanted = type;
}

static const char *unit_advice(lu_compiler *compiler, const lu_unit *from, const lu_unit *to) {
  const char *advice = lu_angle_advice(compiler, from, to);
  if (*advice || from) {
    return advice;
  }
  return lu_format(compiler->arena, "; give it a unit, as in '1 %s'",
                   lu_unit_name(compiler->arena, to));
}

static bool kinds_fit(const lu_type *from, const lu_type *to) {
  if (from->shape == LU_STRUCT || to->shape == LU_STRUCT) {
    return lu_same_struct(from, to);
  }
  bool scalars_fit =
      from->scalar == to->scalar || (from->scalar == LU_INT && to->scalar == LU_FLOAT);
  return scalars_fit && (from->is_zero || lu_same_shape(from, to));
}

static bool check_units(lu_compiler *compiler, lu_place place, const lu_type *from,
                        const lu_type *to, const char *what) {
  lu_spend(compiler, 1);
  for (int i = 0; i < to->field_count; i++) {
    const lu_type *field = from->fields[i].type;
    const lu_type *wanted = to->fields[i].type;
    if (field == wanted) {
      continue;
    }
    if (field->shape == LU_STRUCT || !lu_same_dimension(compiler, field->unit, wanted->unit)) {
      const char *inner =
          lu_format(compiler->arena, "field '%s' of %.300s", to->fields[i].name, what);
      if (!check_units(compiler, place, field, wanted, inner)) {
        return false;
      }
    }
  }
  if (to->shape == LU_STRUCT || from->is_zero ||
      lu_same_dimension(compiler, from->unit, to->unit)) {
    return true;
  }
  lu_report(compiler, place, "%s must be %s, but this is %s%s", what,
            lu_describe_unit(compiler, to->unit), lu_describe_unit(compiler, from->unit),
            unit_advice(compiler, from->unit, to->unit));
  return false;
}

bool lu_try_to_convert(lu_checker *checker, lu_expression *expression, const lu_type *type,
                       const char *what) {
  lu_compiler *compiler = checker->compiler;
  const lu_type *from = expression->type;
  lu_place place = lu_start_of(expression);
  if (!kinds_fit(from, type)) {
    bool would_truncate = from->shape == LU_SCALAR && from->scalar == LU_FLOAT &&
                          type->shape == LU_SCALAR && type->scalar == LU_INT;
    lu_report(compiler, place, "%s must be %s, but this is %s%s", what,
              lu_type_name(compiler->arena, type), lu_type_name(compiler->arena, from),
              would_truncate ? "; int(x) drops the fraction" : "");
    return false;
  }
  if (!check_units(compiler, place, from, type, what)) {
    return false;
  }
  set_wanted(checker, expression, type);
  return true;
}

void lu_convert(lu_checker *checker, lu_expression *expression, const lu_type *type,
                const char *what) {
  if (!lu_try_to_convert(checker, expression, type, what)) {
    lu_abandon(checker->compiler);
  }
}

bool lu_is_braces(const lu_expression *expression) {
  return expression->kind == LU_CONSTRUCT && !expression->written.type;
}

void lu_check_as(lu_checker *checker, lu_expression *expression, const lu_type *type,
                 const char *what) {
  if (lu_is_braces(expression)) {
    lu_enter(checker->compiler, expression->place);
    expression->type = lu_check_construction(checker, expression, type);
    lu_leave(checker->compiler);
  } else {
    lu_check(checker, expression);
  }
  lu_convert(checker, expression, type, what);
}

const lu_type *lu_promote(lu_checker *checker, lu_expression *expression) {
  const lu_type *type = expression->type;
  if (type->scalar == LU_INT) {
    type = lu_array_type(checker->compiler, LU_FLOAT, type->rows, type->columns, NULL);
    set_wanted(checker, expression, type);
  }
  return type;
}

// The left side's unit wins, unless the right can keep its own for free or is a plain number.
static const lu_unit *common_unit(const lu_expression *a, const lu_expression *b) {
  if (a->type->is_zero || b->type->is_zero) {
    return a->type->is_zero ? b->type->unit : a->type->unit;
  }
  bool converts_left =
      (a->kind == LU_LITERAL && b->kind != LU_LITERAL && a->type->unit) || !b->type->unit;
  return converts_left ? b->type->unit : a->type->unit;
}

const lu_type *lu_match_units(lu_checker *checker, lu_place place, const char *verb,
                              lu_expression *a, lu_expression *b) {
  lu_compiler *compiler = checker->compiler;
  const lu_unit *left = a->type->unit;
  const lu_unit *right = b->type->unit;
  if (!a->type->is_zero && !b->type->is_zero && !lu_same_dimension(compiler, left, right)) {
    const char *advice = lu_angle_advice(compiler, right, left);
    if (*advice) {
      advice = lu_format(compiler->arena, "%s (on the right side)", advice);
    } else if (!left || !right) {
      advice = unit_advice(compiler, NULL, left ? left : right);
    }
    lu_error(compiler, place, "cannot %s these: the left side is %s, and the right is %s%s", verb,
             lu_describe_unit(compiler, left), lu_describe_unit(compiler, right), advice);
  }
  bool are_ints = a->type->scalar == LU_INT && b->type->scalar == LU_INT;
  const lu_type *element =
      lu_scalar_type(compiler, are_ints ? LU_INT : LU_FLOAT, common_unit(a, b));
  set_wanted(checker, a, lu_reshape(compiler, element, a->type));
  set_wanted(checker, b, lu_reshape(compiler, element, b->type));
  return element;
}

static bool mentions_variable(lu_compiler *compiler, const lu_type *type, const char *name) {
  lu_spend(compiler, 1);
  for (int i = 0; i < type->field_count; i++) {
    if (mentions_variable(compiler, type->fields[i].type, name)) {
      return true;
    }
  }
  for (int i = 0; type->unit && i < type->unit->count; i++) {
    if (strcmp(type->unit->terms[i].name, name) == 0) {
      return true;
    }
  }
  return false;
}

typedef struct {
  const lu_symbol *function;
  lu_place place;
} type_use;

static const lu_unit *refuse_unbound(lu_compiler *compiler, const lu_unit *unit, void *context) {
  const type_use *use = context;
  bool is_function = use->function->kind == LU_FUNCTION_SYMBOL;
  for (int i = 0; unit && i < unit->count; i++) {
    const lu_term *term = &unit->terms[i];
    if (!term->known &&
        !(is_function && mentions_variable(compiler, use->function->type, term->name))) {
      lu_error(compiler, use->place,
               "no parameter of '%s' has the unit '%s', so nothing says what it stands for",
               use->function->short_name, term->name);
    }
  }
  return unit;
}

const lu_type *lu_check_type(lu_checker *checker, const lu_type_syntax *written) {
  const lu_type *type = lu_resolve_type(checker->compiler, checker->function, written);
  lu_map_units(checker->compiler, type, refuse_unbound,
               &(type_use){checker->function, written->place});
  return type;
}
