// Choosing the instruction set.
#ifndef LU_BASE_ISA_H
#define LU_BASE_ISA_H

#include <lusine/base.h>

#include <stdatomic.h>

typedef enum lu_isa_id {
  LU_ISA_SCALAR,
  LU_ISA_AVX2,
  LU_ISA_AVX512,
  LU_ISA_NEON,
  LU_ISA_COUNT,
} lu_isa_id;

// LU_ISA_COUNT until the first use. It is here so that a call on one item can read it inline.
extern _Atomic lu_isa_id lu_chosen_isa __attribute__((visibility("hidden")));

lu_isa_id lu_choose_isa(void);

static inline lu_isa_id lu_current_isa(void) {
  lu_isa_id isa = atomic_load_explicit(&lu_chosen_isa, memory_order_relaxed);
  return isa == LU_ISA_COUNT ? lu_choose_isa() : isa;
}

// False until the first use.
static inline bool lu_is_using_vectors(void) {
  lu_isa_id isa = atomic_load_explicit(&lu_chosen_isa, memory_order_relaxed);
  return isa > LU_ISA_SCALAR && isa < LU_ISA_COUNT;
}

// Whether stores that go around the cache are known to be the faster kind for huge arrays.
bool lu_streams_well(void);

const char *lu_isa_name(lu_isa_id isa);

#endif
