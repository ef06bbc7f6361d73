// Shortcut: a Python function, with its common calls taken straight to a law.
//
// A gufunc spends over a microsecond on a call before any work is done. So plain arrays that need
// no cast, no copy and no general broadcasting go to the law from here, and any other call, the
// wrong ones included, goes to the function unchanged.
#include "python/rotations.h"

#include <stddef.h>

enum {
  MAX_PARAMETERS = 8,
  MAX_ITEM = 16,   // Scalars in the largest port, a 4 by 4 matrix.
  KEEPS_GIL = 2000 // Up to this many items, giving up the GIL costs more than it frees.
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

// One item that came as Python numbers.
typedef struct item {
  double wide[MAX_ITEM];
  float narrow[MAX_ITEM];
} item;

// A call that is being fitted to a law.
typedef struct call {
  const lu_law *law;
  PyObject *inputs[LU_MAX_INPUTS];
  int given_count; // Inputs from the caller. The rest come from the options.
  PyObject *out;
  int type; // NPY_FLOAT or NPY_DOUBLE once an input has settled it, until then NPY_NOTYPE.
  int rank; // Of the items' array, without the axes of a port.
  const npy_intp *shape;
  bool packed; // Whether the scalars of every item lie side by side.
  lu_operand operands[LU_MAX_INPUTS + 1];
  item literals[LU_MAX_INPUTS];
} call;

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

static bool settle_type(call *c, int type) {
  if (c->type == NPY_NOTYPE) {
    c->type = type;
  }
  return c->type == type && (type == NPY_DOUBLE || type == NPY_FLOAT);
}

// Takes an array that holds one item, or as many in the same shape as the others that hold many.
static bool take_array(call *c, int index, PyArrayObject *array) {
  const lu_port *port = &c->law->ports[index];
  int rank = PyArray_NDIM(array) - port->rank;
  const npy_intp *shape = PyArray_DIMS(array);
  if (rank < 0 || !settle_type(c, PyArray_TYPE(array)) || !PyArray_ISBEHAVED_RO(array)) {
    return false;
  }
  for (int axis = 0; axis < port->rank; axis++) {
    if (shape[rank + axis] != port->shape[axis]) {
      return false;
    }
  }

  lu_operand *operand = &c->operands[index];
  *operand = (lu_operand){.data = PyArray_DATA(array)};
  if (PyArray_IS_C_CONTIGUOUS(array)) {
    operand->step = rank > 0 ? port->size * PyArray_ITEMSIZE(array) : 0;
  } else if (rank <= 1) {
    operand->step = rank > 0 ? PyArray_STRIDE(array, 0) : 0;
    operand->strides = PyArray_STRIDES(array) + rank;
    c->packed = false;
  } else {
    return false;
  }

  if (c->rank == 0) {
    c->rank = rank;
    c->shape = shape;
  }
  return rank == 0 || (rank == c->rank && PyArray_CompareLists(shape, c->shape, rank));
}

static bool read_number(PyObject *object, double *number) {
  if (PyFloat_Check(object)) {
    *number = PyFloat_AS_DOUBLE(object);
    return true;
  }
  int overflow = !PyLong_CheckExact(object);
  *number = overflow ? 0 : (double)PyLong_AsLongAndOverflow(object, &overflow);
  return !overflow;
}

// Takes one item written as a Python number, or as a list or tuple of them.
static bool take_literal(call *c, int index, PyObject *object) {
  const lu_port *port = &c->law->ports[index];
  double *numbers = c->literals[index].wide;
  c->operands[index] = lu_shared(numbers);
  if (port->rank == 0) {
    return read_number(object, numbers);
  }
  if (port->rank > 1 || port->size > MAX_ITEM ||
      !(PyList_CheckExact(object) || PyTuple_CheckExact(object)) ||
      PySequence_Fast_GET_SIZE(object) != port->size) {
    return false;
  }
  for (int i = 0; i < port->size; i++) {
    if (!read_number(PySequence_Fast_GET_ITEM(object, i), &numbers[i])) {
      return false;
    }
  }
  // To NumPy the caller's list is an array of doubles.
  return index >= c->given_count || settle_type(c, NPY_DOUBLE);
}

static bool take_inputs(call *c) {
  for (int i = 0; i < c->law->input_count; i++) {
    PyObject *input = c->inputs[i];
    if (!(PyArray_CheckExact(input) ? take_array(c, i, (PyArrayObject *)input)
                                    : take_literal(c, i, input))) {
      return false;
    }
  }
  for (int i = 0; c->type == NPY_FLOAT && i < c->law->input_count; i++) {
    item *literal = &c->literals[i];
    if (c->operands[i].data == literal->wide) {
      for (int k = 0; k < c->law->ports[i].size; k++) {
        literal->narrow[k] = (float)literal->wide[k];
      }
      c->operands[i].data = literal->narrow;
    }
  }
  return c->type != NPY_NOTYPE;
}

// Whether writing `out` could change an input before it is read.
static bool clobbers(PyArrayObject *out, PyArrayObject *input, bool same_step) {
  if (!PyArray_ISONESEGMENT(input)) {
    return true;
  }
  uintptr_t written = (uintptr_t)PyArray_DATA(out);
  uintptr_t read = (uintptr_t)PyArray_DATA(input);
  if (written == read) {
    return !same_step || !PyArray_IS_C_CONTIGUOUS(input) || !PyArray_SAMESHAPE(out, input);
  }
  PyArrayObject *lower = written < read ? out : input;
  npy_intp size = PyArray_ITEMSIZE(lower);
  for (int axis = 0; axis < PyArray_NDIM(lower); axis++) {
    size *= PyArray_DIM(lower, axis);
  }
  return (written < read ? read - written : written - read) < (uintptr_t)size;
}

static bool take_out(call *c) {
  PyArrayObject *out = (PyArrayObject *)c->out;
  int index = c->law->input_count;
  if (!PyArray_CheckExact(c->out) || !PyArray_ISCARRAY(out) ||
      PyArray_NDIM(out) != c->rank + c->law->ports[index].rank || !take_array(c, index, out)) {
    return false;
  }
  for (int i = 0; i < index; i++) {
    bool same_step = c->operands[i].step == c->operands[index].step;
    if (PyArray_CheckExact(c->inputs[i]) &&
        clobbers(out, (PyArrayObject *)c->inputs[i], same_step)) {
      return false;
    }
  }
  return true;
}

static PyObject *new_result(call *c) {
  const lu_port *port = &c->law->ports[c->law->input_count];
  npy_intp shape[NPY_MAXDIMS + 2];
  for (int axis = 0; axis < c->rank + port->rank; axis++) {
    shape[axis] = axis < c->rank ? c->shape[axis] : port->shape[axis - c->rank];
  }
  PyObject *result = PyArray_SimpleNew(c->rank + port->rank, shape, c->type);
  if (result) {
    c->operands[c->law->input_count] = lu_packed(c->type == NPY_FLOAT ? LU_SINGLE : LU_DOUBLE,
                                                 PyArray_DATA((PyArrayObject *)result), port->size);
  }
  return result;
}

static void compute(const call *c) {
  lu_precision precision = c->type == NPY_FLOAT ? LU_SINGLE : LU_DOUBLE;
  size_t count = 1;
  for (int axis = 0; axis < c->rank; axis++) {
    count *= (size_t)c->shape[axis];
  }

  if (count == 1 && c->packed) {
    void *ports[LU_MAX_INPUTS + 1];
    for (int i = 0; i <= c->law->input_count; i++) {
      ports[i] = c->operands[i].data;
    }
    lu_apply_one(c->law, precision, ports);
  } else if (count <= KEEPS_GIL) {
    lu_apply(c->law, precision, count, c->operands);
  } else {
    PyThreadState *state = PyEval_SaveThread();
    lu_apply(c->law, precision, count, c->operands);
    PyEval_RestoreThread(state);
  }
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

// Takes the law, and the inputs that come with it.
static bool take_choice(call *c, PyObject *chosen) {
  bool is_tuple = PyTuple_CheckExact(chosen) && PyTuple_GET_SIZE(chosen) > 0;
  Py_ssize_t extra_count = is_tuple ? PyTuple_GET_SIZE(chosen) - 1 : 0;
  c->law = lu_py_gufunc_law(is_tuple ? PyTuple_GET_ITEM(chosen, 0) : chosen);
  if (!c->law || c->law->input_count != c->given_count + extra_count) {
    return false;
  }
  for (int i = 0; i < extra_count; i++) {
    c->inputs[c->given_count + i] = PyTuple_GET_ITEM(chosen, 1 + i);
  }
  return true;
}

// Returns NULL without an exception if the call is not one of the common ones.
static PyObject *try_call(shortcut *self, PyObject *const *bound) {
  // The buffers are left as they are, since clearing them would be a tenth of the call.
  call c;
  c.given_count = 0;
  c.out = Py_None;
  c.type = NPY_NOTYPE;
  c.rank = 0;
  c.packed = true;

  PyObject *options[MAX_PARAMETERS];
  int option_count = 0;
  for (int i = 0; self->roles[i]; i++) {
    if (self->roles[i] == INPUT) {
      c.inputs[c.given_count++] = bound[i];
    } else if (self->roles[i] == OPTION) {
      options[option_count++] = bound[i];
    } else {
      c.out = bound[i];
    }
  }

  PyObject *chosen = option_count ? choose(self, options, option_count) : Py_NewRef(self->choice);
  bool fits =
      chosen && take_choice(&c, chosen) && take_inputs(&c) && (c.out == Py_None || take_out(&c));
  Py_XDECREF(chosen);
  PyObject *result = !fits ? NULL : c.out == Py_None ? new_result(&c) : Py_NewRef(c.out);
  if (!result) {
    return NULL;
  }
  compute(&c);
  return c.out == Py_None ? PyArray_Return((PyArrayObject *)result) : result;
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
  if (count > LU_MAX_INPUTS || (Py_ssize_t)strlen(roles) != count) {
    return PyErr_Format(PyExc_ValueError, "a shortcut takes up to %d parameters, each with a role",
                        LU_MAX_INPUTS);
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
