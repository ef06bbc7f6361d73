// Patterns of C that depend on the target.
#ifndef LU_BACKEND_PRELUDE_H
#define LU_BACKEND_PRELUDE_H

#include "backend/backend.h"

// Appends a pattern, in which $0, $1 and $2 stand for the arguments, and these for the target's:
//
//   $T  float type       $U  unsigned type as wide   $I  signed type as wide   $L  lanes
//   $f  libm's suffix    $S  our own suffix          $P  x86's ps or pd        $W  bits in a vector
void lu_append_pattern(lu_text *text, lu_target target, const char *pattern,
                       const char *const *arguments);

#endif
