#include "base/pages.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
  // Two huge pages, of which at least one is then whole.
  LARGE = 4 << 20
};

void *lu_resize_array(void *old, size_t count, size_t size) {
  size_t bytes = 0;
  char *array = __builtin_mul_overflow(count, size, &bytes) ? NULL : realloc(old, bytes);
#ifdef MADV_HUGEPAGE
  if (array && bytes >= LARGE) {
    size_t into_page = (uintptr_t)array % (size_t)sysconf(_SC_PAGESIZE);
    madvise(array - into_page, into_page + bytes, MADV_HUGEPAGE);
  }
#endif
  return array;
}
