// The inside of a spline: a row of pieces, each drawn by one law.
#ifndef LU_MOTION_SPLINE_H
#define LU_MOTION_SPLINE_H

#include "kernel/kernel.h"
#include "motion/search.h"

#include <lusine/spline.h>
#include <math.h>

// Between these, in seconds, the square of a rate neither overflows nor underflows.
#define LU_SHORTEST_INTERVAL 1e-60
#define LU_LONGEST_INTERVAL 1e60

// One kind of piece. Both laws take (piece, span, time), where a piece is a struct of `size`
// doubles and a span is the times at which it starts and ends. See laws/spline/piece.trait.
typedef struct lu_shape {
  const lu_law *orientation;
  const lu_law *motion; // Gives the orientation, then the body's velocity and acceleration.
  size_t size;
} lu_shape;

extern const lu_shape lu_steady_shape;

struct lu_spline {
  // The definition, checked.
  lu_method method;
  bool closed;
  lu_outside outside;
  lu_ends ends; // Never LU_ENDS_DEFAULT.
  size_t count;
  double *times;
  double *keys; // Unit, and signed for the path. If closed, the last is plus or minus the first.

  // The curve. Every key's time is a knot, and a method may put more between them.
  const lu_shape *shape;
  size_t piece_count;
  double *knots; // One more than the pieces. Freed with the spline, and may be `times` itself.
  double *pieces;
  lu_knot_index index;

  // Set if the curve is run at constant speed. The knots and pieces keep their own timing.
  struct lu_pace *pace;

  double end_velocities[2][3]; // In the body's frame, for LU_OUTSIDE_EXTEND.
};

// What a method starts from, beside the spline's checked definition. All in the body's frame.
typedef struct lu_spline_draft {
  // For each segment, the rotation vector from its first key to its second. It is the same in the
  // frames of both.
  double (*chords)[3];
  // For each key, its angular velocity. Only those that are given have been set.
  double (*rates)[3];
  bool ends_given; // By the user, by LU_ENDS_CHORD, or by there being only two keys.
  bool all_given;
  const lu_spline_def *def;
} lu_spline_draft;

// Where samples go, packed. Any may be NULL, and rates cost far more than orientations.
typedef struct lu_samples {
  double *orientations;
  double *velocities;
  double *accelerations;
  lu_frame frame;
} lu_samples;

// The same places, from sample `start` on.
lu_samples lu_samples_from(lu_samples samples, size_t start);

// Samples piece pieces[i] at fractions[i] of its span, on the calling thread. The fractions 0 and 1
// give that piece's own side of a knot. Rates are per second of the knots, whatever the pace.
void lu_sample_pieces(const lu_spline *spline, size_t count, const uint32_t *pieces,
                      const double *fractions, lu_samples samples);

// Sets the spline's shape, piece_count, knots and pieces. The spline frees them, even on failure.
lu_status lu_draw_min_torque(lu_spline *spline, const lu_spline_draft *draft);

// Sets the pace of a spline whose pieces are drawn.
lu_status lu_pace_create(lu_spline *spline);

// Samples at times within the keys, on the calling thread.
void lu_pace_sample(const lu_spline *spline, size_t count, const double *times, lu_samples samples);

// Does nothing to NULL.
void lu_pace_free(struct lu_pace *pace);

static inline double lu_size_of(const double vector[3]) {
  return sqrt(vector[0] * vector[0] + vector[1] * vector[1] + vector[2] * vector[2]);
}

#endif
