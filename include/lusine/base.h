// What every part of Lusine's C API shares: statuses, progress, threads and instruction sets.
#ifndef LUSINE_BASE_H
#define LUSINE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LU_VERSION "0.1.0"

#ifdef __cplusplus
#define LU_API extern "C" __attribute__((visibility("default")))
#else
#define LU_API extern __attribute__((visibility("default")))
#endif

// The library never prints, exits or aborts. A call that can fail returns one of these.
typedef enum lu_status {
  LU_OK = 0,
  LU_BAD_INPUT,     // An argument or a file is wrong, or past a stated limit.
  LU_COMPILE_ERROR, // A .trait text was refused.
  LU_NO_MEMORY,
  LU_SYSTEM_ERROR,  // The operating system or the C compiler failed us.
  LU_NOT_CONVERGED, // An iteration found no answer that it can vouch for.
  LU_INTERRUPTED,   // A progress callback asked to stop.
} lu_status;

// The cause and place of this thread's latest failure. Valid until its next call into Lusine.
LU_API const char *lu_error_message(void);

// What the language's `float` is: binary32 or binary64.
typedef enum lu_precision {
  LU_SINGLE,
  LU_DOUBLE,
} lu_precision;

// The axes along which an angular velocity or acceleration is given.
typedef enum lu_frame {
  LU_WORLD,
  LU_BODY,
} lu_frame;

// Long work calls `report` now and then, on the calling thread, with the fraction done. Returning
// false stops the work with LU_INTERRUPTED. A zeroed struct asks for no reports.
typedef struct lu_progress {
  bool (*report)(void *context, double fraction);
  void *context;
} lu_progress;

// The most threads that one call uses: LUSINE_THREADS, or else the CPUs this process may run on.
LU_API int lu_threads(void);

// Changes that number; zero restores the default. Results do not depend on it.
LU_API void lu_set_threads(int count);

// The instruction set in use: LUSINE_ISA, or else the widest that the processor has.
// One of "scalar", "avx2", "avx512" and "neon".
LU_API const char *lu_isa(void);

// Changes it, or fails if the processor lacks it; NULL restores the default. Results do not depend
// on it.
LU_API lu_status lu_set_isa(const char *name);

// Fails if LUSINE_THREADS or LUSINE_ISA holds a value that cannot be honoured. The library itself
// uses the default in place of such a value.
LU_API lu_status lu_check_environment(void);

#endif
