// The rates of the cubic curve, by Newton's method, damped. It keeps a motion about one axis on
// that axis, which relaxation without caps may not. Where it stalls, relaxation gives it a better
// start.
#include "motion/junction.h"

#include "base/error.h"
#include "base/pool.h"
#include "laws/kernels.h"
#include "motion/blocks.h"
#include "motion/operands.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
  MAX_STEPS = 30,
  MAX_HALVINGS = 6,
  SCIPY_PASSES = 10,
  BATCH = 128
};

// The squares of the relative error that passes for rounding, and of the most that SciPy may leave.
static const double SOLVED = 0x1p-86;
static const double NEARLY_SOLVED = 1e-19;

typedef struct newton {
  const lu_spline *spline;
  const lu_spline_draft *draft;
  lu_blocks system;
  double (*step)[3];
  double *squared_errors;
} newton;

typedef struct misfit {
  double total;
  double worst;
  size_t worst_key;
} misfit;

static const double IDENTITY[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};

static void hold_row(newton *job, size_t key) {
  lu_blocks *system = &job->system;
  memset(system->lower + 9 * key, 0, sizeof IDENTITY);
  memcpy(system->diagonal + 9 * key, IDENTITY, sizeof IDENTITY);
  memset(system->upper + 9 * key, 0, sizeof IDENTITY);
  memset(system->right + 3 * key, 0, 3 * sizeof(double));
  job->squared_errors[key] = 0;
}

static void linearize_rows(void *context, size_t begin, size_t end) {
  newton *job = context;
  const lu_spline *spline = job->spline;
  double(*rates)[3] = job->draft->rates;
  for (size_t start = begin; start < end; start += BATCH) {
    size_t count = end - start < BATCH ? end - start : BATCH;
    lu_junction junctions[BATCH];
    double lefts[BATCH][3];
    double rights[BATCH][3];
    for (size_t i = 0; i < count; i++) {
      lu_junction_at(spline, job->draft, start + i, &junctions[i]);
      memcpy(lefts[i], rates[lu_segment_before(spline, start + i)], sizeof *lefts);
      memcpy(rights[i], rates[lu_segment_after(spline, start + i) + 1], sizeof *rights);
    }
    lu_operand operands[] = {
        lu_every(junctions, sizeof *junctions),
        lu_every(lefts, sizeof *lefts),
        lu_every(rates + start, sizeof *rates),
        lu_every(rights, sizeof *rights),
        lu_every(job->system.lower + 9 * start, 9 * sizeof(double)),
        lu_every(job->system.diagonal + 9 * start, 9 * sizeof(double)),
        lu_every(job->system.upper + 9 * start, 9 * sizeof(double)),
        lu_every(job->system.right + 3 * start, 3 * sizeof(double)),
        lu_every(job->squared_errors + start, sizeof(double)),
    };
    lu_apply_here(&lu_law_linearize, LU_DOUBLE, count, operands);
  }
}

// Sets up the system for the next step, and says how far the rates are from solving it.
static misfit linearize(newton *job) {
  size_t count = job->system.count;
  lu_close_seam(job->spline, job->draft);
  lu_parallel_for(count, 4 * BATCH, linearize_rows, job);
  if (job->draft->ends_given) {
    hold_row(job, 0);
    if (!job->spline->closed) {
      hold_row(job, count - 1);
    }
  }

  misfit fit = {0};
  for (size_t key = 0; key < count; key++) {
    const double *shortfall = job->system.right + 3 * key;
    double error = isnan(job->squared_errors[key]) ? INFINITY : job->squared_errors[key];
    fit.total +=
        shortfall[0] * shortfall[0] + shortfall[1] * shortfall[1] + shortfall[2] * shortfall[2];
    if (error > fit.worst) {
      fit.worst = error;
      fit.worst_key = key;
    }
  }
  return fit;
}

static void advance(newton *job, double share) {
  for (size_t key = 0; key < job->system.count; key++) {
    for (int axis = 0; axis < 3; axis++) {
      job->draft->rates[key][axis] += share * job->step[key][axis];
    }
  }
}

