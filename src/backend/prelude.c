// The types and small operations that emitted code rests on.
//
// They use the compilers' vector types and builtins directly, since <immintrin.h> alone would take
// longer to compile than most programs. For the same reason only what is mentioned is written.
#include "backend/prelude.h"

#include "backend/coefficients.h"

#include <ctype.h>
#include <string.h>

enum {
  SCALAR = 1 << LU_ISA_SCALAR,
  AVX2 = 1 << LU_ISA_AVX2,
  AVX512 = 1 << LU_ISA_AVX512,
  NEON = 1 << LU_ISA_NEON,
  X86 = AVX2 | AVX512,
  WIDE_MASKS = AVX2 | NEON, // A true lane has all its bits set.
  VECTORS = X86 | NEON,
  ALL = SCALAR | VECTORS,
};

typedef struct helper {
  const char *name;
  int isas;
  const char *text; // It may mention only the helpers above it.
} helper;

#define FUNCTION "static inline __attribute__((always_inline)) "

// clang-format off
static const helper helpers[] = {
    // For scalar code, which may meet any compiler.
    {"lu_plus$S", SCALAR,
     "// GCC would fuse a sum with a product that feeds it, but leaves a fused one as it is.\n"
     "static inline $T lu_plus$S($T a, $T b) {\n"
     "#if !defined(__clang__) && (defined(__FP_FAST_FMA) || defined(__FP_FAST_FMAF))\n"
     "  return fma$f(a, 1, b);\n"
     "#else\n"
     "  return a + b;\n"
     "#endif\n"
     "}"},
    {"lu_to_bits$S", SCALAR,
     "static inline $U lu_to_bits$S($T number) {\n"
     "  $U bits;\n"
     "  memcpy(&bits, &number, sizeof bits);\n"
     "  return bits;\n"
     "}"},
    {"lu_from_bits$S", SCALAR,
     "static inline $T lu_from_bits$S($U bits) {\n"
     "  $T number;\n"
     "  memcpy(&number, &bits, sizeof number);\n"
     "  return number;\n"
     "}"},
    {"lu_quotient", ALL,
     "static inline int32_t lu_quotient(int32_t a, int32_t b) {\n"
     "  return b == 0 ? 0 : b == -1 ? (int32_t)(0U - (uint32_t)a) : a / b;\n"
     "}"},
    {"lu_remainder", ALL,
     "static inline int32_t lu_remainder(int32_t a, int32_t b) {\n"
     "  return b == 0 ? a : b == -1 ? 0 : a % b;\n"
     "}"},
    {"lu_reduce_angle", ALL,
     "// The whole quarter turns nearest to a large angle, modulo 4, or else what is left after them.\n"
     "static inline double lu_reduce_angle(double angle, bool wants_turns) {\n"
     "  static const uint32_t two_over_pi[] = {\n" LU_TWO_OVER_PI "  };\n"
     "  uint64_t bits;\n"
     "  memcpy(&bits, &angle, sizeof bits);\n"
     "  int place = (int)(bits >> 52) - 1013;\n"
     "  if (place < 0 || place > 1033) {\n"
     "    return angle - angle;\n"
     "  }\n"
     "  // The digits before this place add only whole turns, and 192 after it are enough.\n"
     "  uint64_t low_half = bits & 0xffffffff, high_half = (bits >> 32 & 0xfffff) | 0x100000;\n"
     "  uint64_t low_carry = 0, high_carry = 0, digit = 0;\n"
     "  uint32_t product[6];\n"
     "  for (int i = 5; i >= 0; i--) {\n"
     "    const uint32_t *words = two_over_pi + place / 32 + i;\n"
     "    high_carry += digit * high_half;\n"
     "    digit = (uint32_t)(((uint64_t)words[0] << 32 | words[1]) >> (32 - place % 32));\n"
     "    low_carry += digit * low_half + (uint32_t)high_carry;\n"
     "    product[i] = (uint32_t)low_carry;\n"
     "    low_carry >>= 32;\n"
     "    high_carry >>= 32;\n"
     "  }\n"
     "  uint32_t turns = (product[0] + 0x20000000) >> 30;\n"
     "  double unit = 1.0 / 0x40000000, high = (int32_t)(product[0] - (turns << 30)) * unit, low = 0;\n"
     "  for (int i = 1; i < 5; i++) {\n"
     "    unit /= 4294967296.0;\n"
     "    double part = product[i] * unit, sum = high + part;\n"
     "    low += (high - sum) + part;\n"
     "    high = sum;\n"
     "  }\n"
     "  low = fma(high, 6.123233995736766e-17, low * 1.5707963267948966);\n"
     "  return wants_turns ? turns : fma(high, 1.5707963267948966, low);\n"
     "}"},

    // Types.
    {"v_float", SCALAR, "typedef $T v_float;"},
    {"v_int", SCALAR, "typedef int32_t v_int;"},
    {"v_bool", SCALAR, "typedef bool v_bool;"},
    {"v_float", VECTORS, "typedef $T v_float __attribute__((vector_size($W / 8)));"},
    {"v_bits", VECTORS, "typedef $U v_bits __attribute__((vector_size($W / 8)));"},
    {"v_long", VECTORS, "typedef $I v_long __attribute__((vector_size($W / 8)));"},
    {"v_int", VECTORS, "typedef int32_t v_int __attribute__((vector_size($L * 4)));"},
    {"v_unsigned", VECTORS, "typedef uint32_t v_unsigned __attribute__((vector_size($L * 4)));"},
    {"v_bool", WIDE_MASKS, "typedef v_long v_bool;"},
    {"v_bool", AVX512, "typedef __UINT$L_TYPE__ v_bool;"},

    // Masks.
    {"v_less", SCALAR, "#define v_less(a, b) ((a) < (b))"},
    {"v_equal", SCALAR, "#define v_equal(a, b) ((a) == (b))"},
    {"v_not", SCALAR, "#define v_not(mask) (!(mask))"},
    {"v_any", SCALAR, "#define v_any(mask) (mask)"},
    {"v_select", SCALAR, "#define v_select(mask, a, b) ((mask) ? (a) : (b))"},
    {"v_less_int", SCALAR, "#define v_less_int v_less"},
    {"v_equal_int", SCALAR, "#define v_equal_int v_equal"},
    {"v_select_int", SCALAR, "#define v_select_int v_select"},
    {"v_mask", WIDE_MASKS, "#define v_mask(lanes) ((v_bool)(lanes))"},
    {"v_mask", AVX512, "#define v_mask(lanes) __builtin_ia32_cvt$D2mask512((v_long)(lanes))"},
    {"v_less", AVX2, "#define v_less(a, b) ((v_bool)__builtin_ia32_cmp$P256(a, b, 17))"},
    {"v_less", NEON, "#define v_less(a, b) ((v_bool)((a) < (b)))"},
    {"v_less", AVX512, "#define v_less(a, b) __builtin_ia32_cmp$P512_mask(a, b, 17, (v_bool)-1, 4)"},
    {"v_at_most", AVX2, "#define v_at_most(a, b) ((v_bool)__builtin_ia32_cmp$P256(a, b, 18))"},
    {"v_at_most", NEON, "#define v_at_most(a, b) ((v_bool)((a) <= (b)))"},
    {"v_at_most", AVX512, "#define v_at_most(a, b) __builtin_ia32_cmp$P512_mask(a, b, 18, (v_bool)-1, 4)"},
    {"v_equal", AVX2, "#define v_equal(a, b) ((v_bool)__builtin_ia32_cmp$P256(a, b, 0))"},
    {"v_equal", NEON, "#define v_equal(a, b) ((v_bool)((a) == (b)))"},
    {"v_equal", AVX512, "#define v_equal(a, b) __builtin_ia32_cmp$P512_mask(a, b, 0, (v_bool)-1, 4)"},
    {"v_equal_bits", WIDE_MASKS, "#define v_equal_bits(a, b) ((v_bool)((a) == (b)))"},
    {"v_equal_bits", AVX512,
     "#define v_equal_bits(a, b) __builtin_ia32_cmp$D512_mask((v_long)(a), (v_long)(b), 0, (v_bool)-1)"},
    {"v_not", VECTORS, "#define v_not(mask) ((v_bool)~(mask))"},
    {"v_any", AVX2, "#define v_any(mask) (__builtin_ia32_movmsk$P256((v_float)(mask)) != 0)"},
    {"v_all", AVX2, "#define v_all(mask) (__builtin_ia32_movmsk$P256((v_float)(mask)) == (1 << $L) - 1)"},
    {"v_any", AVX512, "#define v_any(mask) ((v_bool)(mask) != 0)"},
    {"v_all", AVX512, "#define v_all(mask) ((v_bool)(mask) == (v_bool)-1)"},
    {"v_any", NEON,
     FUNCTION "bool v_any(v_bool mask) {\n"
     "  typedef uint64_t halves __attribute__((vector_size(16)));\n"
     "  __asm__(\"umaxp %0.4s, %0.4s, %0.4s\" : \"+w\"(mask));\n"
     "  return ((halves)mask)[0] != 0;\n"
     "}"},
    {"v_all", NEON, "#define v_all(mask) (!v_any(~(mask)))"},
    {"v_select", NEON,
     "#define v_select(mask, a, b) ((v_float)(((mask) & (v_bool)(a)) | (~(mask) & (v_bool)(b))))"},
    {"v_select", AVX2,
     "#define v_select(mask, a, b) __builtin_ia32_blendv$P256(b, a, (v_float)(mask))"},
    {"v_select", AVX512,
     "#ifdef __clang__\n"
     "#define v_select(mask, a, b) __builtin_ia32_select$P_512(mask, a, b)\n"
     "#else\n"
     "#define v_select(mask, a, b) __builtin_ia32_blendm$P_512_mask(b, a, mask)\n"
     "#endif"},
    {"v_only", WIDE_MASKS, "#define v_only(mask, a) ((v_float)((mask) & (v_bool)(a)))"},
    {"v_only", AVX512, "#define v_only(mask, a) v_select(mask, a, (v_float){0})"},
    {"v_widen", VECTORS, "#define v_widen(a) __builtin_convertvector(a, v_long)"},
    {"v_less_int", VECTORS, "#define v_less_int(a, b) v_mask(v_widen((a) < (b)))"},
    {"v_equal_int", VECTORS, "#define v_equal_int(a, b) v_mask(v_widen((a) == (b)))"},
    {"v_select_int", VECTORS,
     FUNCTION "v_int v_select_int(v_bool mask, v_int a, v_int b) {\n"
     "  v_float chosen = v_select(mask, (v_float)v_widen(a), (v_float)v_widen(b));\n"
     "  return __builtin_convertvector((v_long)chosen, v_int);\n"
     "}"},

    // Memory.
    {"v_splat", SCALAR, "#define v_splat(x) (($T)(x))"},
    {"v_splat_int", SCALAR, "#define v_splat_int(x) ((int32_t)(x))"},
    {"v_splat", VECTORS, "#define v_splat(x) (($T)(x) - (v_float){0})"},
    {"v_splat_int", VECTORS, "#define v_splat_int(x) ((int32_t)(x) + (v_int){0})"},
    {"v_splat_bool", SCALAR | AVX512, "#define v_splat_bool(x) ((v_bool)((x) ? -1 : 0))"},
    {"v_splat_bool", WIDE_MASKS, "#define v_splat_bool(x) (($I)((x) ? -1 : 0) + (v_bool){0})"},
    {"v_first", SCALAR, "#define v_first(v) (v)"},
    {"v_first", VECTORS, "#define v_first(v) ((v)[0])"},
    {"v_first_int", ALL, "#define v_first_int v_first"},
    {"v_first_bool", SCALAR | AVX512, "#define v_first_bool(v) ((v) & 1)"},
    {"v_first_bool", WIDE_MASKS, "#define v_first_bool(v) ((int32_t)(v)[0] & 1)"},
    {"v_loose", SCALAR, "#define v_loose v_float"},
    {"v_loose", VECTORS, "typedef v_float v_loose __attribute__((aligned(4), may_alias));"},
    {"v_loose_int", SCALAR, "#define v_loose_int v_int"},
    {"v_loose_int", VECTORS, "typedef v_int v_loose_int __attribute__((aligned(4), may_alias));"},
    {"v_load", ALL, "#define v_load(p) ((v_float)*(const v_loose *)(p))"},
    {"v_load_once", ALL, "#define v_load_once(p) ((v_float)*(const volatile v_loose *)(p))"},
    {"v_store", ALL, "#define v_store(p, v) (*(v_loose *)(p) = (v))"},
    {"v_load_int", ALL, "#define v_load_int(p) ((v_int)*(const v_loose_int *)(p))"},
    {"v_store_int", ALL, "#define v_store_int(p, v) (*(v_loose_int *)(p) = (v))"},
    {"v_load_bool", ALL, "#define v_load_bool(p) v_not(v_equal_int(v_load_int(p), v_splat_int(0)))"},
    {"v_store_bool", ALL,
     "#define v_store_bool(p, v) v_store_int(p, v_select_int(v, v_splat_int(1), v_splat_int(0)))"},

    // Arithmetic. Clang is replacing its builtins for each processor with general ones.
    {"v_fma", VECTORS,
     "#if __has_builtin(__builtin_elementwise_fma)\n"
     "#define v_fma __builtin_elementwise_fma\n"
     "#elif defined(__aarch64__) && defined(__clang__)\n"
     "typedef signed char v_bytes __attribute__((vector_size(16)));\n"
     "#define v_fma(a, b, c) ((v_float)__builtin_neon_vfmaq_v( \\\n"
     "    (v_bytes)(c), (v_bytes)(a), (v_bytes)(b), sizeof($T) == 4 ? 41 : 42))\n"
     "#elif defined(__aarch64__)\n"
     "#define v_fma __builtin_aarch64_fmav$L$Mf\n"
     "#elif $W == 512\n"
     "#define v_fma(a, b, c) __builtin_ia32_vfmadd$P512_mask(a, b, c, -1, 4)\n"
     "#else\n"
     "#define v_fma __builtin_ia32_vfmadd$P256\n"
     "#endif"},
    // GCC computes a negation apart if it has several uses.
    {"v_fnma", VECTORS,
     "#if defined(__clang__)\n"
     "#define v_fnma(a, b, c) v_fma(-(a), b, c)\n"
     "#elif defined(__aarch64__)\n"
     FUNCTION "v_float v_fnma(v_float a, v_float b, v_float c) {\n"
     "  __asm__(\"fmls %0.$L$M, %1.$L$M, %2.$L$M\" : \"+w\"(c) : \"w\"(a), \"w\"(b));\n"
     "  return c;\n"
     "}\n"
     "#elif $W == 512\n"
     "#define v_fnma(a, b, c) __builtin_ia32_vfnmadd$P512_mask(a, b, c, -1, 4)\n"
     "#else\n"
     "#define v_fnma __builtin_ia32_vfnmadd$P256\n"
     "#endif"},
    {"v_fms", VECTORS,
     "#if defined(__clang__) || defined(__aarch64__)\n"
     "#define v_fms(a, b, c) v_fma(a, b, -(c))\n"
     "#elif $W == 512\n"
     "#define v_fms(a, b, c) __builtin_ia32_vfmsub$P512_mask(a, b, c, -1, 4)\n"
     "#else\n"
     "#define v_fms __builtin_ia32_vfmsub$P256\n"
     "#endif"},
    {"v_sqrt", X86,
     FUNCTION "v_float v_sqrt(v_float a) {\n"
     "  __asm__(\"vsqrt$P %1, %0\" : \"=v\"(a) : \"v\"(a));\n"
     "  return a;\n"
     "}"},
    {"v_sqrt", NEON,
     FUNCTION "v_float v_sqrt(v_float a) {\n"
     "  __asm__(\"fsqrt %0.$L$M, %1.$L$M\" : \"=w\"(a) : \"w\"(a));\n"
     "  return a;\n"
     "}"},
    {"v_floor", AVX2,
     FUNCTION "v_float v_floor(v_float a) {\n"
     "  __asm__(\"vround$P $$9, %1, %0\" : \"=x\"(a) : \"x\"(a));\n"
     "  return a;\n"
     "}"},
    {"v_floor", AVX512,
     FUNCTION "v_float v_floor(v_float a) {\n"
     "  __asm__(\"vrndscale$P $$9, %1, %0\" : \"=v\"(a) : \"v\"(a));\n"
     "  return a;\n"
     "}"},
    {"v_floor", NEON,
     FUNCTION "v_float v_floor(v_float a) {\n"
     "  __asm__(\"frintm %0.$L$M, %1.$L$M\" : \"=w\"(a) : \"w\"(a));\n"
     "  return a;\n"
     "}"},
    {"v_abs", VECTORS, "#define v_abs(a) ((v_float)((v_bits)(a) & (($U)-1 >> 1)))"},
    {"v_copysign", VECTORS,
     "#define v_copysign(a, b) ((v_float)((v_bits)v_abs(a) | ((v_bits)(b) & ~(($U)-1 >> 1))))"},
    {"v_divide_int", VECTORS,
     "static v_int v_divide_int(v_int a, v_int b, bool wants_remainder) {\n"
     "  for (int i = 0; i < $L; i++) {\n"
     "    a[i] = wants_remainder ? lu_remainder(a[i], b[i]) : lu_quotient(a[i], b[i]);\n"
     "  }\n"
     "  return a;\n"
     "}"},
    {"v_reduce_angle", VECTORS,
     "static __attribute__((noinline, cold)) v_float v_reduce_angle(v_float a, bool wants_turns) {\n"
     "  for (int i = 0; i < $L; i++) {\n"
     "    a[i] = a[i] > 0x1p16 ? ($T)lu_reduce_angle(a[i], wants_turns) : 0;\n"
     "  }\n"
     "  return a;\n"
     "}"},
};

