// Moving fields between the host's packed arrays and the program's planes.
#include "runtime/program.h"

#include "base/pool.h"
#include "runtime/names.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

// A batch of the host's items stays in cache while each plane takes its part.
enum {
  BATCH_SITES = 512,
  SITES_PER_THREAD = 32768,
  NAME_SIZE = 512
};

static const size_t ELEMENT_SIZES[] = {sizeof(float), sizeof(double), sizeof(int32_t),
                                       sizeof(bool)};

static lu_status find_object(const lu_module *module, const char *name, const lu_object **object) {
  for (int i = 0; i < module->object_count; i++) {
    if (strcmp(module->objects[i]->name, name) == 0) {
      *object = module->objects[i];
      return LU_OK;
    }
  }
  lu_choices objects = {.written = name};
  for (int i = 0; i < module->object_count; i++) {
    lu_add_choice(&objects, module->objects[i]->name);
  }
  return lu_fail_unknown(&objects, "the program", "lattice or struct");
}

static const lu_field *field_named(const lu_type *type, const char *name, size_t length) {
  for (int i = 0; i < type->field_count; i++) {
    if (strncmp(type->fields[i].name, name, length) == 0 && !type->fields[i].name[length]) {
      return &type->fields[i];
    }
  }
  return NULL;
}

// `rest` is the part of `path` that names nothing in the place reached so far.
static lu_status refuse_field(const lu_place *place, const char *path, const char *rest) {
  lu_choices fields = {.written = rest};
  for (int i = 0; i < place->type->field_count; i++) {
    lu_add_choice(&fields, place->type->fields[i].name);
  }
  char owner[NAME_SIZE];
  snprintf(owner, sizeof owner, "'%s%s%.*s'", place->object->name, rest > path ? "." : "",
           rest > path ? (int)(rest - path) - 1 : 0, path);
  return lu_fail_unknown(&fields, owner, "field");
}

lu_status lu_find_place(const lu_program *program, const char *object, const char *field,
                        lu_place *place) {
  if (!object || !field) {
    return lu_fail(LU_BAD_INPUT, "the name of an object or a field is NULL");
  }
  LU_TRY(find_object(program->plan->module, object, &place->object));
  place->type = place->object->type;
  place->first_plane = place->object->first_slot;
  for (const char *rest = field;; rest++) {
    size_t length = strcspn(rest, ".");
    const lu_field *found = field_named(place->type, rest, length);
    if (!found) {
      return refuse_field(place, field, rest);
    }
    place->type = found->type;
    place->first_plane += found->offset;
    rest += length;
    if (!*rest) {
      return LU_OK;
    }
  }
}

static lu_status find_array(const lu_program *program, const char *object, const char *field,
                            lu_place *place) {
  LU_TRY(lu_find_place(program, object, field, place));
  if (place->type->shape == LU_STRUCT) {
    return lu_fail(LU_BAD_INPUT, "%s.%s is a struct: name one of its fields, as in '%s.%s'", object,
                   field, field, place->type->field_count ? place->type->fields[0].name : "name");
  }
  return LU_OK;
}

static const lu_layout *layout_of(const lu_program *program, lu_place place) {
  return &program->sweeps[place.object->lattice]->layout;
}

static size_t scalar_count(const lu_program *program, lu_place place) {
  return layout_of(program, place)->sites * (size_t)place.type->size;
}

static lu_element exact_element(const lu_program *program, lu_scalar type) {
  if (type == LU_FLOAT) {
    return program->plan->precision == LU_DOUBLE ? LU_ELEMENT_DOUBLE : LU_ELEMENT_FLOAT;
  }
  return type == LU_INT ? LU_ELEMENT_INT32 : LU_ELEMENT_BOOL;
}

lu_status lu_program_field(const lu_program *program, const char *object, const char *field,
                           lu_field_info *info) {
  lu_place place;
  LU_TRY(find_array(program, object, field, &place));
  const lu_layout *layout = layout_of(program, place);
  *info = (lu_field_info){.element = exact_element(program, place.type->scalar),
                          .lattice_rank = layout->rank,
                          .rank = layout->rank,
                          .count = scalar_count(program, place)};
  memcpy(info->shape, layout->sizes, sizeof layout->sizes);
  if (place.type->shape != LU_SCALAR) {
    info->shape[info->rank++] = (size_t)place.type->rows;
  }
  if (place.type->shape == LU_MATRIX) {
    info->shape[info->rank++] = (size_t)place.type->columns;
  }
  return LU_OK;
}

static lu_status check_array(lu_place place, const lu_watch *array) {
  static const char *const WANTED[] = {
      [LU_FLOAT] = "floats, so it needs LU_ELEMENT_FLOAT or LU_ELEMENT_DOUBLE",
      [LU_INT] = "ints, so it needs LU_ELEMENT_INT32",
      [LU_BOOL] = "bools, so it needs LU_ELEMENT_BOOL",
  };
  lu_scalar type = place.type->scalar;
  bool is_float = array->element == LU_ELEMENT_FLOAT || array->element == LU_ELEMENT_DOUBLE;
  if (!(type == LU_FLOAT && is_float) && !(type == LU_INT && array->element == LU_ELEMENT_INT32) &&
      !(type == LU_BOOL && array->element == LU_ELEMENT_BOOL)) {
    return lu_fail(LU_BAD_INPUT, "%s.%s holds %s", array->object, array->field, WANTED[type]);
  }
  if (!array->values && array->count > 0) {
    return lu_fail(LU_BAD_INPUT, "the array for %s.%s is NULL", array->object, array->field);
  }
  return LU_OK;
}

