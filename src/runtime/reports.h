// When a run stops to report its progress, and what the host answers.
#ifndef LU_RUNTIME_REPORTS_H
#define LU_RUNTIME_REPORTS_H

#include "runtime/program.h"

typedef struct lu_reporter {
  lu_program *program;
  lu_progress progress;
  bool is_timed;     // The work may be far more than it seems, so only the clock can pace the run.
  double work;       // Operations since the last look at the clock, which the run adds to.
  double clock_work; // Between looks.
  double last_look;
  double next_report;
  bool is_stopping; // The host said so, and `next_report` is now the end of the grace.
} lu_reporter;

lu_reporter lu_start_reports(lu_program *program, const lu_entry *entry, lu_progress progress);

// To be asked once for each step or turn, or each batch of them.
bool lu_is_report_due(lu_reporter *reporter);

// Finishes all queued passes, and tells the host unless it has already asked to stop.
void lu_report_progress(lu_reporter *reporter, double fraction);

#endif
