// Loops. A short one is unrolled. One that writes fields or reduces them needs every site to finish
// a turn before the next begins, so the host runs it. It also runs an entry's loops that may be
// long, since only between its turns can a run be stopped. Any other is a loop within the graph.
#include "compiler/lowering.h"

#include <string.h>

// How many copies of a body are worth their compile time. One that writes fields tends to be large.
enum {
  MAX_COPIES = 32,
  MAX_COPIES_OF_UPDATE = 8
};

// The most turns that an entry's loop may take without a chance to stop.
enum {
  MAX_UNWATCHED_TURNS = 1000
};

// A scalar that is kept from one turn to the next.
typedef struct {
  lu_ref *home;
  lu_ref first;
  int lattice;
  bool changes;
  lu_ref kept; // The carry, or the slot's input, that stands for it in the body.
} passenger;

typedef struct {
  lu_lowering *lowering;
  const lu_statement *statement;
  lu_ref *counter;
  lu_ref stride;
  lu_ref turns;
  passenger *passengers;
  int passenger_count;
} loop_state;

static lu_ref uniform_bound(lu_lowering *lowering, const lu_expression *bound) {
  lu_ref value = *lu_lower(lowering, bound);
  if (lowering->graph->nodes[value].lattice != LU_UNIFORM) {
    lu_refuse(lowering, lu_start_of(bound),
              "a loop's bounds must be the same at every site, but this varies; loop to a fixed "
              "bound, with an 'if' inside");
  }
  return value;
}

// A step that leads away from the bound gives no turns.
static lu_ref count_turns(const loop_state *loop, lu_ref bound) {
  lu_graph *graph = loop->lowering->graph;
  lu_operator comparison = loop->statement->comparison;
  bool rises = comparison == LU_LESS || comparison == LU_LESS_EQUAL;
  bool is_strict = comparison == LU_LESS || comparison == LU_GREATER;
  lu_ref low = rises ? *loop->counter : bound;
  lu_ref high = rises ? bound : *loop->counter;
  lu_ref pace = rises ? loop->stride : lu_op1(graph, LU_OP_NEGATE, loop->stride);
  if (lu_is_constant(graph, pace) && graph->nodes[pace].number <= 0) {
    lu_refuse(loop->lowering, lu_start_of(loop->statement->stride),
              "this step never brings the counter to its bound");
  }
  lu_ref zero = lu_constant(graph, LU_INT, 0);
  lu_ref span = lu_op2(graph, LU_OP_SUBTRACT, lu_op2(graph, LU_OP_SUBTRACT, high, low),
                       lu_constant(graph, LU_INT, is_strict));
  lu_ref turns = lu_op2(graph, LU_OP_ADD, lu_op2(graph, LU_OP_DIVIDE, span, pace),
                        lu_constant(graph, LU_INT, 1));
  lu_ref starts =
      lu_op2(graph, LU_OP_AND, lu_op2(graph, is_strict ? LU_OP_LESS : LU_OP_LESS_EQUAL, low, high),
             lu_op2(graph, LU_OP_LESS, zero, pace));
  turns = lu_op3(graph, LU_OP_SELECT, starts, turns, zero);
  if (lu_is_constant(graph, turns) && starts == lu_constant(graph, LU_BOOL, true) &&
      (graph->nodes[span].number < 0 || graph->nodes[turns].number < 0)) {
    lu_refuse(loop->lowering, loop->statement->place,
              "this loop has more turns than an int can count");
  }
  return turns;
}

static bool lower_turn(loop_state *loop) {
  lu_held *held = &loop->lowering->frame->held;
  int count = held->count;
  bool returns = lu_lower_statement(loop->lowering, loop->statement->body);
  held->count = count;
  *loop->counter = lu_op2(loop->lowering->graph, LU_OP_ADD, *loop->counter, loop->stride);
  return returns;
}

static bool unroll(loop_state *loop, int turns) {
  lu_lowering *lowering = loop->lowering;
  int64_t outer = lowering->unrolled;
  lowering->unrolled = outer > MAX_COPIES ? outer : outer * turns;
  bool returns = false;
  for (int turn = 0; turn < turns && !returns; turn++) {
    returns = lower_turn(loop);
  }
  lowering->unrolled = outer;
  return returns;
}

static void board(loop_state *loop, lu_ref *home, bool changes) {
  lu_lowering *lowering = loop->lowering;
  lu_spend(lowering->compiler, 1 + loop->passenger_count / 16);
  for (int i = 0; i < loop->passenger_count; i++) {
    if (loop->passengers[i].home == home) {
      return;
    }
  }
  int lattice = lu_lattice_of_value(lowering, loop->statement->place, home, 1);
  passenger boarding = {home, *home, lattice, changes, 0};
  LU_PUSH(lowering->compiler->arena, loop->passengers, loop->passenger_count, boarding);
}

