// Everything that the command says on standard error.
#include "cli/cli.h"

#include "base/clock.h"

#include <stdlib.h>
#include <unistd.h>

enum {
  BAR_WIDTH = 30
};

static bool bar_is_shown;
static double next_drawing;

static void erase_bar(void) {
  if (bar_is_shown) {
    fputs("\r\033[K", stderr);
    bar_is_shown = false;
  }
}

static void say(const char *format, va_list arguments) {
  erase_bar();
  fputs("lusine: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
}

void note(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  say(format, arguments);
  va_end(arguments);
}

void fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  say(format, arguments);
  va_end(arguments);
  exit(1);
}

void require(lu_status status) {
  if (status != LU_OK) {
    fail("%s", lu_error_message());
  }
}

void *allocate(size_t count, size_t size) {
  void *memory = calloc(count > 0 ? count : 1, size);
  if (!memory) {
    fail("out of memory");
  }
  return memory;
}

static bool draw_bar(void *label, double fraction) {
  if (fraction >= 1) {
    erase_bar();
  } else if (lu_now() >= next_drawing) {
    next_drawing = lu_now() + 0.1;
    fprintf(stderr, "\r%s [%-*.*s] %2d%%\033[K", (const char *)label, BAR_WIDTH,
            (int)(fraction * BAR_WIDTH), "##############################", (int)(fraction * 100));
    bar_is_shown = true;
  }
  return true;
}

lu_progress progress_bar(const char *label) {
  if (!isatty(STDERR_FILENO)) {
    return (lu_progress){0};
  }
  if (next_drawing == 0) {
    next_drawing = lu_now() + 0.5;
    atexit(erase_bar);
  }
  return (lu_progress){.report = draw_bar, .context = (void *)label};
}
