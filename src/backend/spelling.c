#include "backend/spelling.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// How an op is written, for scalars and for vectors.
typedef struct spelling {
  lu_op op;
  int type; // Of its last operand, or ANY. The first spelling that fits is taken.
  const char *scalar, *vector;
} spelling;

enum {
  ANY = -1
};

#define WRAPPING(sign)                                                                             \
  "(int32_t)((uint32_t)$0 " sign " (uint32_t)$1)", "(v_int)((v_unsigned)$0 " sign " (v_unsigned)$" \
                                                   "1)"

static const spelling spellings[] = {
    {LU_OP_ADD, LU_INT, WRAPPING("+")},
    {LU_OP_ADD, ANY, "$0 + $1", "$0 + $1"},
    {LU_OP_SUBTRACT, LU_INT, WRAPPING("-")},
    {LU_OP_SUBTRACT, ANY, "$0 - $1", "$0 - $1"},
    {LU_OP_MULTIPLY, LU_INT, WRAPPING("*")},
    {LU_OP_MULTIPLY, ANY, "$0 * $1", "$0 * $1"},
    {LU_OP_DIVIDE, LU_INT, "lu_quotient($0, $1)", "v_divide_int($0, $1, false)"},
    {LU_OP_DIVIDE, ANY, "$0 / $1", "$0 / $1"},
    {LU_OP_REMAINDER, ANY, "lu_remainder($0, $1)", "v_divide_int($0, $1, true)"},
    {LU_OP_NEGATE, LU_INT, "(int32_t)(0U - (uint32_t)$0)", "(v_int)-(v_unsigned)$0"},
    {LU_OP_FMA, ANY, "fma$f($0, $1, $2)", "v_fma($0, $1, $2)"},
    {LU_OP_ABS, ANY, "fabs$f($0)", "v_abs($0)"},
    {LU_OP_COPYSIGN, ANY, "copysign$f($0, $1)", "v_copysign($0, $1)"},
    {LU_OP_SQRT, ANY, "sqrt$f($0)", "v_sqrt($0)"},
    {LU_OP_FLOOR, ANY, "floor$f($0)", "v_floor($0)"},
    {LU_OP_LESS, LU_INT, "$0 < $1", "v_less_int($0, $1)"},
    {LU_OP_LESS, ANY, "$0 < $1", "v_less($0, $1)"},
    {LU_OP_LESS_EQUAL, LU_INT, "$0 <= $1", "v_not(v_less_int($1, $0))"},
    {LU_OP_LESS_EQUAL, ANY, "$0 <= $1", "v_at_most($0, $1)"},
    {LU_OP_EQUAL, LU_INT, "$0 == $1", "v_equal_int($0, $1)"},
    {LU_OP_EQUAL, LU_BOOL, "$0 == $1", "v_not($0 ^ $1)"},
    {LU_OP_EQUAL, LU_BITS, "$0 == $1", "v_equal_bits($0, $1)"},
    {LU_OP_EQUAL, ANY, "$0 == $1", "v_equal($0, $1)"},
    {LU_OP_AND, LU_BOOL, "$0 && $1", "$0 & $1"},
    {LU_OP_AND, ANY, "$0 & $1", "$0 & $1"},
    {LU_OP_OR, LU_BOOL, "$0 || $1", "$0 | $1"},
    {LU_OP_OR, ANY, "$0 | $1", "$0 | $1"},
    {LU_OP_XOR, LU_BOOL, "$0 != $1", "$0 ^ $1"},
    {LU_OP_XOR, ANY, "$0 ^ $1", "$0 ^ $1"},
    {LU_OP_NOT, LU_BOOL, "!$0", "v_not($0)"},
    {LU_OP_NOT, ANY, "~$0", "~$0"},
    {LU_OP_SELECT, LU_INT, "$0 ? $1 : $2", "v_select_int($0, $1, $2)"},
    {LU_OP_SELECT, LU_BOOL, "$0 ? $1 : $2", "($0 & $1) | (v_not($0) & $2)"},
    {LU_OP_SELECT, LU_BITS, "$0 ? $1 : $2", "(v_bits)v_select($0, (v_float)$1, (v_float)$2)"},
    {LU_OP_SELECT, ANY, "$0 ? $1 : $2", "v_select($0, $1, $2)"},
    {LU_OP_TO_FLOAT, ANY, "($T)$0", "__builtin_convertvector($0, v_float)"},
    {LU_OP_TO_INT, ANY, "(int32_t)$0", "__builtin_convertvector($0, v_int)"},
    {LU_OP_TO_BITS, ANY, "lu_to_bits$S($0)", "(v_bits)$0"},
    {LU_OP_FROM_BITS, ANY, "lu_from_bits$S($0)", "(v_float)$0"},
    {LU_OP_SHIFT_LEFT, ANY, "$0 << $1", "$0 << $1"},
    {LU_OP_SHIFT_RIGHT, ANY, "$0 >> $1", "$0 >> $1"},
    {LU_OP_QUADRANT, ANY, "($T)lu_reduce_angle((double)$0, true)", "v_reduce_angle($0, true)"},
    {LU_OP_PAST_QUADRANT, ANY, "($T)lu_reduce_angle((double)$0, false)",
     "v_reduce_angle($0, false)"},
    {LU_OP_AFTER, ANY, "$1", "$1"},
};

