// The curve with the least integral of |angular acceleration|^2, as a row of quintic pieces.
//
// A key's pull on the curve dies away within a few keys. So the curve is improved in short windows,
// each with its ends held, and the windows' ends move from one sweep to the next. That keeps the
// work linear, lets a hard stretch take more steps than the rest, and gives threads their shares.
// Between sweeps, pieces that turn far are split, which gives the curve more freedom.
#include "base/error.h"
#include "base/pool.h"
#include "laws/kernels.h"
#include "motion/cells.h"
#include "motion/descent.h"
#include "motion/tangents.h"

#include <stdlib.h>
#include <string.h>

enum {
  WINDOW = 16,     // The most segments in one.
  MAX_PIECES = 64, // In a segment. That is enough for some 25 whole turns.
  MAX_ROUNDS = 4,  // Of splitting and then sweeping.
  MAX_SWEEPS = 8,  // In one round.
};

// A piece's reach is its top speed times its duration, in radians. These are the reach past which
// it is split, the reach that its parts should have, and that below which one piece is enough for a
// whole segment.
static const double LONG_REACH = 3.5;
static const double PART_REACH = 2.5;
static const double SLIGHT_REACH = 0.5;

// A rotation vector is singular at 2 pi.
static const double NEARLY_WHOLE_TURN = 6.28;

static const lu_shape QUINTIC = {&lu_law_quintic, &lu_law_quintic_motion,
                                 sizeof(lu_quintic) / sizeof(double)};

// Segments [begin, end). On a closed curve they may go past the last one, and round to the first.
typedef struct window {
  size_t begin;
  size_t end;
  lu_status status;
  bool moved;
} window;

typedef struct search {
  lu_spline *spline;
  lu_progress progress;
  size_t segment_count;
  bool seam_keeps_sign;
  lu_knot *knots;
  size_t *key_knots; // Where each key is among the knots.
  bool *unsettled;   // For each key, whether the curve there may still improve.
  window *windows;
  int sweeps_done;
} search;

static size_t piece_count(const search *job) {
  return job->key_knots[job->segment_count];
}

// Windows

// Whether the window's end at this key must stay, because the curve goes on beyond it.
static bool is_held(const search *job, const window *part, size_t key) {
  bool is_whole = part->end - part->begin == job->segment_count;
  return !is_whole && (job->spline->closed || (key > 0 && key < job->segment_count));
}

// The index of a key's knot, counting on round the seam.
static size_t knot_of(const search *job, size_t key) {
  bool wraps = key > job->segment_count;
  return wraps ? piece_count(job) + job->key_knots[key - job->segment_count] : job->key_knots[key];
}

// Past the seam, quaternions change sign if the last key is minus the first.
static void copy_knot(const search *job, lu_knot *to, const lu_knot *from, bool crosses_seam) {
  *to = *from;
  if (crosses_seam && !job->seam_keeps_sign) {
    for (int axis = 0; axis < 4; axis++) {
      to->orientation[axis] = -to->orientation[axis];
    }
  }
}

static void improve_window(search *job, window *part) {
  size_t first = knot_of(job, part->begin);
  size_t total = piece_count(job);
  size_t count = knot_of(job, part->end) - first;
  bool is_loop = job->spline->closed && count == total;
  lu_knot *knots = malloc((count + 1) * sizeof *knots);
  if (!knots) {
    part->status = LU_NO_MEMORY;
    return;
  }
  size_t seam = job->spline->closed ? total : SIZE_MAX;
  for (size_t i = 0; i <= count; i++) {
    copy_knot(job, &knots[i], &job->knots[(first + i) % seam], first + i >= seam);
  }
  bool held[2] = {is_held(job, part, part->begin), is_held(job, part, part->end)};
  knots[0].pins |= held[0] ? LU_PIN_ALL : 0;
  knots[count].pins |= held[1] ? LU_PIN_ALL : 0;

  part->status = lu_descend((lu_chain){count, knots, is_loop}, &part->moved);

  for (size_t i = held[0]; i + (held[1] || is_loop) <= count; i++) {
    copy_knot(job, &job->knots[(first + i) % seam], &knots[i], first + i >= seam);
  }
  free(knots);
}

typedef struct batch {
  search *job;
  window *windows;
} batch;

static void improve_windows(void *context, size_t begin, size_t end) {
  const batch *work = context;
  for (size_t i = begin; i < end; i++) {
    improve_window(work->job, &work->windows[i]);
  }
}

