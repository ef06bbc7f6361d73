// The elementary functions, as graphs of simple operations.
//
// They are the same in every lane and on every instruction set, and the graph shares whatever two
// of them have in common. Each has a lean common path, and leaves special values to a rare one.
// docs/numerics.md has the measured errors, and tests/c/test_elementary.c enforces the bounds.
#include "backend/backend.h"
#include "backend/coefficients.h"
#include "backend/rare.h"

#include <float.h>
#include <math.h>

// How a precision lays out its floats.
typedef struct format {
  int width;
  int fraction_width;
  int bias;
  double tiny, huge;
  double huge_angle; // Up to here, three parts of pi/2 reduce any angle to full precision.
} format;

static const format *format_of(const lu_graph *g) {
  static const format formats[] = {
      [LU_SINGLE] = {32, 23, 127, FLT_MIN, FLT_MAX, 0x1p16},
      [LU_DOUBLE] = {64, 52, 1023, DBL_MIN, DBL_MAX, 0x1p30},
  };
  return &formats[g->precision];
}

static lu_ref add(lu_graph *g, lu_ref a, lu_ref b) {
  return lu_op2(g, LU_OP_ADD, a, b);
}

static lu_ref subtract(lu_graph *g, lu_ref a, lu_ref b) {
  return lu_op2(g, LU_OP_SUBTRACT, a, b);
}

static lu_ref multiply(lu_graph *g, lu_ref a, lu_ref b) {
  return lu_op2(g, LU_OP_MULTIPLY, a, b);
}

static lu_ref divide(lu_graph *g, lu_ref a, lu_ref b) {
  return lu_op2(g, LU_OP_DIVIDE, a, b);
}

static lu_ref fused(lu_graph *g, lu_ref a, lu_ref b, lu_ref c) {
  return lu_op3(g, LU_OP_FMA, a, b, c);
}

static lu_ref negate(lu_graph *g, lu_ref a) {
  return lu_op1(g, LU_OP_NEGATE, a);
}

static lu_ref magnitude(lu_graph *g, lu_ref a) {
  return lu_op1(g, LU_OP_ABS, a);
}

static lu_ref choose(lu_graph *g, lu_ref condition, lu_ref yes, lu_ref no) {
  return lu_op3(g, LU_OP_SELECT, condition, yes, no);
}

static lu_ref is_below(lu_graph *g, lu_ref a, double limit) {
  return lu_op2(g, LU_OP_LESS, a, lu_float(g, limit));
}

static lu_ref is_above(lu_graph *g, lu_ref a, double limit) {
  return lu_op2(g, LU_OP_LESS, lu_float(g, limit), a);
}

static lu_ref equals(lu_graph *g, lu_ref a, double number) {
  return lu_op2(g, LU_OP_EQUAL, a, lu_float(g, number));
}

static lu_ref both(lu_graph *g, lu_ref a, lu_ref b) {
  return lu_op2(g, LU_OP_AND, a, b);
}

static lu_ref either(lu_graph *g, lu_ref a, lu_ref b) {
  return lu_op2(g, LU_OP_OR, a, b);
}

static lu_ref unless(lu_graph *g, lu_ref a) {
  return lu_op1(g, LU_OP_NOT, a);
}

static lu_ref rarely(lu_graph *g, lu_ref a) {
  return lu_op1(g, LU_OP_RARELY, a);
}

static lu_ref to_bits(lu_graph *g, lu_ref a) {
  return lu_op1(g, LU_OP_TO_BITS, a);
}

static lu_ref from_bits(lu_graph *g, lu_ref a) {
  return lu_op1(g, LU_OP_FROM_BITS, a);
}

static lu_ref shift(lu_graph *g, lu_op op, lu_ref bits, int places) {
  return lu_add_node(g, (lu_node){.op = op, .type = LU_BITS, .operands = {bits}, .index = places});
}

// -a where the top bit of `bits` is set, and a elsewhere.
static lu_ref flip_sign(lu_graph *g, lu_ref a, lu_ref bits) {
  lu_ref sign = both(g, bits, lu_bits(g, UINT64_C(1) << (format_of(g)->width - 1)));
  return from_bits(g, lu_op2(g, LU_OP_XOR, to_bits(g, a), sign));
}

static double term(const lu_graph *g, const lu_terms *table, int index) {
  return table[g->precision].term[index];
}

static lu_ref horner(lu_graph *g, const lu_terms *terms, int first, int step, lu_ref z) {
  int index = first + (terms->count - 1 - first) / step * step;
  lu_ref sum = lu_float(g, terms->term[index]);
  for (index -= step; index >= first; index -= step) {
    sum = fused(g, sum, z, lu_float(g, terms->term[index]));
  }
  return sum;
}

