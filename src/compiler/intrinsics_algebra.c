// The built-ins for vectors and matrices of any size, powers and derivatives.
#include "compiler/intrinsics.h"

#include <math.h>

// Higher powers go through the general function, which rounds less often.
enum {
  MAX_MULTIPLIED_POWER = 8
};

static _Noreturn void refuse_argument(lu_checker *checker, const lu_expression *call, int index,
                                      const char *wanted) {
  const lu_expression *argument = call->operands[index];
  lu_error(checker->compiler, lu_start_of(argument), "'%s' takes %s, but this is %s",
           call->intrinsic->name, wanted, lu_type_name(checker->compiler->arena, argument->type));
}

static const lu_type *float_argument(lu_checker *checker, lu_expression *call, int index) {
  lu_check_number(checker, call->operands[index], call->intrinsic->name);
  checker->compiler->here = call->place;
  return lu_promote(checker, call->operands[index]);
}

static const lu_type *vector_argument(lu_checker *checker, lu_expression *call, int index) {
  const lu_type *type = float_argument(checker, call, index);
  if (type->shape != LU_VECTOR) {
    refuse_argument(checker, call, index, "a vector");
  }
  return type;
}

static const lu_type *square_argument(lu_checker *checker, lu_expression *call) {
  const lu_type *type = float_argument(checker, call, 0);
  if (type->shape != LU_MATRIX || type->rows != type->columns) {
    refuse_argument(checker, call, 0, "a square matrix");
  }
  return type;
}

static const lu_ref *scalar_value(lu_lowering *lowering, lu_ref scalar) {
  return lu_copy_value(lowering, &scalar, 1);
}

static const lu_type *check_dot(lu_checker *checker, lu_expression *call) {
  const lu_type *a = vector_argument(checker, call, 0);
  const lu_type *b = vector_argument(checker, call, 1);
  if (a->rows != b->rows) {
    refuse_argument(checker, call, 1,
                    lu_format(checker->compiler->arena, "a second vector of size %d", a->rows));
  }
  return lu_scalar_type(checker->compiler, LU_FLOAT,
                        lu_unit_product(checker->compiler, a->unit, b->unit));
}

static const lu_ref *lower_dot(lu_lowering *lowering, const lu_expression *call) {
  const lu_ref *a = lu_lower(lowering, call->operands[0]);
  const lu_ref *b = lu_lower(lowering, call->operands[1]);
  return scalar_value(lowering,
                      lu_sum_of_products(lowering->graph, a, b, 1, call->operands[0]->type->size));
}

static lu_ref length_of(lu_graph *graph, const lu_ref *vector, int size) {
  return lu_op1(graph, LU_OP_SQRT, lu_sum_of_products(graph, vector, vector, 1, size));
}

static const lu_type *check_length(lu_checker *checker, lu_expression *call) {
  return lu_scalar_type(checker->compiler, LU_FLOAT, vector_argument(checker, call, 0)->unit);
}

static const lu_ref *lower_length(lu_lowering *lowering, const lu_expression *call) {
  const lu_ref *vector = lu_lower(lowering, call->operands[0]);
  return scalar_value(lowering, length_of(lowering->graph, vector, call->operands[0]->type->size));
}

static const lu_type *check_normalize(lu_checker *checker, lu_expression *call) {
  return lu_array_type(checker->compiler, LU_FLOAT, vector_argument(checker, call, 0)->rows, 1,
                       NULL);
}

static void divide_all(lu_graph *graph, lu_ref *value, int size, lu_ref divisor) {
  lu_ref factor = lu_op2(graph, LU_OP_DIVIDE, lu_float(graph, 1), divisor);
  for (int i = 0; i < size; i++) {
    value[i] = lu_op2(graph, LU_OP_MULTIPLY, value[i], factor);
  }
}

