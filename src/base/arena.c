#include "base/arena.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

// Below the size at which malloc maps fresh pages, so that short compilations reuse memory.
enum {
  BLOCK_SIZE = 64 * 1024
};

struct lu_arena_block {
  struct lu_arena_block *previous;
  max_align_t bytes[];
};

static lu_status run_until_raised(lu_arena *arena, void (*work)(void *), void *context) {
  jmp_buf escape;
  arena->escape = &escape;
  int raised = setjmp(escape);
  if (raised == 0) {
    work(context);
  }
  return (lu_status)raised;
}

lu_status lu_protect(lu_arena *arena, void (*work)(void *context), void *context) {
  // The host's locale must not put a decimal comma into the numbers that we read and write.
  locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  if (!plain) {
    return lu_out_of_memory();
  }
  locale_t host = uselocale(plain);
  jmp_buf *outer = arena->escape;
  lu_status status = run_until_raised(arena, work, context);
  arena->escape = outer;
  uselocale(host);
  freelocale(plain);
  return status;
}

void lu_raise(lu_arena *arena, lu_status status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  lu_vfail(status, format, arguments);
  va_end(arguments);
  longjmp(*arena->escape, (int)status);
}

static char *add_block(lu_arena *arena, size_t size) {
  struct lu_arena_block *block = calloc(1, sizeof *block + size);
  if (!block) {
    longjmp(*arena->escape, (int)lu_out_of_memory());
  }
  block->previous = arena->blocks;
  arena->blocks = block;
  return (char *)block->bytes;
}

void *lu_arena_allocate(lu_arena *arena, size_t count, size_t size) {
  size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2) {
    longjmp(*arena->escape, (int)lu_out_of_memory());
  }
  size_t alignment = _Alignof(max_align_t);
  bytes = (bytes + alignment - 1) / alignment * alignment;
  if (bytes > BLOCK_SIZE / 4) {
    return add_block(arena, bytes);
  }
  if (bytes >= arena->left) {
    arena->next = add_block(arena, BLOCK_SIZE);
    arena->left = BLOCK_SIZE;
  }
  char *memory = arena->next;
  arena->next += bytes;
  arena->left -= bytes;
  return memory;
}

void *lu_arena_copy(lu_arena *arena, const void *items, size_t count, size_t size) {
  void *copy = lu_arena_allocate(arena, count, size);
  return count ? memcpy(copy, items, count * size) : copy;
}

void *lu_arena_grow(lu_arena *arena, void *items, size_t count, size_t size) {
  // The capacity is the count rounded up to a power of two, so it need not be stored.
  bool is_full = (count & (count - 1)) == 0;
  if (!is_full) {
    return items;
  }
  void *larger = lu_arena_allocate(arena, count ? 2 * count : 1, size);
  return count ? memcpy(larger, items, count * size) : larger;
}

void lu_arena_free(lu_arena *arena) {
  while (arena->blocks) {
    struct lu_arena_block *block = arena->blocks;
    arena->blocks = block->previous;
    free(block);
  }
  arena->next = NULL;
  arena->left = 0;
}