// A long one sums its even and odd terms side by side, which halves the wait.
static lu_ref polynomial(lu_graph *g, const lu_terms *table, lu_ref z) {
  const lu_terms *terms = &table[g->precision];
  if (terms->count < 8) {
    return horner(g, terms, 0, 1, z);
  }
  lu_ref square = multiply(g, z, z);
  lu_ref odd = horner(g, terms, 1, 2, square);
  lu_ref even = horner(g, terms, 2, 2, square);
  return fused(g, fused(g, even, z, odd), z, lu_float(g, terms->term[0]));
}

// A sum with this is rounded to a whole number, which its lowest bits then hold.
static lu_ref rounder(lu_graph *g) {
  return lu_float(g, ldexp(1.5, format_of(g)->fraction_width));
}

// A number with twice the usual precision, as a sum.
typedef struct pair {
  lu_ref high, low;
} pair;

// Exact if a is zero or has the larger exponent.
static pair exact_sum(lu_graph *g, lu_ref a, lu_ref b) {
  lu_ref high = add(g, a, b);
  return (pair){high, add(g, subtract(g, a, high), b)};
}

static pair exact_product(lu_graph *g, lu_ref a, lu_ref b) {
  lu_ref high = multiply(g, a, b);
  return (pair){high, fused(g, a, b, negate(g, high))};
}

// Cody and Waite's reduction, or Payne and Hanek's for huge angles. Small ones skip both.
static lu_ref sine_or_cosine(lu_graph *g, lu_ref x, bool is_cosine) {
  const format *f = format_of(g);
  lu_ref angle = magnitude(g, x);
  lu_ref is_large = is_above(g, angle, M_PI_4);
  lu_ref is_huge = rarely(g, is_above(g, angle, f->huge_angle));
  lu_ref zero = lu_float(g, 0);

  lu_ref rounded = fused(g, angle, lu_float(g, M_2_PI), rounder(g));
  lu_ref quadrant = subtract(g, rounded, rounder(g));
  lu_ref r = fused(g, quadrant, lu_float(g, -term(g, half_pi, 0)), angle);
  r = fused(g, quadrant, lu_float(g, -term(g, half_pi, 1)), r);
  lu_ref low = multiply(g, quadrant, lu_float(g, -term(g, half_pi, 2)));

  rounded = choose(g, is_huge, add(g, lu_op1(g, LU_OP_QUADRANT, angle), rounder(g)), rounded);
  r = choose(g, is_large, choose(g, is_huge, lu_op1(g, LU_OP_PAST_QUADRANT, angle), r), angle);
  low = choose(g, is_large, choose(g, is_huge, zero, low), zero);

  lu_ref z = multiply(g, r, r);
  lu_ref sine = add(g, r, fused(g, multiply(g, r, z), polynomial(g, sine_series, z), low));
  lu_ref cosine = fused(g, z, polynomial(g, cosine_series, z), lu_float(g, 1));
  lu_ref same = is_cosine ? cosine : sine;
  lu_ref other = is_cosine ? sine : cosine;

  lu_ref turns = to_bits(g, rounded);
  lu_ref one = lu_bits(g, 1);
  lu_ref is_odd = lu_op2(g, LU_OP_EQUAL, both(g, turns, one), one);
  lu_ref sign = shift(g, LU_OP_SHIFT_LEFT, is_cosine ? add(g, turns, one) : turns, f->width - 2);
  lu_ref result = choose(g, is_large, flip_sign(g, choose(g, is_odd, other, same), sign), same);
  return is_cosine ? result : flip_sign(g, result, to_bits(g, x));
}

// A stand-in for one of two sides whose sum overflows, which keeps their angle.
static lu_ref shrink_side(lu_graph *g, lu_ref side, lu_ref other) {
  lu_ref finite =
      choose(g, equals(g, other, INFINITY), lu_float(g, 0), multiply(g, side, lu_float(g, 0.25)));
  return choose(g, equals(g, side, INFINITY), lu_float(g, 1), finite);
}

