// Rates, integration, torque and vector splines. The package converts and shapes the arrays.
#include "python/splines.h"

#include <lusine/series.h>

static const char VECTOR_SPLINE[] = "lusine.VectorSpline";

// A converter for "O&".
static int to_doubles(PyObject *object, PyArrayObject **array) {
  *array = (PyArrayObject *)object;
  if (!PyArray_Check(object) || PyArray_TYPE(*array) != NPY_DOUBLE ||
      !PyArray_ISCARRAY_RO(*array)) {
    PyErr_SetString(PyExc_TypeError, "expected a contiguous array of float64");
    return 0;
  }
  return 1;
}

static int to_frame(PyObject *object, lu_frame *frame) {
  const char *name = NULL;
  if (!PyArg_Parse(object, "s;the frame must be 'world' or 'body'", &name)) {
    return 0;
  }
  return lu_frame_from_name(name, frame) == LU_OK || lu_py_raise(LU_BAD_INPUT);
}

static bool has_row_for_each(PyArrayObject *times, PyArrayObject *rows, npy_intp width,
                             const char *what) {
  if (PyArray_SIZE(rows) == PyArray_SIZE(times) * width) {
    return true;
  }
  PyErr_Format(PyExc_ValueError, "there are %zd times but %zd %s", PyArray_SIZE(times),
               PyArray_SIZE(rows) / width, what);
  return false;
}

static PyArrayObject *new_rows(PyArrayObject *times, npy_intp width) {
  npy_intp shape[] = {PyArray_SIZE(times), width};
  return (PyArrayObject *)PyArray_SimpleNew(2, shape, NPY_DOUBLE);
}

// Takes the GIL back, and returns the results or raises.
static PyObject *finish(PyThreadState *thread, lu_status status, PyArrayObject *results) {
  PyEval_RestoreThread(thread);
  return lu_py_result_or_raise(status, (PyObject *)results);
}

static bool is_packed(PyObject *object, int axes) {
  return lu_py_is_packed(object) && PyArray_NDIM((PyArrayObject *)object) == axes;
}

// Gives None for arrays that need converting, so that the usual call is spared the package's
// checks.
static PyObject *integrate(PyObject *Py_UNUSED(module), PyObject *const *arguments,
                           Py_ssize_t count) {
  if (count != 5) {
    return PyErr_Format(PyExc_TypeError, "integrate takes 5 arguments");
  }
  PyArrayObject *times = (PyArrayObject *)arguments[0];
  PyArrayObject *velocities = (PyArrayObject *)arguments[1];
  if (!is_packed(arguments[0], 1) || !is_packed(arguments[1], 2) ||
      PyArray_DIM(velocities, 1) != 3) {
    Py_RETURN_NONE;
  }
  lu_integrate_def def = lu_integrate_defaults(LU_WORLD);
  double *q = def.initial;
  int hold = 0;
  if ((arguments[2] != Py_None && !PyArg_Parse(arguments[2], "(dddd)", q, q + 1, q + 2, q + 3)) ||
      !to_frame(arguments[3], &def.frame) || !PyArg_Parse(arguments[4], "i", &hold) ||
      !has_row_for_each(times, velocities, 3, "angular velocities")) {
    return NULL;
  }
  def.count = PyArray_SIZE(times);
  def.times = PyArray_DATA(times);
  def.velocities = PyArray_DATA(velocities);
  def.hold = (lu_hold)hold;
  PyArrayObject *results = new_rows(times, 4);
  if (!results) {
    return NULL;
  }
  PyThreadState *thread = PyEval_SaveThread();
  return finish(thread, lu_integrate(&def, PyArray_DATA(results)), results);
}

static PyObject *velocity_of_components(PyObject *Py_UNUSED(module), PyObject *arguments) {
  PyArrayObject *times = NULL;
  PyArrayObject *keys = NULL;
  lu_frame frame = LU_WORLD;
  if (!PyArg_ParseTuple(arguments, "O&O&O&", to_doubles, &times, to_doubles, &keys, to_frame,
                        &frame) ||
      !has_row_for_each(times, keys, 4, "quaternions")) {
    return NULL;
  }
  PyArrayObject *results = new_rows(times, 3);
  if (!results) {
    return NULL;
  }
  PyThreadState *thread = PyEval_SaveThread();
  lu_status status = lu_angular_velocity_of_components(
      PyArray_SIZE(times), PyArray_DATA(times), PyArray_DATA(keys), frame, PyArray_DATA(results));
  return finish(thread, status, results);
}

