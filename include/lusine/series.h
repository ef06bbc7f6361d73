// Samples over time: rates from orientations, orientations from rates, the torque that a curve asks
// for, and splines of ordinary vectors.
//
// A quaternion is four doubles (x, y, z, w), an angular velocity three, times are seconds, and
// angles are radians. Times must increase. Bad input is refused with its index and cause.
#ifndef LUSINE_SERIES_H
#define LUSINE_SERIES_H

#include <lusine/spline.h>

// Splines of ordinary vectors

typedef enum lu_vector_method {
  // LU_VECTOR_CUBIC with capped slopes. A column never passes the values at a segment's ends by
  // more than its largest change there and in the two segments beside it, even in a dropout.
  LU_VECTOR_SMOOTH,
  LU_VECTOR_LINEAR,
  LU_VECTOR_CUBIC, // Not-a-knot ends. Two rows give a line and three a parabola.
} lu_vector_method;

// Start from lu_vector_spline_defaults(). The arrays are not copied, and must outlive the spline.
typedef struct lu_vector_spline_def {
  size_t count; // Of rows: at least 2.
  size_t width; // Of a row. Each column is a curve of its own.
  const double *times;
  const double *values;
  lu_vector_method method;
  lu_outside outside;
  // Takes a value that is not finite as missing, instead of refusing it. Its column is then NaN
  // between the rows on either side, and each unbroken run is a curve of its own.
  bool allow_missing;
} lu_vector_spline_def;

typedef struct lu_vector_spline lu_vector_spline;

// A smooth spline that refuses missing values, and times outside its rows.
LU_API lu_vector_spline_def lu_vector_spline_defaults(void);

// On failure `*spline` is NULL. Any number of threads may use one spline at once.
LU_API lu_status lu_vector_spline_create(const lu_vector_spline_def *def,
                                         lu_vector_spline **spline);

// Does nothing to NULL.
LU_API void lu_vector_spline_free(lu_vector_spline *spline);

// Writes a row for each time. Times may come in any order, and are fastest sorted. A row's own time
// gives that row exactly.
LU_API lu_status lu_vector_spline_evaluate(const lu_vector_spline *spline, size_t count,
                                           const double *times, double *values);

// The same for the derivative by time.
LU_API lu_status lu_vector_spline_derivative(const lu_vector_spline *spline, size_t count,
                                             const double *times, double *derivatives);

// Angular velocity from orientations

// Writes the angular velocity, at each of its keys, of the curve that `def` defines.
LU_API lu_status lu_angular_velocity(const lu_spline_def *def, lu_frame frame, double *velocities);

// The same from a not-a-knot cubic through each of the four components, once the quaternions are of
// unit length and unflipped. It needs two or more, and small turns between them.
LU_API lu_status lu_angular_velocity_of_components(size_t count, const double *times,
                                                   const double *orientations, lu_frame frame,
                                                   double *velocities);

// Orientations from angular velocity

// What the angular velocity does between its samples.
typedef enum lu_hold {
  LU_HOLD_NONE,   // It varies smoothly, and runs straight across a dropout.
  LU_HOLD_AFTER,  // Each sample holds until the next one's time. The last is not used.
  LU_HOLD_BEFORE, // Each is the mean since the time before, as many sensors report it.
} lu_hold;

// Start from lu_integrate_defaults().
typedef struct lu_integrate_def {
  size_t count;
  const double *times;
  const double *velocities;
  lu_frame frame;    // Of the velocities. A gyro measures in the body's.
  double initial[4]; // The orientation at the first time, of any length but zero.
  lu_hold hold;
} lu_integrate_def;

// Smooth rates, from the identity. The frame has no default: the wrong one looks plausible.
LU_API lu_integrate_def lu_integrate_defaults(lu_frame frame);

// Writes a unit quaternion for each time.
LU_API lu_status lu_integrate(const lu_integrate_def *def, double *orientations);

// Constant speed

// Writes the time at which the curve passes each of its keys. That is the key's own time, unless
// the curve is run at constant speed.
LU_API void lu_spline_arrivals(const lu_spline *spline, double *times);

// Torque

// Measures of |angular acceleration| in rad/s^2, which is the torque on a ball of unit inertia.
typedef struct lu_torque {
  double mean;  // Over time, with the jumps counted: all change of angular velocity, per second.
  double rms;   // Without the jumps, which would make it infinite.
  double peak;  // Likewise.
  double jumps; // The sum of the sudden changes of angular velocity in rad/s, at a seam too.
} lu_torque;

// Measures the curve itself, by adaptive quadrature.
LU_API lu_status lu_spline_torque(const lu_spline *spline, lu_progress progress, lu_torque *torque);

enum {
  LU_MAX_TORQUE_SAMPLES = 100000000
};

// Estimates it from 2 or more evenly spaced orientations, by differentiating cubic splines twice.
// That smears each jump into the other figures, and overcounts it, so `jumps` is left zero.
LU_API lu_status lu_spline_sampled_torque(const lu_spline *spline, size_t samples,
                                          lu_progress progress, lu_torque *torque);

typedef struct lu_comparison {
  lu_method method;
  lu_status status;  // Why this method has no curve, or LU_OK.
  char message[256]; // The cause in words, or empty.
  lu_torque torque;  // NaN without a curve.
} lu_comparison;

// Measures every method's curve through the keys of `def`: exactly if `samples` is zero, and
// otherwise from that many. A method that fails, or lacks an option in `def`, says so in its row.
// The call itself fails only if every method does, memory runs out, or it is interrupted.
LU_API lu_status lu_compare(const lu_spline_def *def, size_t samples,
                            lu_comparison rows[LU_METHOD_COUNT]);

#endif
