// Finding and copying the part of a graph that some values need.
#include "compiler/ir.h"

bool *lu_live_nodes(const lu_graph *graph, const lu_ref *roots, int root_count) {
  bool *live = LU_NEW(graph->arena, bool, graph->count);
  for (int i = 0; i < root_count; i++) {
    live[roots[i]] = true;
  }
  // Only a carry points forwards. When one brings a later node to life, the sweep goes back to it.
  lu_ref resume = graph->count - 1;
  while (resume) {
    lu_ref start = resume;
    resume = 0;
    for (lu_ref ref = start; ref > 0; ref--) {
      for (int i = 0; live[ref] && i < 3; i++) {
        lu_ref operand = graph->nodes[ref].operands[i];
        if (operand > ref && operand > resume && !live[operand]) {
          resume = operand;
        }
        live[operand] = true;
      }
    }
  }
  live[0] = false;
  return live;
}

static lu_node with_copied_operands(lu_graph *to, const lu_graph *from, lu_ref ref,
                                    const lu_ref *copies) {
  lu_node node = from->nodes[ref];
  int lattice = from->nodes[node.operands[0]].lattice;
  for (int i = 0; i < 3; i++) {
    node.operands[i] = copies[node.operands[i]];
  }
  if (node.op == LU_OP_CARRY) {
    node.operands[2] = 0;
  }
  if (lu_reads_other_sites(node.op)) {
    // Simplifying may have shown the operand to be uniform.
    node.operands[0] = lu_spread(to, node.operands[0], lattice);
  }
  return node;
}

lu_graph *lu_extract(const lu_graph *from, lu_ref *roots, int root_count, lu_rewrite *rewrite,
                     void *context) {
  lu_graph *to = lu_new_graph(from->arena, from->precision);
  const bool *live = lu_live_nodes(from, roots, root_count);
  lu_ref *copies = LU_NEW(from->arena, lu_ref, from->count);
  for (lu_ref ref = 1; ref < from->count; ref++) {
    if (!live[ref]) {
      continue;
    }
    lu_node node = with_copied_operands(to, from, ref, copies);
    if (node.op == LU_OP_MARK) {
      copies[ref] = node.operands[0];
    } else {
      copies[ref] = rewrite ? rewrite(context, to, ref, node) : lu_add_node(to, node);
    }
  }
  for (lu_ref ref = 1; ref < from->count; ref++) {
    if (live[ref] && from->nodes[ref].op == LU_OP_CARRY) {
      to->nodes[copies[ref]].operands[2] = copies[from->nodes[ref].operands[2]];
    }
  }
  for (int i = 0; i < root_count; i++) {
    roots[i] = copies[roots[i]];
  }
  return to;
}
