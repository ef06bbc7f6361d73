// Choosing the instruction set.
#ifndef LU_BASE_ISA_H
#define LU_BASE_ISA_H

#include <lusine/base.h>

typedef enum lu_isa_id {
  LU_ISA_SCALAR,
  LU_ISA_AVX2,
  LU_ISA_AVX512,
  LU_ISA_NEON,
  LU_ISA_COUNT,
} lu_isa_id;

lu_isa_id lu_current_isa(void);

const char *lu_isa_name(lu_isa_id isa);

#endif
