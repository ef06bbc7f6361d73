// What the driver and the generated code know of each other.
#ifndef LU_KERNEL_CODE_H
#define LU_KERNEL_CODE_H

#include "kernel/kernel.h"

// These size the driver's buffers, which are on the stack. The build refuses a law past them.
enum {
  LU_MAX_PORTS = 16,
  LU_MAX_PORT_SCALARS = 128, // Of all its ports together.
};

// Items that lie `step` bytes apart. If that is zero, an input as planes: for each vector of items,
// a pointer to one aligned vector for each scalar. Vectors of equal items can share their planes.
typedef struct lu_stream {
  void *data;
  ptrdiff_t step;
  bool is_shared; // Planes whose lanes are all the same.
} lu_stream;

// A law on one vector instruction set, in one precision.
typedef struct lu_batch_code {
  void (*run)(size_t blocks, const lu_stream *streams);
  int lanes;
  int block;       // The items in a block, a power of two.
  uint32_t spaced; // A bit for each input that may have any step. Other items must touch.
} lu_batch_code;

typedef void lu_single_code(void *const *ports);

typedef struct lu_law_code {
  int work;         // For one vector, in simple operations.
  uint32_t structs; // A bit for each parameter that is a struct, and so must come as planes.
  lu_single_code *single[LU_ISA_COUNT][2];
  const lu_batch_code *batch[LU_ISA_COUNT][2];
} lu_law_code;

#endif
