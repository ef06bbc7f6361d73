// Transposing packed items in registers, with networks of two-source shuffles.
//
// AVX2 shuffles cheaply only within each half of a vector. So there the halves are loaded
// apart, and each goes through the network of a vector half as long. We call that length a group.
#include "generate/generate.h"

enum {
  MAX_LANES = 16
};

static int group_of(lu_target target) {
  return target.isa == LU_ISA_AVX2 ? target.lanes / 2 : target.lanes;
}

// clang-format off
#define SHUFFLE \
  "#ifdef __clang__\n" \
  "#define v_shuffle __builtin_shufflevector\n" \
  "#else\n" \
  "#define v_shuffle(a, b, ...) __builtin_shuffle(a, b, (v_long){__VA_ARGS__})\n" \
  "#endif\n"

// A broadcast and a blend keep out of the shuffles' way, as an insertion would not.
#define HALVES \
  "typedef float v_half __attribute__((vector_size(16), aligned(4), may_alias));\n" \
  "#ifdef __clang__\n" \
  "#define v_join(p, q) __builtin_shufflevector(*(p), *(q), 0, 1, 2, 3, 4, 5, 6, 7)\n" \
  "#else\n" \
  "#define v_join(p, q) __builtin_ia32_blendps256(__builtin_ia32_ps256_ps(*(p)), \\\n" \
  "    __builtin_ia32_vbroadcastf128_ps256((const void *)(q)), 0xf0)\n" \
  "#endif\n" \
  "#define v_load_halves(p, q) ((v_float)v_join((const v_half *)(p), (const v_half *)(q)))\n"
// clang-format on

const char *transposing_prelude(lu_target target) {
  return target.isa == LU_ISA_AVX2 ? SHUFFLE HALVES : SHUFFLE;
}

static const char *begin_vector(transposer *t) {
  const char *name = lu_format(t->text->arena, "s%d", ++t->number);
  lu_append(t->text, "%sconst v_float %s = ", t->indent, name);
  return name;
}

// Lane i of each group is lane picks[i] of that group of `a` followed by that of `b`.
static const char *shuffle(transposer *t, const char *a, const char *b, const int *picks) {
  int group = group_of(t->target);
  const char *name = begin_vector(t);
  lu_append(t->text, "v_shuffle(%s, %s", a, b);
  for (int lane = 0; lane < t->target.lanes; lane++) {
    int pick = picks[lane % group];
    lu_append(t->text, ", %d", pick / group * t->target.lanes + lane - lane % group + pick % group);
  }
  lu_append(t->text, ");\n");
  return name;
}

// The same from any number of sources, which it merges one by one.
static const char *collect(transposer *t, const char **sources, int count, const int *picks) {
  int group = group_of(t->target);
  const char *merged = NULL;
  int places[MAX_LANES];
  for (int source = 0; source < count; source++) {
    bool is_used = false;
    for (int lane = 0; lane < group; lane++) {
      bool is_here = picks[lane] / group == source;
      is_used |= is_here;
      if (is_here || !merged) {
        places[lane] = (merged ? group : 0) + picks[lane] % group;
      }
    }
    if (is_used && merged) {
      merged = shuffle(t, merged, sources[source], places);
      for (int lane = 0; lane < group; lane++) {
        places[lane] = lane;
      }
    } else if (is_used) {
      merged = sources[source];
    }
  }
  return merged;
}

