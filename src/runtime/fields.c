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
  MAX_VECTOR = 4,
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
                   field, field, place->type->fields[0].name);
  }
  return LU_OK;
}

static const lu_layout *layout_of(const lu_program *program, lu_place place) {
  return &program->layouts[place.object->lattice];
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

// Some sites of a field, of which `size` scalars each are moved.
typedef struct batch {
  void *host;
  size_t step; // From site to site in the host's array, in elements.
  char *planes[MAX_VECTOR];
  size_t size;
  size_t count;
  bool is_store;
} batch;

#define EACH_SCALAR(b, statement)                                                                  \
  for (size_t i = 0; i < (b).count; i++) {                                                         \
    for (size_t k = 0; k < (b).size; k++) {                                                        \
      statement;                                                                                   \
    }                                                                                              \
  }

#define COPY_AS(b, host_type, plane_type)                                                          \
  if ((b).is_store) {                                                                              \
    EACH_SCALAR(b, ((plane_type *)(b).planes[k])[i] =                                              \
                       (plane_type)((const host_type *)(b).host)[i * (b).step + k])                \
  } else {                                                                                         \
    EACH_SCALAR(b, ((host_type *)(b).host)[i * (b).step + k] =                                     \
                       (host_type)((const plane_type *)(b).planes[k])[i])                          \
  }

static inline __attribute__((always_inline)) void copy_sized(batch b, size_t size, size_t step,
                                                             lu_element host, bool is_wide) {
  b.size = size;
  b.step = step;
  if (host == LU_ELEMENT_INT32) {
    COPY_AS(b, int32_t, int32_t)
  } else if (host == LU_ELEMENT_BOOL) {
    COPY_AS(b, bool, int32_t)
  } else if (host == LU_ELEMENT_FLOAT && !is_wide) {
    COPY_AS(b, float, float)
  } else if (host == LU_ELEMENT_FLOAT) {
    COPY_AS(b, float, double)
  } else if (!is_wide) {
    COPY_AS(b, double, float)
  } else {
    COPY_AS(b, double, double)
  }
}

// Constant sizes let the C compiler transpose whole vectors in registers.
static void copy(batch b, lu_element host, bool is_wide) {
  switch (b.step == b.size ? b.size : 0) {
  case 1:
    copy_sized(b, 1, 1, host, is_wide);
    break;
  case 3:
    copy_sized(b, 3, 3, host, is_wide);
    break;
  case 4:
    copy_sized(b, 4, 4, host, is_wide);
    break;
  default:
    copy_sized(b, 1, b.step, host, is_wide);
  }
}

typedef struct transfer {
  const lu_program *program;
  lu_place place;
  void *values;
  lu_element element;
  bool is_shared; // The host gives one site's values for all.
  bool is_store;
} transfer;

static void move_sites(void *context, size_t begin, size_t end) {
  const transfer *job = context;
  const lu_layout *layout = layout_of(job->program, job->place);
  char *const *planes = job->program->planes + job->place.first_plane;
  size_t element_size = lu_element_size(job->program->plan, job->place.first_plane);
  size_t scalars = (size_t)job->place.type->size;
  bool goes_whole = !job->is_shared && (scalars == 3 || scalars == 4);
  batch b = {.step = job->is_shared ? 0 : scalars,
             .size = goes_whole ? scalars : 1,
             .is_store = job->is_store};
  for (size_t site = begin; site < end; site += b.count) {
    b.count = end - site < BATCH_SITES ? end - site : BATCH_SITES;
    size_t offset = lu_find_sites(layout, site, &b.count) * element_size;
    for (size_t first = 0; first < scalars; first += b.size) {
      b.host = (char *)job->values + (site * b.step + first) * ELEMENT_SIZES[job->element];
      for (size_t k = 0; k < b.size; k++) {
        b.planes[k] = planes[first + k] + offset;
      }
      copy(b, job->element, element_size == sizeof(double));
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
  move((transfer){program, place, (void *)values, element, count == site_count, .is_store = true});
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
  char *values = (char *)watch->values + offset;
  move((transfer){program, place, values, watch->element, .is_store = false});
}

lu_status lu_program_load(const lu_program *program, const char *object, const char *field,
                          lu_element element, void *values, size_t count) {
  lu_watch array = {object, field, element, values, count};
  lu_place place;
  LU_TRY(lu_find_watched(program, &array, 1, &place));
  lu_record(program, place, &array, 0);
  return LU_OK;
}
