// Every file under tests/language gives exactly the errors that its comments announce.
// `// error: text` stands on the line of the error, and `// note: text` on that of a note.
// The values in those files are checked by tests/python/test_language.py.
#include "check.h"
#include "front_end.h"

#include <glob.h>
#include <string.h>

enum {
  MAX_FILE_SIZE = 1 << 16
};

static int occurrences(const char *text, const char *part) {
  int count = 0;
  for (const char *found = strstr(text, part); found; found = strstr(found + 1, part)) {
    count++;
  }
  return count;
}

// Whether a message for this line has the text.
static bool is_reported(const char *messages, int line, const char *severity, const char *text) {
  char start[32];
  snprintf(start, sizeof start, "test.trait:%d:", line);
  for (const char *found = strstr(messages, start); found; found = strstr(found + 1, start)) {
    char message[1024];
    snprintf(message, sizeof message, "%.*s", (int)strcspn(found, "\n"), found);
    if (strstr(message, severity) && strstr(message, text)) {
      return true;
    }
  }
  return false;
}

static bool has_announced_errors(char *text, const char *messages) {
  static const char *const severities[][2] = {{"// error: ", ": error: "},
                                              {"// note: ", ": note: "}};
  bool matches = occurrences(text, severities[0][0]) == occurrences(messages, severities[0][1]);
  int line = 1;
  for (char *rest = text; rest; line++) {
    const char *own = strsep(&rest, "\n");
    for (int i = 0; i < 2; i++) {
      const char *comment = strstr(own, severities[i][0]);
      if (comment &&
          !is_reported(messages, line, severities[i][1], comment + strlen(severities[i][0]))) {
        fprintf(stderr, "not reported: %s\n", own);
        matches = false;
      }
    }
  }
  return matches;
}

static bool passes(const char *path) {
  static char text[MAX_FILE_SIZE];
  FILE *file = fopen(path, "rb");
  CHECK(file != NULL);
  size_t length = fread(text, 1, sizeof text - 1, file);
  fclose(file);
  text[length] = '\0';
  lu_status status = run_front_end(&(lu_source){"test.trait", text, length});
  CHECK(status == LU_OK || status == LU_COMPILE_ERROR);
  const char *messages = status == LU_OK ? "" : lu_error_message();
  if (!has_announced_errors(text, messages)) {
    fprintf(stderr, "%s gave:\n%s\n\n", path, messages);
    return false;
  }
  return true;
}

static void test_message_layout(void) {
  // The column counts characters, and the caret keeps the line's tabs.
  const char *text = "\xef\xbb\xbf"
                     "float f(float<km/h> v)\r\n{\r\n\treturn /* \xc3\xa9 */ v + 1 s;\r\n}\r\n";
  CHECK(run_front_end(&(lu_source){"a.trait", text, strlen(text)}) == LU_COMPILE_ERROR);
  CHECK(
      strcmp(
          lu_error_message(),
          "a.trait:3:19: error: cannot add these: the left side is in km/h, and the right is in s\n"
          "  \treturn /* \xc3\xa9 */ v + 1 s;\n"
          "  \t                 ^") == 0);
}

int main(void) {
  CHECK_OK(run_front_end(NULL));
  test_message_layout();
  glob_t paths;
  CHECK(glob(LU_SOURCE_DIR "/tests/language/*/*.trait", 0, NULL, &paths) == 0);
  int failures = 0;
  for (size_t i = 0; i < paths.gl_pathc; i++) {
    failures += !passes(paths.gl_pathv[i]);
  }
  globfree(&paths);
  CHECK(failures == 0);
  return 0;
}
