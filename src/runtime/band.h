// A stencil on several rows at once, which then share what they load and compute.
#ifndef LU_RUNTIME_BAND_H
#define LU_RUNTIME_BAND_H

#include "runtime/layout.h"

// What lies so many rows and columns from one of the stage's inputs.
typedef struct lu_tap {
  int input;
  ptrdiff_t rows, columns;
} lu_tap;

typedef struct lu_band {
  lu_graph *graph; // Input i is taps[i].
  lu_tap *taps;
  int tap_count;
  lu_ref *roots; // The first row's results, then the second's, and so on.
} lu_band;

// Takes an expanded graph of the stage, which has no loops.
lu_band lu_make_band(const lu_stage *stage, const lu_layout *layout, const lu_graph *graph,
                     const lu_ref *roots, int rows);

#endif
