// Programs and laws' signatures, for lusine.trait_run, which checks shapes and keeps threads apart.
#include "python/module.h"

#include "runtime/names.h"
#include "runtime/program.h"
#include "runtime/sources.h"

typedef struct program_object {
  PyObject ob_base;
  lu_program *program;
} program_object;

static lu_program *program_of(PyObject *self) {
  return ((program_object *)self)->program;
}

static PyObject *none_or_raise(lu_status status) {
  return status == LU_OK ? Py_NewRef(Py_None) : lu_py_raise(status);
}

// Takes over `item`, which may be NULL. Any failure leaves *tuple NULL.
static void set_item(PyObject **tuple, Py_ssize_t index, PyObject *item) {
  if (item) {
    PyTuple_SET_ITEM(*tuple, index, item);
  } else {
    Py_CLEAR(*tuple);
  }
}

static PyObject *describe_type(const lu_type *type);

// ((name, type), ...)
static PyObject *describe_fields(const lu_field *fields, int count) {
  PyObject *all = PyTuple_New(count);
  for (int i = 0; all && i < count; i++) {
    set_item(&all, i, Py_BuildValue("sN", fields[i].name, describe_type(fields[i].type)));
  }
  return all;
}

// (kind, shape, fields)
static PyObject *describe_type(const lu_type *type) {
  static const char *const KINDS[] = {[LU_FLOAT] = "float", [LU_INT] = "int", [LU_BOOL] = "bool"};
  switch (type->shape) {
  case LU_STRUCT:
    return Py_BuildValue("s()N", "struct", describe_fields(type->fields, type->field_count));
  case LU_MATRIX:
    return Py_BuildValue("s(ii)()", KINDS[type->scalar], type->rows, type->columns);
  case LU_VECTOR:
    return Py_BuildValue("s(i)()", KINDS[type->scalar], type->rows);
  default:
    return Py_BuildValue("s()()", KINDS[type->scalar]);
  }
}

// Laws

typedef struct lookup {
  lu_arena arena;
  const char *path;
  const char *name;
  const lu_source *source;
  const lu_module *module;
  const lu_function *law;
  const char **type_names; // The parameters', then the result's.
} lookup;

static void find_source(void *context) {
  lookup *job = context;
  job->source = lu_find_source(&job->arena, job->path);
}

static PyObject *source(PyObject *Py_UNUSED(module), PyObject *arguments) {
  lookup job = {0};
  if (!PyArg_ParseTuple(arguments, "y", &job.path)) {
    return NULL;
  }
  lu_status status = lu_protect(&job.arena, find_source, &job);
  PyObject *text = status == LU_OK
                       ? PyBytes_FromStringAndSize(job.source->text, (Py_ssize_t)job.source->length)
                       : lu_py_raise(status);
  lu_arena_free(&job.arena);
  return text;
}

static void find_law(void *context) {
  lookup *job = context;
  job->module = lu_compile_files(&job->arena, &job->path, 1, NULL);
  lu_choices laws = {.written = job->name};
  for (int i = 0; i < job->module->function_count && !job->law; i++) {
    const lu_function *function = job->module->functions[i];
    if (strcmp(function->source->name, job->path) == 0) {
      lu_add_choice(&laws, function->short_name);
      if (strcmp(function->short_name, job->name) == 0 || strcmp(function->name, job->name) == 0) {
        job->law = lu_find_function(job->module, function->name);
      }
    }
  }
  const lu_function *law = job->law;
  if (!law) {
    lu_raise(&job->arena, lu_fail_unknown(&laws, job->path, "law"), "%s", lu_error_message());
  }
  if (law->result->shape == LU_VOID) {
    lu_raise(&job->arena, LU_BAD_INPUT, "%s returns nothing, so it is no law: run it in a Program",
             law->name);
  }
  if (law->uses_objects) {
    lu_raise(&job->arena, LU_BAD_INPUT,
             "%s reads a program's fields, so it cannot run alone: call it in a Program",
             law->name);
  }
  job->type_names = LU_NEW(&job->arena, const char *, (size_t)law->parameter_count + 1);
  for (int i = 0; i <= law->parameter_count; i++) {
    const lu_type *type = i < law->parameter_count ? law->parameters[i].type : law->result;
    job->type_names[i] = lu_type_name(&job->arena, type);
  }
}

