// The options of the verbs that work on tables. One list gives both their parsing and their help.
#include "cli/tables.h"

#include <stdlib.h>

typedef struct known_option {
  const char *name;
  const char *value; // What the help calls it. NULL for a switch.
  size_t field;
  int groups;
  const char *help;
} known_option;

#define FIELD(name) offsetof(options, name)

// An entry with no name is a heading. clang-format would put each field on a line of its own.
// clang-format off
static const known_option known[] = {
  {NULL, NULL, 0, FOR_RESAMPLE | FOR_INTEGRATE | FOR_RATES | FOR_COMPARE, "Options"},
  {"rate", "HZ", FIELD(rate), FOR_RESAMPLE, "evenly from the first row on, as in 250 or 30000/1001"},
  {"at", "FILE", FIELD(at), FOR_RESAMPLE, "at that file's times; a bare column is seconds"},
  {"at-unit", "UNIT", FIELD(at_unit), FOR_RESAMPLE, "the unit of those times"},
  {"outside", "HOW", FIELD(outside), FOR_RESAMPLE, "past either end: skip (default), hold, extend, error"},
  {"max-gap", "SECONDS", FIELD(max_gap), FOR_RESAMPLE, "write no rows inside longer dropouts"},
  {"rates", NULL, FIELD(rates), FOR_RESAMPLE, "add the curve's angular velocity, in rad/s"},
  {"frame", "FRAME", FIELD(frame), FOR_RESAMPLE | FOR_RATES | FOR_COMPARE, "of angular velocities: world (default) or body"},
  {"frame", "FRAME", FIELD(frame), FOR_INTEGRATE, "body or world; the default is body unless named"},
  {"initial", "X,Y,Z,W", FIELD(initial), FOR_INTEGRATE, "the default is the file's own first, or 0,0,0,1"},
  {"bias", "X,Y,Z", FIELD(bias), FOR_INTEGRATE, "subtract this, in the unit of the file's rates"},
  {"still", "SECONDS", FIELD(still), FOR_INTEGRATE, "measure the bias over so long a still start"},
  {"hold", "HOW", FIELD(hold), FOR_INTEGRATE, "a rate holds before or after its time, or none"},
  {"json", NULL, FIELD(json), FOR_COMPARE, "write JSON instead of a table"},
  {"samples", "N", FIELD(samples), FOR_COMPARE, "estimate from N orientations instead of exactly"},
  {"output", "FILE", FIELD(output), FOR_COMPARE, "instead of standard output"},

  {NULL, NULL, 0, FOR_CURVES, "The curve"},
  {"method", "METHOD", FIELD(method), FOR_RESAMPLE | FOR_RATES, "smooth (default), slerp, squad, squad-weighted,\n"
                                                                "catmull-rom, barry-goldman, cubic, min-torque"},
  {"closed", NULL, FIELD(closed), FOR_CURVES, "the last row repeats the first, in a loop"},
  {"path", "PATH", FIELD(path), FOR_CURVES, "shortest (default), or as-given by the signs"},
  {"ends", "ENDS", FIELD(ends), FOR_CURVES, "parabolic, natural or chord"},
  {"tcb", "T,C,B", FIELD(tcb), FOR_CURVES, "tension, continuity and bias for catmull-rom"},
  {"alpha", "POWER", FIELD(alpha), FOR_CURVES, "time the rows by their turns to this power"},
  {"velocities", "WHICH", FIELD(velocities), FOR_CURVES, "'file' for its rates, or six rad/s for the two ends"},
  {"constant-speed", NULL, FIELD(constant_speed), FOR_CURVES, "follow the same path at one angular speed"},

  {NULL, NULL, 0, FOR_WRITING, "Writing"},
  {"output", "FILE", FIELD(output), FOR_WRITING, "replaced only after success; else standard output"},
  {"to", "LAYOUT", FIELD(to), FOR_WRITING, "csv, tum, euroc or kitti"},
  {"to-euler", "SEQUENCE", FIELD(to_euler), FOR_WRITING, "Euler angles in degrees, as in ZYX (body axes)"},
  {"radians", NULL, FIELD(radians), FOR_WRITING, "write those angles in radians"},
  {"continuous", NULL, FIELD(continuous), FOR_WRITING, "let them run on past 180 degrees"},

  {NULL, NULL, 0, FOR_READING, "Reading, where the file leaves it open (FILE may be - for standard input)"},
  {"order", "ORDER", FIELD(read.order), FOR_READING, "of an unnamed quaternion: xyzw or wxyz"},
  {"time-unit", "UNIT", FIELD(read.time_unit), FOR_READING, "s, ms, us or ns"},
  {"time-column", "NAME", FIELD(read.time_column), FOR_READING, "the clock to use"},
  {"sample-rate", "HZ", FIELD(read.sample_rate), FOR_READING, "time the rows by their count"},
  {"times", "FILE", FIELD(read.times), FOR_READING, "a time for each row, as KITTI's times.txt has"},
  {"sort", NULL, FIELD(sort), FOR_READING, "put the rows in order of time"},
  {"rate-unit", "UNIT", FIELD(read.rate_unit), FOR_READING, "deg/s, rad/s or rpm"},
  {"euler", "SEQUENCE", FIELD(read.euler), FOR_READING, "read Euler angles: ZYX body axes, xyz world axes"},
  {"angle-unit", "UNIT", FIELD(read.angle_unit), FOR_READING, "theirs: deg or rad"},
  {"prefix", "TEXT", FIELD(read.prefix), FOR_READING, "pick among several bodies or sensors by name"},
  {"columns", "NAMES", FIELD(read.columns), FOR_READING, "name every column, as in t,qw,qx,qy,qz"},
};
// clang-format on

