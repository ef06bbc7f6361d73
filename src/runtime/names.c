#include "runtime/names.h"

#include "compiler/compiler.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

// Whether `written` is `known` without its namespace or folder.
static bool is_last_part(const char *written, const char *known) {
  size_t length = strlen(written);
  size_t whole = strlen(known);
  return length < whole && strcmp(known + whole - length, written) == 0 &&
         strchr("./", known[whole - length - 1]);
}

void lu_add_choice(lu_choices *choices, const char *known) {
  int distance =
      is_last_part(choices->written, known) ? 0 : lu_misspelling_distance(choices->written, known);
  if (distance < (choices->nearest ? choices->distance : INT_MAX)) {
    choices->nearest = known;
    choices->distance = distance;
  }
  size_t used = strlen(choices->list);
  size_t room = sizeof choices->list - used;
  if ((size_t)snprintf(choices->list + used, room, "%s%s", used ? ", " : "", known) >= room) {
    memcpy(choices->list + sizeof choices->list - sizeof "...", "...", sizeof "...");
  }
}

lu_status lu_fail_unknown(const lu_choices *choices, const char *owner, const char *kind) {
  lu_fail(LU_BAD_INPUT, "%s has no %s '%.200s' (it has %s)", owner, kind, choices->written,
          choices->list[0] ? choices->list : "none");
  if (choices->nearest) {
    lu_fail(LU_BAD_INPUT, "%s; did you mean '%s'?", lu_error_message(), choices->nearest);
  }
  return LU_BAD_INPUT;
}
