// Constants fold in the graph's own precision, so a result is the same whether an argument is known
// at compile time or not. For the same reason x + 0 and 0 x stay: -0 and NaN would notice.
#include "compiler/simplify.h"

#include <math.h>

enum {
  UNSIGNED_DEPTH = 4 // Enough for the length of a quaternion.
};

typedef union {
  float number;
  uint32_t bits;
} single_bits;

static lu_ref fold_comparison(lu_graph *graph, lu_op op, double a, double b) {
  switch (op) {
  case LU_OP_LESS:
    return lu_constant(graph, LU_BOOL, a < b);
  case LU_OP_LESS_EQUAL:
    return lu_constant(graph, LU_BOOL, a <= b);
  case LU_OP_EQUAL:
    return lu_constant(graph, LU_BOOL, a == b);
  default:
    return 0;
  }
}

// Binary64 is wide enough that rounding its result again gives binary32's, except after an FMA.
static lu_ref fold_float(lu_graph *graph, lu_op op, const lu_node *first, double b, double c) {
  bool is_single = graph->precision == LU_SINGLE;
  double a = first->number;
  switch (op) {
  case LU_OP_ADD:
    return lu_float(graph, a + b);
  case LU_OP_SUBTRACT:
    return lu_float(graph, a - b);
  case LU_OP_MULTIPLY:
    return lu_float(graph, a * b);
  case LU_OP_DIVIDE:
    return lu_float(graph, a / b);
  case LU_OP_NEGATE:
    return lu_float(graph, -a);
  case LU_OP_FMA:
    return lu_float(graph, is_single ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c));
  case LU_OP_ABS:
    return lu_float(graph, fabs(a));
  case LU_OP_COPYSIGN:
    return lu_float(graph, copysign(a, b));
  case LU_OP_SQRT:
    return lu_float(graph, sqrt(a));
  case LU_OP_FLOOR:
    return lu_float(graph, floor(a));
  case LU_OP_TO_INT:
    return a >= INT32_MIN && a <= INT32_MAX ? lu_constant(graph, LU_INT, (int32_t)a) : 0;
  case LU_OP_TO_BITS:
    return lu_bits(graph, is_single ? (single_bits){.number = (float)a}.bits : first->bits);
  default:
    return fold_comparison(graph, op, a, b);
  }
}

static lu_ref wrapped_int(lu_graph *graph, int64_t number) {
  return lu_constant(graph, LU_INT, (int32_t)(uint32_t)number);
}

static lu_ref fold_int_or_bool(lu_graph *graph, lu_op op, int64_t a, int64_t b) {
  switch (op) {
  case LU_OP_ADD:
    return wrapped_int(graph, a + b);
  case LU_OP_SUBTRACT:
    return wrapped_int(graph, a - b);
  case LU_OP_MULTIPLY:
    return wrapped_int(graph, a * b);
  case LU_OP_DIVIDE:
    return wrapped_int(graph, b ? a / b : 0);
  case LU_OP_REMAINDER:
    return wrapped_int(graph, b ? a % b : a);
  case LU_OP_NEGATE:
    return wrapped_int(graph, -a);
  case LU_OP_TO_FLOAT:
    return lu_float(graph, (double)a);
  case LU_OP_XOR:
    return lu_constant(graph, LU_BOOL, a != b);
  case LU_OP_NOT:
    return lu_constant(graph, LU_BOOL, !a);
  default:
    return fold_comparison(graph, op, (double)a, (double)b);
  }
}

static lu_ref fold_bits(lu_graph *graph, const lu_node *node, const lu_node *first, uint64_t b) {
  uint64_t a = first->bits;
  switch (node->op) {
  case LU_OP_ADD:
    return lu_bits(graph, a + b);
  case LU_OP_SUBTRACT:
    return lu_bits(graph, a - b);
  case LU_OP_AND:
    return lu_bits(graph, a & b);
  case LU_OP_OR:
    return lu_bits(graph, a | b);
  case LU_OP_XOR:
    return lu_bits(graph, a ^ b);
  case LU_OP_SHIFT_LEFT:
    return lu_bits(graph, a << node->index);
  case LU_OP_SHIFT_RIGHT:
    return lu_bits(graph, a >> node->index);
  case LU_OP_FROM_BITS: {
    bool is_single = graph->precision == LU_SINGLE;
    double number = is_single ? (single_bits){.bits = (uint32_t)a}.number : first->number;
    // A NaN's payload might not survive as a constant.
    return isnan(number) ? 0 : lu_float(graph, number);
  }
  default:
    return 0;
  }
}

