// Exact derivatives, by carrying a tangent forwards beside each node.
//
// A tangent of 0 is the absence of one, so that it never meets an infinite slope. The tangent of a
// select is a select of tangents, so a branch not taken cannot leak a NaN.
#include "compiler/front.h"

#include <math.h>

typedef struct {
  lu_graph *graph;
  lu_ref mark;
  lu_ref end; // The graph's size before we added to it.
  const bool *live;
  bool *depends;  // On the mark. For a loop, whether any of its carries does.
  lu_ref *copies; // A loop that depends is made anew, with carries for the tangents too.
  lu_ref *tangents;
} derivation;

static lu_ref negated(lu_graph *graph, lu_ref tangent) {
  return tangent ? lu_op1(graph, LU_OP_NEGATE, tangent) : 0;
}

static lu_ref added(lu_graph *graph, lu_ref a, lu_ref b) {
  if (!a || !b) {
    return a ? a : b;
  }
  return lu_op2(graph, LU_OP_ADD, a, b);
}

// tangent slope + rest
static lu_ref chained(lu_graph *graph, lu_ref tangent, lu_ref slope, lu_ref rest) {
  if (!tangent) {
    return rest;
  }
  return rest ? lu_op3(graph, LU_OP_FMA, tangent, slope, rest)
              : lu_op2(graph, LU_OP_MULTIPLY, tangent, slope);
}

static lu_ref or_zero(lu_graph *graph, lu_ref tangent) {
  return tangent ? tangent : lu_float(graph, 0);
}

// One reciprocal serves every component and every order of derivative.
static lu_ref reciprocal(lu_graph *graph, lu_ref x) {
  return lu_op2(graph, LU_OP_DIVIDE, lu_float(graph, 1), x);
}

static lu_ref sign_of(lu_graph *graph, lu_ref x) {
  return lu_op2(graph, LU_OP_COPYSIGN, lu_float(graph, 1), x);
}

static lu_ref is_zero(lu_graph *graph, lu_ref x) {
  return lu_op2(graph, LU_OP_EQUAL, x, lu_float(graph, 0));
}

static lu_ref zero_where(lu_graph *graph, lu_ref condition, lu_ref x) {
  return lu_op3(graph, LU_OP_SELECT, condition, lu_float(graph, 0), x);
}

static lu_ref product_tangent(lu_graph *graph, const lu_ref *x, const lu_ref *dx) {
  if (x[0] == x[1]) {
    lu_ref twice = lu_op2(graph, LU_OP_ADD, x[0], x[0]);
    return chained(graph, dx[0], twice, dx[2]);
  }
  return chained(graph, dx[0], x[1], chained(graph, dx[1], x[0], dx[2]));
}

// The root of something that rests at zero rests too, as in the length of a zero vector.
static lu_ref root_tangent(lu_graph *graph, lu_ref root, lu_ref dx) {
  lu_ref rests = lu_op2(graph, LU_OP_AND, is_zero(graph, root), is_zero(graph, dx));
  lu_ref slope = lu_op2(graph, LU_OP_MULTIPLY, reciprocal(graph, root), lu_float(graph, 0.5));
  return chained(graph, dx, zero_where(graph, rests, slope), 0);
}

static lu_ref angle_tangent(lu_graph *graph, const lu_ref *x, const lu_ref *dx) {
  lu_ref square = lu_op3(graph, LU_OP_FMA, x[0], x[0], lu_op2(graph, LU_OP_MULTIPLY, x[1], x[1]));
  lu_ref across = chained(graph, dx[0], x[1], chained(graph, negated(graph, dx[1]), x[0], 0));
  return chained(graph, across, reciprocal(graph, square), 0);
}

static lu_ref power_tangent(lu_graph *graph, lu_ref power, const lu_ref *x, const lu_ref *dx) {
  lu_ref lower =
      lu_op2(graph, LU_OP_POW, x[0], lu_op2(graph, LU_OP_SUBTRACT, x[1], lu_float(graph, 1)));
  // A zeroth power is flat even at a base of zero. Elsewhere the product must stand, since a
  // further derivative may be taken by the exponent.
  lu_ref is_flat = is_zero(graph, x[1]);
  if (!lu_is_constant(graph, x[1])) {
    lu_ref is_pole =
        lu_op2(graph, LU_OP_EQUAL, lu_op1(graph, LU_OP_ABS, lower), lu_float(graph, INFINITY));
    is_flat = lu_op2(graph, LU_OP_AND, is_flat, is_pole);
  }
  lu_ref by_base = zero_where(graph, is_flat, lu_op2(graph, LU_OP_MULTIPLY, x[1], lower));
  lu_ref by_exponent =
      zero_where(graph, is_zero(graph, power),
                 lu_op2(graph, LU_OP_MULTIPLY, power, lu_op1(graph, LU_OP_LOG, x[0])));
  return chained(graph, dx[0], by_base, chained(graph, dx[1], by_exponent, 0));
}

