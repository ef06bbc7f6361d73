#include "kernel/loops.h"

bool lu_is_in_place(const lu_loops *loops, const lu_stream *streams) {
  for (int output = loops->input_count; output < loops->port_count; output++) {
    for (int input = 0; input < loops->input_count; input++) {
      if (streams[output].data == streams[input].data) {
        return true;
      }
    }
  }
  return false;
}

static void advance(const lu_loops *loops, size_t vectors, lu_stream *streams) {
  for (int i = 0; i < loops->port_count; i++) {
    ptrdiff_t bytes =
        streams[i].has_planes ? (ptrdiff_t)sizeof(void *) : streams[i].step * loops->batch->lanes;
    streams[i].data = (char *)streams[i].data + (ptrdiff_t)vectors * bytes;
  }
}

void lu_run_vectors(const lu_loops *loops, size_t vectors, lu_stream *streams) {
  const lu_batch_code *batch = loops->batch;
  size_t ways = batch->ways;
  size_t blocks = vectors >> __builtin_ctzll(ways);
  size_t tail = vectors & (ways - 1);
  size_t stretch = 1;
  while (blocks > 0) {
    size_t left = loops->usual(blocks, streams);
    if (left == 0 && tail == 0) {
      return;
    }
    advance(loops, (blocks - left) * ways, streams);
    if (left == 0) {
      break;
    }

    // Where rare items are the rule, the usual loop is tried ever more seldom.
    stretch = left < blocks ? 1 : 2 * stretch;
    stretch = stretch < left ? stretch : left;
    if (stretch > 1 && batch->thorough) {
      batch->thorough(stretch, streams);
    } else {
      batch->careful(stretch * ways, streams);
    }
    advance(loops, stretch * ways, streams);
    blocks = left - stretch;
  }
  if (tail > 0) {
    batch->careful(tail, streams);
  }
}

size_t lu_run_items(const lu_loops *loops, size_t count, lu_stream *streams) {
  size_t lanes = loops->batch->lanes;
  size_t left = count & (lanes - 1);
  if (left > 0 && count > lanes && !lu_is_in_place(loops, streams)) {
    // The last vector repeats some items before it.
    lu_stream last[LU_MAX_PORTS];
    for (int i = 0; i < loops->port_count; i++) {
      ptrdiff_t step = streams[i].step;
      last[i] =
          (lu_stream){(char *)streams[i].data + (ptrdiff_t)(count - lanes) * step, step, false};
    }
    loops->batch->careful(1, last);
    left = 0;
  }
  lu_run_vectors(loops, count >> __builtin_ctzll(lanes), streams);
  return left;
}
