// A plan's stages as vector C, for the runtime to compile and call.
#ifndef LU_RUNTIME_STAGES_H
#define LU_RUNTIME_STAGES_H

#include "backend/backend.h"
#include "runtime/layout.h"

// A stage's inputs, its outputs and then its settings. A uniform input comes by value, and other
// inputs and outputs by address.
typedef union lu_argument {
  void *address;
  char value[8];
  size_t count;
} lu_argument;

enum {
  LU_SETTING_TURNS,   // How often a repeatable stage runs at each site.
  LU_SETTING_STRIDE,  // From row to row, in elements.
  LU_SETTING_COLUMNS, // The sites in a row.
  LU_SETTING_COUNT
};

static inline size_t lu_argument_count(const lu_stage *stage) {
  return (size_t)stage->input_count + (size_t)stage->output_count + LU_SETTING_COUNT;
}

// Does elements `begin` to `end` of the planes. A stage that reads counters takes a whole list of
// arguments for each turn, one after another.
typedef void lu_stage_code(const lu_argument *arguments, size_t begin, size_t end);

// The two differ for a stage that takes several rows at once, where the second takes them singly.
typedef struct lu_stage_codes {
  lu_stage_code *usual, *in_order;
} lu_stage_codes;

// How a stage was written.
typedef struct lu_form {
  double cost; // About the number of operations at a site.
  // Its loop goes on to a whole number of steps of so many elements. If this is 0 it goes by rows
  // instead: `begin` is the first site of one, and it goes on to the end of a vector in each.
  size_t step;
} lu_form;

// The name of the emitted array that has each stage's codes.
#define LU_STAGE_TABLE "lu_stages"

// Raises LU_COMPILE_ERROR if the C compiler would take too long over the stages.
void lu_check_stages(const lu_plan *plan);

// The C file for lattices laid out as layouts[k] says of lattice k, which is the same for most
// sizes. Sets each stage's form. Makes that check too.
const char *lu_write_stages(const lu_plan *plan, lu_target target, const lu_layout *layouts,
                            lu_form *forms);

#endif
