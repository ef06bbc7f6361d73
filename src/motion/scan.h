// Running products of unit quaternions.
#ifndef LU_MOTION_SCAN_H
#define LU_MOTION_SCAN_H

#include "base/pool.h"
#include "kernel/kernel.h"

// Follows each earlier turn by a later one, given in `frame`, on the calling thread.
void lu_compose(lu_frame frame, size_t count, lu_operand earlier, lu_operand later,
                lu_operand both);

// Replaces each of `count` packed turns by all those up to it, composed. `fill` is called to write
// each block of them just before it is needed, so that it is still in cache.
void lu_scan_turns(lu_frame frame, size_t count, double *turns, lu_range_work *fill, void *context);

#endif
