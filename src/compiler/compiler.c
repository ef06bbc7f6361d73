// The front end's stages, in order.
#include "compiler/front.h"

#include <math.h>
#include <string.h>

static void find_spacing(lu_compiler *compiler, lu_symbol *object) {
  double metres = object->spacing ? lu_evaluate_constant(compiler, object->spacing) : 1;
  if (!(metres > 0) || isinf(metres)) {
    lu_report(compiler, object->spacing->place,
              "the spacing must be positive and finite, and made by arithmetic on constants");
  }
  object->object.spacing = metres;
}

lu_module *lu_compile(lu_arena *arena, const lu_source *library, int library_count,
                      const lu_source *sources, int source_count) {
  lu_compiler *compiler = LU_NEW(arena, lu_compiler, 1);
  lu_module *module = &compiler->module;
  compiler->arena = arena;
  compiler->last_symbol = &compiler->symbols;
  module->arena = arena;
  module->compiler = compiler;

  bool is_whole = true;
  for (int i = 0; i < library_count; i++) {
    is_whole &= lu_parse_source(compiler, &library[i], true);
  }
  for (int i = 0; i < source_count; i++) {
    is_whole &= lu_parse_source(compiler, &sources[i], false);
  }
  if (!is_whole) {
    // Every use of a declaration that was skipped would be one more error.
    lu_stop_on_errors(compiler);
  }

  for (lu_symbol *symbol = compiler->symbols; symbol; symbol = symbol->next) {
    if (lu_try_to_resolve(compiler, symbol) && symbol->kind == LU_FUNCTION_SYMBOL) {
      LU_PUSH(arena, module->functions, module->function_count, &symbol->function);
    }
  }
  for (lu_symbol *symbol = compiler->symbols; symbol; symbol = symbol->next) {
    bool is_defined = symbol->kind == LU_FUNCTION_SYMBOL || symbol->kind == LU_CONSTANT_SYMBOL;
    if (is_defined && !symbol->is_library && symbol->declaring == LU_DONE) {
      lu_check_definition(compiler, symbol, symbol->place);
    }
  }
  lu_stop_on_errors(compiler);

  for (lu_symbol *symbol = compiler->symbols; symbol; symbol = symbol->next) {
    if (symbol->kind == LU_OBJECT_SYMBOL) {
      find_spacing(compiler, symbol);
    }
  }
  lu_stop_on_errors(compiler);
  return module;
}

const lu_function *lu_find_function(const lu_module *module, const char *name) {
  for (int i = module->function_count - 1; i >= 0; i--) {
    if (strcmp(module->functions[i]->name, name) == 0) {
      return module->functions[i];
    }
  }
  return NULL;
}

bool lu_is_entry(const lu_function *function) {
  return !function->is_library && function->result->shape == LU_VOID && !function->parameter_count;
}
