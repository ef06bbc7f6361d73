// The table reader. lusine._files makes a Recording of what it returns.
#include "python/module.h"

#include "base/pool.h"
#include "formats/layout.h"

enum {
  TIMES_WORTH_A_THREAD = 16384
};

static void free_recording(PyObject *capsule) {
  lu_recording_free(PyCapsule_GetPointer(capsule, NULL));
}

// An array over the recording's memory, which it keeps alive, or None.
static PyObject *view(PyObject *owner, void *data, size_t rows, size_t width, int type) {
  if (!data) {
    Py_RETURN_NONE;
  }
  npy_intp shape[] = {(npy_intp)rows, (npy_intp)width};
  PyObject *array = PyArray_SimpleNewFromData(2, shape, type, data);
  if (array && PyArray_SetBaseObject((PyArrayObject *)array, Py_NewRef(owner)) < 0) {
    Py_CLEAR(array);
  }
  return array;
}

typedef struct conversion {
  const lu_time *times;
  lu_time origin;
  double *seconds;
} conversion;

static void convert_times(void *context, size_t begin, size_t end) {
  conversion job = *(const conversion *)context;
  for (size_t i = begin; i < end; i++) {
    job.seconds[i] = lu_elapsed(job.origin, job.times[i]);
  }
}

static PyObject *seconds_from(const lu_recording *recording, bool is_from_first) {
  if (!recording->times) {
    Py_RETURN_NONE;
  }
  npy_intp count = (npy_intp)recording->count;
  PyObject *array = PyArray_SimpleNew(1, &count, NPY_DOUBLE);
  if (array) {
    conversion job = {recording->times, is_from_first ? recording->times[0] : (lu_time){0},
                      PyArray_DATA((PyArrayObject *)array)};
    lu_parallel_for(recording->count, TIMES_WORTH_A_THREAD, convert_times, &job);
  }
  return array;
}

// A file may hold any bytes, which %s turns into replacement characters.
static PyObject *text_of(const char *text) {
  return PyUnicode_FromFormat("%s", text);
}

static PyObject *list_of(const char *const *texts, size_t count) {
  PyObject *list = PyList_New((Py_ssize_t)count);
  for (size_t i = 0; list && i < count; i++) {
    PyObject *text = text_of(texts[i]);
    if (!text || PyList_SetItem(list, (Py_ssize_t)i, text) < 0) {
      Py_CLEAR(list);
    }
  }
  return list;
}

static PyObject *describe(lu_recording *r) {
  PyObject *owner = PyCapsule_New(r, NULL, free_recording);
  if (!owner) {
    lu_recording_free(r);
    return NULL;
  }
  const lu_clock *clock = &((lu_table *)r)->layout.clock;
  PyObject *fields = Py_BuildValue(
      "{sNsNsNsNsisNsNsNsssNsNsNsNsn}", "stamps", view(owner, r->times, r->count, 2, NPY_INT64),
      "seconds", seconds_from(r, false), "elapsed", seconds_from(r, true), "is_dated",
      PyBool_FromLong(clock->is_dated), "exponent", clock->exponent, "q",
      view(owner, r->orientations, r->count, 4, NPY_DOUBLE), "position",
      view(owner, r->positions, r->count, 3, NPY_DOUBLE), "w",
      view(owner, r->rates, r->count, 3, NPY_DOUBLE), "frame",
      r->frame == LU_WORLD ? "world" : "body", "others",
      view(owner, r->others, r->count, r->other_count, NPY_DOUBLE), "other_names",
      list_of(r->other_names, r->other_count), "summary", text_of(r->summary), "notes",
      list_of(r->notes, r->note_count), "dropped", (Py_ssize_t)r->dropped);
  Py_DECREF(owner);
  return fields;
}

static PyObject *read_file(PyObject *Py_UNUSED(module), PyObject *arguments) {
  lu_read_def def = lu_read_defaults(NULL);
  int need = LU_NEED_ALL;
  int sort = 0;
  int keep_signs = 0;
  if (!PyArg_ParseTuple(arguments, "yizzzzzzzzzypp:read", &def.path, &need, &def.columns,
                        &def.prefix, &def.order, &def.euler, &def.angle_unit, &def.rate_unit,
                        &def.time_column, &def.time_unit, &def.sample_rate, &def.times, &sort,
                        &keep_signs)) {
    return NULL;
  }
  def.times = def.times[0] ? def.times : NULL;
  def.need = (lu_need)need;
  def.sort = sort;
  def.keep_signs = keep_signs;
  def.progress = lu_py_progress(NULL);

  lu_recording *recording = NULL;
  PyThreadState *thread = PyEval_SaveThread();
  lu_status status = lu_read(&def, &recording);
  PyEval_RestoreThread(thread);
  return status == LU_OK ? describe(recording) : lu_py_raise(status);
}

int lu_py_add_files(PyObject *module) {
  static PyMethodDef functions[] = {{"read", read_file, METH_VARARGS, NULL}, {0}};
  return PyModule_AddFunctions(module, functions);
}
