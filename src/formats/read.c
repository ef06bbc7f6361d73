// Takes a file through the stages of reading, and owns their memory.
#include "formats/reader.h"

#include "base/pages.h"

#include <lusine/rotation.h>
#include <stdlib.h>

enum {
  LONGEST_QUOTATION = 60
};

void lu_reject(lu_reader *reader, uint32_t line, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  lu_vfail(LU_BAD_INPUT, format, arguments);
  va_end(arguments);
  const char *name = reader->table->name;
  if (line > 0) {
    lu_raise(reader->arena, LU_BAD_INPUT, "%s: line %u: %s", name, line, lu_error_message());
  }
  lu_raise(reader->arena, LU_BAD_INPUT, "%s: %s", name, lu_error_message());
}

void lu_add_note(lu_reader *reader, const char *format, ...) {
  lu_text text = lu_empty_text(reader->arena);
  va_list arguments;
  va_start(arguments, format);
  lu_vappend(&text, format, arguments);
  va_end(arguments);
  lu_recording *recording = &reader->table->recording;
  LU_PUSH(reader->arena, recording->notes, recording->note_count, text.chars);
}

void lu_insist(lu_reader *reader, lu_status status) {
  if (status != LU_OK) {
    lu_raise(reader->arena, status, "%s", lu_error_message());
  }
}

void *lu_resize(lu_reader *reader, void *items, size_t count, size_t size) {
  void *resized = lu_resize_array(items, count, size);
  if (!resized) {
    lu_insist(reader, lu_out_of_memory());
  }
  return resized;
}

const char *lu_quoted(lu_reader *reader, lu_chars text) {
  lu_text quoted = lu_empty_text(reader->arena);
  const char *at = text.begin;
  // The cut falls between whole characters of UTF-8.
  for (; at < text.end && quoted.length < LONGEST_QUOTATION + ((*at & 0xc0) == 0x80 ? 3U : 0U);
       at++) {
    lu_append(&quoted, "%c", (unsigned char)*at < ' ' || *at == 0x7f ? '?' : *at);
  }
  return lu_format(reader->arena, "'%s%s'", quoted.chars, at < text.end ? "..." : "");
}

static void hand_over(lu_reader *reader) {
  lu_recording *recording = &reader->table->recording;
  const lu_layout *layout = &reader->table->layout;
  recording->count = reader->count;
  recording->summary =
      lu_format(reader->arena, "%s, %zu row%s%s", lu_maker_name(reader->maker), reader->count,
                reader->count == 1 ? "" : "s", reader->findings.chars);
  recording->other_count = reader->widths[LU_ROLE_OTHER];
  recording->other_names = LU_NEW(reader->arena, const char *, recording->other_count);
  for (size_t i = 0; i < layout->count; i++) {
    if (layout->columns[i].role == LU_ROLE_OTHER) {
      recording->other_names[layout->columns[i].index] = layout->columns[i].name;
    }
  }
}

static void read_table(void *context) {
  lu_reader *reader = context;
  const char *path = reader->def->path;
  reader->table->name =
      lu_format(reader->arena, "%s", strcmp(path, "-") == 0 ? "standard input" : path);
  reader->findings = lu_empty_text(reader->arena);

  lu_open_lines(reader);
  if (!lu_enter_batch(reader, lu_cut_batch(reader))) {
    lu_reject(reader, 0, "it is empty");
  }
  lu_find_header(reader, lu_find_dialect(reader));
  lu_find_maker(reader);
  lu_find_clock(reader);
  lu_find_roles(reader);
  lu_read_rows(reader);
  lu_derive_times(reader);
  lu_clean_rows(reader);
  hand_over(reader);
}

lu_read_def lu_read_defaults(const char *path) {
  return (lu_read_def){.path = path, .need = LU_NEED_ALL};
}

static lu_status check_unit(const char *text, lu_quantity quantity, const char *option,
                            const char *choices) {
  if (text && lu_find_column_unit(text).quantity != quantity) {
    return lu_fail(LU_BAD_INPUT, "%s is '%s', but must be %s", option, text, choices);
  }
  return LU_OK;
}

lu_status lu_check_read_def(const lu_read_def *def) {
  if (!def->path) {
    return lu_fail(LU_BAD_INPUT, "the path is NULL");
  }
  if (def->order && strcmp(def->order, "xyzw") != 0 && strcmp(def->order, "wxyz") != 0) {
    return lu_fail(LU_BAD_INPUT, "--order is '%s', but must be xyzw or wxyz", def->order);
  }
  if ((def->times != NULL) + (def->sample_rate != NULL) + (def->time_column != NULL) > 1) {
    return lu_fail(LU_BAD_INPUT, "give only one of --times, --sample-rate and --time-column");
  }
  LU_TRY(check_unit(def->time_unit, LU_DURATION, "--time-unit", "s, ms, us, ns, min, h or days"));
  LU_TRY(check_unit(def->angle_unit, LU_ANGLE, "--angle-unit", "deg or rad"));
  LU_TRY(check_unit(def->rate_unit, LU_ANGULAR_RATE, "--rate-unit", "deg/s, rad/s or rpm"));
  if (def->euler) {
    LU_TRY(lu_from_euler(def->euler, false, 0, NULL, NULL));
  }
  lu_period period;
  return def->sample_rate ? lu_period_from_rate(def->sample_rate, &period) : LU_OK;
}

lu_status lu_read_stream(const lu_read_def *def, FILE *stream, lu_recording **recording) {
  *recording = NULL;
  LU_TRY(lu_check_read_def(def));
  lu_table *table = calloc(1, sizeof *table);
  if (!table) {
    return lu_out_of_memory();
  }

  lu_reader reader = {.def = def, .table = table, .arena = &table->arena, .stream = stream};
  lu_status status = lu_protect(reader.arena, read_table, &reader);
  if (reader.stream && reader.stream != stream && reader.stream != stdin) {
    fclose(reader.stream);
  }
  free(reader.batch.window);
  free(reader.batch.lines);
  free(reader.batch.spare_window);
  free(reader.batch.spare_lines);
  free(reader.line_numbers);
  free(reader.values[LU_ROLE_MATRIX]);
  free(reader.values[LU_ROLE_EULER]);
  table->recording.times = reader.times;
  table->recording.orientations = reader.values[LU_ROLE_QUATERNION];
  table->recording.positions = reader.values[LU_ROLE_POSITION];
  table->recording.rates = reader.values[LU_ROLE_RATE];
  table->recording.others = reader.values[LU_ROLE_OTHER];
  if (status != LU_OK) {
    lu_recording_free(&table->recording);
    return status;
  }
  *recording = &table->recording;
  return LU_OK;
}

lu_status lu_read(const lu_read_def *def, lu_recording **recording) {
  return lu_read_stream(def, NULL, recording);
}

void lu_recording_free(lu_recording *recording) {
  lu_table *table = (lu_table *)recording;
  if (!table) {
    return;
  }
  free(recording->times);
  free(recording->orientations);
  free(recording->positions);
  free(recording->rates);
  free(recording->others);
  free(table->texts);
  lu_arena_free(&table->arena);
  free(table);
}
