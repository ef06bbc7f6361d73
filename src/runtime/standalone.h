// A user's laws and program as portable C that needs nothing of Lusine, and never allocates.
#ifndef LU_RUNTIME_STANDALONE_H
#define LU_RUNTIME_STANDALONE_H

#include "backend/backend.h"
#include "runtime/plan.h"

typedef struct lu_standalone_def {
  const lu_plan *plan;
  const lu_function *const *laws;
  int law_count;
  const char *header_name; // As the source includes it, such as "gyro.h".
} lu_standalone_def;

typedef struct lu_standalone {
  const char *header;
  const char *source;
} lu_standalone;

// Failures are raised on the module's arena.
lu_standalone lu_write_standalone(lu_standalone_def def);

// Where the planes of a program lie in its C struct.
typedef struct lu_state {
  const lu_plan *plan;
  const char *type;
  const char **objects; // By lattice, the member that holds it.
  // By plane: "settings.dt" if it is uniform, else ".heat" in a site or ".value9" in its work.
  const char **members;
} lu_state;

// Appends the function `name` that runs an entry, after the static functions that it calls.
void lu_write_entry(lu_text *text, const lu_state *state, const lu_entry *entry, const char *name);

// Appends what the entries call, beyond the back end's prelude.
void lu_write_entry_helpers(lu_text *text, const lu_plan *plan);

// Whether the plane is part of no object.
bool lu_is_work_plane(const lu_plan *plan, int plane);

#endif
