// The base class of lusine.Spline. Plain seconds are sampled here, with no Python in between.
#include "python/splines.h"

// Fewer times than this take less time than handing the GIL over.
enum {
  LEAST_WITHOUT_GIL = 128
};

typedef enum quantity {
  ORIENTATION,
  VELOCITY,
  ACCELERATION,
} quantity;

typedef struct spline_object {
  PyObject base;
  lu_spline *spline;
  int is_single;  // Results are rounded to float32.
  int has_origin; // Times must go through Python, to have it subtracted.
} spline_object;

static PyTypeObject spline_type;

const lu_spline *lu_py_spline(PyObject *object) {
  if (!PyObject_TypeCheck(object, &spline_type) || !((spline_object *)object)->spline) {
    PyErr_Format(PyExc_TypeError, "expected a finished Spline, not %s", Py_TYPE(object)->tp_name);
    return NULL;
  }
  return ((spline_object *)object)->spline;
}

// Reads None, or an array that Python has already converted.
static bool read_rows(PyObject *object, size_t width, const double **rows, size_t *count) {
  if (object == Py_None) {
    return true;
  }
  if (!lu_py_is_packed(object)) {
    PyErr_SetString(PyExc_TypeError, "expected a contiguous array of float64");
    return false;
  }
  *rows = PyArray_DATA((PyArrayObject *)object);
  *count = PyArray_SIZE((PyArrayObject *)object) / width;
  return true;
}

typedef struct option_names {
  const char *method;
  const char *path;
  const char *outside;
  const char *ends;
  const char *frame;
} option_names;

static bool read_names(option_names names, lu_spline_def *def) {
  if (lu_method_from_name(names.method, &def->method) != LU_OK ||
      lu_path_from_name(names.path, &def->path) != LU_OK ||
      lu_outside_from_name(names.outside, &def->outside) != LU_OK ||
      (names.ends && lu_ends_from_name(names.ends, &def->ends) != LU_OK) ||
      lu_frame_from_name(names.frame, &def->velocity_frame) != LU_OK) {
    lu_py_raise(LU_BAD_INPUT);
    return false;
  }
  return true;
}

static PyObject *create(spline_object *self, PyObject *arguments, PyObject *keywords) {
  static char *parameters[] = {
      "t",         "q",          "method",   "closed",     "path",  "outside",
      "ends",      "alpha",      "tcb",      "velocities", "frame", "constant_speed",
      "is_single", "has_origin", "progress", NULL,
  };
  lu_spline_def def = lu_spline_defaults();
  option_names names = {0};
  PyObject *times = NULL;
  PyObject *keys = NULL;
  PyObject *tcb = NULL;
  PyObject *velocities = NULL;
  PyObject *progress = NULL;
  int closed = 0;
  int constant_speed = 0;
  int is_single = 0;
  int has_origin = 0;
  size_t time_count = 0;
  if (!PyArg_ParseTupleAndKeywords(
          arguments, keywords, "OOspsszdOOspppO:Spline", parameters, &times, &keys, &names.method,
          &closed, &names.path, &names.outside, &names.ends, &def.alpha, &tcb, &velocities,
          &names.frame, &constant_speed, &is_single, &has_origin, &progress) ||
      !read_names(names, &def) || !read_rows(times, 1, &def.times, &time_count) ||
      !read_rows(keys, 4, &def.keys, &def.count) || !read_rows(tcb, 3, &def.tcb, &def.tcb_count) ||
      !read_rows(velocities, 3, &def.velocities, &def.velocity_count)) {
    return NULL;
  }
  if (def.times && time_count != def.count) {
    bool lacks_seam = closed && time_count == def.count + 1;
    return PyErr_Format(PyExc_ValueError, "there are %zu times but %zu keys%s", time_count,
                        def.count,
                        lacks_seam ? "; a closed curve's last key must repeat its first" : "");
  }
  def.closed = closed;
  def.constant_speed = constant_speed;
  def.progress = lu_py_progress(progress);

  lu_spline *spline = NULL;
  PyThreadState *thread = PyEval_SaveThread();
  lu_status status = lu_spline_create(&def, &spline);
  PyEval_RestoreThread(thread);
  if (status != LU_OK) {
    return lu_py_raise(status);
  }
  // Other threads may be sampling the one that is there.
  if (self->spline) {
    lu_spline_free(spline);
    return PyErr_Format(PyExc_TypeError, "a Spline cannot be changed once it is made");
  }
  self->spline = spline;
  self->is_single = is_single;
  self->has_origin = has_origin;
  Py_RETURN_NONE;
}

