// lusine plot: hands its arguments to the package's Matplotlib code.
#include "cli/cli.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#define ADVICE "plot needs Python with Lusine and Matplotlib: pip install 'lusine[plot]'"

// As `python -m lusine.plot`, but it imports nothing from the folder that the data are in.
static const char script[] =
    "import sys\n"
    "sys.path[:] = filter(None, sys.path)\n"
    "import importlib.util, runpy\n"
    "if not all(map(importlib.util.find_spec, ['lusine', 'matplotlib'])):\n"
    "    sys.exit(\"lusine: " ADVICE "\")\n"
    "runpy.run_module('lusine.plot', run_name='__main__', alter_sys=True)\n";

void run_plot(int argc, char **argv) {
  const char **arguments = allocate((size_t)argc + 3, sizeof *arguments);
  arguments[1] = "-c";
  arguments[2] = script;
  memcpy(arguments + 3, argv + 1, (size_t)(argc - 1) * sizeof *argv);

  // pip puts the command beside the Python that has the package.
  char beside[PATH_MAX + sizeof "python3"] = "";
  char *slash = readlink("/proc/self/exe", beside, PATH_MAX) > 0 ? strrchr(beside, '/') : NULL;
  if (slash) {
    memcpy(slash + 1, "python3", sizeof "python3");
    arguments[0] = beside;
    execv(beside, (char **)arguments);
  }
  arguments[0] = "python3";
  execvp(arguments[0], (char **)arguments);
  fail(ADVICE);
}
