// Output that takes its file's place only after success. Until then it is a draft beside it.
#include "cli/cli.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  // `emit` writes a source file and its header.
  MAX_OUTPUTS = 2
};

typedef struct output {
  FILE *stream;
  const char *name;
  char target[PATH_MAX];
  char draft[PATH_MAX]; // Empty if the stream goes straight to its place.
} output;

static output outputs[MAX_OUTPUTS];
static int output_count;

static void remove_drafts(void) {
  for (int i = 0; i < MAX_OUTPUTS; i++) {
    if (outputs[i].draft[0]) {
      unlink(outputs[i].draft);
    }
  }
}

static void end_by_signal(int number) {
  remove_drafts();
  signal(number, SIG_DFL);
  raise(number);
}

static void remove_drafts_at_any_end(void) {
  atexit(remove_drafts);
  static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
  for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
    if (signal(endings[i], end_by_signal) == SIG_IGN) {
      signal(endings[i], SIG_IGN);
    }
  }
}

static _Noreturn void fail_to_write(const output *out) {
  if (errno == EPIPE) {
    // The reader has all that it wants.
    exit(0);
  }
  fail("cannot write %s: %s", out->name, strerror(errno));
}

static mode_t mode_of_new_files(void) {
  mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

static FILE *open_draft(output *out, const struct stat *old) {
  // A link stays, and the file behind it is replaced.
  if (old && (access(out->name, W_OK) != 0 || !realpath(out->name, out->target))) {
    return NULL;
  }
  if (strlen(old ? out->target : out->name) + sizeof ".lusine-XXXXXX" > PATH_MAX) {
    errno = ENAMETOOLONG;
    return NULL;
  }
  if (!old) {
    snprintf(out->target, PATH_MAX, "%s", out->name);
  }

  const char *slash = strrchr(out->target, '/');
  int folder_length = slash ? (int)(slash + 1 - out->target) : 0;
  remove_drafts_at_any_end();
  snprintf(out->draft, PATH_MAX, "%.*s.lusine-XXXXXX", folder_length, out->target);
  int descriptor = mkstemp(out->draft);
  if (descriptor < 0) {
    out->draft[0] = '\0';
    return NULL;
  }
  // Some file systems have no modes, and their files are no worse for that.
  fchmod(descriptor, old ? old->st_mode & 0777 : mode_of_new_files());
  return fdopen(descriptor, "w");
}

FILE *open_output(const char *path) {
  output *out = &outputs[output_count++];
  if (!path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0) {
    out->name = "to standard output";
    out->stream = stdout;
    return stdout;
  }

  out->name = path;
  struct stat old;
  if (stat(path, &old) != 0) {
    out->stream = open_draft(out, NULL);
  } else if (S_ISREG(old.st_mode)) {
    out->stream = open_draft(out, &old);
  } else {
    out->stream = fopen(path, "w");
  }
  if (!out->stream) {
    fail_to_write(out);
  }
  return out->stream;
}

void check_output(FILE *stream) {
  for (int i = 0; i < output_count; i++) {
    if (outputs[i].stream == stream && ferror(stream)) {
      fail_to_write(&outputs[i]);
    }
  }
}

void finish_outputs(void) {
  for (int i = 0; i < output_count; i++) {
    check_output(outputs[i].stream);
    if (fclose(outputs[i].stream) != 0) {
      fail_to_write(&outputs[i]);
    }
    outputs[i].stream = NULL;
  }
  for (int i = 0; i < output_count; i++) {
    if (outputs[i].draft[0] && rename(outputs[i].draft, outputs[i].target) != 0) {
      fail_to_write(&outputs[i]);
    }
    outputs[i].draft[0] = '\0';
  }
}
