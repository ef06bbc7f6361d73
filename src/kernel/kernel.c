// Packed arrays and most evenly spaced inputs go straight to a law's code. Any other layout passes
// through buffers on the stack, a chunk at a time.
#include "base/pool.h"
#include "kernel/layout.h"
#include "kernel/loops.h"

#include <stdalign.h>

enum {
  MAX_BLOCK_BYTES = 256, // Of one scalar: four vectors of the widest kind.
  BUFFER_BYTES = LU_MAX_PORT_SCALARS * MAX_BLOCK_BYTES,
  CHUNK_BYTES = 16384, // Half of the smallest level 1 cache.
  MAX_CHUNK_VECTORS = 32,
  SHORT_BATCH = 128,         // Never worth a second thread.
  STREAMED_BYTES = 64 << 20, // Twice a large cache, so no result would have stayed in it.
};

// Fixed costs, in simple operations.
enum {
  CALL_WORK = 10,
  PADDING_WORK = 450,
  MEMORY_WORK = 64, // Moving a vector of items to and from memory.
};

typedef struct job {
  const lu_law *law;
  lu_single_code *single;
  lu_loops loops;    // Its batch is NULL without vector instructions.
  uint32_t buffered; // A bit for each port that the code cannot take as it lies.
  bool is_huge;      // Whether the streaming loop would be the better one.
  lu_layout layouts[LU_MAX_PORTS];
} job;

static bool are_packed(const lu_port *port, const ptrdiff_t *strides, int width) {
  if (!strides || port->rank == 0) {
    return true;
  }
  if (port->rank == 1) {
    return strides[0] == width;
  }
  return strides[0] == port->shape[1] * width && strides[1] == width;
}

static bool is_only_last_varying(const job *j) {
  bool is = true;
  for (int i = 0; i < j->loops.input_count - 1; i++) {
    is &= j->layouts[i].step == 0 && !(j->buffered >> i & 1);
  }
  return is;
}

static void prepare(job *j, const lu_law *law, lu_precision precision, const lu_operand *operands) {
  lu_isa_id isa = lu_current_isa();
  int width = precision == LU_SINGLE ? 4 : 8;
  j->law = law;
  j->single = law->code->single[isa][precision];
  const lu_batch_code *batch = law->code->batch[isa][precision];
  j->loops = lu_loops_of(law, batch);
  j->buffered = law->code->structs;
  j->is_huge = false;
  for (int i = 0; i < j->loops.port_count; i++) {
    const lu_operand *operand = &operands[i];
    const lu_port *port = &law->ports[i];
    const ptrdiff_t *strides = are_packed(port, operand->strides, width) ? NULL : operand->strides;
    j->layouts[i] = (lu_layout){operand->data, operand->step, operand->rows, strides, port, width};
    uint32_t allowed = !batch ? 0 : operand->step == 0 ? batch->shared : batch->spaced;
    bool has_good_step = operand->step == port->size * width || allowed >> i & 1;
    if (strides || operand->rows || !has_good_step) {
      j->buffered |= 1U << i;
    }
  }
  if (batch && batch->hoisted && is_only_last_varying(j)) {
    j->loops.usual = batch->hoisted;
  }
}

static void run_one_by_one(const job *j, size_t begin, size_t end) {
  double buffer[LU_MAX_PORT_SCALARS];
  void *ports[LU_MAX_PORTS];
  for (size_t index = begin; index < end; index++) {
    double *space = buffer;
    for (int i = 0; i < j->loops.port_count; i++) {
      const lu_layout *layout = &j->layouts[i];
      ports[i] = layout->strides ? (void *)space : lu_item_at(layout, index);
      if (layout->strides && i < j->law->input_count) {
        lu_pack(layout, index, space);
      }
      space += layout->port->size;
    }
    j->single(ports);
    for (int i = j->law->input_count; i < j->loops.port_count; i++) {
      if (j->layouts[i].strides) {
        lu_unpack(&j->layouts[i], index, 1, ports[i]);
      }
    }
  }
}

