// An entry is a shared object followed by its whole key and a checksum. The key is the compiler's
// identity and the emitted C, which reflects the user's text, the library and Lusine itself. Since
// it is compared in full, no entry can be stale.
//
// Entries appear by rename, and what is loaded is always a private copy that has been checked. So
// nothing that happens to the cache can harm a running program.
#include "runtime/cache.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
  DAY = 24 * 60 * 60,
  ENTRY_LIFE = 30 * DAY,
  MAX_ENTRY_SIZE = 64 << 20, // Far above what the limit on emitted C allows.
};

static const uint64_t HASH_SEED = 0xcbf29ce484222325;
static const char *const WORK_FILES[] = {"program.c", "program.so", "log"};

typedef struct path {
  char chars[PATH_MAX];
} path;

typedef struct bytes {
  char *data;
  size_t size;
} bytes;

typedef struct job {
  const lu_toolchain *toolchain;
  const char *source;
  path cache; // Empty if there is none.
  path entry;
  path work; // A new folder that only this job uses.
} job;

// Empty if the folder is or the path is too long, which every system call then refuses.
static path join(const char *folder, const char *name) {
  path joined;
  if (!folder[0] || snprintf(joined.chars, PATH_MAX, "%s/%s", folder, name) >= PATH_MAX) {
    joined.chars[0] = '\0';
  }
  return joined;
}

// FNV-1a.
static uint64_t add_to_hash(uint64_t hash, const char *data, size_t size) {
  for (size_t i = 0; i < size; i++) {
    hash = (hash ^ (unsigned char)data[i]) * 0x100000001b3;
  }
  return hash;
}

static bool is_only_ours(const struct stat *file) {
  return file->st_uid == geteuid() && !(file->st_mode & (S_IWGRP | S_IWOTH));
}

// No data if the file is missing, or if another user could have written it.
static bytes read_own_file(const char *name) {
  bytes content = {0};
  int file = open(name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) {
    return content;
  }
  struct stat status;
  if (fstat(file, &status) == 0 && is_only_ours(&status) && status.st_size <= MAX_ENTRY_SIZE) {
    content = (bytes){malloc((size_t)status.st_size + 1), (size_t)status.st_size};
  }
  if (content.data && read(file, content.data, content.size) != (ssize_t)content.size) {
    free(content.data);
    content.data = NULL;
  }
  close(file);
  return content;
}

static bool write_new_file(const char *name, const bytes *parts, int count) {
  int file = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file < 0) {
    return false;
  }
  bool is_whole = true;
  for (int i = 0; i < count && is_whole; i++) {
    errno = ENOSPC; // What a short write means.
    is_whole = write(file, parts[i].data, parts[i].size) == (ssize_t)parts[i].size;
  }
  return close(file) == 0 && is_whole;
}

static bytes text_bytes(const char *text) {
  return (bytes){(char *)text, strlen(text)};
}

static const char *setting(const char *name) {
  const char *value = getenv(name);
  return value ? value : "";
}

static path cache_folder(void) {
  path folder = join(setting("LUSINE_CACHE"), "");
  if (!folder.chars[0]) {
    folder = join(setting("XDG_CACHE_HOME"), "lusine/");
  }
  if (!folder.chars[0]) {
    folder = join(setting("HOME"), ".cache/lusine/");
  }
  if (folder.chars[0] && access(folder.chars, F_OK) != 0) {
    for (char *slash = folder.chars; (slash = strchr(slash + 1, '/'));) {
      *slash = '\0';
      mkdir(folder.chars, 0700);
      *slash = '/';
    }
  }
  path absolute;
  return realpath(folder.chars, absolute.chars) ? absolute : (path){""};
}

static void remove_work(const char *folder) {
  for (size_t i = 0; i < sizeof WORK_FILES / sizeof *WORK_FILES; i++) {
    unlink(join(folder, WORK_FILES[i]).chars);
  }
  rmdir(folder);
}

static bool is_named(const struct dirent *item, const char *pattern) {
  return fnmatch(pattern, item->d_name, 0) == 0;
}

// Removes old entries, and what was left by processes that were killed while they compiled.
static void sweep(const char *cache) {
  DIR *folder = opendir(cache);
  if (!folder) {
    return;
  }
  for (const struct dirent *item; (item = readdir(folder));) {
    bool is_entry = is_named(item, "lusine-????????????????.so");
    bool is_work = is_named(item, "lusine-work-??????");
    struct stat file;
    if (!(is_entry || is_work || is_named(item, "lusine-draft-??????")) ||
        fstatat(dirfd(folder), item->d_name, &file, AT_SYMLINK_NOFOLLOW) != 0 ||
        !is_only_ours(&file) ||
        difftime(time(NULL), file.st_mtime) < (is_entry ? ENTRY_LIFE : DAY)) {
      continue;
    }
    path name = join(cache, item->d_name);
    if (is_work) {
      remove_work(name.chars);
    } else {
      unlink(name.chars);
    }
  }
  closedir(folder);
}

