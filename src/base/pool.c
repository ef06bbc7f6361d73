// One job runs at a time. It is dealt out in equal shares, so that a thread meets the same items
// at each step of a simulation and finds them in its cache. A thread that finishes its share helps
// with the others', so the caller never waits for a worker that has not begun.
#include "base/pool.h"

#include "base/clock.h"
#include "base/error.h"

#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

// A few times what waking a thread costs. Jobs that follow each other within it wake nobody.
static const double SPIN_SECONDS = 50e-6;

enum {
  // Processors fetch cache lines in pairs.
  CACHE_LINE = 128,
  // What a main thread usually has. Some C libraries give other threads a sixty-fourth of it.
  STACK_SIZE = 8 << 20,
};

// The caller moves a worker from IDLE to CALLED, and back if the job is done before it answers.
// The worker moves on to WORKING and then IDLE. Whoever sleeps until the next move adds SLEEPER.
enum {
  IDLE = 0,
  CALLED = 1,
  WORKING = 2,
  SLEEPER = 4,
};

typedef struct worker {
  _Alignas(CACHE_LINE) atomic_int state;
  // What is left of its share, in grains.
  atomic_size_t next;
  size_t end;
  pthread_t thread;
  pthread_mutex_t mutex;
  pthread_cond_t moved;
#ifdef __linux__
  cpu_set_t cpus; // Where it was last told to run.
#endif
} worker;

static struct {
  lu_range_work *work;
  void *context;
  size_t count;
  size_t grain;
  int threads;
  fenv_t float_mode;
} job;

// The first is the caller's place, and has no thread.
static worker workers[LU_MAX_THREADS];
static int worker_count = 1;

// Whoever sets it owns `job` and `worker_count`.
static _Alignas(CACHE_LINE) atomic_bool is_busy;

// Zero where there is no choice, or the default has not been looked up.
static atomic_int chosen_threads;
static atomic_int default_threads;

static int usable_cpus(void) {
#ifdef __linux__
  cpu_set_t cpus;
  if (sched_getaffinity(0, sizeof cpus, &cpus) == 0) {
    return CPU_COUNT(&cpus);
  }
#endif
  long online = sysconf(_SC_NPROCESSORS_ONLN);
  return online > 1 ? (int)online : 1;
}

static int at_most_the_limit(int threads) {
  return threads < LU_MAX_THREADS ? threads : LU_MAX_THREADS;
}

// Zero unless the text is a number of threads.
static int parse_threads(const char *text) {
  char *end = NULL;
  long threads = strtol(text, &end, 10);
  return *end == '\0' && threads >= 1 && threads <= LU_MAX_THREADS ? (int)threads : 0;
}

lu_status lu_check_threads_variable(void) {
  const char *text = getenv("LUSINE_THREADS");
  if (text && *text && parse_threads(text) == 0) {
    return lu_fail(LU_BAD_INPUT, "LUSINE_THREADS is '%s', but must be a whole number from 1 to %d",
                   text, LU_MAX_THREADS);
  }
  return LU_OK;
}

// A child has none of its parent's threads, and is often given CPUs of its own.
static void start_afresh(void) {
  worker_count = 1;
  is_busy = false;
  default_threads = 0;
}

static atomic_bool survives_fork;

static void watch_for_forks(void) {
  survives_fork = pthread_atfork(NULL, NULL, start_afresh) == 0;
}

int lu_threads(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, watch_for_forks);

  int threads = chosen_threads;
  if (threads == 0) {
    threads = default_threads;
  }
  if (threads == 0) {
    const char *text = getenv("LUSINE_THREADS");
    int asked = text ? parse_threads(text) : 0;
    threads = asked ? asked : at_most_the_limit(usable_cpus());
    default_threads = threads;
  }
  return threads;
}

void lu_set_threads(int count) {
  default_threads = 0;
  chosen_threads = count > 0 ? at_most_the_limit(count) : 0;
}

static void relax(void) {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("yield");
#endif
}

static void wait_while(worker *w, int state) {
  double deadline = lu_now() + SPIN_SECONDS;
  do {
    for (int i = 0; i < 32; i++) {
      if ((w->state & ~SLEEPER) != state) {
        return;
      }
      relax();
    }
  } while (lu_now() < deadline);

  pthread_mutex_lock(&w->mutex);
  int expected = state;
  if (atomic_compare_exchange_strong(&w->state, &expected, state | SLEEPER)) {
    while (w->state == (state | SLEEPER)) {
      pthread_cond_wait(&w->moved, &w->mutex);
    }
  }
  pthread_mutex_unlock(&w->mutex);
}

