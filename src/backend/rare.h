// Keeping what only a rare branch needs out of the usual path.
#ifndef LU_BACKEND_RARE_H
#define LU_BACKEND_RARE_H

#include "compiler/ir.h"

// Adds a select. If its condition joins a rare one with others, as for a return that is nested in a
// rare branch, those others wait for the rare one.
lu_ref lu_add_nested_select(lu_graph *graph, lu_node select);

#endif
