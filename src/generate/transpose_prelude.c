// The shuffles and loads that transposing is written in, as GCC and Clang spell them.
#include "generate/generate.h"

// clang-format off
// v_three gives x, y, y, z. A masked load would be quicker, but may fault at the end of a page.
#define COMMON \
  "#ifdef __clang__\n" \
  "#define v_shuffle __builtin_shufflevector\n" \
  "#else\n" \
  "#define v_shuffle(a, b, ...) __builtin_shuffle(a, b, (v_long){__VA_ARGS__})\n" \
  "#endif\n" \
  "typedef float v_piece __attribute__((vector_size(16), aligned(4), may_alias));\n" \
  "#define v_four(p) (*(const v_piece *)(p))\n" \
  "typedef double two_floats __attribute__((aligned(4), may_alias));\n" \
  "typedef double v_twos __attribute__((vector_size(16)));\n" \
  "#define v_three(p) \\\n" \
  "    ((v_piece)(v_twos){*(const two_floats *)(p), *(const two_floats *)((p) + 4)})\n"

// v_pieces(load, p, step) fills a vector with what `load` finds at p, p + step and so on.
#define ONE_PIECE \
  "#define v_pieces(load, p, step) ((v_float)load(p))\n"

#define PAIR \
  "#ifdef __clang__\n" \
  "#define v_pair(a, b) __builtin_shufflevector(a, b, 0, 1, 2, 3, 4, 5, 6, 7)\n" \
  "#else\n" \
  "#define v_pair(a, b) __builtin_ia32_vinsertf128_ps256(__builtin_ia32_ps256_ps(a), b, 1)\n" \
  "#endif\n"

#define TWO_PIECES \
  "#define v_pieces(load, p, step) ((v_float)v_pair(load(p), load((p) + (step))))\n"

#define FOUR_PIECES \
  "#ifdef __clang__\n" \
  "#define v_pairs(a, b) \\\n" \
  "    __builtin_shufflevector(a, b, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)\n" \
  "#else\n" \
  "#define v_pairs(a, b) __builtin_ia32_insertf32x8_mask(__builtin_ia32_ps512_256ps(a), b, 1, \\\n" \
  "    __builtin_ia32_ps512_256ps(a), -1)\n" \
  "#endif\n" \
  "#define v_pieces(load, p, step) ((v_float)v_pairs(v_pair(load(p), load((p) + (step))), \\\n" \
  "    v_pair(load((p) + 2 * (step)), load((p) + 3 * (step)))))\n"

// A broadcast and a blend keep out of the shuffles' way, as an insertion would not.
#define HALVES \
  "#ifdef __clang__\n" \
  "#define v_join(p, q) __builtin_shufflevector(*(p), *(q), 0, 1, 2, 3, 4, 5, 6, 7)\n" \
  "#else\n" \
  "#define v_join(p, q) __builtin_ia32_blendps256(__builtin_ia32_ps256_ps(*(p)), \\\n" \
  "    __builtin_ia32_vbroadcastf128_ps256((const void *)(q)), 0xf0)\n" \
  "#endif\n" \
  "#define v_load_halves(p, q) ((v_float)v_join((const v_piece *)(p), (const v_piece *)(q)))\n"

// Stores around the cache. They go by halves, since arrays are seldom aligned to more than that.
#define STREAMING \
  "#ifdef __clang__\n" \
  "typedef float v_aligned_piece __attribute__((vector_size(16), may_alias));\n" \
  "#define v_stream_piece(p, v) __builtin_nontemporal_store(v, (v_aligned_piece *)(p))\n" \
  "#else\n" \
  "#define v_stream_piece __builtin_ia32_movntps\n" \
  "#endif\n" \
  "typedef float v_eight __attribute__((vector_size(32)));\n" \
  "#define v_half(v, i) __builtin_ia32_vextractf128_ps256((v_eight)(v), i)\n" \
  "#define v_stream(p, v) (v_stream_piece((float *)(p), v_half(v, 0)), \\\n" \
  "    v_stream_piece((float *)(p) + 4, v_half(v, 1)))\n" \
  "#define v_fence __builtin_ia32_sfence\n"
// clang-format on

const char *transposing_prelude(lu_target target) {
  switch (target.isa) {
  case LU_ISA_AVX2:
    return COMMON PAIR TWO_PIECES HALVES STREAMING;
  case LU_ISA_AVX512:
    return COMMON PAIR FOUR_PIECES;
  default:
    return COMMON ONE_PIECE;
  }
}
