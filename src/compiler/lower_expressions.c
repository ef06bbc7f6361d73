// From expressions to nodes. Multiply-adds are fused here, by how the text is written, so that no
// amount of inlining or fusing of statements can change a result.
#include "compiler/intrinsics.h"
#include "compiler/lowering.h"

#include <math.h>
#include <string.h>

static const lu_type *final_type(const lu_expression *expression) {
  return expression->wanted ? expression->wanted : expression->type;
}

// Saturates, and gives 0 for NaN, where C leaves both undefined.
static lu_ref float_to_int(lu_graph *graph, lu_ref x) {
  lu_ref zero = lu_float(graph, 0);
  lu_ref is_high = lu_op2(graph, LU_OP_LESS_EQUAL, lu_float(graph, -(double)INT32_MIN), x);
  lu_ref is_low = lu_op2(graph, LU_OP_LESS_EQUAL, x, lu_float(graph, INT32_MIN));
  lu_ref fits =
      lu_op2(graph, LU_OP_LESS, lu_op1(graph, LU_OP_ABS, x), lu_float(graph, -(double)INT32_MIN));
  lu_ref result = lu_op1(graph, LU_OP_TO_INT, lu_op3(graph, LU_OP_SELECT, fits, x, zero));
  result = lu_op3(graph, LU_OP_SELECT, is_high, lu_constant(graph, LU_INT, INT32_MAX), result);
  return lu_op3(graph, LU_OP_SELECT, is_low, lu_constant(graph, LU_INT, INT32_MIN), result);
}

static lu_ref convert_scalar(lu_graph *graph, lu_ref value, lu_scalar to, double factor) {
  lu_scalar from = graph->nodes[value].type;
  if (from == LU_BOOL && to != LU_BOOL) {
    return lu_op3(graph, LU_OP_SELECT, value, lu_constant(graph, to, 1), lu_constant(graph, to, 0));
  }
  if (from == LU_INT && to == LU_FLOAT) {
    value = lu_op1(graph, LU_OP_TO_FLOAT, value);
  }
  if (factor != 1) {
    value = lu_op2(graph, LU_OP_MULTIPLY, value, lu_float(graph, factor));
  }
  return from == LU_FLOAT && to == LU_INT ? float_to_int(graph, value) : value;
}

static lu_factor factor_between(lu_lowering *lowering, const lu_type *from, const lu_type *to) {
  if (from->is_zero || from->unit == to->unit) {
    return (lu_factor){1, 1};
  }
  lu_factor factor = lu_conversion(lowering->compiler, from->unit, to->unit);
  double ratio = factor.numerator / factor.denominator;
  if (lowering->graph->precision == LU_SINGLE ? !isnormal((float)ratio) : !isnormal(ratio)) {
    lu_arena *arena = lowering->compiler->arena;
    lu_refuse(lowering, lowering->compiler->here,
              lu_format(arena, "the factor from '%s' to '%s' is beyond the range of a float",
                        lu_unit_name(arena, from->unit), lu_unit_name(arena, to->unit)));
  }
  return factor;
}

static void convert(lu_lowering *lowering, const lu_ref *value, const lu_type *from,
                    const lu_type *to, lu_ref *result) {
  if (to->shape == LU_STRUCT) {
    for (int i = 0; i < to->field_count; i++) {
      int offset = to->fields[i].offset;
      convert(lowering, value + offset, from->fields[i].type, to->fields[i].type, result + offset);
    }
    return;
  }
  lu_factor factor = factor_between(lowering, from, to);
  for (int i = 0; i < to->size; i++) {
    result[i] = convert_scalar(lowering->graph, value[i % from->size], to->scalar,
                               factor.numerator / factor.denominator);
  }
}

const lu_expression *lu_holder_of(const lu_expression *part, int *offset) {
  *offset = 0;
  while (part->kind == LU_MEMBER && !part->symbol && part->operands[0]->type->shape == LU_STRUCT) {
    *offset += lu_member_part(part, 0);
    part = part->operands[0];
  }
  return part->variable || (part->symbol && part->symbol->kind == LU_OBJECT_SYMBOL) ? part : NULL;
}

