// lusine emit: .trait files as one C file and its header.
#include "cli/traits.h"

#include "runtime/standalone.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

static const char HELP[] =
    "Usage: lusine emit FILE.trait... -o FILE.c [--precision single|double]\n"
    "\n"
    "Writes the files' laws and program as portable C that needs only libm and never allocates. "
    "It\n"
    "gives the same bits as Lusine does. FILE.h is written too.\n"
    "\n"
    "  -o, --output FILE.c\n"
    "  --precision P   what `float` is: single (the default) or double\n";

typedef struct emission {
  lu_standalone_def def;
  lu_standalone files;
} emission;

static void write_files(void *context) {
  emission *job = context;
  job->files = lu_write_standalone(job->def);
}

// Sets `header` to the header's path, and returns its last part.
static const char *name_header(const char *output, char header[PATH_MAX]) {
  size_t length = output ? strlen(output) : 0;
  if (length < 2 || length >= PATH_MAX || strcmp(output + length - 2, ".c") != 0) {
    usage_error("emit needs -o with a name that ends in .c");
  }
  snprintf(header, PATH_MAX, "%.*sh", (int)length - 1, output);
  const char *slash = strrchr(header, '/');
  const char *name = slash ? slash + 1 : header;
  for (const char *c = name; *c; c++) {
    if (iscntrl((unsigned char)*c) || strchr("\"\\?", *c)) {
      usage_error("C cannot include a header whose name has \", \\, ? or a control character");
    }
  }
  return name;
}

void run_emit(int argc, char **argv) {
  static const struct option OPTIONS[] = {
      {"output", required_argument, NULL, 'o'}, {"precision", required_argument, NULL, 'p'}, {0}};
  traits input = {.precision = LU_SINGLE};
  const char *output = NULL;
  for (int option; (option = next_option(argc, argv, OPTIONS, HELP)) != -1;) {
    if (option == 'o') {
      output = optarg;
    } else {
      input.precision = precision_named(optarg);
    }
  }
  static char header[PATH_MAX];
  const char *header_name = name_header(output, header);
  compile_traits(&input, argc, argv);
  if (input.law_count == 0 && input.plan->entry_count == 0) {
    fail("%s has no law or entry to emit", input.paths[0]);
  }
  emission job = {.def = {input.plan, input.laws, input.law_count, header_name}};
  protect(&input, write_files, &job);
  fputs(job.files.source, open_output(output));
  fputs(job.files.header, open_output(header));
  lu_arena_free(&input.arena);
}