// Whether a C compiler can see that it is no product, and so has nothing to fuse it with.
static bool is_no_product(const lu_node *node) {
  lu_op op = node->op;
  return op == LU_OP_CONSTANT || op == LU_OP_ADD || op == LU_OP_SUBTRACT || op == LU_OP_FMA ||
         op == LU_OP_SQRT;
}

bool lu_is_zero(const lu_node *node) {
  return node->op == LU_OP_CONSTANT && node->bits == 0;
}

const char *lu_pattern_of(const lu_graph *graph, lu_target target, const lu_node *node) {
  const lu_ref *operands = node->operands;
  bool is_sum = node->op == LU_OP_ADD || node->op == LU_OP_SUBTRACT;
  if (target.isa == LU_ISA_SCALAR && is_sum && node->type == LU_FLOAT &&
      !(is_no_product(&graph->nodes[operands[0]]) && is_no_product(&graph->nodes[operands[1]]))) {
    return node->op == LU_OP_ADD ? "lu_plus$S($0, $1)" : "lu_plus$S($0, -$1)";
  }
  if (target.isa != LU_ISA_SCALAR && node->op == LU_OP_SELECT && node->type == LU_FLOAT) {
    if (lu_is_zero(&graph->nodes[operands[1]]) || lu_is_zero(&graph->nodes[operands[2]])) {
      return lu_is_zero(&graph->nodes[operands[2]]) ? "v_only($0, $1)" : "v_only(v_not($0), $2)";
    }
  }
  int type = (int)graph->nodes[operands[node->op == LU_OP_SELECT ? 2 : 0]].type;
  for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
    const spelling *s = &spellings[i];
    if (s->op == node->op && (s->type == ANY || s->type == type)) {
      return target.isa == LU_ISA_SCALAR ? s->scalar : s->vector;
    }
  }
  return "$0"; // The rest only pass a value on.
}

// The fewest digits that read back exactly. Hexadecimal floats came late to C++.
static const char *float_literal(lu_arena *arena, lu_target target, double number) {
  if (!isfinite(number)) {
    const char *type = lu_scalar_c_type(target.precision, LU_FLOAT);
    const char *infinity = target.isa == LU_ISA_SCALAR ? "INFINITY" : "__builtin_inf()";
    const char *nan = target.isa == LU_ISA_SCALAR ? "NAN" : "__builtin_nan(\"\")";
    return lu_format(arena, "(%s)%s%s", type, number < 0 ? "-" : "",
                     isnan(number) ? nan : infinity);
  }
  bool is_single = target.precision == LU_SINGLE;
  char digits[32];
  snprintf(digits, sizeof digits, "%.1f", fabs(number) < 1e9 ? number : 0);
  for (int count = is_single ? 6 : 15;
       (is_single ? strtof(digits, NULL) : strtod(digits, NULL)) != number; count++) {
    bool is_whole = number == floor(number);
    snprintf(digits, sizeof digits, is_whole ? "%.*e" : "%.*g", count - is_whole, number);
  }
  return lu_format(arena, signbit(number) ? "(%s%s)" : "%s%s", digits, is_single ? "f" : "");
}

const char *lu_literal(lu_arena *arena, lu_target target, const lu_node *node) {
  switch (node->type) {
  case LU_FLOAT:
    return float_literal(arena, target, node->number);
  case LU_INT:
    if (node->number == INT32_MIN) {
      return "INT32_MIN";
    }
    return lu_format(arena, node->number < 0 ? "(%d)" : "%d", (int)node->number);
  case LU_BOOL:
    return node->number != 0 ? "true" : "false";
  default:
    return lu_format(arena, "0x%" PRIx64 "U", node->bits);
  }
}
