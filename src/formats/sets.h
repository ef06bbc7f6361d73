// Columns whose names share a stem and differ in their axis, as qx, qy, qz and qw do.
#ifndef LU_FORMATS_SETS_H
#define LU_FORMATS_SETS_H

#include "formats/reader.h"

typedef struct lu_set {
  size_t size; // Zero if there is no such set.
  size_t columns[9];
  const lu_column_name *name; // Of its first column.
} lu_set;

// How well the set of this column suits a role. Zero if it cannot play it.
typedef int lu_ranking(const lu_reader *reader, const lu_column_name *name);

static inline lu_column *lu_column_at(const lu_reader *reader, size_t place) {
  return &reader->table->layout.columns[place];
}

// Whether such columns say something about a quantity, rather than being it.
bool lu_is_statistic(const char *stem);

// The set with these axes whose first column is `first`, among the columns that have no role yet.
lu_set lu_gather_set(lu_reader *reader, size_t first, const char *axes);

// The best set with any of the lists of axes in `shapes`. A tie is refused if `what` names the
// role, and otherwise gives none.
lu_set lu_choose_set(lu_reader *reader, const char *const *shapes, lu_ranking *rank,
                     const char *what);

// Its first column's name, for a message.
const char *lu_label_of(lu_reader *reader, lu_set s);

void lu_assign_set(lu_reader *reader, lu_set s, lu_role role, size_t first_index);

// Each column is in `unit`, or in its own if it states one and `overrides` is false.
void lu_scale_set(lu_reader *reader, lu_set s, lu_column_unit unit, bool overrides);

// The spellings of a vector's axes, for lu_choose_set.
extern const char *const lu_vector_axes[];

#endif
