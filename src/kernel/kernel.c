// Packed arrays and most evenly spaced inputs go straight to a law's code. Any other layout passes
// through buffers on the stack, a chunk at a time.
#include "kernel/code.h"

#include "base/pool.h"
#include "kernel/layout.h"

#include <stdalign.h>

enum {
  MAX_BLOCK_BYTES = 256, // Of one scalar: four vectors of the widest kind.
  BUFFER_BYTES = LU_MAX_PORT_SCALARS * MAX_BLOCK_BYTES,
  CHUNK_BYTES = 16384, // Half of the smallest level 1 cache.
  MAX_CHUNK_VECTORS = 32,
  SHORT_BATCH = 128, // Never worth a second thread.
};

// Fixed costs, in simple operations.
enum {
  CALL_WORK = 10,
  JOB_WORK = 200,
  PADDED_JOB_WORK = 450,
};

typedef struct job {
  const lu_law *law;
  lu_single_code *single;
  const lu_batch_code *batch; // NULL without vector instructions.
  int port_count;
  uint32_t buffered; // A bit for each port that the code cannot take as it lies.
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

static void prepare(job *j, const lu_law *law, lu_precision precision, const lu_operand *operands) {
  lu_isa_id isa = lu_current_isa();
  int width = precision == LU_SINGLE ? 4 : 8;
  j->law = law;
  j->single = law->code->single[isa][precision];
  j->batch = law->code->batch[isa][precision];
  j->port_count = law->input_count + law->output_count;
  j->buffered = law->code->structs;
  for (int i = 0; i < j->port_count; i++) {
    const lu_operand *operand = &operands[i];
    const lu_port *port = &law->ports[i];
    const ptrdiff_t *strides = are_packed(port, operand->strides, width) ? NULL : operand->strides;
    j->layouts[i] = (lu_layout){operand->data, operand->step, operand->rows, strides, port, width};
    bool may_be_spaced = j->batch && j->batch->spaced >> i & 1;
    bool has_good_step = may_be_spaced ? operand->step != 0 : operand->step == port->size * width;
    if (strides || operand->rows || !has_good_step) {
      j->buffered |= 1U << i;
    }
  }
}

static void run_one_by_one(const job *j, size_t begin, size_t end) {
  double buffer[LU_MAX_PORT_SCALARS];
  void *ports[LU_MAX_PORTS];
  for (size_t index = begin; index < end; index++) {
    double *space = buffer;
    for (int i = 0; i < j->port_count; i++) {
      const lu_layout *layout = &j->layouts[i];
      ports[i] = layout->strides ? (void *)space : lu_item_at(layout, index);
      if (layout->strides && i < j->law->input_count) {
        lu_pack(layout, index, space);
      }
      space += layout->port->size;
    }
    j->single(ports);
    for (int i = j->law->input_count; i < j->port_count; i++) {
      if (j->layouts[i].strides) {
        lu_unpack(&j->layouts[i], index, 1, ports[i]);
      }
    }
  }
}

// The most items whose buffers stay in the cache, in whole blocks.
static size_t chunk_size(const job *j, uint32_t buffered) {
  size_t bytes = 0;
  for (int i = 0; i < j->port_count; i++) {
    bytes += (buffered >> i & 1) * j->layouts[i].port->size * j->layouts[i].width;
  }
  size_t items = MAX_CHUNK_VECTORS * j->batch->lanes;
  while (items > (size_t)j->batch->block && items * bytes > CHUNK_BYTES) {
    items /= 2;
  }
  return items;
}

// Unless every port is buffered, the items must fill whole blocks.
static __attribute__((noinline)) void run_buffered(const job *j, uint32_t buffered, size_t begin,
                                                   size_t end) {
  alignas(64) char buffer[BUFFER_BYTES];
  const void *planes[LU_MAX_PORTS][MAX_CHUNK_VECTORS];
  lu_stream streams[LU_MAX_PORTS];
  const lu_batch_code *batch = j->batch;
  size_t chunk = chunk_size(j, buffered);
  for (size_t first = begin; first < end; first += chunk) {
    size_t count = end - first < chunk ? end - first : chunk;
    size_t blocks = (count + batch->block - 1) >> __builtin_ctz(batch->block);
    int vectors = (int)(blocks * batch->block) >> __builtin_ctz(batch->lanes);
    char *space = buffer;
    for (int i = 0; i < j->port_count; i++) {
      const lu_layout *layout = &j->layouts[i];
      if (!(buffered >> i & 1)) {
        streams[i] = (lu_stream){lu_item_at(layout, first), layout->step, false};
        continue;
      }
      if (i >= j->law->input_count) {
        streams[i] = (lu_stream){space, layout->port->size * layout->width, false};
      } else if (layout->step != 0 || first == begin) {
        lu_make_planes(layout, first, count, batch->lanes, vectors, space, planes[i]);
        streams[i] = (lu_stream){planes[i], 0, layout->step == 0};
      }
      space += chunk * layout->port->size * layout->width;
    }
    batch->run(blocks, streams);
    for (int i = j->law->input_count; i < j->port_count; i++) {
      if (buffered >> i & 1) {
        lu_unpack(&j->layouts[i], first, count, streams[i].data);
      }
    }
  }
}

static void run_direct(const job *j, size_t begin, size_t end) {
  lu_stream streams[LU_MAX_PORTS];
  for (int i = 0; i < j->port_count; i++) {
    streams[i] = (lu_stream){lu_item_at(&j->layouts[i], begin), j->layouts[i].step, false};
  }
  j->batch->run((end - begin) >> __builtin_ctz(j->batch->block), streams);
}

static void run_blocks(const job *j, size_t begin, size_t end) {
  if (j->buffered) {
    run_buffered(j, j->buffered, begin, end);
  } else {
    run_direct(j, begin, end);
  }
}

static bool is_in_place(const job *j) {
  for (int output = j->law->input_count; output < j->port_count; output++) {
    for (int input = 0; input < j->law->input_count; input++) {
      if (j->layouts[output].data == j->layouts[input].data) {
        return true;
      }
    }
  }
  return false;
}

static void run_range(void *context, size_t begin, size_t end) {
  const job *j = context;
  if (!j->batch) {
    run_one_by_one(j, begin, end);
    return;
  }
  size_t block = j->batch->block;
  size_t left = (end - begin) & (block - 1);
  size_t tail = end - left;
  if (begin < tail) {
    run_blocks(j, begin, tail);
  }
  // The last items go whichever way is quickest: in a block that repeats some before them, one by
  // one if there are no more than a block has vectors, or in a block that is padded.
  if (left > 1 && begin < tail && !j->buffered && !is_in_place(j)) {
    run_direct(j, end - block, end);
  } else if (left * j->batch->lanes <= block + j->batch->lanes) {
    run_one_by_one(j, tail, end);
  } else {
    run_buffered(j, UINT32_MAX, tail, end);
  }
}

// The items that take about ten microseconds, at six operations or thirty bytes a nanosecond.
static size_t grain_of(const job *j) {
  double bytes = 0;
  for (int i = 0; i < j->port_count; i++) {
    bytes += j->layouts[i].step ? j->layouts[i].port->size * j->layouts[i].width : 0;
  }
  double nanoseconds = j->law->code->work / (6.0 * (j->batch ? j->batch->lanes : 1)) + bytes / 30;
  return ((size_t)(1e4 / (nanoseconds + 0.1)) + 64) & ~(size_t)63;
}

void lu_apply(const lu_law *law, lu_precision precision, size_t count, const lu_operand *operands) {
  job j;
  prepare(&j, law, precision, operands);
  if (count <= SHORT_BATCH) {
    run_range(&j, 0, count);
  } else {
    lu_parallel_for(count, grain_of(&j), run_range, &j);
  }
}

void lu_apply_here(const lu_law *law, lu_precision precision, size_t count,
                   const lu_operand *operands) {
  job j;
  prepare(&j, law, precision, operands);
  run_range(&j, 0, count);
}

// An item alone takes a little longer than a vector of them.
static bool are_quicker_alone(const lu_law *law, const lu_batch_code *batch, size_t whole,
                              size_t left) {
  size_t vectors = batch->block >> __builtin_ctz(batch->lanes);
  size_t work = law->code->work + CALL_WORK;
  return left * work <= vectors * work * 3 / 4 + (whole ? JOB_WORK : PADDED_JOB_WORK);
}

void lu_apply_packed(const lu_law *law, lu_precision precision, size_t count, void **ports) {
  lu_isa_id isa = lu_current_isa();
  const lu_batch_code *batch = law->code->batch[isa][precision];
  int port_count = law->input_count + law->output_count;
  ptrdiff_t width = precision == LU_SINGLE ? 4 : 8;
  size_t left = batch ? count & (batch->block - 1) : count;
  size_t whole = count - left;
  if (count > SHORT_BATCH || law->code->structs ||
      (batch && !are_quicker_alone(law, batch, whole, left))) {
    lu_operand operands[LU_MAX_PORTS];
    for (int i = 0; i < port_count; i++) {
      operands[i] = (lu_operand){.data = ports[i], .step = law->ports[i].size * width};
    }
    lu_apply(law, precision, count, operands);
    return;
  }
  lu_stream streams[LU_MAX_PORTS];
  for (int i = 0; i < port_count; i++) {
    streams[i] = (lu_stream){ports[i], law->ports[i].size * width, false};
  }
  if (whole > 0) {
    batch->run(whole >> __builtin_ctz(batch->block), streams);
  }
  for (size_t index = whole; index < count; index++) {
    for (int i = 0; i < port_count; i++) {
      ports[i] = (char *)streams[i].data + (ptrdiff_t)index * streams[i].step;
    }
    law->code->single[isa][precision](ports);
  }
}

void lu_apply_one(const lu_law *law, lu_precision precision, void *const *ports) {
  law->code->single[lu_current_isa()][precision](ports);
}
