#include "motion/search.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

enum {
  BUCKETS_PER_PIECE = 2, // So that few buckets hold more than one knot.
  GROUP = 8,
};

typedef double double_pair __attribute__((vector_size(16)));
typedef int64_t truth_pair __attribute__((vector_size(16)));

static size_t bucket_of(const lu_knot_index *index, double time) {
  return (size_t)(int64_t)((time - index->knots[0]) * index->buckets_per_second);
}

lu_status lu_index_knots(lu_knot_index *index, size_t piece_count, const double *knots) {
  double span = knots[piece_count] - knots[0];
  *index =
      (lu_knot_index){knots, piece_count, BUCKETS_PER_PIECE * (double)piece_count / span, NULL};
  size_t size = bucket_of(index, knots[piece_count]) + 2;
  uint32_t *first = calloc(size, sizeof *first);
  if (!first) {
    return lu_out_of_memory();
  }

  // A bucket's first piece is the last that starts in any bucket before it.
  for (size_t piece = 1; piece < piece_count; piece++) {
    first[bucket_of(index, knots[piece]) + 1] = piece;
  }
  uint32_t latest = 0;
  for (size_t bucket = 0; bucket < size; bucket++) {
    latest = first[bucket] > latest ? first[bucket] : latest;
    first[bucket] = latest;
  }
  index->first = first;
  return LU_OK;
}

void lu_knot_index_free(lu_knot_index *index) {
  free(index->first);
}

static inline bool find_piece(const lu_knot_index *index, double time, uint32_t *found) {
  const double *knots = index->knots;
  if (!(time >= knots[0] && time < knots[index->piece_count])) {
    *found = index->piece_count - 1;
    return time == knots[index->piece_count];
  }
  const uint32_t *first = index->first + bucket_of(index, time);
  uint32_t piece = first[0] + (time >= knots[first[0] + 1]);
  *found = __builtin_expect(time < knots[piece + 1], true)
               ? piece
               : lu_bisect(knots, piece, first[1], time);
  return true;
}

static inline bool group_is_within(const double *span, const double *times) {
  truth_pair all = {-1, -1};
  for (int i = 0; i < GROUP; i += 2) {
    double_pair pair;
    memcpy(&pair, times + i, sizeof pair);
    all &= (truth_pair)(pair >= span[0]) & (truth_pair)(pair < span[1]);
  }
  return all[0] & all[1];
}

bool lu_find_pieces(const lu_knot_index *index, size_t count, const double *times,
                    uint32_t *restrict pieces) {
  // Sorted times mostly stay in the piece of the time before, a whole group at once.
  uint32_t piece = 0;
  size_t done = 0;
  while (done < count) {
    if (count - done >= GROUP && group_is_within(index->knots + piece, times + done)) {
      for (size_t i = 0; i < GROUP; i++) {
        pieces[done + i] = piece;
      }
      done += GROUP;
      continue;
    }
    for (size_t end = count - done < GROUP ? count : done + GROUP; done < end; done++) {
      if (!find_piece(index, times[done], &piece)) {
        return false;
      }
      pieces[done] = piece;
    }
  }
  return true;
}
