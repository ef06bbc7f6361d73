// Memory that is freed all at once, for work in which a failure unwinds to one protected call.
#ifndef LU_BASE_ARENA_H
#define LU_BASE_ARENA_H

#include "base/error.h"

#include <setjmp.h>

// A zeroed arena is empty and ready.
typedef struct lu_arena {
  struct lu_arena_block *blocks;
  char *next;
  size_t left;
  jmp_buf *escape;
} lu_arena;

// Runs `work` in the C locale. Returns LU_OK, or the status that was raised inside it. Everything
// below, apart from lu_arena_free, may only be called under this protection.
lu_status lu_protect(lu_arena *arena, void (*work)(void *context), void *context);

// Unwinds to the innermost lu_protect.
_Noreturn void lu_raise(lu_arena *arena, lu_status status, const char *format, ...) LU_PRINTF(3);

// Zeroed memory. Raises LU_NO_MEMORY rather than returning NULL.
void *lu_arena_allocate(lu_arena *arena, size_t count, size_t size);
#define LU_NEW(arena, type, count) ((type *)lu_arena_allocate(arena, count, sizeof(type)))

void *lu_arena_copy(lu_arena *arena, const void *items, size_t count, size_t size);

// Makes room for one more item in an array that has only ever grown by this function.
void *lu_arena_grow(lu_arena *arena, void *items, size_t count, size_t size);

// Appends to the array `items` of `count` elements, both lvalues. The array may move.
#define LU_PUSH(arena, items, count, item)                                                         \
  do {                                                                                             \
    __typeof__(*(items)) pushed = (item);                                                          \
    (items) = lu_arena_grow(arena, items, count, sizeof(__typeof__(pushed)));                      \
    (items)[(count)++] = pushed;                                                                   \
  } while (0)

void lu_arena_free(lu_arena *arena);

#endif