static const lu_ref *lower_normalize(lu_lowering *lowering, const lu_expression *call) {
  int size = call->type->size;
  lu_ref *vector = lu_copy_value(lowering, lu_lower(lowering, call->operands[0]), size);
  divide_all(lowering->graph, vector, size, length_of(lowering->graph, vector, size));
  return vector;
}

static const lu_type *check_outer(lu_checker *checker, lu_expression *call) {
  const lu_type *a = vector_argument(checker, call, 0);
  const lu_type *b = vector_argument(checker, call, 1);
  return lu_array_type(checker->compiler, LU_FLOAT, a->rows, b->rows,
                       lu_unit_product(checker->compiler, a->unit, b->unit));
}

static const lu_ref *lower_outer(lu_lowering *lowering, const lu_expression *call) {
  const lu_ref *a = lu_lower(lowering, call->operands[0]);
  const lu_ref *b = lu_lower(lowering, call->operands[1]);
  int columns = call->type->columns;
  lu_ref *matrix = lu_new_value(lowering, call->type->size);
  for (int i = 0; i < call->type->size; i++) {
    matrix[i] = lu_op2(lowering->graph, LU_OP_MULTIPLY, a[i / columns], b[i % columns]);
  }
  return matrix;
}

static const lu_type *check_transpose(lu_checker *checker, lu_expression *call) {
  const lu_type *type = lu_check(checker, call->operands[0]);
  if (type->shape != LU_MATRIX) {
    refuse_argument(checker, call, 0, "a matrix");
  }
  return lu_array_type(checker->compiler, type->scalar, type->columns, type->rows, type->unit);
}

static const lu_ref *lower_transpose(lu_lowering *lowering, const lu_expression *call) {
  const lu_ref *matrix = lu_lower(lowering, call->operands[0]);
  const lu_type *type = call->type;
  lu_ref *transposed = lu_new_value(lowering, type->size);
  for (int i = 0; i < type->size; i++) {
    transposed[i] = matrix[i % type->columns * type->rows + i / type->columns];
  }
  return transposed;
}

static const lu_type *check_trace(lu_checker *checker, lu_expression *call) {
  return lu_scalar_type(checker->compiler, LU_FLOAT, square_argument(checker, call)->unit);
}

static const lu_ref *lower_trace(lu_lowering *lowering, const lu_expression *call) {
  const lu_ref *matrix = lu_lower(lowering, call->operands[0]);
  const lu_type *type = call->operands[0]->type;
  lu_ref sum = matrix[0];
  for (int i = type->rows + 1; i < type->size; i += type->rows + 1) {
    sum = lu_op2(lowering->graph, LU_OP_ADD, sum, matrix[i]);
  }
  return scalar_value(lowering, sum);
}

static lu_ref determinant_of(lu_graph *graph, const lu_ref *matrix, int order);

static lu_ref cofactor(lu_graph *graph, const lu_ref *matrix, int order, int row, int column) {
  lu_ref rest[9] = {0};
  int count = 0;
  for (int i = 0; i < order * order; i++) {
    if (i / order != row && i % order != column) {
      rest[count++] = matrix[i];
    }
  }
  lu_ref minor = determinant_of(graph, rest, order - 1);
  return (row + column) % 2 ? lu_op1(graph, LU_OP_NEGATE, minor) : minor;
}

static lu_ref determinant_of(lu_graph *graph, const lu_ref *matrix, int order) {
  if (order == 1) {
    return matrix[0];
  }
  lu_ref cofactors[4];
  for (int column = 0; column < order; column++) {
    cofactors[column] = cofactor(graph, matrix, order, 0, column);
  }
  return lu_sum_of_products(graph, matrix, cofactors, 1, order);
}

static const lu_type *check_determinant(lu_checker *checker, lu_expression *call) {
  const lu_type *type = square_argument(checker, call);
  return lu_scalar_type(checker->compiler, LU_FLOAT,
                        lu_unit_power(checker->compiler, type->unit, type->rows));
}