// The list of exits cannot grow from turn to turn, so around a loop it is folded into the frame.
static void close_exits(const loop_state *loop) {
  const lu_call_frame *frame = loop->lowering->frame;
  if (loop->statement->effects & LU_RETURNS) {
    size_t size = (size_t)frame->function->function.result->size;
    memcpy(frame->held.refs + LU_RESULT, lu_fold_exits(loop->lowering), size * sizeof(lu_ref));
  }
}

static void reopen_exits(const loop_state *loop) {
  lu_lowering *lowering = loop->lowering;
  lu_call_frame *frame = lowering->frame;
  if (loop->statement->effects & LU_RETURNS) {
    const lu_ref *refs = frame->held.refs;
    lu_exit earlier = {refs[LU_IS_DONE], lu_copy_value(lowering, refs + LU_RESULT,
                                                       frame->function->function.result->size)};
    frame->exit_count = 0;
    LU_PUSH(lowering->compiler->arena, frame->exits, frame->exit_count, earlier);
  }
}

static void board_what_changes(loop_state *loop) {
  const lu_statement *statement = loop->statement;
  const lu_call_frame *frame = loop->lowering->frame;
  board(loop, loop->counter, true);
  for (int i = 0; i < statement->assigned_count; i++) {
    const lu_variable *variable = statement->assigned[i];
    for (int j = 0; j < variable->type->size; j++) {
      board(loop, frame->variables + variable->offset + j, true);
    }
  }
  close_exits(loop);
  if (statement->effects & LU_RETURNS) {
    for (lu_ref *home = frame->held.refs + LU_IS_DONE; home < frame->variables; home++) {
      board(loop, home, true);
    }
  }
}

// A variable that starts out uniform may vary after a turn. Returns whether the turn showed none to
// do so; if one did, the body must be lowered again.
static bool try_turn(loop_state *loop) {
  for (int i = 0; i < loop->passenger_count; i++) {
    *loop->passengers[i].home = loop->passengers[i].kept;
  }
  reopen_exits(loop);
  lower_turn(loop);
  close_exits(loop);
  bool is_stable = true;
  for (int i = 0; i < loop->passenger_count; i++) {
    passenger *each = &loop->passengers[i];
    lu_ref both[] = {each->kept, *each->home};
    int lattice = lu_lattice_of_value(loop->lowering, loop->statement->place, both, 2);
    is_stable &= lattice == each->lattice;
    each->lattice = lattice;
  }
  return is_stable;
}

static void loop_in_graph(loop_state *loop) {
  lu_lowering *lowering = loop->lowering;
  lu_graph *graph = lowering->graph;
  lu_ref outer = lowering->loop;
  board_what_changes(loop);
  do {
    lowering->loop = lu_op2(graph, LU_OP_LOOP, loop->turns, outer);
    for (int i = 0; i < loop->passenger_count; i++) {
      passenger *each = &loop->passengers[i];
      lu_node carry = {
          .op = LU_OP_CARRY, .operands = {lowering->loop, each->first}, .lattice = each->lattice};
      each->kept = lu_add_node(graph, carry);
    }
  } while (!try_turn(loop));

  lu_ref end = lu_op1(graph, LU_OP_END, lowering->loop);
  for (int i = 0; i < loop->passenger_count; i++) {
    const passenger *each = &loop->passengers[i];
    graph->nodes[each->kept].operands[2] = *each->home;
    *each->home = lu_op2(graph, LU_OP_AFTER, end, each->kept);
  }
  lowering->loop = outer;
  reopen_exits(loop);
}

// Constants and the slots of earlier loops mean the same in every update.
static bool outlives_update(const lu_lowering *lowering, lu_ref ref) {
  const lu_node *node = &lowering->graph->nodes[ref];
  return !ref || node->op == LU_OP_CONSTANT ||
         (node->op == LU_OP_INPUT && node->index >= lowering->object_slot_count);
}

static lu_ref new_slot(lu_lowering *lowering, lu_scalar type, int lattice) {
  lu_module *module = &lowering->compiler->module;
  LU_PUSH(module->arena, module->slots, module->slot_count, ((lu_slot){type, lattice}));
  return lu_input(lowering->graph, type, module->slot_count - 1, lattice);
}

