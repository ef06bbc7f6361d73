// The whole of Lusine's C API.
#ifndef LUSINE_LUSINE_H
#define LUSINE_LUSINE_H

#include <lusine/base.h>
#include <lusine/files.h>
#include <lusine/laws.h>
#include <lusine/program.h>
#include <lusine/rotation.h>
#include <lusine/series.h>
#include <lusine/spline.h>

#endif
