// The elementary functions against libm's long doubles, and on each instruction set against the
// others. An argument sets the number of rounds, and asks for the worst errors to be printed.
#include "compiled.h"

#include <float.h>

enum {
  COUNT = 4096
};

typedef struct function {
  const char *name;
  lu_op op;
  long double (*unary)(long double);
  long double (*binary)(long double, long double);
  double bound; // In units in the last place.
} function;

static const function functions[] = {
    {"sin", LU_OP_SIN, sinl, NULL, 2},       {"cos", LU_OP_COS, cosl, NULL, 2},
    {"atan2", LU_OP_ATAN2, NULL, atan2l, 2}, {"exp", LU_OP_EXP, expl, NULL, 1},
    {"expm1", LU_OP_EXPM1, expm1l, NULL, 2}, {"log", LU_OP_LOG, logl, NULL, 2},
    {"log1p", LU_OP_LOG1P, log1pl, NULL, 2}, {"pow", LU_OP_POW, NULL, powl, 2},
};

enum {
  FUNCTION_COUNT = sizeof functions / sizeof *functions
};

static int rounds = 12;
static bool prints;
static uint64_t seed = 1;

static double special_value(size_t index, lu_precision precision) {
  static const double singles[] = {FLT_TRUE_MIN, FLT_MIN, FLT_MAX, 88.72283, 103.9, 0x1.f37c8ap+95};
  // The last of each lies nearer to a multiple of pi/2 than any other float does.
  static const double doubles[] = {DBL_TRUE_MIN, DBL_MIN, DBL_MAX,
                                   709.78,       745.1,   0x1.6ac5b262ca1ffp+849};
  static const double common[] = {
      0,           1,           2,           3,      0.5,    2.5,        10,
      INFINITY,    NAN,         M_PI,        M_PI_2, M_PI_4, M_LN2,      1e-20,
      1e20,        0x1p16,      0x1p30,      0x1p24, 0x1p53, 0x1p24 - 1, 0x1p53 - 1,
      1 + 0x1p-23, 1 - 0x1p-24, 1 - 0x1p-53, 127,    1023,
  };
  size_t which = index / 2 % 32;
  double number =
      which < 26 ? common[which] : (precision == LU_SINGLE ? singles : doubles)[which - 26];
  return index % 2 ? -number : number;
}

static double random_argument(int kind, lu_precision precision) {
  int reach = precision == LU_SINGLE ? 149 : 1074;
  double u = random_signed(&seed);
  double v = random_signed(&seed);
  switch (kind % 7) {
  case 0:
    return u;
  case 1:
    return 8 * u;
  case 2:
    return ldexp(u, (int)(v * reach));
  case 3:
    return ldexp(u, (int)(v * 34));
  case 4:
    return u * reach * M_LN2;
  case 5:
    return 1 + ldexp(u, (int)(-fabs(v) * 24));
  default:
    return (double)(roundl(ldexp(u, (int)(fabs(v) * 32))) * acosl(0));
  }
}

static void choose_arguments(const function *f, int round, lu_precision precision, void *x,
                             void *y) {
  for (size_t i = 0; i < COUNT; i++) {
    // Runs of one kind let whole vectors skip a branch.
    int kind = (int)(round % 2 ? i : i / 64);
    double a = round ? random_argument(kind, precision) : special_value(i, precision);
    double b = round ? random_argument(kind / 7, precision) : special_value(i / 64, precision);
    if (f->op == LU_OP_POW && round > 2) {
      // Reach every size of result, and negative bases with whole exponents.
      b = random_argument(4, precision) / log(fabs(a));
      b = a < 0 ? floor(b) : b;
    }
    set_number(x, i, precision, a);
    set_number(y, i, precision, b);
  }
}

static double error_in_ulps(double got, long double want, lu_precision precision) {
  bool is_single = precision == LU_SINGLE;
  double rounded = is_single ? (float)want : (double)want;
  if (want == 0 || !isfinite(rounded) || !isfinite(got)) {
    return are_same(got, rounded) ? 0 : INFINITY;
  }
  if (!signbit(got) != !signbit(want)) {
    return INFINITY;
  }
  int exponent = (int)fmax(ilogbl(want), is_single ? -126 : -1022);
  return (double)ldexpl(fabsl(got - want), (is_single ? 23 : 52) - exponent);
}

static void *compile_functions(lu_arena *arena, lu_target target) {
  lu_text code = lu_empty_text(arena);
  for (const function *f = functions; f < functions + FUNCTION_COUNT; f++) {
    lu_graph *graph = lu_new_graph(arena, target.precision);
    lu_ref x = lu_input(graph, LU_FLOAT, 0, 1);
    lu_ref root = lu_op2(graph, f->op, x, f->binary ? lu_input(graph, LU_FLOAT, 1, 1) : 0);
    graph = lu_expand(graph, &root, 1);
    write_graph(&code, lu_format(arena, "our_%s", f->name), graph, &root, 1, target);
  }
  return compile(&code, target, "");
}

static void check_function(lu_arena *arena, const function *f, lu_precision precision,
                           void **libraries) {
  static double x[COUNT], y[COUNT], results[LU_ISA_COUNT][COUNT];
  double worst = 0, worst_x = 0, worst_y = 0;
  for (int round = 0; round < rounds; round++) {
    choose_arguments(f, round, precision, x, y);
    for (lu_isa_id isa = 0; isa < LU_ISA_COUNT; isa++) {
      if (!libraries[isa]) {
        continue;
      }
      compiled_graph *run =
          (compiled_graph *)dlsym(libraries[isa], lu_format(arena, "our_%s", f->name));
      run(COUNT, (void *[]){x, y}, (void *[]){results[isa]});
      for (size_t i = 0; i < COUNT; i++) {
        CHECK(
            are_same(get_number(results[isa], i, precision), get_number(results[0], i, precision)));
      }
    }
    for (size_t i = 0; i < COUNT; i++) {
      double a = get_number(x, i, precision), b = get_number(y, i, precision);
      long double want = f->unary ? f->unary(a) : f->binary(a, b);
      double error = error_in_ulps(get_number(results[0], i, precision), want, precision);
      if (!(error <= worst)) {
        worst = isnan(error) ? INFINITY : error;
        worst_x = a;
        worst_y = b;
      }
    }
  }
  if (prints || worst > f->bound) {
    printf("%-6s binary%d  %.2f ulp at %a", f->name, precision == LU_SINGLE ? 32 : 64, worst,
           worst_x);
    printf(f->binary ? ", %a\n" : "\n", worst_y);
  }
  CHECK(worst <= f->bound);
}

static void check_all(void *arena) {
  for (lu_precision precision = LU_SINGLE; precision <= LU_DOUBLE; precision++) {
    void *libraries[LU_ISA_COUNT] = {0};
    for (lu_isa_id isa = 0; isa < LU_ISA_COUNT; isa++) {
      libraries[isa] =
          is_native(isa) ? compile_functions(arena, lu_target_for(isa, precision)) : NULL;
    }
    for (int i = 0; i < FUNCTION_COUNT; i++) {
      check_function(arena, &functions[i], precision, libraries);
    }
  }
}

int main(int count, char **arguments) {
  if (count > 1) {
    rounds = atoi(arguments[1]);
    prints = true;
  }
  lu_arena arena = {0};
  CHECK_OK(lu_protect(&arena, check_all, &arena));
  lu_arena_free(&arena);
  return 0;
}
