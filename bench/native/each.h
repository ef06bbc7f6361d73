// Runs a statement for each i below `count`, on all threads when that pays.
#include <stddef.h>

// clang-format off
#define EACH(...)                                                                                  \
  if (count < 65536) {                                                                             \
    for (size_t i = 0; i < count; i++) { __VA_ARGS__; }                        \
  } else {                                                                                         \
    _Pragma("omp parallel for") for (size_t i = 0; i < count; i++) { __VA_ARGS__; }           \
  }
// clang-format on
