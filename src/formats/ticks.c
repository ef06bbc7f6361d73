// Works out the times that no one column holds: from ticks and their period, or from another file.
#include "formats/reader.h"

static double other_value(const lu_reader *reader, size_t row, const lu_column *column) {
  return lu_row_of(reader, LU_ROLE_OTHER, row)[column->index];
}

static void count_ticks(lu_reader *reader) {
  const lu_derived_clock *clock = &reader->derived;
  double shift = NAN;
  double previous = NAN;
  for (size_t row = 0; row < reader->count; row++) {
    double ticks = clock->ticks ? other_value(reader, row, clock->ticks) : (double)row;
    double added = clock->nanoseconds ? other_value(reader, row, clock->nanoseconds) : 0;
    reader->times[row] = (lu_time){LU_NO_TIME, 0};
    if (isnan(ticks + added)) {
      continue;
    }
    if (isnan(shift)) {
      shift = clock->starts_at_zero ? -ticks : 0;
    }
    if (previous < clock->wrap && previous - ticks > clock->wrap / 2) {
      shift += clock->wrap;
    }
    previous = ticks;

    double size = fabs(ticks + shift);
    if (!(size * (double)(clock->period.nanoseconds + 1) + fabs(added) <
          (double)LU_MAX_NANOSECONDS)) {
      lu_reject(reader, reader->line_numbers[row], "its time is past the limit of 9e9 s");
    }
    int64_t length = (int64_t)lu_periods(clock->period, (uint64_t)size) +
                     llround((size - floor(size)) * (double)clock->period.nanoseconds);
    reader->times[row].nanoseconds = (ticks + shift < 0 ? -length : length) + llround(added);
  }
}

static void copy_times(lu_reader *reader) {
  lu_read_def def = lu_read_defaults(reader->def->times);
  def.need = LU_NEED_TIMES;
  def.time_unit = reader->def->time_unit;
  lu_recording *given = NULL;
  lu_insist(reader, lu_read(&def, &given));
  size_t count = given->count;
  if (count == reader->count) {
    memcpy(reader->times, given->times, count * sizeof *reader->times);
  }
  lu_recording_free(given);
  if (count != reader->count) {
    lu_reject(reader, 0, "it has %zu rows, but %s has %zu times", reader->count, def.path, count);
  }
}

void lu_derive_times(lu_reader *reader) {
  if (!reader->derived.is_used && !reader->def->times) {
    return;
  }
  reader->times = lu_resize(reader, NULL, reader->count, sizeof *reader->times);
  if (reader->def->times) {
    copy_times(reader);
  } else {
    count_ticks(reader);
  }

  lu_layout *layout = &reader->table->layout;
  layout->clock = (lu_clock){.decimals = 1};
  if (reader->maker != LU_MAKER_KITTI) {
    memmove(layout->columns + 1, layout->columns, layout->count++ * sizeof *layout->columns);
    layout->columns[0] = (lu_column){.name = "t", .role = LU_ROLE_TIME, .scale = 1};
  }
}
