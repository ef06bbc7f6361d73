// The whole of Lusine's C API.
#ifndef LUSINE_LUSINE_H
#define LUSINE_LUSINE_H

#include <lusine/base.h>
#include <lusine/spline.h>

#endif