static void destroy(spline_object *self) {
  lu_spline_free(self->spline);
  Py_TYPE(self)->tp_free(self);
}

static lu_status compute(const lu_spline *spline, quantity what, lu_frame frame, size_t count,
                         const double *times, double *results) {
  switch (what) {
  case VELOCITY:
    return lu_spline_velocity(spline, frame, count, times, results);
  case ACCELERATION:
    return lu_spline_acceleration(spline, frame, count, times, results);
  default:
    return lu_spline_evaluate(spline, count, times, results);
  }
}

// `times` is a float or an array of packed doubles.
static PyObject *sample_seconds(spline_object *self, PyObject *times, quantity what,
                                lu_frame frame) {
  const lu_spline *spline = lu_py_spline((PyObject *)self);
  if (!spline) {
    return NULL;
  }
  double single_time = 0;
  const double *seconds = &single_time;
  size_t count = 1;
  npy_intp shape[NPY_MAXDIMS + 1];
  int rank = 0;
  if (PyFloat_Check(times)) {
    single_time = PyFloat_AS_DOUBLE(times);
  } else if (read_rows(times, 1, &seconds, &count) && times != Py_None) {
    for (; rank < PyArray_NDIM((PyArrayObject *)times); rank++) {
      shape[rank] = PyArray_DIM((PyArrayObject *)times, rank);
    }
  } else {
    return NULL;
  }
  shape[rank++] = what == ORIENTATION ? 4 : 3;
  PyArrayObject *results = (PyArrayObject *)PyArray_SimpleNew(rank, shape, NPY_DOUBLE);
  if (!results) {
    return NULL;
  }

  PyThreadState *thread = count >= LEAST_WITHOUT_GIL ? PyEval_SaveThread() : NULL;
  lu_status status = compute(spline, what, frame, count, seconds, PyArray_DATA(results));
  if (thread) {
    PyEval_RestoreThread(thread);
  }
  if (status != LU_OK) {
    Py_DECREF(results);
    return lu_py_raise(status);
  }
  if (self->is_single) {
    Py_SETREF(results, (PyArrayObject *)PyArray_Cast(results, NPY_FLOAT));
  }
  return (PyObject *)results;
}

static PyObject *sample(spline_object *self, PyObject *times, quantity what,
                        const char *frame_name) {
  lu_frame frame = LU_WORLD;
  if (frame_name && lu_frame_from_name(frame_name, &frame) != LU_OK) {
    return lu_py_raise(LU_BAD_INPUT);
  }
  if (!self->has_origin && (PyFloat_Check(times) || lu_py_is_packed(times))) {
    return sample_seconds(self, times, what, frame);
  }
  return PyObject_CallMethod((PyObject *)self, "_sample", "iiO", what, frame, times);
}

static PyObject *sample_converted(spline_object *self, PyObject *arguments) {
  int what = 0;
  int frame = 0;
  PyObject *times = NULL;
  if (!PyArg_ParseTuple(arguments, "iiO!", &what, &frame, &PyArray_Type, &times)) {
    return NULL;
  }
  return sample_seconds(self, times,
                        what == 0   ? ORIENTATION
                        : what == 1 ? VELOCITY
                                    : ACCELERATION,
                        frame);
}

static PyObject *orientation(spline_object *self, PyObject *arguments, PyObject *keywords) {
  static char *parameters[] = {"t", NULL};
  PyObject *times = NULL;
  if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O:Spline", parameters, &times)) {
    return NULL;
  }
  return sample(self, times, ORIENTATION, NULL);
}

static PyObject *rate(spline_object *self, PyObject *arguments, PyObject *keywords, quantity what) {
  static char *parameters[] = {"t", "frame", NULL};
  const char *format = what == VELOCITY ? "O|s:velocity" : "O|s:acceleration";
  PyObject *times = NULL;
  const char *frame = NULL;
  if (!PyArg_ParseTupleAndKeywords(arguments, keywords, format, parameters, &times, &frame)) {
    return NULL;
  }
  return sample(self, times, what, frame);
}

static PyObject *velocity(spline_object *self, PyObject *arguments, PyObject *keywords) {
  return rate(self, arguments, keywords, VELOCITY);
}