static const lu_ref *read_slots(lu_lowering *lowering, int first, int count) {
  lu_ref *value = lu_copy_value(lowering, lowering->written + first, count);
  for (int i = 0; i < count; i++) {
    if (!value[i]) {
      lu_slot slot = lowering->compiler->module.slots[first + i];
      value[i] = lu_input(lowering->graph, slot.type, first + i, slot.lattice);
    }
  }
  return value;
}

static const lu_ref *lower_member(lu_lowering *lowering, const lu_expression *member) {
  const lu_ref *whole = lu_lower(lowering, member->operands[0]);
  lu_ref *value = lu_new_value(lowering, member->type->size);
  for (int i = 0; i < member->type->size; i++) {
    value[i] = whole[lu_member_part(member, i)];
  }
  return value;
}

// Only the field that is named is read, so its cost does not grow with its struct.
static const lu_ref *lower_named(lu_lowering *lowering, const lu_expression *named) {
  int offset = 0;
  const lu_expression *holder = lu_holder_of(named, &offset);
  if (!holder) {
    return named->symbol ? lu_lower(lowering, named->symbol->value) : lower_member(lowering, named);
  }
  return holder->variable
             ? lowering->frame->variables + holder->variable->offset + offset
             : read_slots(lowering, holder->symbol->object.first_slot + offset, named->type->size);
}

static const lu_ref *lower_neighbour(lu_lowering *lowering, const lu_expression *index) {
  lu_graph *graph = lowering->graph;
  lu_node neighbour = {.op = LU_OP_NEIGHBOUR};
  for (int i = 1; i < index->operand_count; i++) {
    lu_ref offset = *lu_lower(lowering, index->operands[i]);
    lu_place place = lu_start_of(index->operands[i]);
    if (!lu_is_constant(graph, offset)) {
      lu_refuse(lowering, place, "a neighbour's offset must be a constant");
    }
    if (fabs(graph->nodes[offset].number) > LU_MAX_OFFSET) {
      lu_refuse(lowering, place,
                lu_format(graph->arena, "this offset is beyond the limit of %d", LU_MAX_OFFSET));
    }
    neighbour.offset[i - 1] = (int16_t)graph->nodes[offset].number;
  }
  lu_ref *value =
      lu_copy_value(lowering, lu_lower(lowering, index->operands[0]), index->type->size);
  for (int i = 0; i < index->type->size; i++) {
    neighbour.operands[0] = value[i];
    value[i] = lu_add_node(graph, neighbour);
  }
  return value;
}

const lu_ref *lu_lower_picks(lu_lowering *lowering, const lu_expression *index) {
  lu_graph *graph = lowering->graph;
  const lu_type *whole = index->operands[0]->type;
  int count = whole->size / index->type->size;
  lu_ref *picks = lu_new_value(lowering, count);
  for (int axis = 0; axis < index->operand_count - 1; axis++) {
    const lu_expression *written = index->operands[axis + 1];
    lu_ref position = *lu_lower(lowering, written);
    int length = axis ? whole->columns : whole->rows;
    double number = graph->nodes[position].number;
    if (lu_is_constant(graph, position) && (number < 0 || number >= length)) {
      lu_refuse(lowering, lu_start_of(written),
                lu_format(graph->arena, "the index %.0f is outside 0 to %d", number, length - 1));
    }
    for (int i = 0; i < count; i++) {
      int own = axis ? i % length : i / (count / length);
      lu_ref matches = lu_op2(graph, LU_OP_EQUAL, position, lu_constant(graph, LU_INT, own));
      picks[i] = axis ? lu_op2(graph, LU_OP_AND, picks[i], matches) : matches;
    }
  }
  return picks;
}

