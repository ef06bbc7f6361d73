// Building the graph.
#include "compiler/ir.h"

#include "compiler/simplify.h"

#include <string.h>

enum {
  FIRST_TABLE_SIZE = 256
};

lu_graph *lu_new_graph(lu_arena *arena, lu_precision precision) {
  lu_graph *graph = LU_NEW(arena, lu_graph, 1);
  graph->arena = arena;
  graph->precision = precision;
  graph->table_size = FIRST_TABLE_SIZE;
  graph->table = LU_NEW(arena, lu_ref, FIRST_TABLE_SIZE);
  LU_PUSH(arena, graph->nodes, graph->count, (lu_node){0});
  return graph;
}

int lu_join_lattices(int a, int b) {
  if (a == LU_UNIFORM || a == b) {
    return b;
  }
  return b == LU_UNIFORM ? a : LU_MIXED;
}

static lu_scalar type_of(const lu_graph *graph, const lu_node *node) {
  switch (node->op) {
  case LU_OP_CONSTANT:
  case LU_OP_INPUT:
    return node->type;
  case LU_OP_LESS:
  case LU_OP_LESS_EQUAL:
  case LU_OP_EQUAL:
    return LU_BOOL;
  case LU_OP_TO_FLOAT:
  case LU_OP_FROM_BITS:
    return LU_FLOAT;
  case LU_OP_TO_INT:
  case LU_OP_COORDINATE:
    return LU_INT;
  case LU_OP_TO_BITS:
    return LU_BITS;
  case LU_OP_SELECT:
  case LU_OP_CARRY:
  case LU_OP_AFTER:
    return graph->nodes[node->operands[1]].type;
  default:
    return graph->nodes[node->operands[0]].type;
  }
}

static int lattice_of(const lu_graph *graph, const lu_node *node) {
  switch (node->op) {
  case LU_OP_INPUT:
  case LU_OP_SPREAD:
  case LU_OP_COORDINATE:
  case LU_OP_CARRY:
    return node->lattice;
  case LU_OP_SUM:
  case LU_OP_MINIMUM:
  case LU_OP_MAXIMUM:
    return LU_UNIFORM;
  default:
    break;
  }
  int lattice = LU_UNIFORM;
  for (int i = 0; i < 3; i++) {
    lattice = lu_join_lattices(lattice, graph->nodes[node->operands[i]].lattice);
  }
  return lattice;
}

static lu_ref loop_of(const lu_graph *graph, const lu_node *node) {
  switch (node->op) {
  case LU_OP_LOOP:
    return node->operands[1];
  case LU_OP_CARRY:
    return node->operands[0];
  case LU_OP_END:
  case LU_OP_AFTER:
    return graph->nodes[node->operands[0]].loop;
  default:
    break;
  }
  // The operands' loops are nested, and the innermost began last.
  lu_ref loop = 0;
  for (int i = 0; i < 3; i++) {
    lu_ref other = graph->nodes[node->operands[i]].loop;
    loop = other > loop ? other : loop;
  }
  return loop;
}

// Whether two such nodes differ even when their contents are equal.
static bool has_identity(lu_op op) {
  return op == LU_OP_MARK || op == LU_OP_LOOP || op == LU_OP_CARRY;
}

static bool are_equal(const lu_node *a, const lu_node *b) {
  return a->op == b->op && a->type == b->type && a->lattice == b->lattice && a->bits == b->bits &&
         memcmp(a->operands, b->operands, sizeof a->operands) == 0;
}

// Where the table holds an equal node, or the empty entry where it belongs.
static lu_ref *find_entry(const lu_graph *graph, const lu_node *node) {
  const uint64_t golden = 0x9e3779b97f4a7c15;
  uint64_t hash = (node->bits ^ (node->bits >> 32)) * golden + node->op;
  for (int i = 0; i < 3; i++) {
    hash = (hash ^ (uint64_t)node->operands[i]) * golden;
  }
  for (uint64_t index = hash >> 32;; index++) {
    lu_ref *entry = &graph->table[index & (uint64_t)(graph->table_size - 1)];
    if (!*entry || are_equal(&graph->nodes[*entry], node)) {
      return entry;
    }
  }
}

