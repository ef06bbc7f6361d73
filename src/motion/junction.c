#include "motion/junction.h"

#include <string.h>

void lu_junction_at(const lu_spline *spline, const lu_spline_draft *draft, size_t key,
                    lu_junction *at) {
  size_t before = lu_segment_before(spline, key);
  size_t after = lu_segment_after(spline, key);
  memcpy(at->chord_before, draft->chords[before], sizeof at->chord_before);
  memcpy(at->chord_after, draft->chords[after], sizeof at->chord_after);
  at->duration_before = lu_segment_duration(spline, before);
  at->duration_after = lu_segment_duration(spline, after);
  if (lu_is_open_end(spline, key)) {
    at->share = key > 0;
    at->parabolic = spline->ends == LU_ENDS_PARABOLIC;
  } else {
    at->share = at->duration_after / (at->duration_before + at->duration_after);
    at->parabolic = 0;
  }
}

// The slope of the parabola through a key and its neighbours.
static void parabola_rate(const lu_junction *at, double *rate) {
  double from_before = at->share / at->duration_before;
  double from_after = (1 - at->share) / at->duration_after;
  for (int axis = 0; axis < 3; axis++) {
    rate[axis] = from_before * at->chord_before[axis] + from_after * at->chord_after[axis];
  }
}

void lu_first_guess(const lu_spline *spline, const lu_spline_draft *draft, size_t key,
                    const lu_junction *at, double *rate) {
  if (lu_is_given(spline, draft, key)) {
    memmove(rate, draft->rates[key], 3 * sizeof *rate);
    return;
  }
  parabola_rate(at, rate);
  if (at->parabolic != 0) {
    lu_junction inner;
    lu_junction_at(spline, draft, key == 0 ? 1 : key - 1, &inner);
    double inner_rate[3];
    parabola_rate(&inner, inner_rate);
    for (int axis = 0; axis < 3; axis++) {
      rate[axis] = 2 * rate[axis] - inner_rate[axis];
    }
  }
}

void lu_close_seam(const lu_spline *spline, const lu_spline_draft *draft) {
  if (spline->closed && !draft->ends_given) {
    memcpy(draft->rates[spline->count - 1], draft->rates[0], sizeof *draft->rates);
  }
}
