// Writes a schedule as C, one operation to a statement.
#include "backend/prelude.h"
#include "backend/schedule.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
  TURN_OPERATIONS = 24,
  TURN_CYCLES = 48
};

typedef struct emitter {
  const lu_graph *graph;
  lu_target target;
  lu_input_text *input;
  void *context;
  lu_schedule schedule;
  const char *(*names)[LU_MAX_WAYS];
  int name_count;
  bool *escapes; // It is used after the block that computes it, and so is declared at the top.
  int *ready;    // The cycles from the start of its turn until its value is known.
  lu_text text;
  int indent;
} emitter;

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

static bool is_scalar(const emitter *e) {
  return e->target.isa == LU_ISA_SCALAR;
}

static const lu_node *node_at(const emitter *e, lu_ref ref) {
  return &e->graph->nodes[ref];
}

static int ways_of(const emitter *e, lu_ref ref) {
  return node_at(e, ref)->lattice == LU_UNIFORM ? 1 : e->target.ways;
}

// Whether a C compiler can see that it is no product, and so has nothing to fuse it with.
static bool is_no_product(const emitter *e, lu_ref ref) {
  lu_op op = node_at(e, ref)->op;
  return op == LU_OP_CONSTANT || op == LU_OP_ADD || op == LU_OP_SUBTRACT || op == LU_OP_FMA ||
         op == LU_OP_SQRT;
}

static bool is_zero(const emitter *e, lu_ref ref) {
  return node_at(e, ref)->op == LU_OP_CONSTANT && node_at(e, ref)->bits == 0;
}

static const char *pattern_of(const emitter *e, const lu_node *node) {
  const lu_ref *operands = node->operands;
  bool is_sum = node->op == LU_OP_ADD || node->op == LU_OP_SUBTRACT;
  if (is_scalar(e) && is_sum && node->type == LU_FLOAT &&
      !(is_no_product(e, operands[0]) && is_no_product(e, operands[1]))) {
    return node->op == LU_OP_ADD ? "lu_plus$S($0, $1)" : "lu_plus$S($0, -$1)";
  }
  if (!is_scalar(e) && node->op == LU_OP_SELECT && node->type == LU_FLOAT) {
    if (is_zero(e, operands[1]) || is_zero(e, operands[2])) {
      return is_zero(e, operands[2]) ? "v_only($0, $1)" : "v_only(v_not($0), $2)";
    }
  }
  int type = (int)node_at(e, operands[node->op == LU_OP_SELECT ? 2 : 0])->type;
  for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
    const spelling *s = &spellings[i];
    if (s->op == node->op && (s->type == ANY || s->type == type)) {
      return is_scalar(e) ? s->scalar : s->vector;
    }
  }
  return "$0"; // The rest only pass a value on.
}

// The fewest digits that read back exactly. Hexadecimal floats came late to C++.
static const char *float_literal(const emitter *e, double number) {
  lu_arena *arena = e->graph->arena;
  if (!isfinite(number)) {
    const char *type = e->target.precision == LU_SINGLE ? "float" : "double";
    const char *infinity = is_scalar(e) ? "INFINITY" : "__builtin_inf()";
    const char *nan = is_scalar(e) ? "NAN" : "__builtin_nan(\"\")";
    return lu_format(arena, "(%s)%s%s", type, number < 0 ? "-" : "",
                     isnan(number) ? nan : infinity);
  }
  bool is_single = e->target.precision == LU_SINGLE;
  char digits[32];
  snprintf(digits, sizeof digits, "%.1f", fabs(number) < 1e9 ? number : 0);
  for (int count = is_single ? 6 : 15;
       (is_single ? strtof(digits, NULL) : strtod(digits, NULL)) != number; count++) {
    bool is_whole = number == floor(number);
    snprintf(digits, sizeof digits, is_whole ? "%.*e" : "%.*g", count - is_whole, number);
  }
  return lu_format(arena, signbit(number) ? "(%s%s)" : "%s%s", digits, is_single ? "f" : "");
}

