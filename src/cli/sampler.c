// Samples every column of a table, from curves that it draws a stretch at a time.
#include "cli/sampler.h"

#include <lusine/laws.h>
#include <stdlib.h>

enum {
  POSITIONS,
  RATES,
  OTHERS,
  VECTOR_COUNT
};

// Columns that are interpolated as plain numbers.
typedef struct vectors {
  size_t width;
  const double *keys; // NULL if there are none.
  double *samples;
  lu_vector_spline *spline;
} vectors;

struct sampler {
  sampler_def def;
  size_t stretch_keys;
  size_t stretch; // The one that the splines are for.
  lu_spline *spline;
  vectors vectors[VECTOR_COUNT];
  lu_recording rows;
};

static void free_splines(sampler *s) {
  lu_spline_free(s->spline);
  for (size_t i = 0; i < VECTOR_COUNT; i++) {
    lu_vector_spline_free(s->vectors[i].spline);
  }
}

static void draw_stretch(sampler *s, size_t stretch) {
  free_splines(s);
  s->stretch = stretch;
  lu_spline_def def = stretch_of(&s->def.curve, stretch * s->stretch_keys, s->stretch_keys);
  size_t first = (size_t)(def.times - s->def.curve.times);
  if (def.keys) {
    require(lu_spline_create(&def, &s->spline));
  }

  for (vectors *v = s->vectors; v < s->vectors + VECTOR_COUNT; v++) {
    if (v->keys) {
      lu_vector_spline_def numbers = lu_vector_spline_defaults();
      numbers.count = def.count;
      numbers.width = v->width;
      numbers.times = def.times;
      numbers.values = v->keys + first * v->width;
      numbers.method = def.method == LU_SLERP ? LU_VECTOR_LINEAR : LU_VECTOR_SMOOTH;
      numbers.outside = def.outside;
      numbers.allow_missing = true;
      require(lu_vector_spline_create(&numbers, &v->spline));
    }
  }
}

sampler *create_sampler(const sampler_def *def, size_t most) {
  const lu_recording *keys = &def->table->recording;
  sampler *s = allocate(1, sizeof *s);
  s->def = *def;
  s->stretch_keys = def->is_in_order ? keys_per_stretch(&def->curve) : keys->count;
  s->rows.orientations = allocate(most, sizeof(double[4]));
  s->rows.positions = allocate(most, sizeof(double[3]));
  s->rows.rates = allocate(most, sizeof(double[3]));
  s->rows.others = allocate(most * keys->other_count, sizeof(double));
  s->vectors[POSITIONS] = (vectors){3, keys->positions, s->rows.positions, NULL};
  s->vectors[RATES] = (vectors){3, def->has_new_rates ? NULL : keys->rates, s->rows.rates, NULL};
  s->vectors[OTHERS] = (vectors){keys->other_count, keys->others, s->rows.others, NULL};
  draw_stretch(s, 0);
  return s;
}

static void sample_stretch(sampler *s, size_t first, size_t count, const double *seconds) {
  if (s->spline) {
    require(lu_spline_evaluate(s->spline, count, seconds, s->rows.orientations + 4 * first));
  }
  if (s->def.has_new_rates) {
    require(lu_spline_velocity(s->spline, s->def.frame, count, seconds, s->rows.rates + 3 * first));
  }
  for (vectors *v = s->vectors; v < s->vectors + VECTOR_COUNT; v++) {
    if (v->keys) {
      require(lu_vector_spline_evaluate(v->spline, count, seconds, v->samples + v->width * first));
    }
  }
}

// Text holds until the next row.
static void hold_texts(sampler *s, const queries *q) {
  const vectors *others = &s->vectors[OTHERS];
  for (size_t row = 0; row < q->count; row++) {
    const double *key = others->keys + q->keys[row] * others->width;
    for (size_t i = 0; i < others->width; i++) {
      uint64_t place = 0;
      double *cell = &others->samples[row * others->width + i];
      *cell = lu_is_text_cell(key[i], &place) ? key[i] : isnan(*cell) ? NAN : *cell;
    }
  }
}

// A second quaternion, in the four other columns from `first` on, goes by slerp.
static void turn_rotation(sampler *s, const queries *q, size_t first) {
  const vectors *others = &s->vectors[OTHERS];
  const double *times = s->def.curve.times;
  for (size_t row = 0; row < q->count; row++) {
    size_t key = q->keys[row];
    const double *from = others->keys + key * others->width + first;
    double *result = others->samples + row * others->width + first;
    if (q->seconds[row] <= times[key] || key + 1 == s->def.curve.count) {
      memcpy(result, from, sizeof(double[4]));
      continue;
    }
    double fraction = (q->seconds[row] - times[key]) / (times[key + 1] - times[key]);
    lu_slerp(1, from, from + others->width, &fraction, result);
  }
}

const lu_recording *sample(sampler *s, const queries *q) {
  for (size_t first = 0, end = 0; first < q->count; first = end) {
    size_t stretch = q->keys[first] / s->stretch_keys;
    if (stretch != s->stretch) {
      draw_stretch(s, stretch);
    }
    while (end < q->count && q->keys[end] < (stretch + 1) * s->stretch_keys) {
      end++;
    }
    sample_stretch(s, first, end - first, q->seconds + first);
  }

  const lu_layout *layout = &s->def.table->layout;
  for (size_t i = 0; i < layout->count; i++) {
    if (layout->columns[i].content == LU_CONTENT_ROTATION) {
      turn_rotation(s, q, layout->columns[i].index);
    }
  }
  if (s->vectors[OTHERS].keys) {
    hold_texts(s, q);
  }
  s->rows.count = q->count;
  s->rows.times = q->times;
  return &s->rows;
}

void free_sampler(sampler *s) {
  free_splines(s);
  free(s->rows.orientations);
  free(s->rows.positions);
  free(s->rows.rates);
  free(s->rows.others);
  free(s);
}