// The most items whose buffers stay in the cache, in whole blocks.
static size_t chunk_size(const job *j, uint32_t buffered) {
  const lu_batch_code *batch = j->loops.batch;
  size_t bytes = 0;
  for (int i = 0; i < j->loops.port_count; i++) {
    bytes += (buffered >> i & 1) * j->layouts[i].port->size * j->layouts[i].width;
  }
  size_t vectors = MAX_CHUNK_VECTORS;
  while (vectors > (size_t)batch->ways && vectors * batch->lanes * bytes > CHUNK_BYTES) {
    vectors /= 2;
  }
  return vectors * batch->lanes;
}

// Unless every port is buffered, the items must fill whole vectors.
static __attribute__((noinline)) void run_buffered(const job *j, const lu_loops *loops,
                                                   uint32_t buffered, size_t begin, size_t end) {
  alignas(64) char buffer[BUFFER_BYTES];
  const void *planes[LU_MAX_PORTS][MAX_CHUNK_VECTORS];
  int lanes = loops->batch->lanes;
  size_t chunk = chunk_size(j, buffered);
  for (size_t first = begin; first < end; first += chunk) {
    size_t count = end - first < chunk ? end - first : chunk;
    int vectors = (int)(count + lanes - 1) >> __builtin_ctz(lanes);
    lu_stream streams[LU_MAX_PORTS];
    char *spaces[LU_MAX_PORTS];
    char *space = buffer;
    for (int i = 0; i < loops->port_count; i++) {
      const lu_layout *layout = &j->layouts[i];
      spaces[i] = space;
      if (!(buffered >> i & 1)) {
        streams[i] = (lu_stream){lu_item_at(layout, first), layout->step, false};
        continue;
      }
      if (i >= loops->input_count) {
        streams[i] = (lu_stream){space, layout->port->size * layout->width, false};
      } else {
        if (layout->step != 0 || first == begin) {
          lu_make_planes(layout, first, count, lanes, vectors, space, planes[i]);
        }
        streams[i] = (lu_stream){planes[i], 0, true};
      }
      space += chunk * layout->port->size * layout->width;
    }
    lu_run_vectors(loops, vectors, streams);
    for (int i = loops->input_count; i < loops->port_count; i++) {
      if (buffered >> i & 1) {
        lu_unpack(&j->layouts[i], first, count, spaces[i]);
      }
    }
  }
}

static void find_streams(const job *j, size_t begin, lu_stream *streams) {
  for (int i = 0; i < j->loops.port_count; i++) {
    streams[i] = (lu_stream){lu_item_at(&j->layouts[i], begin), j->layouts[i].step, false};
  }
}

// Writing around the cache spares reading what is overwritten, unless that is read anyway.
static bool can_stream(const job *j, const lu_stream *streams) {
  bool can = j->buffered >> j->loops.input_count == 0 && !lu_is_in_place(&j->loops, streams);
  for (int i = j->loops.input_count; i < j->loops.port_count; i++) {
    can &= (uintptr_t)streams[i].data % 16 == 0;
  }
  return can;
}

// An item alone takes about as long as a vector of them.
static bool are_quicker_alone(const lu_law *law, size_t count) {
  size_t work = law->code->work + CALL_WORK;
  return count * work <= work + PADDING_WORK;
}

