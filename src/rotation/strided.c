// The public laws on arguments that are shared between items or spread out.
#include <lusine/rotation.h>

#include "base/error.h"
#include "laws/kernels.h"
#include "rotation/rotation.h"

#include <string.h>

static void step_all(lu_precision precision, size_t count, const void *orientations,
                     const void *velocities, const void *dt, lu_frame frame, void *result) {
  lu_operand operands[] = {
      lu_packed(precision, orientations, 4),
      lu_packed(precision, velocities, 3),
      lu_shared(dt),
      lu_packed(precision, result, 4),
  };
  lu_apply(frame == LU_BODY ? &lu_law_step_body : &lu_law_step, precision, count, operands);
}

void lu_step_all(size_t count, const double *orientations, const double *velocities, double dt,
                 lu_frame frame, double *result) {
  step_all(LU_DOUBLE, count, orientations, velocities, &dt, frame, result);
}

void lu_step_all_f(size_t count, const float *orientations, const float *velocities, float dt,
                   lu_frame frame, float *result) {
  step_all(LU_SINGLE, count, orientations, velocities, &dt, frame, result);
}

static const lu_law *find_law(const char *name) {
  for (int i = 0; i < lu_public_law_count; i++) {
    if (*lu_public_laws[i]->name == *name && strcmp(lu_public_laws[i]->name, name) == 0) {
      return lu_public_laws[i];
    }
  }
  return NULL;
}

lu_status lu_call_strided(const char *name, lu_precision precision, size_t count, int input_count,
                          const lu_strided *inputs, void *result, ptrdiff_t result_step) {
  if (!name) {
    return lu_fail(LU_BAD_INPUT, "the function's name is NULL");
  }
  if (precision != LU_SINGLE && precision != LU_DOUBLE) {
    return lu_fail(LU_BAD_INPUT, "%d is not a precision", (int)precision);
  }
  const lu_law *law = find_law(name);
  if (!law || !lu_is_elementwise(law)) {
    return lu_fail(LU_BAD_INPUT, "no elementwise function is called \"%s\"", name);
  }
  if (input_count != law->input_count) {
    return lu_fail(LU_BAD_INPUT, "%s takes %d inputs, but was given %d", name, law->input_count,
                   input_count);
  }

  lu_operand operands[LU_MAX_INPUTS + 1];
  for (int i = 0; i < input_count; i++) {
    operands[i] = (lu_operand){.data = (void *)inputs[i].data, .step = inputs[i].step};
  }
  operands[input_count] = (lu_operand){.data = result, .step = result_step};
  lu_apply(law, precision, count, operands);
  return LU_OK;
}
