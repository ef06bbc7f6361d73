// The torque of the curve itself. Cells are halved until a polynomial follows the size of the
// acceleration in each. That finds the squads' narrow spikes too, whose flanks reach far out.
#include "base/error.h"
#include "motion/pace.h"
#include "motion/rounds.h"

#include <float.h>
#include <lusine/series.h>
#include <stdlib.h>
#include <string.h>

enum {
  BLOCK = 60, // Pieces that are summed together, on one thread.
  MAX_ZOOMS = 16,
};

// Of a cell's polynomial, against its piece's integral. The quadrature's own error is far smaller.
static const double TOLERANCE = 1e-8;

// A velocity that the curve has, unless it never moves.
typedef struct heading {
  bool is_known;
  double velocity[3];
  double blur; // Its rounding error.
} heading;

// What is known of a stretch of the curve.
typedef struct tally {
  double size; // The integrals of the acceleration's size and of its square.
  double square;
  double peak;
  double jumps;
  heading first;
  heading last;
} tally;

typedef struct measurement {
  const lu_spline *spline;
  tally *tallies;
} measurement;

typedef struct meter {
  const lu_spline *spline;
  tally *sum;
  double piece_size; // First estimates of this piece's means.
  double piece_square;
} meter;

// A cell as the finished curve runs through it.
typedef struct reading {
  const lu_cell *cell;
  double sizes[LU_CELL_POINTS];
  double dwells[LU_CELL_POINTS]; // Seconds of the finished curve for each second of the piece.
  lu_cell paced;
} reading;

static void read_cell(const lu_spline *spline, const lu_cell *cell, reading *read) {
  read->cell = cell;
  if (spline->pace) {
    read->paced = *cell;
    lu_pace_cell(spline->pace, &read->paced);
    read->cell = &read->paced;
  }
  for (int point = 0; point < LU_CELL_POINTS; point++) {
    read->sizes[point] = lu_size_of(read->cell->accelerations[point]);
    read->dwells[point] =
        spline->pace ? lu_size_of(cell->velocities[point]) / lu_pace_speed(spline->pace) : 1;
  }
}

// Closes in on the highest point for as long as it might be a new peak.
static void climb(const meter *job, const reading *start) {
  reading zoomed;
  lu_cell closer;
  const reading *read = start;
  for (int zoom = 0; zoom < MAX_ZOOMS; zoom++) {
    int top = 0;
    for (int point = 1; point < LU_CELL_POINTS; point++) {
      top = read->sizes[point] > read->sizes[top] ? point : top;
    }
    int left = top > 0 ? top - 1 : top;
    int right = top < LU_CELL_DEGREE ? top + 1 : top;
    double height = read->sizes[top];
    double possible_gain = 2 * height - read->sizes[left] - read->sizes[right];
    job->sum->peak = height > job->sum->peak ? height : job->sum->peak;
    if (height + possible_gain <= job->sum->peak * (1 + TOLERANCE)) {
      return;
    }
    closer = (lu_cell){.piece = read->cell->piece,
                       .begin = lu_cell_fraction(read->cell, left),
                       .end = lu_cell_fraction(read->cell, right)};
    lu_sample_cell(job->spline, &closer);
    read_cell(job->spline, &closer, &zoomed);
    read = &zoomed;
  }
}

static double jump_between(const heading *before, const heading *after) {
  double change[3];
  for (int axis = 0; axis < 3; axis++) {
    change[axis] = after->velocity[axis] - before->velocity[axis];
  }
  double size = lu_size_of(change);
  return before->is_known && after->is_known && size > before->blur + after->blur ? size : 0;
}

// Moves on to a later velocity, which the curve may have reached by a jump.
static void pass(tally *sum, const heading *next, bool may_jump) {
  if (next->is_known) {
    sum->jumps += may_jump ? jump_between(&sum->last, next) : 0;
    sum->first = sum->first.is_known ? sum->first : *next;
    sum->last = *next;
  }
}

static heading heading_at(const reading *read, int point) {
  const double *velocity = read->cell->velocities[point];
  double h = read->cell->piece_duration;
  double scale = lu_size_of(velocity) + read->sizes[point] * read->dwells[point] * h;
  double blur = 1e-12 * scale + 64 * DBL_EPSILON / (h * read->dwells[point]);
  return (heading){true, {velocity[0], velocity[1], velocity[2]}, blur};
}

