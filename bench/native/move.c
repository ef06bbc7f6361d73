// The limit: reading and writing the bytes of a job, with no arithmetic worth the name.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint32_t wide __attribute__((vector_size(32), aligned(4), may_alias));

// Few enough items that reading and writing overlap, and whole pairs of vectors at any item size.
enum {
  BLOCK = 16,
  THREADED_FROM = 65536
};

static inline void move_block(const wide *from, size_t read, wide *to, size_t written,
                              bool in_place) {
  wide even = {0};
  wide odd = {0};
  for (size_t i = 0; i < read; i += 2) {
    even ^= from[i];
    odd ^= from[i + 1];
  }
  if (written == 0) {
    volatile wide seen = even ^ odd; // Or the reading would be dropped.
    (void)seen;
  }
  for (size_t i = 0; i < written; i += 2) {
    if (in_place) {
      to[i] ^= even;
      to[i + 1] ^= odd;
    } else {
      to[i] = even;
      to[i + 1] = odd;
    }
  }
}

// `read` and `written` are the bytes of one item.
void move(const wide *from, wide *to, size_t count, size_t read, size_t written, size_t in_place) {
  size_t reads = read * BLOCK / sizeof(wide);
  size_t writes = written * BLOCK / sizeof(wide);
  if (count < THREADED_FROM) {
    for (size_t block = 0; block < count / BLOCK; block++) {
      move_block(from + block * reads, reads, to + block * writes, writes, in_place);
    }
    return;
  }
#pragma omp parallel for
  for (size_t block = 0; block < count / BLOCK; block++) {
    move_block(from + block * reads, reads, to + block * writes, writes, in_place);
  }
}

// The limit for one item is the call itself.
void nothing(void) {
}
