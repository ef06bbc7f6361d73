// Random rotations. Each draw is a hash of its place, so any thread can make any item.
#include <lusine/rotation.h>

#include "base/pool.h"
#include "laws/kernels.h"
#include "rotation/rotation.h"

enum {
  SLICE = 256,  // Items made at once, which fit the first-level cache.
  GRAIN = 2048, // Items worth another thread's while.
};

// Number `index` of the SplitMix64 stream that starts at `state`. Source: Steele, Lea and Flood,
// Fast Splittable Pseudorandom Number Generators (OOPSLA 2014), with Vigna's fixed increment.
static uint64_t split_mix(uint64_t state, uint64_t index) {
  uint64_t z = state + (index + 1) * 0x9e3779b97f4a7c15U;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
  z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
  return z ^ (z >> 31);
}

// One of the two arrays is set.
typedef struct job {
  uint64_t seed;
  double *wide;
  float *narrow;
} job;

static void make_slice(uint64_t state, size_t begin, size_t count, double *quaternions) {
  double draws[3 * SLICE];
  for (size_t i = 0; i < 3 * count; i++) {
    draws[i] = (double)(int64_t)(split_mix(state, 3 * begin + i) >> 11) * 0x1p-53;
  }
  lu_operand operands[] = {lu_packed(LU_DOUBLE, draws, 3), lu_packed(LU_DOUBLE, quaternions, 4)};
  lu_apply_here(&lu_law_uniform_rotation, LU_DOUBLE, count, operands);
}

static void make_range(void *context, size_t begin, size_t end) {
  const job *work = context;
  // Hashing the seed keeps the streams of related seeds from overlapping.
  uint64_t state = split_mix(work->seed, 0);
  for (; begin < end; begin += SLICE) {
    size_t count = end - begin < SLICE ? end - begin : SLICE;
    if (work->wide) {
      make_slice(state, begin, count, work->wide + 4 * begin);
      continue;
    }
    double wide[4 * SLICE];
    make_slice(state, begin, count, wide);
    for (size_t i = 0; i < 4 * count; i++) {
      work->narrow[4 * begin + i] = (float)wide[i];
    }
  }
}

void lu_random(uint64_t seed, size_t count, double *quaternions) {
  lu_parallel_for(count, GRAIN, make_range, &(job){.seed = seed, .wide = quaternions});
}

void lu_random_f(uint64_t seed, size_t count, float *quaternions) {
  lu_parallel_for(count, GRAIN, make_range, &(job){.seed = seed, .narrow = quaternions});
}
