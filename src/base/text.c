#include "base/text.h"

#include <stdio.h>
#include <string.h>

enum {
  FIRST_CAPACITY = 32
};

lu_text lu_empty_text(lu_arena *arena) {
  return (lu_text){arena, LU_NEW(arena, char, FIRST_CAPACITY), 0, FIRST_CAPACITY};
}

void lu_vappend(lu_text *text, const char *format, va_list arguments) {
  size_t room = text->capacity - text->length;
  va_list first_try;
  va_copy(first_try, arguments);
  size_t added = (size_t)vsnprintf(text->chars + text->length, room, format, first_try);
  va_end(first_try);
  if (added >= room) {
    text->capacity = 2 * text->capacity + added;
    text->chars = memcpy(LU_NEW(text->arena, char, text->capacity), text->chars, text->length);
    vsnprintf(text->chars + text->length, added + 1, format, arguments);
  }
  text->length += added;
}

void lu_append(lu_text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  lu_vappend(text, format, arguments);
  va_end(arguments);
}

char *lu_format(lu_arena *arena, const char *format, ...) {
  lu_text text = lu_empty_text(arena);
  va_list arguments;
  va_start(arguments, format);
  lu_vappend(&text, format, arguments);
  va_end(arguments);
  return text.chars;
}