// An index that turns out to be out of range gives NaN, or 0 or false.
static const lu_ref *lower_element(lu_lowering *lowering, const lu_expression *index) {
  const lu_type *type = index->type;
  const lu_ref *whole = lu_lower(lowering, index->operands[0]);
  const lu_ref *picks = lu_lower_picks(lowering, index);
  lu_ref *value = lu_new_value(lowering, type->size);
  for (int i = 0; i < type->size; i++) {
    value[i] = lu_constant(lowering->graph, type->scalar, type->scalar == LU_FLOAT ? NAN : 0);
  }
  for (int i = 0; i < index->operands[0]->type->size; i++) {
    lu_ref *part = &value[i % type->size];
    *part = lu_op3(lowering->graph, LU_OP_SELECT, picks[i / type->size], whole[i], *part);
  }
  return value;
}

static const lu_ref *lower_unary(lu_lowering *lowering, const lu_expression *unary) {
  lu_ref *value =
      lu_copy_value(lowering, lu_lower(lowering, unary->operands[0]), unary->type->size);
  for (int i = 0; i < unary->type->size; i++) {
    value[i] =
        lu_op1(lowering->graph, unary->operation == LU_NOT ? LU_OP_NOT : LU_OP_NEGATE, value[i]);
  }
  return value;
}

// An operand with a scalar repeated to fill `size`.
static const lu_ref *lower_filled(lu_lowering *lowering, const lu_expression *operand, int size) {
  const lu_ref *value = lu_lower(lowering, operand);
  if (final_type(operand)->size == size) {
    return value;
  }
  lu_ref *filled = lu_new_value(lowering, size);
  for (int i = 0; i < size; i++) {
    filled[i] = *value;
  }
  return filled;
}

lu_ref lu_sum_of_products(lu_graph *graph, const lu_ref *a, const lu_ref *b, int stride,
                          int count) {
  lu_ref sum = lu_op2(graph, LU_OP_MULTIPLY, *a, *b);
  for (int i = 1; i < count; i++) {
    b += stride;
    sum = graph->nodes[sum].type == LU_FLOAT
              ? lu_op3(graph, LU_OP_FMA, a[i], *b, sum)
              : lu_op2(graph, LU_OP_ADD, lu_op2(graph, LU_OP_MULTIPLY, a[i], *b), sum);
  }
  return sum;
}

static const lu_ref *lower_matrix_product(lu_lowering *lowering, const lu_expression *product) {
  const lu_ref *a = lu_lower(lowering, product->operands[0]);
  const lu_ref *b = lu_lower(lowering, product->operands[1]);
  const lu_type *right = product->operands[1]->type;
  lu_ref *value = lu_new_value(lowering, product->type->size);
  for (int i = 0; i < product->type->size; i++) {
    int row_start = i / right->columns * right->rows;
    value[i] = lu_sum_of_products(lowering->graph, a + row_start, b + i % right->columns,
                                  right->columns, right->rows);
  }
  return value;
}

static bool is_fusable_product(lu_lowering *lowering, const lu_expression *term) {
  if (term->kind != LU_BINARY || term->operation != LU_TIMES || term->type->scalar != LU_FLOAT ||
      lu_is_matrix_product(term)) {
    return false;
  }
  lu_factor factor = factor_between(lowering, term->type, final_type(term));
  return factor.numerator == factor.denominator;
}

static const lu_ref *lower_fused_sum(lu_lowering *lowering, const lu_expression *sum, int side) {
  lu_graph *graph = lowering->graph;
  int size = sum->type->size;
  const lu_expression *product = sum->operands[side];
  const lu_ref *addend = lower_filled(lowering, sum->operands[1 - side], size);
  const lu_ref *a = lower_filled(lowering, product->operands[0], size);
  const lu_ref *b = lower_filled(lowering, product->operands[1], size);
  lu_ref *value = lu_new_value(lowering, size);
  for (int i = 0; i < size; i++) {
    lu_ref terms[2];
    terms[side] = a[i];
    terms[1 - side] = addend[i];
    if (sum->operation == LU_MINUS) {
      terms[1] = lu_op1(graph, LU_OP_NEGATE, terms[1]);
    }
    value[i] = lu_op3(graph, LU_OP_FMA, terms[side], b[i], terms[1 - side]);
  }
  return value;
}

