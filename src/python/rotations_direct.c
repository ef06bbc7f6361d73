// Applying a law to Python's objects with no gufunc between.
//
// A gufunc spends over a microsecond on a call before any work is done, and more on each short row
// of a broadcast. So whatever needs no cast and no copy is taken here.
#include "python/rotations.h"

#include "rotation/grid.h"

#include <numpy/arrayscalars.h>

// Up to this many items, giving up the GIL costs more than it frees.
enum {
  KEEPS_GIL = 2000
};

// One item that came as Python numbers.
typedef struct literal {
  double wide[LU_MAX_INPUT_SCALARS];
  float narrow[LU_MAX_INPUT_SCALARS];
} literal;

typedef struct call {
  const lu_law *law;
  int type;    // NPY_FLOAT or NPY_DOUBLE once an input has settled it, until then NPY_NOTYPE.
  bool packed; // Whether the scalars of every item lie side by side.
  lu_grid grid;
  literal literals[LU_MAX_INPUTS];
} call;

static bool settle_type(call *c, int type) {
  if (c->type == NPY_NOTYPE) {
    c->type = type;
  }
  return c->type == type;
}

static ptrdiff_t scalar_bytes(const call *c) {
  return c->type == NPY_FLOAT ? sizeof(float) : sizeof(double);
}

static bool holds_floats(PyObject *object) {
  PyArrayObject *array = (PyArrayObject *)object;
  return PyArray_CheckExact(object) && PyArray_ISBEHAVED_RO(array) &&
         (PyArray_TYPE(array) == NPY_DOUBLE || PyArray_TYPE(array) == NPY_FLOAT);
}

// Broadcasts the first `rank` axes of an array with the grid's.
static bool take_axes(lu_grid *grid, int index, PyArrayObject *array, int rank) {
  for (int axis = 0; axis < rank; axis++) {
    size_t size = (size_t)PyArray_DIM(array, rank - 1 - axis);
    if (axis == grid->rank) {
      grid->shape[grid->rank++] = 1;
    }
    if (size != 1) {
      if (grid->shape[axis] != 1 && grid->shape[axis] != size) {
        return false;
      }
      grid->shape[axis] = size;
      grid->steps[index][axis] = PyArray_STRIDE(array, rank - 1 - axis);
    }
  }
  return true;
}