static const char scalar_head[] =
    "#include <math.h>\n"
    "#include <stdbool.h>\n"
    "#include <stddef.h>\n"
    "#include <stdint.h>\n"
    "#include <string.h>\n";

static const char vector_head[] =
    "#include <stdbool.h>\n"
    "#include <stddef.h>\n"
    "#include <stdint.h>\n"
    "double fma(double, double, double);\n"
    "void *memcpy(void *, const void *, size_t);\n";
// clang-format on

enum {
  HELPER_COUNT = sizeof helpers / sizeof *helpers
};

// Beside those that prelude.h lists, $D is x86's letter for $I, $M is Arm's for $T, and $$ is $.
static void append_symbol(lu_text *text, lu_target target, char symbol) {
  static const struct {
    char symbol;
    const char *by_precision[2];
  } words[] = {
      {'T', {"float", "double"}},  {'U', {"uint32_t", "uint64_t"}},
      {'I', {"int", "long long"}}, {'f', {"f", ""}},
      {'S', {"_f", ""}},           {'P', {"ps", "pd"}},
      {'D', {"d", "q"}},           {'M', {"s", "d"}},
      {'$', {"$", "$"}},
  };
  if (symbol == 'L' || symbol == 'W') {
    int width = target.precision == LU_SINGLE ? 32 : 64;
    lu_append(text, "%d", symbol == 'L' ? target.lanes : target.lanes * width);
  }
  for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
    if (words[i].symbol == symbol) {
      lu_append(text, "%s", words[i].by_precision[target.precision]);
    }
  }
}