// The point is turned back by the nearest multiple of pi/4, which leaves a slope of at most 1/2.
static lu_ref arctangent(lu_graph *g, lu_ref y, lu_ref x) {
  lu_ref zero = lu_float(g, 0);
  lu_ref run = magnitude(g, x);
  lu_ref rise = magnitude(g, y);
  lu_ref size = add(g, run, rise);
  lu_ref is_origin = equals(g, size, 0);
  lu_ref is_special = rarely(g, either(g, is_origin, equals(g, size, INFINITY)));
  lu_ref special_run = choose(g, is_origin, lu_float(g, 1), shrink_side(g, run, rise));
  rise = choose(g, is_special, shrink_side(g, rise, run), rise);
  run = choose(g, is_special, special_run, run);

  lu_ref is_flat = lu_op2(g, LU_OP_LESS_EQUAL, add(g, rise, rise), run);
  lu_ref is_steep = lu_op2(g, LU_OP_LESS, add(g, run, run), rise);
  lu_ref above = subtract(g, choose(g, is_steep, zero, rise), choose(g, is_flat, zero, run));
  lu_ref below = add(g, choose(g, is_steep, zero, run), choose(g, is_flat, zero, rise));
  lu_ref t = flip_sign(g, divide(g, above, below), to_bits(g, x));

  // Counted from the y axis, the two halves of the plane differ only in sign.
  lu_ref from_axis =
      choose(g, is_flat, lu_float(g, -1), choose(g, is_steep, zero, lu_float(g, -0.5)));
  lu_ref quarters = add(g, flip_sign(g, from_axis, to_bits(g, x)), lu_float(g, 1));

  lu_ref z = multiply(g, t, t);
  lu_ref high = fused(g, quarters, lu_float(g, term(g, half_pi, 0)), t);
  lu_ref low = multiply(g, quarters, lu_float(g, term(g, half_pi, 1)));
  low = fused(g, multiply(g, t, z), polynomial(g, arctangent_series, z), low);
  return lu_op2(g, LU_OP_COPYSIGN, add(g, high, low), y);
}

// exp x = 2^k (1 + head + tail), where the head is exact and the tail is much smaller.
typedef struct growth {
  lu_ref rounded; // k plus the rounder.
  lu_ref head, tail;
} growth;

// `low`, if there is one, is a small addition to x.
static growth growth_of(lu_graph *g, lu_ref x, lu_ref low) {
  lu_ref rounded = fused(g, x, lu_float(g, M_LOG2E), rounder(g));
  lu_ref k = subtract(g, rounded, rounder(g));
  lu_ref head = fused(g, k, lu_float(g, -term(g, log_two, 0)), x);
  lu_ref rest = lu_float(g, -term(g, log_two, 1));
  rest = low ? fused(g, k, rest, low) : multiply(g, k, rest);
  lu_ref r = add(g, head, rest);
  lu_ref tail = fused(g, multiply(g, r, r), polynomial(g, exponential_series, r), rest);
  return (growth){rounded, head, tail};
}

static lu_ref power_of_two(lu_graph *g, lu_ref rounded) {
  const format *f = format_of(g);
  lu_ref exponent = add(g, to_bits(g, rounded), lu_bits(g, f->bias));
  return from_bits(g, shift(g, LU_OP_SHIFT_LEFT, exponent, f->fraction_width));
}

// Whether 2^k may lie outside the normal floats.
static lu_ref is_extreme_exponent(lu_graph *g, lu_ref x) {
  return rarely(g, is_above(g, magnitude(g, x), (format_of(g)->bias - 2) * M_LN2));
}

static lu_ref exponential(lu_graph *g, lu_ref x, lu_ref low) {
  growth parts = growth_of(g, x, low);
  pair sum = exact_sum(g, lu_float(g, 1), parts.head);
  lu_ref fraction = add(g, sum.high, add(g, sum.low, parts.tail));
  lu_ref usual = multiply(g, fraction, power_of_two(g, parts.rounded));

  // Two factors reach the subnormals and infinity, and only the second rounds.
  lu_ref k = subtract(g, parts.rounded, rounder(g));
  lu_ref first = fused(g, k, lu_float(g, 0.5), rounder(g));
  lu_ref second = subtract(g, parts.rounded, subtract(g, first, rounder(g)));
  lu_ref extreme =
      multiply(g, multiply(g, fraction, power_of_two(g, first)), power_of_two(g, second));
  double reach = format_of(g)->bias;
  extreme = choose(g, is_above(g, x, reach), lu_float(g, INFINITY), extreme);
  extreme = choose(g, is_below(g, x, -reach), lu_float(g, 0), extreme);
  return choose(g, is_extreme_exponent(g, x), extreme, usual);
}

