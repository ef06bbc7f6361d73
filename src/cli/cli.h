// What the verbs of the command share. Unlike the library, the command ends at its first failure.
#ifndef LU_CLI_CLI_H
#define LU_CLI_CLI_H

#include "base/error.h"

#include <getopt.h>
#include <stdio.h>

// The verbs. Each gets its own name as argv[0], and returns only if it succeeds.
void run_resample(int argc, char **argv);
void run_integrate(int argc, char **argv);
void run_rates(int argc, char **argv);
void run_compare(int argc, char **argv);
void run_convert(int argc, char **argv);
void run_plot(int argc, char **argv);
void run_check(int argc, char **argv);
void run_emit(int argc, char **argv);

// Messages, on standard error

void note(const char *format, ...) LU_PRINTF(1);

// Exits with status 1, for bad input.
_Noreturn void fail(const char *format, ...) LU_PRINTF(1);

// Fails with the library's message unless `status` is LU_OK.
void require(lu_status status);

// Exits with status 2, pointing to the verb's help.
_Noreturn void usage_error(const char *format, ...) LU_PRINTF(1);

// Zeroed memory, or a failure.
void *allocate(size_t count, size_t size);

// Draws a bar on a terminal once the work has lasted long enough to need one.
lu_progress progress_bar(const char *label);

// Arguments

// The next option's `val` with its argument in `optarg`, or -1 after the last. -o stands for the
// option whose `val` is 'o'. It answers -h and --help with `help`, and refuses unknown options.
int next_option(int argc, char **argv, const struct option *options, const char *help);

// The one argument that is left after the options.
const char *only_file(int argc, char **argv);

// Output

// Standard output for NULL or "-". A file keeps its old contents until the verb has returned and
// every output is written whole. The verb does not close it, and need not check each write.
FILE *open_output(const char *path);

// Fails at once if a write to `stream` has failed.
void check_output(FILE *stream);

// Closes every output, and then puts each in its place.
void finish_outputs(void);

#endif
