// What the files for rotations share.
#ifndef LU_PYTHON_ROTATIONS_H
#define LU_PYTHON_ROTATIONS_H

#include "python/module.h"

#include "rotation/rotation.h"

// Adds `gufuncs`, a dict of every public law's by name.
int lu_py_add_gufuncs(PyObject *module);

// The law of one of those, or NULL for any other object.
const lu_law *lu_py_gufunc_law(PyObject *object);

// Applies a law to plain arrays, lists and numbers, of which the first `given_count` are the
// caller's and may set the precision. `out` may be None. Returns NULL without an exception if the
// call needs a gufunc, as every wrong call does.
PyObject *lu_py_apply_directly(const lu_law *law, PyObject *const *inputs, int given_count,
                               PyObject *out);

// Adds the type `Shortcut`.
int lu_py_add_shortcut(PyObject *module);

#endif
