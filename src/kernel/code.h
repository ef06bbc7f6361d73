// What the driver and the generated code know of each other.
#ifndef LU_KERNEL_CODE_H
#define LU_KERNEL_CODE_H

#include "kernel/kernel.h"

// These size the driver's buffers, which are on the stack. The build refuses a law past them.
enum {
  LU_MAX_PORTS = 16,
  LU_MAX_PORT_SCALARS = 128, // Of all its ports together.
};

// Items that lie `step` bytes apart. Or, with a step of zero, an input as planes: for each vector
// of items, a pointer to one aligned vector for each scalar. Vectors of equal items can share
// planes.
typedef struct lu_stream {
  void *data;
  ptrdiff_t step;
  bool has_planes;
} lu_stream;

// Returns how many of the blocks it left undone.
typedef size_t lu_loop(size_t blocks, const lu_stream *streams);

// A law on one vector instruction set, in one precision.
typedef struct lu_batch_code {
  lu_loop *careful;  // It takes every branch, and its blocks are single vectors.
  lu_loop *thorough; // NULL, or the same with blocks of `ways` vectors, as all the rest have.
  lu_loop *quick;    // It may stop at any block, as it does if an item takes a rare branch.
  lu_loop *hoisted;  // NULL, or `quick` for when all inputs but the last have a step of zero.
  // NULL, or `quick` for arrays far larger than the cache, which it writes around. Results must be
  // aligned to 16 bytes.
  lu_loop *streaming;
  int lanes;       // The items in a vector, a power of two.
  int ways;        // The vectors in a block, likewise.
  uint32_t spaced; // A bit for each input that may have any step but zero,
  uint32_t shared; // and for each that may have that. Other items must touch.
} lu_batch_code;

typedef void lu_single_code(void *const *ports);

typedef struct lu_law_code {
  int work;         // For one vector, in simple operations.
  uint32_t structs; // A bit for each parameter that is a struct, and so must come as planes.
  lu_single_code *single[LU_ISA_COUNT][2];
  const lu_batch_code *batch[LU_ISA_COUNT][2];
} lu_law_code;

// `lu_apply` for packed arrays, with less to pay for a short batch. It may change the streams,
// and returns how many items it left at the end for the caller to do one by one.
size_t lu_apply_packed(const lu_law *law, lu_precision precision, size_t count, lu_stream *streams);

#endif