static lu_ref fold(lu_graph *graph, const lu_node *node) {
  for (int i = 0; i < 3; i++) {
    if (node->operands[i] && !lu_is_constant(graph, node->operands[i])) {
      return 0;
    }
  }
  lu_node a = graph->nodes[node->operands[0]];
  lu_node b = graph->nodes[node->operands[1]];
  switch (a.type) {
  case LU_FLOAT:
    return fold_float(graph, node->op, &a, b.number, graph->nodes[node->operands[2]].number);
  case LU_BITS:
    return fold_bits(graph, node, &a, b.bits);
  default:
    return fold_int_or_bool(graph, node->op, (int64_t)a.number, (int64_t)b.number);
  }
}

static bool is_number(const lu_graph *graph, lu_ref ref, double number) {
  const lu_node *node = &graph->nodes[ref];
  return lu_is_constant(graph, ref) && node->type != LU_BITS && node->number == number;
}

// What `ref` applies `op` to, or 0 if it is some other op.
static lu_ref operand_of(const lu_graph *graph, lu_op op, lu_ref ref) {
  return graph->nodes[ref].op == op ? graph->nodes[ref].operands[0] : 0;
}

// Whether a float's sign bit is clear, unless it is NaN.
static bool is_unsigned(const lu_graph *graph, lu_ref ref, int depth) {
  const lu_node *node = &graph->nodes[ref];
  const lu_ref *operands = node->operands;
  switch (node->op) {
  case LU_OP_ABS:
    return true;
  case LU_OP_MULTIPLY:
    return operands[0] == operands[1];
  case LU_OP_FMA:
    return operands[0] == operands[1] && depth > 0 && is_unsigned(graph, operands[2], depth - 1);
  case LU_OP_SQRT:
    return depth > 0 && is_unsigned(graph, operands[0], depth - 1);
  default:
    return false;
  }
}

static lu_ref simplify_sign(lu_graph *graph, const lu_node *node) {
  lu_ref a = node->operands[0];
  if (node->op == LU_OP_ABS) {
    return is_unsigned(graph, a, UNSIGNED_DEPTH) ? a : 0;
  }
  return is_unsigned(graph, node->operands[1], UNSIGNED_DEPTH) ? lu_op1(graph, LU_OP_ABS, a) : 0;
}

// The elementary functions move signs as bits.
static lu_ref simplify_bits(lu_graph *graph, const lu_node *node) {
  const lu_node *b = &graph->nodes[node->operands[1]];
  if (b->op != LU_OP_CONSTANT) {
    return 0;
  }
  if (node->op == LU_OP_XOR) {
    return b->bits == 0 ? node->operands[0] : 0;
  }
  uint64_t sign = UINT64_C(1) << (graph->precision == LU_SINGLE ? 31 : 63);
  lu_ref number = operand_of(graph, LU_OP_TO_BITS, node->operands[0]);
  bool is_zero = b->bits == sign && number && is_unsigned(graph, number, UNSIGNED_DEPTH);
  return is_zero ? lu_bits(graph, 0) : 0;
}

static lu_ref simplify_sum(lu_graph *graph, const lu_node *node) {
  lu_ref a = node->operands[0];
  lu_ref b = node->operands[1];
  bool is_add = node->op == LU_OP_ADD;
  if (is_number(graph, b, 0)) {
    bool keeps_minus_zero = is_add == (signbit(graph->nodes[b].number) != 0);
    return node->type == LU_INT || keeps_minus_zero ? a : 0;
  }
  lu_ref minus_b = operand_of(graph, LU_OP_NEGATE, b);
  if (minus_b) {
    return lu_op2(graph, is_add ? LU_OP_SUBTRACT : LU_OP_ADD, a, minus_b);
  }
  lu_ref minus_a = operand_of(graph, LU_OP_NEGATE, a);
  return is_add && minus_a ? lu_op2(graph, LU_OP_SUBTRACT, b, minus_a) : 0;
}

