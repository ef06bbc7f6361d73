// From checked functions to graphs: laws, entries and the calls within them.
#include "compiler/lowering.h"

#include <math.h>
#include <string.h>

enum {
  MAX_CALL_NOTES = 8
};

void lu_refuse(lu_lowering *lowering, lu_place place, const char *message) {
  lu_report(lowering->compiler, place, "%s", message);
  const lu_call_frame *frame = lowering->frame;
  for (int i = 0; i < MAX_CALL_NOTES && frame && frame->caller; i++, frame = frame->caller) {
    lu_note(lowering->compiler, frame->call, "in this call of '%s'", frame->function->short_name);
  }
  lu_abandon(lowering->compiler);
}

lu_ref *lu_new_value(lu_lowering *lowering, int size) {
  lu_spend(lowering->compiler, size);
  return LU_NEW(lowering->compiler->arena, lu_ref, size);
}

lu_ref *lu_copy_value(lu_lowering *lowering, const lu_ref *value, int size) {
  return memcpy(lu_new_value(lowering, size), value, (size_t)size * sizeof *value);
}

int lu_lattice_of_value(lu_lowering *lowering, lu_place place, const lu_ref *value, int size) {
  int lattice = LU_UNIFORM;
  for (int i = 0; i < size; i++) {
    lattice = lu_join_lattices(lattice, lowering->graph->nodes[value[i]].lattice);
  }
  if (lattice == LU_MIXED) {
    lu_refuse(
        lowering, place,
        "this mixes two lattices, whose sites do not correspond; reduce one of them with sum, "
        "mean, minimum or maximum, or put the fields in one lattice");
  }
  return lattice;
}

const lu_ref *lu_fold_exits(lu_lowering *lowering) {
  const lu_call_frame *frame = lowering->frame;
  const lu_type *type = frame->function->function.result;
  lu_ref *result = lu_new_value(lowering, type->size);
  for (int i = 0; i < type->size; i++) {
    int last = frame->exit_count - 1;
    result[i] = last < 0 ? lu_constant(lowering->graph, lu_scalar_at(type, i), 0)
                         : frame->exits[last].value[i];
    for (int j = last - 1; j >= 0; j--) {
      const lu_exit *exit = &frame->exits[j];
      result[i] = lu_op3(lowering->graph, LU_OP_SELECT, exit->condition, exit->value[i], result[i]);
    }
  }
  return result;
}

static const lu_ref *lower_primitive(lu_lowering *lowering, const lu_symbol *function,
                                     const lu_ref *arguments) {
  static const struct {
    const char *name;
    lu_op op;
  } primitives[] = {
      {"abs", LU_OP_ABS},     {"atan2", LU_OP_ATAN2}, {"copysign", LU_OP_COPYSIGN},
      {"cos", LU_OP_COS},     {"exp", LU_OP_EXP},     {"expm1", LU_OP_EXPM1},
      {"floor", LU_OP_FLOOR}, {"fma", LU_OP_FMA},     {"log", LU_OP_LOG},
      {"log1p", LU_OP_LOG1P}, {"sin", LU_OP_SIN},     {"rarely", LU_OP_RARELY},
      {"sqrt", LU_OP_SQRT},
  };
  for (size_t i = 0; i < sizeof primitives / sizeof *primitives; i++) {
    if (strcmp(primitives[i].name, function->short_name) == 0) {
      lu_node node = {.op = primitives[i].op};
      memcpy(node.operands, arguments, (size_t)function->member_count * sizeof *arguments);
      lu_ref result = lu_add_node(lowering->graph, node);
      return lu_copy_value(lowering, &result, 1);
    }
  }
  lu_refuse(lowering, function->place, "this function has no body");
}

