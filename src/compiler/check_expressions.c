// The types and units of expressions.
#include "compiler/checker.h"

#include <string.h>

static const char components[] = "xyzw";

void lu_add_effects(lu_checker *checker, unsigned effects) {
  checker->function->effects |= effects;
  for (lu_open_loop *loop = checker->loop; loop; loop = loop->outer) {
    loop->statement->effects |= effects;
  }
}

static const char *type_name(const lu_checker *checker, const lu_type *type) {
  return lu_type_name(checker->compiler->arena, type);
}

static const lu_type *as_zero(lu_checker *checker, const lu_type *type) {
  lu_type *zero = lu_arena_copy(checker->compiler->arena, type, 1, sizeof *type);
  zero->is_zero = true;
  zero->unit = NULL;
  return zero;
}

static const lu_type *check_literal(lu_checker *checker, const lu_expression *literal) {
  const lu_type *type = lu_check_type(checker, &literal->written);
  bool is_zero = literal->number == 0 && !type->unit && type->scalar != LU_BOOL;
  return is_zero ? as_zero(checker, type) : type;
}

void lu_use_definition(lu_checker *checker, lu_symbol *symbol, lu_place place) {
  lu_check_definition(checker->compiler, symbol, place);
  lu_add_effects(checker, symbol->effects & ~(unsigned)LU_RETURNS);
  lu_symbol *user = checker->function;
  user->inlined_size += symbol->inlined_size;
  if (user->inlined_size > LU_MAX_INLINED_SIZE) {
    lu_report(checker->compiler, place,
              "'%s' is too large: with its calls inlined it passes the limit of %d expressions",
              user->short_name, LU_MAX_INLINED_SIZE);
    lu_stop_on_errors(checker->compiler);
  }
}

static const lu_type *check_global(lu_checker *checker, lu_expression *use, lu_symbol *symbol) {
  use->symbol = symbol;
  lu_resolve(checker->compiler, symbol);
  if (symbol->kind == LU_OBJECT_SYMBOL) {
    lu_add_effects(checker, LU_READS_OBJECTS);
    use->is_on_sites = symbol->object.rank > 0;
    return symbol->type;
  }
  lu_use_definition(checker, symbol, use->place);
  if (!symbol->type) {
    lu_abandon(checker->compiler);
  }
  return symbol->type;
}

static lu_variable *local_named(const lu_checker *checker, const lu_name *name) {
  return name->local && name->local->function == checker->function ? name->local : NULL;
}

// A field written without its object is a common slip.
static void consider_fields(lu_compiler *compiler, lu_guess *guess) {
  for (const lu_symbol *symbol = compiler->symbols; symbol; symbol = symbol->next) {
    if (symbol->kind == LU_OBJECT_SYMBOL && symbol->type &&
        lu_find_field(symbol->type, guess->written)) {
      lu_consider_as(guess, guess->written,
                     lu_format(compiler->arena, "%s.%s", symbol->short_name, guess->written));
      return;
    }
  }
}

static _Noreturn void refuse_name(lu_checker *checker, const lu_expression *use) {
  lu_compiler *compiler = checker->compiler;
  const char *name = use->name->text;
  if (lu_look_up(compiler, checker->function, name, LU_CALLED)) {
    lu_error(compiler, use->place, "'%s' is not a value; call it, as in '%s(...)'", name, name);
  }
  lu_guess guess = {.written = name};
  for (const lu_variable *local = checker->innermost; local; local = local->previous) {
    lu_consider(&guess, local->name->text);
  }
  consider_fields(compiler, &guess);
  lu_consider_translation(&guess);
  lu_consider_symbols(compiler, &guess, checker->function, LU_OBJECT_SYMBOL);
  lu_consider_symbols(compiler, &guess, checker->function, LU_CONSTANT_SYMBOL);
  if (!guess.best && lu_named_unit(compiler, name)) {
    lu_error(compiler, use->place,
             "unknown name '%s'; as a unit it must follow a number, and a unit has no spaces "
             "inside, as in '9.81 m/s^2'",
             name);
  }
  lu_error(compiler, use->place, "unknown name '%s'%s", name, lu_suggestion(compiler, &guess));
}

static const lu_type *check_name(lu_checker *checker, lu_expression *use) {
  lu_variable *variable = local_named(checker, use->name);
  if (!variable) {
    lu_symbol *symbol = lu_look_up(checker->compiler, checker->function, use->name->text, LU_READ);
    if (!symbol) {
      refuse_name(checker, use);
    }
    return check_global(checker, use, symbol);
  }
  if (!variable->type) {
    lu_abandon(checker->compiler);
  }
  if (checker->is_in_offset && variable->role == LU_COUNTER) {
    variable->picks_neighbours = true;
  } else if (checker->is_in_offset) {
    lu_add_effects(checker, LU_PICKS_NEIGHBOURS);
  }
  use->variable = variable;
  return variable->type;
}

