// Writes a schedule as C, one operation to a statement.
#include "backend/prelude.h"
#include "backend/schedule.h"
#include "backend/spelling.h"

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

static bool is_scalar(const emitter *e) {
  return e->target.isa == LU_ISA_SCALAR;
}

static const lu_node *node_at(const emitter *e, lu_ref ref) {
  return &e->graph->nodes[ref];
}

static int ways_of(const emitter *e, lu_ref ref) {
  return node_at(e, ref)->lattice == LU_UNIFORM ? 1 : e->target.ways;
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
  const char *value = lu_literal(e->graph->arena, e->target, node_at(e, ref));
  if (is_scalar(e)) {
    for (int way = 0; way < e->target.ways; way++) {
      e->names[ref][way] = value;
    }
    return;
  }
  give_name(e, ref);
  begin_line(e);
  lu_append(&e->text,
            "%sconst %s %s = ", lu_is_zero(node_at(e, ref)) ? "__attribute__((unused)) " : "",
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
  const char *pattern = lu_pattern_of(e->graph, e->target, node);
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

static bool is_exit(const emitter *e, const lu_step *step) {
  return step->kind == LU_STEP_NODE && node_at(e, step->subject)->op == LU_OP_EXIT;
}

static bool is_operation(const emitter *e, const lu_step *step) {
  return step->kind == LU_STEP_NODE && !is_exit(e, step);
}

// The ways take turns at a few operations each. A turn is short enough that the processor sees
// several at once, and long enough that its intermediate values never leave the registers. Returns
// the step after this round of turns.
static int write_turns(emitter *e, int first) {
  const lu_step *steps = e->schedule.steps;
  int end = first;
  for (int count = 0, wait = 0;
       is_operation(e, &steps[end]) && count < TURN_OPERATIONS && wait < TURN_CYCLES; end++) {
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

static const char *joined_ways(const emitter *e, lu_ref condition, const char *joint) {
  lu_text lanes = lu_empty_text(e->graph->arena);
  for (int way = 0; way < ways_of(e, condition); way++) {
    lu_append(&lanes, "%s%s", way ? joint : "", e->names[condition][way]);
  }
  return lanes.chars;
}

static void write_exit(emitter *e, lu_ref exit) {
  begin_line(e);
  lu_append(&e->text, "if (__builtin_expect(v_any(%s), 0)) break;\n",
            joined_ways(e, node_at(e, exit)->operands[0], " | "));
}

static void write_test(emitter *e, const lu_region *region) {
  lu_ref condition = region->condition;
  const char *lanes = joined_ways(e, condition, region->polarity ? " | " : " & ");
  const char *pattern = region->polarity ? "if (v_any($0)) {\n" : "if (!v_all($0)) {\n";
  if (is_scalar(e)) {
    pattern = region->polarity     ? "if ($0) {\n"
              : e->target.ways > 1 ? "if (!($0)) {\n"
                                   : "if (!$0) {\n";
  } else if (node_at(e, condition)->op == LU_OP_RARELY) {
    pattern = "if (__builtin_expect(v_any($0), 0)) {\n";
  }
  lu_append_pattern(&e->text, e->target, pattern, &lanes);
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
    if (is_exit(e, &steps[at])) {
      write_exit(e, steps[at].subject);
    } else if (steps[at].kind == LU_STEP_NODE) {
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