// Gives the passengers slots, and ends the update by filling them. Returns the loop's action.
static lu_action *begin_host_loop(loop_state *loop) {
  lu_lowering *lowering = loop->lowering;
  lu_graph *graph = lowering->graph;
  lu_store *stores = NULL;
  int store_count = 0;
  for (int i = 0; i < loop->passenger_count; i++) {
    passenger *each = &loop->passengers[i];
    each->kept = new_slot(lowering, graph->nodes[each->first].type, each->lattice);
    LU_PUSH(graph->arena, stores, store_count,
            ((lu_store){graph->nodes[each->kept].index, each->first}));
  }
  lu_ref turns = new_slot(lowering, LU_INT, LU_UNIFORM);
  lu_action *action = LU_NEW(graph->arena, lu_action, 1);
  action->is_loop = true;
  action->count_slot = graph->nodes[turns].index;
  LU_PUSH(graph->arena, stores, store_count, ((lu_store){action->count_slot, loop->turns}));
  lu_end_update(lowering, stores, store_count);
  *lowering->next_action = action;
  lowering->next_action = &action->body;
  return action;
}

static void end_host_turn(loop_state *loop) {
  lu_graph *graph = loop->lowering->graph;
  lu_store *stores = NULL;
  int store_count = 0;
  for (int i = 0; i < loop->passenger_count; i++) {
    const passenger *each = &loop->passengers[i];
    if (each->changes) {
      LU_PUSH(graph->arena, stores, store_count,
              ((lu_store){graph->nodes[each->kept].index, *each->home}));
    }
    *each->home = each->kept;
  }
  lu_end_update(loop->lowering, stores, store_count);
}

static void loop_on_host(loop_state *loop) {
  lu_lowering *lowering = loop->lowering;
  lu_graph *graph = lowering->graph;
  lu_ref active = lu_active_sites(lowering);
  if (graph->nodes[active].lattice == LU_UNIFORM) {
    loop->turns = lu_op3(graph, LU_OP_SELECT, active, loop->turns, lu_constant(graph, LU_INT, 0));
  }
  board_what_changes(loop);
  for (const lu_held *held = lowering->held; held; held = held->outer) {
    for (int i = 0; i < held->count; i++) {
      if (!outlives_update(lowering, held->refs[i])) {
        board(loop, &held->refs[i], false);
      }
    }
  }

  lu_lowering before = *lowering;
  int slot_count = lowering->compiler->module.slot_count;
  lu_action *action = NULL;
  do {
    lowering->compiler->module.slot_count = slot_count;
    lowering->next_action = before.next_action;
    lowering->written = lu_copy_value(lowering, before.written, before.object_slot_count);
    action = begin_host_loop(loop);
  } while (!try_turn(loop));
  end_host_turn(loop);
  lowering->next_action = &action->next;
}

// A derivative cannot be followed through the slots of a loop that the host runs.
static bool has_mark_in_scope(const lu_lowering *lowering) {
  for (const lu_held *held = lowering->held; held; held = held->outer) {
    lu_spend(lowering->compiler, held->count);
    for (int i = 0; i < held->count; i++) {
      if (lowering->graph->nodes[held->refs[i]].op == LU_OP_MARK) {
        return true;
      }
    }
  }
  return false;
}

bool lu_lower_loop(lu_lowering *lowering, const lu_statement *statement) {
  lu_call_frame *frame = lowering->frame;
  int count = frame->held.count;
  lu_ref first = uniform_bound(lowering, statement->value);
  lu_bind(lowering, statement->variable, &first);
  loop_state loop = {
      .lowering = lowering,
      .statement = statement,
      .counter = frame->variables + statement->variable->offset,
      .stride = uniform_bound(lowering, statement->stride),
  };
  loop.turns = count_turns(&loop, uniform_bound(lowering, statement->bound));
  lu_held held_stride = {&loop.stride, 1, lowering->held};
  lowering->held = &held_stride;

  bool may_use_host = frame->function->function.result->shape == LU_VOID;
  bool needs_host = may_use_host && (statement->effects & (LU_WRITES_OBJECTS | LU_REDUCES));
  bool must_unroll =
      statement->variable->picks_neighbours || (statement->effects & LU_PICKS_NEIGHBOURS);
  bool is_known = lu_is_constant(lowering->graph, loop.turns);
  int turns = is_known ? (int)lowering->graph->nodes[loop.turns].number : 0;
  bool is_short =
      turns <= 1 || turns * lowering->unrolled <= (needs_host ? MAX_COPIES_OF_UPDATE : MAX_COPIES);
  bool may_be_long = !lowering->loop && (!is_known || turns > MAX_UNWATCHED_TURNS);
  bool returns = false;
  if (is_known && (is_short || must_unroll)) {
    returns = unroll(&loop, turns);
  } else if (needs_host || (may_use_host && may_be_long && !has_mark_in_scope(lowering))) {
    loop_on_host(&loop);
  } else {
    loop_in_graph(&loop);
  }
  lowering->held = held_stride.outer;
  frame->held.count = count;
  return returns;
}