// A curve's velocity can jump only at a knot.
static void count_jumps(tally *sum, const reading *read) {
  if (read->cell->begin == 0) {
    heading first = heading_at(read, 0);
    pass(sum, &first, true);
  }
  if (read->cell->end == 1) {
    heading last = heading_at(read, LU_CELL_DEGREE);
    pass(sum, &last, false);
  }
}

// At constant speed it also jumps wherever the original stops and leaves another way.
static void count_paced_jumps(tally *sum, const reading *read) {
  bool may_jump = true;
  for (int point = 0; point < LU_CELL_POINTS; point++) {
    const double *now = read->cell->velocities[point];
    const double *before = sum->last.velocity;
    if (lu_size_of(now) == 0) {
      may_jump = true;
      continue;
    }
    bool turns_back = now[0] * before[0] + now[1] * before[1] + now[2] * before[2] < 0;
    heading next = heading_at(read, point);
    pass(sum, &next, may_jump || turns_back);
    may_jump = false;
  }
}

static bool is_resolved(const double values[LU_CELL_POINTS], double width, double piece_mean,
                        double noise) {
  return !(lu_cell_error(values) > TOLERANCE * (lu_cell_mean(values) + piece_mean / width) + noise);
}

static bool measure_cell(void *context, const lu_cell *cell, bool must_take) {
  meter *job = context;
  reading read;
  read_cell(job->spline, cell, &read);
  double sizes[LU_CELL_POINTS];
  double squares[LU_CELL_POINTS];
  for (int point = 0; point < LU_CELL_POINTS; point++) {
    sizes[point] = read.sizes[point] * read.dwells[point];
    squares[point] = read.sizes[point] * sizes[point];
  }
  double size = lu_cell_mean(sizes);
  double square = lu_cell_mean(squares);
  double width = cell->end - cell->begin;
  if (width == 1) {
    job->piece_size = size;
    job->piece_square = square;
  }

  double rate = 1 / cell->piece_duration + lu_size_of(cell->velocities[LU_CELL_DEGREE / 2]);
  double noise = 64 * DBL_EPSILON * rate * rate;
  bool resolved = is_resolved(sizes, width, job->piece_size, noise) &&
                  is_resolved(squares, width, job->piece_square, noise * (noise + 2 * size)) &&
                  (!job->spline->pace || is_resolved(read.dwells, width, 1, 0));
  if (!resolved && !must_take) {
    return false;
  }

  job->sum->size += size * width * cell->piece_duration;
  job->sum->square += square * width * cell->piece_duration;
  climb(job, &read);
  (job->spline->pace ? count_paced_jumps : count_jumps)(job->sum, &read);
  return true;
}

static void measure_blocks(void *context, size_t begin, size_t end) {
  const measurement *job = context;
  size_t pieces = job->spline->piece_count;
  for (size_t block = begin; block < end; block++) {
    size_t last = (block + 1) * BLOCK < pieces ? (block + 1) * BLOCK : pieces;
    meter own = {.spline = job->spline, .sum = &job->tallies[block]};
    lu_walk_cells(job->spline, block * BLOCK, last, measure_cell, &own);
  }
}

lu_status lu_spline_torque(const lu_spline *spline, lu_progress progress, lu_torque *torque) {
  if (spline->pace && lu_pace_speed(spline->pace) == 0) {
    *torque = (lu_torque){0};
    return LU_OK;
  }
  size_t block_count = (spline->piece_count - 1) / BLOCK + 1;
  measurement job = {spline, calloc(block_count, sizeof(tally))};
  if (!job.tallies) {
    return lu_out_of_memory();
  }
  lu_status status = lu_work_in_rounds(block_count, measure_blocks, &job, progress);
  if (status != LU_OK) {
    free(job.tallies);
    return status;
  }

  tally total = {0};
  for (size_t block = 0; block < block_count; block++) {
    const tally *part = &job.tallies[block];
    total.size += part->size;
    total.square += part->square;
    total.peak = fmax(total.peak, part->peak);
    total.jumps += part->jumps;
    pass(&total, &part->first, true);
    pass(&total, &part->last, false);
  }
  free(job.tallies);
  total.jumps += spline->closed ? jump_between(&total.last, &total.first) : 0;

  double duration = spline->times[spline->count - 1] - spline->times[0];
  *torque = (lu_torque){.mean = (total.size + total.jumps) / duration,
                        .rms = sqrt(total.square / duration),
                        .peak = total.peak,
                        .jumps = total.jumps};
  return LU_OK;
}