static const char *literal(const emitter *e, const lu_node *node) {
  lu_arena *arena = e->graph->arena;
  switch (node->type) {
  case LU_FLOAT:
    return float_literal(e, node->number);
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

static void begin_line(emitter *e) {
  lu_append(&e->text, "%*s", e->indent, "");
}

static void give_name(emitter *e, lu_ref ref) {
  int number = ++e->name_count;
  for (int way = 0; way < e->target.ways; way++) {
    const char *format = ways_of(e, ref) == 1 ? "t%d" : "t%d_%d";
    e->names[ref][way] = lu_format(e->graph->arena, format, number, way);
  }
}

// Begins the statement that gives a node its value, or its first value if it is a variable.
static void begin_definition(emitter *e, lu_ref ref, int way, bool is_variable) {
  if (!e->names[ref][0]) {
    give_name(e, ref);
  }
  begin_line(e);
  if (!e->escapes[ref]) {
    const char *type = lu_c_type(e->target, node_at(e, ref)->type);
    lu_append(&e->text, "%s%s ", is_variable ? "" : "const ", type);
  }
  lu_append(&e->text, "%s = ", e->names[ref][way]);
}

static void write_constant(emitter *e, lu_ref ref) {
  static const char *const splats[] = {
      [LU_FLOAT] = "v_splat($0);\n",
      [LU_INT] = "v_splat_int($0);\n",
      [LU_BOOL] = "v_splat_bool($0);\n",
      [LU_BITS] = "($U)$0 + (v_bits){0};\n",
  };
  const char *value = literal(e, node_at(e, ref));
  if (is_scalar(e)) {
    for (int way = 0; way < e->target.ways; way++) {
      e->names[ref][way] = value;
    }
    return;
  }
  give_name(e, ref);
  begin_line(e);
  // A select of zero does not name its constant.
  lu_append(&e->text, "%sconst %s %s = ", is_zero(e, ref) ? "__attribute__((unused)) " : "",
            lu_c_type(e->target, node_at(e, ref)->type), e->names[ref][0]);
  lu_append_pattern(&e->text, e->target, splats[node_at(e, ref)->type], &value);
}

// A negation is written where it is used, so that a fused multiply-add can take it in.
static bool is_negation(const emitter *e, lu_ref ref) {
  return node_at(e, ref)->op == LU_OP_NEGATE && node_at(e, ref)->type == LU_FLOAT;
}

static void write_value(emitter *e, lu_ref ref, int way) {
  const lu_node *node = node_at(e, ref);
  if (lu_is_supplied(node->op)) {
    lu_append(&e->text, "%s", e->input(e->context, node, way));
    return;
  }
  const char *arguments[3];
  bool negates[2] = {false, false}; // The product, and what is added to it.
  for (int i = 0; i < 3; i++) {
    lu_ref operand = node->operands[i];
    if (node->op == LU_OP_FMA && !is_scalar(e) && is_negation(e, operand)) {
      negates[i == 2] ^= true;
      operand = node_at(e, operand)->operands[0];
    }
    arguments[i] = e->names[operand][way];
  }
  const char *pattern = pattern_of(e, node);
  const lu_placement *placement = &e->schedule.placement;
  if (negates[0] || negates[1]) {
    pattern = !negates[0]  ? "v_fms($0, $1, $2)"
              : negates[1] ? "v_fnma($0, $1, -$2)"
                           : "v_fnma($0, $1, $2)";
  } else if (node->op == LU_OP_SHIFT_LEFT || node->op == LU_OP_SHIFT_RIGHT) {
    arguments[1] = lu_format(e->graph->arena, "%d", node->index);
  } else if (placement->is_inside[ref] && is_scalar(e) && e->target.ways == 1) {
    pattern = placement->regions[placement->home[ref]].polarity ? "$1" : "$2";
  }
  lu_append_pattern(&e->text, e->target, pattern, arguments);
}

static void write_node(emitter *e, lu_ref ref, int way) {
  const lu_node *node = node_at(e, ref);
  if (is_negation(e, ref)) {
    e->names[ref][way] = lu_format(e->graph->arena, "(-%s)", e->names[node->operands[0]][way]);
    return;
  }
  if (node->op == LU_OP_CARRY || way >= ways_of(e, ref)) {
    return;
  }
  if (e->schedule.placement.is_inside[ref]) {
    begin_line(e);
    lu_append(&e->text, "%s = ", e->names[ref][way]);
  } else {
    begin_definition(e, ref, way, false);
  }
  write_value(e, ref, way);
  lu_append(&e->text, ";\n");
}

// The ways take turns at a few operations each. A turn is short enough that the processor sees
// several at once, and long enough that its intermediate values never leave the registers. Returns
// the step after this round of turns.
static int write_turns(emitter *e, int first) {
  const lu_step *steps = e->schedule.steps;
  int end = first;
  for (int count = 0, wait = 0;
       steps[end].kind == LU_STEP_NODE && count < TURN_OPERATIONS && wait < TURN_CYCLES; end++) {
    const lu_node *node = node_at(e, steps[end].subject);
    int start = 0;
    for (int i = 0; i < 3; i++) {
      start = e->ready[node->operands[i]] > start ? e->ready[node->operands[i]] : start;
    }
    wait = start + lu_latency_of(node);
    e->ready[steps[end].subject] = wait;
    count += lu_work_of(node) > 0;
  }
  for (int way = 0; way < e->target.ways; way++) {
    for (int at = first; at < end; at++) {
      write_node(e, steps[at].subject, way);
      e->ready[steps[at].subject] = 0;
    }
  }
  return end;
}

// The next carry or select of a block that must have a value before the block begins, or 0.
static lu_ref next_variable(const emitter *e, int block, int *at) {
  const lu_step *steps = e->schedule.steps;
  while (++*at < steps[block].end) {
    if (steps[*at].kind == LU_STEP_OPEN) {
      *at = steps[*at].end;
      continue;
    }
    lu_ref ref = steps[*at].subject;
    if (e->schedule.placement.is_inside[ref] || node_at(e, ref)->op == LU_OP_CARRY) {
      return ref;
    }
  }
  return 0;
}

static void write_test(emitter *e, const lu_region *region) {
  lu_ref condition = region->condition;
  lu_text lanes = lu_empty_text(e->graph->arena);
  for (int way = 0; way < ways_of(e, condition); way++) {
    const char *joint = region->polarity ? " | " : " & ";
    lu_append(&lanes, "%s%s", way ? joint : "", e->names[condition][way]);
  }
  const char *pattern = region->polarity ? "if (v_any($0)) {\n" : "if (!v_all($0)) {\n";
  if (is_scalar(e)) {
    pattern = region->polarity     ? "if ($0) {\n"
              : e->target.ways > 1 ? "if (!($0)) {\n"
                                   : "if (!$0) {\n";
  } else if (node_at(e, condition)->op == LU_OP_RARELY) {
    pattern = "if (__builtin_expect(v_any($0), 0)) {\n";
  }
  lu_append_pattern(&e->text, e->target, pattern, (const char *[]){lanes.chars});
}

static void open_block(emitter *e, int block) {
  const lu_region *region = &e->schedule.placement.regions[e->schedule.steps[block].subject];
  int at = block;
  for (lu_ref ref; (ref = next_variable(e, block, &at));) {
    lu_ref first = node_at(e, ref)->operands[region->condition && region->polarity ? 2 : 1];
    for (int way = 0; way < ways_of(e, ref); way++) {
      begin_definition(e, ref, way, true);
      lu_append(&e->text, "%s;\n", e->names[first][way]);
    }
  }
  begin_line(e);
  if (region->loop) {
    int turn = ++e->name_count;
    const char *count = e->names[node_at(e, region->loop)->operands[0]][0];
    lu_append(&e->text, "for (int32_t t%d = 0; t%d < %s%s; t%d++) {\n", turn, turn, count,
              is_scalar(e) ? "" : "[0]", turn);
  } else {
    write_test(e, region);
  }
  e->indent += 2;
}

// Carries all change at once, so one that takes another's value takes it from a copy.
static void advance_carries(emitter *e, int block) {
  lu_text updates = lu_empty_text(e->graph->arena);
  int at = block;
  for (lu_ref ref; (ref = next_variable(e, block, &at));) {
    lu_ref next = node_at(e, ref)->operands[2];
    for (int way = 0; next != ref && way < ways_of(e, ref); way++) {
      const char *value = e->names[next][way];
      if (node_at(e, next)->op == LU_OP_CARRY || is_negation(e, next)) {
        const char *copy = lu_format(e->graph->arena, "t%d", ++e->name_count);
        begin_line(e);
        lu_append(&e->text, "const %s %s = %s;\n", lu_c_type(e->target, node_at(e, ref)->type),
                  copy, value);
        value = copy;
      }
      lu_append(&updates, "%*s%s = %s;\n", e->indent, "", e->names[ref][way], value);
    }
  }
  lu_append(&e->text, "%s", updates.chars);
}

static void close_block(emitter *e, int block) {
  if (e->schedule.placement.regions[e->schedule.steps[block].subject].loop) {
    advance_carries(e, block);
  }
  e->indent -= 2;
  begin_line(e);
  lu_append(&e->text, "}\n");
}

static void note_use(int *last_use, lu_ref ref, int at) {
  last_use[ref] = at > last_use[ref] ? at : last_use[ref];
}

static void find_escapes(emitter *e, const lu_ref *roots, int root_count) {
  const lu_schedule *schedule = &e->schedule;
  const lu_step *steps = schedule->steps;
  int *last_use = LU_NEW(e->graph->arena, int, e->graph->count);
  for (int at = 0; at < schedule->step_count; at++) {
    if (steps[at].kind == LU_STEP_NODE) {
      const lu_node *node = node_at(e, steps[at].subject);
      for (int i = 0; i < 3; i++) {
        int use = node->op == LU_OP_CARRY && i == 2 ? steps[steps[at].block].end : at;
        note_use(last_use, node->operands[i], use);
      }
    } else if (steps[at].kind == LU_STEP_OPEN) {
      const lu_region *region = &schedule->placement.regions[steps[at].subject];
      lu_ref needed = region->loop ? node_at(e, region->loop)->operands[0] : region->condition;
      note_use(last_use, needed, at);
    }
  }
  for (int i = 0; i < root_count; i++) {
    last_use[roots[i]] = schedule->step_count;
  }
  for (int at = schedule->step_count - 1; at >= 0; at--) {
    lu_ref ref = steps[at].subject;
    if (steps[at].kind == LU_STEP_NODE && is_negation(e, ref)) {
      note_use(last_use, node_at(e, ref)->operands[0], last_use[ref]);
    } else if (steps[at].kind == LU_STEP_NODE) {
      const lu_step *scope = &steps[steps[at].block];
      if (schedule->placement.is_inside[ref] || node_at(e, ref)->op == LU_OP_CARRY) {
        scope = &steps[scope->block];
      }
      e->escapes[ref] = scope->subject > LU_BODY_REGION && last_use[ref] > scope->end;
    }
  }
}

// Writes one of the two outermost blocks, without braces.
static const char *write_section(emitter *e, int block) {
  const lu_step *steps = e->schedule.steps;
  for (int at = block + 1; at < steps[block].end; at++) {
    lu_ref ref = steps[at].subject;
    if (steps[at].kind == LU_STEP_NODE && e->escapes[ref]) {
      give_name(e, ref);
      for (int way = 0; way < ways_of(e, ref); way++) {
        begin_line(e);
        lu_append(&e->text, "%s %s = %s;\n", lu_c_type(e->target, node_at(e, ref)->type),
                  e->names[ref][way], is_scalar(e) ? "0" : "{0}");
      }
    }
  }
  for (int at = block + 1; at < steps[block].end; at++) {
    if (steps[at].kind == LU_STEP_NODE) {
      at = write_turns(e, at) - 1;
    } else if (steps[at].kind == LU_STEP_OPEN) {
      open_block(e, at);
    } else {
      close_block(e, steps[at].block);
    }
  }
  const char *section = e->text.chars;
  e->text = lu_empty_text(e->graph->arena);
  return section;
}

lu_code lu_emit(const lu_graph *graph, const lu_ref *roots, int root_count, lu_target target,
                int indent, lu_input_text *input, void *context) {
  lu_arena *arena = graph->arena;
  emitter e = {
      .graph = graph,
      .target = target,
      .input = input,
      .context = context,
      .schedule = lu_make_schedule(graph, roots, root_count),
      .names = lu_arena_allocate(arena, graph->count, sizeof *e.names),
      .escapes = LU_NEW(arena, bool, graph->count),
      .ready = LU_NEW(arena, int, graph->count),
      .text = lu_empty_text(arena),
      .indent = indent,
  };
  find_escapes(&e, roots, root_count);
  for (lu_ref ref = 1; ref < graph->count; ref++) {
    if (e.schedule.placement.home[ref] && lu_is_constant(graph, ref)) {
      write_constant(&e, ref);
    }
  }

  lu_code code = {.results = LU_NEW(arena, const char *, root_count *target.ways)};
  code.uniform = write_section(&e, 0);
  code.body = write_section(&e, e.schedule.steps[0].end + 1);
  for (int i = 0; i < root_count * target.ways; i++) {
    code.results[i] = e.names[roots[i / target.ways]][i % target.ways];
  }
  return code;
}
