// The rotation library's functions that are not elementwise. The package shapes their arguments.
#include "python/rotations.h"

#include <lusine/rotation.h>

static PyObject *euler_convention(PyObject *Py_UNUSED(module), PyObject *arguments) {
  const char *sequence = NULL;
  int degrees = 0;
  if (!PyArg_ParseTuple(arguments, "sp", &sequence, &degrees)) {
    return NULL;
  }
  double numbers[LU_CONVENTION_SIZE];
  lu_status status = lu_euler_convention(sequence, degrees, numbers);
  if (status != LU_OK) {
    return lu_py_raise(status);
  }
  PyObject *array = PyArray_SimpleNew(1, &(npy_intp){LU_CONVENTION_SIZE}, NPY_DOUBLE);
  if (array) {
    memcpy(PyArray_DATA((PyArrayObject *)array), numbers, sizeof numbers);
  }
  return array;
}

// Finds the numbers of a packed array of `count` items in the precision of `like`. None gives NULL.
static bool numbers_of(PyObject *object, PyArrayObject *like, npy_intp count, int width,
                       void **data) {
  PyArrayObject *array = (PyArrayObject *)object;
  int type = PyArray_TYPE(like) == NPY_FLOAT ? NPY_FLOAT : NPY_DOUBLE;
  bool fits = PyArray_Check(object) && PyArray_ISCARRAY_RO(array) && PyArray_TYPE(array) == type &&
              PyArray_SIZE(array) == count * width;
  *data = fits ? PyArray_DATA(array) : NULL;
  if (!fits && !(object == Py_None && width == 1)) {
    PyErr_SetString(PyExc_ValueError, "the arrays must be packed, and of one length and precision");
    return false;
  }
  return true;
}

static PyObject *fill_random(PyObject *Py_UNUSED(module), PyObject *arguments) {
  PyArrayObject *out = NULL;
  unsigned long long seed = 0;
  void *data = NULL;
  if (!PyArg_ParseTuple(arguments, "O!K", &PyArray_Type, &out, &seed)) {
    return NULL;
  }
  npy_intp count = PyArray_SIZE(out) / 4;
  if (!numbers_of((PyObject *)out, out, count, 4, &data)) {
    return NULL;
  }
  PyThreadState *state = PyEval_SaveThread();
  if (PyArray_TYPE(out) == NPY_FLOAT) {
    lu_random_f(seed, count, data);
  } else {
    lu_random(seed, count, data);
  }
  PyEval_RestoreThread(state);
  Py_RETURN_NONE;
}

static PyObject *mean(PyObject *Py_UNUSED(module), PyObject *arguments) {
  PyArrayObject *quaternions = NULL;
  PyObject *weights = NULL;
  if (!PyArg_ParseTuple(arguments, "O!O", &PyArray_Type, &quaternions, &weights)) {
    return NULL;
  }
  npy_intp count = PyArray_SIZE(quaternions) / 4;
  void *data[2];
  if (!numbers_of((PyObject *)quaternions, quaternions, count, 4, &data[0]) ||
      !numbers_of(weights, quaternions, count, 1, &data[1])) {
    return NULL;
  }
  PyObject *result = PyArray_SimpleNew(1, &(npy_intp){4}, PyArray_TYPE(quaternions));
  if (!result) {
    return NULL;
  }

  void *out = PyArray_DATA((PyArrayObject *)result);
  PyThreadState *state = PyEval_SaveThread();
  lu_status status = PyArray_TYPE(quaternions) == NPY_FLOAT
                         ? lu_mean_f(count, data[0], data[1], out)
                         : lu_mean(count, data[0], data[1], out);
  PyEval_RestoreThread(state);
  return lu_py_result_or_raise(status, result);
}

static PyObject *align(PyObject *Py_UNUSED(module), PyObject *arguments) {
  PyArrayObject *a = NULL;
  PyObject *b = NULL;
  PyObject *weights = NULL;
  if (!PyArg_ParseTuple(arguments, "O!OO", &PyArray_Type, &a, &b, &weights)) {
    return NULL;
  }
  npy_intp count = PyArray_SIZE(a) / 3;
  void *data[3];
  if (!numbers_of((PyObject *)a, a, count, 3, &data[0]) || !numbers_of(b, a, count, 3, &data[1]) ||
      !numbers_of(weights, a, count, 1, &data[2])) {
    return NULL;
  }
  PyObject *result = PyArray_SimpleNew(1, &(npy_intp){4}, PyArray_TYPE(a));
  if (!result) {
    return NULL;
  }

  void *out = PyArray_DATA((PyArrayObject *)result);
  PyThreadState *state = PyEval_SaveThread();
  lu_status status = PyArray_TYPE(a) == NPY_FLOAT
                         ? lu_align_f(count, data[0], data[1], data[2], out)
                         : lu_align(count, data[0], data[1], data[2], out);
  PyEval_RestoreThread(state);
  return lu_py_result_or_raise(status, result);
}

static PyMethodDef functions[] = {
    {"euler_convention", euler_convention, METH_VARARGS, NULL},
    {"fill_random", fill_random, METH_VARARGS, NULL},
    {"mean", mean, METH_VARARGS, NULL},
    {"align", align, METH_VARARGS, NULL},
    {0},
};

int lu_py_add_rotations(PyObject *module) {
  if (lu_py_add_gufuncs(module) < 0 || lu_py_add_shortcut(module) < 0) {
    return -1;
  }
  return PyModule_AddFunctions(module, functions);
}
