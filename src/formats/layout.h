// How a table is laid out. The reader finds a file's layout, and the writer follows one.
#ifndef LU_FORMATS_LAYOUT_H
#define LU_FORMATS_LAYOUT_H

#include "base/arena.h"
#include "formats/times.h"

typedef enum lu_role {
  LU_ROLE_NONE, // Not read, or written as zero.
  LU_ROLE_TIME,
  LU_ROLE_POSITION,
  LU_ROLE_QUATERNION,
  LU_ROLE_MATRIX,
  LU_ROLE_EULER,
  LU_ROLE_RATE,
  LU_ROLE_OTHER,
  LU_ROLE_COUNT,
} lu_role;

// What a column of LU_ROLE_OTHER holds, which decides how it is resampled.
typedef enum lu_content {
  LU_CONTENT_NUMBERS,
  LU_CONTENT_TEXT,
  LU_CONTENT_ROTATION, // The first part of another quaternion. The rest have the next indices.
  LU_CONTENT_STAMPS,   // Another clock in the same unit as the main one.
  LU_CONTENT_WRAPPING, // Angles, counters and the like, which no curve may be drawn through.
} lu_content;

typedef struct lu_column {
  const char *name;
  lu_role role;
  size_t index; // In a row of its role's values.
  double scale; // From the file's unit to ours.
  lu_content content;
} lu_column;

typedef struct lu_layout {
  lu_dialect dialect;
  const char *header_mark; // What starts the header, such as "#". NULL if there is no header.
  bool is_fixed;           // Its readers go by position, so it can take no more columns.
  lu_clock clock;
  const char *euler;  // The sequence of its Euler angles.
  bool is_continuous; // They run on past half a turn, instead of wrapping.
  size_t count;
  lu_column *columns;
} lu_layout;

// Text in a column of LU_ROLE_OTHER is a NaN whose payload says where the text is.
#define LU_TEXT_TAG UINT64_C(0x7ffc000000000000)

static inline double lu_text_cell(uint64_t place) {
  uint64_t bits = LU_TEXT_TAG | place;
  double cell = 0;
  memcpy(&cell, &bits, sizeof cell);
  return cell;
}

static inline bool lu_is_text_cell(double cell, uint64_t *place) {
  uint64_t bits = 0;
  memcpy(&bits, &cell, sizeof bits);
  *place = bits ^ LU_TEXT_TAG;
  return *place >> 48 == 0;
}

// A recording, with what it takes to write it again. Each lu_recording is the start of one.
typedef struct lu_table {
  lu_recording recording;
  const char *name; // Of its file, for messages.
  lu_layout layout;
  bool names_its_frame;
  char *texts;      // Each ends with a zero.
  size_t most_text; // In any one row.
  lu_arena arena;
} lu_table;

typedef enum lu_format_name {
  LU_FORMAT_SAME,
  LU_FORMAT_CSV,
  LU_FORMAT_TUM,
  LU_FORMAT_EUROC,
  LU_FORMAT_KITTI,
} lu_format_name;

typedef struct lu_layout_def {
  lu_format_name format;
  bool has_orientations; // Even if the table has none.
  bool has_new_rates;    // In place of the table's own.
  lu_frame frame;        // Of the new rates.
  bool is_resampled;
  bool is_bare;      // Without the table's rates and other columns.
  const char *euler; // Writes the orientations as angles of this sequence.
  bool is_in_radians;
  bool is_continuous;
} lu_layout_def;

// The layout in which to write the table. It lives as long as the table does.
lu_status lu_plan_layout(lu_table *table, const lu_layout_def *def, lu_layout *layout);

bool lu_layout_has(const lu_layout *layout, lu_role role);

#endif