static lu_ref exponential_less_one(lu_graph *g, lu_ref x) {
  growth parts = growth_of(g, x, 0);
  lu_ref one = lu_float(g, 1);
  lu_ref scale = power_of_two(g, parts.rounded);
  lu_ref usual = fused(g, scale, parts.tail, fused(g, scale, parts.head, subtract(g, scale, one)));
  lu_ref extreme = subtract(g, exponential(g, x, 0), one);
  return lu_op2(g, LU_OP_COPYSIGN, choose(g, is_extreme_exponent(g, x), extreme, usual), x);
}

// x = 2^k m, with m between the square roots of 1/2 and 2.
typedef struct factors {
  lu_ref k, m;
} factors;

// True for all but the positive normal floats.
static lu_ref is_unusual(lu_graph *g, lu_ref x) {
  lu_ref is_normal = lu_op2(g, LU_OP_LESS_EQUAL, lu_float(g, format_of(g)->tiny), x);
  return rarely(g, unless(g, both(g, is_normal, is_below(g, x, INFINITY))));
}

// For x > 0, which may be subnormal only where `is_rare` holds.
static factors factors_of(lu_graph *g, lu_ref x, lu_ref is_rare) {
  const format *f = format_of(g);
  double whole = ldexp(1, f->fraction_width);
  lu_ref offset = lu_float(g, whole + f->bias);
  if (is_rare) {
    lu_ref is_subnormal = is_below(g, x, f->tiny);
    lu_ref raised_offset = lu_float(g, whole + f->bias + f->fraction_width);
    offset = choose(g, is_rare, choose(g, is_subnormal, raised_offset, offset), offset);
    x = choose(g, is_rare, choose(g, is_subnormal, multiply(g, x, lu_float(g, whole)), x), x);
  }
  uint64_t one = (uint64_t)f->bias << f->fraction_width;
  uint64_t least = one - (uint64_t)((2 - M_SQRT2) * whole);
  lu_ref moved = add(g, to_bits(g, x), lu_bits(g, one - least));
  lu_ref exponent = shift(g, LU_OP_SHIFT_RIGHT, moved, f->fraction_width);
  lu_ref fraction = both(g, moved, lu_bits(g, (uint64_t)whole - 1));
  lu_ref whole_bits = lu_bits(g, (uint64_t)(f->bias + f->fraction_width) << f->fraction_width);
  return (factors){
      .k = subtract(g, from_bits(g, either(g, exponent, whole_bits)), offset),
      .m = from_bits(g, add(g, fraction, lu_bits(g, least))),
  };
}

// log(x) + low. With f = m - 1 and s = f / (m + 1), log m = 2 atanh s, and 2 s = f - s f.
static lu_ref logarithm_plus(lu_graph *g, lu_ref x, lu_ref low) {
  lu_ref is_rare = is_unusual(g, x);
  factors parts = factors_of(g, x, low ? 0 : is_rare);
  lu_ref one = lu_float(g, 1);
  lu_ref f = subtract(g, parts.m, one);
  lu_ref s = divide(g, f, add(g, parts.m, one));
  lu_ref z = multiply(g, s, s);
  lu_ref rest = lu_float(g, term(g, log_two, 1));
  rest = low ? fused(g, parts.k, rest, low) : multiply(g, parts.k, rest);
  rest = fused(g, s, fused(g, z, polynomial(g, logarithm_series, z), negate(g, f)), rest);
  lu_ref usual = add(g, fused(g, parts.k, lu_float(g, term(g, log_two, 0)), f), rest);

  lu_ref special = choose(g, equals(g, x, 0), lu_float(g, -INFINITY), lu_float(g, NAN));
  special = choose(g, is_above(g, x, 0), usual, special);
  special = choose(g, equals(g, x, INFINITY), x, special);
  return choose(g, is_rare, special, usual);
}

// What rounding took from 1 + x is put back through the logarithm's slope.
static lu_ref logarithm_of_one_plus(lu_graph *g, lu_ref x) {
  pair sum = exact_sum(g, lu_float(g, 1), x);
  return lu_op2(g, LU_OP_COPYSIGN, logarithm_plus(g, sum.high, divide(g, sum.low, sum.high)), x);
}

