// C++'s <charconv> for C. It is exact, ignores the locale, and is many times as fast as libc.
#ifndef LU_FORMATS_CHARCONV_H
#define LU_FORMATS_CHARCONV_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
  // Room for any double or integer.
  LU_NUMBER_SIZE = 32
};

// Returns the end of the number that starts at `begin`, or NULL if there is none.
const char *lu_scan_double(const char *begin, const char *end, double *value);

// Each returns the end of what it wrote. The first uses the fewest digits that read back the same.
char *lu_print_double(char *out, double value);
char *lu_print_rounded(char *out, double value, int digits);
char *lu_print_integer(char *out, uint64_t value);

#ifdef __cplusplus
}
#endif

#endif
