// Running an entry's tasks. Uniform stages run at once, and passes over a lattice wait in its sweep
// until something needs to see their results.
#include "runtime/program.h"

#include "runtime/names.h"
#include "runtime/repeats.h"
#include "runtime/reports.h"

#include <stdlib.h>
#include <string.h>

// Only a step of fewer operations than this gains by having its passes copied.
static const double LIGHT_WORK = 1e6;

typedef struct runner {
  lu_program *program;
  lu_reporter reporter;
  bool is_cut_short;
} runner;

// A part of the whole run, as fractions.
typedef struct span {
  double start;
  double length;
} span;

static void fill_arguments(const lu_program *program, const lu_routine *routine,
                           lu_argument *arguments) {
  const lu_stage *stage = routine->stage;
  for (int i = 0; i < stage->input_count; i++) {
    int plane = stage->inputs[i].plane;
    if (program->plan->planes[plane].lattice == LU_UNIFORM) {
      memcpy(arguments[i].value, program->planes[plane], sizeof arguments[i].value);
    } else {
      arguments[i].address = program->planes[plane] + routine->shifts[i];
    }
  }
  for (int i = 0; i < stage->output_count; i++) {
    arguments[stage->input_count + i].address = program->planes[stage->outputs[i]];
  }
}

// Returns its arguments.
static lu_argument *start_stage(runner *r, const lu_routine *routine, size_t turns) {
  lu_sweep *sweep = r->program->sweeps[routine->stage->lattice];
  bool is_uniform = routine->stage->lattice == LU_UNIFORM;
  lu_argument *arguments = is_uniform ? sweep->arguments : lu_queue_pass(sweep, routine, turns);
  fill_arguments(r->program, routine, arguments);
  if (is_uniform) {
    routine->code.usual(arguments, 0, 1);
  }
  r->reporter.work += routine->work * (double)turns;
  return arguments;
}

static void reduce(runner *r, const lu_task *task) {
  const lu_program *program = r->program;
  lu_plane plane = program->plan->planes[task->from];
  lu_sweep *sweep = program->sweeps[plane.lattice];
  lu_flush(sweep);
  lu_reduction reduction = {.op = task->op,
                            .type = plane.type,
                            .element_size = lu_element_size(program->plan, task->from),
                            .layout = sweep->layout,
                            .plane = program->planes[task->from],
                            .partials = program->partials};
  lu_reduce(&reduction, program->planes[task->to]);
  r->reporter.work += (double)sweep->layout->sites;
}

static void swap(char **planes, const lu_task *task) {
  char *old = planes[task->to];
  planes[task->to] = planes[task->from];
  planes[task->from] = old;
}

static void run_tasks(runner *r, const lu_task *tasks, bool is_seen, span part);

// The counters take their turns at once, and the pass notes what it will need of each.
static void count_turns(runner *r, const lu_task *counters, size_t turns, span part) {
  const lu_task *pass = counters->next;
  const lu_routine *routine = &r->program->routines[pass->stage];
  start_stage(r, &r->program->routines[counters->stage], 1);
  lu_argument *arguments = start_stage(r, routine, turns);
  for (size_t turn = 1; turn < turns; turn++) {
    run_tasks(r, pass->next, false, part);
    start_stage(r, &r->program->routines[counters->stage], 1);
    if (routine->stage->reads_counters) {
      fill_arguments(r->program, routine, arguments + turn * lu_argument_count(routine->stage));
    }
  }
}

static size_t repeat_pass(runner *r, const lu_task *tasks, const lu_task *pass, uint64_t left,
                          span part) {
  const lu_routine *routine = &r->program->routines[pass->stage];
  bool has_counters = pass != tasks;
  // A sweep has room to note only so many turns of counters.
  uint64_t wanted = has_counters && left > LU_MAX_PASSES ? LU_MAX_PASSES : left;
  size_t turns = lu_most_turns(routine, wanted);
  if (has_counters) {
    count_turns(r, tasks, turns, part);
  } else {
    start_stage(r, routine, turns);
  }
  run_tasks(r, pass->next, turns == left, part);
  if (turns < left) {
    lu_flush(r->program->sweeps[routine->stage->lattice]);
  }
  return turns;
}

// Takes two turns, and queues their passes again for as many pairs of turns as will go.
static uint64_t copy_passes(runner *r, const lu_task *tasks, int passes, uint64_t left, span part) {
  lu_sweep *sweep = r->program->sweeps[r->program->plan->stages[tasks->stage].lattice];
  run_tasks(r, tasks, false, part);
  run_tasks(r, tasks, false, part);
  uint64_t wanted = (left - 3) / 2;
  size_t pairs = lu_repeat_passes(sweep, 2 * passes, wanted);
  r->reporter.work += sweep->work;
  if (pairs > 0 && pairs < wanted) {
    lu_flush(sweep);
  }
  return 2 + 2 * pairs;
}

