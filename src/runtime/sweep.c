// Where slabs read their neighbours, a pass needs the pass before it a halo further on both sides.
// So each thread takes a strip of slabs and does the trapezoid that needs nothing from outside, as
// a wave in which each pass trails the last by a halo, and so finds most of its block still in the
// first-level cache. The triangles left at the seams come second. The lattice's two ends make one
// more seam, where the outer halo is filled.
//
//     pass 2   . . a a b b b b c c . . | . . a a b b b b c c . .
//     pass 1   . a a a a b b b b c c . | . a a a a b b b b c c .
//     pass 0   a a a a a a b b b b c c | a a a a a a b b b b c c
#include "runtime/sweep.h"

#include "base/pool.h"

#include <math.h>

// Operations that are worth waking another thread for.
static const double THREAD_WORK = 4e5;

// Operations in one flush, which cannot be interrupted: about a quarter of a second.
static const double FLUSH_WORK = 3e10;

// Operations after which a small lattice loses nothing by starting another pass.
static const double PASS_WORK = 1e8;

// The slabs under a wave should stay in the second-level cache. Where they are too large for that,
// a short wave still gains from the third.
enum {
  WAVE_BYTES = 384 << 10,
  MIN_WAVE = 10
};

// A processor fetches ahead along one stream in each page of memory, so rows that share a page must
// be taken in order. That matters for lattices that may not fit the third-level cache.
enum {
  PAGE_BYTES = 4096,
  CACHED_BYTES = 4 << 20
};

// More strips than threads even out threads that run at different speeds.
enum {
  STRIPS_PER_THREAD = 4
};

typedef struct wave {
  const lu_layout *layout;
  lu_pass *passes;
  size_t depth;
  size_t strips;
  // In slabs. Work is cut at multiples of the unit, which the other two are.
  size_t unit;
  size_t block;
  size_t lag;
} wave;

static size_t smaller(size_t a, size_t b) {
  return a < b ? a : b;
}

static size_t larger(size_t a, size_t b) {
  return a > b ? a : b;
}

static void run_rows(const lu_layout *layout, const lu_pass *pass, size_t begin, size_t end) {
  size_t slab_stride = layout->axes[0].stride;
  lu_axis rows = layout->axes[1];
  size_t indent = rows.halo * rows.stride + layout->axes[2].halo;
  if (rows.size == 1) {
    pass->code(pass->arguments, begin * slab_stride + indent, end * slab_stride);
    return;
  }
  for (size_t slab = begin; slab < end; slab++) {
    size_t first = slab * slab_stride + indent;
    pass->code(pass->arguments, first, first + rows.size * rows.stride);
  }
}

static void run_slabs(const lu_layout *layout, const lu_pass *pass, size_t begin, size_t end) {
  if (begin >= end) {
    return;
  }
  const lu_routine *routine = pass->routine;
  const lu_argument *outputs = pass->arguments + routine->stage->input_count;
  size_t stride = layout->axes[0].stride;
  if (routine->goes_by_rows) {
    run_rows(layout, pass, begin, end);
  } else {
    pass->code(pass->arguments, begin * stride, end * stride);
  }
  for (int i = 0; stride > 1 && i < routine->stage->output_count; i++) {
    lu_fill_inner_halo(layout, outputs[i].address, routine->element_sizes[i], begin, end);
  }
}

static void fill_outer_halos(const lu_layout *layout, const lu_pass *pass) {
  const lu_routine *routine = pass->routine;
  const lu_argument *outputs = pass->arguments + routine->stage->input_count;
  for (int i = 0; layout->axes[0].halo > 0 && i < routine->stage->output_count; i++) {
    lu_fill_outer_halo(layout, outputs[i].address, routine->element_sizes[i]);
  }
}

