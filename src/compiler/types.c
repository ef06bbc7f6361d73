// Making, comparing and naming types.
#include "compiler/front.h"

#include <string.h>

const lu_type *lu_array_type(lu_compiler *compiler, lu_scalar scalar, int rows, int columns,
                             const lu_unit *unit) {
  lu_type *type = LU_NEW(compiler->arena, lu_type, 1);
  if (columns > 1) {
    type->shape = LU_MATRIX;
  } else {
    type->shape = rows > 1 ? LU_VECTOR : LU_SCALAR;
  }
  type->size = rows * columns;
  type->scalar = scalar;
  type->rows = rows;
  type->columns = columns;
  type->unit = unit;
  return type;
}

const lu_type *lu_scalar_type(lu_compiler *compiler, lu_scalar scalar, const lu_unit *unit) {
  return lu_array_type(compiler, scalar, 1, 1, unit);
}

const lu_type *lu_reshape(lu_compiler *compiler, const lu_type *element, const lu_type *shape) {
  return lu_array_type(compiler, element->scalar, shape->rows, shape->columns, element->unit);
}

bool lu_same_shape(const lu_type *a, const lu_type *b) {
  return a->shape == b->shape && a->rows == b->rows && a->columns == b->columns;
}

bool lu_same_struct(const lu_type *a, const lu_type *b) {
  return a->shape == LU_STRUCT && b->shape == LU_STRUCT && a->declaration == b->declaration;
}

const lu_field *lu_find_field(const lu_type *type, const char *name) {
  for (int i = 0; i < type->field_count; i++) {
    if (strcmp(type->fields[i].name, name) == 0) {
      return &type->fields[i];
    }
  }
  return NULL;
}

const lu_type *lu_map_units(lu_compiler *compiler, const lu_type *type, lu_unit_map *map,
                            void *context) {
  lu_spend(compiler, 1);
  if (type->shape != LU_STRUCT) {
    if (type->shape == LU_VOID || type->scalar != LU_FLOAT) {
      return type;
    }
    const lu_unit *unit = map(compiler, type->unit, context);
    return unit == type->unit ? type
                              : lu_array_type(compiler, LU_FLOAT, type->rows, type->columns, unit);
  }
  lu_field *fields =
      lu_arena_copy(compiler->arena, type->fields, (size_t)type->field_count, sizeof *fields);
  for (int i = 0; i < type->field_count; i++) {
    fields[i].type = lu_map_units(compiler, fields[i].type, map, context);
  }
  lu_type *mapped = lu_arena_copy(compiler->arena, type, 1, sizeof *type);
  mapped->fields = fields;
  return mapped;
}

lu_scalar lu_scalar_at(const lu_type *type, int index) {
  while (type->shape == LU_STRUCT) {
    const lu_field *field = &type->fields[type->field_count - 1];
    while (field->offset > index) {
      field--;
    }
    index -= field->offset;
    type = field->type;
  }
  return type->scalar;
}

const char *lu_type_name(lu_arena *arena, const lu_type *type) {
  static const char *const scalars[] = {[LU_FLOAT] = "float", [LU_INT] = "int", [LU_BOOL] = "bool"};
  if (type->shape == LU_VOID) {
    return "void";
  }
  if (type->shape == LU_STRUCT) {
    return type->name ? type->name : "struct";
  }
  const char *element = scalars[type->scalar];
  if (type->unit) {
    element = lu_format(arena, "%s<%s>", element, lu_unit_name(arena, type->unit));
  }
  if (type->shape == LU_VECTOR) {
    return lu_format(arena, "vector<%s, %d>", element, type->rows);
  }
  if (type->shape == LU_MATRIX) {
    return lu_format(arena, "matrix<%s, %d, %d>", element, type->rows, type->columns);
  }
  return element;
}