// Elements that lie `step` apart.
typedef struct strand {
  void *data;
  size_t step;
  lu_element element;
} strand;

#define COPY_CASE(to_element, to_type, from_element, from_type)                                    \
  if (to.element == (to_element) && from.element == (from_element)) {                              \
    for (size_t i = 0; i < count; i++) {                                                           \
      ((to_type *)to.data)[i * to.step] = (to_type)((const from_type *)from.data)[i * from.step];  \
    }                                                                                              \
  }

// Inlined, so that the plane's step of one is known.
static inline __attribute__((always_inline)) void copy(strand to, strand from, size_t count) {
  COPY_CASE(LU_ELEMENT_FLOAT, float, LU_ELEMENT_FLOAT, float)
  COPY_CASE(LU_ELEMENT_FLOAT, float, LU_ELEMENT_DOUBLE, double)
  COPY_CASE(LU_ELEMENT_DOUBLE, double, LU_ELEMENT_FLOAT, float)
  COPY_CASE(LU_ELEMENT_DOUBLE, double, LU_ELEMENT_DOUBLE, double)
  COPY_CASE(LU_ELEMENT_INT32, int32_t, LU_ELEMENT_INT32, int32_t)
  COPY_CASE(LU_ELEMENT_INT32, int32_t, LU_ELEMENT_BOOL, bool)
  COPY_CASE(LU_ELEMENT_BOOL, bool, LU_ELEMENT_INT32, int32_t)
}

typedef struct transfer {
  const lu_program *program;
  lu_place place;
  strand host;
  bool is_store;
} transfer;

static void move_sites(void *context, size_t begin, size_t end) {
  const transfer *job = context;
  const lu_layout *layout = layout_of(job->program, job->place);
  lu_scalar type = job->place.type->scalar;
  lu_element element = exact_element(job->program, type == LU_BOOL ? LU_INT : type);
  for (size_t site = begin, run = 0; site < end; site += run) {
    run = end - site < BATCH_SITES ? end - site : BATCH_SITES;
    size_t offset = lu_find_sites(layout, site, &run) * ELEMENT_SIZES[element];
    for (int i = 0; i < job->place.type->size; i++) {
      strand plane = {job->program->planes[job->place.first_plane + i] + offset, 1, element};
      strand host = job->host;
      host.data = (char *)host.data + (site * host.step + (size_t)i) * ELEMENT_SIZES[host.element];
      if (job->is_store) {
        copy(plane, host, run);
      } else {
        copy(host, plane, run);
      }
    }
  }
}

static void move(transfer job) {
  lu_parallel_for(layout_of(job.program, job.place)->sites, SITES_PER_THREAD, move_sites, &job);
}

// A stage runs on past the last site. Copies of that site keep those lanes off the slow paths that
// zeros may take, such as that of a zero quaternion.
static void pad_tail(const lu_layout *layout, char *plane, size_t element_size) {
  if (layout->axes[0].stride == 1) {
    for (size_t i = layout->sites; i % LU_GROUP != 0; i++) {
      memcpy(plane + i * element_size, plane + (layout->sites - 1) * element_size, element_size);
    }
  }
}

lu_status lu_program_store(lu_program *program, const char *object, const char *field,
                           lu_element element, const void *values, size_t count) {
  lu_place place;
  LU_TRY(find_array(program, object, field, &place));
  LU_TRY(check_array(place, &(lu_watch){object, field, element, (void *)values, count}));
  size_t site_count = (size_t)place.type->size;
  if (count != site_count && count != scalar_count(program, place)) {
    return lu_fail(LU_BAD_INPUT, "%s.%s takes %zu elements in all, or %zu for every site, not %zu",
                   object, field, scalar_count(program, place), site_count, count);
  }
  strand host = {(void *)values, count == site_count ? 0 : site_count, element};
  move((transfer){program, place, host, .is_store = true});
  for (int i = 0; i < place.type->size && place.object->rank > 0; i++) {
    int plane = place.first_plane + i;
    size_t element_size = lu_element_size(program->plan, plane);
    pad_tail(layout_of(program, place), program->planes[plane], element_size);
    lu_fill_halo(layout_of(program, place), program->planes[plane], element_size);
  }
  return LU_OK;
}

lu_status lu_find_watched(const lu_program *program, const lu_watch *watch, uint64_t times,
                          lu_place *place) {
  LU_TRY(find_array(program, watch->object, watch->field, place));
  LU_TRY(check_array(*place, watch));
  size_t each = scalar_count(program, *place);
  if (watch->count % each == 0 && watch->count / each == times) {
    return LU_OK;
  }
  if (times == 1) {
    return lu_fail(LU_BAD_INPUT, "%s.%s has %zu elements, but the array has %zu", watch->object,
                   watch->field, each, watch->count);
  }
  return lu_fail(LU_BAD_INPUT,
                 "%s.%s has %zu elements in each of %" PRIu64
                 " steps, but the array has %zu in all",
                 watch->object, watch->field, each, times, watch->count);
}

void lu_record(const lu_program *program, lu_place place, const lu_watch *watch, size_t index) {
  size_t offset = index * scalar_count(program, place) * ELEMENT_SIZES[watch->element];
  strand host = {(char *)watch->values + offset, (size_t)place.type->size, watch->element};
  move((transfer){program, place, host, .is_store = false});
}

lu_status lu_program_load(const lu_program *program, const char *object, const char *field,
                          lu_element element, void *values, size_t count) {
  lu_watch array = {object, field, element, values, count};
  lu_place place;
  LU_TRY(lu_find_watched(program, &array, 1, &place));
  lu_record(program, place, &array, 0);
  return LU_OK;
}
