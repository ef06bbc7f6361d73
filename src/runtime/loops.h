// One stage as a C function, in each of the forms that its loops can take.
#ifndef LU_RUNTIME_LOOPS_H
#define LU_RUNTIME_LOOPS_H

#include "runtime/stages.h"

typedef struct lu_loop_def {
  lu_text *text;
  const lu_plan *plan;
  const lu_stage *stage;
  const lu_layout *layout;
  lu_target target;
  const char *name;
  const lu_graph *graph; // Expanded.
  const lu_ref *roots;
  // The function that does what this one leaves, if any. In a flat or a repeating loop a last root
  // then says where the others are right, and the fallback has `target.ways` ways.
  const char *fallback;
} lu_loop_def;

// One loop over sites and ghosts alike. Returns its number of ways, as does the next.
int lu_write_flat_loop(lu_loop_def def);

// The same for a stage that is repeated, with what does not change taken out of the repeats.
int lu_write_repeating_loop(lu_loop_def def);

// A loop over the sites of so many rows at a time. It leaves the rows that make no whole band.
void lu_write_row_loop(lu_loop_def def, int rows);

#endif
