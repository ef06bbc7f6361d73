// lusine resample: which times are written. The sampler finds what the columns are there.
#include "cli/sampler.h"

#include "motion/search.h"

#include <stdlib.h>

enum {
  // Over 100 GB of text, so a rate that asks for more was mistyped.
  MAX_ROWS = 1000000000,
  // Sampled at a time, in rows of eight.
  BATCH_CELLS = 8 * 16384,
};

static const char about[] =
    "Usage: lusine resample FILE (--rate HZ | --at FILE) [OPTION...]\n"
    "\n"
    "Draws a curve through the file's rows, and writes it at new times. Positions and\n"
    "other numbers are interpolated too, and text holds until the next row.\n";

static const char examples[] =
    "  lusine resample poses.txt --rate 250 -o dense.txt\n"
    "  lusine resample groundtruth.csv --at frames.txt --max-gap 0.1 --to tum\n"
    "  lusine resample keys.csv --rate 60 --method min-torque --rates --frame body\n";

typedef struct schedule {
  const lu_table *table;
  const double *seconds; // Of its rows.
  lu_time start;
  lu_time end;

  size_t count;
  lu_recording *given; // The times of --at, or NULL for those of the period.
  lu_period period;
  bool skips_outside;
  double max_gap;

  size_t next;
  size_t key;
  size_t in_gaps;
} schedule;

// A tick within a nanosecond of the end is the end, so that a rounded last stamp keeps its row.
static void count_ticks(schedule *s, const char *rate) {
  __int128 span = (__int128)s->end.nanoseconds - s->start.nanoseconds +
                  (s->end.yoctoseconds > s->start.yoctoseconds);
  double estimate =
      (double)span / ((double)s->period.nanoseconds + 0x1p-64 * (double)s->period.fraction);
  if (estimate >= MAX_ROWS) {
    fail("--rate %s over %g s asks for %.3g rows, and the limit is %d", rate,
         lu_seconds_between(s->start, s->end), estimate, MAX_ROWS);
  }
  s->count = (size_t)estimate + 2;
  while (lu_periods(s->period, s->count - 1) > span) {
    s->count--;
  }
}

static lu_time time_at(const schedule *s, size_t index) {
  if (s->given) {
    return s->given->times[index];
  }
  lu_time tick = {(int64_t)(s->start.nanoseconds + lu_periods(s->period, index)),
                  s->start.yoctoseconds};
  return lu_is_before(s->end, tick) ? s->end : tick;
}

static bool is_outside(const schedule *s, lu_time time) {
  return lu_is_before(time, s->start) || lu_is_before(s->end, time);
}

static void read_times(schedule *s, const options *o, lu_outside outside) {
  lu_read_def def = lu_read_defaults(o->at);
  def.time_unit = o->at_unit;
  def.need = LU_NEED_TIMES;
  if (lu_read(&def, &s->given) != LU_OK) {
    // The options that the message names are for the other file.
    const char *message = lu_error_message();
    const char *advice = strstr(message, ": give --");
    fail("%.*s%s", advice ? (int)(advice - message) : (int)strlen(message), message,
         advice && strstr(advice, "--time-unit") ? ": give --at-unit s|ms|us|ns" : "");
  }
  report_findings((lu_table *)s->given);
  s->count = s->given->count;

  size_t count = 0;
  lu_time first = {0};
  for (size_t i = 0; i < s->count; i++) {
    if (is_outside(s, s->given->times[i]) && count++ == 0) {
      first = s->given->times[i];
    }
  }
  if (count > 0 && outside == LU_OUTSIDE_ERROR && (!s->skips_outside || count == s->count)) {
    fail("the time %s%s is outside %s, which runs from %s to %s: check the clocks and --at-unit, "
         "or give --outside hold|extend",
         spell_time(s->table, first), count == s->count && count > 1 ? ", like all the rest," : "",
         s->table->name, spell_time(s->table, s->start), spell_time(s->table, s->end));
  }
  if (count > 0) {
    note("%s %zu time%s outside the range %s to %s",
         s->skips_outside             ? "skipped"
         : outside == LU_OUTSIDE_HOLD ? "held the ends for"
                                      : "extended the curve to",
         count, count == 1 ? "" : "s", spell_time(s->table, s->start),
         spell_time(s->table, s->end));
  }
}

static bool is_in_order(const schedule *s) {
  for (size_t i = 1; s->given && i < s->count; i++) {
    if (lu_is_before(s->given->times[i], s->given->times[i - 1])) {
      return false;
    }
  }
  return true;
}