static void run_range(void *context, size_t begin, size_t end) {
  const job *j = context;
  lu_loops loops = j->loops;
  if (!loops.batch) {
    run_one_by_one(j, begin, end);
    return;
  }
  lu_stream streams[LU_MAX_PORTS];
  if (j->is_huge || !j->buffered) {
    find_streams(j, begin, streams);
  }
  if (j->is_huge && can_stream(j, streams)) {
    loops.usual = loops.batch->streaming;
  }
  size_t left = (end - begin) & (loops.batch->lanes - 1);
  if (!j->buffered) {
    left = lu_run_items(&loops, end - begin, streams);
  } else if (begin < end - left) {
    run_buffered(j, &loops, j->buffered, begin, end - left);
  }
  if (are_quicker_alone(j->law, left)) {
    run_one_by_one(j, end - left, end);
  } else {
    loops.usual = loops.batch->quick;
    run_buffered(j, &loops, UINT32_MAX, end - left, end);
  }
}

static size_t item_bytes(const job *j) {
  size_t bytes = 0;
  for (int i = 0; i < j->loops.port_count; i++) {
    bytes += j->layouts[i].step ? j->layouts[i].port->size * j->layouts[i].width : 0;
  }
  return bytes;
}

// The items that take about ten microseconds, at six operations or thirty bytes a nanosecond.
static size_t grain_of(const job *j, size_t bytes) {
  int lanes = j->loops.batch ? j->loops.batch->lanes : 1;
  double nanoseconds = j->law->code->work / (6.0 * lanes) + (double)bytes / 30;
  return ((size_t)(1e4 / (nanoseconds + 0.1)) + 64) & ~(size_t)63;
}

static bool gains_by_streaming(const job *j) {
  const lu_batch_code *batch = j->loops.batch;
  if (!batch || !batch->streaming || !lu_streams_well()) {
    return false;
  }
  return j->loops.usual != batch->hoisted || j->law->code->work < MEMORY_WORK;
}

// Whether it could, which spares a job.
static bool apply_alone(const lu_law *law, lu_precision precision, const lu_operand *operands) {
  void *ports[LU_MAX_PORTS];
  for (int i = 0; i < law->input_count + law->output_count; i++) {
    if (operands[i].strides || operands[i].rows) {
      return false;
    }
    ports[i] = operands[i].data;
  }
  lu_apply_one(law, precision, ports);
  return true;
}

void lu_apply(const lu_law *law, lu_precision precision, size_t count, const lu_operand *operands) {
  if (count == 1 && apply_alone(law, precision, operands)) {
    return;
  }
  job j;
  prepare(&j, law, precision, operands);
  if (count <= SHORT_BATCH) {
    run_range(&j, 0, count);
    return;
  }
  size_t bytes = item_bytes(&j);
  j.is_huge = count * bytes >= STREAMED_BYTES && gains_by_streaming(&j);
  lu_parallel_for(count, grain_of(&j, bytes), run_range, &j);
}

void lu_apply_here(const lu_law *law, lu_precision precision, size_t count,
                   const lu_operand *operands) {
  job j;
  prepare(&j, law, precision, operands);
  run_range(&j, 0, count);
}

static __attribute__((noinline)) void apply_to_streams(const lu_law *law, lu_precision precision,
                                                       size_t count, const lu_stream *streams) {
  lu_operand operands[LU_MAX_PORTS];
  for (int i = 0; i < law->input_count + law->output_count; i++) {
    operands[i] = (lu_operand){.data = streams[i].data, .step = streams[i].step};
  }
  lu_apply(law, precision, count, operands);
}

size_t lu_apply_packed(const lu_law *law, lu_precision precision, size_t count,
                       lu_stream *streams) {
  const lu_batch_code *batch = law->code->batch[lu_current_isa()][precision];
  if (batch && count <= SHORT_BATCH && !law->code->structs && count >= (size_t)batch->lanes) {
    lu_loops loops = lu_loops_of(law, batch);
    return lu_run_items(&loops, count, streams);
  }
  if (count <= SHORT_BATCH && are_quicker_alone(law, count)) {
    return count;
  }
  apply_to_streams(law, precision, count, streams);
  return 0;
}

void lu_apply_one(const lu_law *law, lu_precision precision, void *const *ports) {
  law->code->single[lu_current_isa()][precision](ports);
}
