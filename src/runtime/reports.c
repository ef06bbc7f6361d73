#include "runtime/reports.h"

#include "base/clock.h"

// In seconds: between reports, and how long a step may go on once the host has asked to stop.
static const double REPORT_INTERVAL = 0.1;
static const double GRACE = 0.5;

// In operations: between looks at the clock, and the price of a step or a turn however empty.
static const double CLOCK_WORK = 1e6;
static const double TURN_WORK = 100;

static void flush_all(lu_program *program) {
  for (int i = 1; i <= program->plan->module->object_count; i++) {
    if (program->sweeps[i]) {
      lu_flush(program->sweeps[i]);
    }
  }
}

lu_reporter lu_start_reports(lu_program *program, const lu_entry *entry, lu_progress progress) {
  double now = progress.report ? lu_now() : 0;
  bool is_timed = entry->has_inner_loops && progress.report;
  return (lu_reporter){.program = program,
                       .progress = progress,
                       .is_timed = is_timed,
                       .clock_work = is_timed ? 2 * TURN_WORK : CLOCK_WORK,
                       .last_look = now,
                       .next_report = now + REPORT_INTERVAL};
}

bool lu_is_report_due(lu_reporter *reporter) {
  reporter->work += TURN_WORK;
  if (reporter->work < reporter->clock_work || !reporter->progress.report) {
    return false;
  }
  if (reporter->is_timed) {
    flush_all(reporter->program);
  }
  double now = lu_now();
  if (reporter->is_timed) {
    // Batches begin at one step, and grow for as long as they prove quick.
    bool was_quick = now - reporter->last_look < REPORT_INTERVAL / 2;
    reporter->clock_work = reporter->work * (was_quick ? 2 : 0.5);
  }
  reporter->work = 0;
  reporter->last_look = now;
  return now >= reporter->next_report;
}

void lu_report_progress(lu_reporter *reporter, double fraction) {
  flush_all(reporter->program);
  if (reporter->progress.report && !reporter->is_stopping) {
    reporter->is_stopping = !reporter->progress.report(reporter->progress.context, fraction);
    if (fraction < 1 || reporter->is_stopping) {
      reporter->next_report = lu_now() + (reporter->is_stopping ? GRACE : REPORT_INTERVAL);
    }
  }
}
