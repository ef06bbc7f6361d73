// The integral is a sum of squares at Gauss points. Each term depends on the nine unknowns at
// either end of its piece, so the normal equations are block tridiagonal.
#include "motion/descent.h"

#include "base/error.h"
#include "laws/kernels.h"
#include "motion/blocks.h"
#include "motion/operands.h"

#include <stdlib.h>
#include <string.h>

enum {
  POINTS = 6,
  TERMS = 3 * POINTS,
  UNKNOWNS = 9, // At a knot: a small turn, and changes of velocity and acceleration.
  AREA = UNKNOWNS * UNKNOWNS,
  VALUES = 2 * UNKNOWNS, // The row of a piece's table that holds the terms themselves.
  BATCH = 16,
  MAX_STEPS = 50,
  MAX_HALVINGS = 12,
};

// Gauss and Legendre's points on [0, 1], and their weights.
static const double GAUSS[POINTS][2] = {
    {0.033765242898423986, 0.085662246189585173}, {0.16939530676686774, 0.18038078652406930},
    {0.38069040695840155, 0.23395696728634552},   {0.61930959304159845, 0.23395696728634552},
    {0.83060469323313226, 0.18038078652406930},   {0.96623475710157601, 0.085662246189585173},
};

// The share of the integral that is worth another step.
static const double TOLERANCE = 1e-5;

// The farthest that one step turns a knot, in radians. The linear model means little beyond it.
static const double LONGEST_TURN = 1;

// A piece's terms, below their derivatives by each unknown at its two ends.
typedef double table[VALUES + 1][TERMS];

typedef struct descent {
  lu_chain chain;
  lu_knot *trial;
  double (*step)[UNKNOWNS];
  double *gradient;
  lu_blocks system;
  double integral; // Where the system was last built.
  double noise;    // What rounding alone would add to that.
} descent;

void lu_draw_quintics(size_t count, const lu_knot *knots, lu_quintic *pieces) {
  lu_operand ports[LU_MAX_PORTS] = {lu_every(knots, sizeof *knots),
                                    lu_every(knots + 1, sizeof *knots),
                                    lu_every(&knots->duration, sizeof *knots)};
  lu_pack_results(&lu_law_quintic_through, (double *)pieces, ports);
  lu_apply_here(&lu_law_quintic_through, LU_DOUBLE, count, ports);
}

static void tabulate(size_t count, const lu_knot *knots, const lu_quintic *pieces, table *tables) {
  double arrivals[BATCH][4][3][3];
  lu_operand shapes = lu_every(pieces, sizeof *pieces);
  lu_operand durations = lu_every(&knots->duration, sizeof *knots);
  lu_operand ports[LU_MAX_PORTS] = {shapes, lu_every(knots + 1, sizeof *knots), durations};
  lu_pack_results(&lu_law_arrival_response_of, (double *)arrivals, ports);
  lu_apply_here(&lu_law_arrival_response_of, LU_DOUBLE, count, ports);

  static const ptrdiff_t down_the_table[] = {TERMS * sizeof(double), sizeof(double)};
  ports[1] = lu_every(arrivals, sizeof *arrivals);
  lu_operand *results = ports + lu_law_torque_term_at.input_count;
  for (size_t point = 0; point < POINTS; point++) {
    ports[3] = lu_same(&GAUSS[point][0]);
    ports[4] = lu_same(&GAUSS[point][1]);
    for (size_t row = 0; row <= VALUES; row += 3) {
      results[row / 3] = lu_every(&tables[0][row][3 * point], sizeof *tables);
      results[row / 3].strides = row < VALUES ? down_the_table : NULL;
    }
    lu_apply_here(&lu_law_torque_term_at, LU_DOUBLE, count, ports);
  }
}

static inline double dot(const double *a, const double *b) {
  typedef double pair __attribute__((vector_size(2 * sizeof(double)), aligned(sizeof(double))));
  pair sum = *(const pair *)a * *(const pair *)b;
#pragma GCC unroll 9
  for (int i = 2; i < TERMS; i += 2) {
    sum += *(const pair *)(a + i) * *(const pair *)(b + i);
  }
  return sum[0] + sum[1];
}

static bool is_pinned(const lu_knot *knot, size_t unknown) {
  return knot->pins >> (unknown / 3) & 1;
}

// Adds a piece's share to the equations of the knots at its ends.
static void accumulate(descent *job, size_t piece, const lu_knot ends[2], table rows) {
  lu_blocks *system = &job->system;
  size_t equations[2] = {piece, (piece + 1) % system->count};
  size_t loose[VALUES];
  size_t count = 0;
  for (size_t row = 0; row < VALUES; row++) {
    loose[count] = row;
    count += !is_pinned(&ends[row / UNKNOWNS], row % UNKNOWNS);
  }

  double *upper = system->upper + equations[0] * AREA;
  double *lower = system->lower + equations[1] * AREA;
  for (size_t a = 0; a < count; a++) {
    size_t end = loose[a] / UNKNOWNS;
    size_t i = loose[a] % UNKNOWNS;
    double *diagonal = system->diagonal + equations[end] * AREA;
    system->right[equations[end] * UNKNOWNS + i] -= dot(rows[loose[a]], rows[VALUES]);
    for (size_t b = 0; b <= a; b++) {
      double product = dot(rows[loose[a]], rows[loose[b]]);
      if (loose[b] >= end * UNKNOWNS) {
        size_t j = loose[b] - end * UNKNOWNS;
        diagonal[j * UNKNOWNS + i] = diagonal[i * UNKNOWNS + j] += product;
      } else {
        upper[loose[b] * UNKNOWNS + i] = lower[i * UNKNOWNS + loose[b]] = product;
      }
    }
  }
  job->integral += count > 0 ? dot(rows[VALUES], rows[VALUES]) : 0;
}

