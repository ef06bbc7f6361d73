// Telling the host which names it could have meant.
#ifndef LU_RUNTIME_NAMES_H
#define LU_RUNTIME_NAMES_H

#include "base/error.h"

// Begin with `written` set and the rest zero.
typedef struct lu_choices {
  const char *written;
  const char *nearest; // NULL if none is near.
  int distance;
  char list[512];
} lu_choices;

void lu_add_choice(lu_choices *choices, const char *known);

// Fails with "`owner` has no `kind` 'written'" and the choices.
lu_status lu_fail_unknown(const lu_choices *choices, const char *owner, const char *kind);

#endif
