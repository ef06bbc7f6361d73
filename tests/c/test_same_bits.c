// One hash of the whole API's results, whatever the processor, compiler, threads or locale.
#include "base/isa.h"
#include "tour.h"

#include <inttypes.h>
#include <locale.h>
#include <sys/wait.h>

// A change to a law or an algorithm may move this. A change of machine or compiler must not.
static const uint64_t PINNED = 0x98c676fda0cd652dU;

static uint64_t first_hashes[LEG_COUNT];

static void check_same(const char *setting) {
  for (int i = 0; i < LEG_COUNT; i++) {
    hash = 0;
    CHECK_OK(LEGS[i].walk());
    first_hashes[i] = first_hashes[i] ? first_hashes[i] : hash;
    if (hash != first_hashes[i]) {
      fprintf(stderr, "%s differ with %s on %d threads\n", LEGS[i].name, setting, lu_threads());
    }
    CHECK(hash == first_hashes[i]);
  }
}

static void test_instruction_sets_and_threads(void) {
  for (lu_isa_id isa = 0; isa < LU_ISA_COUNT; isa++) {
    for (int threads = 1; threads <= 3 && lu_set_isa(lu_isa_name(isa)) == LU_OK; threads += 2) {
      lu_set_threads(threads);
      check_same(lu_isa());
    }
  }
}

static void test_a_child_of_a_threaded_process(void) {
  pid_t child = fork();
  if (child == 0) {
    alarm(600);
    check_same("a fork");
    _exit(0);
  }
  int status = -1;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void test_a_decimal_comma(void) {
  if (!setlocale(LC_ALL, "de_DE.UTF-8")) {
    CHECK(!getenv("CI"));
    puts("not tested in German, since that locale is not installed");
    return;
  }
  // A cache of its own, so that the program is written and compiled in this locale.
  setenv("LUSINE_CACHE", "cache-de", 1);
  check_same("a German locale");
  CHECK(strcmp(localeconv()->decimal_point, ",") == 0);
}

static void test_the_pinned_hash(void) {
  uint64_t all = 0;
  for (int i = 0; i < LEG_COUNT; i++) {
    printf("%016" PRIx64 " %s\n", first_hashes[i], LEGS[i].name);
    all ^= first_hashes[i];
  }
  printf("0x%016" PRIx64 "U in all; pin that only if you meant to change a result\n", all);
  CHECK(all == PINNED);
}

int main(void) {
  make_inputs();
  test_instruction_sets_and_threads();
  if (!getenv("LU_NO_THREADS_AFTER_FORK")) {
    test_a_child_of_a_threaded_process();
  }
  test_a_decimal_comma();
  test_the_pinned_hash();
  return 0;
}
