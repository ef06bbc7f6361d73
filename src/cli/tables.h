// What the verbs that work on trajectories and gyro logs share.
#ifndef LU_CLI_TABLES_H
#define LU_CLI_TABLES_H

#include "cli/cli.h"
#include "formats/writer.h"

#include <lusine/series.h>

// options.c

// A verb takes the options of some of these groups, and always those for reading.
enum {
  FOR_RESAMPLE = 1 << 0,
  FOR_INTEGRATE = 1 << 1,
  FOR_RATES = 1 << 2,
  FOR_COMPARE = 1 << 3,
  FOR_CURVES = 1 << 4,
  FOR_WRITING = 1 << 5,
  FOR_READING = 1 << 6,
};

// Each is its option's text, or NULL if it was not given. A switch's text is empty.
typedef struct options {
  const char *rate, *at, *at_unit, *outside, *max_gap, *rates;
  const char *frame, *initial, *bias, *still, *hold;
  const char *json, *samples;
  const char *method, *closed, *path, *ends, *tcb, *alpha, *velocities, *constant_speed;
  const char *output, *to, *to_euler, *radians, *continuous;
  const char *sort;
  lu_read_def read;
} options;

// `about` opens the verb's help, and `examples` closes it.
options parse_options(int argc, char **argv, int groups, const char *about, const char *examples);

// Each of these ends in a usage error if the text is wrong.
void require_usage(lu_status status);
void read_numbers(const char *option, const char *text, size_t count, double *numbers);
double read_positive(const char *option, const char *text);
size_t read_choice(const char *option, const char *text, const char *choices);
lu_frame read_frame(const options *o, lu_frame otherwise);

// tables.c

// Says what the reader recognised, and what dirt it met.
void report_findings(const lu_table *table);

// Reads a file, and reports on it.
lu_table *read_table(lu_read_def def, lu_need need);

// Fails unless the table has times.
void require_times(const lu_table *table);

// The seconds from the table's first row to each.
double *seconds_of(const lu_table *table);

// A stamp as the table spells them. The last three stay valid.
const char *spell_time(const lu_table *table, lu_time time);

// What the options ask of the output, which they are checked for.
lu_layout_def read_layout_options(const options *o, bool has_new_rates);

typedef struct table_output {
  lu_layout layout;
  FILE *stream;
  lu_writer *writer;
  lu_progress bar;
} table_output;

void open_table_output(table_output *out, const options *o, lu_table *table,
                       const lu_layout_def *def);
void write_rows(table_output *out, const lu_recording *rows, lu_progress progress);
void close_table_output(table_output *out);

// All three of the above.
void write_table(const options *o, lu_table *table, const lu_layout_def *def,
                 const lu_recording *rows);

// curves.c

// The options of a spline. Its definition points into it, and has no keys yet.
typedef struct curve {
  lu_spline_def def;
  double tcb[3];
  double end_velocities[6];
} curve;

void read_curve_options(const options *o, curve *c);

// Reads the file, and makes its rows the curve's keys. The caller frees `def.times`.
lu_table *read_keys(const options *o, lu_need need, curve *c);

// A spline takes several times the memory of its keys. So where a key has no bearing on the curve
// far away, the curve is drawn a stretch at a time. This gives the keys in one, which may be all.
size_t keys_per_stretch(const lu_spline_def *def);

// The part of the curve that is right at `count` keys from `first` on. It starts some keys earlier.
lu_spline_def stretch_of(const lu_spline_def *whole, size_t first, size_t count);

#endif
