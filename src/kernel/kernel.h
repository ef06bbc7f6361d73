// Running the library's precompiled laws over arrays.
//
// The build turns each law whose comment has a line `@public NAME` or `@kernel NAME` into
// `lu_law_NAME`, declared in the generated "laws/kernels.h". A public law is compiled in both
// precisions and also gets its C and Python entry points. A kernel is internal, and binary64 only.
#ifndef LU_KERNEL_KERNEL_H
#define LU_KERNEL_KERNEL_H

#include "base/isa.h"

// Where an argument or a result lies. Distances are in bytes, and may be negative.
typedef struct lu_operand {
  void *data;
  ptrdiff_t step; // From one item to the next. Zero gives every item the same input.
  // From one row of a matrix or component of a vector to the next, then from one column to the
  // next. NULL means packed, which a struct always is.
  const ptrdiff_t *strides;
  // For a struct parameter only. If not NULL, item i is at data + rows[i] * step.
  const uint32_t *rows;
} lu_operand;

// A parameter or a result. All its scalars are floats.
typedef struct lu_port {
  const char *name;
  int size;     // In scalars.
  int rank;     // 0 for a scalar, 1 for a vector or a struct, 2 for a matrix.
  int shape[2]; // The first `rank` are set.
} lu_port;

typedef struct lu_law {
  const char *name;
  const char *comment;
  const lu_port *ports; // The parameters, then the result. A struct result is one port per field.
  int input_count;
  int output_count;
  const struct lu_law_code *code;
} lu_law;

// Applies the law to `count` items, with one operand for each port, on as many threads as the work
// is worth. An output may be exactly an input, but may not overlap one otherwise. Never allocates.
void lu_apply(const lu_law *law, lu_precision precision, size_t count, const lu_operand *operands);

// The same on the calling thread alone, for work that is already cut into blocks.
void lu_apply_here(const lu_law *law, lu_precision precision, size_t count,
                   const lu_operand *operands);

// One item, with a pointer to the packed scalars of each port. The bits are those of a batch.
void lu_apply_one(const lu_law *law, lu_precision precision, void *const *ports);

#endif
