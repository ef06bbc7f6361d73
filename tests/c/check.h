// What the C tests share. Each test_*.c is one program, which ctest runs.
#ifndef LU_TESTS_CHECK_H
#define LU_TESTS_CHECK_H

#include <lusine/base.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static inline void check_at(bool holds, const char *what, const char *file, int line) {
  if (!holds) {
    fprintf(stderr, "%s:%d: failed: %s\nlatest error: %s\n", file, line, what, lu_error_message());
    exit(1);
  }
}

#define CHECK(condition) check_at(condition, #condition, __FILE__, __LINE__)
#define CHECK_OK(call) CHECK((call) == LU_OK)

// Written so that NaN fails.
#define CHECK_NEAR(got, want, tolerance) CHECK(fabs((got) - (want)) <= (tolerance))

// The same bits, but for a NaN's sign and payload.
static inline bool are_same(double a, double b) {
  return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

static inline double get_number(const void *array, size_t index, lu_precision precision) {
  return precision == LU_SINGLE ? ((const float *)array)[index] : ((const double *)array)[index];
}

static inline void set_number(void *array, size_t index, lu_precision precision, double number) {
  if (precision == LU_SINGLE) {
    ((float *)array)[index] = (float)number;
  } else {
    ((double *)array)[index] = number;
  }
}

// A seeded number in [-1, 1), the same on every platform.
static inline double random_signed(uint64_t *state) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return (double)(*state >> 11) * 0x1p-52 - 1;
}

#endif
