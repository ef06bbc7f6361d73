// lusine compare
#include "cli/tables.h"

#include <stdlib.h>

static const char about[] =
    "Usage: lusine compare FILE [OPTION...]\n"
    "\n"
    "Draws every method's curve through the rows, and measures its angular acceleration\n"
    "in rad/s^2: the mean with jumps of velocity counted, the RMS, the peak, and the\n"
    "sum of the jumps in rad/s.\n";

static const char examples[] = "  lusine compare keys.csv\n"
                               "  lusine compare keys.csv --closed --json -o figures.json\n";

static void print_table(FILE *stream, const lu_comparison *rows) {
  fprintf(stream, "%-15s %14s %14s %14s %14s\n", "method", "mean (rad/s^2)", "rms (rad/s^2)",
          "peak (rad/s^2)", "jumps (rad/s)");
  for (const lu_comparison *row = rows; row < rows + LU_METHOD_COUNT; row++) {
    fprintf(stream, "%-15s ", lu_method_name(row->method));
    if (row->status == LU_OK) {
      fprintf(stream, "%14.6g %14.6g %14.6g %14.6g\n", row->torque.mean, row->torque.rms,
              row->torque.peak, row->torque.jumps);
    } else {
      fprintf(stream, "%s\n", row->message);
    }
  }
}

static void print_json_number(FILE *stream, const char *name, double value) {
  char text[LU_NUMBER_SIZE + 1] = "null";
  if (isfinite(value)) {
    *lu_print_double(text, value) = '\0';
  }
  fprintf(stream, ", \"%s\": %s", name, text);
}

static void print_json(FILE *stream, const lu_comparison *rows) {
  for (const lu_comparison *row = rows; row < rows + LU_METHOD_COUNT; row++) {
    fprintf(stream, "%s  {\"method\": \"%s\"", row == rows ? "[\n" : ",\n",
            lu_method_name(row->method));
    print_json_number(stream, "mean", row->torque.mean);
    print_json_number(stream, "rms", row->torque.rms);
    print_json_number(stream, "peak", row->torque.peak);
    print_json_number(stream, "jumps", row->torque.jumps);
    if (row->status != LU_OK) {
      fputs(", \"error\": \"", stream);
      for (const char *c = row->message; *c; c++) {
        fprintf(stream, *c < ' ' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", (unsigned char)*c);
      }
      fputc('"', stream);
    }
    fputc('}', stream);
  }
  fputs("\n]\n", stream);
}

void run_compare(int argc, char **argv) {
  options o = parse_options(argc, argv, FOR_COMPARE | FOR_CURVES, about, examples);
  double samples = o.samples ? read_positive("--samples", o.samples) : 0;
  if (samples != floor(samples) || samples == 1 || samples > LU_MAX_TORQUE_SAMPLES) {
    usage_error("--samples must be a whole number from 2 to %d", LU_MAX_TORQUE_SAMPLES);
  }
  curve c;
  read_curve_options(&o, &c);
  lu_table *table = read_keys(&o, LU_NEED_ORIENTATIONS, &c);

  lu_comparison rows[LU_METHOD_COUNT];
  require(lu_compare(&c.def, (size_t)samples, rows));
  (o.json ? print_json : print_table)(open_output(o.output), rows);

  free((void *)c.def.times);
  lu_recording_free(&table->recording);
}
