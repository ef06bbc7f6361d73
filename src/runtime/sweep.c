// Where slabs read their neighbours, a pass over a block needs the pass before it on the blocks at
// either side. So each thread takes a strip of blocks and does the trapezoid that needs nothing
// from outside, as a wave in which each pass trails the last by one block. The triangles left at
// the seams come second. The lattice's two ends make one more seam, where the outer halo is filled.
//
//     pass 2   . . . t t t t . . . . | . . . t t t t . . . .
//     pass 1   . . t t t t t t . . . | . . t t t t t t . . .
//     pass 0   . t t t t t t t t . . | . t t t t t t t t . .
//
// A trapezoid gives way one block more on its right, because the last block may be a thin one.
#include "runtime/sweep.h"

#include "base/pool.h"

// Operations that are worth waking another thread for.
static const double THREAD_WORK = 4e5;

// Operations in one flush, which cannot be interrupted: about a quarter of a second.
static const double FLUSH_WORK = 3e10;

// The blocks under a wave should stay in the second-level cache. Where they are too large for that,
// a short wave still gains from the third.
enum {
  WAVE_BYTES = 384 << 10,
  MIN_WAVE = 6
};

// More strips than threads even out threads that run at different speeds.
enum {
  STRIPS_PER_THREAD = 4
};

typedef struct wave {
  const lu_layout *layout;
  const lu_pass *passes;
  size_t depth;
  size_t strips;
} wave;

static size_t smaller(size_t a, size_t b) {
  return a < b ? a : b;
}

static void run_blocks(const lu_layout *layout, const lu_pass *pass, size_t begin, size_t end) {
  const lu_routine *routine = pass->routine;
  const lu_argument *outputs = pass->arguments + routine->stage->input_count;
  lu_axis slabs = layout->axes[0];
  for (size_t block = begin; block < end; block++) {
    size_t first = block * layout->block_slabs;
    size_t last = smaller(first + layout->block_slabs, slabs.size);
    routine->code(pass->arguments, first * slabs.stride, last * slabs.stride);
    for (int i = 0; slabs.stride > 1 && i < routine->stage->output_count; i++) {
      lu_fill_inner_halo(layout, outputs[i].address, routine->element_sizes[i], first, last);
    }
  }
}

static void fill_outer_halos(const lu_layout *layout, const lu_pass *pass) {
  const lu_routine *routine = pass->routine;
  const lu_argument *outputs = pass->arguments + routine->stage->input_count;
  for (int i = 0; layout->axes[0].halo > 0 && i < routine->stage->output_count; i++) {
    lu_fill_outer_halo(layout, outputs[i].address, routine->element_sizes[i]);
  }
}

// For passes whose blocks do not depend on one another.
static void run_tiles(void *context, size_t begin, size_t end) {
  const wave *w = context;
  for (size_t block = begin; block < end; block++) {
    for (size_t pass = 0; pass < w->depth; pass++) {
      run_blocks(w->layout, &w->passes[pass], block, block + 1);
    }
  }
}

static size_t strip_start(const wave *w, size_t strip) {
  return strip * w->layout->block_count / w->strips;
}

static void run_trapezoids(void *context, size_t begin, size_t end) {
  const wave *w = context;
  for (size_t strip = begin; strip < end; strip++) {
    size_t left = strip_start(w, strip);
    size_t right = strip_start(w, strip + 1);
    for (size_t front = left + 1; front < right - 2; front++) {
      for (size_t pass = 0; pass < w->depth && front >= left + 2 * pass + 1; pass++) {
        run_blocks(w->layout, &w->passes[pass], front - pass, front - pass + 1);
      }
    }
  }
}

static void run_seams(void *context, size_t begin, size_t end) {
  const wave *w = context;
  for (size_t seam = begin; seam < end; seam++) {
    size_t before = strip_start(w, seam ? seam : w->strips);
    size_t after = strip_start(w, seam);
    for (size_t pass = 0; pass < w->depth; pass++) {
      run_blocks(w->layout, &w->passes[pass], before - pass - 2, before);
      run_blocks(w->layout, &w->passes[pass], after, after + pass + 1);
      if (seam == 0) {
        fill_outer_halos(w->layout, &w->passes[pass]);
      }
    }
  }
}

static void share_tiles(wave w, double work) {
  size_t blocks = w.layout->block_count;
  if (work < 2 * THREAD_WORK) {
    run_tiles(&w, 0, blocks);
  } else {
    lu_parallel_for(blocks, (size_t)(THREAD_WORK / work * (double)blocks) + 1, run_tiles, &w);
  }
}

static void run_waves(const lu_sweep *sweep) {
  const lu_layout *layout = &sweep->layout;
  size_t count = (size_t)sweep->pass_count;
  size_t threads = smaller((size_t)lu_threads(), (size_t)(sweep->work / THREAD_WORK));
  threads = threads ? threads : 1;
  size_t depth = WAVE_BYTES / layout->block_bytes;
  depth = smaller(depth > MIN_WAVE ? depth : MIN_WAVE, count);
  // A strip must be wide enough for the seams at both its ends.
  size_t widest = layout->block_count / threads;
  depth = smaller(depth, widest ? (widest - 1) / 2 : 0);

  if (depth < 2) {
    for (size_t pass = 0; pass < count; pass++) {
      share_tiles((wave){layout, &sweep->passes[pass], 1, 0}, sweep->passes[pass].routine->work);
      fill_outer_halos(layout, &sweep->passes[pass]);
    }
    return;
  }
  // Seams are less kind to the cache, so strips are only added while they stay wide.
  size_t strips_each = threads > 1 ? smaller(widest / (16 * depth) + 1, STRIPS_PER_THREAD) : 1;
  for (size_t done = 0; done < count; done += depth) {
    wave w = {layout, &sweep->passes[done], smaller(depth, count - done), threads * strips_each};
    lu_parallel_for(w.strips, 1, run_trapezoids, &w);
    lu_parallel_for(w.strips, 1, run_seams, &w);
  }
}

void lu_flush(lu_sweep *sweep) {
  if (sweep->pass_count == 0) {
    return;
  }
  if (sweep->layout.axes[0].halo > 0) {
    run_waves(sweep);
  } else {
    share_tiles((wave){&sweep->layout, sweep->passes, (size_t)sweep->pass_count, 0}, sweep->work);
  }
  sweep->pass_count = 0;
  sweep->work = 0;
}

lu_argument *lu_queue_pass(lu_sweep *sweep, const lu_routine *routine) {
  if (sweep->pass_count == LU_MAX_PASSES || sweep->work > FLUSH_WORK) {
    lu_flush(sweep);
  }
  lu_pass *pass = &sweep->passes[sweep->pass_count++];
  pass->routine = routine;
  sweep->work += routine->work;
  return pass->arguments;
}
