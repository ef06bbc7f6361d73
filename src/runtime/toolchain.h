// The user's C compiler, which turns emitted C into a shared object.
#ifndef LU_RUNTIME_TOOLCHAIN_H
#define LU_RUNTIME_TOOLCHAIN_H

#include "base/arena.h"
#include "base/isa.h"

typedef struct lu_toolchain {
  const char *path;
  const char **words; // The command line up to its files.
  int word_count;
  const char *identity; // Changes whenever the same C could give other code.
} lu_toolchain;

// Finds $CC, or else cc. Raises on the arena if there is none.
lu_toolchain lu_find_toolchain(lu_arena *arena, lu_isa_id isa);

// Compiles the file `source` into the file `object`. What the compiler says goes to the file `log`.
lu_status lu_run_toolchain(const lu_toolchain *toolchain, const char *source, const char *object,
                           const char *log);

#endif
