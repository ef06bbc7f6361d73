// Memory for long arrays.
#ifndef LU_BASE_PAGES_H
#define LU_BASE_PAGES_H

#include <stddef.h>

// realloc, for an array that is about to be filled. A large one gets huge pages where the system
// has them, since taking small ones costs more than filling them. It is given back by `free`.
void *lu_resize_array(void *old, size_t count, size_t size);

static inline void *lu_new_array(size_t count, size_t size) {
  return lu_resize_array(NULL, count, size);
}

#endif
