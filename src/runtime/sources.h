// Finding .trait text by its path, and compiling it. Failures are raised on the arena.
#ifndef LU_RUNTIME_SOURCES_H
#define LU_RUNTIME_SOURCES_H

#include "compiler/compiler.h"

// NULL if the library has no such file.
const lu_source *lu_library_source(const char *path);

// The library's law of that path if there is one, or else the user's file.
const lu_source *lu_find_source(lu_arena *arena, const char *path);

// Checks the files and `text`, which may be NULL. The library is always part of a module, so one of
// its paths adds nothing.
lu_module *lu_compile_files(lu_arena *arena, const char *const *paths, size_t path_count,
                            const char *text);

#endif