// The tangent of `y`, which is `node`, given those of its operands. At least one is there.
static lu_ref tangent_of(lu_graph *graph, lu_ref y, lu_node node, const lu_ref *dx) {
  const lu_ref *x = node.operands;
  switch (node.op) {
  case LU_OP_ADD:
    return added(graph, dx[0], dx[1]);
  case LU_OP_SUBTRACT:
    return added(graph, dx[0], negated(graph, dx[1]));
  case LU_OP_NEGATE:
    return negated(graph, dx[0]);
  case LU_OP_MULTIPLY:
  case LU_OP_FMA:
    return product_tangent(graph, x, dx);
  case LU_OP_DIVIDE:
    return chained(graph, chained(graph, negated(graph, dx[1]), y, dx[0]), reciprocal(graph, x[1]),
                   0);
  case LU_OP_ABS:
    return chained(graph, dx[0], sign_of(graph, x[0]), 0);
  case LU_OP_COPYSIGN:
    return chained(graph, dx[0],
                   lu_op2(graph, LU_OP_MULTIPLY, sign_of(graph, x[0]), sign_of(graph, x[1])), 0);
  case LU_OP_SQRT:
    return root_tangent(graph, y, dx[0]);
  case LU_OP_SELECT:
    return lu_op3(graph, LU_OP_SELECT, x[0], or_zero(graph, dx[1]), or_zero(graph, dx[2]));
  case LU_OP_SIN:
    return chained(graph, dx[0], lu_op1(graph, LU_OP_COS, x[0]), 0);
  case LU_OP_COS:
    return chained(graph, negated(graph, dx[0]), lu_op1(graph, LU_OP_SIN, x[0]), 0);
  case LU_OP_ATAN2:
    return angle_tangent(graph, x, dx);
  case LU_OP_EXP:
  case LU_OP_EXPM1:
    return chained(graph, dx[0], lu_op1(graph, LU_OP_EXP, x[0]), 0);
  case LU_OP_LOG:
    return chained(graph, dx[0], reciprocal(graph, x[0]), 0);
  case LU_OP_LOG1P:
    return chained(graph, dx[0],
                   reciprocal(graph, lu_op2(graph, LU_OP_ADD, x[0], lu_float(graph, 1))), 0);
  case LU_OP_POW:
    return power_tangent(graph, y, x, dx);
  case LU_OP_NEIGHBOUR:
  case LU_OP_SUM:
    node.operands[0] = lu_spread(graph, dx[0], graph->nodes[x[0]].lattice);
    return lu_add_node(graph, node);
  default: // A mark or a spread.
    return dx[0];
  }
}

static bool find_whether_depends(derivation *work, lu_ref ref) {
  const lu_node *node = &work->graph->nodes[ref];
  const bool *depends = work->depends;
  switch (node->op) {
  case LU_OP_LOOP:
    return depends[node->operands[1]];
  case LU_OP_END:
    return depends[node->operands[0]];
  case LU_OP_AFTER:
    return depends[node->operands[1]];
  case LU_OP_FLOOR:
    return false;
  case LU_OP_CARRY:
    return node->type == LU_FLOAT && (depends[node->operands[1]] || depends[node->operands[2]]);
  default:
    return node->type == LU_FLOAT &&
           (depends[node->operands[0]] || depends[node->operands[1]] || depends[node->operands[2]]);
  }
}

// Carries point forwards, so this goes round until nothing more is found.
static void find_dependents(derivation *work) {
  work->depends[work->mark] = true;
  for (bool goes_on = true; goes_on;) {
    goes_on = false;
    for (lu_ref ref = work->mark + 1; ref < work->end; ref++) {
      if (work->live[ref] && !work->depends[ref] && find_whether_depends(work, ref)) {
        work->depends[ref] = true;
        const lu_node *node = &work->graph->nodes[ref];
        if (node->op == LU_OP_CARRY) {
          work->depends[node->operands[0]] = true;
        }
        goes_on = true;
      }
    }
  }
}