static const lu_ref *lower_determinant(lu_lowering *lowering, const lu_expression *call) {
  const lu_ref *matrix = lu_lower(lowering, call->operands[0]);
  return scalar_value(lowering,
                      determinant_of(lowering->graph, matrix, call->operands[0]->type->rows));
}

static const lu_type *check_inverse(lu_checker *checker, lu_expression *call) {
  const lu_type *type = square_argument(checker, call);
  return lu_array_type(checker->compiler, LU_FLOAT, type->rows, type->rows,
                       lu_unit_power(checker->compiler, type->unit, -1));
}

static const lu_ref *lower_inverse(lu_lowering *lowering, const lu_expression *call) {
  lu_graph *graph = lowering->graph;
  const lu_ref *matrix = lu_lower(lowering, call->operands[0]);
  int order = call->type->rows;
  lu_ref *inverse = lu_new_value(lowering, call->type->size);
  for (int i = 0; i < call->type->size; i++) {
    inverse[i] = cofactor(graph, matrix, order, i % order, i / order);
  }
  divide_all(graph, inverse, call->type->size, determinant_of(graph, matrix, order));
  return inverse;
}

static const lu_type *check_any_or_all(lu_checker *checker, lu_expression *call) {
  const lu_type *type = lu_check(checker, call->operands[0]);
  if (type->shape == LU_STRUCT || type->scalar != LU_BOOL) {
    refuse_argument(checker, call, 0, "bools");
  }
  return lu_scalar_type(checker->compiler, LU_BOOL, NULL);
}

static const lu_ref *combine_bools(lu_lowering *lowering, const lu_expression *call, lu_op op) {
  const lu_ref *bools = lu_lower(lowering, call->operands[0]);
  lu_ref combined = bools[0];
  for (int i = 1; i < call->operands[0]->type->size; i++) {
    combined = lu_op2(lowering->graph, op, combined, bools[i]);
  }
  return scalar_value(lowering, combined);
}

static const lu_ref *lower_any(lu_lowering *lowering, const lu_expression *call) {
  return combine_bools(lowering, call, LU_OP_OR);
}

static const lu_ref *lower_all(lu_lowering *lowering, const lu_expression *call) {
  return combine_bools(lowering, call, LU_OP_AND);
}

// The value of a plain literal or of a fraction of two, or else NaN.
static double literal_exponent(const lu_expression *exponent) {
  if (exponent->kind == LU_BINARY && exponent->operation == LU_OVER) {
    return literal_exponent(exponent->operands[0]) / literal_exponent(exponent->operands[1]);
  }
  return exponent->kind == LU_LITERAL && !exponent->type->unit ? exponent->number : NAN;
}

static const lu_type *check_pow(lu_checker *checker, lu_expression *call) {
  lu_compiler *compiler = checker->compiler;
  const lu_type *base = float_argument(checker, call, 0);
  lu_check_as(checker, call->operands[1], lu_scalar_type(compiler, LU_FLOAT, NULL), "the exponent");
  if (base->shape == LU_MATRIX) {
    refuse_argument(checker, call, 0, "a scalar or a vector");
  }
  double exponent = literal_exponent(call->operands[1]);
  if (isnan(exponent) || lu_same_dimension(compiler, base->unit, NULL)) {
    base = lu_array_type(compiler, LU_FLOAT, base->rows, 1, NULL);
    lu_convert(checker, call->operands[0], base, "unless the exponent is a literal, the base");
    return base;
  }
  compiler->here = call->place;
  return lu_array_type(compiler, LU_FLOAT, base->rows, 1,
                       lu_unit_power(compiler, base->unit, exponent));
}

