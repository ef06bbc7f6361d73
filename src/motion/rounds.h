// Long parallel work that the caller can watch and stop.
#ifndef LU_MOTION_ROUNDS_H
#define LU_MOTION_ROUNDS_H

#include "base/pool.h"

// Does `count` blocks as lu_parallel_for does, in rounds between which it reports progress.
lu_status lu_work_in_rounds(size_t count, lu_range_work *work, void *context, lu_progress progress);

#endif
