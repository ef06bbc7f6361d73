// Giving types to structs, objects and signatures.
#include "compiler/front.h"

#include <string.h>

const lu_type *lu_resolve_type(lu_compiler *compiler, const lu_symbol *from,
                               const lu_type_syntax *written) {
  if (written->type) {
    return written->type;
  }
  lu_symbol *symbol = lu_look_up(compiler, from, written->name, LU_CALLED);
  if (!symbol) {
    lu_guess guess = {.written = written->name};
    lu_consider(&guess, "float");
    lu_consider_as(&guess, "double", "float");
    lu_consider_as(&guess, "const", "let");
    lu_consider_as(&guess, "auto", "let");
    lu_consider_translation(&guess);
    lu_consider_symbols(compiler, &guess, from, LU_STRUCT_SYMBOL);
    lu_error(compiler, written->place, "unknown type '%s'%s", written->name,
             lu_suggestion(compiler, &guess));
  }
  if (symbol->kind != LU_STRUCT_SYMBOL) {
    lu_error(compiler, written->place, "'%s' is a function, not a type", written->name);
  }
  if (symbol->declaring == LU_UNDER_WAY) {
    lu_error(compiler, written->place, "the struct '%s' cannot contain itself", written->name);
  }
  lu_resolve(compiler, symbol);
  return symbol->type;
}

// Lays out a struct's fields, or a function's parameters as if they were fields.
static lu_type *lay_out(lu_compiler *compiler, const lu_symbol *symbol) {
  lu_type *type = LU_NEW(compiler->arena, lu_type, 1);
  lu_field *fields = LU_NEW(compiler->arena, lu_field, symbol->member_count);
  *type = (lu_type){.shape = LU_STRUCT, .fields = fields, .depth = 1, .declaration = symbol};
  for (int i = 0; i < symbol->member_count; i++) {
    const lu_variable *member = symbol->members[i].variable;
    if (lu_find_field(type, member->name->text)) {
      lu_error(compiler, member->place, "'%s' is declared twice", member->name->text);
    }
    const lu_type *field_type = lu_resolve_type(compiler, symbol, &member->written);
    fields[type->field_count++] =
        (lu_field){member->name->text, field_type, symbol->members[i].is_host, type->size};
    type->size += field_type->size;
    type->depth = field_type->depth >= type->depth ? field_type->depth + 1 : type->depth;
    if (type->size > LU_MAX_STRUCT_SIZE) {
      lu_error(compiler, member->place, "too large: this passes the limit of %d numbers in all",
               LU_MAX_STRUCT_SIZE);
    }
    if (type->depth > LU_MAX_NESTING) {
      lu_error(compiler, member->place, "structs are nested more than %d deep, which is the limit",
               LU_MAX_NESTING);
    }
  }
  return type;
}

static void resolve_struct(lu_compiler *compiler, lu_symbol *symbol) {
  if (!symbol->member_count) {
    lu_error(compiler, symbol->place, "a struct needs at least one field");
  }
  lu_type *type = lay_out(compiler, symbol);
  type->name = symbol->name ? symbol->name->text : NULL;
  symbol->type = type;
}

static void resolve_function(lu_compiler *compiler, lu_symbol *symbol) {
  symbol->type = lay_out(compiler, symbol);
  symbol->function = (lu_function){
      .name = symbol->name->text,
      .short_name = symbol->short_name,
      .comment = symbol->function.comment,
      .source = symbol->place.source,
      .parameters = symbol->type->fields,
      .parameter_count = symbol->type->field_count,
      .input_size = symbol->type->size,
      .result = lu_resolve_type(compiler, symbol, &symbol->written),
      .is_library = symbol->is_library,
      .symbol = symbol,
  };
}

// In an object, `_` is one particular unit that no signature's `_` can be mistaken for.
static const lu_unit *give_owner(lu_compiler *compiler, const lu_unit *unit, void *owner) {
  if (!unit) {
    return NULL;
  }
  lu_term *terms = lu_arena_copy(compiler->arena, unit->terms, (size_t)unit->count, sizeof *terms);
  for (int i = 0; i < unit->count; i++) {
    terms[i].owner = terms[i].known ? NULL : owner;
  }
  lu_unit *owned = lu_arena_copy(compiler->arena, unit, 1, sizeof *unit);
  owned->terms = terms;
  return owned;
}

static const lu_type *object_struct(lu_compiler *compiler, const lu_symbol *symbol) {
  if (symbol->own_struct) {
    lu_resolve(compiler, symbol->own_struct);
    return symbol->own_struct->type;
  }
  const lu_type *type = lu_resolve_type(compiler, symbol, &symbol->written);
  if (type->shape != LU_STRUCT) {
    lu_error(compiler, symbol->written.place,
             "'%s' must hold a struct, as in 'struct { %s value; }'", symbol->short_name,
             lu_type_name(compiler->arena, type));
  }
  return type;
}

static void resolve_object(lu_compiler *compiler, lu_symbol *symbol) {
  lu_module *module = &compiler->module;
  if (module->object_count == LU_MAX_OBJECTS) {
    lu_error(compiler, symbol->place,
             "there are more than %d lattices and global structs, which is the limit",
             LU_MAX_OBJECTS);
  }
  const lu_type *type = object_struct(compiler, symbol);
  const char *owner = type->name ? type->name : symbol->name->text;
  symbol->type = lu_map_units(compiler, type, give_owner, (void *)owner);

  lu_object *object = &symbol->object;
  object->name = symbol->name->text;
  object->type = symbol->type;
  object->lattice = object->rank ? module->object_count + 1 : LU_UNIFORM;
  object->first_slot = module->slot_count;
  LU_PUSH(compiler->arena, module->objects, module->object_count, object);
  for (int i = 0; i < type->size; i++) {
    lu_slot slot = {lu_scalar_at(type, i), object->lattice};
    LU_PUSH(compiler->arena, module->slots, module->slot_count, slot);
  }
}

typedef struct {
  lu_compiler *compiler;
  lu_symbol *symbol;
} resolution;

static void resolve(void *context) {
  lu_compiler *compiler = ((resolution *)context)->compiler;
  lu_symbol *symbol = ((resolution *)context)->symbol;
  lu_enter(compiler, symbol->place);
  if (symbol->kind == LU_STRUCT_SYMBOL) {
    resolve_struct(compiler, symbol);
  } else if (symbol->kind == LU_FUNCTION_SYMBOL) {
    resolve_function(compiler, symbol);
  } else if (symbol->kind == LU_OBJECT_SYMBOL) {
    resolve_object(compiler, symbol);
  }
}

bool lu_try_to_resolve(lu_compiler *compiler, lu_symbol *symbol) {
  if (symbol->declaring == LU_UNTOUCHED) {
    symbol->declaring = LU_UNDER_WAY;
    bool succeeded = lu_attempt(compiler, resolve, &(resolution){compiler, symbol});
    symbol->declaring = succeeded ? LU_DONE : LU_FAILED;
  }
  return symbol->declaring == LU_DONE;
}

void lu_resolve(lu_compiler *compiler, lu_symbol *symbol) {
  if (!lu_try_to_resolve(compiler, symbol)) {
    lu_abandon(compiler);
  }
}