static bool *unsettled_at(const search *job, size_t key) {
  return &job->unsettled[job->spline->closed ? key % job->segment_count : key];
}

// Lists the window if any key that it can move is unsettled, and takes those as settled.
static size_t claim(const search *job, window part, window *list) {
  bool has_work = false;
  size_t last = part.end - is_held(job, &part, part.end);
  for (size_t key = part.begin + is_held(job, &part, part.begin); key <= last; key++) {
    has_work = has_work || *unsettled_at(job, key);
    *unsettled_at(job, key) = false;
  }
  *list = part;
  return has_work;
}

static size_t windows_in_curve(size_t segment_count) {
  return (segment_count - 1) / WINDOW + 1;
}

// Every other sweep's windows end in the middles of those before.
static size_t list_windows(const search *job) {
  size_t segments = job->segment_count;
  size_t halves = 2 * windows_in_curve(segments);
  size_t shift = halves > 2 ? job->sweeps_done % 2 : 0;
  size_t count = 0;
  if (shift && !job->spline->closed) {
    count += claim(job, (window){.end = segments / halves}, job->windows);
  }
  for (size_t half = shift; half < halves; half += 2) {
    window part = {.begin = half * segments / halves, .end = (half + 2) * segments / halves};
    part.end = job->spline->closed || part.end < segments ? part.end : segments;
    count += claim(job, part, job->windows + count);
  }
  return count;
}

// The number of sweeps is not known ahead, so each counts for a fixed share of what is left.
static double fraction_done(const search *job, double share_of_sweep) {
  double left = 1 - 0.25 * share_of_sweep;
  for (int sweep = 0; sweep < job->sweeps_done; sweep++) {
    left *= 0.75;
  }
  return 1 - left;
}

static lu_status report(const search *job, double fraction) {
  if (job->progress.report && !job->progress.report(job->progress.context, fraction)) {
    return lu_fail(LU_INTERRUPTED, "the search for the least torque was stopped");
  }
  return LU_OK;
}

static lu_status sweep(search *job) {
  size_t count = list_windows(job);
  size_t batch_size = 4 * (size_t)lu_threads();
  for (size_t first = 0; first < count; first += batch_size) {
    LU_TRY(report(job, fraction_done(job, (double)first / (double)count)));
    batch work = {job, job->windows + first};
    lu_parallel_for(count - first < batch_size ? count - first : batch_size, 1, improve_windows,
                    &work);
  }
  for (const window *part = job->windows; part < job->windows + count; part++) {
    if (part->status != LU_OK) {
      return lu_out_of_memory();
    }
    *unsettled_at(job, part->begin) |= part->moved && is_held(job, part, part->begin);
    *unsettled_at(job, part->end) |= part->moved && is_held(job, part, part->end);
  }
  job->sweeps_done++;
  return LU_OK;
}

static lu_status settle(search *job) {
  for (int i = 0; i < MAX_SWEEPS && memchr(job->unsettled, true, job->segment_count + 1); i++) {
    LU_TRY(sweep(job));
  }
  if (job->spline->closed) {
    lu_knot *last = &job->knots[piece_count(job)];
    memcpy(last->velocity, job->knots->velocity, sizeof last->velocity);
    memcpy(last->acceleration, job->knots->acceleration, sizeof last->acceleration);
  }
  return LU_OK;
}

// Pieces

// Makes the spline the curve that the knots now describe.
static lu_status draw_pieces(const search *job) {
  lu_spline *spline = job->spline;
  size_t count = piece_count(job);
  free(spline->knots);
  free(spline->pieces);
  spline->shape = &QUINTIC;
  spline->piece_count = count;
  spline->knots = malloc((count + 1) * sizeof *spline->knots);
  spline->pieces = malloc(count * sizeof(lu_quintic));
  if (!spline->knots || !spline->pieces) {
    return lu_out_of_memory();
  }
  for (size_t i = 0; i <= count; i++) {
    spline->knots[i] = job->knots[i].time;
  }
  lu_draw_quintics(count, job->knots, (lu_quintic *)spline->pieces);
  for (size_t i = 0; i < count * QUINTIC.size; i++) {
    if (!isfinite(spline->pieces[i])) {
      return lu_fail(LU_NOT_CONVERGED, "no curve of least torque was found near the time %.17g",
                     spline->knots[i / QUINTIC.size]);
    }
  }
  return LU_OK;
}

