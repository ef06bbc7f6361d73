// A libFuzzer target for the front end. Any text must be compiled or refused, and leak nothing.
// Seed it with the files under tests/language.
#include "../c/front_end.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  lu_status status = run_front_end(&(lu_source){"fuzz.trait", (const char *)data, size});
  if (status != LU_OK && status != LU_COMPILE_ERROR) {
    abort();
  }
  return 0;
}
