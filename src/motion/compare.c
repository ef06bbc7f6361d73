// Every method's torque through the same keys.
#include "base/error.h"

#include <lusine/series.h>
#include <math.h>
#include <stdio.h>

// Each method has an equal share of the caller's progress: half to build, and half to measure.
typedef struct share {
  lu_progress whole;
  int halves_done;
} share;

static bool report_share(void *context, double fraction) {
  const share *part = context;
  return !part->whole.report ||
         part->whole.report(part->whole.context,
                            (part->halves_done + fraction) / (2 * LU_METHOD_COUNT));
}

static lu_status measure(const lu_spline_def *def, size_t samples, share *part, lu_torque *torque) {
  lu_spline *spline = NULL;
  LU_TRY(lu_spline_create(def, &spline));
  part->halves_done++;
  lu_status status = samples > 0 ? lu_spline_sampled_torque(spline, samples, def->progress, torque)
                                 : lu_spline_torque(spline, def->progress, torque);
  lu_spline_free(spline);
  return status;
}

lu_status lu_compare(const lu_spline_def *def, size_t samples,
                     lu_comparison rows[LU_METHOD_COUNT]) {
  bool any = false;
  for (int method = 0; method < LU_METHOD_COUNT; method++) {
    share part = {def->progress, 2 * method};
    lu_spline_def own = *def;
    own.method = (lu_method)method;
    own.progress = (lu_progress){report_share, &part};
    if (own.method != LU_CATMULL_ROM) {
      own.tcb = NULL;
      own.tcb_count = 0;
    }

    lu_comparison *row = &rows[method];
    *row = (lu_comparison){.method = own.method, .torque = {NAN, NAN, NAN, NAN}};
    row->status = measure(&own, samples, &part, &row->torque);
    if (row->status == LU_NO_MEMORY || row->status == LU_INTERRUPTED) {
      return row->status;
    }
    if (row->status != LU_OK) {
      snprintf(row->message, sizeof row->message, "%s", lu_error_message());
    }
    any = any || row->status == LU_OK;
    part.halves_done = 2 * (method + 1);
    if (!report_share(&part, 0)) {
      return lu_fail(LU_INTERRUPTED, "the comparison was stopped");
    }
  }
  return any ? LU_OK : lu_fail(rows[0].status, "%s", rows[0].message);
}
