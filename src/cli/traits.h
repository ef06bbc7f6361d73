// What `check` and `emit` share.
#ifndef LU_CLI_TRAITS_H
#define LU_CLI_TRAITS_H

#include "cli/cli.h"
#include "runtime/plan.h"

typedef struct traits {
  lu_arena arena;
  const char **paths;
  size_t path_count;
  lu_precision precision;

  const lu_plan *plan;
  const lu_function **laws; // The files' functions that can stand alone.
  int law_count;
} traits;

// The value of --precision.
lu_precision precision_named(const char *name);

// Compiles the files that are left after the options, as far as every law's and entry's graph.
// Exits with the errors if there are any.
void compile_traits(traits *job, int argc, char **argv);

// Runs `work` on the job's arena. Compile errors are printed as editors expect, with no prefix.
void protect(traits *job, void (*work)(void *context), void *context);

#endif