void lu_append_pattern(lu_text *text, lu_target target, const char *pattern,
                       const char *const *arguments) {
  for (const char *sign; (sign = strchr(pattern, '$')); pattern = sign + 2) {
    lu_append(text, "%.*s", (int)(sign - pattern), pattern);
    if (isdigit((unsigned char)sign[1])) {
      lu_append(text, "%s", arguments[sign[1] - '0']);
    } else {
      append_symbol(text, target, sign[1]);
    }
  }
  lu_append(text, "%s", pattern);
}

static const char *filled(lu_arena *arena, lu_target target, const char *pattern) {
  lu_text text = lu_empty_text(arena);
  lu_append_pattern(&text, target, pattern, NULL);
  return text.chars;
}

static bool is_in_name(char c) {
  return isalnum((unsigned char)c) || c == '_';
}

static bool mentions(const char *code, const char *name) {
  size_t length = strlen(name);
  for (const char *at = code; (at = strstr(at, name)); at += length) {
    if (!is_in_name(at[length]) && (at == code || !is_in_name(at[-1]))) {
      return true;
    }
  }
  return false;
}

void lu_write_prelude(lu_text *text, lu_target target, const char *code) {
  const char *chosen[HELPER_COUNT] = {0};
  lu_text mentioned = lu_empty_text(text->arena);
  for (int i = HELPER_COUNT - 1; i >= 0; i--) {
    const char *name = filled(text->arena, target, helpers[i].name);
    if (!(helpers[i].isas & (1 << target.isa)) ||
        !(mentions(mentioned.chars, name) || mentions(code, name))) {
      continue;
    }
    chosen[i] = filled(text->arena, target, helpers[i].text);
    lu_append(&mentioned, "%s\n", chosen[i]);
    // Several preludes may meet in one file.
    if (strncmp(name, "lu_", 3) == 0) {
      chosen[i] = lu_format(text->arena, "\n#ifndef LU_HAS_%s\n#define LU_HAS_%s\n%s\n#endif",
                            name + 3, name + 3, chosen[i]);
    }
  }
  lu_append(text, "%s", target.isa == LU_ISA_SCALAR ? scalar_head : vector_head);
  for (int i = 0; i < HELPER_COUNT; i++) {
    if (chosen[i]) {
      lu_append(text, "%s\n", chosen[i]);
    }
  }
  lu_append(text, "\n");
}
