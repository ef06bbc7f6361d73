#include "base/pool.h"
#include "check.h"

#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  MOST_ITEMS = 1000
};

typedef struct tally {
  size_t grain;
  int visits[MOST_ITEMS];
} tally;

static void visit(void *context, size_t begin, size_t end) {
  tally *t = context;
  CHECK(begin < end && begin % t->grain == 0);
  for (size_t i = begin; i < end; i++) {
    t->visits[i]++;
  }
}

static void check_cover(size_t count, size_t grain) {
  tally t = {.grain = grain};
  lu_parallel_for(count, grain, visit, &t);
  for (size_t i = 0; i < MOST_ITEMS; i++) {
    CHECK(t.visits[i] == (i < count));
  }
}

static void test_each_item_is_visited_once(void) {
  for (int threads = 1; threads <= 7; threads += 2) {
    lu_set_threads(threads);
    for (size_t count = 0; count <= MOST_ITEMS; count += 1 + count / 4) {
      for (size_t grain = 1; grain <= 200; grain = 2 * grain + 1) {
        check_cover(count, grain);
      }
    }
  }
}

// Two items that wait for each other, so that a worker has to run one.
typedef struct meeting {
  pthread_t caller;
  atomic_int arrived;
  void (*on_worker)(void);
} meeting;

static void meet(void *context, size_t begin, size_t end) {
  meeting *m = context;
  CHECK(end == begin + 1);
  m->arrived++;
  while (m->arrived < 2) {
    sched_yield();
  }
  if (!pthread_equal(pthread_self(), m->caller)) {
    m->on_worker();
  }
}

static void run_on_worker(void (*action)(void)) {
  meeting m = {.caller = pthread_self(), .on_worker = action};
  lu_set_threads(2);
  lu_parallel_for(2, 1, meet, &m);
}

static void check_signals_are_blocked(void) {
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, NULL, &blocked);
  CHECK(sigismember(&blocked, SIGINT) && sigismember(&blocked, SIGTERM));
  CHECK(!sigismember(&blocked, SIGSEGV));
}

static void check_rounds_up(void) {
  volatile double one = 1;
  CHECK(one + 0x1p-60 > 1);
}

static void check_rounds_to_nearest(void) {
  volatile double one = 1;
  CHECK(one + 0x1p-60 == 1);
}

static void use_much_stack(void) {
  volatile char room[4 << 20];
  for (size_t i = sizeof room; i > 0; i -= 4096) {
    room[i - 1] = 1;
  }
}

static bool has_napped;

static void nap(void) {
  usleep(5000);
  has_napped = true;
}

static void test_workers(void) {
  run_on_worker(check_signals_are_blocked);
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, NULL, &blocked);
  CHECK(!sigismember(&blocked, SIGINT));

  fesetround(FE_UPWARD);
  run_on_worker(check_rounds_up);
  fesetround(FE_TONEAREST);
  run_on_worker(check_rounds_to_nearest);
  run_on_worker(use_much_stack);

  // Long enough for the worker to fall asleep before the job, and the caller during it.
  usleep(5000);
  run_on_worker(nap);
  CHECK(has_napped);
}

static void check_is_whole(void *context, size_t begin, size_t end) {
  CHECK(pthread_equal(pthread_self(), *(pthread_t *)context) && begin == 0 && end == 199);
}

static void test_small_jobs_stay_with_the_caller(void) {
  pthread_t caller = pthread_self();
  lu_set_threads(4);
  lu_parallel_for(199, 100, check_is_whole, &caller);
}

// The first item ends only when the last of the caller's own share is done, so by another thread.
static void hold_up(void *context, size_t begin, size_t end) {
  atomic_bool *is_helped = context;
  if (begin == 0) {
    CHECK(end < 50);
    while (!*is_helped) {
      sched_yield();
    }
  } else if (end == 50) {
    *is_helped = true;
  }
}

static void test_a_slow_thread_is_helped(void) {
  atomic_bool is_helped = false;
  lu_set_threads(2);
  lu_parallel_for(100, 1, hold_up, &is_helped);
  CHECK(is_helped);
}

static void nest(void *context, size_t begin, size_t end) {
  (void)context;
  for (size_t i = begin; i < end; i++) {
    check_cover(100, 3);
  }
}

static void *call_often(void *unused) {
  for (int i = 0; i < 300; i++) {
    check_cover(MOST_ITEMS, 7);
    lu_parallel_for(4, 1, nest, NULL);
  }
  return unused;
}

static void test_concurrent_and_nested_callers(void) {
  lu_set_threads(3);
  pthread_t callers[4];
  for (int i = 0; i < 4; i++) {
    CHECK(pthread_create(&callers[i], NULL, call_often, NULL) == 0);
  }
  for (int i = 0; i < 4; i++) {
    pthread_join(callers[i], NULL);
  }
}

static void check_in_child(void (*test)(void)) {
  pid_t child = fork();
  if (child == 0) {
    alarm(60);
    test();
    _exit(0);
  }
  int status = -1;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void test_a_worker_starts(void) {
  run_on_worker(check_signals_are_blocked);
}

static void fork_during_a_job(void) {
  check_in_child(test_a_worker_starts);
}

static void test_one_cpu_means_one_thread(void) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
  CHECK(lu_threads() == 1);
}

static void test_fork(void) {
  lu_set_threads(0);
  check_cover(MOST_ITEMS, 1);
  check_in_child(test_one_cpu_means_one_thread);
  // Neither ThreadSanitizer nor qemu can start threads in the child of a threaded process.
  if (!getenv("LU_NO_THREADS_AFTER_FORK")) {
    check_in_child(test_workers);
    run_on_worker(fork_during_a_job);
  }
}

static void test_environment(void) {
  const char *bad[] = {"0", "-1", "two", "2.5", "257", "99999999999999999999"};
  for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
    setenv("LUSINE_THREADS", bad[i], 1);
    CHECK(lu_check_environment() == LU_BAD_INPUT && strstr(lu_error_message(), bad[i]));
  }
  setenv("LUSINE_THREADS", "5", 1);
  CHECK_OK(lu_check_environment());
  lu_set_threads(0);
  CHECK(lu_threads() == 5);
  unsetenv("LUSINE_THREADS");

  setenv("LUSINE_ISA", "sse9", 1);
  CHECK(lu_check_environment() == LU_BAD_INPUT && strstr(lu_error_message(), "LUSINE_ISA"));
  setenv("LUSINE_ISA", "Scalar", 1);
  CHECK_OK(lu_set_isa(NULL));
  CHECK(strcmp(lu_isa(), "scalar") == 0);
  CHECK(lu_set_isa("avx2") != LU_OK || lu_set_isa("neon") != LU_OK);
}

int main(void) {
  alarm(120); // A lost wake-up would hang.
  test_environment();
  test_each_item_is_visited_once();
  test_workers();
  test_small_jobs_stay_with_the_caller();
  test_a_slow_thread_is_helped();
  test_concurrent_and_nested_callers();
  test_fork();
  return 0;
}
