// How operations and constants are written in C.
#ifndef LU_BACKEND_SPELLING_H
#define LU_BACKEND_SPELLING_H

#include "backend/backend.h"

// For lu_append_pattern, with the node's operands as arguments. A shift's second is its distance.
const char *lu_pattern_of(const lu_graph *graph, lu_target target, const lu_node *node);

// A constant as one scalar.
const char *lu_literal(lu_arena *arena, lu_target target, const lu_node *node);

// Whether it is a constant with no bit set. A select's pattern may leave out such an operand.
bool lu_is_zero(const lu_node *node);

#endif
