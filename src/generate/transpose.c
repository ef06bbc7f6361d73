// Transposing packed items in registers, with networks of two-source shuffles.
//
// AVX2 shuffles cheaply only within each half of a vector. So there the halves are loaded
// apart, and each goes through the network of a vector half as long. We call that length a group.
// Where a half is exactly one item, whole vectors are loaded and the lanes left in the order that
// results, which we call dealt.
#include "generate/generate.h"

enum {
  MAX_LANES = 16
};

transposer make_transposer(lu_text *text, const marked_law *law, lu_target target) {
  bool has_halves = target.isa == LU_ISA_AVX2;
  bool is_dealt = has_halves && target.precision == LU_SINGLE;
  for (int port = 0; port < law->port_count; port++) {
    is_dealt &= law->ports[port].size == 4 || law->ports[port].size == 1;
  }
  return (transposer){.text = text,
                      .target = target,
                      .group = has_halves ? target.lanes / 2 : target.lanes,
                      .is_dealt = is_dealt && !law->structs};
}

static const char *begin_vector(transposer *t) {
  const char *name = lu_format(t->text->arena, "s%d", ++t->number);
  lu_append(t->text, "%s__attribute__((unused)) const v_float %s = ", t->indent, name);
  return name;
}

// Lane i of each group is lane picks[i] of that group of `a` followed by that of `b`.
static const char *shuffle(transposer *t, const char *a, const char *b, const int *picks) {
  int group = t->group;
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
  int group = t->group;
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

static const char *rotate_lanes(transposer *t, const char *v, int first) {
  return shuffle(t, v, v, (int[]){first % 4, (first + 1) % 4, (first + 2) % 4, (first + 3) % 4});
}

// Scalar j of item i lies in lane i + j, modulo four. So each scalar's vector needs one rotation,
// and the rest is blends, which are cheaper than shuffles.
static void transpose_four_matrices(transposer *t, const char **v, bool is_split) {
  for (int j = 0; !is_split && j < 9; j++) {
    v[j] = rotate_lanes(t, v[j], 12 - j);
  }
  int apart = is_split ? 2 : 1; // The sources of one lane and the next.
  const char *pairs[9];
  for (int i = 0; i < 9; i++) {
    pairs[i] = shuffle(t, v[i], v[(i + apart) % 9], (int[]){0, 5, 2, 7});
  }
  for (int i = 0; i < 9; i++) {
    int first = is_split ? 7 * i : 4 * i;
    v[i] = shuffle(t, pairs[first % 9], pairs[(first + 2 * apart) % 9], (int[]){0, 1, 6, 7});
  }
  for (int j = 0; is_split && j < 9; j++) {
    v[j] = rotate_lanes(t, v[j], j);
  }
}

static void transpose_directly(transposer *t, const char **v, int size, bool is_split) {
  int group = t->group;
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
  if (t->group == 4 && size == 9) {
    transpose_four_matrices(t, v, is_split);
    return;
  }
  int factor = size % 2 == 0 ? 2 : size % 3 == 0 ? 3 : size;
  if (factor == size || t->group == 2) {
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
  return t->target.isa == LU_ISA_AVX2 && size > 1 && !t->is_dealt;
}

static const char *reorder(transposer *t, const char *vector, const char *order) {
  const char *name = begin_vector(t);
  lu_append(t->text, "v_shuffle(%s, %s, %s);\n", vector, vector, order);
  return name;
}

const char *to_lane_order(transposer *t, const char *vector) {
  return t->is_dealt ? reorder(t, vector, "0, 2, 4, 6, 1, 3, 5, 7") : vector;
}

static const char *to_item_order(transposer *t, const char *vector) {
  return t->is_dealt ? reorder(t, vector, "0, 4, 1, 5, 2, 6, 3, 7") : vector;
}

void write_packed_load(transposer *t, const char *pointer, int size, const char **vectors) {
  int group = t->group;
  for (int i = 0; i < size; i++) {
    vectors[i] = begin_vector(t);
    if (goes_by_halves(t, size)) {
      lu_append(t->text, "v_load_halves(%s + %d, %s + %d);\n", pointer, i * group, pointer,
                (size + i) * group);
    } else {
      lu_append(t->text, "v_load_once(%s + %d);\n", pointer, i * t->target.lanes);
    }
  }
  transpose(t, vectors, size, true);
  if (size == 1) {
    vectors[0] = to_lane_order(t, vectors[0]);
  }
}

// Each item is cut into pieces of 16 bytes, of which the last may overlap the one before.
void write_spaced_load(transposer *t, const char *bytes, const char *step, int size,
                       const char **vectors) {
  int whole_group = t->group;
  int width = width_of(t->target);
  int group = t->group = 16 / width;
  int taken = size < group ? size : group;
  for (int next = 0; next < size; next += taken) {
    int first = next + taken > size ? size - taken : next;
    const char *rows[4];
    for (int i = 0; i < group; i++) {
      rows[i] = begin_vector(t);
      lu_append(t->text, "v_pieces(%s, %s + %d * %s + %d, %d * %s);\n",
                taken < group ? "v_three" : "v_four", bytes, t->is_dealt ? 2 * i : i, step,
                first * width, t->is_dealt ? 1 : group, step);
    }
    transpose(t, rows, group, true);
    for (int i = 0; i < taken; i++) {
      vectors[first + i] = rows[i == taken - 1 ? group - 1 : i];
    }
  }
  t->group = whole_group;
}

// The two halves that lie side by side at `place`, when all the low ones come first.
static const char *pair_halves(transposer *t, const char **vectors, int size, int place) {
  int group = t->group;
  const char *name = begin_vector(t);
  lu_append(t->text, "v_shuffle(%s, %s", vectors[place % size], vectors[(place + 1) % size]);
  for (int lane = 0; lane < 2 * group; lane++) {
    int side = lane / group;
    lu_append(t->text, ", %d", (2 * side + (place + side) / size) * group + lane % group);
  }
  lu_append(t->text, ");\n");
  return name;
}

void write_packed_store(transposer *t, const char *store, const char *pointer, int size,
                        const char **vectors) {
  if (size == 1) {
    vectors[0] = to_item_order(t, vectors[0]);
  }
  transpose(t, vectors, size, false);
  for (int i = 0; i < size; i++) {
    const char *vector =
        goes_by_halves(t, size) ? pair_halves(t, vectors, size, 2 * i) : vectors[i];
    lu_append(t->text, "%s%s(%s + %d, %s);\n", t->indent, store, pointer, i * t->target.lanes,
              vector);
  }
}
