// Collecting errors, showing where they are, and carrying on after them.
#include "compiler/front.h"

#include <stdlib.h>

// How many bytes of a long line are shown on each side of the caret.
enum {
  CONTEXT_WIDTH = 100
};

static bool continues_character(char byte) {
  return ((unsigned char)byte & 0xc0) == 0x80;
}

static bool ends_line(char byte) {
  return byte == '\n' || byte == '\r';
}

static void append_excerpt(lu_text *out, const lu_source *source, int line_start, int offset) {
  const char *text = source->text;
  int length = (int)source->length;
  int start = offset - line_start > CONTEXT_WIDTH ? offset - CONTEXT_WIDTH : line_start;
  while (start < offset && continues_character(text[start])) {
    start++;
  }
  int end = offset;
  while (end < length && !ends_line(text[end]) && end < offset + CONTEXT_WIDTH) {
    end++;
  }
  while (end > offset && end < length && continues_character(text[end])) {
    end--;
  }
  bool is_cut = end < length && !ends_line(text[end]);

  lu_append(out, "\n  %s", start > line_start ? "..." : "");
  for (int i = start; i < end; i++) {
    bool is_control = ((unsigned char)text[i] < ' ' && text[i] != '\t') || text[i] == '\x7f';
    lu_append(out, "%c", is_control ? '?' : text[i]);
  }
  lu_append(out, "%s\n  %s", is_cut ? "..." : "", start > line_start ? "   " : "");
  for (int i = start; i < offset; i++) {
    if (!continues_character(text[i])) {
      lu_append(out, "%c", text[i] == '\t' ? '\t' : ' ');
    }
  }
  lu_append(out, "^");
}

static void append_message(lu_text *out, lu_place place, const char *severity, const char *format,
                           va_list arguments) {
  const char *text = place.source->text;
  int line = 1;
  int column = 1;
  int line_start = lu_text_start(place.source).offset;
  for (int i = line_start; i < place.offset; i++) {
    if (text[i] == '\n' || (text[i] == '\r' && !lu_has_at(place.source, i, "\r\n"))) {
      line++;
      column = 1;
      line_start = i + 1;
    } else if (!continues_character(text[i])) {
      column++;
    }
  }
  lu_append(out, "%s:%d:%d: %s: ", place.source->name, line, column, severity);
  lu_vappend(out, format, arguments);
  append_excerpt(out, place.source, line_start, place.offset);
}

static int by_place(const void *left, const void *right) {
  const lu_diagnostic *a = left;
  const lu_diagnostic *b = right;
  if (a->place.source != b->place.source) {
    return (uintptr_t)a->place.source < (uintptr_t)b->place.source ? -1 : 1;
  }
  return a->place.offset - b->place.offset;
}

static _Noreturn void raise_errors(lu_compiler *compiler, const char *ending) {
  lu_text all = lu_empty_text(compiler->arena);
  if (compiler->error_count > 1) {
    qsort(compiler->errors, (size_t)compiler->error_count, sizeof(lu_diagnostic), by_place);
  }
  for (int i = 0; i < compiler->error_count; i++) {
    lu_append(&all, "%s%s", i ? "\n" : "", compiler->errors[i].text.chars);
  }
  lu_raise(compiler->arena, LU_COMPILE_ERROR, "%s%s", all.chars, ending);
}

static void report(lu_compiler *compiler, lu_place place, const char *format, va_list arguments) {
  if (compiler->error_count == LU_MAX_ERRORS) {
    raise_errors(compiler, "\nthere are more errors; mend these first");
  }
  lu_diagnostic error = {place, lu_empty_text(compiler->arena)};
  append_message(&error.text, place, "error", format, arguments);
  LU_PUSH(compiler->arena, compiler->errors, compiler->error_count, error);
}

void lu_report(lu_compiler *compiler, lu_place place, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  report(compiler, place, format, arguments);
  va_end(arguments);
}

void lu_note(lu_compiler *compiler, lu_place place, const char *format, ...) {
  lu_text *latest = &compiler->errors[compiler->error_count - 1].text;
  lu_append(latest, "\n");
  va_list arguments;
  va_start(arguments, format);
  append_message(latest, place, "note", format, arguments);
  va_end(arguments);
}

void lu_abandon(lu_compiler *compiler) {
  if (compiler->recovery) {
    longjmp(*compiler->recovery, 1);
  }
  raise_errors(compiler, "");
}

void lu_error(lu_compiler *compiler, lu_place place, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  report(compiler, place, format, arguments);
  va_end(arguments);
  lu_abandon(compiler);
}

static bool run_until_abandoned(lu_compiler *compiler, void (*work)(void *), void *context) {
  jmp_buf recovery;
  compiler->recovery = &recovery;
  if (setjmp(recovery)) {
    return false;
  }
  work(context);
  return true;
}

bool lu_attempt(lu_compiler *compiler, void (*work)(void *context), void *context) {
  jmp_buf *outer = compiler->recovery;
  int depth = compiler->depth;
  bool finished = run_until_abandoned(compiler, work, context);
  compiler->recovery = outer;
  compiler->depth = depth;
  return finished;
}

void lu_stop_on_errors(lu_compiler *compiler) {
  if (compiler->error_count) {
    raise_errors(compiler, "");
  }
}

void lu_enter(lu_compiler *compiler, lu_place place) {
  compiler->here = place;
  if (++compiler->depth > LU_MAX_DEPTH) {
    lu_report(compiler, place,
              "operators, blocks and calls are nested more than %d deep, which is the limit",
              LU_MAX_DEPTH);
    raise_errors(compiler, "");
  }
  lu_spend(compiler, 1);
}

void lu_leave(lu_compiler *compiler) {
  compiler->depth--;
}

void lu_spend(lu_compiler *compiler, int work) {
  compiler->work += work;
  if (compiler->work > LU_MAX_WORK) {
    lu_report(compiler, compiler->here,
              "too large: compiling it takes more than the limit of %d steps", LU_MAX_WORK);
    raise_errors(compiler, "");
  }
}