static PyObject *torque(PyObject *Py_UNUSED(module), PyObject *arguments) {
  PyObject *curve = NULL;
  Py_ssize_t samples = 0;
  if (!PyArg_ParseTuple(arguments, "O|n", &curve, &samples)) {
    return NULL;
  }
  const lu_spline *spline = lu_py_spline(curve);
  if (!spline) {
    return NULL;
  }
  lu_torque found;
  lu_progress progress = lu_py_progress(Py_None);
  PyThreadState *thread = PyEval_SaveThread();
  lu_status status = samples ? lu_spline_sampled_torque(spline, samples, progress, &found)
                             : lu_spline_torque(spline, progress, &found);
  PyEval_RestoreThread(thread);
  if (status != LU_OK) {
    return lu_py_raise(status);
  }
  return Py_BuildValue("dddd", found.mean, found.rms, found.peak, found.jumps);
}

static PyObject *arrivals(PyObject *Py_UNUSED(module), PyObject *curve) {
  const lu_spline *spline = lu_py_spline(curve);
  if (!spline) {
    return NULL;
  }
  npy_intp count = (npy_intp)lu_spline_count(spline);
  PyObject *times = PyArray_SimpleNew(1, &count, NPY_DOUBLE);
  if (times) {
    lu_spline_arrivals(spline, PyArray_DATA((PyArrayObject *)times));
  }
  return times;
}

// The capsule's context is the tuple of arguments, which keeps the borrowed arrays alive.
static void free_vector_spline(PyObject *capsule) {
  lu_vector_spline_free(PyCapsule_GetPointer(capsule, VECTOR_SPLINE));
  Py_XDECREF(PyCapsule_GetContext(capsule));
}

static PyObject *vector_spline(PyObject *Py_UNUSED(module), PyObject *arguments) {
  lu_vector_spline_def def = lu_vector_spline_defaults();
  PyArrayObject *times = NULL;
  PyArrayObject *values = NULL;
  int method = 0;
  const char *outside = NULL;
  if (!PyArg_ParseTuple(arguments, "O&O&is", to_doubles, &times, to_doubles, &values, &method,
                        &outside)) {
    return NULL;
  }
  if (PyArray_NDIM(values) != 2 || PyArray_DIM(values, 1) == 0) {
    return PyErr_Format(PyExc_ValueError, "the values must have at least one column");
  }
  if (!has_row_for_each(times, values, PyArray_DIM(values, 1), "rows of values")) {
    return NULL;
  }
  if (lu_outside_from_name(outside, &def.outside) != LU_OK) {
    return lu_py_raise(LU_BAD_INPUT);
  }
  def.count = PyArray_SIZE(times);
  def.width = PyArray_DIM(values, 1);
  def.times = PyArray_DATA(times);
  def.values = PyArray_DATA(values);
  def.method = (lu_vector_method)method;

  lu_vector_spline *spline = NULL;
  PyThreadState *thread = PyEval_SaveThread();
  lu_status status = lu_vector_spline_create(&def, &spline);
  PyEval_RestoreThread(thread);
  if (status != LU_OK) {
    return lu_py_raise(status);
  }
  PyObject *capsule = PyCapsule_New(spline, VECTOR_SPLINE, free_vector_spline);
  if (!capsule) {
    lu_vector_spline_free(spline);
    return NULL;
  }
  PyCapsule_SetContext(capsule, Py_NewRef(arguments));
  return capsule;
}

static PyObject *sample_vector_spline(PyObject *Py_UNUSED(module), PyObject *arguments) {
  PyObject *capsule = NULL;
  PyArrayObject *times = NULL;
  int derivative = 0;
  if (!PyArg_ParseTuple(arguments, "OO&p", &capsule, to_doubles, &times, &derivative)) {
    return NULL;
  }
  const lu_vector_spline *spline = PyCapsule_GetPointer(capsule, VECTOR_SPLINE);
  if (!spline) {
    return NULL;
  }
  PyObject *values = PyTuple_GET_ITEM((PyObject *)PyCapsule_GetContext(capsule), 1);
  PyArrayObject *results = new_rows(times, PyArray_DIM((PyArrayObject *)values, 1));
  if (!results) {
    return NULL;
  }
  PyThreadState *thread = PyEval_SaveThread();
  lu_status status = (derivative ? lu_vector_spline_derivative : lu_vector_spline_evaluate)(
      spline, PyArray_SIZE(times), PyArray_DATA(times), PyArray_DATA(results));
  return finish(thread, status, results);
}

static PyMethodDef functions[] = {
    {"integrate", (PyCFunction)(void (*)(void))integrate, METH_FASTCALL, NULL},
    {"velocity_of_components", velocity_of_components, METH_VARARGS, NULL},
    {"torque", torque, METH_VARARGS, NULL},
    {"arrivals", arrivals, METH_O, NULL},
    {"vector_spline", vector_spline, METH_VARARGS, NULL},
    {"sample_vector_spline", sample_vector_spline, METH_VARARGS, NULL},
    {0},
};

int lu_py_add_series(PyObject *module) {
  return PyModule_AddFunctions(module, functions);
}
