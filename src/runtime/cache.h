// From emitted C to loaded code, by way of the compile cache.
#ifndef LU_RUNTIME_CACHE_H
#define LU_RUNTIME_CACHE_H

#include "runtime/toolchain.h"

// Gives a handle for dlsym and dlclose. A cache that cannot be read or written only costs time.
lu_status lu_load_code(const lu_toolchain *toolchain, const char *source, void **handle);

#endif
