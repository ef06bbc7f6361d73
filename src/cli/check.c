// lusine check: every error in .trait files, without a C compiler.
#include "cli/traits.h"

#include "runtime/stages.h"

static const char HELP[] =
    "Usage: lusine check FILE.trait... [--precision single|double]\n"
    "\n"
    "Checks the files together: syntax, types, units and limits. Errors go to standard error as\n"
    "FILE:LINE:COLUMN: error: MESSAGE. It prints nothing if there are none.\n"
    "\n"
    "  --precision P   what `float` is: single (the default) or double\n";

static void check_size(void *context) {
  lu_check_stages(((const traits *)context)->plan);
}

void run_check(int argc, char **argv) {
  static const struct option OPTIONS[] = {{"precision", required_argument, NULL, 'p'}, {0}};
  traits job = {.precision = LU_SINGLE};
  while (next_option(argc, argv, OPTIONS, HELP) != -1) {
    job.precision = precision_named(optarg);
  }
  compile_traits(&job, argc, argv);
  protect(&job, check_size, &job);
  lu_arena_free(&job.arena);
}