// Takes one turn at the tasks or, where that is faster, up to `left`, and returns how many. Only
// the last turn that is left is seen. Full queues are flushed, so that the clock counts their work.
static uint64_t take_turns(runner *r, const lu_task *tasks, uint64_t left, span part) {
  const lu_plan *plan = r->program->plan;
  const lu_task *pass = lu_find_repeatable(plan, tasks);
  if (pass) {
    return repeat_pass(r, tasks, pass, left, part);
  }
  bool is_light = !r->reporter.is_timed && tasks && tasks->kind == LU_TASK_STAGE &&
                  r->program->routines[tasks->stage].work < LIGHT_WORK;
  int passes = left > 4 && is_light ? lu_count_steady_passes(plan, tasks) : 0;
  if (passes > 0) {
    return copy_passes(r, tasks, passes, left, part);
  }
  run_tasks(r, tasks, left == 1, part);
  return 1;
}

static void run_loop(runner *r, const lu_task *loop, span part) {
  int32_t turns = *(const int32_t *)r->program->planes[loop->from];
  // A step's progress goes by its last loop, so that the fraction never falls.
  for (const lu_task *later = loop->next; later; later = later->next) {
    part.length = later->kind == LU_TASK_LOOP ? 0 : part.length;
  }
  double length = turns > 0 ? part.length / turns : 0;
  for (int32_t done = 0; done < turns && !r->is_cut_short;) {
    span turn = {part.start + done * length, length};
    done += (int32_t)take_turns(r, loop->body, (uint64_t)(turns - done), turn);
    if (lu_is_report_due(&r->reporter)) {
      r->is_cut_short = r->reporter.is_stopping;
      lu_report_progress(&r->reporter, part.start + done * length);
    }
  }
}

static void run_tasks(runner *r, const lu_task *tasks, bool is_seen, span part) {
  for (const lu_task *task = tasks; task && !r->is_cut_short; task = task->next) {
    if (task->is_observer && !is_seen) {
      continue;
    }
    switch (task->kind) {
    case LU_TASK_STAGE:
      start_stage(r, &r->program->routines[task->stage], 1);
      break;
    case LU_TASK_REDUCE:
      reduce(r, task);
      break;
    case LU_TASK_SWAP:
      swap(r->program->planes, task);
      break;
    case LU_TASK_LOOP:
      run_loop(r, task, part);
      break;
    }
  }
}

static lu_status find_entry(const lu_plan *plan, const char *name, const lu_entry **entry) {
  if (!name) {
    return lu_fail(LU_BAD_INPUT, "the name of the entry is NULL");
  }
  for (int i = 0; i < plan->entry_count; i++) {
    if (strcmp(plan->entries[i].function->name, name) == 0) {
      *entry = &plan->entries[i];
      return LU_OK;
    }
  }
  lu_choices entries = {.written = name};
  for (int i = 0; i < plan->entry_count; i++) {
    lu_add_choice(&entries, plan->entries[i].function->name);
  }
  return lu_fail_unknown(&entries, "the program", "entry");
}

typedef struct recording {
  const lu_watch *watches;
  lu_place *places;
  size_t count;
} recording;

static lu_status run_steps(runner *r, const lu_entry *entry, uint64_t steps, recording watched) {
  double length = steps ? 1 / (double)steps : 0;
  uint64_t step = 0;
  while (step < steps && !r->reporter.is_stopping) {
    bool is_reported = lu_is_report_due(&r->reporter) && step + 1 < steps;
    bool is_seen = is_reported || watched.count > 0;
    step += take_turns(r, entry->tasks, is_seen ? 1 : steps - step,
                       (span){(double)step * length, length});
    for (size_t i = 0; i < watched.count; i++) {
      lu_flush(r->program->sweeps[watched.places[i].object->lattice]);
      lu_record(r->program, watched.places[i], &watched.watches[i], (size_t)step - 1);
    }
    if (is_reported) {
      lu_report_progress(&r->reporter, (double)step * length);
    }
  }
  lu_report_progress(&r->reporter, 1);
  if (r->reporter.is_stopping) {
    return lu_fail(LU_INTERRUPTED, "%s was stopped %s step %ju of %ju", entry->function->name,
                   r->is_cut_short ? "during" : "after", (uintmax_t)step, (uintmax_t)steps);
  }
  return LU_OK;
}

lu_status lu_program_steps(lu_program *program, const char *entry, uint64_t steps,
                           const lu_watch *watches, size_t watch_count, lu_progress progress) {
  const lu_entry *found = NULL;
  LU_TRY(find_entry(program->plan, entry, &found));
  recording watched = {watches, watch_count ? calloc(watch_count, sizeof(lu_place)) : NULL,
                       watch_count};
  if (watch_count && !watched.places) {
    return lu_out_of_memory();
  }
  lu_status status = LU_OK;
  for (size_t i = 0; i < watch_count && status == LU_OK; i++) {
    status = lu_find_watched(program, &watches[i], steps, &watched.places[i]);
  }
  if (status == LU_OK) {
    runner r = {.program = program, .reporter = lu_start_reports(program, found, progress)};
    status = run_steps(&r, found, steps, watched);
  }
  free(watched.places);
  return status;
}

lu_status lu_program_run(lu_program *program, const char *entry, uint64_t steps,
                         lu_progress progress) {
  return lu_program_steps(program, entry, steps, NULL, 0, progress);
}
