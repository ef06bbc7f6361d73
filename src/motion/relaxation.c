// The rates of the smooth curve, by relaxation: each key in turn is put where its own equation
// wants it, within its caps, until none moves. A key's pull fades by half or more at each
// neighbour, so the keys are solved in windows that fit the cache, each with margins that are then
// thrown away.
#include "motion/junction.h"

#include "base/error.h"
#include "base/pool.h"
#include "laws/kernels.h"
#include "motion/operands.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

// The laws' structs of the same names.
typedef struct guess {
  double velocity[3];
  double gain;
} guess;

typedef struct restraint {
  double slack;
  double least_gain;
} restraint;

enum {
  JOINT_SIZE = 19
};

enum {
  WINDOW = 1024,
  MARGIN = 56,
  MAX_SLOTS = WINDOW + 2 * MARGIN,
  MAX_SWEEPS = 500, // Usually 15 are needed, and 50 beside a parabolic end.
  BATCH = 128,
};

// A run of keys. Its first and last are held, unless they end the curve or it is a whole ring.
typedef struct window {
  size_t first_key;
  size_t count;
  bool ring;
  double joints[MAX_SLOTS][JOINT_SIZE];
  guess guesses[MAX_SLOTS];
  bool movable[MAX_SLOTS];
  bool restless[MAX_SLOTS];
} window;

typedef struct relaxation {
  const lu_spline *spline;
  const lu_spline_draft *draft;
  restraint limits;
  atomic_bool out_of_memory;
} relaxation;

static void fill_window(const relaxation *job, window *run) {
  const lu_spline *spline = job->spline;
  size_t key = run->first_key;
  for (size_t start = 0; start < run->count; start += BATCH) {
    size_t count = run->count - start < BATCH ? run->count - start : BATCH;
    lu_junction junctions[BATCH];
    for (size_t i = 0; i < count; i++) {
      size_t slot = start + i;
      bool is_edge = slot == 0 || slot == run->count - 1;
      lu_junction_at(spline, job->draft, key, &junctions[i]);
      lu_first_guess(spline, job->draft, key, &junctions[i], run->guesses[slot].velocity);
      run->guesses[slot].gain = 1;
      run->movable[slot] = !lu_is_given(spline, job->draft, key) &&
                           (!is_edge || run->ring || lu_is_open_end(spline, key));
      run->restless[slot] = true;
      key = key + 1 < lu_junction_count(spline) ? key + 1 : 0;
    }
    lu_operand operands[LU_MAX_PORTS] = {lu_every(junctions, sizeof *junctions)};
    lu_pack_results(&lu_law_joint_at, run->joints[start], operands);
    lu_apply_here(&lu_law_joint_at, LU_DOUBLE, count, operands);
  }
}

static void relax_slots(const relaxation *job, window *run, size_t count, const uint32_t *slots) {
  uint32_t last = run->count - 1;
  uint32_t lefts[BATCH];
  uint32_t rights[BATCH];
  for (size_t i = 0; i < count; i++) {
    lefts[i] = slots[i] > 0 ? slots[i] - 1 : run->ring * last;
    rights[i] = slots[i] < last ? slots[i] + 1 : !run->ring * last;
  }

  double velocities[BATCH][3];
  double gains[BATCH];
  double unrests[BATCH];
  lu_operand operands[] = {
      lu_gathered(run->joints, sizeof *run->joints, slots),
      lu_gathered(run->guesses, sizeof(guess), lefts),
      lu_gathered(run->guesses, sizeof(guess), slots),
      lu_gathered(run->guesses, sizeof(guess), rights),
      lu_same(&job->limits),
      lu_every(velocities, sizeof *velocities),
      lu_every(gains, sizeof *gains),
      lu_every(unrests, sizeof *unrests),
  };
  lu_apply_here(&lu_law_relax, LU_DOUBLE, count, operands);

  for (size_t i = 0; i < count; i++) {
    guess *own = &run->guesses[slots[i]];
    memcpy(own->velocity, velocities[i], sizeof own->velocity);
    own->gain = gains[i];
    bool moved = unrests[i] > 0;
    run->restless[slots[i]] = moved;
    run->restless[lefts[i]] |= moved;
    run->restless[rights[i]] |= moved;
  }
}

// Visits the even slots and then the odd ones, so that no key of a batch waits for another.
static bool sweep(const relaxation *job, window *run) {
  bool visited = false;
  for (uint32_t parity = 0; parity < 2; parity++) {
    uint32_t slots[MAX_SLOTS / 2 + 1];
    size_t count = 0;
    for (uint32_t slot = parity; slot < run->count; slot += 2) {
      slots[count] = slot;
      count += run->restless[slot] & run->movable[slot];
    }
    for (size_t start = 0; start < count; start += BATCH) {
      relax_slots(job, run, count - start < BATCH ? count - start : BATCH, slots + start);
    }
    visited |= count > 0;
  }
  return visited;
}

static void relax_window(const relaxation *job, window *run, size_t index) {
  const lu_spline *spline = job->spline;
  size_t total = lu_junction_count(spline);
  size_t begin = index * WINDOW;
  size_t end = begin + WINDOW < total ? begin + WINDOW : total;

  run->ring = spline->closed && total <= WINDOW;
  bool wraps = spline->closed && !run->ring;
  size_t before = wraps || begin > 0 ? MARGIN : 0;
  size_t after = wraps || total - end > MARGIN ? MARGIN : total - end;
  run->first_key = (begin + total - before) % total;
  run->count = before + (end - begin) + after;

  fill_window(job, run);
  int sweeps = 0;
  while (sweeps < MAX_SWEEPS && sweep(job, run)) {
    sweeps++;
  }
  for (size_t key = begin; key < end; key++) {
    if (!lu_is_given(spline, job->draft, key)) {
      memcpy(job->draft->rates[key], run->guesses[before + key - begin].velocity,
             sizeof *job->draft->rates);
    }
  }
}

static void relax_windows(void *context, size_t begin, size_t end) {
  relaxation *job = context;
  window *run = malloc(sizeof *run);
  if (!run) {
    job->out_of_memory = true;
    return;
  }
  for (size_t index = begin; index < end; index++) {
    relax_window(job, run, index);
  }
  free(run);
}

static lu_status relax(const lu_spline *spline, const lu_spline_draft *draft, restraint limits) {
  relaxation job = {.spline = spline, .draft = draft, .limits = limits};
  lu_parallel_for((lu_junction_count(spline) + WINDOW - 1) / WINDOW, 1, relax_windows, &job);
  lu_close_seam(spline, draft);
  return job.out_of_memory ? lu_out_of_memory() : LU_OK;
}

lu_status lu_capped_rates(const lu_spline *spline, const lu_spline_draft *draft) {
  // Within the caps and the short way round, no gain is below a quarter.
  return relax(spline, draft, (restraint){.slack = 0, .least_gain = 0.25});
}

lu_status lu_relax_freely(const lu_spline *spline, const lu_spline_draft *draft) {
  return relax(spline, draft, (restraint){.slack = INFINITY, .least_gain = 0x1p-20});
}
