// Reading trajectories and gyro logs as their tools wrote them. docs/files.md lists the layouts.
#ifndef LUSINE_FILES_H
#define LUSINE_FILES_H

#include <lusine/base.h>

// A time stamp, with every digit down to 1e-24 s. A date counts from the start of 1970 in UTC.
typedef struct lu_time {
  int64_t nanoseconds;
  int64_t yoctoseconds; // Added to the nanoseconds: from 0 to just under 10^15.
} lu_time;

// The seconds from one stamp to another. They are subtracted exactly, and rounded after that.
LU_API double lu_seconds_between(lu_time from, lu_time to);

// What the caller needs from a file. A row that lacks it is dropped, and a file that lacks it is
// refused.
typedef enum lu_need {
  LU_NEED_ALL,          // Orientations and rates, whichever the file has.
  LU_NEED_EITHER,       // Orientations, or rates if the file has none.
  LU_NEED_ORIENTATIONS, // Its rates may have holes.
  LU_NEED_RATES,        // Its orientations are as the file has them, lost ones included.
  LU_NEED_TIMES,        // Nothing else is read, and the times may repeat or go back.
} lu_need;

// Start from lu_read_defaults(). The texts settle what a file leaves open, and NULL leaves it to
// the file. Messages name them as the command does: --time-unit for `time_unit`.
typedef struct lu_read_def {
  const char *path; // "-" is standard input.
  lu_need need;

  const char *columns;     // A name for each column, with commas between, in place of the header.
  const char *prefix;      // Part of the names of the columns to use, where there are several sets.
  const char *order;       // Of a quaternion's columns, if their names do not say: "xyzw", "wxyz".
  const char *euler;       // The sequence of the Euler angles, which are then the orientation.
  const char *angle_unit;  // Theirs: "deg" or "rad".
  const char *rate_unit;   // "deg/s", "rad/s" or "rpm".
  const char *time_column; // Its name.
  const char *time_unit;   // "s", "ms", "us", "ns" and the like.
  const char *sample_rate; // In hertz, such as "100" or "30000/1001". It replaces the file's times.
  const char *times;       // The path of a file with a time for each row, as KITTI has.

  bool sort;       // Puts the rows in order of time, instead of refusing a clock that goes back.
  bool keep_signs; // Leaves each quaternion's sign as it is, instead of unflipping them.
  lu_progress progress;
} lu_read_def;

// What a file holds. An array is NULL if the file lacks it, and otherwise has `count` rows.
typedef struct lu_recording {
  size_t count;
  lu_time *times;       // Increasing. Only KITTI poses may come without.
  double *orientations; // (x, y, z, w), of unit length.
  double *positions;    // Three each, in metres.
  double *rates;        // Three each, in rad/s.
  lu_frame frame;       // Of the rates.

  size_t other_count; // Of the remaining columns.
  const char **other_names;
  double *others; // Their numbers, row by row. Text is NaN.

  const char *summary; // One line: the layout, order, units and frame that were recognised.
  size_t note_count;
  const char **notes; // A line for each kind of dirt that was met, with its count.
  size_t dropped;     // The rows that the notes say were left out.
} lu_recording;

LU_API lu_read_def lu_read_defaults(const char *path);

// Fails if an option has a value that no file could make right. lu_read checks this too.
LU_API lu_status lu_check_read_def(const lu_read_def *def);

// Bad input is refused with its line and cause. On failure `*recording` is NULL.
LU_API lu_status lu_read(const lu_read_def *def, lu_recording **recording);

// Does nothing to NULL.
LU_API void lu_recording_free(lu_recording *recording);

#endif