// Takes the longest of a step, its half, its quarter and so on that improves the fit, if any does.
static bool take_step(newton *job, misfit *fit) {
  if (!lu_blocks_solve(&job->system)) {
    return false;
  }
  memcpy(job->step, job->system.right, job->system.count * sizeof *job->step);
  misfit before = *fit;
  for (int halvings = 0; halvings <= MAX_HALVINGS; halvings++) {
    advance(job, halvings == 0 ? 1 : -ldexp(1, -halvings));
    *fit = linearize(job);
    // Near the end the total is the rounding of the fastest keys, and hides the others' progress.
    if (fit->total < before.total || (fit->worst < before.worst && fit->worst < 1e-4)) {
      return true;
    }
  }
  return false;
}

// Leaves the last fit, which says whether the steps found the answer.
static lu_status iterate(newton *job, misfit *fit) {
  lu_progress progress = job->draft->def->progress;
  *fit = linearize(job);
  for (int steps = 0; steps < MAX_STEPS && fit->worst > SOLVED && take_step(job, fit); steps++) {
    double digits_won = fmin(fmax(ilogb(fit->worst + SOLVED / 2) / (double)ilogb(SOLVED), 0), 1);
    if (progress.report && !progress.report(progress.context, digits_won)) {
      return lu_fail(LU_INTERRUPTED, "the spline was interrupted");
    }
  }
  return LU_OK;
}

// One pass of SciPy's iteration, which is Newton's without the slope of the quadratic term. Returns
// whether it met SciPy's rule for stopping.
static bool pass_as_scipy(newton *job) {
  lu_blocks *system = &job->system;
  for (size_t key = 0; key < system->count; key++) {
    memcpy(system->diagonal + 9 * key, IDENTITY, sizeof IDENTITY);
  }
  bool has_settled = lu_blocks_solve(system);
  for (size_t key = 1; key < system->count - 1; key++) {
    for (size_t axis = 0; axis < 3; axis++) {
      double change = system->right[3 * key + axis];
      double rate = job->draft->rates[key][axis] += change;
      has_settled &= fabs(change) < 1e-9 * (1 + fabs(rate));
    }
  }
  return has_settled;
}

// Chord ends promise SciPy's curve, and to be that to rounding they must stop where it stops. Its
// answer stands only if it has converged, relative to each key's own rates.
static bool solve_as_scipy(newton *job) {
  for (size_t key = 1; key < job->system.count - 1; key++) {
    for (int axis = 0; axis < 3; axis++) {
      job->draft->rates[key][axis] =
          job->draft->chords[key - 1][axis] / lu_segment_duration(job->spline, key - 1);
    }
  }
  linearize(job);
  for (int passes = 0; passes < SCIPY_PASSES; passes++) {
    bool has_settled = pass_as_scipy(job);
    misfit fit = linearize(job);
    if (has_settled || fit.worst <= SOLVED) {
      return fit.worst <= NEARLY_SOLVED;
    }
  }
  return false;
}

static lu_status solve(newton *job) {
  const lu_spline *spline = job->spline;
  const lu_spline_draft *draft = job->draft;
  if (spline->ends == LU_ENDS_CHORD && solve_as_scipy(job)) {
    return LU_OK;
  }

  for (size_t key = 0; key < job->system.count; key++) {
    lu_junction at;
    lu_junction_at(spline, draft, key, &at);
    lu_first_guess(spline, draft, key, &at, draft->rates[key]);
  }

  misfit fit;
  LU_TRY(iterate(job, &fit));
  if (fit.worst > SOLVED) {
    LU_TRY(lu_relax_freely(spline, draft));
    LU_TRY(iterate(job, &fit));
  }
  if (fit.worst > SOLVED) {
    return lu_fail(LU_NOT_CONVERGED,
                   "found no cubic whose acceleration is continuous at the key at index %zu; the "
                   "method 'smooth' always finds a curve",
                   fit.worst_key);
  }
  return LU_OK;
}

lu_status lu_continuous_rates(const lu_spline *spline, const lu_spline_draft *draft) {
  size_t count = lu_junction_count(spline);
  newton job = {.spline = spline, .draft = draft};
  lu_status status = lu_blocks_create(&job.system, count, 3, spline->closed);
  job.step = malloc(count * sizeof *job.step);
  job.squared_errors = malloc(count * sizeof *job.squared_errors);
  if (status == LU_OK) {
    status = job.step && job.squared_errors ? solve(&job) : lu_out_of_memory();
  }
  lu_blocks_free(&job.system);
  free(job.step);
  free(job.squared_errors);
  return status;
}
