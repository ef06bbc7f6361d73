#include "runtime/toolchain.h"

#include "backend/backend.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#ifndef __linux__
extern char **environ;
#endif

enum {
  MAX_WORDS = 128
};

// After the user's own words, so that those cannot change a result.
static const char FLAGS[] =
    "-xc -std=gnu17 -w -fno-fast-math -fno-stack-protector -fPIC -shared -pipe";

static bool is_program(const char *path) {
  struct stat file;
  return stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, X_OK) == 0;
}

static const char *find_program(lu_arena *arena, const char *name) {
  if (strchr(name, '/')) {
    return is_program(name) ? name : NULL;
  }
  const char *search = getenv("PATH");
  char *folders = lu_format(arena, "%s", search ? search : "/usr/bin:/bin");
  for (const char *folder; (folder = strsep(&folders, ":"));) {
    const char *path = lu_format(arena, "%s/%s", folder[0] ? folder : ".", name);
    if (is_program(path)) {
      return path;
    }
  }
  return NULL;
}

static void add_words(lu_arena *arena, lu_toolchain *toolchain, const char *words) {
  char *rest = lu_format(arena, "%s", words);
  for (const char *word; (word = strsep(&rest, " \t"));) {
    if (word[0]) {
      LU_PUSH(arena, toolchain->words, toolchain->word_count, word);
    }
  }
}

// An upgrade changes a program's size or time. Any word may name one, as in "ccache gcc".
static void identify_program(lu_text *identity, const char *word) {
  const char *path = word[0] == '-' ? NULL : find_program(identity->arena, word);
  struct stat file;
  if (path && stat(path, &file) == 0) {
    lu_append(identity, "(%s %ju %jd %jd) ", path, (uintmax_t)file.st_ino, (intmax_t)file.st_size,
              (intmax_t)file.st_mtime);
  }
}

lu_toolchain lu_find_toolchain(lu_arena *arena, lu_isa_id isa) {
  lu_toolchain toolchain = {0};
  const char *chosen = getenv("CC");
  bool is_chosen = chosen && chosen[strspn(chosen, " \t")];
  if (is_chosen && is_program(chosen)) { // One path, though it may hold spaces.
    LU_PUSH(arena, toolchain.words, toolchain.word_count, lu_format(arena, "%s", chosen));
  } else {
    add_words(arena, &toolchain, is_chosen ? chosen : "cc");
  }
  toolchain.path = find_program(arena, toolchain.words[0]);
  if (!toolchain.path) {
    lu_raise(arena, LU_SYSTEM_ERROR,
             "a .trait program needs a C compiler, and '%s'%s was not found. Install GCC or Clang "
             "(Debian and Ubuntu: apt install gcc; Fedora: dnf install gcc; macOS: xcode-select "
             "--install), or set CC to one",
             toolchain.words[0], is_chosen ? ", which CC names," : "");
  }
  add_words(arena, &toolchain, FLAGS);
  for (const char *const *flag = lu_target_flags(isa); *flag; flag++) {
    add_words(arena, &toolchain, *flag);
  }
  if (toolchain.word_count > MAX_WORDS) {
    lu_raise(arena, LU_BAD_INPUT, "CC has too many words");
  }

  lu_text identity = lu_empty_text(arena);
  for (int i = 0; i < toolchain.word_count; i++) {
    lu_append(&identity, "%s ", toolchain.words[i]);
    identify_program(&identity, toolchain.words[i]);
  }
  toolchain.identity = identity.chars;
  return toolchain;
}

static int spawn(const char *path, const char **words, const char *log, pid_t *child) {
  posix_spawn_file_actions_t files;
  int error = posix_spawn_file_actions_init(&files);
  if (error) {
    return error;
  }
  error = posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (!error) {
    error = posix_spawn_file_actions_addopen(&files, STDERR_FILENO, log, O_WRONLY | O_CREAT, 0600);
  }
  if (!error) {
    error = posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
  }
  if (!error) {
    error = posix_spawn(child, path, &files, NULL, (char *const *)words, environ);
  }
  posix_spawn_file_actions_destroy(&files);
  return error;
}

static lu_status fail_with_log(const char *path, int outcome, const char *log) {
  char said[2048] = "";
  int file = open(log, O_RDONLY | O_CLOEXEC);
  ssize_t length = read(file, said, sizeof said - 1);
  close(file);
  return lu_fail(LU_SYSTEM_ERROR,
                 "the C compiler %s gave no code (%s %d). Install GCC or Clang with the C "
                 "library's headers, or set CC to one%s%s",
                 path, WIFSIGNALED(outcome) ? "signal" : "exit status",
                 WIFSIGNALED(outcome) ? WTERMSIG(outcome) : WEXITSTATUS(outcome),
                 length > 0 ? ". It said:\n" : "", said);
}

lu_status lu_run_toolchain(const lu_toolchain *toolchain, const char *source, const char *object,
                           const char *log) {
  const char *files[] = {"-o", object, source, "-lm", NULL};
  const char *words[MAX_WORDS + sizeof files / sizeof *files];
  memcpy(words, toolchain->words, (size_t)toolchain->word_count * sizeof *words);
  memcpy(words + toolchain->word_count, files, sizeof files);

  pid_t child = 0;
  int error = spawn(toolchain->path, words, log, &child);
  if (error) {
    return lu_fail(LU_SYSTEM_ERROR, "cannot start the C compiler %s: %s", toolchain->path,
                   strerror(error));
  }
  // A host that ignores SIGCHLD leaves no outcome to collect, and then the object decides.
  int outcome = 0;
  while (waitpid(child, &outcome, 0) < 0 && errno == EINTR) {
  }
  if (outcome != 0 || access(object, R_OK) != 0) {
    return fail_with_log(toolchain->path, outcome, log);
  }
  return LU_OK;
}
