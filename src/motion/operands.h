// Short ways to tell a kernel where its arguments lie.
#ifndef LU_MOTION_OPERANDS_H
#define LU_MOTION_OPERANDS_H

#include "kernel/code.h"

// Items that are `step` bytes apart.
static inline lu_operand lu_every(const void *first, size_t step) {
  return (lu_operand){.data = (void *)first, .step = (ptrdiff_t)step};
}

// One value for all items.
static inline lu_operand lu_same(const void *value) {
  return lu_every(value, 0);
}

// The structs that `rows` picks from a table.
static inline lu_operand lu_gathered(const void *table, size_t step, const uint32_t *rows) {
  return (lu_operand){.data = (void *)table, .step = (ptrdiff_t)step, .rows = rows};
}

// Sets the operands of a law's struct result so that it fills an array of such structs.
static inline void lu_pack_results(const lu_law *law, double *structs, lu_operand *operands) {
  int end = law->input_count + law->output_count;
  size_t size = 0;
  for (int port = law->input_count; port < end; port++) {
    size += law->ports[port].size;
  }
  for (int port = law->input_count; port < end; port++) {
    operands[port] = lu_every(structs, size * sizeof(double));
    structs += law->ports[port].size;
  }
}

// The `hand` that laws take for a frame: the sign of their cross products.
static inline double lu_hand(lu_frame frame) {
  return frame == LU_WORLD ? 1 : -1;
}

#endif