// These use only shuffles that take two lanes from each source, which x86 has as one instruction.
static void transpose_four_triples(transposer *t, const char **v, bool is_split) {
  const char *a = v[0], *b = v[1], *c = v[2];
  if (is_split) {
    const char *xy = shuffle(t, b, c, (int[]){2, 3, 5, 6});
    const char *yz = shuffle(t, a, b, (int[]){1, 2, 4, 5});
    v[0] = shuffle(t, a, xy, (int[]){0, 3, 4, 6});
    v[1] = shuffle(t, yz, xy, (int[]){0, 2, 5, 7});
    v[2] = shuffle(t, yz, c, (int[]){1, 3, 4, 7});
  } else {
    const char *xy = shuffle(t, a, b, (int[]){0, 2, 4, 6});
    const char *yz = shuffle(t, b, c, (int[]){1, 3, 5, 7});
    const char *zx = shuffle(t, c, a, (int[]){0, 2, 5, 7});
    v[0] = shuffle(t, xy, zx, (int[]){0, 2, 4, 6});
    v[1] = shuffle(t, yz, xy, (int[]){0, 2, 5, 7});
    v[2] = shuffle(t, zx, yz, (int[]){1, 3, 5, 7});
  }
}

static void transpose_directly(transposer *t, const char **v, int size, bool is_split) {
  int group = group_of(t->target);
  if (group == 4 && size == 3) {
    transpose_four_triples(t, v, is_split);
    return;
  }
  const char **sources = lu_arena_copy(t->text->arena, v, size, sizeof *v);
  for (int i = 0; i < size; i++) {
    int picks[MAX_LANES];
    for (int lane = 0; lane < group; lane++) {
      int place = i * group + lane;
      picks[lane] = is_split ? lane * size + i : place % size * group + place / size;
    }
    v[i] = collect(t, sources, size, picks);
  }
}

// Splits packed items into their scalars, or joins them. A size with a small factor is first dealt
// out into that many runs, each of which is a smaller problem.
static void transpose(transposer *t, const char **v, int size, bool is_split) {
  int factor = size % 2 == 0 ? 2 : size % 3 == 0 ? 3 : size;
  if (factor == size || group_of(t->target) == 2) {
    transpose_directly(t, v, size, is_split);
    return;
  }
  for (int i = 0; is_split && i < size; i += factor) {
    transpose_directly(t, v + i, factor, true);
  }
  int length = size / factor;
  const char **run = LU_NEW(t->text->arena, const char *, length);
  for (int first = 0; first < factor; first++) {
    for (int i = 0; i < length; i++) {
      run[i] = v[first + i * factor];
    }
    transpose(t, run, length, is_split);
    for (int i = 0; i < length; i++) {
      v[first + i * factor] = run[i];
    }
  }
  for (int i = 0; !is_split && i < size; i += factor) {
    transpose_directly(t, v + i, factor, false);
  }
}

static bool goes_by_halves(const transposer *t, int size) {
  return t->target.isa == LU_ISA_AVX2 && size > 1;
}

void write_packed_load(transposer *t, const char *pointer, int size, const char **vectors) {
  int group = group_of(t->target);
  for (int i = 0; i < size; i++) {
    vectors[i] = begin_vector(t);
    if (goes_by_halves(t, size)) {
      lu_append(t->text, "v_load_halves(%s + %d, %s + %d);\n", pointer, i * group, pointer,
                (size + i) * group);
    } else {
      lu_append(t->text, "v_load_once(%s + %d);\n", pointer, i * group);
    }
  }
  transpose(t, vectors, size, true);
}

// The two halves that lie side by side at `place`, when all the low ones come first.
static const char *pair_halves(transposer *t, const char **vectors, int size, int place) {
  int group = group_of(t->target);
  const char *name = begin_vector(t);
  lu_append(t->text, "v_shuffle(%s, %s", vectors[place % size], vectors[(place + 1) % size]);
  for (int lane = 0; lane < 2 * group; lane++) {
    int side = lane / group;
    lu_append(t->text, ", %d", (2 * side + (place + side) / size) * group + lane % group);
  }
  lu_append(t->text, ");\n");
  return name;
}

void write_packed_store(transposer *t, const char *pointer, int size, const char **vectors) {
  transpose(t, vectors, size, false);
  for (int i = 0; i < size; i++) {
    const char *vector =
        goes_by_halves(t, size) ? pair_halves(t, vectors, size, 2 * i) : vectors[i];
    lu_append(t->text, "%sv_store(%s + %d, %s);\n", t->indent, pointer, i * t->target.lanes,
              vector);
  }
}
