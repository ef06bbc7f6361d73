// Random graphs, thick with branches and loops, give what an interpreter does on each instruction
// set. An argument sets the number of rounds.
#include "compiled.h"

#include <string.h>

enum {
  COUNT = 192,
  GRAPHS = 4, // In one round.
  INPUTS = 8,
  ROOTS = 6,
  MAX_VALUES = 2000,
};

static int rounds = 1;
static uint64_t seed;

static int below(int limit) {
  return (int)((random_signed(&seed) + 1) / 2 * limit);
}

// The values in scope, by type.
typedef struct scope {
  lu_ref values[3][MAX_VALUES];
  int counts[3];
  lu_ref loop;
  bool is_uniform; // Only uniform values may be used.
} scope;

static lu_scalar input_type(int index) {
  return index < 4 ? LU_FLOAT : index < 6 ? LU_INT : LU_BOOL;
}

static void add(const lu_graph *g, scope *s, lu_ref ref) {
  lu_scalar type = g->nodes[ref].type;
  s->values[type][s->counts[type]++] = ref;
}

// Mostly a recent one, so that long chains form.
static lu_ref pick(const lu_graph *g, const scope *s, lu_scalar type) {
  for (;;) {
    int count = s->counts[type];
    lu_ref ref = s->values[type][count - 1 - below(below(4) && count > 3 ? 3 : count)];
    if (!s->is_uniform || g->nodes[ref].lattice == LU_UNIFORM) {
      return ref;
    }
  }
}

static lu_ref random_operation(lu_graph *g, const scope *s) {
  static const lu_op sums[] = {LU_OP_ADD, LU_OP_SUBTRACT, LU_OP_MULTIPLY, LU_OP_DIVIDE};
  static const lu_op unary[] = {LU_OP_NEGATE, LU_OP_ABS, LU_OP_FLOOR};
  lu_ref a = pick(g, s, LU_FLOAT), b = pick(g, s, LU_FLOAT), c = pick(g, s, LU_FLOAT);
  lu_ref i = pick(g, s, LU_INT), j = pick(g, s, LU_INT);
  lu_ref p = pick(g, s, LU_BOOL), q = pick(g, s, LU_BOOL);
  switch (below(16)) {
  case 0:
    return lu_op2(g, LU_OP_LESS + below(3), a, b);
  case 1:
    return i == j ? lu_op1(g, LU_OP_TO_FLOAT, i) : lu_op2(g, LU_OP_LESS + below(3), i, j);
  case 2:
    return p == q ? lu_op1(g, LU_OP_NOT, p) : lu_op2(g, LU_OP_AND + below(3), p, q);
  case 3:
    return lu_op2(g, LU_OP_ADD + below(5), i, j);
  case 4:
    return lu_op1(g, unary[below(3)], a);
  case 5:
    return lu_op2(g, LU_OP_COPYSIGN, lu_op1(g, LU_OP_SQRT, lu_op1(g, LU_OP_ABS, a)),
                  lu_op3(g, LU_OP_SELECT, p, lu_float(g, -1), lu_float(g, 0)));
  case 6:
    return lu_op1(g, LU_OP_RARELY, lu_op2(g, LU_OP_LESS, a, lu_float(g, -0.95)));
  case 7:
    return below(2) ? lu_op3(g, LU_OP_SELECT, p, i, j)
                    : lu_op3(g, LU_OP_SELECT, p, q, pick(g, s, LU_BOOL));
  case 8:
  case 9:
    return lu_op3(g, LU_OP_SELECT, p, a, b);
  case 10:
  case 11:
    return lu_op3(g, LU_OP_FMA, a, b, c);
  default:
    return lu_op2(g, sums[below(4)], a, a == b ? lu_float(g, random_signed(&seed)) : b);
  }
}

static void add_statements(lu_graph *g, scope *s, int count, int depth);

