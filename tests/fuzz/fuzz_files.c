// A libFuzzer target for the table reader and writer. Any bytes must be read or refused, what is
// read must be a sound series, and it must be written without a fault. The last two bytes choose
// the options, so any small table will do as a seed.
#include "formats/reader.h"
#include "formats/writer.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void expect(bool holds) {
  if (!holds) {
    abort();
  }
}

static lu_read_def choose_options(uint8_t bits) {
  lu_read_def def = lu_read_defaults("gyro.csv");
  def.need = (lu_need)((bits & 7) % (LU_NEED_TIMES + 1));
  def.sort = bits & 8;
  switch (bits >> 4) {
  case 4:
    def.order = "wxyz";
    break;
  case 5:
    def.time_unit = "ms";
    break;
  case 6:
    def.euler = "ZYX";
    def.angle_unit = "deg";
    break;
  case 7:
    def.sample_rate = "30000/1001";
    break;
  case 8:
    def.columns = "t,qw,qx,qy,qz";
    break;
  case 9:
    def.prefix = "hip";
    def.rate_unit = "deg/s";
    break;
  case 10:
    def.time_column = "time";
    def.time_unit = "h";
    break;
  default:
    break;
  }
  return def;
}

static void check_series(const lu_recording *r, lu_need need) {
  expect(r->count > 0);
  for (size_t i = 1; i < r->count && r->times && need != LU_NEED_TIMES; i++) {
    expect(lu_is_before(r->times[i - 1], r->times[i]));
  }
  for (size_t i = 0; i < r->count && r->orientations && need != LU_NEED_RATES; i++) {
    const double *q = &r->orientations[4 * i];
    expect(fabs(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3] - 1) < 1e-14);
  }
}

static void write_table(lu_table *table, uint8_t bits) {
  lu_layout_def def = {.format = (lu_format_name)((bits & 7) % (LU_FORMAT_KITTI + 1))};
  def.euler = bits & 16 && def.format <= LU_FORMAT_CSV ? "zxz" : NULL;
  def.is_continuous = bits & 32;
  def.is_resampled = bits & 64;
  lu_layout layout;
  if (lu_plan_layout(table, &def, &layout) != LU_OK ||
      (lu_layout_has(&layout, LU_ROLE_TIME) && !table->recording.times)) {
    return;
  }
  FILE *sink = fopen("/dev/null", "w");
  lu_writer *writer = NULL;
  expect(sink && lu_writer_create(table, &layout, sink, &writer) == LU_OK);
  expect(lu_write_rows(writer, &table->recording, (lu_progress){0}) == LU_OK);
  expect(lu_writer_flush(writer) == LU_OK);
  lu_writer_free(writer);
  fclose(sink);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size < 3) {
    return 0;
  }
  lu_set_threads(1);
  lu_read_def def = choose_options(data[size - 2]);
  FILE *stream = fmemopen((void *)data, size - 2, "r");
  lu_recording *recording = NULL;
  lu_status status = lu_read_stream(&def, stream, &recording);
  fclose(stream);
  expect(status == LU_OK || status == LU_BAD_INPUT);

  if (status == LU_OK) {
    check_series(recording, def.need);
    if (def.need != LU_NEED_TIMES) {
      write_table((lu_table *)recording, data[size - 1]);
    }
  }
  lu_recording_free(recording);
  return 0;
}