static lu_ref whole_power(lu_graph *graph, lu_ref base, int exponent) {
  if (exponent < 0) {
    return lu_op2(graph, LU_OP_DIVIDE, lu_float(graph, 1), whole_power(graph, base, -exponent));
  }
  if (exponent <= 1) {
    return exponent ? base : lu_float(graph, 1);
  }
  lu_ref half = whole_power(graph, base, exponent / 2);
  lu_ref square = lu_op2(graph, LU_OP_MULTIPLY, half, half);
  return exponent % 2 ? lu_op2(graph, LU_OP_MULTIPLY, square, base) : square;
}

static const lu_ref *lower_pow(lu_lowering *lowering, const lu_expression *call) {
  lu_graph *graph = lowering->graph;
  lu_ref *value = lu_copy_value(lowering, lu_lower(lowering, call->operands[0]), call->type->size);
  lu_ref exponent = *lu_lower(lowering, call->operands[1]);
  double literal = literal_exponent(call->operands[1]);
  bool multiplies = fabs(literal) <= MAX_MULTIPLIED_POWER && literal == floor(literal);
  for (int i = 0; i < call->type->size; i++) {
    value[i] = multiplies ? whole_power(graph, value[i], (int)literal)
                          : lu_op2(graph, LU_OP_POW, value[i], exponent);
  }
  return value;
}

static const lu_unit *divide_unit(lu_compiler *compiler, const lu_unit *unit, void *divisor) {
  return lu_unit_quotient(compiler, unit, divisor);
}

static const lu_type *check_derivative(lu_checker *checker, lu_expression *call) {
  const lu_type *type = lu_check(checker, call->operands[0]);
  if (type->shape != LU_STRUCT) {
    type = lu_promote(checker, call->operands[0]);
  }
  lu_spend(checker->compiler, type->size);
  for (int i = 0; i < type->size; i++) {
    if (lu_scalar_at(type, i) != LU_FLOAT) {
      refuse_argument(checker, call, 0, "floats");
    }
  }
  const lu_expression *by = call->operands[1];
  lu_check(checker, call->operands[1]);
  if (!by->variable || (by->variable->role != LU_PARAMETER && by->variable->role != LU_LET)) {
    lu_error(checker->compiler, lu_start_of(by),
             "a derivative is taken by the name of a parameter or a 'let'");
  }
  if (by->type->shape != LU_SCALAR || by->type->scalar != LU_FLOAT) {
    refuse_argument(checker, call, 1, "a scalar float to differentiate by");
  }
  by->variable->is_marked = true;
  if (type->is_zero) {
    return type;
  }
  return lu_map_units(checker->compiler, type, divide_unit, (void *)by->type->unit);
}

static const lu_ref *lower_derivative(lu_lowering *lowering, const lu_expression *call) {
  lu_graph *graph = lowering->graph;
  int size = call->type->size;
  lu_ref *value = lu_copy_value(lowering, lu_lower(lowering, call->operands[0]), size);
  lu_ref mark = *lu_lower(lowering, call->operands[1]);
  if (graph->nodes[mark].op != LU_OP_MARK) {
    lu_refuse(lowering, call->place,
              "a derivative cannot be taken across a loop that writes or reduces fields");
  }
  lu_spend(lowering->compiler, graph->count / 4);
  const char *obstacle = lu_derive(graph, mark, value, size);
  if (obstacle) {
    lu_refuse(lowering, call->place, obstacle);
  }
  return value;
}

const lu_intrinsic lu_algebra_intrinsics[] = {
    {"dot", 2, check_dot, lower_dot},
    {"length", 1, check_length, lower_length},
    {"normalize", 1, check_normalize, lower_normalize},
    {"outer", 2, check_outer, lower_outer},
    {"transpose", 1, check_transpose, lower_transpose},
    {"trace", 1, check_trace, lower_trace},
    {"determinant", 1, check_determinant, lower_determinant},
    {"inverse", 1, check_inverse, lower_inverse},
    {"any", 1, check_any_or_all, lower_any},
    {"all", 1, check_any_or_all, lower_all},
    {"pow", 2, check_pow, lower_pow},
    {"derivative", 2, check_derivative, lower_derivative},
    {0},
};
