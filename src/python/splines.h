// The C part of lusine.Spline.
#ifndef LU_PYTHON_SPLINES_H
#define LU_PYTHON_SPLINES_H

#include "python/module.h"

#include <lusine/spline.h>

// The spline inside a lusine.Spline, valid while that lives. Raises and gives NULL if it is none.
const lu_spline *lu_py_spline(PyObject *object);

#endif
