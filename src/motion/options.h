// Which options each spline method takes.
#ifndef LU_MOTION_OPTIONS_H
#define LU_MOTION_OPTIONS_H

#include <lusine/spline.h>

// Checks all of a definition that can be checked before its keys have unit length.
lu_status lu_check_spline_def(const lu_spline_def *def);

// The definition's ends, or else its method's.
lu_ends lu_ends_of(const lu_spline_def *def);

#endif