static void move_to(worker *w, int state) {
  if (atomic_exchange(&w->state, state) & SLEEPER) {
    // Holding the mutex for a moment makes sure that the sleeper has reached its wait.
    pthread_mutex_lock(&w->mutex);
    pthread_mutex_unlock(&w->mutex);
    pthread_cond_broadcast(&w->moved);
  }
}

// Takes a quarter of what is left each time: few calls, and small pieces to even out the end.
static void work_through(worker *share) {
  size_t first = share->next;
  while (first < share->end) {
    size_t last = first + (share->end - first + 3) / 4;
    if (atomic_compare_exchange_weak(&share->next, &first, last)) {
      size_t end = last * job.grain;
      job.work(job.context, first * job.grain, end < job.count ? end : job.count);
      first = share->next;
    }
  }
}

static void take_part(int own) {
  for (int i = 0; i < job.threads; i++) {
    work_through(&workers[(own + i) % job.threads]);
  }
}

static void *serve(void *argument) {
  worker *w = argument;
  for (;;) {
    wait_while(w, IDLE);
    int expected = CALLED;
    if (atomic_compare_exchange_strong(&w->state, &expected, WORKING)) {
      fesetenv(&job.float_mode);
      take_part((int)(w - workers));
      move_to(w, IDLE);
    }
  }
  return NULL;
}

static bool start_worker(worker *w) {
  *w = (worker){.mutex = PTHREAD_MUTEX_INITIALIZER, .moved = PTHREAD_COND_INITIALIZER};

  pthread_attr_t attributes;
  if (!survives_fork || pthread_attr_init(&attributes) != 0) {
    return false;
  }
  pthread_attr_setstacksize(&attributes, STACK_SIZE);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);

  // Signals are for the host's threads, except those that a thread's own fault raises.
  sigset_t blocked;
  sigset_t before;
  sigfillset(&blocked);
  sigdelset(&blocked, SIGSEGV);
  sigdelset(&blocked, SIGBUS);
  sigdelset(&blocked, SIGFPE);
  sigdelset(&blocked, SIGILL);
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  bool started = pthread_create(&w->thread, &attributes, serve, w) == 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);

  pthread_attr_destroy(&attributes);
  return started;
}

// Linux often wakes a thread on its waker's CPU, above all in a virtual machine, and the two then
// share it for tens of milliseconds. So workers may run wherever the caller may, but where it is.
static void keep_off_this_cpu(void) {
#ifdef __linux__
  cpu_set_t cpus;
  int here = sched_getcpu();
  if (here < 0 || sched_getaffinity(0, sizeof cpus, &cpus) != 0) {
    return;
  }
  if (CPU_COUNT(&cpus) >= job.threads) {
    CPU_CLR(here, &cpus);
  }
  for (int i = 1; i < job.threads; i++) {
    if (!CPU_EQUAL(&cpus, &workers[i].cpus)) {
      pthread_setaffinity_np(workers[i].thread, sizeof cpus, &cpus);
      workers[i].cpus = cpus;
    }
  }
#endif
}

static void run_job(void) {
  size_t grains = (job.count - 1) / job.grain + 1;
  size_t threads = (size_t)job.threads;
  size_t dealt = 0;
  for (size_t i = 0; i < threads; i++) {
    atomic_store_explicit(&workers[i].next, dealt, memory_order_relaxed);
    dealt += grains / threads + (i < grains % threads);
    workers[i].end = dealt;
  }

  for (size_t i = 1; i < threads; i++) {
    move_to(&workers[i], CALLED);
  }
  take_part(0);
  for (size_t i = 1; i < threads; i++) {
    int expected = CALLED;
    if (!atomic_compare_exchange_strong(&workers[i].state, &expected, IDLE)) {
      wait_while(&workers[i], WORKING);
    }
  }
}

void lu_parallel_for(size_t count, size_t grain, lu_range_work *work, void *context) {
  if (count == 0) {
    return;
  }
  grain = grain > 0 ? grain : 1;
  int threads = count / 2 < grain ? 1 : lu_threads();
  if (threads == 1 || atomic_exchange(&is_busy, true)) {
    work(context, 0, count);
    return;
  }

  if (count / grain < (size_t)threads) {
    threads = (int)(count / grain);
  }
  bool is_cold = worker_count < threads || workers[threads - 1].state != IDLE;
  while (worker_count < threads && start_worker(&workers[worker_count])) {
    worker_count++;
  }
  job.work = work;
  job.context = context;
  job.count = count;
  job.grain = grain;
  job.threads = threads < worker_count ? threads : worker_count;
  fegetenv(&job.float_mode);
  if (is_cold) {
    keep_off_this_cpu();
  }
  run_job();
  is_busy = false;
}
