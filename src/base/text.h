// Text built up in an arena.
#ifndef LU_BASE_TEXT_H
#define LU_BASE_TEXT_H

#include "base/arena.h"

typedef struct lu_text {
  lu_arena *arena;
  char *chars; // Always terminated.
  size_t length;
  size_t capacity;
} lu_text;

lu_text lu_empty_text(lu_arena *arena);

void lu_append(lu_text *text, const char *format, ...) LU_PRINTF(2);
void lu_vappend(lu_text *text, const char *format, va_list arguments);

char *lu_format(lu_arena *arena, const char *format, ...) LU_PRINTF(2);

#endif