// A power multiplies its logarithm's error by up to 745, so this one carries a dozen more bits.
static pair long_logarithm(lu_graph *g, factors parts) {
  lu_ref one = lu_float(g, 1);
  lu_ref f = subtract(g, parts.m, one);
  pair below = exact_sum(g, one, parts.m);
  lu_ref inverse = divide(g, one, below.high);
  lu_ref s = multiply(g, f, inverse);
  lu_ref left = fused(g, negate(g, s), below.low, fused(g, negate(g, s), below.high, f));
  lu_ref s_low = multiply(g, left, inverse);

  pair z = exact_product(g, s, s);
  pair cube = exact_product(g, z.high, s);
  lu_ref third = lu_float(g, term(g, two_thirds, 0));
  pair cubic = exact_product(g, cube.high, third);
  lu_ref higher = polynomial(g, long_logarithm_series, z.high);
  higher = fused(g, z.high, higher, lu_float(g, term(g, two_thirds, 1)));

  lu_ref octaves = multiply(g, parts.k, lu_float(g, term(g, log_two, 0)));
  pair linear = exact_sum(g, octaves, add(g, s, s));
  pair sum = exact_sum(g, linear.high, cubic.high);
  lu_ref low = add(g, add(g, linear.low, sum.low), cubic.low);
  low = fused(g, fused(g, z.low, s, cube.low), third, low);
  low = fused(g, add(g, s_low, s_low), add(g, one, z.high), low);
  low = fused(g, parts.k, lu_float(g, term(g, log_two, 1)), low);
  return exact_sum(g, sum.high, fused(g, cube.high, higher, low));
}

static lu_ref is_whole(lu_graph *g, lu_ref x) {
  return lu_op2(g, LU_OP_EQUAL, lu_op1(g, LU_OP_FLOOR, x), x);
}

// C's rules for a base that is not a positive normal float, or an exponent that is not finite.
static lu_ref special_power(lu_graph *g, lu_ref x, lu_ref y, lu_ref usual) {
  lu_ref one = lu_float(g, 1);
  lu_ref base = magnitude(g, x);
  lu_ref is_infinite = equals(g, base, INFINITY);
  lu_ref is_limit =
      either(g, either(g, equals(g, base, 0), is_infinite), equals(g, magnitude(g, y), INFINITY));
  lu_ref vanishes = lu_op2(g, LU_OP_XOR, is_below(g, base, 1), is_below(g, y, 0));
  lu_ref limit = choose(g, vanishes, lu_float(g, 0), lu_float(g, INFINITY));
  lu_ref result = choose(g, equals(g, base, 1), one, choose(g, is_limit, limit, usual));

  lu_ref is_odd = both(g, is_whole(g, y), unless(g, is_whole(g, multiply(g, y, lu_float(g, 0.5)))));
  result = choose(g, is_odd, lu_op2(g, LU_OP_COPYSIGN, result, x), result);

  lu_ref are_numbers = both(g, lu_op2(g, LU_OP_EQUAL, x, x), lu_op2(g, LU_OP_EQUAL, y, y));
  lu_ref is_real = either(g, unless(g, is_below(g, x, 0)), either(g, is_infinite, is_whole(g, y)));
  result = choose(g, both(g, are_numbers, is_real), result, lu_float(g, NAN));
  return choose(g, either(g, equals(g, y, 0), equals(g, x, 1)), one, result);
}

static lu_ref power(lu_graph *g, lu_ref x, lu_ref y) {
  lu_ref base = magnitude(g, x);
  lu_ref is_rare_base = is_unusual(g, x);
  pair log = long_logarithm(g, factors_of(g, base, is_rare_base));
  pair exponent = exact_product(g, y, log.high);
  lu_ref usual = exponential(g, exponent.high, fused(g, y, log.low, exponent.low));
  lu_ref is_rare = either(g, is_rare_base, unless(g, is_below(g, magnitude(g, y), INFINITY)));
  return choose(g, rarely(g, is_rare), special_power(g, x, y, usual), usual);
}

static lu_ref expand_node(void *context, lu_graph *g, lu_ref original, lu_node node) {
  (void)context;
  (void)original;
  lu_ref a = node.operands[0];
  lu_ref b = node.operands[1];
  switch (node.op) {
  case LU_OP_SELECT:
    return lu_add_nested_select(g, node);
  case LU_OP_SIN:
  case LU_OP_COS:
    return sine_or_cosine(g, a, node.op == LU_OP_COS);
  case LU_OP_ATAN2:
    return arctangent(g, a, b);
  case LU_OP_EXP:
    return exponential(g, a, 0);
  case LU_OP_EXPM1:
    return exponential_less_one(g, a);
  case LU_OP_LOG:
    return logarithm_plus(g, a, 0);
  case LU_OP_LOG1P:
    return logarithm_of_one_plus(g, a);
  case LU_OP_POW:
    return power(g, a, b);
  default:
    return lu_add_node(g, node);
  }
}

lu_graph *lu_expand(const lu_graph *graph, lu_ref *roots, int root_count) {
  return lu_extract(graph, roots, root_count, expand_node, NULL);
}