static PyObject *acceleration(spline_object *self, PyObject *arguments, PyObject *keywords) {
  return rate(self, arguments, keywords, ACCELERATION);
}

// A read-only array of the spline's own memory, which keeps the spline alive.
static PyObject *view(PyObject *self, int rank, const double *(*data_of)(const lu_spline *)) {
  const lu_spline *spline = lu_py_spline(self);
  if (!spline) {
    return NULL;
  }
  npy_intp shape[] = {(npy_intp)lu_spline_count(spline), 4};
  PyObject *array = PyArray_New(&PyArray_Type, rank, shape, NPY_DOUBLE, NULL,
                                (void *)data_of(spline), 0, NPY_ARRAY_CARRAY_RO, NULL);
  if (array && PyArray_SetBaseObject((PyArrayObject *)array, Py_NewRef(self)) < 0) {
    Py_CLEAR(array);
  }
  return array;
}

static PyObject *get_seconds(PyObject *self, void *Py_UNUSED(closure)) {
  return view(self, 1, lu_spline_times);
}

static PyObject *get_keys(PyObject *self, void *Py_UNUSED(closure)) {
  return view(self, 2, lu_spline_keys);
}

#define METHOD(function) (PyCFunction)(void (*)(void))(function)

static PyMethodDef methods[] = {
    {"velocity", METHOD(velocity), METH_VARARGS | METH_KEYWORDS,
     "velocity($self, t, frame='world')\n--\n\n"
     "The exact angular velocity in rad/s, of shape (*t.shape, 3), in the 'world' or 'body' "
     "frame.\n\n"
     "Where it jumps at a key, that key's time gives the value just after it.\n\n"
     ">>> s = lu.Spline([0, 2], lu.from_rotvec([[0, 0, 0], [0, 0, 1]]))\n"
     ">>> s.velocity(0.5).round(12)\n"
     "array([0. , 0. , 0.5])"},
    {"acceleration", METHOD(acceleration), METH_VARARGS | METH_KEYWORDS,
     "acceleration($self, t, frame='world')\n--\n\n"
     "The exact angular acceleration in rad/s^2, of shape (*t.shape, 3), in either frame.\n\n"
     ">>> s = lu.Spline([0, 1, 2], lu.from_rotvec([[0, 0, 0], [0, 0, 0.5], [0, 0, 2]]))\n"
     ">>> s.acceleration(0.5, frame='body').round(12)\n"
     "array([0., 0., 1.])"},
    {"_create", METHOD(create), METH_VARARGS | METH_KEYWORDS, NULL},
    {"_sample_seconds", METHOD(sample_converted), METH_VARARGS, NULL},
    {0},
};

static PyGetSetDef attributes[] = {
    {.name = "_seconds", .get = get_seconds},
    {.name = "_keys", .get = get_keys},
    {0},
};

static PyTypeObject spline_type = {
    .ob_base = {PyObject_HEAD_INIT(NULL) 0},
    .tp_name = "lusine._lusine.SplineBase",
    .tp_basicsize = sizeof(spline_object),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
    .tp_new = PyType_GenericNew,
    .tp_dealloc = (destructor)destroy,
    .tp_call = (ternaryfunc)orientation,
    .tp_methods = methods,
    .tp_getset = attributes,
};

static PyObject *unflip(PyObject *Py_UNUSED(module), PyObject *quaternions) {
  const double *given = NULL;
  size_t count = 0;
  if (!read_rows(quaternions, 4, &given, &count)) {
    return NULL;
  }
  npy_intp shape[] = {(npy_intp)count, 4};
  PyObject *unflipped = PyArray_SimpleNew(2, shape, NPY_DOUBLE);
  if (!unflipped) {
    return NULL;
  }
  PyThreadState *thread = count >= LEAST_WITHOUT_GIL ? PyEval_SaveThread() : NULL;
  lu_status status = lu_unflip(count, given, PyArray_DATA((PyArrayObject *)unflipped));
  if (thread) {
    PyEval_RestoreThread(thread);
  }
  return lu_py_result_or_raise(status, unflipped);
}

static PyMethodDef functions[] = {
    {"unflip", unflip, METH_O, NULL},
    {0},
};

int lu_py_add_splines(PyObject *module) {
  if (PyModule_AddType(module, &spline_type) < 0) {
    return -1;
  }
  return PyModule_AddFunctions(module, functions);
}