// The text of `a.b.c` if it could be a name with a namespace, or else NULL.
static const char *dotted_text(const lu_checker *checker, const lu_expression *expression,
                               int room) {
  if (expression->kind == LU_NAME) {
    return local_named(checker, expression->name) ? NULL : expression->name->text;
  }
  if (expression->kind != LU_MEMBER || room < 0) {
    return NULL;
  }
  const char *name = expression->name->text;
  const char *space = dotted_text(checker, expression->operands[0], room - (int)strlen(name) - 1);
  if (!space) {
    return NULL;
  }
  lu_spend(checker->compiler, 4);
  return lu_format(checker->compiler->arena, "%s.%s", space, name);
}

int lu_member_part(const lu_expression *member, int index) {
  const lu_type *whole = member->operands[0]->type;
  const char *name = member->name->text;
  if (whole->shape == LU_STRUCT) {
    return lu_find_field(whole, name)->offset + index;
  }
  return (int)(strchr(components, name[index]) - components);
}

static const lu_type *check_field(lu_checker *checker, const lu_expression *member,
                                  const lu_type *whole) {
  const lu_field *field = lu_find_field(whole, member->name->text);
  if (field) {
    return field->type;
  }
  lu_guess guess = {.written = member->name->text};
  for (int i = 0; i < whole->field_count; i++) {
    lu_consider(&guess, whole->fields[i].name);
  }
  const lu_symbol *object = member->operands[0]->symbol;
  lu_error(checker->compiler, member->place, "'%s' has no field '%s'%s",
           object ? object->short_name : type_name(checker, whole), guess.written,
           lu_suggestion(checker->compiler, &guess));
}

static const lu_type *check_components(lu_checker *checker, const lu_expression *member,
                                       const lu_type *whole) {
  const char *name = member->name->text;
  if (whole->shape == LU_MATRIX) {
    lu_error(checker->compiler, member->place, "a matrix has no '%s'; write m[row][column]", name);
  }
  const char *own = lu_format(checker->compiler->arena, "%.*s", whole->rows, components);
  size_t count = strlen(name);
  if (count > 4 || strspn(name, own) < count) {
    lu_error(checker->compiler, member->place, "%s has no component '%s'; it has only '%s'",
             type_name(checker, whole), name, own);
  }
  return lu_array_type(checker->compiler, whole->scalar, (int)count, 1, whole->unit);
}

static const lu_type *check_member(lu_checker *checker, lu_expression *member) {
  const char *dotted = dotted_text(checker, member, LU_MAX_NAME_LENGTH);
  lu_symbol *symbol =
      dotted ? lu_look_up(checker->compiler, checker->function, dotted, LU_READ) : NULL;
  if (symbol) {
    return check_global(checker, member, symbol);
  }
  const lu_type *whole = lu_check(checker, member->operands[0]);
  member->is_on_sites = member->operands[0]->is_on_sites;
  return (whole->shape == LU_STRUCT ? check_field : check_components)(checker, member, whole);
}

static void check_offsets(lu_checker *checker, lu_expression *index) {
  const lu_expression *root = index->operands[0];
  while (!root->symbol) {
    root = root->operands[0];
  }
  int rank = root->symbol->object.rank;
  if (index->operand_count - 1 != rank) {
    static const char *const advice[] = {
        [LU_VECTOR] = "; for a component, write '.x'",
        [LU_MATRIX] = "; for an element, first give the matrix a name with 'let' or 'var'",
    };
    lu_shape shape = index->operands[0]->type->shape;
    lu_error(checker->compiler, index->place,
             "'%s' has rank %d, so a neighbour takes %d offset%s, but this has %d%s",
             root->symbol->short_name, rank, rank, rank == 1 ? "" : "s", index->operand_count - 1,
             shape == LU_VECTOR || shape == LU_MATRIX ? advice[shape] : "");
  }
  bool was_in_offset = checker->is_in_offset;
  checker->is_in_offset = true;
  for (int i = 1; i < index->operand_count; i++) {
    lu_check_as(checker, index->operands[i], lu_scalar_type(checker->compiler, LU_INT, NULL),
                "an offset");
  }
  checker->is_in_offset = was_in_offset;
}