static void add_branch(lu_graph *g, scope *s, int depth) {
  lu_ref condition = pick(g, s, LU_BOOL);
  lu_ref sides[2][3];
  for (int side = 0; side < 2; side++) {
    scope inner = *s;
    add_statements(g, &inner, below(14), depth + 1);
    for (int i = 0; i < 3; i++) {
      sides[side][i] = pick(g, &inner, LU_FLOAT);
    }
  }
  for (int i = 0; i < 3; i++) {
    add(g, s, lu_op3(g, LU_OP_SELECT, condition, sides[0][i], sides[1][i]));
  }
}

// Like the front end's loops, it has a uniform counter beside its other carries.
static void add_loop(lu_graph *g, scope *s, int depth) {
  scope inner = *s;
  inner.is_uniform = true;
  lu_ref turns = lu_op2(g, LU_OP_REMAINDER, pick(g, &inner, LU_INT), lu_constant(g, LU_INT, 4));
  inner.is_uniform = s->is_uniform || below(4) == 0;
  inner.loop = lu_op2(g, LU_OP_LOOP, turns, s->loop);
  lu_ref carries[4];
  for (int i = 0; i < 4; i++) {
    lu_ref first = i ? pick(g, &inner, LU_FLOAT) : lu_constant(g, LU_INT, 0);
    lu_node carry = {
        .op = LU_OP_CARRY, .operands = {inner.loop, first}, .lattice = i && !inner.is_uniform};
    carries[i] = lu_add_node(g, carry);
  }
  for (int i = 0; i < 4; i++) {
    add(g, &inner, carries[i]);
  }
  add_statements(g, &inner, below(14), depth + 1);
  for (int i = 0; i < 4; i++) {
    lu_ref next =
        i ? pick(g, &inner, LU_FLOAT) : lu_op2(g, LU_OP_ADD, carries[0], lu_constant(g, LU_INT, 1));
    g->nodes[carries[i]].operands[2] = next;
  }
  lu_ref end = lu_op1(g, LU_OP_END, inner.loop);
  for (int i = 0; i < 4; i++) {
    add(g, s, lu_op2(g, LU_OP_AFTER, end, carries[i]));
  }
}

static void add_statements(lu_graph *g, scope *s, int count, int depth) {
  for (int i = 0; i < count; i++) {
    int kind = depth < 3 ? below(16) : 9;
    if (kind < 2) {
      add_branch(g, s, depth);
    } else if (kind < 3) {
      add_loop(g, s, depth);
    } else {
      add(g, s, random_operation(g, s));
    }
  }
}

typedef struct sample {
  lu_graph *graph;
  lu_ref roots[ROOTS];
} sample;

static sample random_sample(lu_arena *arena, lu_precision precision) {
  lu_graph *g = lu_new_graph(arena, precision);
  scope *s = LU_NEW(arena, scope, 1);
  for (int i = 0; i < INPUTS; i++) {
    add(g, s, lu_input(g, input_type(i), i, i % 2));
  }
  add_statements(g, s, 24, 0);
  sample made;
  for (int i = 0; i < ROOTS; i++) {
    made.roots[i] = pick(g, s, i < 2 ? LU_INT + i : LU_FLOAT);
  }
  made.graph = lu_expand(g, made.roots, ROOTS);
  return made;
}

static double int_result(lu_op op, int64_t a, int64_t b) {
  int64_t results[] = {a + b, a - b, a * b, b ? a / b : 0, b ? a % b : a};
  return (int32_t)(uint32_t)results[op - LU_OP_ADD];
}

