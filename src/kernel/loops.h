// Running a law's loops over streams that they can take as they are.
#ifndef LU_KERNEL_LOOPS_H
#define LU_KERNEL_LOOPS_H

#include "kernel/code.h"

typedef struct lu_loops {
  const lu_batch_code *batch;
  lu_loop *usual; // The quick loop, or the hoisted or streaming one.
  int input_count, port_count;
} lu_loops;

static inline lu_loops lu_loops_of(const lu_law *law, const lu_batch_code *batch) {
  return (lu_loops){batch, batch ? batch->quick : NULL, law->input_count,
                    law->input_count + law->output_count};
}

bool lu_is_in_place(const lu_loops *loops, const lu_stream *streams);

// Runs whole vectors of items. It may change the streams.
void lu_run_vectors(const lu_loops *loops, size_t vectors, lu_stream *streams);

// The same for any number of items, none of them planes. Returns how many it left at the end, which
// are fewer than a vector.
size_t lu_run_items(const lu_loops *loops, size_t count, lu_stream *streams);

#endif