static const lu_type *check_index(lu_checker *checker, lu_expression *index) {
  lu_compiler *compiler = checker->compiler;
  const lu_type *type = lu_check(checker, index->operands[0]);
  if (index->operands[0]->is_on_sites) {
    check_offsets(checker, index);
    return type;
  }
  for (int i = 1; i < index->operand_count; i++) {
    lu_expression *position = index->operands[i];
    if (type->shape != LU_VECTOR && type->shape != LU_MATRIX) {
      lu_error(compiler, index->place,
               "%s takes no index; only vectors, matrices and a lattice's fields do",
               type_name(checker, type));
    }
    lu_check_as(checker, position, lu_scalar_type(compiler, LU_INT, NULL), "an index");
    if (position->kind == LU_LITERAL && (position->number < 0 || position->number >= type->rows)) {
      lu_error(compiler, position->place, "the index %.0f is outside 0 to %d", position->number,
               type->rows - 1);
    }
    type = lu_array_type(compiler, type->scalar, type->columns, 1, type->unit);
  }
  return type;
}

const lu_type *lu_check_number(lu_checker *checker, lu_expression *expression, const char *user) {
  const lu_type *type = lu_check(checker, expression);
  if (type->shape == LU_STRUCT || type->scalar == LU_BOOL) {
    lu_error(checker->compiler, lu_start_of(expression), "'%s' takes numbers, but this is %s", user,
             type_name(checker, type));
  }
  return type;
}

static bool is_bool(const lu_type *type) {
  return type->shape != LU_STRUCT && type->scalar == LU_BOOL;
}

static const lu_type *check_bool(lu_checker *checker, lu_expression *expression, const char *user) {
  const lu_type *type = lu_check(checker, expression);
  if (!is_bool(type)) {
    lu_error(checker->compiler, lu_start_of(expression), "'%s' takes bools, but this is %s", user,
             type_name(checker, type));
  }
  return type;
}

static _Noreturn void refuse_shapes(lu_checker *checker, const lu_expression *binary) {
  lu_error(checker->compiler, binary->place, "'%s' cannot take %s and %s",
           lu_operator_text(binary->operation), type_name(checker, binary->operands[0]->type),
           type_name(checker, binary->operands[1]->type));
}

// Two operands go component by component if their shapes are equal or one is a scalar.
static const lu_type *common_shape(lu_checker *checker, const lu_expression *binary) {
  const lu_type *a = binary->operands[0]->type;
  const lu_type *b = binary->operands[1]->type;
  if (a->shape != LU_SCALAR && b->shape != LU_SCALAR && !lu_same_shape(a, b)) {
    refuse_shapes(checker, binary);
  }
  return a->shape == LU_SCALAR ? b : a;
}

bool lu_is_matrix_product(const lu_expression *binary) {
  lu_shape a = binary->operands[0]->type->shape;
  lu_shape b = binary->operands[1]->type->shape;
  return binary->operation == LU_TIMES && a != LU_SCALAR && b != LU_SCALAR &&
         (a == LU_MATRIX || b == LU_MATRIX);
}

// A vector on the left of a matrix is a row, and on the right a column.
static const lu_type *matrix_product_shape(lu_checker *checker, const lu_expression *binary) {
  const lu_type *a = binary->operands[0]->type;
  const lu_type *b = binary->operands[1]->type;
  if ((a->shape == LU_MATRIX ? a->columns : a->rows) != b->rows) {
    refuse_shapes(checker, binary);
  }
  return a->shape == LU_MATRIX
             ? lu_array_type(checker->compiler, LU_FLOAT, a->rows, b->columns, NULL)
             : lu_array_type(checker->compiler, LU_FLOAT, b->columns, 1, NULL);
}

static const lu_type *check_product(lu_checker *checker, lu_expression *binary) {
  lu_compiler *compiler = checker->compiler;
  const lu_type *a = binary->operands[0]->type;
  const lu_type *b = binary->operands[1]->type;
  bool is_times = binary->operation == LU_TIMES;
  if (!is_times && b->shape == LU_MATRIX) {
    lu_error(compiler, binary->place, "cannot divide by a matrix; multiply by its inverse()");
  }
  bool are_ints = a->scalar == LU_INT && b->scalar == LU_INT;
  if (!are_ints && binary->operation == LU_MODULO) {
    lu_error(compiler, binary->place, "'%%' takes ints; for floats, write mod(a, b)");
  }
  if (!are_ints) {
    lu_promote(checker, binary->operands[0]);
    lu_promote(checker, binary->operands[1]);
  }
  const lu_type *shape =
      (lu_is_matrix_product(binary) ? matrix_product_shape : common_shape)(checker, binary);
  compiler->here = binary->place;
  const lu_unit *unit = (is_times ? lu_unit_product : lu_unit_quotient)(compiler, a->unit, b->unit);
  const lu_type *type =
      lu_array_type(compiler, are_ints ? LU_INT : LU_FLOAT, shape->rows, shape->columns, unit);
  bool is_open_zero = checker->has_open_zeros && (a->is_zero || (is_times && b->is_zero));
  return is_open_zero && type->shape == LU_SCALAR ? as_zero(checker, type) : type;
}

