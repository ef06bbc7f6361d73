#include "base/isa.h"

#include "base/error.h"
#include "base/pool.h"

#include <stdlib.h>
#include <strings.h>

_Atomic lu_isa_id lu_chosen_isa = LU_ISA_COUNT;

const char *lu_isa_name(lu_isa_id isa) {
  static const char *const names[LU_ISA_COUNT] = {"scalar", "avx2", "avx512", "neon"};
  return names[isa];
}

static bool is_usable(lu_isa_id isa) {
  switch (isa) {
#if defined(__x86_64__)
  case LU_ISA_AVX2:
    __builtin_cpu_init(); // Our caller may be a constructor that runs before the compiler's own.
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#ifndef LU_WITHOUT_AVX512
  case LU_ISA_AVX512:
    return is_usable(LU_ISA_AVX2) && __builtin_cpu_supports("avx512f") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
           __builtin_cpu_supports("avx512bw");
#endif
#elif defined(__aarch64__)
  case LU_ISA_NEON:
    return true;
#endif
  default:
    return isa == LU_ISA_SCALAR;
  }
}

static lu_isa_id widest_isa(void) {
  lu_isa_id isa = LU_ISA_COUNT - 1;
  while (!is_usable(isa)) {
    isa--;
  }
  return isa;
}

// LU_ISA_COUNT if there is none of that name.
static lu_isa_id find_isa(const char *name) {
  lu_isa_id isa = 0;
  while (isa < LU_ISA_COUNT && strcasecmp(name, lu_isa_name(isa)) != 0) {
    isa++;
  }
  return isa;
}

static lu_status check_name(const char *what, const char *name) {
  lu_isa_id isa = find_isa(name);
  if (isa == LU_ISA_COUNT) {
    return lu_fail(LU_BAD_INPUT, "%s is '%s', but must be scalar, avx2, avx512 or neon", what,
                   name);
  }
  if (!is_usable(isa)) {
    return lu_fail(LU_BAD_INPUT, "%s is '%s', which cannot run here; the widest that can is %s",
                   what, name, lu_isa_name(widest_isa()));
  }
  return LU_OK;
}

static lu_isa_id default_isa(void) {
  const char *name = getenv("LUSINE_ISA");
  lu_isa_id isa = name ? find_isa(name) : LU_ISA_COUNT;
  return is_usable(isa) ? isa : widest_isa();
}

lu_isa_id lu_choose_isa(void) {
  lu_isa_id unset = LU_ISA_COUNT;
  atomic_compare_exchange_strong(&lu_chosen_isa, &unset, default_isa());
  return lu_chosen_isa;
}

// They have been measured only on AMD's processors.
bool lu_streams_well(void) {
#if defined(__x86_64__)
  return __builtin_cpu_is("amd");
#else
  return false;
#endif
}

const char *lu_isa(void) {
  return lu_isa_name(lu_current_isa());
}

lu_status lu_set_isa(const char *name) {
  if (name) {
    LU_TRY(check_name("the instruction set", name));
  }
  lu_chosen_isa = name ? find_isa(name) : default_isa();
  return LU_OK;
}

lu_status lu_check_environment(void) {
  const char *name = getenv("LUSINE_ISA");
  if (name && *name) {
    LU_TRY(check_name("LUSINE_ISA", name));
  }
  return lu_check_threads_variable();
}
