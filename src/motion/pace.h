// What the measures of torque need to know of a curve that is run at constant speed.
#ifndef LU_MOTION_PACE_H
#define LU_MOTION_PACE_H

#include "motion/cells.h"

// In rad/s.
double lu_pace_speed(const struct lu_pace *pace);

// Changes a cell's rates into those at that speed. Where the path has no heading, both are zero.
void lu_pace_cell(const struct lu_pace *pace, lu_cell *cell);

#endif
