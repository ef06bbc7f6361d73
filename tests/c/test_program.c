// Programs through the C interface.
#include "check.h"

#include <dirent.h>
#include <lusine/program.h>
#include <string.h>

static const char TEXT[] =
    "namespace demo;\n"
    "struct cell { int value; vector<float, 2> pair; bool is_odd; };\n"
    "lattice<cell, 3> box(spacing = 1 m, boundary = %s);\n"
    "struct { int total; } totals;\n"
    "void main() {\n"
    "  box.value = (box.value[%d, 0, 0] + 3 * box.value[-1, 1, 0] + box.value[0, 0, -2]) %% 1009;\n"
    "  box.is_odd = box.value %% 2 != 0;\n"
    "  totals.total = sum(box.value);\n"
    "}\n";

typedef struct box {
  lu_lattice_size size;
  bool is_periodic;
  int reach;
} box;

static lu_status create(box b, lu_program **program) {
  char text[sizeof TEXT + 32];
  snprintf(text, sizeof text, TEXT, b.is_periodic ? "periodic" : "wall", b.reach);
  lu_program_def def = lu_program_defaults();
  def.text = text;
  def.sizes = &b.size;
  def.size_count = 1;
  return lu_program_create(&def, program);
}

static int32_t value_at(box b, const int32_t *values, const long index[3]) {
  size_t site = 0;
  for (int axis = 0; axis < 3; axis++) {
    long size = (long)b.size.sites[axis];
    long inside = index[axis] < 0 ? 0 : index[axis];
    long i = b.is_periodic ? (index[axis] % size + size) % size : inside;
    site = site * (size_t)size + (size_t)(i < size ? i : size - 1);
  }
  return values[site];
}

static void step_plainly(box b, const int32_t *from, int32_t *to) {
  for (long i = 0; i < (long)b.size.sites[0]; i++) {
    for (long j = 0; j < (long)b.size.sites[1]; j++) {
      for (long k = 0; k < (long)b.size.sites[2]; k++) {
        *to++ = (value_at(b, from, (long[]){i + b.reach, j, k}) +
                 3 * value_at(b, from, (long[]){i - 1, j + 1, k}) +
                 value_at(b, from, (long[]){i, j, k - 2})) %
                1009;
      }
    }
  }
}

static void check_stencil(box b, int steps) {
  size_t count = b.size.sites[0] * b.size.sites[1] * b.size.sites[2];
  int32_t *start = calloc(4 * count, sizeof *start);
  CHECK(start);
  int32_t *got = start + count;
  int32_t *wanted[] = {got + count, got + 2 * count};
  uint64_t seed = count;
  for (size_t i = 0; i < count; i++) {
    start[i] = wanted[0][i] = (int32_t)(500 * (1 + random_signed(&seed)));
  }
  for (int step = 0; step < steps; step++) {
    step_plainly(b, wanted[step % 2], wanted[1 - step % 2]);
  }
  int32_t sum = 0;
  for (size_t i = 0; i < count; i++) {
    sum += wanted[steps % 2][i];
  }

  lu_program *program = NULL;
  CHECK_OK(create(b, &program));
  for (int threads = 1; threads <= 7; threads += 2) {
    lu_set_threads(threads);
    CHECK_OK(lu_program_store(program, "demo.box", "value", LU_ELEMENT_INT32, start, count));
    CHECK_OK(lu_program_run(program, "demo.main", (uint64_t)steps, (lu_progress){0}));
    CHECK_OK(lu_program_load(program, "demo.box", "value", LU_ELEMENT_INT32, got, count));
    CHECK(memcmp(got, wanted[steps % 2], count * sizeof *got) == 0);
    CHECK_OK(lu_program_load(program, "demo.totals", "total", LU_ELEMENT_INT32, got, 1));
    CHECK(got[0] == sum);
  }
  lu_program_free(program);
  free(start);
}

// The larger shapes are swept in waves, with a thin last block, and the smaller are all edge.
static void test_stencils(void) {
  static const size_t SHAPES[][3] = {{1, 1, 1},      {2, 1, 3},    {5, 7, 1},     {1, 300, 130},
                                     {100001, 1, 1}, {601, 9, 11}, {1201, 1, 61}, {3, 40, 129}};
  for (size_t i = 0; i < 2 * sizeof SHAPES / sizeof *SHAPES; i++) {
    const size_t *shape = SHAPES[i / 2];
    box b = {{"demo.box", 3, {shape[0], shape[1], shape[2]}}, i % 2, i % 2 ? 7 : 3};
    check_stencil(b, i % 3 ? 9 : 70);
  }
}

