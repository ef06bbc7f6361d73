// The built-in functions that no signature can describe. The rest are in laws/builtin/.
#ifndef LU_COMPILER_INTRINSICS_H
#define LU_COMPILER_INTRINSICS_H

#include "compiler/checker.h"
#include "compiler/lowering.h"

typedef struct lu_intrinsic {
  const char *name;
  int argument_count;
  const lu_type *(*check)(lu_checker *checker, lu_expression *call);
  const lu_ref *(*lower)(lu_lowering *lowering, const lu_expression *call);
} lu_intrinsic;

// Each list ends with a zeroed entry.
extern const lu_intrinsic lu_algebra_intrinsics[];
extern const lu_intrinsic lu_lattice_intrinsics[];

#endif
