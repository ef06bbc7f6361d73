// Giving each quaternion of a series the sign that lies nearer to the one before.
#ifndef LU_MOTION_UNFLIP_H
#define LU_MOTION_UNFLIP_H

#include <stddef.h>

// lu_unflip in place, except that even keys half a turn apart get a path that ignores their signs.
void lu_take_shortest_path(size_t count, double *unit_keys);

#endif