static const box SMALL = {{"demo.box", 3, {1, 2, 3}}, false, 3};

static bool says(lu_status status, const char *words) {
  return status == LU_BAD_INPUT && strstr(lu_error_message(), words);
}

static void test_fields(void) {
  lu_program *program = NULL;
  CHECK_OK(create(SMALL, &program));
  lu_field_info info;
  CHECK_OK(lu_program_field(program, "demo.box", "pair", &info));
  CHECK(info.element == LU_ELEMENT_FLOAT && info.lattice_rank == 3 && info.rank == 4);
  CHECK(info.shape[2] == 3 && info.shape[3] == 2 && info.count == 12);

  double pairs[12] = {0.5, -2};
  CHECK_OK(lu_program_store(program, "demo.box", "pair", LU_ELEMENT_DOUBLE, pairs, 2));
  CHECK_OK(lu_program_load(program, "demo.box", "pair", LU_ELEMENT_DOUBLE, pairs, 12));
  CHECK(pairs[10] == 0.5 && pairs[11] == -2);

  bool is_odd[2][6] = {0};
  lu_watch watch = {"demo.box", "is_odd", LU_ELEMENT_BOOL, is_odd, 12};
  CHECK_OK(lu_program_store(program, "demo.box", "value", LU_ELEMENT_INT32, &(int32_t){203}, 1));
  CHECK_OK(lu_program_steps(program, "demo.main", 2, &watch, 1, (lu_progress){0}));
  CHECK(!is_odd[0][5] && !is_odd[1][5]); // 5 * 203 is 6 past 1009.

  CHECK(says(lu_program_steps(program, "demo.main", 3, &watch, 1, (lu_progress){0}), "3 steps"));
  CHECK(says(lu_program_store(program, "demo.box", "pair", LU_ELEMENT_DOUBLE, pairs, 5), "12"));
  CHECK(says(lu_program_load(program, "demo.box", "value", LU_ELEMENT_FLOAT, pairs, 6), "INT32"));
  CHECK(says(lu_program_load(program, "demo.box", "pair", LU_ELEMENT_FLOAT, NULL, 12), "NULL"));
  CHECK(says(lu_program_run(program, "main", 1, (lu_progress){0}), "'demo.main'?"));
  lu_program_free(program);
}

static bool refuse(void *context, double fraction) {
  *(double *)context = fraction;
  return false;
}

static void test_interruption(void) {
  lu_program *program = NULL;
  CHECK_OK(create(SMALL, &program));
  double fraction = -1;
  lu_progress progress = {refuse, &fraction};
  CHECK(lu_program_run(program, "demo.main", UINT64_MAX, progress) == LU_INTERRUPTED);
  CHECK(fraction > 0 && fraction < 1);
  lu_program_free(program);
}

// Zero where the system does not list them.
static int count_open_files(void) {
  DIR *folder = opendir("/proc/self/fd");
  int count = 0;
  while (folder && readdir(folder)) {
    count++;
  }
  if (folder) {
    closedir(folder);
  }
  return count;
}

static int count_mappings(void) {
  FILE *maps = fopen("/proc/self/maps", "r");
  int count = 0;
  for (char line[512]; maps && fgets(line, sizeof line, maps);) {
    count += strstr(line, "program.so") != NULL;
  }
  if (maps) {
    fclose(maps);
  }
  return count;
}

// LeakSanitizer watches the heap.
static void test_a_thousand_programs_leak_nothing(void) {
  int files = count_open_files();
  for (int i = 0; i < 1000; i++) {
    lu_program *program = NULL;
    box b = SMALL;
    b.size.rank = i % 10 ? 3 : 2;
    CHECK(create(b, &program) == (i % 10 ? LU_OK : LU_BAD_INPUT));
    CHECK((program != NULL) == (i % 10 != 0));
    lu_program_free(program);
  }
  CHECK(count_open_files() == files);
  CHECK(count_mappings() == 0);
}

int main(void) {
  test_stencils();
  test_fields();
  test_interruption();
  test_a_thousand_programs_leak_nothing();
  return 0;
}
