// Fails each allocation of the whole API in turn. The linker sends the library's calls here.
#include "tour.h"

#include <pthread.h>

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *old, size_t size);
void *__real_aligned_alloc(size_t alignment, size_t size);
void __real_free(void *block);

enum {
  MOST_LIVE = 1024
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Atomic long allocations_left = -1;
static _Atomic bool stays_failed;

// Blocks are listed, not counted, since the library also frees some that libc made for it.
static void *live[MOST_LIVE];
static int live_count;

static bool may_allocate(void) {
  long left = allocations_left--;
  return stays_failed ? left > 0 : left != 0;
}

static void *remember(void *block) {
  pthread_mutex_lock(&mutex);
  if (block) {
    CHECK(live_count < MOST_LIVE);
    live[live_count++] = block;
  }
  pthread_mutex_unlock(&mutex);
  return block;
}

static void forget(const void *block) {
  pthread_mutex_lock(&mutex);
  for (int i = 0; i < live_count; i++) {
    if (live[i] == block) {
      live[i] = live[--live_count];
      break;
    }
  }
  pthread_mutex_unlock(&mutex);
}

void *__wrap_malloc(size_t size) {
  return may_allocate() ? remember(__real_malloc(size)) : NULL;
}

void *__wrap_calloc(size_t count, size_t size) {
  return may_allocate() ? remember(__real_calloc(count, size)) : NULL;
}

void *__wrap_aligned_alloc(size_t alignment, size_t size) {
  return may_allocate() ? remember(__real_aligned_alloc(alignment, size)) : NULL;
}

void *__wrap_realloc(void *old, size_t size) {
  if (!may_allocate()) {
    return NULL;
  }
  forget(old);
  return remember(__real_realloc(old, size));
}

void __wrap_free(void *block) {
  forget(block);
  __real_free(block);
}

// A leg either reports that memory ran out, or gets by without and gives its usual results.
static void fail_each_allocation(const struct leg *leg, bool for_good) {
  hash = 0;
  CHECK_OK(leg->walk());
  uint64_t usual = hash;

  bool has_failed = true;
  for (long allowed = 0; has_failed; allowed++) {
    hash = 0;
    stays_failed = for_good;
    allocations_left = allowed;
    lu_status status = leg->walk();
    has_failed = allocations_left < 0;
    stays_failed = false;
    allocations_left = -1;

    bool is_reported = status == LU_NO_MEMORY && strstr(lu_error_message(), "memory");
    bool is_right = status == LU_OK ? hash == usual : has_failed && is_reported;
    if (!is_right || live_count > 0) {
      fprintf(stderr, "%s, after %ld allocations: status %d, %d leaks\n", leg->name, allowed,
              status, live_count);
    }
    CHECK(is_right && live_count == 0);
    if (!has_failed && !for_good) {
      printf("%s: %ld allocations\n", leg->name, allowed);
    }
  }
}

int main(void) {
  make_inputs();
  lu_set_threads(2);
  for (int i = 0; i < LEG_COUNT; i++) {
    fail_each_allocation(&LEGS[i], false);
    fail_each_allocation(&LEGS[i], true);
  }
  return 0;
}
