// Curves of orientation through timed keys, with their exact angular velocity and acceleration.
//
// A quaternion is four doubles (x, y, z, w), times are seconds, and angles are radians. A spline
// never changes once it is made, so any number of threads may use it at once.
#ifndef LUSINE_SPLINE_H
#define LUSINE_SPLINE_H

#include <lusine/base.h>

typedef enum lu_method {
  LU_SMOOTH,         // LU_CUBIC with capped rates, so that it never swings wide of its keys.
  LU_SLERP,          // Constant angular velocity from each key to the next.
  LU_SQUAD,          // Shoemake's. A key's rate is the plain mean of the chords beside it.
  LU_SQUAD_WEIGHTED, // The same, with the chords weighted for uneven times.
  LU_CATMULL_ROM,    // Bezier segments. With `tcb`, Kochanek and Bartels's.
  LU_BARRY_GOLDMAN,  // The pyramid of slerps through four keys.
  LU_CUBIC,          // Continuous angular acceleration.
  LU_MIN_TORQUE,     // The same, with the least integral of its square.
} lu_method;

enum {
  LU_METHOD_COUNT = LU_MIN_TORQUE + 1
};

// Which way the curve turns from one key to the next.
typedef enum lu_path {
  LU_PATH_SHORTEST,
  LU_PATH_AS_GIVEN, // The keys' signs decide, so a turn may go the long way round.
} lu_path;

// What a time before the first key or after the last gives.
typedef enum lu_outside {
  LU_OUTSIDE_ERROR,
  LU_OUTSIDE_HOLD,   // The nearer end's key, at rest.
  LU_OUTSIDE_EXTEND, // The turn goes on at that end's angular velocity.
} lu_outside;

// How an open curve starts and stops, when no velocities are given. The first that a method is
// listed under is its default, and LU_ENDS_CHORD is the default of the rest.
typedef enum lu_ends {
  LU_ENDS_DEFAULT,
  LU_ENDS_PARABOLIC, // The end segments speed up steadily: smooth. Also offered by cubic.
  LU_ENDS_NATURAL,   // No angular acceleration: catmull-rom, cubic, min-torque. Also by smooth.
  LU_ENDS_CHORD,     // The end segment's mean rate. Every method offers it.
} lu_ends;

// Start from lu_spline_defaults(). The arrays are copied.
typedef struct lu_spline_def {
  size_t count;        // Of keys: at least 2.
  const double *times; // Increasing. NULL spaces the keys by `alpha`.
  const double *keys;  // Quaternions of any length but zero.
  lu_method method;
  bool closed; // The last key repeats the first, and the curve is as smooth there as elsewhere.
  lu_path path;
  lu_outside outside;
  lu_ends ends;

  // Without `times`, the first key is at 0, and each interval is its turn in radians to this power.
  double alpha;

  // For LU_CATMULL_ROM, rows of tension, continuity and bias: one for all keys, one for each key,
  // or one for each key that has two neighbours (count - 2 if open, count - 1 if closed).
  const double *tcb;
  size_t tcb_count;

  // Angular velocities that the curve must have: one for each key, or two for its ends.
  const double *velocities;
  size_t velocity_count;
  lu_frame velocity_frame;

  // Follows the same path between the same first and last times, but at one angular speed.
  bool constant_speed;

  lu_progress progress;
} lu_spline_def;

typedef struct lu_spline lu_spline;

// An open, smooth curve that takes the shortest path and refuses times outside its keys.
LU_API lu_spline_def lu_spline_defaults(void);

// Bad input is refused with its index and cause. LU_CUBIC and LU_MIN_TORQUE may also fail with
// LU_NOT_CONVERGED. On failure `*spline` is NULL.
LU_API lu_status lu_spline_create(const lu_spline_def *def, lu_spline **spline);

// Does nothing to NULL.
LU_API void lu_spline_free(lu_spline *spline);

// The times and keys that the spline was made from, valid until it is freed. The keys have unit
// length, and the signs that the curve has there.
LU_API size_t lu_spline_count(const lu_spline *spline);
LU_API const double *lu_spline_times(const lu_spline *spline);
LU_API const double *lu_spline_keys(const lu_spline *spline);

// Writes a quaternion for each time. Times may come in any order, and are fastest sorted. One that
// is not finite is refused with its index, as is one outside the keys under LU_OUTSIDE_ERROR.
LU_API lu_status lu_spline_evaluate(const lu_spline *spline, size_t count, const double *times,
                                    double *orientations);

// The same for angular velocity, three doubles each. Where a rate jumps at a key, that key's time
// gives the value just after it.
LU_API lu_status lu_spline_velocity(const lu_spline *spline, lu_frame frame, size_t count,
                                    const double *times, double *velocities);

// The same for angular acceleration.
LU_API lu_status lu_spline_acceleration(const lu_spline *spline, lu_frame frame, size_t count,
                                        const double *times, double *accelerations);

// Copies quaternions, negating each one that points away from the result before it. Lengths and the
// first sign are kept. `unflipped` may be `quaternions`. A zero or non-finite one is refused.
LU_API lu_status lu_unflip(size_t count, const double *quaternions, double *unflipped);

// The method's name in Python and on the command line, such as "catmull-rom", or NULL if it is
// none.
LU_API const char *lu_method_name(lu_method method);

// Each reads a name, or fails with a message that lists the choices.
LU_API lu_status lu_method_from_name(const char *name, lu_method *method);
LU_API lu_status lu_path_from_name(const char *name, lu_path *path);
LU_API lu_status lu_outside_from_name(const char *name, lu_outside *outside);
LU_API lu_status lu_ends_from_name(const char *name, lu_ends *ends);
LU_API lu_status lu_frame_from_name(const char *name, lu_frame *frame);

#endif