static lu_ref are_equal(lu_graph *graph, lu_ref a, lu_ref b) {
  return graph->nodes[a].type == LU_BOOL ? lu_op1(graph, LU_OP_NOT, lu_op2(graph, LU_OP_XOR, a, b))
                                         : lu_op2(graph, LU_OP_EQUAL, a, b);
}

static lu_ref operate(lu_graph *graph, lu_operator operation, lu_ref left, lu_ref right) {
  static const lu_op ops[] = {
      [LU_OR] = LU_OP_OR,
      [LU_AND] = LU_OP_AND,
      [LU_LESS] = LU_OP_LESS,
      [LU_LESS_EQUAL] = LU_OP_LESS_EQUAL,
      [LU_GREATER] = LU_OP_LESS,
      [LU_GREATER_EQUAL] = LU_OP_LESS_EQUAL,
      [LU_PLUS] = LU_OP_ADD,
      [LU_MINUS] = LU_OP_SUBTRACT,
      [LU_TIMES] = LU_OP_MULTIPLY,
      [LU_OVER] = LU_OP_DIVIDE,
      [LU_MODULO] = LU_OP_REMAINDER,
  };
  switch (operation) {
  case LU_EQUAL:
    return are_equal(graph, left, right);
  case LU_NOT_EQUAL:
    return lu_op1(graph, LU_OP_NOT, are_equal(graph, left, right));
  case LU_GREATER:
  case LU_GREATER_EQUAL:
    return lu_op2(graph, ops[operation], right, left);
  default:
    return lu_op2(graph, ops[operation], left, right);
  }
}

static const lu_ref *lower_binary(lu_lowering *lowering, const lu_expression *binary) {
  lu_operator operation = binary->operation;
  if (lu_is_matrix_product(binary)) {
    return lower_matrix_product(lowering, binary);
  }
  for (int side = 1; side >= 0 && (operation == LU_PLUS || operation == LU_MINUS); side--) {
    if (is_fusable_product(lowering, binary->operands[side])) {
      return lower_fused_sum(lowering, binary, side);
    }
  }
  int size = binary->type->size;
  const lu_ref *a = lower_filled(lowering, binary->operands[0], size);
  // As in C, `i < 3 && v[i] > 0` does not look at v[3].
  if ((operation == LU_AND || operation == LU_OR) && size == 1 &&
      *a == lu_constant(lowering->graph, LU_BOOL, operation == LU_OR)) {
    return a;
  }
  const lu_ref *b = lower_filled(lowering, binary->operands[1], size);
  lu_ref *value = lu_new_value(lowering, size);
  for (int i = 0; i < size; i++) {
    value[i] = operate(lowering->graph, operation, a[i], b[i]);
  }
  return value;
}

static const lu_ref *lower_choice(lu_lowering *lowering, const lu_expression *choice) {
  lu_graph *graph = lowering->graph;
  lu_ref condition = *lu_lower(lowering, choice->operands[0]);
  if (lu_is_constant(graph, condition)) {
    return lu_lower(lowering, choice->operands[graph->nodes[condition].number != 0 ? 1 : 2]);
  }
  const lu_ref *yes = lu_lower(lowering, choice->operands[1]);
  const lu_ref *no = lu_lower(lowering, choice->operands[2]);
  lu_ref *value = lu_new_value(lowering, choice->type->size);
  for (int i = 0; i < choice->type->size; i++) {
    value[i] = lu_op3(graph, LU_OP_SELECT, condition, yes[i], no[i]);
  }
  return value;
}

// The arguments end to end, which is also what a construction makes of them.
static const lu_ref *lower_arguments(lu_lowering *lowering, const lu_expression *call, int size) {
  if (call->operand_count == 1) {
    return lower_filled(lowering, call->arguments[0], size);
  }
  lu_ref *value = lu_new_value(lowering, size);
  lu_ref *next = value;
  for (int i = 0; i < call->operand_count; i++) {
    int part_size = final_type(call->arguments[i])->size;
    memcpy(next, lu_lower(lowering, call->arguments[i]), (size_t)part_size * sizeof *next);
    next += part_size;
  }
  return value;
}

