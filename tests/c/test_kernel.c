// Every compiled law gives the same bits whatever the instruction set, threads, layout and length,
// and touches nothing outside its arrays.
#include "check.h"

#include "kernel/loops.h"
#include "laws/kernels.h"

#include <lusine/laws.h>

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
  MAX_LENGTH = 130,
  LONG_LENGTH = 20011, // Enough for several chunks and threads.
  POOL = 257,          // The distinct items that inputs are drawn from.
  ROOM = 1 << 25,
  UNTOUCHED = 0x5a,
};

typedef enum layout {
  PACKED,
  IN_PLACE, // The first result overwrites a parameter of its size, if there is one.
  SPACED,
  PADDED, // A matrix's rows have a gap after each.
  BACKWARDS,
  TRANSPOSED,
  SCATTERED, // Transposed and spaced.
  BROADCAST, // One parameter is the same for all.
  LAST_VARIES,
  BY_ROWS,
  LAYOUT_COUNT,
} layout;

// Between two pages that cannot be touched.
static char *rooms[LU_MAX_PORTS];

static uint64_t seed = 3;
static double pool[POOL][LU_MAX_PORT_SCALARS];

static char *make_room(void) {
  size_t page = sysconf(_SC_PAGESIZE);
  char *all = mmap(NULL, ROOM + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(all != MAP_FAILED && mprotect(all + page, ROOM, PROT_READ | PROT_WRITE) == 0);
  return all + page;
}

// Most items are ordinary, so that some vectors skip the rare branches and some do not.
static void fill_pool(void) {
  static const double scales[] = {0, 1e-200, 1e-25, 1e-4, 30, 1e7, 1e25, 1e200, INFINITY, NAN};
  for (int item = 0; item < POOL; item++) {
    double scale = item % 128 >= 108 ? scales[item % 10] : item < 40 ? 0.1 : 1;
    for (int i = 0; i < LU_MAX_PORT_SCALARS; i++) {
      pool[item][i] = random_signed(&seed) * (item > 128 && i % 7 > 3 ? 1 : scale);
    }
  }
  // Some laws take anything but unit quaternions, or a rotation's matrix, to be rare.
  for (int item = 40; item < 108; item++) {
    lu_normalize(2, pool[item], pool[item]);
    lu_to_matrix(1, pool[item], pool[item + 128]);
  }
}

static int width_of(lu_precision precision) {
  return precision == LU_SINGLE ? 4 : 8;
}

typedef struct trial {
  const lu_law *law;
  lu_precision precision;
  layout layout;
  size_t count;
  lu_operand operands[LU_MAX_PORTS];
  ptrdiff_t strides[LU_MAX_PORTS][2];
  char *starts[LU_MAX_PORTS];
  size_t extents[LU_MAX_PORTS];
} trial;

static char *scalar_at(const trial *t, int port, size_t item, int scalar) {
  const lu_operand *operand = &t->operands[port];
  const lu_port *shape = &t->law->ports[port];
  int columns = shape->rank == 2 ? shape->shape[1] : 1;
  char *place = (char *)operand->data +
                (ptrdiff_t)(operand->rows ? operand->rows[item] : item) * operand->step;
  if (!operand->strides) {
    return place + scalar * width_of(t->precision);
  }
  return place + scalar / columns * operand->strides[0] + scalar % columns * operand->strides[1];
}

// Runs of equal rows that grow longer, then rows in no order.
static const uint32_t *rows_for(size_t count) {
  static uint32_t rows[LONG_LENGTH];
  for (size_t i = 0; i < count; i++) {
    rows[i] = i < 3 * count / 4 ? (uint32_t)sqrt((double)i) : i * 37 % count;
  }
  return rows;
}

static void lay_out(trial *t, int port) {
  const lu_port *shape = &t->law->ports[port];
  ptrdiff_t width = width_of(t->precision), count = (ptrdiff_t)t->count;
  bool is_struct = t->law->code->structs >> port & 1;
  lu_operand operand = {.step = shape->size * width};
  if (t->layout == SPACED) {
    operand.step += 3 * width;
  } else if ((t->layout == BROADCAST && port == count % t->law->input_count) ||
             (t->layout == LAST_VARIES && port < t->law->input_count - 1)) {
    operand.step = 0;
  } else if (t->layout == BY_ROWS && is_struct) {
    operand.rows = rows_for(t->count);
  }
  ptrdiff_t extent = count ? (count - 1) * operand.step + shape->size * width : 0;
  if ((t->layout == TRANSPOSED || t->layout == SCATTERED) && !is_struct) {
    operand.step = t->layout == SCATTERED ? 2 * width : width;
    t->strides[port][0] = count * operand.step;
    t->strides[port][1] = count * operand.step * shape->shape[0];
    operand.strides = t->strides[port];
    extent = count * operand.step * shape->size;
  }
  if (t->layout == PADDED && shape->rank == 2) {
    t->strides[port][0] = (shape->shape[1] + 1) * width;
    t->strides[port][1] = width;
    operand.step = shape->shape[0] * t->strides[port][0];
    operand.strides = t->strides[port];
    extent = count ? count * operand.step - width : 0;
  }
  // An array lies against one forbidden page or the other.
  t->starts[port] = count % 3 ? rooms[port] + ROOM - extent : rooms[port];
  t->extents[port] = extent;
  memset(t->starts[port], UNTOUCHED, extent);
  operand.data = t->starts[port];
  if (t->layout == BACKWARDS && count) {
    operand.data = t->starts[port] + extent - operand.step;
    operand.step = -operand.step;
  }
  t->operands[port] = operand;
}

// What the scalar code gives for an item, from inputs as they lie now.
static void expect(const trial *t, size_t item, double *expected) {
  double packed[LU_MAX_PORT_SCALARS];
  void *ports[LU_MAX_PORTS];
  int width = width_of(t->precision), used = 0;
  for (int port = 0; port < t->law->input_count + t->law->output_count; port++) {
    ports[port] = packed + used;
    used += t->law->ports[port].size;
    for (int i = 0; port < t->law->input_count && i < t->law->ports[port].size; i++) {
      memcpy((char *)ports[port] + i * width, scalar_at(t, port, item, i), width);
    }
  }
  t->law->code->single[LU_ISA_SCALAR][t->precision](ports);
  for (int port = t->law->input_count; port < t->law->input_count + t->law->output_count; port++) {
    for (int i = 0; i < t->law->ports[port].size; i++) {
      *expected++ = get_number(ports[port], i, t->precision);
    }
  }
}

static void fill_inputs(trial *t) {
  int first = 0;
  for (int port = 0; port < t->law->input_count; port++) {
    for (size_t item = 0; item < t->count; item++) {
      for (int i = 0; i < t->law->ports[port].size; i++) {
        set_number(scalar_at(t, port, item, i), 0, t->precision,
                   pool[(item + 2 * t->count) % POOL][first + i]);
      }
    }
    first += t->law->ports[port].size;
    if (t->layout == IN_PLACE &&
        t->law->ports[port].size == t->law->ports[t->law->input_count].size) {
      t->operands[t->law->input_count] = t->operands[port];
    }
  }
}

// Wipes each result once it is checked, so that anything left was written where it does not belong.
static void check_results(const trial *t, const double *expected) {
  int port_count = t->law->input_count + t->law->output_count;
  for (size_t item = 0; item < t->count; item++) {
    for (int port = t->law->input_count; port < port_count; port++) {
      for (int i = 0; i < t->law->ports[port].size; i++) {
        char *place = scalar_at(t, port, item, i);
        if (!are_same(get_number(place, 0, t->precision), *expected++)) {
          fprintf(stderr, "%s on %s, precision %d, layout %d: item %zu of %zu differs\n",
                  t->law->name, lu_isa(), t->precision, t->layout, item, t->count);
          exit(1);
        }
        memset(place, UNTOUCHED, width_of(t->precision));
      }
    }
  }
  for (int port = t->law->input_count; port < port_count; port++) {
    const char *start = t->starts[port];
    CHECK(!t->count || (*start == UNTOUCHED && !memcmp(start, start + 1, t->extents[port] - 1)));
  }
}

// The driver keeps this loop for huge arrays on some processors.
static void check_streaming(const trial *t, const double *expected) {
  const lu_batch_code *batch = t->law->code->batch[lu_current_isa()][t->precision];
  if (!batch || !batch->streaming || t->layout != PACKED || t->law->code->structs ||
      t->count % 3 != 0 || t->count < (size_t)batch->lanes) {
    return;
  }
  lu_loops loops = lu_loops_of(t->law, batch);
  loops.usual = batch->streaming;
  lu_stream streams[LU_MAX_PORTS];
  for (int port = 0; port < loops.port_count; port++) {
    streams[port] = (lu_stream){t->operands[port].data, t->operands[port].step, false};
  }
  CHECK(lu_run_items(&loops, t->count, streams) == 0);
  check_results(t, expected);
}

static void check_trial(trial t) {
  int results = 0;
  for (int port = 0; port < t.law->input_count + t.law->output_count; port++) {
    rooms[port] = rooms[port] ? rooms[port] : make_room();
    lay_out(&t, port);
    results += port < t.law->input_count ? 0 : t.law->ports[port].size;
  }
  fill_inputs(&t);
  double *expected = calloc(t.count * results + 1, sizeof *expected);
  for (size_t item = 0; item < t.count; item++) {
    expect(&t, item, expected + item * results);
  }
  for (lu_isa_id isa = 0; isa < LU_ISA_COUNT; isa++) {
    if (lu_set_isa(lu_isa_name(isa)) == LU_OK) {
      lu_apply(t.law, t.precision, t.count, t.operands);
      check_results(&t, expected);
      check_streaming(&t, expected);
      if (t.layout == IN_PLACE) {
        fill_inputs(&t);
      }
    }
  }
  free(expected);
}

static void check_law(const lu_law *law, lu_precision precision) {
  static int turn;
  for (size_t count = 0; count <= MAX_LENGTH; count++) {
    check_trial((trial){.law = law, .precision = precision, .layout = PACKED, .count = count});
    layout other = 1 + turn++ % (LAYOUT_COUNT - 1);
    check_trial((trial){.law = law, .precision = precision, .layout = other, .count = count});
  }
  for (layout each = 0; each < LAYOUT_COUNT; each++) {
    lu_set_threads(1 + turn++ % 3);
    size_t count = each == (layout)(turn / 8 % LAYOUT_COUNT) ? LONG_LENGTH : 1100 + turn % 7;
    check_trial((trial){.law = law, .precision = precision, .layout = each, .count = count});
  }
}

// The entry points take ways of their own for one item, a few, a short batch and a long one.
static void check_entry_point(size_t count, bool is_in_place) {
  static float q[2 * MAX_LENGTH][4], rates[2 * MAX_LENGTH][3], dt[2 * MAX_LENGTH];
  static float expected[2 * MAX_LENGTH][4], apart[2 * MAX_LENGTH][4];
  for (size_t item = 0; item < count; item++) {
    const double *numbers = pool[(item + count) % POOL];
    for (int i = 0; i < 8; i++) {
      *(i < 4 ? &q[item][i] : i < 7 ? &rates[item][i - 4] : &dt[item]) = (float)numbers[i];
    }
    lu_apply_one(&lu_law_step, LU_SINGLE,
                 (void *[]){q[item], rates[item], &dt[item], expected[item]});
  }
  float(*result)[4] = is_in_place ? q : apart;
  result[count][0] = UNTOUCHED;
  lu_step_f(count, *q, *rates, dt, *result);
  CHECK(result[count][0] == UNTOUCHED);
  for (size_t i = 0; i < 4 * count; i++) {
    CHECK(are_same(result[i / 4][i % 4], expected[i / 4][i % 4]));
  }
}

int main(void) {
  fill_pool();
  CHECK(lu_public_law_count > 0);
  for (int i = 0; i < lu_public_law_count; i++) {
    check_law(lu_public_laws[i], LU_SINGLE);
    check_law(lu_public_laws[i], LU_DOUBLE);
  }
  for (int i = 0; i < lu_internal_law_count; i++) {
    check_law(lu_internal_laws[i], LU_DOUBLE);
  }
  for (lu_isa_id isa = 0; isa < LU_ISA_COUNT; isa++) {
    for (size_t count = 0; count < 2 * MAX_LENGTH && lu_set_isa(lu_isa_name(isa)) == LU_OK;
         count++) {
      check_entry_point(count, false);
      check_entry_point(count, true);
    }
  }
  return 0;
}
