// Giving each quaternion of a series the sign that lies nearer to the one before.
#ifndef LU_MOTION_UNFLIP_H
#define LU_MOTION_UNFLIP_H

#include <stddef.h>

// lu_unflip, for quaternions that have passed lu_check_keys.
void lu_unflip_checked(size_t count, const double *quaternions, double *unflipped);

#endif
