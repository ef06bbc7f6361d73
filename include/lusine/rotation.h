// What goes with the elementwise functions of <lusine/laws.h>: shared arguments, Euler angles,
// random rotations, means and alignment.
//
// Arrays are packed, and a quaternion is (x, y, z, w). A name that ends in _f is the same function
// in binary32. Nothing here allocates, and a call that fails writes nothing.
#ifndef LUSINE_ROTATION_H
#define LUSINE_ROTATION_H

#include <lusine/base.h>

// Steps every orientation by its own angular velocity, given in `frame`, over one dt. The result
// may be written over the orientations.
LU_API void lu_step_all(size_t count, const double *orientations, const double *velocities,
                        double dt, lu_frame frame, double *result);
LU_API void lu_step_all_f(size_t count, const float *orientations, const float *velocities,
                          float dt, lu_frame frame, float *result);

// Items that lie `step` bytes apart, each packed. A step of zero gives every item the same value.
typedef struct lu_strided {
  const void *data;
  ptrdiff_t step;
} lu_strided;

// Calls lu_NAME of <lusine/laws.h> on inputs that are shared or spread out, such as one rotation
// for many vectors, or a field of an array of structs. Result i is at `result` plus i times
// `result_step` bytes. Fails if there is no such function or precision, or if the function takes
// another number of inputs.
LU_API lu_status lu_call_strided(const char *name, lu_precision precision, size_t count,
                                 int input_count, const lu_strided *inputs, void *result,
                                 ptrdiff_t result_step);

// Converts from and to three Euler angles an item. `sequence` names their axes in order: "xyz" and
// the like turn about the world's axes, and "XYZ" about the body's. Fails if it is not three
// letters of one case, or if neighbours are equal. lu_to_turns gives the ranges of the angles.
LU_API lu_status lu_from_euler(const char *sequence, bool degrees, size_t count,
                               const double *angles, double *quaternions);
LU_API lu_status lu_from_euler_f(const char *sequence, bool degrees, size_t count,
                                 const float *angles, float *quaternions);
LU_API lu_status lu_to_euler(const char *sequence, bool degrees, size_t count,
                             const double *quaternions, double *angles);
LU_API lu_status lu_to_euler_f(const char *sequence, bool degrees, size_t count,
                               const float *quaternions, float *angles);

enum {
  LU_CONVENTION_SIZE = 11
};

// Writes a sequence as the numbers that lu_from_turns_one and lu_to_turns_one take, for Euler
// angles inside a loop of your own.
LU_API lu_status lu_euler_convention(const char *sequence, bool degrees,
                                     double convention[LU_CONVENTION_SIZE]);
LU_API lu_status lu_euler_convention_f(const char *sequence, bool degrees,
                                       float convention[LU_CONVENTION_SIZE]);

// Uniformly distributed rotations. Item i depends only on the seed and i.
LU_API void lu_random(uint64_t seed, size_t count, double *quaternions);
LU_API void lu_random_f(uint64_t seed, size_t count, float *quaternions);

// The rotation whose matrix has the least weighted sum of squared distances to the given ones.
// `weights` may be NULL. Infinite weights outrank all others, which then only settle ties, and the
// smallest rotation settles what ties remain. The result's w is not negative. Fails, naming the
// index, on a quaternion that is zero or not finite and on a weight that is negative or NaN. Also
// fails if no item has any weight.
LU_API lu_status lu_mean(size_t count, const double *quaternions, const double *weights,
                         double mean[4]);
LU_API lu_status lu_mean_f(size_t count, const float *quaternions, const float *weights,
                           float mean[4]);

// The rotation R with the least weighted sum of |a - R b|^2 over pairs of vectors. Longer vectors
// count for more. Weights, ties and failures are as for lu_mean, so one pair gives the shortest
// turn from b to a.
LU_API lu_status lu_align(size_t count, const double *a, const double *b, const double *weights,
                          double rotation[4]);
LU_API lu_status lu_align_f(size_t count, const float *a, const float *b, const float *weights,
                            float rotation[4]);

#endif
