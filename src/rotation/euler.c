// Euler angles: a sequence's name becomes numbers, which one law each way takes.
#include <lusine/rotation.h>

#include "base/error.h"
#include "laws/kernels.h"
#include "rotation/rotation.h"

#include <math.h>
#include <string.h>

// Places in the struct `convention` of laws/conversion/euler.trait, after its three axes.
enum {
  SENSE = 9,
  UNIT = 10
};

lu_status lu_euler_convention(const char *sequence, bool degrees,
                              double convention[LU_CONVENTION_SIZE]) {
  bool about_body = strspn(sequence, "XYZ") == 3;
  if (strlen(sequence) != 3 || !(about_body || strspn(sequence, "xyz") == 3)) {
    return lu_fail(LU_BAD_INPUT,
                   "the Euler sequence \"%s\" must be three letters, all of xyz (the world's axes) "
                   "or all of XYZ (the body's)",
                   sequence);
  }
  if (sequence[0] == sequence[1] || sequence[1] == sequence[2]) {
    return lu_fail(LU_BAD_INPUT, "the Euler sequence \"%s\" turns twice in a row about one axis",
                   sequence);
  }

  memset(convention, 0, LU_CONVENTION_SIZE * sizeof *convention);
  for (int turn = 0; turn < 3; turn++) {
    convention[3 * turn + sequence[turn] - (about_body ? 'X' : 'x')] = 1;
  }
  convention[SENSE] = about_body ? -1 : 1;
  convention[UNIT] = degrees ? M_PI / 180 : 1;
  return LU_OK;
}

lu_status lu_euler_convention_f(const char *sequence, bool degrees,
                                float convention[LU_CONVENTION_SIZE]) {
  double wide[LU_CONVENTION_SIZE];
  LU_TRY(lu_euler_convention(sequence, degrees, wide));
  for (int i = 0; i < LU_CONVENTION_SIZE; i++) {
    convention[i] = (float)wide[i];
  }
  return LU_OK;
}

static lu_status convert(const lu_law *law, lu_precision precision, const char *sequence,
                         bool degrees, size_t count, const void *input, void *output) {
  union {
    float narrow[LU_CONVENTION_SIZE];
    double wide[LU_CONVENTION_SIZE];
  } convention;
  LU_TRY(precision == LU_SINGLE ? lu_euler_convention_f(sequence, degrees, convention.narrow)
                                : lu_euler_convention(sequence, degrees, convention.wide));
  lu_operand operands[] = {
      lu_packed(precision, input, law->ports[0].size),
      lu_shared(&convention),
      lu_packed(precision, output, law->ports[2].size),
  };
  lu_apply(law, precision, count, operands);
  return LU_OK;
}

lu_status lu_from_euler(const char *sequence, bool degrees, size_t count, const double *angles,
                        double *quaternions) {
  return convert(&lu_law_from_turns, LU_DOUBLE, sequence, degrees, count, angles, quaternions);
}

lu_status lu_from_euler_f(const char *sequence, bool degrees, size_t count, const float *angles,
                          float *quaternions) {
  return convert(&lu_law_from_turns, LU_SINGLE, sequence, degrees, count, angles, quaternions);
}

lu_status lu_to_euler(const char *sequence, bool degrees, size_t count, const double *quaternions,
                      double *angles) {
  return convert(&lu_law_to_turns, LU_DOUBLE, sequence, degrees, count, quaternions, angles);
}

lu_status lu_to_euler_f(const char *sequence, bool degrees, size_t count, const float *quaternions,
                        float *angles) {
  return convert(&lu_law_to_turns, LU_SINGLE, sequence, degrees, count, quaternions, angles);
}