static double result_of(const lu_node *node, lu_precision precision, double a, double b, double c) {
  if (node->type == LU_INT && node->op >= LU_OP_ADD && node->op <= LU_OP_REMAINDER) {
    return int_result(node->op, (int64_t)a, (int64_t)b);
  }
  const double results[] = {
      [LU_OP_CONSTANT] = node->number,
      [LU_OP_ADD] = a + b,
      [LU_OP_SUBTRACT] = a - b,
      [LU_OP_MULTIPLY] = a * b,
      [LU_OP_DIVIDE] = a / b,
      [LU_OP_NEGATE] = -a,
      [LU_OP_FMA] = precision == LU_SINGLE ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c),
      [LU_OP_ABS] = fabs(a),
      [LU_OP_COPYSIGN] = copysign(a, b),
      [LU_OP_SQRT] = sqrt(a),
      [LU_OP_FLOOR] = floor(a),
      [LU_OP_LESS] = a < b,
      [LU_OP_LESS_EQUAL] = a <= b,
      [LU_OP_EQUAL] = a == b,
      [LU_OP_AND] = a && b,
      [LU_OP_OR] = a || b,
      [LU_OP_XOR] = a != b,
      [LU_OP_NOT] = !a,
      [LU_OP_SELECT] = a ? b : c,
      [LU_OP_TO_FLOAT] = a,
      [LU_OP_RARELY] = a,
      [LU_OP_AFTER] = b,
  };
  bool is_single = node->type == LU_FLOAT && precision == LU_SINGLE;
  return is_single ? (float)results[node->op] : results[node->op];
}

static double get(const void *array, size_t index, lu_scalar type, lu_precision precision) {
  return type == LU_FLOAT ? get_number(array, index, precision) : ((const int32_t *)array)[index];
}

// Walks the nodes in order and jumps back at a loop's end. A loop of no turns is walked once for
// the sake of the nodes in it that it does not change.
static void interpret(const lu_graph *g, void *const *inputs, size_t item, double *values) {
  double *turns = calloc(g->count, sizeof *turns);
  double *next = calloc(g->count, sizeof *next);
  for (lu_ref ref = 1; ref < g->count; ref++) {
    const lu_node *node = &g->nodes[ref];
    const lu_ref *operands = node->operands;
    lu_ref loop = operands[0];
    if (node->op == LU_OP_INPUT) {
      values[ref] = get(inputs[node->index], node->lattice ? item : 0, node->type, g->precision);
    } else if (node->op == LU_OP_LOOP) {
      values[ref] = values[operands[0]];
      turns[ref] = 0;
    } else if (node->op == LU_OP_CARRY) {
      values[ref] = turns[loop] ? values[ref] : values[operands[1]];
    } else if (node->op != LU_OP_END) {
      values[ref] = result_of(node, g->precision, values[operands[0]], values[operands[1]],
                              values[operands[2]]);
    } else if (values[loop] > 0) {
      for (lu_ref i = loop; i < ref; i++) {
        bool is_carried = g->nodes[i].op == LU_OP_CARRY && g->nodes[i].loop == loop;
        next[i] = values[is_carried ? g->nodes[i].operands[2] : i];
      }
      memcpy(values + loop, next + loop, (ref - loop) * sizeof *next);
      ref = ++turns[loop] < values[loop] ? loop : ref;
    }
  }
  free(turns);
  free(next);
}

// Some runs of items are alike, so that whole vectors agree on their conditions.
static void choose_inputs(void *const *inputs, lu_precision precision) {
  for (int i = 0; i < INPUTS; i++) {
    double u = 0;
    for (size_t item = 0; item < COUNT; item++) {
      u = item < 64 || item % 64 == 0 || below(200) == 0 ? random_signed(&seed) : u;
      if (input_type(i) == LU_FLOAT) {
        set_number(inputs[i], item, precision, u);
      } else {
        ((int32_t *)inputs[i])[item] = input_type(i) == LU_BOOL ? u > 0 : (int)(3 + 5 * u);
      }
    }
  }
}

static void check_sample(const sample *s, compiled_graph *run) {
  static double arrays[INPUTS + ROOTS][COUNT];
  void *pointers[INPUTS + ROOTS];
  for (int i = 0; i < INPUTS + ROOTS; i++) {
    pointers[i] = arrays[i];
  }
  const lu_graph *g = s->graph;
  double *values = LU_NEW(g->arena, double, g->count);
  for (int trial = 0; trial < 4; trial++) {
    choose_inputs(pointers, g->precision);
    run(COUNT, pointers, pointers + INPUTS);
    for (size_t item = 0; item < COUNT; item++) {
      interpret(g, pointers, item, values);
      for (int i = 0; i < ROOTS; i++) {
        double got = get(pointers[INPUTS + i], item, g->nodes[s->roots[i]].type, g->precision);
        CHECK(are_same(got, values[s->roots[i]]));
      }
    }
  }
}