// The passes up to the first that comes a second time are those that fetch their planes.
static void fetch_in_order(const wave *w) {
  const lu_layout *layout = w->layout;
  if (layout->axes[0].size * layout->slab_bytes <= CACHED_BYTES ||
      layout->row_stride * sizeof(float) >= PAGE_BYTES) {
    return;
  }
  for (size_t i = 0; i < w->depth && (i == 0 || w->passes[i].routine != w->passes->routine); i++) {
    w->passes[i].code = w->passes[i].routine->code.in_order;
  }
}

// For passes whose blocks do not depend on one another.
static void run_tiles(void *context, size_t begin, size_t end) {
  const wave *w = context;
  for (size_t first = begin; first < end; first += w->block) {
    for (size_t pass = 0; pass < w->depth; pass++) {
      run_slabs(w->layout, &w->passes[pass], first, smaller(first + w->block, end));
    }
  }
}

static size_t strip_start(const wave *w, size_t strip) {
  return strip * (w->layout->axes[0].size / w->unit) / w->strips * w->unit;
}

static void run_trapezoids(void *context, size_t begin, size_t end) {
  const wave *w = context;
  for (size_t strip = begin; strip < end; strip++) {
    size_t left = strip_start(w, strip);
    size_t right = strip_start(w, strip + 1);
    for (size_t rear = left; rear < right; rear += w->block) {
      size_t front = smaller(rear + w->block, right);
      for (size_t pass = 0, lag = 0; pass < w->depth && left + 2 * lag < front;
           pass++, lag += w->lag) {
        run_slabs(w->layout, &w->passes[pass], larger(rear, left + 2 * lag) - lag, front - lag);
      }
    }
  }
}

static void run_seams(void *context, size_t begin, size_t end) {
  const wave *w = context;
  for (size_t seam = begin; seam < end; seam++) {
    size_t before = strip_start(w, seam ? seam : w->strips);
    size_t after = strip_start(w, seam);
    size_t edge = seam ? before : w->layout->axes[0].size;
    for (size_t pass = 0; pass < w->depth; pass++) {
      run_slabs(w->layout, &w->passes[pass], before - pass * w->lag, edge);
      run_slabs(w->layout, &w->passes[pass], after, after + pass * w->lag);
      if (seam == 0) {
        fill_outer_halos(w->layout, &w->passes[pass]);
      }
    }
  }
}

static void share_tiles(wave *w, double work) {
  size_t slabs = w->layout->axes[0].size;
  fetch_in_order(w);
  if (work < 2 * THREAD_WORK) {
    run_tiles(w, 0, slabs);
  } else {
    size_t grain = (size_t)(THREAD_WORK / work * (double)slabs) + 1;
    lu_parallel_for(slabs, lu_round_up(grain, w->block), run_tiles, w);
  }
}

static void run_one_by_one(wave all) {
  wave w = all;
  w.depth = 1;
  for (; w.passes < all.passes + all.depth; w.passes++) {
    if (w.passes->work < THREAD_WORK) {
      run_slabs(w.layout, w.passes, 0, w.layout->axes[0].size);
    } else {
      share_tiles(&w, w.passes->work);
    }
    fill_outer_halos(w.layout, w.passes);
  }
}

static size_t widest_strip(const wave *all, size_t threads) {
  return all->layout->axes[0].size / all->unit / threads * all->unit;
}

// A strip must be wide enough for the seams at both its ends.
static size_t deepest_wave(const wave *all, size_t threads) {
  size_t cached = WAVE_BYTES / all->layout->slab_bytes;
  size_t depth = larger(cached > all->block ? (cached - all->block) / all->lag : 0, MIN_WAVE);
  return smaller(smaller(depth, all->depth), widest_strip(all, threads) / (2 * all->lag));
}

// Threads meet twice in each wave, and more of them make for shorter waves.
static size_t threads_for_waves(const wave *all, double work) {
  double worth_each_pass = work / (double)all->depth / (2 * THREAD_WORK);
  size_t threads = larger(smaller((size_t)lu_threads(), (size_t)(work / (2 * THREAD_WORK))), 1);
  while (threads > 1 &&
         worth_each_pass * (double)larger(deepest_wave(all, threads), 1) < (double)threads) {
    threads--;
  }
  return threads;
}