enum {
  KNOWN_COUNT = sizeof known / sizeof *known,
  // Above every letter, so that getopt_long can return an index.
  FIRST_CODE = 256,
  HELP_COLUMN = 26,
};

static void describe(FILE *stream, const known_option *option) {
  if (!option->name) {
    fprintf(stream, "\n%s:\n", option->help);
    return;
  }
  int width = fprintf(stream, "  %s--%s %s", option->field == FIELD(output) ? "-o, " : "",
                      option->name, option->value ? option->value : "");
  for (const char *line = option->help; *line; width = 0) {
    int length = (int)strcspn(line, "\n");
    fprintf(stream, "%*s%.*s\n", HELP_COLUMN - width, "", length, line);
    line += length + (line[length] == '\n');
  }
}

static char *compose_help(int groups, const char *about, const char *examples) {
  char *help = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&help, &size);
  if (!stream) {
    fail("out of memory");
  }
  fputs(about, stream);
  for (size_t i = 0; i < KNOWN_COUNT; i++) {
    if (known[i].groups & groups) {
      describe(stream, &known[i]);
    }
  }
  fprintf(stream, "\nExamples:\n%s", examples);
  fclose(stream);
  return help;
}

static bool is_standard_input(const char *path) {
  return path && strcmp(path, "-") == 0;
}

options parse_options(int argc, char **argv, int groups, const char *about, const char *examples) {
  groups |= FOR_READING;
  struct option accepted[KNOWN_COUNT + 1] = {0};
  size_t count = 0;
  for (int i = 0; i < KNOWN_COUNT; i++) {
    if (known[i].name && known[i].groups & groups) {
      accepted[count++] =
          (struct option){known[i].name, known[i].value ? required_argument : no_argument, NULL,
                          known[i].field == FIELD(output) ? 'o' : FIRST_CODE + i};
    }
  }

  options o = {.read = lu_read_defaults(NULL)};
  char *help = compose_help(groups, about, examples);
  for (int code = 0; (code = next_option(argc, argv, accepted, help)) != -1;) {
    size_t field = code == 'o' ? FIELD(output) : known[code - FIRST_CODE].field;
    *(const char **)((char *)&o + field) = optarg ? optarg : "";
  }
  free(help);

  o.read.path = only_file(argc, argv);
  o.read.sort = o.sort != NULL;
  require_usage(lu_check_read_def(&o.read));
  if (is_standard_input(o.read.path) + is_standard_input(o.read.times) + is_standard_input(o.at) >
      1) {
    usage_error("only one file can be standard input");
  }
  return o;
}

void require_usage(lu_status status) {
  if (status != LU_OK) {
    usage_error("%s", lu_error_message());
  }
}

void read_numbers(const char *option, const char *text, size_t count, double *numbers) {
  lu_cells cells = lu_cells_of(lu_chars_of(text), ',');
  size_t found = 0;
  while (cells.at && found < count) {
    lu_read_number(lu_next_cell(&cells), '.', &numbers[found]);
    if (!isfinite(numbers[found])) {
      break;
    }
    found++;
  }
  if (count == 1 && (found == 0 || cells.at)) {
    usage_error("%s takes a number, not '%s'", option, text);
  }
  if (found < count || cells.at) {
    usage_error("%s takes %zu numbers with commas between, not '%s'", option, count, text);
  }
}

double read_positive(const char *option, const char *text) {
  double number = 0;
  read_numbers(option, text, 1, &number);
  if (number <= 0) {
    usage_error("%s must be more than zero, not %s", option, text);
  }
  return number;
}

size_t read_choice(const char *option, const char *text, const char *choices) {
  lu_cells cells = lu_cells_of(lu_chars_of(choices), ',');
  for (size_t i = 0; cells.at; i++) {
    lu_chars choice = lu_next_cell(&cells);
    if (strlen(text) == lu_length_of(choice) &&
        strncasecmp(text, choice.begin, strlen(text)) == 0) {
      return i;
    }
  }
  usage_error("%s is '%s', but must be one of %s", option, text, choices);
}

lu_frame read_frame(const options *o, lu_frame otherwise) {
  lu_frame frame = otherwise;
  if (o->frame) {
    require_usage(lu_frame_from_name(o->frame, &frame));
  }
  return frame;
}
