#include "cli/traits.h"

#include "base/text.h"
#include "runtime/sources.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Each law is lowered alone, and many may call the same large one.
enum {
  MAX_OPERATIONS = 2000000,
  MAX_REFUSALS = 20
};

typedef struct lowering {
  traits *job;
  lu_module *module;
  const lu_function *law;
  size_t operations;
  lu_text errors;
  int refusals;
} lowering;

lu_precision precision_named(const char *name) {
  if (strcmp(name, "single") != 0 && strcmp(name, "double") != 0) {
    usage_error("--precision is '%s', but must be single or double", name);
  }
  return strcmp(name, "double") == 0 ? LU_DOUBLE : LU_SINGLE;
}

void protect(traits *job, void (*work)(void *context), void *context) {
  lu_status status = lu_protect(&job->arena, work, context);
  if (status == LU_COMPILE_ERROR) {
    fprintf(stderr, "%s\n", lu_error_message());
    exit(1);
  }
  require(status);
}

static void lower_law(void *context) {
  lowering *l = context;
  l->operations +=
      (size_t)lu_lower_law(l->module, l->law, l->job->precision, LU_UNIFORM).graph->count;
}

static void plan_entries(void *context) {
  lowering *l = context;
  l->job->plan = lu_plan_program(l->module, l->job->precision);
}

// Notes a refusal and goes on. A fault in a function is met again in each of its callers.
static void attempt(lowering *l, void (*work)(void *context)) {
  lu_status status = lu_protect(&l->job->arena, work, l);
  if (status != LU_COMPILE_ERROR) {
    require(status);
    return;
  }
  l->refusals++;
  if (!strstr(l->errors.chars, lu_error_message())) {
    lu_append(&l->errors, "%s%s", l->errors.length ? "\n" : "", lu_error_message());
  }
}

static bool is_law_of(const traits *job, const lu_function *function) {
  for (size_t i = 0; i < job->path_count; i++) {
    if (strcmp(function->source->name, job->paths[i]) == 0) {
      return !function->uses_objects && function->result->shape != LU_VOID;
    }
  }
  return false;
}

static void compile(void *context) {
  traits *job = context;
  lu_arena *arena = &job->arena;
  // Here a file comes before the library's law of the same path, since it may be an edit of that.
  for (size_t i = 0; i < job->path_count; i++) {
    if (lu_library_source(job->paths[i]) && access(job->paths[i], F_OK) == 0) {
      job->paths[i] = lu_format(arena, "./%s", job->paths[i]);
    }
  }
  lowering l = {.job = job, .errors = lu_empty_text(arena)};
  l.module = lu_compile_files(arena, job->paths, job->path_count, NULL);
  for (int i = 0; i < l.module->function_count && l.refusals < MAX_REFUSALS; i++) {
    l.law = l.module->functions[i];
    if (is_law_of(job, l.law)) {
      attempt(&l, lower_law);
      LU_PUSH(arena, job->laws, job->law_count, l.law);
    }
    if (l.operations > MAX_OPERATIONS) {
      lu_raise(arena, LU_COMPILE_ERROR, "%s: error: the laws have over %d operations in all",
               l.law->source->name, MAX_OPERATIONS);
    }
  }
  attempt(&l, plan_entries);
  if (l.refusals > 0) {
    lu_raise(arena, LU_COMPILE_ERROR, "%s", l.errors.chars);
  }
}

void compile_traits(traits *job, int argc, char **argv) {
  if (optind == argc) {
    usage_error("%s needs a .trait file", argv[0]);
  }
  job->paths = (const char **)argv + optind;
  job->path_count = (size_t)(argc - optind);
  protect(job, compile, job);
}
