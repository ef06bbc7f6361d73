// <lusine/inline.h> compiles cleanly as C and C++, and gives a batch's bits in a user's build that
// fuses whatever it can, the user's own products included.
#include "check.h"

#include "base/text.h"
#include "kernel/code.h"
#include "laws/kernels.h"

#include <dlfcn.h>

#define COMPILE LU_C_COMPILER " -Wall -Wextra -Wshadow -Wconversion -pedantic -Werror -Igenerated"

enum {
  COUNT = 1000
};

// Calls an inline form on each item of packed arrays, after multiplying the inputs by a factor.
typedef void caller(size_t count, void *const *arrays, double factor);

static void write_caller(lu_text *text, const lu_law *law, const char *type, const char *suffix) {
  int port_count = law->input_count + law->output_count;
  lu_append(text, "void call_%s%s(size_t count, void *const *arrays, double factor) {\n", law->name,
            suffix);
  lu_append(text, "  for (size_t i = 0; i < count; i++) {\n");
  for (int port = 0; port < law->input_count; port++) {
    int size = law->ports[port].size;
    lu_append(text, "    %s in%d[%d];\n", type, port, size);
    for (int i = 0; i < size; i++) {
      lu_append(text, "    in%d[%d] = ((%s *)arrays[%d])[i * %d + %d] * (%s)factor;\n", port, i,
                type, port, size, i, type);
    }
  }
  lu_append(text, "    lu_%s_one%s(", law->name, suffix);
  for (int port = 0; port < law->input_count; port++) {
    lu_append(text, "%sin%d, ", law->ports[port].rank ? "" : "*", port);
  }
  for (int port = law->input_count; port < port_count; port++) {
    lu_append(text, "(%s *)arrays[%d] + i * %d%s", type, port, law->ports[port].size,
              port + 1 < port_count ? ", " : ");\n  }\n}\n");
  }
}

static void *compile_callers(lu_arena *arena) {
  lu_text text = lu_empty_text(arena);
  lu_append(&text, "#include <lusine/inline.h>\n");
  for (int i = 0; i < lu_public_law_count; i++) {
    write_caller(&text, lu_public_laws[i], "double", "");
    write_caller(&text, lu_public_laws[i], "float", "_f");
  }
  FILE *file = fopen("callers.c", "w");
  CHECK(file && fputs(text.chars, file) != EOF && fclose(file) == 0);
  CHECK(system(COMPILE " -xc++ -std=c++11 -fsyntax-only callers.c") == 0);
  const char *fusing = lu_set_isa("avx2") == LU_OK ? "-mavx2 -mfma" : "";
  CHECK(system(lu_format(arena, COMPILE " -O2 %s -shared -fPIC callers.c -o callers.so -lm",
                         fusing)) == 0);
  void *library = dlopen("./callers.so", RTLD_NOW);
  CHECK(library);
  return library;
}

static void check_law(lu_arena *arena, const lu_law *law, lu_precision precision, caller *call) {
  static uint64_t seed = 5;
  const double factor = 1.1;
  void *arrays[LU_MAX_PORTS];
  lu_operand operands[LU_MAX_PORTS];
  for (int port = 0; port < law->input_count + law->output_count; port++) {
    int size = law->ports[port].size;
    arrays[port] = LU_NEW(arena, double, COUNT *size);
    operands[port] = (lu_operand){.data = LU_NEW(arena, double, COUNT *size),
                                  .step = size * (precision == LU_SINGLE ? 4 : 8)};
    for (int i = 0; i < COUNT * size; i++) {
      double number = random_signed(&seed) * (i / size % 10 ? 1 : 1e-22);
      set_number(arrays[port], i, precision, number);
      set_number(operands[port].data, i, precision,
                 precision == LU_SINGLE ? (float)number * (float)factor : number * factor);
    }
  }
  call(COUNT, arrays, factor);
  lu_apply(law, precision, COUNT, operands);
  for (int port = law->input_count; port < law->input_count + law->output_count; port++) {
    for (int i = 0; i < COUNT * law->ports[port].size; i++) {
      CHECK(are_same(get_number(arrays[port], i, precision),
                     get_number(operands[port].data, i, precision)));
    }
  }
}

static void check_all(void *arena) {
  void *library = compile_callers(arena);
  for (int i = 0; i < lu_public_law_count; i++) {
    const lu_law *law = lu_public_laws[i];
    check_law(arena, law, LU_DOUBLE,
              (caller *)dlsym(library, lu_format(arena, "call_%s", law->name)));
    check_law(arena, law, LU_SINGLE,
              (caller *)dlsym(library, lu_format(arena, "call_%s_f", law->name)));
  }
}

int main(void) {
  lu_arena arena = {0};
  CHECK_OK(lu_protect(&arena, check_all, &arena));
  lu_arena_free(&arena);
  return 0;
}