static bool is_in_gap(const schedule *s, double seconds) {
  const lu_time *times = s->table->recording.times;
  return s->max_gap > 0 && s->key + 1 < s->table->recording.count && seconds > s->seconds[s->key] &&
         lu_seconds_between(times[s->key], times[s->key + 1]) > s->max_gap;
}

static void take_queries(schedule *s, queries *q, size_t most) {
  for (q->count = 0; q->count < most && s->next < s->count; s->next++) {
    lu_time time = time_at(s, s->next);
    if (s->skips_outside && is_outside(s, time)) {
      continue;
    }
    double seconds = lu_elapsed(s->start, time);
    s->key = lu_find_knot(s->seconds, s->table->recording.count, seconds, s->key);
    if (is_in_gap(s, seconds)) {
      s->in_gaps++;
      continue;
    }
    q->times[q->count] = time;
    q->seconds[q->count] = seconds;
    q->keys[q->count++] = s->key;
  }
}

static void write_samples(schedule *s, sampler *source, size_t most, table_output *out) {
  queries q = {
      .times = allocate(most, sizeof *q.times),
      .seconds = allocate(most, sizeof *q.seconds),
      .keys = allocate(most, sizeof *q.keys),
  };

  while (s->next < s->count) {
    take_queries(s, &q, most);
    write_rows(out, sample(source, &q), (lu_progress){0});
    if (out->bar.report) {
      out->bar.report(out->bar.context, (double)s->next / (double)s->count);
    }
  }
  if (s->in_gaps > 0) {
    note("left out %zu time%s in dropouts longer than %g s", s->in_gaps, s->in_gaps == 1 ? "" : "s",
         s->max_gap);
  }

  free(q.times);
  free(q.seconds);
  free(q.keys);
}

// A position that was lost while the orientation was not runs straight from the last to the next.
static void bridge_positions(const schedule *s, double *positions) {
  size_t count = s->table->recording.count;
  for (size_t axis = 0; positions && axis < 3; axis++) {
    double *x = positions + axis;
    for (size_t last = 0, next = 1; next < count; next++) {
      if (!isfinite(x[3 * next])) {
        continue;
      }
      double span = s->seconds[next] - s->seconds[last];
      for (size_t i = last + 1; i < next && (s->max_gap == 0 || span <= s->max_gap); i++) {
        double fraction = (s->seconds[i] - s->seconds[last]) / span;
        x[3 * i] = x[3 * last] + fraction * (x[3 * next] - x[3 * last]);
      }
      last = next;
    }
  }
}

static schedule read_schedule_options(const options *o, lu_outside *outside) {
  schedule s = {.max_gap = o->max_gap ? read_positive("--max-gap", o->max_gap) : 0};
  if (!o->rate == !o->at) {
    usage_error("resample needs either --rate HZ or --at FILE");
  }
  if (o->rate) {
    require_usage(lu_period_from_rate(o->rate, &s.period));
  }
  if (o->at_unit) {
    read_choice("--at-unit", o->at_unit, "s, ms, us, ns");
  }
  s.skips_outside =
      !o->outside || read_choice("--outside", o->outside, "skip, hold, extend, error") == 0;
  if (!s.skips_outside) {
    require_usage(lu_outside_from_name(o->outside, outside));
  }
  return s;
}

void run_resample(int argc, char **argv) {
  options o = parse_options(argc, argv, FOR_RESAMPLE | FOR_CURVES | FOR_WRITING, about, examples);
  lu_layout_def layout = read_layout_options(&o, o.rates != NULL);
  layout.is_resampled = true;
  curve c;
  read_curve_options(&o, &c);
  schedule s = read_schedule_options(&o, &c.def.outside);

  lu_table *table = read_keys(&o, o.rates ? LU_NEED_ORIENTATIONS : LU_NEED_EITHER, &c);
  s.table = table;
  s.seconds = c.def.times;
  s.start = table->recording.times[0];
  s.end = table->recording.times[table->recording.count - 1];
  if (o.rate) {
    count_ticks(&s, o.rate);
  } else {
    read_times(&s, &o, c.def.outside);
  }

  bridge_positions(&s, table->recording.positions);
  size_t most = BATCH_CELLS / (8 + table->recording.other_count);
  sampler_def def = {table, c.def, is_in_order(&s), layout.has_new_rates, layout.frame};
  sampler *source = create_sampler(&def, most);
  table_output out;
  open_table_output(&out, &o, table, &layout);
  write_samples(&s, source, most, &out);
  close_table_output(&out);

  free_sampler(source);
  lu_recording_free(s.given);
  free((void *)c.def.times);
  lu_recording_free(&table->recording);
}
