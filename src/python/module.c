// The extension module lusine._lusine: its exceptions, its settings and the list of its subjects.
#define LU_IMPORTS_NUMPY
#include "python/module.h"

#include "base/pool.h"

static PyObject *compile_error;
static PyObject *convergence_error;

static PyObject *exception_for(lu_status status) {
  switch (status) {
  case LU_COMPILE_ERROR:
    return compile_error;
  case LU_NO_MEMORY:
    return PyExc_MemoryError;
  case LU_SYSTEM_ERROR:
    return PyExc_OSError;
  case LU_NOT_CONVERGED:
    return convergence_error;
  case LU_INTERRUPTED:
    return PyExc_KeyboardInterrupt;
  default:
    return PyExc_ValueError;
  }
}

PyObject *lu_py_raise(lu_status status) {
  if (status == LU_INTERRUPTED && PyErr_Occurred()) {
    return NULL;
  }
  // A message may quote any bytes of a user's file, which %s turns into replacement characters.
  return PyErr_Format(exception_for(status), "%s", lu_error_message());
}

static bool report_progress(void *callback, double fraction) {
  PyGILState_STATE gil = PyGILState_Ensure();
  bool goes_on = !PyErr_Occurred() && PyErr_CheckSignals() == 0;
  if (goes_on && callback && callback != Py_None) {
    PyObject *result = PyObject_CallFunction(callback, "d", fraction);
    goes_on = result != NULL;
    Py_XDECREF(result);
  }
  PyGILState_Release(gil);
  return goes_on;
}

lu_progress lu_py_progress(PyObject *callback) {
  return (lu_progress){.report = report_progress, .context = callback};
}

static PyObject *threads(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing)) {
  return PyLong_FromLong(lu_threads());
}

static PyObject *set_threads(PyObject *Py_UNUSED(module), PyObject *count) {
  Py_ssize_t number = 0;
  if (count != Py_None) {
    number = PyNumber_AsSsize_t(count, NULL);
    if (number == -1 && PyErr_Occurred()) {
      return NULL;
    }
    if (number < 1 || number > LU_MAX_THREADS) {
      return PyErr_Format(PyExc_ValueError,
                          "the number of threads is %R, but must be from 1 to %d, or None for the "
                          "default",
                          count, LU_MAX_THREADS);
    }
  }
  lu_set_threads((int)number);
  Py_RETURN_NONE;
}

static PyObject *isa(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing)) {
  return PyUnicode_FromString(lu_isa());
}

static PyObject *set_isa(PyObject *Py_UNUSED(module), PyObject *arguments) {
  const char *name = NULL;
  if (!PyArg_ParseTuple(arguments, "z:set_isa", &name)) {
    return NULL;
  }
  lu_status status = lu_set_isa(name);
  if (status != LU_OK) {
    return lu_py_raise(status);
  }
  Py_RETURN_NONE;
}

static PyMethodDef functions[] = {
    {"threads", threads, METH_NOARGS,
     "threads()\n--\n\n"
     "The most threads that one call uses: LUSINE_THREADS, or else the CPUs this process may run "
     "on."},
    {"set_threads", set_threads, METH_O,
     "set_threads(count, /)\n--\n\n"
     "Change the most threads that one call uses; None restores the default. Results do not depend "
     "on it."},
    {"isa", isa, METH_NOARGS,
     "isa()\n--\n\n"
     "The instruction set in use: 'scalar', 'avx2', 'avx512' or 'neon'."},
    {"set_isa", set_isa, METH_VARARGS,
     "set_isa(name, /)\n--\n\n"
     "Change the instruction set; None restores the default. Results do not depend on it."},
    {0},
};

static int add_exceptions(PyObject *module) {
  compile_error = PyErr_NewExceptionWithDoc("lusine.CompileError", "A .trait text was refused.",
                                            PyExc_ValueError, NULL);
  if (PyModule_AddObjectRef(module, "CompileError", compile_error) < 0) {
    return -1;
  }
  convergence_error = PyErr_NewExceptionWithDoc(
      "lusine.ConvergenceError", "An iteration found no answer that it can vouch for.",
      PyExc_RuntimeError, NULL);
  return PyModule_AddObjectRef(module, "ConvergenceError", convergence_error);
}

static int add_version(PyObject *module) {
  return PyModule_AddStringConstant(module, "__version__", LU_VERSION);
}

static int (*const subjects[])(PyObject *module) = {
    add_version,      add_exceptions,     lu_py_add_splines, lu_py_add_rotations,
    lu_py_add_series, lu_py_add_programs, lu_py_add_files,
};

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT, .m_name = "lusine._lusine", .m_doc = "The compiled part of Lusine.",
    .m_size = -1,          .m_methods = functions,
};

PyMODINIT_FUNC PyInit__lusine(void) {
  import_array();
  import_umath();
  lu_status status = lu_check_environment();
  if (status != LU_OK) {
    return lu_py_raise(status);
  }

  PyObject *module = PyModule_Create(&definition);
  for (size_t i = 0; module && i < sizeof subjects / sizeof *subjects; i++) {
    if (subjects[i](module) < 0) {
      Py_CLEAR(module);
    }
  }
  return module;
}