// Writes the entry's object to `object`, if the entry is there, whole, and made from this key.
static bool recall(const job *j, const char *object) {
  bytes entry = read_own_file(j->entry.chars);
  bytes identity = text_bytes(j->toolchain->identity);
  bytes source = text_bytes(j->source);
  size_t trailer_size = identity.size + source.size + sizeof(uint64_t);
  bool is_recalled = false;
  if (entry.data && entry.size > trailer_size) {
    bytes code = {entry.data, entry.size - trailer_size};
    const char *trailer = code.data + code.size;
    uint64_t checksum = add_to_hash(HASH_SEED, code.data, code.size);
    is_recalled = memcmp(trailer, identity.data, identity.size) == 0 &&
                  memcmp(trailer + identity.size, source.data, source.size) == 0 &&
                  memcmp(trailer + identity.size + source.size, &checksum, sizeof checksum) == 0 &&
                  write_new_file(object, &code, 1);
  }
  free(entry.data);
  return is_recalled;
}

static void remember(const job *j, const char *object) {
  chmod(object, 0600);
  bytes code = read_own_file(object);
  if (!code.data) {
    return;
  }
  uint64_t checksum = add_to_hash(HASH_SEED, code.data, code.size);
  bytes parts[] = {code,
                   text_bytes(j->toolchain->identity),
                   text_bytes(j->source),
                   {(char *)&checksum, sizeof checksum}};
  // Beside the entry, since the work may be on another file system.
  char name[] = "lusine-draft-XXXXXX";
  memcpy(strrchr(name, '-'), strrchr(j->work.chars, '-'), sizeof "-XXXXXX");
  path draft = join(j->cache.chars, name);
  if (!write_new_file(draft.chars, parts, sizeof parts / sizeof *parts) ||
      rename(draft.chars, j->entry.chars) != 0) {
    unlink(draft.chars);
  }
  free(code.data);
  sweep(j->cache.chars);
}

static lu_status recall_or_build(const job *j, void **handle) {
  path object = join(j->work.chars, "program.so");
  if (recall(j, object.chars) && (*handle = dlopen(object.chars, RTLD_NOW | RTLD_LOCAL))) {
    return LU_OK;
  }
  unlink(object.chars);
  path source = join(j->work.chars, "program.c");
  bytes text = text_bytes(j->source);
  if (!write_new_file(source.chars, &text, 1)) {
    return lu_fail(LU_SYSTEM_ERROR, "cannot write %s: %s", source.chars, strerror(errno));
  }
  LU_TRY(
      lu_run_toolchain(j->toolchain, source.chars, object.chars, join(j->work.chars, "log").chars));
  *handle = dlopen(object.chars, RTLD_NOW | RTLD_LOCAL);
  if (!*handle) {
    return lu_fail(LU_SYSTEM_ERROR,
                   "cannot load what the C compiler %s made: %s. CC must compile for this machine, "
                   "and LUSINE_CACHE must be on a file system that allows execution",
                   j->toolchain->path, dlerror());
  }
  remember(j, object.chars);
  return LU_OK;
}

static bool make_work_folder(job *j, const char *parent) {
  j->work = join(parent, "lusine-work-XXXXXX");
  return mkdtemp(j->work.chars) != NULL;
}

// Another user who may write to a folder that is not sticky could replace our work in it.
static bool is_safe_folder(const char *name) {
  struct stat folder;
  return stat(name, &folder) == 0 && folder.st_uid == geteuid() &&
         (is_only_ours(&folder) || (folder.st_mode & S_ISVTX));
}

lu_status lu_load_code(const lu_toolchain *toolchain, const char *source, void **handle) {
  job j = {.toolchain = toolchain, .source = source, .cache = cache_folder()};
  uint64_t hash = add_to_hash(HASH_SEED, toolchain->identity, strlen(toolchain->identity));
  hash = add_to_hash(hash, source, strlen(source));
  char name[32];
  snprintf(name, sizeof name, "lusine-%016" PRIx64 ".so", hash);
  j.entry = join(j.cache.chars, name);

  const char *temporary = setting("TMPDIR")[0] == '/' ? setting("TMPDIR") : "/tmp";
  if (!(is_safe_folder(j.cache.chars) && make_work_folder(&j, j.cache.chars)) &&
      !make_work_folder(&j, temporary)) {
    return lu_fail(LU_SYSTEM_ERROR,
                   "cannot compile in the cache or in %s: %s. Set LUSINE_CACHE to a folder of your "
                   "own that you can write to",
                   temporary, strerror(errno));
  }
  lu_status status = recall_or_build(&j, handle);
  remove_work(j.work.chars);
  return status;
}
