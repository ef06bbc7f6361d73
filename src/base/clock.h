#ifndef LU_BASE_CLOCK_H
#define LU_BASE_CLOCK_H

// Seconds since some fixed moment, on a clock that is never set back.
double lu_now(void);

#endif
