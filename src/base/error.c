#include "base/error.h"

#include <stdio.h>
#include <string.h>

// Fixed, so that running out of memory can be reported. It holds a full set of compiler errors.
enum {
  MESSAGE_SIZE = 16384
};

static _Thread_local char message[MESSAGE_SIZE];

const char *lu_error_message(void) {
  return message;
}

lu_status lu_vfail(lu_status status, const char *format, va_list arguments) {
  char formatted[MESSAGE_SIZE];
  vsnprintf(formatted, sizeof formatted, format, arguments);
  memcpy(message, formatted, strlen(formatted) + 1);
  return status;
}

lu_status lu_fail(lu_status status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  lu_vfail(status, format, arguments);
  va_end(arguments);
  return status;
}

lu_status lu_out_of_memory(void) {
  return lu_fail(LU_NO_MEMORY, "out of memory");
}