static bool take_array(call *c, int index, PyArrayObject *array) {
  const lu_port *port = &c->law->ports[index];
  int rank = PyArray_NDIM(array) - port->rank;
  if (rank < 0 || rank > LU_MAX_AXES || !settle_type(c, PyArray_TYPE(array))) {
    return false;
  }
  lu_operand *operand = &c->grid.operands[index];
  *operand = lu_shared(PyArray_DATA(array));
  npy_intp packed_stride = scalar_bytes(c);
  for (int axis = port->rank - 1; axis >= 0; axis--) {
    if (PyArray_DIM(array, rank + axis) != port->shape[axis]) {
      return false;
    }
    if (PyArray_STRIDE(array, rank + axis) != packed_stride) {
      operand->strides = PyArray_STRIDES(array) + rank;
      c->packed = false;
    }
    packed_stride *= port->shape[axis];
  }
  return take_axes(&c->grid, index, array, rank);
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

// Reads a number, a list or tuple of them or of rows, or a vector of NumPy's usual integers.
static bool read_item(PyObject *object, int rank, const int *shape, double *numbers) {
  if (rank == 0 && Py_IS_TYPE(object, &PyFloatArrType_Type)) {
    *numbers = PyArrayScalar_VAL(object, Float);
    return true;
  }
  if (rank == 0) {
    return read_number(object, numbers);
  }
  if (PyList_CheckExact(object) || PyTuple_CheckExact(object)) {
    bool fits = PySequence_Fast_GET_SIZE(object) == shape[0];
    for (int i = 0; fits && i < shape[0]; i++) {
      PyObject *part = PySequence_Fast_GET_ITEM(object, i);
      fits = rank == 1 ? read_number(part, numbers + i)
                       : read_item(part, 1, shape + 1, numbers + i * shape[1]);
    }
    return fits;
  }
  PyArrayObject *array = (PyArrayObject *)object;
  bool fits = rank == 1 && PyArray_CheckExact(object) && PyArray_TYPE(array) == NPY_LONG &&
              PyArray_ISCARRAY_RO(array) && PyArray_NDIM(array) == 1 &&
              PyArray_DIM(array, 0) == shape[0];
  for (int i = 0; fits && i < shape[0]; i++) {
    numbers[i] = (double)((const long *)PyArray_DATA(array))[i];
  }
  return fits;
}

static bool take_literal(call *c, int index, PyObject *object, bool is_given) {
  const lu_port *port = &c->law->ports[index];
  double *numbers = c->literals[index].wide;
  c->grid.operands[index] = lu_shared(numbers);
  // To NumPy the caller's list is an array of doubles, but a number has no say.
  return read_item(object, port->rank, port->shape, numbers) &&
         (port->rank == 0 || !is_given || settle_type(c, NPY_DOUBLE));
}

static void narrow_literals(call *c) {
  for (int i = 0; i < c->law->input_count; i++) {
    literal *item = &c->literals[i];
    if (c->grid.operands[i].data == item->wide) {
      for (int k = 0; k < c->law->ports[i].size; k++) {
        item->narrow[k] = (float)item->wide[k];
      }
      c->grid.operands[i].data = item->narrow;
    }
  }
}

static bool take_inputs(call *c, PyObject *const *inputs, int given_count) {
  int scalars = 0;
  for (int i = 0; i < c->law->input_count; i++) {
    memset(c->grid.steps[i], 0, sizeof c->grid.steps[i]);
    scalars += c->law->ports[i].size;
    if (scalars > LU_MAX_INPUT_SCALARS ||
        !(holds_floats(inputs[i]) ? take_array(c, i, (PyArrayObject *)inputs[i])
                                  : take_literal(c, i, inputs[i], i < given_count))) {
      return false;
    }
  }
  if (c->type == NPY_FLOAT) {
    narrow_literals(c);
  }
  return c->type != NPY_NOTYPE && (c->packed || c->grid.rank <= 1);
}

// Whether the bytes that two arrays reach could be the same.
static bool may_overlap(PyArrayObject *a, PyArrayObject *b) {
  PyArrayObject *arrays[] = {a, b};
  uintptr_t low[2];
  uintptr_t high[2];
  for (int i = 0; i < 2; i++) {
    low[i] = (uintptr_t)PyArray_DATA(arrays[i]);
    high[i] = low[i] + PyArray_ITEMSIZE(arrays[i]);
    for (int axis = 0; axis < PyArray_NDIM(arrays[i]); axis++) {
      npy_intp reach = (PyArray_DIM(arrays[i], axis) - 1) * PyArray_STRIDE(arrays[i], axis);
      *(reach < 0 ? &low[i] : &high[i]) += (uintptr_t)reach;
    }
  }
  return low[0] < high[1] && low[1] < high[0];
}

static ptrdiff_t item_bytes(const call *c, int index) {
  return c->law->ports[index].size * scalar_bytes(c);
}

// Whether its items are packed, and lie in one row with nothing shared between them.
static bool is_spaced(const call *c, int index) {
  return c->grid.rank == 1 && !c->grid.operands[index].strides &&
         labs(c->grid.steps[index][0]) >= item_bytes(c, index);
}

// Whether an input and the result are different columns of one table.
static bool are_side_by_side(const call *c, int input) {
  int output = c->law->input_count;
  if (!is_spaced(c, input) || !is_spaced(c, output) ||
      c->grid.steps[input][0] != c->grid.steps[output][0]) {
    return false;
  }
  ptrdiff_t row = labs(c->grid.steps[output][0]);
  intptr_t apart = (intptr_t)c->grid.operands[input].data - (intptr_t)c->grid.operands[output].data;
  ptrdiff_t column = (apart % row + row) % row;
  return column >= item_bytes(c, output) && column + item_bytes(c, input) <= row;
}

static bool have_the_same_items(const call *c, int index, PyArrayObject *input,
                                PyArrayObject *out) {
  return PyArray_DATA(input) == PyArray_DATA(out) &&
         c->law->ports[index].rank == c->law->ports[c->law->input_count].rank &&
         PyArray_SAMESHAPE(input, out) &&
         PyArray_CompareLists(PyArray_STRIDES(input), PyArray_STRIDES(out), PyArray_NDIM(out));
}

static bool take_out(call *c, PyObject *const *inputs, PyObject *object, int rank,
                     const npy_intp *shape) {
  int index = c->law->input_count;
  PyArrayObject *out = (PyArrayObject *)object;
  if (!holds_floats(object) || !PyArray_ISWRITEABLE(out) || PyArray_NDIM(out) != rank ||
      !PyArray_CompareLists(PyArray_DIMS(out), shape, rank) || !take_array(c, index, out)) {
    return false;
  }
  bool fits = PyArray_IS_C_CONTIGUOUS(out) || is_spaced(c, index) ||
              (c->grid.rank == 1 && PyArray_IS_F_CONTIGUOUS(out));
  for (int i = 0; fits && i < index; i++) {
    PyArrayObject *input = (PyArrayObject *)inputs[i];
    fits = !holds_floats(inputs[i]) || !may_overlap(out, input) ||
           have_the_same_items(c, i, input, out) || are_side_by_side(c, i);
  }
  return fits;
}

// Returns the array to fill, or NULL.
static PyObject *take_result(call *c, PyObject *const *inputs, PyObject *out) {
  int index = c->law->input_count;
  const lu_port *port = &c->law->ports[index];
  lu_grid *grid = &c->grid;
  int rank = grid->rank + port->rank;
  npy_intp shape[LU_MAX_AXES + 2];
  for (int axis = 0; axis < rank; axis++) {
    shape[axis] = axis < grid->rank ? (npy_intp)grid->shape[grid->rank - 1 - axis]
                                    : port->shape[axis - grid->rank];
  }
  memset(grid->steps[index], 0, sizeof grid->steps[index]);
  if (out != Py_None) {
    return take_out(c, inputs, out, rank, shape) ? Py_NewRef(out) : NULL;
  }
  PyObject *result = PyArray_SimpleNew(rank, shape, c->type);
  if (result) {
    take_array(c, index, (PyArrayObject *)result);
  }
  return result;
}

static void compute(call *c) {
  lu_precision precision = c->type == NPY_FLOAT ? LU_SINGLE : LU_DOUBLE;
  size_t count = lu_grid_size(&c->grid);
  if (count == 1 && c->packed) {
    void *ports[LU_MAX_INPUTS + 1];
    for (int i = 0; i <= c->law->input_count; i++) {
      ports[i] = c->grid.operands[i].data;
    }
    lu_apply_one(c->law, precision, ports);
  } else if (count > KEEPS_GIL) {
    PyThreadState *state = PyEval_SaveThread();
    lu_apply_over_grid(c->law, precision, &c->grid);
    PyEval_RestoreThread(state);
  } else if (count > 0) {
    lu_apply_over_grid(c->law, precision, &c->grid);
  }
}

PyObject *lu_py_apply_directly(const lu_law *law, PyObject *const *inputs, int given_count,
                               PyObject *out) {
  // The buffers are left as they are, since clearing them would be much of a small call.
  call c;
  c.law = law;
  c.type = NPY_NOTYPE;
  c.packed = true;
  c.grid.rank = 0;
  PyObject *result = take_inputs(&c, inputs, given_count) ? take_result(&c, inputs, out) : NULL;
  if (!result) {
    return NULL;
  }
  compute(&c);
  return out == Py_None ? PyArray_Return((PyArrayObject *)result) : result;
}
