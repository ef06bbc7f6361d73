// Orientations from sampled angular velocity: each interval's turn, then their running product.
#include "base/error.h"
#include "base/pool.h"
#include "laws/kernels.h"
#include "motion/checks.h"
#include "motion/operands.h"
#include "motion/scan.h"

#include <lusine/series.h>
#include <math.h>
#include <string.h>

enum {
  NODES = 6,        // The samples that one interval's polynomial passes through.
  REACH = 16,       // How many samples away they may be. A longer dropout is crossed straight.
  BATCH = 64,       // Of irregular intervals.
  MAX_STEPS = 1024, // In one interval.
  MAX_TURN = 2048,  // In radians. Past this the phase is lost anyway, so the mean rate must do.
};

// Nodes that crowd together magnify noise, so they keep these fractions of the interval apart: the
// first if there are two on each side, and the second if not.
static const double balanced_spacing = 0.4;
static const double lopsided_spacing = 0.75;

// The turn of one Magnus step, in radians, beyond which an interval takes several.
static const double step_turn = 0.25;

// An interval whose samples are not simply its six nearest, or that takes several steps.
typedef struct interval {
  double times[NODES]; // Its own two first.
  double velocities[NODES][3];
  double degree;
  double part[2]; // The fractions at which the present step begins and ends.
  double step[4];
  double turn[4]; // So far.
  size_t index;
  int step_count;
} interval;

typedef struct integration {
  const lu_integrate_def *def;
  double (*orientations)[4];
} integration;

// Where a kernel call finds each node's time and velocity, and then the rest of its arguments.
enum {
  TIME_PORT = 0,
  VELOCITY_PORT = NODES,
  DEGREE_PORT = 2 * NODES,
  PART_PORT,
  HAND_PORT,
  TURN_PORT,
  PORT_COUNT,
};

static double square_of_turn(const lu_integrate_def *def, size_t index) {
  const double *w = def->velocities + 3 * index;
  double first = w[0] * w[0] + w[1] * w[1] + w[2] * w[2];
  double second = w[3] * w[3] + w[4] * w[4] + w[5] * w[5];
  double h = def->times[index + 1] - def->times[index];
  return (first > second ? first : second) * h * h;
}

static bool is_regular(const lu_integrate_def *def, size_t index) {
  if (index < 2 || index + 3 >= def->count) {
    return false;
  }
  const double *t = def->times + index;
  double least = balanced_spacing * (t[1] - t[0]);
  return t[-1] - t[-2] >= least && t[0] - t[-1] >= least && t[2] - t[1] >= least &&
         t[3] - t[2] >= least && square_of_turn(def, index) <= step_turn * step_turn;
}

// Walks from sample `start` in a direction, and lists the samples that are `spacing` apart.
static int find_nodes(const lu_integrate_def *def, size_t start, int direction, double spacing,
                      size_t nodes[NODES - 2]) {
  size_t room = direction < 0 ? start : def->count - 1 - start;
  double last = def->times[start];
  int found = 0;
  for (size_t away = 1; away <= room && away <= REACH && found < NODES - 2; away++) {
    size_t node = direction < 0 ? start - away : start + away;
    if (fabs(def->times[node] - last) >= spacing) {
      nodes[found++] = node;
      last = def->times[node];
    }
  }
  return found;
}

static void describe(const lu_integrate_def *def, size_t index, interval *described) {
  double h = def->times[index + 1] - def->times[index];
  size_t before[NODES - 2];
  size_t after[NODES - 2];
  int before_count = find_nodes(def, index, -1, balanced_spacing * h, before);
  int after_count = find_nodes(def, index + 1, 1, balanced_spacing * h, after);
  if (before_count < 2 || after_count < 2) {
    before_count = find_nodes(def, index, -1, lopsided_spacing * h, before);
    after_count = find_nodes(def, index + 1, 1, lopsided_spacing * h, after);
  }

  size_t nodes[NODES] = {index, index + 1, index, index, index, index};
  int count = 2;
  for (int k = 0; k < NODES - 2; k++) {
    if (k < before_count && count < NODES) {
      nodes[count++] = before[k];
    }
    if (k < after_count && count < NODES) {
      nodes[count++] = after[k];
    }
  }
  for (int k = 0; k < NODES; k++) {
    described->times[k] = def->times[nodes[k]];
    memcpy(described->velocities[k], def->velocities + 3 * nodes[k], sizeof(double[3]));
  }

  double turn = sqrt(square_of_turn(def, index));
  int step_count = turn <= MAX_TURN ? 1 + (int)(turn / step_turn) : 1;
  described->step_count = step_count < MAX_STEPS ? step_count : MAX_STEPS;
  described->degree = count - 1;
  described->index = index;
  memcpy(described->turn, (double[4]){0, 0, 0, 1}, sizeof described->turn);
}

// Steps all the intervals side by side, and drops each from the batch once it is crossed.
static void cross_irregular(const integration *job, size_t count, interval *batch) {
  double hand = lu_hand(job->def->frame);
  lu_operand ports[PORT_COUNT] = {
      [DEGREE_PORT] = lu_every(&batch->degree, sizeof *batch),
      [PART_PORT] = lu_every(batch->part, sizeof *batch),
      [HAND_PORT] = lu_same(&hand),
      [TURN_PORT] = lu_every(batch->step, sizeof *batch),
  };
  for (int k = 0; k < NODES; k++) {
    ports[TIME_PORT + k] = lu_every(&batch->times[k], sizeof *batch);
    ports[VELOCITY_PORT + k] = lu_every(batch->velocities[k], sizeof *batch);
  }
  lu_operand turns = lu_every(batch->turn, sizeof *batch);

  for (int step = 0; count > 0; step++) {
    for (size_t i = 0; i < count; i++) {
      batch[i].part[0] = (double)step / batch[i].step_count;
      batch[i].part[1] = (double)(step + 1) / batch[i].step_count;
    }
    lu_apply_here(&lu_law_sampled_turn, LU_DOUBLE, count, ports);
    lu_compose(job->def->frame, count, turns, ports[TURN_PORT], turns);
    for (size_t i = count; i-- > 0;) {
      if (batch[i].step_count == step + 1) {
        memcpy(job->orientations[batch[i].index + 1], batch[i].turn, sizeof batch->turn);
        count--;
        if (i < count) {
          batch[i] = batch[count];
        }
      }
    }
  }
}

