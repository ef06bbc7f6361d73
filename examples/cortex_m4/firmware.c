// Firmware around the emitted integrator. A board would fill `reading` from its gyro's interrupt.
#include "gyro.h"

static volatile float reading[3] = {0, 90, 0};

int main(void) {
  static const float bias[3] = {0, 0, 0};
  float orientation[4] = {0, 0, 0, 1};
  for (int sample = 0; sample < 1000; sample++) {
    float rate[3] = {reading[0], reading[1], reading[2]};
    gyro_integrate(orientation, rate, bias, 1, orientation);
  }
  // A quarter turn about y leaves the body's x pointing down.
  float up[3];
  gyro_up(orientation, up);
  return up[0] < -0.9999F ? 0 : 1;
}
