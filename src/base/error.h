// Recording why a call failed.
#ifndef LU_BASE_ERROR_H
#define LU_BASE_ERROR_H

#include <lusine/base.h>
#include <stdarg.h>

#define LU_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

// Sets this thread's message and returns `status`. An argument may be lu_error_message() itself.
lu_status lu_fail(lu_status status, const char *format, ...) LU_PRINTF(2);
lu_status lu_vfail(lu_status status, const char *format, va_list arguments);

lu_status lu_out_of_memory(void);

// Returns from the calling function if `call` fails.
#define LU_TRY(call)                                                                               \
  do {                                                                                             \
    lu_status tried = (call);                                                                      \
    if (tried != LU_OK) {                                                                          \
      return tried;                                                                                \
    }                                                                                              \
  } while (0)

#endif
