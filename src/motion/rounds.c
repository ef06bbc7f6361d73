#include "motion/rounds.h"

#include "base/clock.h"
#include "base/error.h"

// Seconds between reports. One may have to wait some milliseconds for Python's lock.
static const double REPORT_INTERVAL = 0.05;

typedef struct stretch {
  lu_range_work *work;
  void *context;
  size_t first;
} stretch;

static void work_on_stretch(void *context, size_t begin, size_t end) {
  const stretch *part = context;
  part->work(part->context, part->first + begin, part->first + end);
}

lu_status lu_work_in_rounds(size_t count, lu_range_work *work, void *context,
                            lu_progress progress) {
  // Blocks differ a thousandfold in cost, so rounds start small and grow until a report is due.
  size_t least = (size_t)lu_threads();
  size_t size = progress.report ? least : count;
  double due = lu_now() + REPORT_INTERVAL;
  stretch part = {work, context, 0};
  while (count - part.first > size) {
    lu_parallel_for(size, 1, work_on_stretch, &part);
    part.first += size;
    if (lu_now() < due) {
      size *= 2;
      continue;
    }
    if (progress.report && !progress.report(progress.context, (double)part.first / (double)count)) {
      return lu_fail(LU_INTERRUPTED, "the work was stopped");
    }
    size = size / 2 > least ? size / 2 : least;
    due = lu_now() + REPORT_INTERVAL;
  }
  lu_parallel_for(count - part.first, 1, work_on_stretch, &part);
  return LU_OK;
}
