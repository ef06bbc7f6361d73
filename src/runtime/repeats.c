#include "runtime/repeats.h"

// A loop may take any time, and a run cannot be stopped between a stage's own turns.
static bool is_plain_stage(const lu_plan *plan, const lu_task *task) {
  return task && task->kind == LU_TASK_STAGE && !task->is_observer &&
         !lu_has_loops(plan->stages[task->stage].graph);
}

static bool is_uniform_stage(const lu_plan *plan, const lu_task *task) {
  return task && task->kind == LU_TASK_STAGE && plan->stages[task->stage].lattice == LU_UNIFORM;
}

static bool is_written(const lu_plan *plan, const lu_task *tasks, int plane) {
  bool found = false;
  for (const lu_task *task = tasks; task; task = task->next) {
    if (task->kind == LU_TASK_SWAP) {
      found |= task->to == plane;
    } else if (!task->is_observer) {
      const lu_stage *stage = &plan->stages[task->stage];
      for (int i = 0; i < stage->output_count; i++) {
        found |= stage->outputs[i] == plane;
      }
    }
  }
  return found;
}

void lu_mark_repeatable(lu_plan *plan, const lu_task *tasks) {
  bool has_counters = is_uniform_stage(plan, tasks) && is_plain_stage(plan, tasks);
  const lu_task *pass = has_counters ? tasks->next : tasks;
  if (!is_plain_stage(plan, pass) || is_uniform_stage(plan, pass)) {
    return;
  }
  for (const lu_task *task = pass->next; task; task = task->next) {
    bool swaps_counter = task->kind == LU_TASK_SWAP && plan->planes[task->to].lattice == LU_UNIFORM;
    if (!task->is_observer && !swaps_counter) {
      return;
    }
  }
  lu_stage *stage = &plan->stages[pass->stage];
  stage->is_repeatable = true;
  stage->changes = LU_NEW(plan->module->arena, bool, (size_t)stage->input_count);
  for (int i = 0; i < stage->input_count; i++) {
    int plane = stage->inputs[i].plane;
    stage->changes[i] = is_written(plan, tasks, plane);
    stage->reads_counters |= stage->changes[i] && plan->planes[plane].lattice == LU_UNIFORM;
  }
}

const lu_task *lu_find_repeatable(const lu_plan *plan, const lu_task *tasks) {
  const lu_task *pass = is_uniform_stage(plan, tasks) ? tasks->next : tasks;
  return pass && pass->kind == LU_TASK_STAGE && plan->stages[pass->stage].is_repeatable ? pass
                                                                                        : NULL;
}

// An update's swaps come last and share no plane, so the next turn undoes them.
int lu_count_steady_passes(const lu_plan *plan, const lu_task *tasks) {
  int lattice = plan->stages[tasks->stage].lattice;
  int count = 0;
  bool has_swapped = false;
  for (const lu_task *task = tasks; task; task = task->next) {
    if (task->kind == LU_TASK_SWAP) {
      has_swapped = true;
    } else if (!task->is_observer) {
      if (task->kind != LU_TASK_STAGE || plan->stages[task->stage].lattice != lattice ||
          has_swapped) {
        return 0;
      }
      count++;
    }
  }
  return lattice == LU_UNIFORM ? 0 : count;
}
