// The turns are cut into short runs, which are scanned side by side in vector lanes. The runs' last
// items are then scanned in the same way, and each is carried into the next run. The cuts are
// fixed, so threads do not change a result. A product is brought back to unit length only once,
// when it is complete.
#include "motion/scan.h"

#include "laws/kernels.h"
#include "motion/operands.h"

enum {
  RUN = 65, // Odd, so that lanes fall in different cache sets. A carry then meets 64 items.
  LANES = 64,
  BLOCK = RUN * LANES,
  SHORT = 4 * RUN, // Fewer turns than this leave too many lanes empty.
};

typedef struct scan {
  lu_frame frame;
  size_t count;
  double *turns;
  size_t stride; // In doubles.
  lu_range_work *fill;
  void *context;
} scan;

static void follow(const lu_law *product, lu_frame frame, size_t count, lu_operand earlier,
                   lu_operand later, lu_operand both) {
  bool world = frame == LU_WORLD;
  lu_operand ports[] = {world ? later : earlier, world ? earlier : later, both};
  lu_apply_here(product, LU_DOUBLE, count, ports);
}

void lu_compose(lu_frame frame, size_t count, lu_operand earlier, lu_operand later,
                lu_operand both) {
  follow(&lu_law_compose, frame, count, earlier, later, both);
}

static lu_operand items(const scan *job, size_t first, size_t apart) {
  return lu_every(job->turns + first * job->stride, apart * job->stride * sizeof(double));
}

static void scan_runs(void *context, size_t begin, size_t end) {
  const scan *job = context;
  for (size_t first = begin; first < end; first += BLOCK) {
    size_t count = end - first < BLOCK ? end - first : BLOCK;
    if (job->fill) {
      job->fill(job->context, first, first + count);
    }
    for (size_t place = 1; place < RUN && place < count; place++) {
      size_t lanes = (count - place + RUN - 1) / RUN;
      lu_operand here = items(job, first + place, RUN);
      follow(&lu_law_multiply, job->frame, lanes, items(job, first + place - 1, RUN), here, here);
    }
  }
}

static void carry_into_runs(void *context, size_t begin, size_t end) {
  const scan *job = context;
  for (size_t first = begin > 0 ? begin : RUN; first < end; first += RUN) {
    size_t count = end - first < RUN ? end - first : RUN - 1;
    lu_operand run = items(job, first, 1);
    lu_compose(job->frame, count, items(job, first - 1, 0), run, run);
  }
}

// For the first run, which gets no carry.
static void normalize_start(const scan *job, size_t count) {
  lu_operand run = items(job, 1, 1);
  lu_apply_here(&lu_law_normalize, LU_DOUBLE, count - 1, (lu_operand[]){run, run});
}

// As two runs, a product at a time, so that each goes on while the other waits.
static void scan_short(const scan *job) {
  if (job->fill) {
    job->fill(job->context, 0, job->count);
  }
  bool world = job->frame == LU_WORLD;
  size_t half = (job->count + 1) / 2;
  for (size_t place = 1; place < half; place++) {
    for (size_t i = place; i < job->count; i += half) {
      double *later = job->turns + i * job->stride;
      double *earlier = later - job->stride;
      void *ports[] = {world ? later : earlier, world ? earlier : later, later};
      lu_apply_one(&lu_law_multiply, LU_DOUBLE, ports);
    }
  }
  lu_operand second = items(job, half, 1);
  lu_compose(job->frame, job->count - half, items(job, half - 1, 0), second, second);
  normalize_start(job, half);
}

// NOLINTNEXTLINE(misc-no-recursion): each level is RUN times shorter.
static void scan_level(scan job) {
  if (job.count < SHORT) {
    scan_short(&job);
  } else {
    lu_parallel_for(job.count, BLOCK, scan_runs, &job);
    scan_level((scan){.frame = job.frame,
                      .count = job.count / RUN,
                      .turns = job.turns + (RUN - 1) * job.stride,
                      .stride = job.stride * RUN});
    lu_parallel_for(job.count, BLOCK, carry_into_runs, &job);
    normalize_start(&job, RUN);
  }
}

void lu_scan_turns(lu_frame frame, size_t count, double *turns, lu_range_work *fill,
                   void *context) {
  scan_level((scan){frame, count, turns, 4, fill, context});
}
