// A NumPy gufunc for each public law, made from its ports.
#include "python/rotations.h"

#include "laws/kernels.h"

enum {
  MAX_PORTS = LU_MAX_INPUTS + 1
};

// What NumPy borrows for as long as the gufunc lives, which is until the process ends.
typedef struct tables {
  void *data[2];
  char types[2 * MAX_PORTS];
} tables;

// NumPy gives the step between items for each port, and then the strides inside each.
static void run(const lu_law *law, lu_precision precision, char **data, npy_intp count,
                const npy_intp *steps) {
  int port_count = law->input_count + 1;
  const npy_intp *strides = steps + port_count;
  lu_operand operands[MAX_PORTS];
  for (int i = 0; i < port_count; i++) {
    operands[i] = (lu_operand){.data = data[i], .step = steps[i], .strides = strides};
    strides += law->ports[i].rank;
  }
  lu_apply(law, precision, (size_t)count, operands);
  // Branches that a lane did not take raise flags too, and NumPy would warn of them.
  PyUFunc_clearfperr();
}

static void single_loop(char **data, const npy_intp *sizes, const npy_intp *steps, void *law) {
  run(law, LU_SINGLE, data, sizes[0], steps);
}

static void double_loop(char **data, const npy_intp *sizes, const npy_intp *steps, void *law) {
  run(law, LU_DOUBLE, data, sizes[0], steps);
}

static PyUFuncGenericFunction loops[] = {single_loop, double_loop};

const lu_law *lu_py_gufunc_law(PyObject *object) {
  const PyUFuncObject *gufunc = (PyUFuncObject *)object;
  return Py_IS_TYPE(object, &PyUFunc_Type) && gufunc->functions == loops ? gufunc->data[0] : NULL;
}

// Such as "(4),(3),()->(4)". Each port takes under 32 characters.
static void write_signature(const lu_law *law, char text[32 * MAX_PORTS]) {
  for (int i = 0; i <= law->input_count; i++) {
    const lu_port *port = &law->ports[i];
    text += sprintf(text, "%s(", i == 0 ? "" : i < law->input_count ? "," : "->");
    for (int axis = 0; axis < port->rank; axis++) {
      text += sprintf(text, "%s%d", axis == 0 ? "" : ",", port->shape[axis]);
    }
    text += sprintf(text, ")");
  }
}

static PyObject *new_gufunc(const lu_law *law, tables *borrowed) {
  int port_count = law->input_count + 1;
  borrowed->data[0] = borrowed->data[1] = (void *)law;
  memset(borrowed->types, NPY_FLOAT, port_count);
  memset(borrowed->types + port_count, NPY_DOUBLE, port_count);
  char signature[32 * MAX_PORTS];
  write_signature(law, signature);
  PyObject *gufunc = PyUFunc_FromFuncAndDataAndSignature(loops, borrowed->data, borrowed->types, 2,
                                                         law->input_count, 1, PyUFunc_None,
                                                         law->name, law->comment, 0, signature);
  // By default NumPy works in place whenever `out` is the same array as an input. Four scalar
  // results may be the same array as one shared quaternion, which must be copied first.
  if (gufunc && law->ports[law->input_count].rank == 0) {
    ((PyUFuncObject *)gufunc)->op_flags[law->input_count] =
        NPY_ITER_WRITEONLY | NPY_ITER_UPDATEIFCOPY | NPY_ITER_ALIGNED | NPY_ITER_ALLOCATE |
        NPY_ITER_NO_BROADCAST | NPY_ITER_NO_SUBTYPE;
  }
  return gufunc;
}

int lu_py_add_gufuncs(PyObject *module) {
  static tables *borrowed;
  borrowed = PyMem_RawCalloc(lu_public_law_count, sizeof *borrowed);
  PyObject *gufuncs = borrowed ? PyDict_New() : PyErr_NoMemory();
  int status = PyModule_AddObjectRef(module, "gufuncs", gufuncs);
  for (int i = 0; status == 0 && i < lu_public_law_count; i++) {
    const lu_law *law = lu_public_laws[i];
    if (lu_is_elementwise(law)) {
      PyObject *gufunc = new_gufunc(law, &borrowed[i]);
      status = gufunc ? PyDict_SetItemString(gufuncs, law->name, gufunc) : -1;
      Py_XDECREF(gufunc);
    }
  }
  Py_XDECREF(gufuncs);
  return status;
}