static void check_round(lu_arena *arena, lu_target target) {
  sample samples[GRAPHS];
  lu_text code = lu_empty_text(arena);
  for (int i = 0; i < GRAPHS; i++) {
    samples[i] = random_sample(arena, target.precision);
    target.ways = 1 << i % 3;
    write_graph(&code, lu_format(arena, "graph%d", i), samples[i].graph, samples[i].roots, ROOTS,
                target);
  }
  // Scalar code must hold out against a compiler that fuses what it can.
  bool may_fuse = target.isa == LU_ISA_SCALAR && lu_set_isa("avx2") == LU_OK;
#ifdef __clang__
  void *library = compile(&code, target, may_fuse ? "-mfma -ffp-contract=on" : "");
#else
  void *library = compile(&code, target, may_fuse ? "-mfma -ffp-contract=fast" : "");
#endif
  for (int i = 0; library && i < GRAPHS; i++) {
    check_sample(&samples[i], (compiled_graph *)dlsym(library, lu_format(arena, "graph%d", i)));
  }
}

static const char *body_of(lu_graph *g, lu_ref *roots, int count) {
  lu_text text = lu_empty_text(g->arena);
  g = lu_expand(g, roots, count);
  return lu_emit(g, roots, count, lu_target_for(LU_ISA_AVX2, LU_DOUBLE), 0, read_array, &text).body;
}

// A costly side stays behind its test even when the selects on it are used under other conditions.
static void check_skipping(lu_arena *arena) {
  lu_graph *g = lu_new_graph(arena, LU_DOUBLE);
  lu_ref x = lu_input(g, LU_FLOAT, 0, 1), y = lu_input(g, LU_FLOAT, 1, 1);
  lu_ref p = lu_input(g, LU_BOOL, 2, 1), q = lu_input(g, LU_BOOL, 3, 1);
  lu_ref costly = lu_op1(g, LU_OP_SQRT, lu_op1(g, LU_OP_SQRT, x));
  lu_ref roots[] = {
      lu_op3(g, LU_OP_SELECT, p, costly, x),
      lu_op3(g, LU_OP_SELECT, q, lu_op3(g, LU_OP_SELECT, p, costly, y), x),
  };
  const char *body = body_of(g, roots, 2);
  const char *test = strstr(body, "if (v_any");
  CHECK(test && test < strstr(body, "v_sqrt"));
}

// Neither the depth of a graph nor that of its branches may exhaust the stack or our patience.
static void check_long_chain(lu_arena *arena) {
  lu_graph *g = lu_new_graph(arena, LU_DOUBLE);
  lu_ref x = lu_input(g, LU_FLOAT, 0, 1);
  lu_ref root = x;
  for (int i = 0; i < 25000; i++) {
    lu_ref is_below = lu_op2(g, LU_OP_LESS, x, lu_float(g, i));
    root = lu_op3(g, LU_OP_SELECT, is_below, lu_op1(g, LU_OP_SQRT, root), x);
  }
  CHECK(strlen(body_of(g, &root, 1)) > 25000 * strlen("v_sqrt"));
}

static void check_all(void *arena) {
  check_skipping(arena);
  check_long_chain(arena);
  for (int round = 0; round < rounds; round++) {
    for (lu_precision precision = LU_SINGLE; precision <= LU_DOUBLE; precision++) {
      for (lu_isa_id isa = 0; isa < LU_ISA_COUNT; isa++) {
        if (is_native(isa)) {
          seed = (round * 2 + precision) * LU_ISA_COUNT + isa;
          check_round(arena, lu_target_for(isa, precision));
        }
      }
    }
  }
}

int main(int count, char **arguments) {
  rounds = count > 1 ? atoi(arguments[1]) : rounds;
  lu_arena arena = {0};
  CHECK_OK(lu_protect(&arena, check_all, &arena));
  lu_arena_free(&arena);
  return 0;
}
