// From statements to nodes. Both sides of a branch run, and selects merge what they did.
#include "compiler/lowering.h"

#include <string.h>

void lu_bind(lu_lowering *lowering, const lu_variable *variable, const lu_ref *value) {
  lu_call_frame *frame = lowering->frame;
  lu_ref *own = frame->variables + variable->offset;
  memmove(own, value, (size_t)variable->type->size * sizeof *own);
  if (variable->is_marked) {
    *own = lu_op1(lowering->graph, LU_OP_MARK, *own);
  }
  frame->held.count = (int)(own - frame->held.refs) + variable->type->size;
}

lu_ref lu_active_sites(lu_lowering *lowering) {
  lu_graph *graph = lowering->graph;
  const lu_ref *refs = lowering->frame->held.refs;
  lu_ref is_running =
      lu_op2(graph, LU_OP_AND, refs[LU_IS_CALLED], lu_op1(graph, LU_OP_NOT, refs[LU_IS_DONE]));
  return lu_op2(graph, LU_OP_AND, is_running, refs[LU_IS_REACHED]);
}

static _Noreturn void refuse_store(lu_lowering *lowering, const lu_expression *target,
                                   int lattice) {
  const lu_compiler *compiler = lowering->compiler;
  const lu_symbol *object = target->symbol;
  const char *other = lattice > 0 ? compiler->module.objects[lattice - 1]->name : "another lattice";
  lu_refuse(
      lowering, lu_start_of(target),
      lu_format(compiler->arena,
                "'%s' %s, but the value or a condition around it varies over '%s'; reduce that "
                "with sum, mean, minimum or maximum",
                object->short_name,
                object->object.rank ? "has sites of its own" : "holds one value", other));
}

// A field is merged as it is written, since a later statement in the branch may read a neighbour.
static void write_object(lu_lowering *lowering, const lu_expression *target, const lu_ref *value) {
  lu_graph *graph = lowering->graph;
  int offset = 0;
  const lu_expression *holder = lu_holder_of(target, &offset);
  const lu_object *object = &holder->symbol->object;
  const lu_ref *old = lu_lower_unconverted(lowering, target);
  lu_ref active = lu_active_sites(lowering);
  for (int i = 0; i < target->type->size; i++) {
    if (value[i] == old[i]) {
      continue;
    }
    int lattice = lu_join_lattices(graph->nodes[active].lattice, graph->nodes[value[i]].lattice);
    if (lattice != LU_UNIFORM && lattice != object->lattice) {
      refuse_store(lowering, holder, lattice);
    }
    lu_ref merged = lu_op3(graph, LU_OP_SELECT, active, value[i], old[i]);
    lowering->written[object->first_slot + offset + i] = lu_spread(graph, merged, object->lattice);
  }
}

// Assigning components or an element assigns the whole, with that part replaced.
static void assign(lu_lowering *lowering, const lu_expression *target, const lu_ref *value) {
  int size = target->type->size;
  int offset = 0;
  const lu_expression *holder = lu_holder_of(target, &offset);
  if (holder && holder->variable) {
    memmove(lowering->frame->variables + holder->variable->offset + offset, value,
            (size_t)size * sizeof *value);
    return;
  }
  if (holder) {
    write_object(lowering, target, value);
    return;
  }
  const lu_expression *outer = target->operands[0];
  lu_ref *whole = lu_copy_value(lowering, lu_lower_unconverted(lowering, outer), outer->type->size);
  if (target->kind == LU_MEMBER) {
    for (int i = 0; i < size; i++) {
      whole[lu_member_part(target, i)] = value[i];
    }
  } else {
    const lu_ref *picks = lu_lower_picks(lowering, target);
    for (int i = 0; i < outer->type->size; i++) {
      whole[i] = lu_op3(lowering->graph, LU_OP_SELECT, picks[i / size], value[i % size], whole[i]);
    }
  }
  assign(lowering, outer, whole);
}

