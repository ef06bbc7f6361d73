// The built-ins for lattices: reductions and geometry.
#include "compiler/intrinsics.h"

static const lu_type *check_reduction(lu_checker *checker, lu_expression *call) {
  const lu_type *type = lu_check(checker, call->operands[0]);
  if (type->shape == LU_STRUCT || type->scalar == LU_BOOL) {
    lu_error(checker->compiler, lu_start_of(call->operands[0]),
             "'%s' takes numbers, but this is %s%s", call->intrinsic->name,
             lu_type_name(checker->compiler->arena, type),
             type->shape == LU_STRUCT ? "" : "; int(condition) is 1 where it holds");
  }
  lu_add_effects(checker, LU_REDUCES | LU_READS_OBJECTS);
  return type;
}

// Reduces each component in place, and returns the lattice that was reduced.
static int reduce(lu_lowering *lowering, const lu_expression *call, lu_op op, lu_ref *value) {
  lu_graph *graph = lowering->graph;
  int lattice = lu_lattice_of_value(lowering, call->place, value, call->type->size);
  if (lattice == LU_UNIFORM) {
    lu_refuse(lowering, call->place,
              lu_format(graph->arena,
                        "'%s' goes over the sites of a lattice, but this depends on none",
                        call->intrinsic->name));
  }
  for (int i = 0; i < call->type->size; i++) {
    if (graph->nodes[value[i]].loop) {
      lu_refuse(lowering, call->place,
                "a reduction that changes from turn to turn of a loop must be in a void function");
    }
    value[i] = lu_op1(graph, op, lu_spread(graph, value[i], lattice));
  }
  return lattice;
}

static lu_ref *reduced_argument(lu_lowering *lowering, const lu_expression *call) {
  return lu_copy_value(lowering, lu_lower(lowering, call->operands[0]), call->type->size);
}

static const lu_ref *lower_reduction(lu_lowering *lowering, const lu_expression *call, lu_op op) {
  lu_ref *value = reduced_argument(lowering, call);
  reduce(lowering, call, op, value);
  return value;
}

static const lu_ref *lower_sum(lu_lowering *lowering, const lu_expression *call) {
  return lower_reduction(lowering, call, LU_OP_SUM);
}

static const lu_ref *lower_minimum(lu_lowering *lowering, const lu_expression *call) {
  return lower_reduction(lowering, call, LU_OP_MINIMUM);
}

static const lu_ref *lower_maximum(lu_lowering *lowering, const lu_expression *call) {
  return lower_reduction(lowering, call, LU_OP_MAXIMUM);
}

static const lu_type *check_mean(lu_checker *checker, lu_expression *call) {
  check_reduction(checker, call);
  return lu_promote(checker, call->operands[0]);
}

static const lu_ref *lower_mean(lu_lowering *lowering, const lu_expression *call) {
  lu_graph *graph = lowering->graph;
  lu_ref *value = reduced_argument(lowering, call);
  int lattice = reduce(lowering, call, LU_OP_SUM, value);
  lu_ref sites = lu_op1(graph, LU_OP_SUM, lu_spread(graph, lu_float(graph, 1), lattice));
  for (int i = 0; i < call->type->size; i++) {
    value[i] = lu_op2(graph, LU_OP_DIVIDE, value[i], sites);
  }
  return value;
}

static const lu_object *lattice_argument(lu_checker *checker, lu_expression *call) {
  lu_expression *argument = call->operands[0];
  lu_check(checker, argument);
  if (!argument->is_on_sites || !argument->symbol) {
    lu_error(checker->compiler, lu_start_of(argument), "'%s' takes the name of a lattice",
             call->intrinsic->name);
  }
  return &argument->symbol->object;
}

static const lu_type *check_spacing(lu_checker *checker, lu_expression *call) {
  lattice_argument(checker, call);
  return lu_scalar_type(checker->compiler, LU_FLOAT, lu_named_unit(checker->compiler, "m"));
}

static const lu_ref *lower_spacing(lu_lowering *lowering, const lu_expression *call) {
  lu_ref spacing = lu_float(lowering->graph, call->operands[0]->symbol->object.spacing);
  return lu_copy_value(lowering, &spacing, 1);
}

static const lu_type *check_position(lu_checker *checker, lu_expression *call) {
  int rank = lattice_argument(checker, call)->rank;
  return lu_array_type(checker->compiler, LU_FLOAT, rank, 1, lu_named_unit(checker->compiler, "m"));
}

static const lu_ref *lower_position(lu_lowering *lowering, const lu_expression *call) {
  lu_graph *graph = lowering->graph;
  const lu_object *lattice = &call->operands[0]->symbol->object;
  lu_ref *position = lu_new_value(lowering, lattice->rank);
  for (int axis = 0; axis < lattice->rank; axis++) {
    lu_node coordinate = {.op = LU_OP_COORDINATE, .lattice = lattice->lattice};
    coordinate.index = axis;
    lu_ref steps = lu_op1(graph, LU_OP_TO_FLOAT, lu_add_node(graph, coordinate));
    position[axis] = lu_op2(graph, LU_OP_MULTIPLY, steps, lu_float(graph, lattice->spacing));
  }
  return position;
}

const lu_intrinsic lu_lattice_intrinsics[] = {
    {"sum", 1, check_reduction, lower_sum},
    {"mean", 1, check_mean, lower_mean},
    {"minimum", 1, check_reduction, lower_minimum},
    {"maximum", 1, check_reduction, lower_maximum},
    {"spacing", 1, check_spacing, lower_spacing},
    {"position", 1, check_position, lower_position},
    {0},
};