const lu_ref *lu_lower_function(lu_lowering *lowering, const lu_symbol *function, lu_place call,
                                const lu_ref *arguments) {
  if (!function->body) {
    return lower_primitive(lowering, function, arguments);
  }
  const lu_type *result_type = function->function.result;
  int first_variable = LU_RESULT + result_type->size;
  lu_ref *refs = lu_new_value(lowering, first_variable + function->frame_size);
  refs[LU_IS_REACHED] = lu_constant(lowering->graph, LU_BOOL, true);
  refs[LU_IS_DONE] = lu_constant(lowering->graph, LU_BOOL, false);
  bool may_write = lowering->frame && result_type->shape == LU_VOID;
  refs[LU_IS_CALLED] = may_write ? lu_active_sites(lowering) : refs[LU_IS_REACHED];

  lu_call_frame frame = {
      .function = function,
      .held = {refs, first_variable, lowering->held},
      .variables = refs + first_variable,
      .call = call,
      .caller = lowering->frame,
  };
  lowering->frame = &frame;
  lowering->held = &frame.held;
  for (int i = 0; i < function->member_count; i++) {
    lu_bind(lowering, function->members[i].variable,
            arguments + function->function.parameters[i].offset);
  }
  lu_lower_statement(lowering, function->body);
  const lu_ref *result = lu_fold_exits(lowering);
  lowering->held = frame.held.outer;
  lowering->frame = frame.caller;
  return result;
}

void lu_end_update(lu_lowering *lowering, lu_store *stores, int store_count) {
  lu_arena *arena = lowering->compiler->arena;
  lu_spend(lowering->compiler, lowering->object_slot_count);
  for (int slot = 0; slot < lowering->object_slot_count; slot++) {
    if (lowering->written[slot]) {
      LU_PUSH(arena, stores, store_count, ((lu_store){slot, lowering->written[slot]}));
      lowering->written[slot] = 0;
    }
  }
  if (store_count) {
    lu_action *update = LU_NEW(arena, lu_action, 1);
    update->stores = stores;
    update->store_count = store_count;
    *lowering->next_action = update;
    lowering->next_action = &update->next;
  }
}

double lu_evaluate_constant(lu_compiler *compiler, const lu_symbol *constant) {
  lu_lowering lowering = {compiler, lu_new_graph(compiler->arena, LU_DOUBLE), .unrolled = 1};
  lu_ref value = *lu_lower(&lowering, constant->value);
  return lu_is_constant(lowering.graph, value) ? lowering.graph->nodes[value].number : NAN;
}

static lu_lowering begin(lu_module *module, const lu_function *function, lu_precision precision) {
  // An earlier lowering may have been refused halfway.
  lu_compiler *compiler = module->compiler;
  compiler->error_count = 0;
  compiler->depth = 0;
  compiler->work = 0;
  compiler->recovery = NULL;
  compiler->here = function->symbol->place;

  lu_check_definition(compiler, function->symbol, function->symbol->place);
  lu_stop_on_errors(compiler);
  return (lu_lowering){compiler, lu_new_graph(module->arena, precision), .unrolled = 1};
}

lu_law_graph lu_lower_law(lu_module *module, const lu_function *law, lu_precision precision,
                          int lattice) {
  lu_lowering lowering = begin(module, law, precision);
  const lu_symbol *symbol = law->symbol;
  if (law->uses_objects || law->result->shape == LU_VOID) {
    lu_error(module->compiler, symbol->place,
             "'%s' is not a law: a law returns a value, and depends on its parameters alone",
             law->short_name);
  }
  lu_ref *inputs = lu_new_value(&lowering, law->input_size);
  for (int i = 0; i < law->input_size; i++) {
    inputs[i] = lu_input(lowering.graph, lu_scalar_at(symbol->type, i), i, lattice);
  }
  const lu_ref *results = lu_lower_function(&lowering, symbol, symbol->place, inputs);
  return (lu_law_graph){lowering.graph, lu_copy_value(&lowering, results, law->result->size)};
}

lu_entry_graph lu_lower_entry(lu_module *module, const lu_function *entry, lu_precision precision) {
  lu_lowering lowering = begin(module, entry, precision);
  if (!lu_is_entry(entry)) {
    lu_error(module->compiler, entry->symbol->place,
             "'%s' is not an entry: an entry is a void function with no parameters",
             entry->short_name);
  }
  for (int i = 0; i < module->object_count; i++) {
    lowering.object_slot_count += module->objects[i]->type->size;
  }
  lu_entry_graph lowered = {.graph = lowering.graph};
  lowering.written = lu_new_value(&lowering, lowering.object_slot_count);
  lowering.next_action = &lowered.actions;
  lu_lower_function(&lowering, entry->symbol, entry->symbol->place, lu_new_value(&lowering, 0));
  lu_end_update(&lowering, NULL, 0);
  return lowered;
}