static void run_waves(wave all, double work) {
  size_t threads = threads_for_waves(&all, work);
  size_t depth = deepest_wave(&all, threads);
  if (depth < 2) {
    run_one_by_one(all);
    return;
  }
  // Seams are less kind to the cache, so strips are only added while they stay wide.
  size_t strips_each =
      smaller(widest_strip(&all, threads) / (16 * depth * all.lag) + 1, STRIPS_PER_THREAD);
  wave w = all;
  w.strips = threads > 1 ? threads * strips_each : 1;
  for (size_t waves = (all.depth + depth - 1) / depth; waves > 0; waves--, w.passes += w.depth) {
    w.depth = (size_t)(all.passes + all.depth - w.passes) / waves;
    fetch_in_order(&w);
    lu_parallel_for(w.strips, 1, run_trapezoids, &w);
    lu_parallel_for(w.strips, 1, run_seams, &w);
  }
}

void lu_flush(lu_sweep *sweep) {
  if (sweep->pass_count == 0) {
    return;
  }
  const lu_layout *layout = sweep->layout;
  wave all = {layout, sweep->passes, (size_t)sweep->pass_count, .unit = 1};
  for (size_t pass = 0; pass < all.depth; pass++) {
    all.unit = larger(all.unit, all.passes[pass].routine->unit);
  }
  all.block = lu_round_up(layout->block_slabs, all.unit);
  all.lag = lu_round_up(layout->axes[0].halo, all.unit);
  if (all.lag == 0) {
    share_tiles(&all, sweep->work);
  } else if (layout->axes[0].size < 2 * all.block) {
    run_one_by_one(all);
  } else {
    run_waves(all, sweep->work);
  }
  sweep->pass_count = 0;
  sweep->argument_count = 0;
  sweep->list_count = 0;
  sweep->work = 0;
}

size_t lu_most_turns(const lu_routine *routine, uint64_t left) {
  double turns = fmin(fmax(LU_MAX_PASSES, PASS_WORK / routine->work), FLUSH_WORK / routine->work);
  return (double)left <= turns ? (size_t)left : larger((size_t)turns, 1);
}

static bool has_room(const lu_sweep *sweep, int passes) {
  return sweep->pass_count + passes <= LU_MAX_PASSES && sweep->work <= FLUSH_WORK;
}

static void add_pass(lu_sweep *sweep, lu_pass pass) {
  sweep->passes[sweep->pass_count++] = pass;
  sweep->work += pass.work;
}

lu_argument *lu_queue_pass(lu_sweep *sweep, const lu_routine *routine, size_t turns) {
  size_t lists = routine->stage->reads_counters ? turns : 1;
  if (!has_room(sweep, 1) || sweep->list_count + lists > LU_MAX_PASSES) {
    lu_flush(sweep);
  }
  lu_argument *arguments = sweep->arguments + sweep->argument_count;
  sweep->argument_count += lists * lu_argument_count(routine->stage);
  sweep->list_count += lists;
  lu_argument *settings = arguments + routine->stage->input_count + routine->stage->output_count;
  settings[LU_SETTING_TURNS].count = turns;
  settings[LU_SETTING_STRIDE].count = sweep->layout->row_stride;
  settings[LU_SETTING_COLUMNS].count = sweep->layout->axes[2].size;
  add_pass(sweep,
           (lu_pass){routine, routine->code.usual, arguments, routine->work * (double)turns});
  return arguments;
}

size_t lu_repeat_passes(lu_sweep *sweep, int count, uint64_t times) {
  size_t done = 0;
  // A flush may have taken the first of them.
  for (; sweep->pass_count >= count && done < times && has_room(sweep, count); done++) {
    for (int i = 0; i < count; i++) {
      add_pass(sweep, sweep->passes[sweep->pass_count - count]);
    }
  }
  return done;
}