static const lu_ref *lower_by_component(lu_lowering *lowering, const lu_expression *call) {
  int size = call->type->size;
  const lu_ref **arguments = LU_NEW(lowering->compiler->arena, const lu_ref *, call->operand_count);
  for (int j = 0; j < call->operand_count; j++) {
    arguments[j] = lower_filled(lowering, call->arguments[j], size);
  }
  lu_ref *value = lu_new_value(lowering, size);
  lu_ref *scalars = lu_new_value(lowering, call->operand_count);
  for (int i = 0; i < size; i++) {
    for (int j = 0; j < call->operand_count; j++) {
      scalars[j] = arguments[j][i];
    }
    value[i] = *lu_lower_function(lowering, call->symbol, call->place, scalars);
  }
  return value;
}

static const lu_ref *lower_call(lu_lowering *lowering, const lu_expression *call) {
  const lu_symbol *callee = call->symbol;
  if (!callee) {
    return call->intrinsic->lower(lowering, call);
  }
  if (callee->kind == LU_STRUCT_SYMBOL) {
    return lower_arguments(lowering, call, call->type->size);
  }
  if (call->type->size != callee->function.result->size) {
    return lower_by_component(lowering, call);
  }
  const lu_ref *arguments = lower_arguments(lowering, call, callee->function.input_size);
  return lu_lower_function(lowering, callee, call->place, arguments);
}

static const lu_ref *value_of(lu_lowering *lowering, const lu_expression *expression) {
  switch (expression->kind) {
  case LU_LITERAL: {
    lu_ref literal = lu_constant(lowering->graph, expression->type->scalar, expression->number);
    return lu_copy_value(lowering, &literal, 1);
  }
  case LU_NAME:
  case LU_MEMBER:
    return lower_named(lowering, expression);
  case LU_INDEX:
    return (expression->operands[0]->is_on_sites ? lower_neighbour : lower_element)(lowering,
                                                                                    expression);
  case LU_UNARY:
    return lower_unary(lowering, expression);
  case LU_BINARY:
    return lower_binary(lowering, expression);
  case LU_CHOICE:
    return lower_choice(lowering, expression);
  case LU_CALL:
    return lower_call(lowering, expression);
  case LU_CONSTRUCT:
    break;
  }
  return lower_arguments(lowering, expression, expression->type->size);
}

const lu_ref *lu_lower_unconverted(lu_lowering *lowering, const lu_expression *expression) {
  lu_compiler *compiler = lowering->compiler;
  lu_enter(compiler, expression->place);
  const lu_ref *value = value_of(lowering, expression);
  lu_spend(compiler, expression->type->size);
  lu_lattice_of_value(lowering, expression->place, value, expression->type->size);
  if (lowering->graph->count > LU_MAX_NODES) {
    lu_refuse(lowering, expression->place,
              lu_format(compiler->arena,
                        "too large: with calls inlined and loops unrolled, this passes the limit "
                        "of %d operations",
                        LU_MAX_NODES));
  }
  lu_leave(compiler);
  compiler->here = expression->place;
  return value;
}

const lu_ref *lu_lower(lu_lowering *lowering, const lu_expression *expression) {
  const lu_ref *value = lu_lower_unconverted(lowering, expression);
  const lu_type *from = expression->type;
  const lu_type *to = final_type(expression);
  if (to == from) {
    return value;
  }
  lu_ref *converted = lu_new_value(lowering, to->size);
  if (expression->kind == LU_LITERAL && from->unit && to->scalar == LU_FLOAT) {
    // Converted before it is rounded.
    lu_factor factor = factor_between(lowering, from, to);
    *converted =
        lu_float(lowering->graph, expression->number * factor.numerator / factor.denominator);
  } else {
    convert(lowering, value, from, to, converted);
  }
  return converted;
}