static lu_ref simplify_product(lu_graph *graph, const lu_node *node) {
  lu_ref a = node->operands[0];
  lu_ref b = node->operands[1];
  lu_ref addend = node->operands[2];
  if (is_number(graph, b, 1) || is_number(graph, b, -1)) {
    lu_ref product = is_number(graph, b, 1) ? a : lu_op1(graph, LU_OP_NEGATE, a);
    return addend ? lu_op2(graph, LU_OP_ADD, product, addend) : product;
  }
  lu_ref minus_a = operand_of(graph, LU_OP_NEGATE, a);
  lu_ref minus_b = operand_of(graph, LU_OP_NEGATE, b);
  return minus_a && minus_b ? lu_op3(graph, node->op, minus_a, minus_b, addend) : 0;
}

static lu_ref simplify_quotient(lu_graph *graph, const lu_node *node) {
  lu_ref a = node->operands[0];
  lu_ref b = node->operands[1];
  if (is_number(graph, b, 1)) {
    return a;
  }
  if (node->type != LU_FLOAT || !lu_is_constant(graph, b)) {
    return 0;
  }
  // The reciprocal of a moderate power of two is exact in either precision.
  double divisor = graph->nodes[b].number;
  int exponent = 0;
  bool is_exact = fabs(frexp(divisor, &exponent)) == 0.5 && exponent > -100 && exponent < 100;
  return is_exact ? lu_op2(graph, LU_OP_MULTIPLY, a, lu_float(graph, 1 / divisor)) : 0;
}

static lu_ref simplify_logic(const lu_graph *graph, const lu_node *node) {
  lu_ref a = node->operands[0];
  lu_ref b = node->operands[1];
  bool neutral = node->op == LU_OP_AND;
  if (a == b || is_number(graph, b, neutral)) {
    return a;
  }
  return is_number(graph, b, !neutral) ? b : 0;
}

static lu_ref simplify_select(lu_graph *graph, const lu_node *node) {
  lu_ref condition = node->operands[0];
  lu_ref yes = node->operands[1];
  lu_ref no = node->operands[2];
  if (yes == no || is_number(graph, condition, true)) {
    return yes;
  }
  if (is_number(graph, condition, false)) {
    return no;
  }
  lu_ref opposite = operand_of(graph, LU_OP_NOT, condition);
  if (opposite) {
    return lu_op3(graph, LU_OP_SELECT, opposite, no, yes);
  }
  if (operand_of(graph, LU_OP_SELECT, yes) == condition) {
    return lu_op3(graph, LU_OP_SELECT, condition, graph->nodes[yes].operands[1], no);
  }
  if (operand_of(graph, LU_OP_SELECT, no) == condition) {
    return lu_op3(graph, LU_OP_SELECT, condition, yes, graph->nodes[no].operands[2]);
  }
  return 0;
}

lu_ref lu_simplify(lu_graph *graph, const lu_node *node) {
  lu_ref a = node->operands[0];
  if (node->op == LU_OP_SELECT) {
    return simplify_select(graph, node);
  }
  lu_ref folded = a ? fold(graph, node) : 0;
  if (folded) {
    return folded;
  }
  switch (node->op) {
  case LU_OP_ADD:
  case LU_OP_SUBTRACT:
    return simplify_sum(graph, node);
  case LU_OP_MULTIPLY:
  case LU_OP_FMA:
    return simplify_product(graph, node);
  case LU_OP_DIVIDE:
    return simplify_quotient(graph, node);
  case LU_OP_ABS:
  case LU_OP_COPYSIGN:
    return simplify_sign(graph, node);
  case LU_OP_AND:
    return node->type == LU_BITS ? simplify_bits(graph, node) : simplify_logic(graph, node);
  case LU_OP_OR:
    return simplify_logic(graph, node);
  case LU_OP_XOR:
    return node->type == LU_BITS ? simplify_bits(graph, node) : 0;
  case LU_OP_FROM_BITS:
    return operand_of(graph, LU_OP_TO_BITS, a);
  case LU_OP_NEGATE:
  case LU_OP_NOT:
    return operand_of(graph, node->op, a);
  case LU_OP_RARELY:
    return lu_is_constant(graph, a) || operand_of(graph, LU_OP_RARELY, a) ? a : 0;
  case LU_OP_SPREAD:
    return graph->nodes[a].lattice == LU_UNIFORM ? 0 : a;
  case LU_OP_NEIGHBOUR: {
    bool is_own_site = !node->offset[0] && !node->offset[1] && !node->offset[2];
    return is_own_site || operand_of(graph, LU_OP_SPREAD, a) ? a : 0;
  }
  default:
    return 0;
  }
}
