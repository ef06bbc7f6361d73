// What the files for rotations share.
#ifndef LU_PYTHON_ROTATIONS_H
#define LU_PYTHON_ROTATIONS_H

#include "python/module.h"

#include "rotation/rotation.h"

// Adds `gufuncs`, a dict of every public law's by name.
int lu_py_add_gufuncs(PyObject *module);

// The law of one of those, or NULL for any other object.
const lu_law *lu_py_gufunc_law(PyObject *object);

// Adds the type `Shortcut`.
int lu_py_add_shortcut(PyObject *module);

#endif
