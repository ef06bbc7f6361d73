// Compiling and running lattice programs written in .trait.
//
// A program holds its compiled code and every field. Creating one needs a C compiler ($CC, else
// cc), whose output is cached. Different programs may be used on different threads at once, but one
// program on only one thread at a time. Objects and entries go by qualified name ("demo.plate"),
// and a field of a nested struct by its path ("motion.spin").
#ifndef LUSINE_PROGRAM_H
#define LUSINE_PROGRAM_H

#include <lusine/base.h>

typedef struct lu_program lu_program;

// The sites of one lattice along each of its axes, slowest first as in C and NumPy.
typedef struct lu_lattice_size {
  const char *name;
  int rank;
  size_t sites[3];
} lu_lattice_size;

typedef struct lu_program_def {
  const char *text;         // .trait text, or NULL.
  const char *const *paths; // Further .trait files: the user's own, or the library's laws.
  size_t path_count;
  const lu_lattice_size *sizes; // One for each lattice.
  size_t size_count;
  lu_precision precision; // LU_SINGLE by default.
} lu_program_def;

LU_API lu_program_def lu_program_defaults(void);

// Compiles a program, whose fields all start at zero. Nothing in `def` needs to outlive the call.
// A refused text gives LU_COMPILE_ERROR. On any failure *program is NULL.
LU_API lu_status lu_program_create(const lu_program_def *def, lu_program **program);

// Accepts NULL.
LU_API void lu_program_free(lu_program *program);

// The type of a host's array. A float field may be stored from and loaded into either of the first
// two, at either precision.
typedef enum lu_element {
  LU_ELEMENT_FLOAT,
  LU_ELEMENT_DOUBLE,
  LU_ELEMENT_INT32,
  LU_ELEMENT_BOOL,
} lu_element;

typedef struct lu_field_info {
  lu_element element; // The one that holds the field exactly.
  int lattice_rank;   // 0 in a global struct.
  int rank;           // The lattice's axes, then one for a vector or two for a matrix.
  size_t shape[5];
  size_t count; // The product of the shape.
} lu_field_info;

LU_API lu_status lu_program_field(const lu_program *program, const char *object, const char *field,
                                  lu_field_info *info);

// Sets a field from `count` packed elements in the field's declared unit: its whole shape, or one
// site's worth for every site.
LU_API lu_status lu_program_store(lu_program *program, const char *object, const char *field,
                                  lu_element element, const void *values, size_t count);

// Copies a field into `values`, which has room for `count` elements: exactly its whole shape.
LU_API lu_status lu_program_load(const lu_program *program, const char *object, const char *field,
                                 lu_element element, void *values, size_t count);

// Runs an entry, a `void` function with no parameters, `steps` times. One call for many steps is
// much faster than many calls.
//
// When `progress` stops the run, the fields are as a whole step left them. Only if the step goes on
// for another half second does it stop sooner, after a whole turn of one of its loops. The callback
// may load fields.
LU_API lu_status lu_program_run(lu_program *program, const char *entry, uint64_t steps,
                                lu_progress progress);

// A field to record after each step.
typedef struct lu_watch {
  const char *object;
  const char *field;
  lu_element element;
  void *values;
  size_t count; // The steps times the field's count.
} lu_watch;

// Like lu_program_run, but also records the watched fields, one step after another.
LU_API lu_status lu_program_steps(lu_program *program, const char *entry, uint64_t steps,
                                  const lu_watch *watches, size_t watch_count,
                                  lu_progress progress);

#endif
