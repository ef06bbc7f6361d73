// Lowering the integral of |angular acceleration|^2 along a short chain of quintic pieces.
#ifndef LU_MOTION_DESCENT_H
#define LU_MOTION_DESCENT_H

#include "motion/spline.h"

// What a descent may not change at a knot.
enum {
  LU_PIN_ORIENTATION = 1,
  LU_PIN_VELOCITY = 2,
  LU_PIN_ACCELERATION = 4,
  LU_PIN_ALL = 7,
};

// It begins as the laws' `motion` does, with rates in the body's frame.
typedef struct lu_knot {
  double orientation[4];
  double velocity[3];
  double acceleration[3];
  double time;
  double duration; // Of the piece that starts here.
  unsigned pins;
} lu_knot;

// As in laws/spline/quintic.trait.
typedef struct lu_quintic {
  double key[4];
  double first_slope[3];
  double first_bend[3];
  double chord[3];
  double last_slope[3];
  double last_bend[3];
} lu_quintic;

typedef struct lu_chain {
  size_t piece_count;
  lu_knot *knots; // One more than the pieces.
  bool is_loop;   // The last knot then shares the rates of the first.
} lu_chain;

// Makes each piece from the knots at its ends, on the calling thread.
void lu_draw_quintics(size_t count, const lu_knot *knots, lu_quintic *pieces);

// Takes Gauss-Newton steps until the next would gain almost nothing, and says whether it took any.
// Fails only for lack of memory.
lu_status lu_descend(lu_chain chain, bool *moved);

#endif
