// The lusine command: its verbs, and what all of their arguments have in common.
#include "cli/cli.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

typedef struct verb {
  const char *name;
  void (*run)(int argc, char **argv);
  const char *summary;
} verb;

static const verb verbs[] = {
    {"resample", run_resample, "draw a curve through a trajectory, and write it at new times"},
    {"integrate", run_integrate, "turn a gyro log into orientations"},
    {"rates", run_rates, "add angular velocity to a trajectory"},
    {"compare", run_compare, "measure the torque of every method's curve"},
    {"convert", run_convert, "write a file in another layout, or with Euler angles"},
    {"plot", run_plot, "draw pictures and animations, with Matplotlib"},
    {"check", run_check, "list the errors in .trait files"},
    {"emit", run_emit, "turn .trait files into a C file that needs nothing of Lusine"},
    {0},
};

static const verb *current;

void usage_error(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  lu_vfail(LU_BAD_INPUT, format, arguments);
  va_end(arguments);
  note("%s", lu_error_message());
  fprintf(stderr, "Try 'lusine %s%s--help'.\n", current ? current->name : "", current ? " " : "");
  exit(2);
}

static _Noreturn void answer(const char *text) {
  fputs(text, open_output(NULL));
  finish_outputs();
  exit(0);
}

int next_option(int argc, char **argv, const struct option *options, const char *help) {
  const char *letters = ":h";
  for (const struct option *option = options; option->name; option++) {
    if (option->val == 'o') {
      letters = ":ho:";
    }
  }

  int found = getopt_long(argc, argv, letters, options, NULL);
  const char *word = argv[optind - 1];
  if (found == 'h' || (found == '?' && strcmp(word, "--help") == 0)) {
    answer(help);
  }
  if (found == ':') {
    usage_error("%s needs a value", word);
  }
  if (found == '?' && strncmp(word, "--", 2) == 0) {
    usage_error("%s has no option %s", current->name, word);
  }
  if (found == '?') {
    usage_error("%s has no option -%c", current->name, optopt);
  }
  return found;
}

const char *only_file(int argc, char **argv) {
  if (optind == argc) {
    usage_error("%s needs a file", current->name);
  }
  if (optind + 1 < argc) {
    usage_error("%s takes one file, but got '%s' and '%s'", current->name, argv[optind],
                argv[optind + 1]);
  }
  return argv[optind];
}

static void list_verbs(FILE *stream) {
  fputs("Usage: lusine VERB FILE [OPTION...]\n\nMoves orientations through time.\n\n", stream);
  for (const verb *v = verbs; v->name; v++) {
    fprintf(stream, "  %-11s %s\n", v->name, v->summary);
  }
  fputs("\n"
        "Examples:\n"
        "  lusine resample poses.txt --rate 250 -o dense.txt\n"
        "  lusine integrate gyro.csv --still 2 -o orientation.csv\n"
        "  lusine rates poses.txt | lusine integrate -\n"
        "\n"
        "'lusine VERB --help' lists a verb's options, and 'lusine --version' gives the version.\n"
        "The exit status is 0, 1 for bad input, or 2 for bad usage.\n",
        stream);
}

static const verb *find_verb(const char *name) {
  for (const verb *v = verbs; v->name; v++) {
    if (strcmp(v->name, name) == 0) {
      return v;
    }
  }
  usage_error("'%s' is not a verb", name);
}

int main(int argc, char **argv) {
  // A closed pipe and a file past its size limit then show as failed writes.
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);

  if (argc < 2) {
    list_verbs(stderr);
    return 2;
  }
  if (strcmp(argv[1], "--version") == 0) {
    answer("lusine " LU_VERSION "\n");
  }
  if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
    list_verbs(open_output(NULL));
  } else {
    current = find_verb(argv[1]);
    if (lu_check_environment() != LU_OK) {
      usage_error("%s", lu_error_message());
    }
    current->run(argc - 1, argv + 1);
  }
  finish_outputs();
  return 0;
}
