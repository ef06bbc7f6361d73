// The thread pool.
#ifndef LU_BASE_POOL_H
#define LU_BASE_POOL_H

#include <lusine/base.h>

// More than any job that is bound by one machine's memory can use.
enum {
  LU_MAX_THREADS = 256
};

typedef void lu_range_work(void *context, size_t begin, size_t end);

// Calls `work` on ranges that together cover [0, count), and returns when all are done. Each range
// begins at a multiple of `grain`, the fewest items worth another thread's while. Work whose result
// depends on how it is cut must therefore go by fixed blocks within its range. It cannot fail: if
// the pool is busy or has no threads, the caller does everything.
//
// Waking a sleeping thread costs the caller about 10 microseconds, so a grain should take longer.
void lu_parallel_for(size_t count, size_t grain, lu_range_work *work, void *context);

// Fails if LUSINE_THREADS is set to anything but a number of threads.
lu_status lu_check_threads_variable(void);

#endif
