#include "formats/charconv.h"

#include <charconv>

const char *lu_scan_double(const char *begin, const char *end, double *value) {
  auto [stop, error] = std::from_chars(begin, end, *value);
  return error == std::errc() ? stop : nullptr;
}

char *lu_print_double(char *out, double value) {
  return std::to_chars(out, out + LU_NUMBER_SIZE, value).ptr;
}

char *lu_print_rounded(char *out, double value, int digits) {
  return std::to_chars(out, out + LU_NUMBER_SIZE, value, std::chars_format::general, digits).ptr;
}

char *lu_print_integer(char *out, uint64_t value) {
  return std::to_chars(out, out + LU_NUMBER_SIZE, value).ptr;
}
