// A compiled program with its memory, as the files of the runtime share it.
#ifndef LU_RUNTIME_PROGRAM_H
#define LU_RUNTIME_PROGRAM_H

#include "runtime/reduce.h"
#include "runtime/sweep.h"

#include <lusine/program.h>

struct lu_program {
  lu_arena arena;
  const lu_plan *plan;
  void *code;           // From dlopen.
  lu_routine *routines; // One for each stage.
  // Both by lattice. LU_UNIFORM has one site, and never queues a pass.
  lu_layout *layouts;
  lu_sweep **sweeps;
  void *memory;
  char **planes; // Where each plane is now. A swap exchanges two of these.
  lu_partial *partials;
};

// The scalars of one field, which lie in consecutive planes.
typedef struct lu_place {
  const lu_object *object;
  const lu_type *type;
  int first_plane;
} lu_place;

// Finds a field of any type.
lu_status lu_find_place(const lu_program *program, const char *object, const char *field,
                        lu_place *place);

// Finds a field that can be loaded `times` times into the host's array.
lu_status lu_find_watched(const lu_program *program, const lu_watch *watch, uint64_t times,
                          lu_place *place);

// Loads the field into the `index`th part of the host's array.
void lu_record(const lu_program *program, lu_place place, const lu_watch *watch, size_t index);

#endif