static bool note_reach(void *context, const lu_cell *cell, bool must_take) {
  (void)must_take;
  double *reaches = context;
  double speed = 0;
  for (int point = 0; point < LU_CELL_POINTS; point++) {
    speed = fmax(speed, lu_size_of(cell->velocities[point]));
  }
  reaches[cell->piece] = speed * cell->piece_duration;
  return true;
}

// Chooses how many parts each of a segment's pieces gets, and returns their sum. If that would be
// too many, the segment is pinned as it is: a few Gauss points cannot measure so long a piece.
static size_t plan_parts(const search *job, size_t segment, const double *reaches, uint8_t *parts) {
  size_t first = job->key_knots[segment];
  size_t count = job->key_knots[segment + 1] - first;
  double total = 0;
  for (size_t i = first; i < first + count; i++) {
    double wanted = reaches[i] > LONG_REACH ? ceil(reaches[i] / PART_REACH) : 1;
    wanted = count == 1 && reaches[i] > SLIGHT_REACH ? fmax(wanted, 2) : wanted;
    // The new knots' times must have digits to differ in.
    wanted = job->knots[i].duration > 0x1p-44 * fabs(job->knots[i].time) ? wanted : 1;
    parts[i] = (uint8_t)fmin(wanted, MAX_PIECES);
    total += wanted;
  }
  if (total <= MAX_PIECES) {
    return (size_t)total;
  }

  memset(parts + first, 1, count);
  for (size_t i = first; i <= first + count; i++) {
    job->knots[i].pins = LU_PIN_ALL;
  }
  if (job->spline->closed) {
    job->knots[piece_count(job)].pins = job->knots[0].pins |= job->knots[piece_count(job)].pins;
  }
  return count;
}

static void sample_knot(const lu_spline *curve, size_t piece, double fraction, lu_knot *knot) {
  lu_sample_pieces(curve, 1, &(uint32_t){piece}, &fraction,
                   (lu_samples){knot->orientation, knot->velocity, knot->acceleration, LU_BODY});
}

// Writes the knots that cut a piece into equal parts, starting with its own.
static void cut_piece(const lu_spline *curve, size_t piece, const lu_knot *whole, size_t parts,
                      lu_knot *knots) {
  knots[0] = *whole;
  for (size_t i = 1; i < parts; i++) {
    knots[i] = (lu_knot){.time = whole->time + whole->duration * (double)i / (double)parts};
    sample_knot(curve, piece, (knots[i].time - whole->time) / whole->duration, &knots[i]);
  }
  for (size_t i = 0; i < parts; i++) {
    knots[i].duration = (i + 1 < parts ? knots[i + 1].time : whole[1].time) - knots[i].time;
  }
}

static lu_status cut_pieces(search *job, const lu_spline *curve, const uint8_t *parts,
                            size_t new_count) {
  lu_knot *knots = malloc((new_count + 1) * sizeof *knots);
  if (!knots) {
    return lu_out_of_memory();
  }
  size_t piece = 0;
  size_t count = 0;
  for (size_t segment = 0; segment < job->segment_count; segment++) {
    for (; piece < job->key_knots[segment + 1]; piece++) {
      cut_piece(curve, piece, &job->knots[piece], parts[piece], knots + count);
      count += parts[piece];
      *unsettled_at(job, segment) |= parts[piece] > 1;
      *unsettled_at(job, segment + 1) |= parts[piece] > 1;
    }
    job->key_knots[segment + 1] = count;
  }
  knots[count] = job->knots[piece];
  free(job->knots);
  job->knots = knots;
  return LU_OK;
}

// `curve` has a piece between each two knots.
static lu_status split_long_pieces(search *job, const lu_spline *curve) {
  size_t count = piece_count(job);
  double *reaches = malloc(count * sizeof *reaches);
  uint8_t *parts = malloc(count);
  lu_status status = reaches && parts ? LU_OK : lu_out_of_memory();
  if (reaches && parts) {
    lu_walk_cells(curve, 0, count, note_reach, reaches);
    size_t new_count = 0;
    for (size_t segment = 0; segment < job->segment_count; segment++) {
      new_count += plan_parts(job, segment, reaches, parts);
    }
    status = new_count > count ? cut_pieces(job, curve, parts, new_count) : LU_OK;
  }
  free(reaches);
  free(parts);
  return status;
}

// The search

static unsigned pins_at(const lu_spline *spline, const lu_spline_draft *draft, size_t key) {
  bool is_end = key == 0 || key == spline->count - 1;
  if (draft->all_given || (is_end && draft->ends_given)) {
    return LU_PIN_ORIENTATION | LU_PIN_VELOCITY;
  }
  return is_end && !spline->closed ? LU_PIN_ORIENTATION | LU_PIN_ACCELERATION : LU_PIN_ORIENTATION;
}

