// Programs from C, with only the pointer and integer parameters that the harness can pass.
#include <lusine/program.h>

lu_program *create(const char *text, const char *lattice, size_t rank, const size_t *shape,
                   size_t is_double) {
  lu_lattice_size size = {.name = lattice, .rank = (int)rank};
  for (size_t i = 0; i < rank; i++) {
    size.sites[i] = shape[i];
  }
  lu_program_def def = lu_program_defaults();
  def.text = text;
  def.sizes = &size;
  def.size_count = 1;
  def.precision = is_double ? LU_DOUBLE : LU_SINGLE;
  lu_program *program = NULL;
  return lu_program_create(&def, &program) == LU_OK ? program : NULL;
}

void run(lu_program *program, const char *entry, size_t steps) {
  lu_program_run(program, entry, steps, (lu_progress){0});
}

void store(lu_program *program, const char *object, const char *field, const REAL *values,
           size_t count) {
  lu_element element = sizeof(REAL) == sizeof(float) ? LU_ELEMENT_FLOAT : LU_ELEMENT_DOUBLE;
  lu_program_store(program, object, field, element, values, count);
}

void load(lu_program *program, const char *object, const char *field, REAL *values, size_t count) {
  lu_element element = sizeof(REAL) == sizeof(float) ? LU_ELEMENT_FLOAT : LU_ELEMENT_DOUBLE;
  lu_program_load(program, object, field, element, values, count);
}
