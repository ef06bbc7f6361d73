#include "backend/backend.h"

lu_target lu_target_for(lu_isa_id isa, lu_precision precision) {
  static const int bytes[LU_ISA_COUNT] = {
      [LU_ISA_AVX2] = 32, [LU_ISA_AVX512] = 64, [LU_ISA_NEON] = 16};
  int lanes = isa == LU_ISA_SCALAR ? 1 : bytes[isa] / (precision == LU_SINGLE ? 4 : 8);
  return (lu_target){.isa = isa, .precision = precision, .lanes = lanes, .ways = 1};
}

// The code is already optimised, so -O2 would only take a third longer. Without its "expensive"
// optimisations GCC leaves the vector registers in a state that slows the caller, and Clang has
// none.
#define COMMON_FLAGS                                                                               \
  "-O1", "-fexpensive-optimizations", "-Wno-ignored-optimization-argument", "-ffp-contract=off",   \
      "-fno-math-errno"

const char *const *lu_target_flags(lu_isa_id isa) {
  static const char *const plain[] = {COMMON_FLAGS, NULL};
  static const char *const avx2[] = {COMMON_FLAGS, "-mavx2", "-mfma", NULL};
  static const char *const avx512[] = {
      COMMON_FLAGS, "-mavx512f", "-mavx512dq", "-mavx512vl", "-mavx512bw", "-mfma", NULL,
  };
  switch (isa) {
  case LU_ISA_AVX2:
    return avx2;
  case LU_ISA_AVX512:
    return avx512;
  default:
    return plain;
  }
}

const char *lu_scalar_c_type(lu_precision precision, lu_scalar type) {
  static const char *const singles[] = {"float", "int32_t", "bool", "uint32_t"};
  static const char *const doubles[] = {"double", "int32_t", "bool", "uint64_t"};
  return precision == LU_SINGLE ? singles[type] : doubles[type];
}

const char *lu_c_type(lu_target target, lu_scalar type) {
  static const char *const vectors[] = {"v_float", "v_int", "v_bool", "v_bits"};
  return target.isa == LU_ISA_SCALAR ? lu_scalar_c_type(target.precision, type) : vectors[type];
}

int lu_best_ways(lu_target target, lu_cost cost) {
  // The processor overlaps short bodies by itself.
  if (target.isa == LU_ISA_SCALAR || cost.latency < 12) {
    return 1;
  }
  int ways = cost.latency < 60 ? 2 : LU_MAX_WAYS;
  // A long body has parallel work of its own, and its copies would crowd the instruction cache.
  while (ways > 1 && ways * cost.work > 1600) {
    ways /= 2;
  }
  return ways;
}
