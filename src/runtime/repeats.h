// Which steps and loops can be run by a shorter way than task by task.
#ifndef LU_RUNTIME_REPEATS_H
#define LU_RUNTIME_REPEATS_H

#include "runtime/plan.h"

// Marks the repeatable stage among the tasks of a step or a loop, if there is one.
void lu_mark_repeatable(lu_plan *plan, const lu_task *tasks);

// The task that has it, or NULL. Any task before that one advances counters.
const lu_task *lu_find_repeatable(const lu_plan *plan, const lu_task *tasks);

// If each turn of the tasks queues the same passes on one lattice as the turn before last, returns
// how many. The first task must be a stage.
int lu_count_steady_passes(const lu_plan *plan, const lu_task *tasks);

#endif
