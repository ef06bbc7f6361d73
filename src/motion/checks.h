// Checking a series. Each failure is LU_BAD_INPUT, and names the first bad index and its cause.
#ifndef LU_MOTION_CHECKS_H
#define LU_MOTION_CHECKS_H

#include <lusine/base.h>

// Finite, and each later than the one before.
lu_status lu_check_times(size_t count, const double *times);

// Finite and not zero.
lu_status lu_check_keys(size_t count, const double *keys);

// Rows of `width` finite numbers. `what` names one row, as in "the velocity".
lu_status lu_check_finite(const char *what, size_t count, size_t width, const double *rows);

#endif
