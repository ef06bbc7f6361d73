// Texts past each of the front end's limits are refused, and those just within them are not.
#include "base/text.h"
#include "check.h"
#include "front_end.h"

#include <string.h>

static const char *repeated(lu_arena *arena, const char *part, int count) {
  lu_text text = lu_empty_text(arena);
  for (int i = 0; i < count; i++) {
    lu_append(&text, "%s", part);
  }
  return text.chars;
}

static lu_status compile(const char *text) {
  return run_front_end(&(lu_source){"limit.trait", text, strlen(text)});
}

static bool is_refused(const char *text, const char *reason) {
  return compile(text) == LU_COMPILE_ERROR && strstr(lu_error_message(), reason) &&
         strstr(lu_error_message(), "limit.trait:");
}

static const char *returning(lu_arena *arena, const char *before, const char *after, int count) {
  return lu_format(arena, "float f(float x) { return %sx%s; }", repeated(arena, before, count),
                   repeated(arena, after, count));
}

static const char *doing(lu_arena *arena, const char *before, const char *after, int count) {
  return lu_format(arena, "float f(float x) { var y = x; %s y = y * y + x; %s return y; }",
                   repeated(arena, before, count), repeated(arena, after, count));
}

static const char *call_chain(lu_arena *arena, int count, bool calls_twice) {
  lu_text text = lu_empty_text(arena);
  for (int i = count; i > 0; i--) {
    const char *argument = calls_twice ? lu_format(arena, "f%d(x)", i - 1) : "x";
    lu_append(&text, "float f%d(float x) { return f%d(%s); }\n", i, i - 1, argument);
  }
  lu_append(&text, "float f0(float x) { return x * x + 1; }");
  return text.chars;
}

static const char *struct_chain(lu_arena *arena, int count, const char *fields) {
  lu_text text = lu_empty_text(arena);
  lu_append(&text, "struct s0 { float a; };");
  for (int i = 1; i <= count; i++) {
    lu_append(&text, "struct s%d { s%d %s; };", i, i - 1, fields);
  }
  return text.chars;
}

static void test_nesting(lu_arena *arena) {
  CHECK_OK(compile(returning(arena, "(", ")", 190)));
  CHECK(is_refused(returning(arena, "(", ")", 200000), "nested more than 200"));
  CHECK(is_refused(returning(arena, "- ", "", 200000), "nested more than 200"));
  CHECK(is_refused(returning(arena, "x > 0 ? x : ", "", 50000), "nested more than 200"));
  CHECK(is_refused(doing(arena, "{", "}", 200000), "nested more than 200"));
  CHECK(is_refused(doing(arena, "if (x > 0) ", "", 50000), "nested more than 200"));
  CHECK(is_refused(lu_format(arena, "let a = 1 %sm;", repeated(arena, "m*(", 200000)), "nested"));
  CHECK(is_refused(struct_chain(arena, 5000, "a"), "nested more than 200"));

  CHECK_OK(compile(returning(arena, "", " + x", 1400)));
  CHECK(is_refused(returning(arena, "", " + x", 200000), "nested more than 1500"));
  CHECK(is_refused(returning(arena, "", ".x", 200000), "nested more than 1500"));
  CHECK_OK(compile(call_chain(arena, 100, false)));
  CHECK(is_refused(call_chain(arena, 10000, false), "nested more than 1500"));
}

static void test_sizes(lu_arena *arena) {
  CHECK(is_refused(repeated(arena, "        ", 140000), "the text is too large"));
  CHECK(is_refused(returning(arena, "x", "", 5000), "longer than the limit of 200"));
  CHECK(is_refused(struct_chain(arena, 40, "a, b"), "limit of 1024 numbers"));
  CHECK(is_refused("let a = 1 m^1000;", "beyond the limit of 100"));
  CHECK(is_refused(repeated(arena, "let = ;\n", 50000), "there are more errors"));
}

static void test_growth(lu_arena *arena) {
  CHECK_OK(compile(call_chain(arena, 10, true)));
  CHECK(is_refused(call_chain(arena, 40, true), "with its calls inlined"));
  CHECK(is_refused(lu_format(arena, "float f(float x) { return %ssin(exp(x) * 1 rad) / x%s; }",
                             repeated(arena, "derivative(", 150), repeated(arena, ", x)", 150)),
                   "too large"));
  // Loops that are not unrolled cost nothing, however long or deep.
  CHECK_OK(compile(doing(arena, "for (int i = 0; i < 1000000000; i++) ", "", 50)));
  CHECK(is_refused("struct c { float a; }; lattice<c, 1> l;"
                   "void main() { for (int i = 0; i < 1000000000; i++) l.a += l.a[i % 2]; }",
                   "too large"));
}

static void test_all(void *arena) {
  test_nesting(arena);
  test_sizes(arena);
  test_growth(arena);
}

int main(void) {
  lu_arena arena = {0};
  CHECK_OK(lu_protect(&arena, test_all, &arena));
  lu_arena_free(&arena);
  return 0;
}
