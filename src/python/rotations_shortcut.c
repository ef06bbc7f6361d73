// Shortcut: a Python function whose common calls go straight to a law. Any other call, the wrong
// ones included, goes to the function unchanged.
#include "python/rotations.h"

#include <stddef.h>

enum {
  MAX_PARAMETERS = LU_MAX_INPUTS
};

// What a parameter of the function is to the law. The letters are those of `roles`.
enum {
  INPUT = 'i',
  OPTION = 'o',
  OUT = 'r'
};

typedef struct shortcut {
  PyObject_HEAD;
  vectorcallfunc vectorcall;
  PyObject *dict;
  PyObject *function;
  PyObject *names;    // Of the function's parameters, interned.
  PyObject *defaults; // Of the last few.
  // The gufunc. With options, a function of them that returns a tuple of the gufunc and its last
  // inputs, or None to leave the call to `function`.
  PyObject *choice;
  // The latest options and what was chosen for them, since a loop gives the same ones each time.
  PyObject *options[MAX_PARAMETERS];
  PyObject *chosen;
  char roles[MAX_PARAMETERS + 1];
} shortcut;

// Sorts the arguments into one for each parameter.
static bool bind(const shortcut *self, PyObject *const *arguments, Py_ssize_t count,
                 PyObject *keywords, PyObject **bound) {
  Py_ssize_t total = PyTuple_GET_SIZE(self->names);
  if (count > total) {
    return false;
  }
  Py_ssize_t required = total - PyTuple_GET_SIZE(self->defaults);
  Py_ssize_t keyword_count = keywords ? PyTuple_GET_SIZE(keywords) : 0;
  Py_ssize_t matched = 0;
  for (Py_ssize_t i = 0; i < count; i++) {
    bound[i] = arguments[i];
  }
  for (Py_ssize_t i = count; i < total; i++) {
    bound[i] = i < required ? NULL : PyTuple_GET_ITEM(self->defaults, i - required);
    for (Py_ssize_t k = 0; k < keyword_count; k++) {
      if (PyTuple_GET_ITEM(keywords, k) == PyTuple_GET_ITEM(self->names, i)) {
        bound[i] = arguments[count + k];
        matched++;
      }
    }
    if (!bound[i]) {
      return false;
    }
  }
  return matched == keyword_count;
}

// Returns a new reference, or NULL with or without an exception.
static PyObject *choose(shortcut *self, PyObject *const *options, int count) {
  if (self->chosen && memcmp(options, self->options, count * sizeof(PyObject *)) == 0) {
    return Py_NewRef(self->chosen);
  }
  PyObject *chosen = PyObject_Vectorcall(self->choice, options, count, NULL);
  if (!chosen) {
    if (PyErr_ExceptionMatches(PyExc_TypeError)) {
      PyErr_Clear(); // The function can say more than that an option is unhashable.
    }
    return NULL;
  }
  Py_CLEAR(self->chosen);
  for (int i = 0; i < count; i++) {
    Py_XSETREF(self->options[i], Py_NewRef(options[i]));
  }
  Py_XSETREF(self->chosen, Py_NewRef(chosen));
  return chosen;
}

// Returns NULL without an exception if the call is not one of the common ones.
static PyObject *try_call(shortcut *self, PyObject *const *bound) {
  PyObject *inputs[LU_MAX_INPUTS];
  PyObject *options[MAX_PARAMETERS];
  PyObject *out = Py_None;
  int input_count = 0;
  int option_count = 0;
  for (int i = 0; self->roles[i]; i++) {
    if (self->roles[i] == INPUT) {
      inputs[input_count++] = bound[i];
    } else if (self->roles[i] == OPTION) {
      options[option_count++] = bound[i];
    } else {
      out = bound[i];
    }
  }

  PyObject *chosen = option_count ? choose(self, options, option_count) : Py_NewRef(self->choice);
  if (!chosen) {
    return NULL;
  }
  bool is_tuple = PyTuple_CheckExact(chosen) && PyTuple_GET_SIZE(chosen) > 0;
  Py_ssize_t extra_count = is_tuple ? PyTuple_GET_SIZE(chosen) - 1 : 0;
  const lu_law *law = lu_py_gufunc_law(is_tuple ? PyTuple_GET_ITEM(chosen, 0) : chosen);
  PyObject *result = NULL;
  if (law && law->input_count == input_count + extra_count) {
    for (int i = 0; i < extra_count; i++) {
      inputs[input_count + i] = PyTuple_GET_ITEM(chosen, 1 + i);
    }
    result = lu_py_apply_directly(law, inputs, input_count, out);
  }
  Py_DECREF(chosen);
  return result;
}

