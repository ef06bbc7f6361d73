// A long row goes to the law as it lies. Short rows would leave its vectors empty, so their items
// are gathered into chunks first.
#include "rotation/grid.h"

#include "base/pool.h"

#include <string.h>

enum {
  LONG_ROW = 48,
  CHUNK = 128,
  GRAIN = 4096, // Items worth another thread's while.
};

typedef struct job {
  const lu_law *law;
  lu_precision precision;
  const lu_grid *grid;
} job;

size_t lu_grid_size(const lu_grid *grid) {
  size_t size = 1;
  for (int axis = 0; axis < grid->rank; axis++) {
    size *= grid->shape[axis];
  }
  return size;
}

// Whether stepping along `axis` is the same as going on past the end of `inner`.
static bool continues(const lu_grid *grid, int port, int inner, int axis) {
  return grid->steps[port][axis] == grid->steps[port][inner] * (ptrdiff_t)grid->shape[inner];
}

static bool is_one_row(const lu_grid *grid, int port) {
  bool is_row = true;
  for (int axis = 1; axis < grid->rank; axis++) {
    is_row &= continues(grid, port, axis - 1, axis);
  }
  return is_row;
}

static void merge_axes(lu_grid *grid, int port_count) {
  int kept = 0;
  for (int axis = 0; axis < grid->rank; axis++) {
    bool merges = kept > 0;
    for (int port = 0; merges && port < port_count; port++) {
      merges = continues(grid, port, kept - 1, axis);
    }
    if (merges) {
      grid->shape[kept - 1] *= grid->shape[axis];
    } else if (grid->shape[axis] != 1) {
      for (int port = 0; port < port_count; port++) {
        grid->steps[port][kept] = grid->steps[port][axis];
      }
      grid->shape[kept++] = grid->shape[axis];
    }
  }
  grid->rank = kept;
}

// The row of a port from a place in the grid onwards.
static lu_operand row_at(const lu_grid *grid, int port, const size_t *place) {
  char *data = grid->operands[port].data;
  for (int axis = 0; axis < grid->rank; axis++) {
    data += (ptrdiff_t)place[axis] * grid->steps[port][axis];
  }
  return (lu_operand){.data = data, .step = grid->steps[port][0]};
}

static inline __attribute__((always_inline)) void
copy_items(const lu_grid *grid, int port, const size_t *start, size_t count, char *to, int bytes) {
  const ptrdiff_t *steps = grid->steps[port];
  const char *from = row_at(grid, port, start).data;
  size_t place[LU_MAX_AXES];
  memcpy(place, start, sizeof place);
  size_t left_in_row = grid->shape[0] - place[0];
  for (;;) {
    memcpy(to, from, bytes);
    to += bytes;
    if (--count == 0) {
      return;
    }
    if (--left_in_row > 0) {
      from += steps[0];
      continue;
    }

    left_in_row = grid->shape[0];
    from -= (ptrdiff_t)(grid->shape[0] - 1) * steps[0];
    int axis = 1;
    for (; ++place[axis] == grid->shape[axis]; axis++) {
      place[axis] = 0;
      from -= (ptrdiff_t)(grid->shape[axis] - 1) * steps[axis];
    }
    from += steps[axis];
  }
}

// The sizes of vectors and quaternions get loops of their own, with no call in them.
static void gather(const lu_grid *grid, int port, const size_t *start, size_t count,
                   lu_operand to) {
  if (to.step == 12) {
    copy_items(grid, port, start, count, to.data, 12);
  } else if (to.step == 16) {
    copy_items(grid, port, start, count, to.data, 16);
  } else if (to.step == 24) {
    copy_items(grid, port, start, count, to.data, 24);
  } else if (to.step == 32) {
    copy_items(grid, port, start, count, to.data, 32);
  } else {
    copy_items(grid, port, start, count, to.data, (int)to.step);
  }
}

static void run_range(void *context, size_t begin, size_t end) {
  const job *j = context;
  const lu_grid *grid = j->grid;
  bool by_rows = grid->shape[0] >= LONG_ROW;
  _Alignas(64) double buffer[CHUNK * LU_MAX_INPUT_SCALARS];
  while (begin < end) {
    size_t place[LU_MAX_AXES] = {0};
    for (size_t axis = 0, rest = begin; axis < (size_t)grid->rank; axis++) {
      place[axis] = rest % grid->shape[axis];
      rest /= grid->shape[axis];
    }
    size_t count = by_rows ? grid->shape[0] - place[0] : CHUNK;
    count = count < end - begin ? count : end - begin;

    lu_operand operands[LU_MAX_INPUTS + 1];
    double *space = buffer;
    for (int port = 0; port <= j->law->input_count; port++) {
      if (by_rows || is_one_row(grid, port)) {
        operands[port] = row_at(grid, port, place);
      } else {
        operands[port] = lu_packed(j->precision, space, j->law->ports[port].size);
        gather(grid, port, place, count, operands[port]);
        space += CHUNK * j->law->ports[port].size;
      }
    }
    lu_apply_here(j->law, j->precision, count, operands);
    begin += count;
  }
}

void lu_apply_over_grid(const lu_law *law, lu_precision precision, lu_grid *grid) {
  size_t size = lu_grid_size(grid);
  merge_axes(grid, law->input_count + 1);
  if (grid->rank > 1) {
    lu_parallel_for(size, GRAIN, run_range, &(job){law, precision, grid});
    return;
  }
  for (int port = 0; port <= law->input_count; port++) {
    grid->operands[port].step = grid->rank > 0 ? grid->steps[port][0] : 0;
  }
  lu_apply(law, precision, size, grid->operands);
}