// (name, parameters, result, type names, ((object, rank), ...))
static PyObject *describe_law(const lookup *job) {
  const lu_function *law = job->law;
  PyObject *names = PyTuple_New(law->parameter_count + 1);
  for (int i = 0; names && i <= law->parameter_count; i++) {
    set_item(&names, i, PyUnicode_FromString(job->type_names[i]));
  }
  PyObject *objects = PyTuple_New(job->module->object_count);
  for (int i = 0; objects && i < job->module->object_count; i++) {
    const lu_object *object = job->module->objects[i];
    set_item(&objects, i, Py_BuildValue("si", object->name, object->rank));
  }
  return Py_BuildValue("sNNNN", law->name, describe_fields(law->parameters, law->parameter_count),
                       describe_type(law->result), names, objects);
}

static PyObject *signature(PyObject *Py_UNUSED(module), PyObject *arguments) {
  lookup job = {0};
  if (!PyArg_ParseTuple(arguments, "ys", &job.path, &job.name)) {
    return NULL;
  }
  lu_status status = lu_protect(&job.arena, find_law, &job);
  PyObject *description = status == LU_OK ? describe_law(&job) : lu_py_raise(status);
  lu_arena_free(&job.arena);
  return description;
}

// Programs

static bool read_paths(PyObject *tuple, const char **paths) {
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(tuple); i++) {
    if (!PyArg_Parse(PyTuple_GET_ITEM(tuple, i), "y", &paths[i])) {
      return false;
    }
  }
  return true;
}

static bool read_sizes(PyObject *tuple, lu_lattice_size *sizes) {
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(tuple); i++) {
    Py_ssize_t sites[3];
    if (!PyArg_Parse(PyTuple_GET_ITEM(tuple, i), "(sinnn)", &sizes[i].name, &sizes[i].rank,
                     &sites[0], &sites[1], &sites[2])) {
      return false;
    }
    for (int axis = 0; axis < 3; axis++) {
      sizes[i].sites[axis] = (size_t)sites[axis];
    }
  }
  return true;
}

static PyObject *create_program(PyTypeObject *type, const lu_program_def *def) {
  PyObject *self = type->tp_alloc(type, 0);
  if (!self) {
    return NULL;
  }
  PyThreadState *thread = PyEval_SaveThread();
  lu_status status = lu_program_create(def, &((program_object *)self)->program);
  PyEval_RestoreThread(thread);
  if (status != LU_OK) {
    Py_DECREF(self);
    // Ctrl-C also ends the C compiler, and is then the real cause.
    return PyErr_CheckSignals() < 0 ? NULL : lu_py_raise(status);
  }
  return self;
}

static PyObject *new_program(PyTypeObject *type, PyObject *arguments,
                             PyObject *Py_UNUSED(keywords)) {
  lu_program_def def = lu_program_defaults();
  PyObject *path_tuple = NULL;
  PyObject *size_tuple = NULL;
  int is_double = 0;
  if (!PyArg_ParseTuple(arguments, "O!sO!p:Program", &PyTuple_Type, &path_tuple, &def.text,
                        &PyTuple_Type, &size_tuple, &is_double)) {
    return NULL;
  }
  def.precision = is_double ? LU_DOUBLE : LU_SINGLE;
  def.path_count = (size_t)PyTuple_GET_SIZE(path_tuple);
  def.size_count = (size_t)PyTuple_GET_SIZE(size_tuple);
  const char **paths = PyMem_Calloc(def.path_count, sizeof *paths);
  lu_lattice_size *sizes = PyMem_Calloc(def.size_count, sizeof *sizes);
  def.paths = paths;
  def.sizes = sizes;
  PyObject *self = NULL;
  if (!paths || !sizes) {
    PyErr_NoMemory();
  } else if (read_paths(path_tuple, paths) && read_sizes(size_tuple, sizes)) {
    self = create_program(type, &def);
  }
  PyMem_Free(paths);
  PyMem_Free(sizes);
  return self;
}

static void free_program(PyObject *self) {
  lu_program_free(program_of(self));
  Py_TYPE(self)->tp_free(self);
}

// (the lattice's shape, the field's type)
static PyObject *field(PyObject *self, PyObject *arguments) {
  const char *object = NULL;
  const char *name = NULL;
  if (!PyArg_ParseTuple(arguments, "ss", &object, &name)) {
    return NULL;
  }
  lu_place place;
  lu_status status = lu_find_place(program_of(self), object, name, &place);
  if (status != LU_OK) {
    return lu_py_raise(status);
  }
  const lu_layout *layout = &program_of(self)->layouts[place.object->lattice];
  PyObject *shape = PyTuple_New(layout->rank);
  for (int i = 0; shape && i < layout->rank; i++) {
    set_item(&shape, i, PyLong_FromSize_t(layout->sizes[i]));
  }
  return Py_BuildValue("NN", shape, describe_type(place.type));
}

