// Repeats a call whose parameters are all pointers or integers. The calling conventions of x86-64
// and aarch64 let a function ignore the arguments that it does not declare.
#include <stddef.h>

typedef void *callee(size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t,
                     size_t, size_t);

void *repeat(callee *function, const size_t *a, size_t times) {
  void *returned = NULL;
  for (size_t i = 0; i < times; i++) {
    returned = function(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11]);
  }
  return returned;
}