// Takes intervals in one step each, on their six nearest samples where the caller has them.
static void cross_regular(const integration *job, size_t begin, size_t end) {
  static const int offsets[NODES] = {0, 1, -1, 2, -2, 3};
  const lu_integrate_def *def = job->def;
  double degree = NODES - 1;
  double whole[2] = {0, 1};
  double hand = lu_hand(def->frame);
  lu_operand ports[PORT_COUNT] = {
      [DEGREE_PORT] = lu_same(&degree),
      [PART_PORT] = lu_same(whole),
      [HAND_PORT] = lu_same(&hand),
      [TURN_PORT] = lu_every(job->orientations[begin + 1], sizeof(double[4])),
  };
  for (int k = 0; k < NODES; k++) {
    size_t node = begin + offsets[k];
    ports[TIME_PORT + k] = lu_every(def->times + node, sizeof(double));
    ports[VELOCITY_PORT + k] = lu_every(def->velocities + 3 * node, sizeof(double[3]));
  }
  lu_apply_here(&lu_law_sampled_turn, LU_DOUBLE, end - begin, ports);
}

static void cross_held(const integration *job, size_t begin, size_t end) {
  const lu_integrate_def *def = job->def;
  size_t held = def->hold == LU_HOLD_AFTER ? begin : begin + 1;
  lu_apply_here(&lu_law_held_turn, LU_DOUBLE, end - begin,
                (lu_operand[]){lu_every(def->times + begin, sizeof(double)),
                               lu_every(def->times + begin + 1, sizeof(double)),
                               lu_every(def->velocities + 3 * held, sizeof(double[3])),
                               lu_every(job->orientations[begin + 1], sizeof(double[4]))});
}

// Nearly all intervals are regular, so all are taken as such and the others are then done again.
static void cross_smooth(const integration *job, size_t begin, size_t end) {
  const lu_integrate_def *def = job->def;
  size_t inner_begin = begin > 2 ? begin : 2;
  size_t inner_end = end + 3 <= def->count ? end : def->count - 3;
  if (def->count >= NODES && inner_begin < inner_end) {
    cross_regular(job, inner_begin, inner_end);
  }

  interval batch[BATCH];
  size_t count = 0;
  for (size_t index = begin; index < end; index++) {
    if (!is_regular(def, index)) {
      describe(def, index, &batch[count++]);
    }
    if (count == BATCH || index + 1 == end) {
      cross_irregular(job, count, batch);
      count = 0;
    }
  }
}

// Puts in each place but the first the turn that leads to it.
static void fill_turns(void *context, size_t begin, size_t end) {
  const integration *job = context;
  size_t first = begin > 0 ? begin - 1 : 0;
  if (job->def->hold == LU_HOLD_NONE) {
    cross_smooth(job, first, end - 1);
  } else {
    cross_held(job, first, end - 1);
  }
}

static lu_status check(const lu_integrate_def *def) {
  if (def->frame != LU_WORLD && def->frame != LU_BODY) {
    return lu_fail(LU_BAD_INPUT, "%d is not a frame", (int)def->frame);
  }
  if (def->hold != LU_HOLD_NONE && def->hold != LU_HOLD_AFTER && def->hold != LU_HOLD_BEFORE) {
    return lu_fail(LU_BAD_INPUT, "%d is not a way to hold rates", (int)def->hold);
  }
  if (lu_check_keys(1, def->initial) != LU_OK) {
    return lu_fail(LU_BAD_INPUT, "the initial orientation is zero, NaN or infinite");
  }
  if (def->count > 0 && (!def->times || !def->velocities)) {
    return lu_fail(LU_BAD_INPUT, "integration needs times and angular velocities");
  }
  LU_TRY(lu_check_times(def->count, def->times));
  return lu_check_finite("the angular velocity", def->count, 3, def->velocities);
}

lu_integrate_def lu_integrate_defaults(lu_frame frame) {
  return (lu_integrate_def){.frame = frame, .initial = {0, 0, 0, 1}};
}

lu_status lu_integrate(const lu_integrate_def *def, double *orientations) {
  LU_TRY(check(def));
  if (def->count == 0) {
    return LU_OK;
  }
  lu_apply_one(&lu_law_normalize, LU_DOUBLE, (void *[]){(void *)def->initial, orientations});
  if (def->count == 1) {
    return LU_OK;
  }

  integration job = {def, (double(*)[4])orientations};
  lu_scan_turns(def->frame, def->count, orientations, fill_turns, &job);

  // An overflow spoils every later orientation, so the last one tells.
  if (isfinite(job.orientations[def->count - 1][3])) {
    return LU_OK;
  }
  size_t index = 0;
  while (isfinite(job.orientations[index][3])) {
    index++;
  }
  return lu_fail(LU_BAD_INPUT, "the turn up to index %zu is too large to compute", index);
}