// From (object, field, array).
static bool read_watch(PyObject *triple, lu_watch *watch) {
  static const int NUMPY_TYPES[] = {NPY_FLOAT, NPY_DOUBLE, NPY_INT32, NPY_BOOL};
  PyArrayObject *array = NULL;
  if (!PyArg_ParseTuple(triple, "ssO!", &watch->object, &watch->field, &PyArray_Type, &array)) {
    return false;
  }
  for (int i = 0; i <= LU_ELEMENT_BOOL; i++) {
    if (PyArray_EquivTypenums(PyArray_TYPE(array), NUMPY_TYPES[i]) && PyArray_ISCARRAY_RO(array)) {
      watch->element = (lu_element)i;
      watch->values = PyArray_DATA(array);
      watch->count = (size_t)PyArray_SIZE(array);
      return true;
    }
  }
  PyErr_SetString(PyExc_TypeError, "expected a packed array of float32, float64, int32 or bool");
  return false;
}

static PyObject *transfer(PyObject *self, PyObject *arguments, bool is_store) {
  lu_watch w;
  if (!read_watch(arguments, &w)) {
    return NULL;
  }
  lu_program *program = program_of(self);
  PyThreadState *thread = PyEval_SaveThread();
  lu_status status =
      is_store ? lu_program_store(program, w.object, w.field, w.element, w.values, w.count)
               : lu_program_load(program, w.object, w.field, w.element, w.values, w.count);
  PyEval_RestoreThread(thread);
  return none_or_raise(status);
}

static PyObject *store(PyObject *self, PyObject *arguments) {
  return transfer(self, arguments, true);
}

static PyObject *load(PyObject *self, PyObject *arguments) {
  return transfer(self, arguments, false);
}

static PyObject *steps(PyObject *self, PyObject *arguments) {
  const char *entry = NULL;
  Py_ssize_t count = 0;
  PyObject *watched = NULL;
  PyObject *callback = NULL;
  if (!PyArg_ParseTuple(arguments, "snO!O", &entry, &count, &PyTuple_Type, &watched, &callback)) {
    return NULL;
  }
  size_t watch_count = (size_t)PyTuple_GET_SIZE(watched);
  lu_watch *watches = PyMem_Calloc(watch_count, sizeof *watches);
  if (!watches) {
    return PyErr_NoMemory();
  }
  for (size_t i = 0; i < watch_count; i++) {
    if (!read_watch(PyTuple_GET_ITEM(watched, (Py_ssize_t)i), &watches[i])) {
      PyMem_Free(watches);
      return NULL;
    }
  }
  PyThreadState *thread = PyEval_SaveThread();
  lu_status status = lu_program_steps(program_of(self), entry, (uint64_t)count, watches,
                                      watch_count, lu_py_progress(callback));
  PyEval_RestoreThread(thread);
  PyMem_Free(watches);
  return none_or_raise(status);
}

// Like `steps` with nothing watched, but quicker to call, as a small lattice's short runs need.
static PyObject *run(PyObject *self, PyObject *const *arguments, Py_ssize_t argument_count) {
  if (argument_count != 3) {
    return PyErr_Format(PyExc_TypeError, "expected an entry, a count and a callback");
  }
  const char *entry = NULL;
  if (!PyArg_Parse(arguments[0], "s", &entry)) {
    return NULL;
  }
  size_t count = PyLong_AsSize_t(arguments[1]);
  if (PyErr_Occurred()) {
    return NULL;
  }
  PyThreadState *thread = PyEval_SaveThread();
  lu_status status = lu_program_run(program_of(self), entry, count, lu_py_progress(arguments[2]));
  PyEval_RestoreThread(thread);
  return none_or_raise(status);
}

static PyMethodDef methods[] = {
    {"field", field, METH_VARARGS, NULL},
    {"store", store, METH_VARARGS, NULL},
    {"load", load, METH_VARARGS, NULL},
    {"run", (PyCFunction)(void (*)(void))run, METH_FASTCALL, NULL},
    {"steps", steps, METH_VARARGS, NULL},
    {0},
};

static PyTypeObject program_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "lusine._lusine.Program",
    .tp_basicsize = sizeof(program_object),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_new = new_program,
    .tp_dealloc = free_program,
    .tp_methods = methods,
};

static PyMethodDef functions[] = {
    {"trait_source", source, METH_VARARGS, NULL},
    {"law_signature", signature, METH_VARARGS, NULL},
    {0},
};

int lu_py_add_programs(PyObject *module) {
  if (PyModule_AddType(module, &program_type) < 0) {
    return -1;
  }
  return PyModule_AddFunctions(module, functions);
}
