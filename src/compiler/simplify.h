// Rewrites that leave every value exactly as it was.
#ifndef LU_COMPILER_SIMPLIFY_H
#define LU_COMPILER_SIMPLIFY_H

#include "compiler/ir.h"

// A simpler node with the same value as the one about to be added, or 0 if none is known.
lu_ref lu_simplify(lu_graph *graph, const lu_node *node);

#endif