// If the first curve's acceleration jumps at the key, the longer piece's is the one to keep: that
// piece would be bent the more by the other's.
static lu_knot knot_at_key(const lu_spline *first_curve, const lu_spline_draft *draft, size_t key) {
  lu_knot knot = {.time = first_curve->times[key], .pins = pins_at(first_curve, draft, key)};
  size_t before = lu_segment_before(first_curve, key);
  size_t after = lu_segment_after(first_curve, key);
  bool is_last = key == first_curve->count - 1 && !first_curve->closed;
  bool looks_back =
      is_last || lu_segment_duration(first_curve, before) > lu_segment_duration(first_curve, after);
  sample_knot(first_curve, looks_back ? before : after, looks_back, &knot);
  memcpy(knot.orientation, first_curve->keys + 4 * key, sizeof knot.orientation);
  if (knot.pins & LU_PIN_VELOCITY) {
    memcpy(knot.velocity, draft->rates[key], sizeof knot.velocity);
  }
  if (knot.pins & LU_PIN_ACCELERATION) {
    memset(knot.acceleration, 0, sizeof knot.acceleration);
  }
  return knot;
}

// The first curve is a negligible share of the work, but can be stopped.
static bool report_no_gain(void *context, double fraction) {
  (void)fraction;
  const lu_progress *progress = context;
  return !progress->report || progress->report(progress->context, 0);
}

// The search starts from the cubic. It takes the smooth curve if there is no cubic, or if a segment
// makes a whole turn, which must not be too fast to split.
static lu_status make_first_curve(const lu_spline_draft *draft, lu_spline **curve) {
  lu_spline_def def = *draft->def;
  def.method = LU_CUBIC;
  def.constant_speed = false;
  def.progress = (lu_progress){report_no_gain, (void *)&draft->def->progress};
  for (size_t segment = 0; segment + 1 < def.count; segment++) {
    def.method = lu_size_of(draft->chords[segment]) > NEARLY_WHOLE_TURN ? LU_SMOOTH : def.method;
  }
  lu_status status = lu_spline_create(&def, curve);
  def.method = LU_SMOOTH;
  return status == LU_NOT_CONVERGED ? lu_spline_create(&def, curve) : status;
}

static lu_status lay_knots(search *job, const lu_spline_draft *draft) {
  lu_spline *curve = NULL;
  LU_TRY(make_first_curve(draft, &curve));
  for (size_t key = 0; key < curve->count; key++) {
    job->knots[key] = knot_at_key(curve, draft, key);
    job->knots[key].duration = key < job->segment_count ? lu_segment_duration(curve, key) : 0;
    job->key_knots[key] = key;
    *unsettled_at(job, key) = true;
  }
  lu_status status = split_long_pieces(job, curve);
  lu_spline_free(curve);
  return status;
}

static lu_status run(search *job, const lu_spline_draft *draft) {
  if (!job->knots || !job->key_knots || !job->unsettled || !job->windows) {
    return lu_out_of_memory();
  }
  LU_TRY(lay_knots(job, draft));
  for (int round = 1;; round++) {
    LU_TRY(settle(job));
    LU_TRY(draw_pieces(job));
    if (round < MAX_ROUNDS) {
      LU_TRY(split_long_pieces(job, job->spline));
    }
    if (piece_count(job) == job->spline->piece_count) {
      return report(job, 1);
    }
  }
}

lu_status lu_draw_min_torque(lu_spline *spline, const lu_spline_draft *draft) {
  size_t count = spline->count;
  const double *last_key = spline->keys + 4 * (count - 1);
  search job = {
      .spline = spline,
      .progress = draft->def->progress,
      .segment_count = count - 1,
      .seam_keeps_sign = spline->keys[0] * last_key[0] + spline->keys[1] * last_key[1] +
                             spline->keys[2] * last_key[2] + spline->keys[3] * last_key[3] >
                         0,
      .knots = malloc(count * sizeof *job.knots),
      .key_knots = malloc(count * sizeof *job.key_knots),
      .unsettled = calloc(count, sizeof *job.unsettled),
      .windows = malloc((windows_in_curve(count - 1) + 1) * sizeof *job.windows),
  };
  lu_status status = run(&job, draft);
  free(job.knots);
  free(job.key_knots);
  free(job.unsettled);
  free(job.windows);
  return status;
}
