// What the files of the extension module share.
#ifndef LU_PYTHON_MODULE_H
#define LU_PYTHON_MODULE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#define PY_ARRAY_UNIQUE_SYMBOL lu_numpy_array_api
#define PY_UFUNC_UNIQUE_SYMBOL lu_numpy_ufunc_api
#define NPY_NO_DEPRECATED_API NPY_1_22_API_VERSION
#ifndef LU_IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#define NO_IMPORT_UFUNC
#endif
#include <numpy/arrayobject.h>
#include <numpy/ufuncobject.h>

#include <lusine/base.h>

// Whether C can read it as it is, as one run of doubles.
static inline bool lu_py_is_packed(PyObject *object) {
  PyArrayObject *array = (PyArrayObject *)object;
  return PyArray_CheckExact(object) && PyArray_TYPE(array) == NPY_DOUBLE &&
         PyArray_ISCARRAY_RO(array);
}

// Raises the exception for a failed call, with lu_error_message(), and returns NULL. After
// LU_INTERRUPTED it leaves the exception that stopped the work.
PyObject *lu_py_raise(lu_status status);

// Returns `result`, unless the call that was to fill it failed. Then it drops that, and raises.
static inline PyObject *lu_py_result_or_raise(lu_status status, PyObject *result) {
  if (status != LU_OK) {
    Py_DECREF(result);
    return lu_py_raise(status);
  }
  return result;
}

// Progress for work that runs without the GIL: it honours Ctrl-C, and calls `callback` with the
// fraction done unless that is NULL or None. The caller keeps `callback` alive.
lu_progress lu_py_progress(PyObject *callback);

// Each adds its subject to the module, and returns -1 on failure.
int lu_py_add_rotations(PyObject *module);

int lu_py_add_splines(PyObject *module);

int lu_py_add_series(PyObject *module);

int lu_py_add_files(PyObject *module);

int lu_py_add_programs(PyObject *module);

#endif