// A chord that ends at a loose knot is known only to the rounding of a unit quaternion.
static double noise_of(const lu_quintic *piece, const lu_knot ends[2]) {
  double size = lu_size_of(piece->chord) + lu_size_of(piece->first_slope) +
                (ends[0].pins & ends[1].pins & LU_PIN_ORIENTATION ? 0 : 1);
  double h = ends[0].duration;
  return 1e-28 * size * size / (h * h * h);
}

// Builds the normal equations at these knots, and finds the integral there.
static void linearize(descent *job, const lu_knot *knots) {
  lu_blocks_clear(&job->system);
  job->integral = job->noise = 0;
  size_t piece_count = job->chain.piece_count;
  for (size_t first = 0; first < piece_count; first += BATCH) {
    size_t count = piece_count - first < BATCH ? piece_count - first : BATCH;
    lu_quintic pieces[BATCH];
    table tables[BATCH];
    lu_draw_quintics(count, knots + first, pieces);
    tabulate(count, knots + first, pieces, tables);
    for (size_t i = 0; i < count; i++) {
      accumulate(job, first + i, knots + first + i, tables[i]);
      job->noise += noise_of(&pieces[i], knots + first + i);
    }
  }
  for (size_t knot = 0; knot < job->system.count; knot++) {
    for (size_t i = 0; i < UNKNOWNS; i++) {
      job->system.diagonal[knot * AREA + i * UNKNOWNS + i] += is_pinned(&knots[knot], i);
    }
  }
}

// Solves for the step, and returns the gain that the linear model expects of it.
static double plan_step(descent *job) {
  size_t count = job->system.count * UNKNOWNS;
  memcpy(job->gradient, job->system.right, count * sizeof(double));
  if (!lu_blocks_solve(&job->system)) {
    return 0;
  }
  memcpy(job->step, job->system.right, count * sizeof(double));
  if (job->chain.is_loop) {
    memcpy(job->step[job->chain.piece_count], job->step[0], sizeof *job->step);
  }
  double gain = 0;
  for (size_t i = 0; i < count; i++) {
    gain += job->gradient[i] * job->system.right[i];
  }
  return gain;
}

static void place_trial(descent *job, double share) {
  const lu_knot *knots = job->chain.knots;
  size_t count = job->chain.piece_count + 1;
  memcpy(job->trial, knots, count * sizeof *knots);
  lu_apply_here(&lu_law_nudge, LU_DOUBLE, count,
                (lu_operand[]){lu_every(knots, sizeof *knots),
                               lu_every(&job->step[0][0], sizeof *job->step),
                               lu_every(&job->step[0][3], sizeof *job->step),
                               lu_every(&job->step[0][6], sizeof *job->step), lu_same(&share),
                               lu_every(job->trial->orientation, sizeof *knots),
                               lu_every(job->trial->velocity, sizeof *knots),
                               lu_every(job->trial->acceleration, sizeof *knots)});
}

// Goes as much of the step as really gains a fair part of what it should.
static bool take_step(descent *job, double gain) {
  double longest = LONGEST_TURN;
  for (size_t i = 0; i < job->system.count; i++) {
    longest = fmax(longest, lu_size_of(job->step[i]));
  }
  double before = job->integral;
  double share = LONGEST_TURN / longest;
  for (int halvings = 0; halvings < MAX_HALVINGS; halvings++) {
    place_trial(job, share);
    linearize(job, job->trial);
    if (before - job->integral > 0.1 * share * gain) {
      memcpy(job->chain.knots, job->trial, (job->chain.piece_count + 1) * sizeof *job->trial);
      return true;
    }
    share /= 2;
  }
  return false;
}

lu_status lu_descend(lu_chain chain, bool *moved) {
  size_t count = chain.piece_count + 1;
  descent job = {.chain = chain,
                 .trial = malloc(count * sizeof *job.trial),
                 .step = malloc(count * sizeof *job.step),
                 .gradient = malloc(count * sizeof *job.step)};
  lu_status status = lu_blocks_create(&job.system, count - chain.is_loop, UNKNOWNS, chain.is_loop);
  if (!job.trial || !job.step || !job.gradient) {
    status = lu_out_of_memory();
  }

  *moved = false;
  if (status == LU_OK) {
    linearize(&job, chain.knots);
    for (int step = 0; step < MAX_STEPS; step++) {
      double gain = plan_step(&job);
      if (!(gain > TOLERANCE * job.integral + job.noise) || !take_step(&job, gain)) {
        break;
      }
      *moved = true;
    }
  }
  lu_blocks_free(&job.system);
  free(job.trial);
  free(job.step);
  free(job.gradient);
  return status;
}
