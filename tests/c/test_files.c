// The reader through its public interface, and the arithmetic of time stamps.
#include "check.h"
#include "formats/times.h"

#include <locale.h>
#include <lusine/files.h>
#include <string.h>

static const char path[] = "test_files.csv";

static lu_status read_text(const char *text, lu_read_def def, lu_recording **recording) {
  FILE *file = fopen(path, "w");
  CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
  lu_status status = lu_read(&def, recording);
  remove(path);
  return status;
}

static void test_reading(void) {
  lu_recording *r = NULL;
  CHECK_OK(read_text("A title\n"
                     "Time [ms];qw;qx;qy;qz;gx (deg/s);gy (deg/s);gz (deg/s);heat;note\n"
                     "1760000000123,4567891;2;0;0;0;180;0;0;20,5;start\n"
                     "1760000000124;NaN;NaN;NaN;NaN;0;0;0;21;\n"
                     "1760000000125;-0,8;0;0;-0,6;0;-90;0;22;end\n",
                     lu_read_defaults(path), &r));
  CHECK(r->count == 2 && r->dropped == 1 && !r->positions && r->frame == LU_BODY);
  CHECK(r->times[0].nanoseconds == 1760000000123456789 &&
        r->times[0].yoctoseconds == 100000000000000);
  CHECK(lu_seconds_between(r->times[0], r->times[1]) == 0.0015432109);
  CHECK_NEAR(r->orientations[3], 1, 1e-15);
  CHECK_NEAR(r->orientations[6], 0.6, 1e-15);
  CHECK_NEAR(r->rates[0], M_PI, 1e-15);
  CHECK(r->other_count == 2 && strcmp(r->other_names[0], "heat") == 0);
  CHECK(r->others[0] == 20.5 && isnan(r->others[1]));
  CHECK(strstr(r->summary, "times in ms") && strstr(r->summary, "wxyz"));
  lu_recording_free(r);
}

static bool stop(void *context, double fraction) {
  (void)context;
  return fraction < 0;
}

static void test_failures(void) {
  lu_recording *r = NULL;
  lu_read_def def = lu_read_defaults(path);
  CHECK(read_text("t,wx,wy,wz\n0.5,0,0,0\n1.5,0,0\n", def, &r) == LU_BAD_INPUT && !r);
  CHECK(strstr(lu_error_message(), "line 3: 3 fields found, 4 expected"));
  CHECK(lu_read(&def, &r) == LU_SYSTEM_ERROR && !r);
  def.progress.report = stop;
  CHECK(read_text("t,wx,wy,wz\n0.5,0,0,0\n", def, &r) == LU_INTERRUPTED && !r);
}

static void test_stamps_keep_their_digits(void) {
  uint64_t seed = 1;
  for (int i = 0; i < 20000; i++) {
    lu_time time = {(int64_t)(random_signed(&seed) * pow(10, i % 19)),
                    i % 2 ? (int64_t)(fabs(random_signed(&seed)) * 9e14) : 0};
    lu_clock clock = {
        .exponent = -(i % 10), .decimals = i % 13, .is_dated = i % 7 == 0, .before_hour = 'T'};
    char text[LU_TIME_SIZE];
    lu_chars cell = {text, lu_print_time(text, time, &clock, '.')};
    lu_time again;
    CHECK(clock.is_dated ? lu_read_date(cell, &again, &clock)
                         : lu_read_time(cell, clock.exponent, '.', &again));
    CHECK(again.nanoseconds == time.nanoseconds && again.yoctoseconds == time.yoctoseconds);
  }
}

static void test_a_billion_periods_do_not_drift(void) {
  lu_period period;
  CHECK_OK(lu_period_from_rate("30000/1001", &period));
  CHECK(lu_periods(period, 900000000) == 30030000 * LU_BILLION);
  CHECK_OK(lu_period_from_rate("29.97", &period));
  CHECK(lu_periods(period, 999000000 * UINT64_C(3)) == 100000000 * LU_BILLION);
  CHECK(lu_period_from_rate("0", &period) == LU_BAD_INPUT);
  CHECK(lu_period_from_rate("1/0", &period) == LU_BAD_INPUT);
}

int main(void) {
  // Where this locale is installed, its decimal comma must change nothing.
  setlocale(LC_ALL, "de_DE.UTF-8");
  test_reading();
  test_failures();
  test_stamps_keep_their_digits();
  test_a_billion_periods_do_not_drift();
  return 0;
}
