// Finding which piece of a curve holds a time, in a few steps however many pieces there are.
#ifndef LU_MOTION_SEARCH_H
#define LU_MOTION_SEARCH_H

#include <lusine/base.h>

// The last of the knots `first` to `last` that is not after the time, or else the first.
static inline size_t lu_bisect(const double *knots, size_t first, size_t last, double time) {
  for (size_t count = last - first + 1; count > 1; count -= count / 2) {
    first += time >= knots[first + count / 2] ? count / 2 : 0;
  }
  return first;
}

// The same among `count` knots that have no index. It is quickest if the answer is just past
// `hint`.
static inline size_t lu_find_knot(const double *knots, size_t count, double time, size_t hint) {
  if (time < knots[hint]) {
    return lu_bisect(knots, 0, hint, time);
  }
  size_t leap = 1;
  for (; leap < count - hint && time >= knots[hint + leap]; leap *= 2) {
    hint += leap;
  }
  return lu_bisect(knots, hint, (leap < count - hint ? hint + leap : count) - 1, time);
}

// The knots' span is cut into equal buckets, and a time in bucket b lies in one of the pieces
// first[b] to first[b + 1].
typedef struct lu_knot_index {
  const double *knots; // Borrowed. They increase, and there is one more than there are pieces.
  size_t piece_count;
  double buckets_per_second;
  uint32_t *first;
} lu_knot_index;

// The index may be freed even if this fails.
lu_status lu_index_knots(lu_knot_index *index, size_t piece_count, const double *knots);

void lu_knot_index_free(lu_knot_index *index);

// Gives each time the last piece that starts no later. Returns false as soon as it meets a time
// that is not within the knots.
bool lu_find_pieces(const lu_knot_index *index, size_t count, const double *times,
                    uint32_t *pieces);

#endif