static const char *find_obstacle(const derivation *work) {
  for (lu_ref ref = work->mark + 1; ref < work->end; ref++) {
    const lu_node *node = &work->graph->nodes[ref];
    if (work->live[ref] && node->op == LU_OP_CARRY && node->type == LU_FLOAT &&
        !node->operands[2]) {
      return "this depends on a 'var' from the loop's earlier turns; take the derivative after the "
             "loop, or by a 'let' inside it";
    }
    if (work->depends[ref] && (node->op == LU_OP_MINIMUM || node->op == LU_OP_MAXIMUM)) {
      return "a derivative cannot be taken through minimum or maximum";
    }
    // It would be the derivative for a change at all sites at once, which passes for a gradient.
    if (work->depends[ref] && (node->op == LU_OP_SUM || node->op == LU_OP_NEIGHBOUR) &&
        work->graph->nodes[work->mark].lattice != LU_UNIFORM) {
      return "a derivative by a value that varies over sites cannot go through a sum or a "
             "neighbour; take the derivative of the site's own terms";
    }
  }
  return NULL;
}

static lu_ref copy_of(const derivation *work, lu_ref ref) {
  return work->copies[ref] ? work->copies[ref] : ref;
}

static void close_carries(const derivation *work, lu_ref loop, lu_ref end) {
  lu_graph *graph = work->graph;
  for (lu_ref ref = loop + 1; ref < end; ref++) {
    lu_node carry = graph->nodes[ref];
    if (!work->live[ref] || carry.op != LU_OP_CARRY || carry.operands[0] != loop) {
      continue;
    }
    graph->nodes[work->copies[ref]].operands[2] = copy_of(work, carry.operands[2]);
    if (work->depends[ref]) {
      lu_ref next = or_zero(graph, work->tangents[carry.operands[2]]);
      graph->nodes[work->tangents[ref]].operands[2] = next;
    }
  }
}

static void visit(derivation *work, lu_ref ref) {
  lu_graph *graph = work->graph;
  lu_node node = graph->nodes[ref];
  if (node.op == LU_OP_END && work->depends[ref]) {
    close_carries(work, node.operands[0], ref);
  }
  bool is_copied = work->depends[node.loop] ||
                   (work->depends[ref] && (node.op == LU_OP_LOOP || node.op == LU_OP_END));
  if (node.op == LU_OP_CARRY) {
    node.operands[2] = 0;
  }
  lu_ref dx[3];
  for (int i = 0; i < 3; i++) {
    dx[i] = work->tangents[node.operands[i]];
    node.operands[i] = copy_of(work, node.operands[i]);
  }
  if (is_copied) {
    work->copies[ref] = lu_add_node(graph, node);
  }
  if (!work->depends[ref] || node.op == LU_OP_LOOP || node.op == LU_OP_END) {
    return;
  }
  if (node.op == LU_OP_CARRY || node.op == LU_OP_AFTER) {
    node.operands[1] = or_zero(graph, dx[1]);
    work->tangents[ref] = lu_add_node(graph, node);
  } else if (dx[0] || dx[1] || dx[2]) {
    work->tangents[ref] = tangent_of(graph, copy_of(work, ref), node, dx);
  }
}

const char *lu_derive(lu_graph *graph, lu_ref mark, lu_ref *values, int count) {
  derivation work = {
      .graph = graph,
      .mark = mark,
      .end = graph->count,
      .live = lu_live_nodes(graph, values, count),
      .depends = LU_NEW(graph->arena, bool, graph->count),
      .copies = LU_NEW(graph->arena, lu_ref, graph->count),
      .tangents = LU_NEW(graph->arena, lu_ref, graph->count),
  };
  find_dependents(&work);
  const char *obstacle = find_obstacle(&work);
  if (obstacle) {
    return obstacle;
  }
  work.tangents[mark] = lu_float(graph, 1);
  for (lu_ref ref = mark + 1; ref < work.end; ref++) {
    if (work.live[ref]) {
      visit(&work, ref);
    }
  }
  for (int i = 0; i < count; i++) {
    values[i] = or_zero(graph, work.tangents[values[i]]);
  }
  return NULL;
}