static PyObject *vectorcall(PyObject *object, PyObject *const *arguments, size_t flagged_count,
                            PyObject *keywords) {
  shortcut *self = (shortcut *)object;
  PyObject *bound[MAX_PARAMETERS];
  if (bind(self, arguments, PyVectorcall_NARGS(flagged_count), keywords, bound)) {
    PyObject *result = try_call(self, bound);
    if (result || PyErr_Occurred()) {
      return result;
    }
  }
  return PyObject_Vectorcall(self->function, arguments, flagged_count, keywords);
}

static PyObject *new_shortcut(PyTypeObject *type, PyObject *arguments,
                              PyObject *Py_UNUSED(keywords)) {
  PyObject *function = NULL;
  PyObject *names = NULL;
  PyObject *defaults = NULL;
  const char *roles = NULL;
  PyObject *choice = NULL;
  if (!PyArg_ParseTuple(arguments, "OO!O!sO:Shortcut", &function, &PyTuple_Type, &names,
                        &PyTuple_Type, &defaults, &roles, &choice)) {
    return NULL;
  }
  Py_ssize_t count = PyTuple_GET_SIZE(names);
  if (count > MAX_PARAMETERS || (Py_ssize_t)strlen(roles) != count) {
    return PyErr_Format(PyExc_ValueError, "a shortcut takes up to %d parameters, each with a role",
                        MAX_PARAMETERS);
  }

  shortcut *self = (shortcut *)type->tp_alloc(type, 0);
  if (self) {
    self->vectorcall = vectorcall;
    self->function = Py_NewRef(function);
    self->names = Py_NewRef(names);
    self->defaults = Py_NewRef(defaults);
    self->choice = Py_NewRef(choice);
    memcpy(self->roles, roles, count + 1);
  }
  return (PyObject *)self;
}

static void free_shortcut(PyObject *object) {
  shortcut *self = (shortcut *)object;
  Py_XDECREF(self->dict);
  Py_DECREF(self->function);
  Py_DECREF(self->names);
  Py_DECREF(self->defaults);
  Py_DECREF(self->choice);
  Py_XDECREF(self->chosen);
  for (int i = 0; i < MAX_PARAMETERS; i++) {
    Py_XDECREF(self->options[i]);
  }
  Py_TYPE(object)->tp_free(object);
}

static PyObject *describe(PyObject *object) {
  return PyObject_Repr(((shortcut *)object)->function);
}

// Like a built-in function it never binds as a method, but help() wants this to show it as one.
static PyObject *get(PyObject *object, PyObject *Py_UNUSED(instance), PyObject *Py_UNUSED(type)) {
  return Py_NewRef(object);
}

// Pickles by name, as a function does.
static PyObject *reduce(PyObject *object, PyObject *Py_UNUSED(nothing)) {
  return PyObject_GetAttrString(object, "__qualname__");
}

static PyMethodDef methods[] = {{"__reduce__", reduce, METH_NOARGS, NULL}, {0}};

static PyGetSetDef attributes[] = {
    {.name = "__dict__", .get = PyObject_GenericGetDict, .set = PyObject_GenericSetDict},
    {0},
};

static PyTypeObject shortcut_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "lusine._lusine.Shortcut",
    .tp_basicsize = sizeof(shortcut),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL,
    .tp_new = new_shortcut,
    .tp_dealloc = free_shortcut,
    .tp_repr = describe,
    .tp_call = PyVectorcall_Call,
    .tp_vectorcall_offset = offsetof(shortcut, vectorcall),
    .tp_dictoffset = offsetof(shortcut, dict),
    .tp_descr_get = get,
    .tp_methods = methods,
    .tp_getset = attributes,
};

int lu_py_add_shortcut(PyObject *module) {
  return PyModule_AddType(module, &shortcut_type);
}
