// Every column of a table, at new times.
#ifndef LU_CLI_SAMPLER_H
#define LU_CLI_SAMPLER_H

#include "cli/tables.h"

typedef struct sampler_def {
  const lu_table *table;
  lu_spline_def curve; // Through all of its rows.
  bool is_in_order;    // The times that are asked for never go back.
  bool has_new_rates;
  lu_frame frame;
} sampler_def;

// The times that one call samples.
typedef struct queries {
  size_t count;
  lu_time *times;
  double *seconds; // From the table's first row.
  size_t *keys;    // The last row that is not after each, or else the first.
} queries;

typedef struct sampler sampler;

// No call may bring more than `most` queries.
sampler *create_sampler(const sampler_def *def, size_t most);

// The rows last until the next call.
const lu_recording *sample(sampler *s, const queries *q);

void free_sampler(sampler *s);

#endif
