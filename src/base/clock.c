#include "base/clock.h"

#include <time.h>

double lu_now(void) {
  struct timespec reading;
  clock_gettime(CLOCK_MONOTONIC, &reading);
  return (double)reading.tv_sec + 1e-9 * (double)reading.tv_nsec;
}