static void grow_table(lu_graph *graph) {
  graph->table_size *= 4;
  graph->table = LU_NEW(graph->arena, lu_ref, graph->table_size);
  for (lu_ref ref = 1; ref < graph->count; ref++) {
    if (!has_identity(graph->nodes[ref].op)) {
      *find_entry(graph, &graph->nodes[ref]) = ref;
    }
  }
}

static bool commutes(lu_op op) {
  return op == LU_OP_ADD || op == LU_OP_MULTIPLY || op == LU_OP_FMA || op == LU_OP_EQUAL ||
         op == LU_OP_AND || op == LU_OP_OR || op == LU_OP_XOR;
}

// Puts a constant second, and otherwise the older operand first, so that b a is found as a b.
static void order_operands(const lu_graph *graph, lu_node *node) {
  lu_ref a = node->operands[0];
  lu_ref b = node->operands[1];
  bool a_is_constant = lu_is_constant(graph, a);
  if (a_is_constant == lu_is_constant(graph, b) ? a > b : a_is_constant) {
    node->operands[0] = b;
    node->operands[1] = a;
  }
}

lu_ref lu_add_node(lu_graph *graph, lu_node node) {
  node.type = type_of(graph, &node);
  node.lattice = lattice_of(graph, &node);
  node.loop = loop_of(graph, &node);
  if (commutes(node.op)) {
    order_operands(graph, &node);
  }
  lu_ref simpler = lu_simplify(graph, &node);
  if (simpler) {
    return simpler;
  }
  if (!has_identity(node.op)) {
    if (2 * graph->count > graph->table_size) {
      grow_table(graph);
    }
    lu_ref *entry = find_entry(graph, &node);
    if (*entry) {
      return *entry;
    }
    *entry = graph->count;
  }
  LU_PUSH(graph->arena, graph->nodes, graph->count, node);
  return graph->count - 1;
}

lu_ref lu_op1(lu_graph *graph, lu_op op, lu_ref a) {
  return lu_op3(graph, op, a, 0, 0);
}

lu_ref lu_op2(lu_graph *graph, lu_op op, lu_ref a, lu_ref b) {
  return lu_op3(graph, op, a, b, 0);
}

lu_ref lu_op3(lu_graph *graph, lu_op op, lu_ref a, lu_ref b, lu_ref c) {
  return lu_add_node(graph, (lu_node){.op = op, .operands = {a, b, c}});
}

lu_ref lu_constant(lu_graph *graph, lu_scalar type, double number) {
  if (type == LU_FLOAT && graph->precision == LU_SINGLE) {
    number = (float)number;
  }
  return lu_add_node(graph, (lu_node){.op = LU_OP_CONSTANT, .type = type, .number = number});
}

lu_ref lu_float(lu_graph *graph, double number) {
  return lu_constant(graph, LU_FLOAT, number);
}

lu_ref lu_bits(lu_graph *graph, uint64_t bits) {
  if (graph->precision == LU_SINGLE) {
    bits = (uint32_t)bits;
  }
  return lu_add_node(graph, (lu_node){.op = LU_OP_CONSTANT, .type = LU_BITS, .bits = bits});
}

lu_ref lu_input(lu_graph *graph, lu_scalar type, int index, int lattice) {
  lu_node node = {.op = LU_OP_INPUT, .type = type, .lattice = lattice, .bits = 0};
  node.index = index;
  return lu_add_node(graph, node);
}

lu_ref lu_spread(lu_graph *graph, lu_ref value, int lattice) {
  if (lattice == LU_UNIFORM) {
    return value;
  }
  return lu_add_node(graph, (lu_node){.op = LU_OP_SPREAD, .operands = {value}, .lattice = lattice});
}

bool lu_is_constant(const lu_graph *graph, lu_ref ref) {
  return ref && graph->nodes[ref].op == LU_OP_CONSTANT;
}

bool lu_reads_other_sites(lu_op op) {
  return op == LU_OP_NEIGHBOUR || op == LU_OP_SUM || op == LU_OP_MINIMUM || op == LU_OP_MAXIMUM;
}
