// The classical curves' rates, each from the two chords beside its key.
#include "motion/tangents.h"

#include "laws/kernels.h"

#include <string.h>

static const double *tcb_of(const lu_spline *spline, const lu_spline_def *def, size_t key) {
  static const double none[3] = {0};
  if (!def->tcb) {
    return none;
  }
  if (def->tcb_count == 1) {
    return def->tcb;
  }
  if (spline->closed) {
    return def->tcb + 3 * lu_segment_after(spline, key);
  }
  return def->tcb + 3 * (def->tcb_count == spline->count ? key : key - 1);
}

// Source: Kochanek and Bartels, Interpolating Splines with Local Tension, Continuity, and Bias
// Control (SIGGRAPH 1984).
static void blend_chords(const lu_spline *spline, const lu_spline_draft *draft, size_t key,
                         double *arriving) {
  size_t before = lu_segment_before(spline, key);
  size_t after = lu_segment_after(spline, key);
  double duration_before = lu_segment_duration(spline, before);
  double duration_after = lu_segment_duration(spline, after);
  double total = duration_before + duration_after;
  bool weighted = spline->method != LU_SQUAD;

  const double *tcb = tcb_of(spline, draft->def, key);
  double slack = 1 - tcb[0];
  double continuity = tcb[1];
  double bias = tcb[2];
  double from_before = slack * (1 + bias) * (weighted ? duration_after / total : 0.5);
  double from_after = slack * (1 - bias) * (weighted ? duration_before / total : 0.5);
  for (int axis = 0; axis < 3; axis++) {
    double early = from_before / duration_before * draft->chords[before][axis];
    double late = from_after / duration_after * draft->chords[after][axis];
    arriving[axis] = (1 - continuity) * early + (1 + continuity) * late;
    draft->rates[key][axis] = (1 + continuity) * early + (1 - continuity) * late;
  }
}

// The law is the same backwards in time, so one call serves for either end.
static void natural_end(const lu_spline *spline, const lu_spline_draft *draft, size_t segment,
                        double direction, const double *other_end, double *rate) {
  double chord[3];
  double other[3];
  for (int axis = 0; axis < 3; axis++) {
    chord[axis] = direction * draft->chords[segment][axis];
    other[axis] = direction * other_end[axis];
  }
  lu_apply_one(&lu_law_natural_leaving, LU_DOUBLE,
               (void *[]){chord, spline->times + segment, other, rate});
  for (int axis = 0; axis < 3; axis++) {
    rate[axis] *= direction;
  }
}

void lu_rates_from_chords(const lu_spline *spline, const lu_spline_draft *draft,
                          double (*arriving)[3]) {
  size_t last = spline->count - 1;
  for (size_t key = 1; key < last; key++) {
    blend_chords(spline, draft, key, arriving[key]);
  }

  if (!draft->ends_given && spline->closed) {
    blend_chords(spline, draft, 0, arriving[last]);
    return;
  }
  if (!draft->ends_given) {
    natural_end(spline, draft, 0, 1, arriving[1], draft->rates[0]);
    natural_end(spline, draft, last - 1, -1, draft->rates[last - 1], draft->rates[last]);
  }
  memmove(arriving[last], draft->rates[last], sizeof *arriving);
}