static void lower_return(lu_lowering *lowering, const lu_statement *statement) {
  lu_call_frame *frame = lowering->frame;
  lu_ref *refs = frame->held.refs;
  if (statement->value) {
    const lu_ref *value = lu_lower(lowering, statement->value);
    lu_exit exit = {refs[LU_IS_REACHED],
                    lu_copy_value(lowering, value, frame->function->function.result->size)};
    LU_PUSH(lowering->compiler->arena, frame->exits, frame->exit_count, exit);
  }
  refs[LU_IS_DONE] = lu_op2(lowering->graph, LU_OP_OR, refs[LU_IS_DONE], refs[LU_IS_REACHED]);
}

static bool lower_sequence(lu_lowering *lowering, const lu_statement *first) {
  int count = lowering->frame->held.count;
  bool returns = false;
  for (const lu_statement *statement = first; statement && !returns; statement = statement->next) {
    returns = lu_lower_statement(lowering, statement);
  }
  lowering->frame->held.count = count;
  return returns;
}

static bool lower_if(lu_lowering *lowering, const lu_statement *statement) {
  lu_graph *graph = lowering->graph;
  lu_ref condition = *lu_lower(lowering, statement->value);
  if (lu_is_constant(graph, condition)) {
    return lower_sequence(lowering, graph->nodes[condition].number != 0 ? statement->body
                                                                        : statement->otherwise);
  }
  lu_call_frame *frame = lowering->frame;
  lu_ref *variables = frame->variables;
  lu_ref *is_reached = &frame->held.refs[LU_IS_REACHED];
  int count = frame->held.count - (int)(variables - frame->held.refs);

  // `other` holds the variables from before, and then those that the first side left.
  lu_ref tests[] = {*is_reached, condition};
  lu_held held_tests = {tests, 2, lowering->held};
  lu_held other = {lu_copy_value(lowering, variables, count), count, &held_tests};
  lowering->held = &other;

  *is_reached = lu_op2(graph, LU_OP_AND, tests[0], tests[1]);
  bool first_returns = lower_sequence(lowering, statement->body);
  for (int i = 0; i < count; i++) {
    lu_ref before = other.refs[i];
    other.refs[i] = variables[i];
    variables[i] = before;
  }
  *is_reached = lu_op2(graph, LU_OP_AND, tests[0], lu_op1(graph, LU_OP_NOT, tests[1]));
  bool second_returns = lower_sequence(lowering, statement->otherwise);
  for (int i = 0; i < count && !first_returns; i++) {
    variables[i] = second_returns
                       ? other.refs[i]
                       : lu_op3(graph, LU_OP_SELECT, tests[1], other.refs[i], variables[i]);
  }
  *is_reached = tests[0];
  lowering->held = held_tests.outer;
  return first_returns && second_returns;
}

bool lu_lower_statement(lu_lowering *lowering, const lu_statement *statement) {
  bool returns = false;
  lu_enter(lowering->compiler, statement->place);
  switch (statement->kind) {
  case LU_BLOCK:
    returns = lower_sequence(lowering, statement->body);
    break;
  case LU_DECLARATION:
    lu_bind(lowering, statement->variable, lu_lower(lowering, statement->value));
    break;
  case LU_ASSIGNMENT:
    assign(lowering, statement->target, lu_lower(lowering, statement->value));
    break;
  case LU_EVALUATION:
    lu_lower(lowering, statement->value);
    break;
  case LU_IF:
    returns = lower_if(lowering, statement);
    break;
  case LU_FOR:
    returns = lu_lower_loop(lowering, statement);
    break;
  case LU_RETURN:
    lower_return(lowering, statement);
    returns = true;
    break;
  case LU_BROKEN:
    lu_refuse(lowering, statement->place, "this statement is in error");
  }
  lu_leave(lowering->compiler);
  return returns;
}
