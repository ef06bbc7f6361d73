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
  const lu_plan *plan = ((const traits *)context)->plan;
  lu_arena *arena = plan->module->arena;
  const size_t *sites = LU_NEW(arena, size_t, (size_t)plan->module->object_count + 1);
  lu_write_stages(plan, LU_ISA_SCALAR, sites, LU_NEW(arena, double, (size_t)plan->stage_count));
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
