// A stage as it is when no lane takes a costly branch.
//
// The back end skips such branches, but values must then outlive them, which crowds the registers.
// Without them a stage is one straight run of code, and a little faster.
#ifndef LU_RUNTIME_HOPE_H
#define LU_RUNTIME_HOPE_H

#include "compiler/ir.h"

// Takes an expanded graph, and returns NULL if it skips nothing. `roots` has room for one more,
// which becomes a bool that is false wherever the others are wrong.
lu_graph *lu_hope(const lu_graph *graph, lu_ref *roots, int root_count);

#endif