static const lu_type *check_sum(lu_checker *checker, lu_expression *binary) {
  lu_expression *a = binary->operands[0];
  lu_expression *b = binary->operands[1];
  const lu_type *shape = common_shape(checker, binary);
  const char *verb = binary->operation == LU_PLUS ? "add" : "subtract";
  const lu_type *element = lu_match_units(checker, binary->place, verb, a, b);
  return a->type->is_zero && b->type->is_zero ? as_zero(checker, element)
                                              : lu_reshape(checker->compiler, element, shape);
}

static const lu_type *check_comparison(lu_checker *checker, lu_expression *binary) {
  lu_expression *a = binary->operands[0];
  lu_expression *b = binary->operands[1];
  lu_check(checker, a);
  lu_check(checker, b);
  bool is_equality = binary->operation == LU_EQUAL || binary->operation == LU_NOT_EQUAL;
  if (a->type->shape == LU_STRUCT || b->type->shape == LU_STRUCT ||
      is_bool(a->type) != is_bool(b->type) || (is_bool(a->type) && !is_equality)) {
    refuse_shapes(checker, binary);
  }
  const lu_type *shape = common_shape(checker, binary);
  if (!is_bool(a->type)) {
    lu_match_units(checker, binary->place, "compare", a, b);
  }
  return lu_array_type(checker->compiler, LU_BOOL, shape->rows, shape->columns, NULL);
}

static const lu_type *check_binary(lu_checker *checker, lu_expression *binary) {
  lu_operator operation = binary->operation;
  const char *text = lu_operator_text(operation);
  if (operation == LU_OR || operation == LU_AND) {
    check_bool(checker, binary->operands[0], text);
    check_bool(checker, binary->operands[1], text);
    return common_shape(checker, binary);
  }
  if (operation < LU_PLUS) {
    return check_comparison(checker, binary);
  }
  lu_check_number(checker, binary->operands[0], text);
  lu_check_number(checker, binary->operands[1], text);
  return (operation < LU_TIMES ? check_sum : check_product)(checker, binary);
}

static const lu_type *check_choice(lu_checker *checker, lu_expression *choice) {
  lu_compiler *compiler = checker->compiler;
  lu_check_as(checker, choice->operands[0], lu_scalar_type(compiler, LU_BOOL, NULL), "a condition");
  lu_expression *yes = choice->operands[1];
  lu_expression *no = choice->operands[2];
  const lu_type *type = lu_check(checker, yes);
  const lu_type *other = lu_check(checker, no);
  if (type->shape != LU_STRUCT && other->shape != LU_STRUCT && !is_bool(type) && !is_bool(other)) {
    const lu_type *element = lu_match_units(checker, choice->place, "choose between", yes, no);
    type = lu_reshape(compiler, element, type->is_zero ? other : type);
  }
  lu_convert(checker, yes, type, "this side of the choice");
  lu_convert(checker, no, type, "this side of the choice");
  return type;
}

static const lu_type *type_of(lu_checker *checker, lu_expression *expression) {
  switch (expression->kind) {
  case LU_LITERAL:
    return check_literal(checker, expression);
  case LU_NAME:
    return check_name(checker, expression);
  case LU_MEMBER:
    return check_member(checker, expression);
  case LU_INDEX:
    return check_index(checker, expression);
  case LU_UNARY:
    return (expression->operation == LU_NOT ? check_bool : lu_check_number)(
        checker, expression->operands[0], lu_operator_text(expression->operation));
  case LU_BINARY:
    return check_binary(checker, expression);
  case LU_CHOICE:
    return check_choice(checker, expression);
  case LU_CALL:
    return lu_check_call(checker, expression);
  case LU_CONSTRUCT:
    break;
  }
  if (!expression->written.type) {
    lu_error(checker->compiler, expression->place,
             "nothing here says what type these braces make; write the type, as in "
             "'vector<float, 3>(x, y, z)'");
  }
  return lu_check_construction(checker, expression, lu_check_type(checker, &expression->written));
}

const lu_type *lu_check(lu_checker *checker, lu_expression *expression) {
  lu_enter(checker->compiler, expression->place);
  checker->function->inlined_size++;
  expression->wanted = NULL;
  expression->type = type_of(checker, expression);
  if (expression->type->shape == LU_VOID) {
    lu_error(checker->compiler, expression->place, "'%s' is void, so it gives no value",
             expression->name->text);
  }
  lu_leave(checker->compiler);
  return expression->type;
}
