// Reading and writing a table on a verb's behalf, and telling the user what came of it.
#include "cli/tables.h"

#include <lusine/rotation.h>
#include <unistd.h>

void report_findings(const lu_table *table) {
  note("%s: %s", table->name, table->recording.summary);
  for (size_t i = 0; i < table->recording.note_count; i++) {
    note("%s: %s", table->name, table->recording.notes[i]);
  }
}

lu_table *read_table(lu_read_def def, lu_need need) {
  def.need = need;
  if (strcmp(def.path, "-") != 0) {
    def.progress = progress_bar("reading");
  }
  lu_recording *recording = NULL;
  require(lu_read(&def, &recording));
  report_findings((lu_table *)recording);
  return (lu_table *)recording;
}

void require_times(const lu_table *table) {
  if (!table->recording.times) {
    fail("%s: KITTI poses have no times: give --times FILE or --sample-rate HZ", table->name);
  }
}

double *seconds_of(const lu_table *table) {
  require_times(table);
  const lu_time *times = table->recording.times;
  double *seconds = allocate(table->recording.count, sizeof *seconds);
  for (size_t i = 0; i < table->recording.count; i++) {
    seconds[i] = lu_elapsed(times[0], times[i]);
    if (i > 0 && seconds[i] <= seconds[i - 1]) {
      fail("%s: the times %s and %s are too close to tell apart", table->name,
           spell_time(table, times[i - 1]), spell_time(table, times[i]));
    }
  }
  return seconds;
}

const char *spell_time(const lu_table *table, lu_time time) {
  static char texts[3][LU_TIME_SIZE];
  static size_t turn;
  char *text = texts[turn++ % 3];
  *lu_print_time(text, time, &table->layout.clock, '.') = '\0';
  return text;
}

lu_layout_def read_layout_options(const options *o, bool has_new_rates) {
  lu_layout_def def = {
      .has_new_rates = has_new_rates,
      .frame = read_frame(o, LU_WORLD),
      .euler = o->to_euler,
      .is_in_radians = o->radians != NULL,
      .is_continuous = o->continuous != NULL,
  };
  if (o->to) {
    def.format = LU_FORMAT_CSV + read_choice("--to", o->to, "csv, tum, euroc, kitti");
  }
  if (def.euler) {
    require_usage(lu_to_euler(def.euler, false, 0, NULL, NULL));
  }
  if (def.euler && def.format > LU_FORMAT_CSV) {
    usage_error("the %s layout has no place for Euler angles", o->to);
  }
  if (has_new_rates && (def.format == LU_FORMAT_TUM || def.format == LU_FORMAT_KITTI)) {
    usage_error("the %s layout has no place for rates", o->to);
  }
  if ((o->radians && !def.euler) || (o->continuous && !def.euler && !o->read.euler)) {
    usage_error("--radians and --continuous go with --to-euler");
  }
  return def;
}

static bool is_written(const lu_layout *layout, const lu_layout_def *def, const lu_column *column) {
  if (column->role == LU_ROLE_RATE) {
    return lu_layout_has(layout, LU_ROLE_RATE) && !def->has_new_rates;
  }
  for (size_t i = 0; i < layout->count && column->role == LU_ROLE_OTHER; i++) {
    if (layout->columns[i].role == LU_ROLE_OTHER && layout->columns[i].index == column->index) {
      return true;
    }
  }
  return column->role != LU_ROLE_OTHER || column->content == LU_CONTENT_STAMPS;
}

static void report_omissions(const lu_table *table, const lu_layout *layout,
                             const lu_layout_def *def) {
  size_t count = 0;
  const char *first = NULL;
  const char *last = NULL;
  for (size_t i = 0; i < table->layout.count; i++) {
    if (!is_written(layout, def, &table->layout.columns[i])) {
      last = table->layout.columns[i].name;
      first = count++ == 0 ? last : first;
    }
  }
  if (count == 1) {
    note("left out the column '%s'", first);
  } else if (count > 1) {
    note("left out %zu columns, from '%s' to '%s'", count, first, last);
  }
}

void open_table_output(table_output *out, const options *o, lu_table *table,
                       const lu_layout_def *def) {
  require(lu_plan_layout(table, def, &out->layout));
  if (lu_layout_has(&out->layout, LU_ROLE_TIME)) {
    require_times(table);
  }
  if (!def->is_bare) {
    report_omissions(table, &out->layout, def);
  }
  if (def->format != LU_FORMAT_SAME && lu_layout_has(&out->layout, LU_ROLE_NONE)) {
    note("wrote zeros for the positions, which %s lacks", table->name);
  }
  out->stream = open_output(o->output);
  // Rows on a terminal show their own progress.
  out->bar = isatty(fileno(out->stream)) ? (lu_progress){0} : progress_bar("writing");
  require(lu_writer_create(table, &out->layout, out->stream, &out->writer));
}

void write_rows(table_output *out, const lu_recording *rows, lu_progress progress) {
  lu_status status = lu_write_rows(out->writer, rows, progress);
  check_output(out->stream);
  require(status);
}

void close_table_output(table_output *out) {
  lu_status status = lu_writer_flush(out->writer);
  check_output(out->stream);
  require(status);
  lu_writer_free(out->writer);
}

void write_table(const options *o, lu_table *table, const lu_layout_def *def,
                 const lu_recording *rows) {
  table_output out;
  open_table_output(&out, o, table, def);
  write_rows(&out, rows, out.bar);
  close_table_output(&out);
}
