#include "runtime/band.h"

// Inputs from one sheet of a plane all go by the first of them, so that equal places look equal.
static lu_tap locate(const lu_stage *stage, const lu_layout *layout, int input, int row) {
  lu_distance wanted = lu_distance_to(layout, stage->inputs[input].offset);
  for (int i = 0;; i++) {
    lu_distance known = lu_distance_to(layout, stage->inputs[i].offset);
    if (stage->inputs[i].plane == stage->inputs[input].plane && known.sheets == wanted.sheets) {
      return (lu_tap){i, wanted.rows + row - known.rows, wanted.columns - known.columns};
    }
  }
}

static int number_tap(lu_band *band, lu_tap tap) {
  for (int i = 0; i < band->tap_count; i++) {
    lu_tap known = band->taps[i];
    if (known.input == tap.input && known.rows == tap.rows && known.columns == tap.columns) {
      return i;
    }
  }
  LU_PUSH(band->graph->arena, band->taps, band->tap_count, tap);
  return band->tap_count - 1;
}

lu_band lu_make_band(const lu_stage *stage, const lu_layout *layout, const lu_graph *graph,
                     const lu_ref *roots, int rows) {
  lu_arena *arena = graph->arena;
  lu_band band = {.graph = lu_new_graph(arena, graph->precision),
                  .roots = LU_NEW(arena, lu_ref, (size_t)rows * (size_t)stage->output_count)};
  lu_ref *copies = LU_NEW(arena, lu_ref, (size_t)graph->count);
  for (int row = 0; row < rows; row++) {
    for (lu_ref ref = 1; ref < graph->count; ref++) {
      lu_node node = graph->nodes[ref];
      for (int i = 0; i < 3; i++) {
        node.operands[i] = copies[node.operands[i]];
      }
      if (node.op == LU_OP_INPUT) {
        int down = node.lattice == LU_UNIFORM ? 0 : row;
        node.index = number_tap(&band, locate(stage, layout, node.index, down));
      }
      copies[ref] = lu_add_node(band.graph, node);
    }
    for (int i = 0; i < stage->output_count; i++) {
      band.roots[row * stage->output_count + i] = copies[roots[i]];
    }
  }
  return band;
}
