#include "runtime/sources.h"

#include "base/text.h"
#include "runtime/names.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

// Above the front end's own limit, so that it only stops a file without an end.
enum {
  MAX_FILE_SIZE = 32 << 20,
  FIRST_CAPACITY = 8192
};

const lu_source *lu_library_source(const char *path) {
  for (int i = 0; i < lu_library_source_count; i++) {
    if (strcmp(lu_library_sources[i].name, path) == 0) {
      return &lu_library_sources[i];
    }
  }
  return NULL;
}

typedef struct reading {
  lu_arena *arena;
  int file;
  lu_source *source;
} reading;

// By reads until the end rather than by size, since the file may be a pipe.
static void read_to_end(void *context) {
  const reading *job = context;
  lu_source *source = job->source;
  char *text = NULL;
  size_t capacity = 0;
  for (ssize_t got = 1; got != 0;) {
    if (source->length == capacity) {
      if (capacity >= MAX_FILE_SIZE) {
        lu_raise(job->arena, LU_COMPILE_ERROR, "%s: too large to be .trait text", source->name);
      }
      capacity = capacity ? 2 * capacity : FIRST_CAPACITY;
      text = memcpy(LU_NEW(job->arena, char, capacity), source->text, source->length);
      source->text = text;
    }
    got = read(job->file, text + source->length, capacity - source->length);
    if (got < 0 && errno != EINTR) {
      lu_raise(job->arena, LU_SYSTEM_ERROR, "cannot read %s: %s", source->name, strerror(errno));
    }
    source->length += got > 0 ? (size_t)got : 0;
  }
}

static _Noreturn void refuse_path(lu_arena *arena, const char *path, int error) {
  lu_choices laws = {.written = path};
  for (int i = 0; i < lu_library_source_count; i++) {
    lu_add_choice(&laws, lu_library_sources[i].name);
  }
  if (error == ENOENT && laws.nearest) {
    lu_raise(arena, LU_SYSTEM_ERROR, "cannot open %s: %s; did you mean the library's %s?", path,
             strerror(error), laws.nearest);
  }
  lu_raise(arena, LU_SYSTEM_ERROR, "cannot open %s: %s", path, strerror(error));
}

const lu_source *lu_find_source(lu_arena *arena, const char *path) {
  const lu_source *law = lu_library_source(path);
  if (law) {
    return law;
  }
  lu_source *source = LU_NEW(arena, lu_source, 1);
  *source = (lu_source){lu_format(arena, "%s", path), "", 0};
  reading job = {arena, open(path, O_RDONLY | O_CLOEXEC), source};
  if (job.file < 0) {
    refuse_path(arena, path, errno);
  }
  lu_status status = lu_protect(arena, read_to_end, &job);
  close(job.file);
  if (status != LU_OK) {
    lu_raise(arena, status, "%s", lu_error_message());
  }
  return source;
}

static bool is_repeated(const char *const *paths, size_t index) {
  for (size_t i = 0; i < index; i++) {
    if (strcmp(paths[i], paths[index]) == 0) {
      return true;
    }
  }
  return false;
}

lu_module *lu_compile_files(lu_arena *arena, const char *const *paths, size_t path_count,
                            const char *text) {
  lu_source *sources = LU_NEW(arena, lu_source, path_count + 1);
  int count = 0;
  for (size_t i = 0; i < path_count; i++) {
    if (!lu_library_source(paths[i]) && !is_repeated(paths, i)) {
      sources[count++] = *lu_find_source(arena, paths[i]);
    }
  }
  if (text) {
    size_t length = strlen(text);
    sources[count++] = (lu_source){"<program>", lu_arena_copy(arena, text, length + 1, 1), length};
  }
  return lu_compile(arena, lu_library_sources, lu_library_source_count, sources, count);
}
