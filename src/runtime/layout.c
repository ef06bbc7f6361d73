#include "runtime/layout.h"

#include <stdlib.h>
#include <string.h>

enum {
  SLAB,
  ROW,
  COLUMN
};

// A block stays in half of a first-level cache, and has enough sites to repay a call.
enum {
  BLOCK_BYTES = 16384,
  MIN_BLOCK_ELEMENTS = 256
};

// A row of so many vectors repays a loop of its own. Sheets of more sites come from beyond the
// second-level cache, and one long loop is then fetched ahead better than many short ones.
enum {
  LONG_ROW_VECTORS = 3,
  MAX_ROW_SHEET = 4096
};

// In elements.
enum {
  LINE = 16,
  ALIASING_STRIDE = 256
};

size_t lu_element_size(const lu_plan *plan, int plane) {
  return plan->planes[plane].type == LU_FLOAT && plan->precision == LU_DOUBLE ? 8 : 4;
}

// The shortest offset that reaches the same sites.
static ptrdiff_t shorten(ptrdiff_t offset, size_t size, lu_boundary boundary) {
  ptrdiff_t sites = (ptrdiff_t)size;
  if (boundary == LU_WALL) {
    ptrdiff_t reach = labs(offset) < sites ? labs(offset) : sites - 1;
    return offset < 0 ? -reach : reach;
  }
  ptrdiff_t forwards = (offset % sites + sites) % sites;
  return forwards > sites / 2 ? forwards - sites : forwards;
}

static size_t halo_along(const lu_plan *plan, const lu_object *lattice, int axis, size_t size) {
  size_t halo = 0;
  for (int i = 0; i < plan->stage_count; i++) {
    const lu_stage *stage = &plan->stages[i];
    for (int k = 0; k < stage->input_count && stage->lattice == lattice->lattice; k++) {
      size_t reach = (size_t)labs(shorten(stage->inputs[k].offset[axis], size, lattice->boundary));
      halo = reach > halo ? reach : halo;
    }
  }
  return halo;
}

// Long rows begin on a cache line, so that the rows beside a site load as fast as its own.
static size_t stride_over(lu_axis inner) {
  size_t extent = (inner.size + 2 * inner.halo) * inner.stride;
  if (extent >= (size_t)32 * LU_GROUP) {
    return lu_round_up(extent, LU_GROUP);
  }
  return extent >= (size_t)8 * LINE ? lu_round_up(extent, LINE) : extent;
}

static void choose_strides(lu_layout *layout, size_t lanes) {
  lu_axis columns = layout->axes[COLUMN];
  size_t stride = stride_over(columns);
  size_t rows = layout->axes[ROW].size;
  layout->has_long_rows = columns.size >= LONG_ROW_VECTORS * lanes &&
                          (rows == 1 || rows * columns.size <= MAX_ROW_SHEET);
  if (layout->has_long_rows) {
    size_t reached = columns.halo + lu_round_up(columns.size, lanes);
    stride = lu_round_up(stride > reached ? stride : reached, lanes);
    // Rows a multiple of this apart would compete for the same few cache sets.
    stride += stride % ALIASING_STRIDE == 0 ? LINE : 0;
  }
  layout->axes[ROW].stride = stride;
  layout->axes[SLAB].stride = stride_over(layout->axes[ROW]);
  layout->row_stride = layout->axes[layout->axes[ROW].size == 1 ? SLAB : ROW].stride;
}

static void choose_axes(lu_layout *layout, const lu_plan *plan, const lu_object *lattice) {
  lu_axis kept[LU_MAX_RANK];
  int count = 0;
  for (int i = 0; i < layout->rank; i++) {
    size_t size = layout->sizes[i];
    size_t halo = halo_along(plan, lattice, i, size);
    if (halo == 0 && count > 0 && kept[count - 1].halo == 0) {
      kept[count - 1].size *= size;
    } else if (size > 1) {
      kept[count++] = (lu_axis){size, halo, 1};
      layout->axis_of[i] = count - 1;
    }
  }
  for (int i = 0; i < LU_MAX_RANK; i++) {
    layout->axes[i] = i < count ? kept[i] : (lu_axis){1, 0, 1};
  }
  if (count == 2) { // Each slab is one row.
    layout->axes[COLUMN] = kept[ROW];
    layout->axes[ROW] = (lu_axis){1, 0, 1};
    for (int i = 0; i < layout->rank; i++) {
      layout->axis_of[i] = layout->axis_of[i] == ROW ? COLUMN : layout->axis_of[i];
    }
  }
}

static void choose_blocks(lu_layout *layout, const lu_plan *plan, const lu_object *lattice) {
  size_t site_bytes = 0;
  for (int i = 0; i < plan->plane_count; i++) {
    site_bytes += plan->planes[i].lattice == lattice->lattice ? lu_element_size(plan, i) : 0;
  }
  size_t stride = layout->axes[SLAB].stride;
  size_t elements = BLOCK_BYTES / (site_bytes ? site_bytes : 1);
  size_t count = (elements > MIN_BLOCK_ELEMENTS ? elements : MIN_BLOCK_ELEMENTS) / stride;
  bool goes_by_bands = layout->has_long_rows && layout->axes[ROW].size == 1;
  layout->block_slabs = lu_round_up(count ? count : 1, goes_by_bands ? LU_BAND_ROWS : 1);
  layout->slab_bytes = stride * site_bytes;
}

lu_layout lu_lay_out(const lu_plan *plan, const lu_object *lattice, const size_t *sizes,
                     int lanes) {
  lu_layout layout = {.rank = lattice->rank, .sites = 1, .boundary = lattice->boundary};
  for (int i = 0; i < layout.rank; i++) {
    layout.sizes[i] = sizes[i];
    layout.sites *= sizes[i];
  }
  choose_axes(&layout, plan, lattice);
  choose_strides(&layout, (size_t)lanes);
  size_t reach = 0;
  for (int i = 0; i < LU_MAX_RANK; i++) {
    reach += layout.axes[i].halo * layout.axes[i].stride;
  }
  layout.margin = lu_round_up(reach, LU_GROUP) + LU_GROUP;
  choose_blocks(&layout, plan, lattice);
  return layout;
}

size_t lu_plane_elements(const lu_layout *layout) {
  return layout->axes[SLAB].size * layout->axes[SLAB].stride + 2 * layout->margin;
}

lu_distance lu_distance_to(const lu_layout *layout, const int16_t *offset) {
  ptrdiff_t along[LU_MAX_RANK] = {0};
  for (int i = 0; i < layout->rank; i++) {
    along[layout->axis_of[i]] += shorten(offset[i], layout->sizes[i], layout->boundary);
  }
  return layout->axes[ROW].size == 1 ? (lu_distance){0, along[SLAB], along[COLUMN]}
                                     : (lu_distance){along[SLAB], along[ROW], along[COLUMN]};
}

ptrdiff_t lu_shift(const lu_layout *layout, const int16_t *offset) {
  lu_distance distance = lu_distance_to(layout, offset);
  return distance.sheets * (ptrdiff_t)layout->axes[SLAB].stride +
         distance.rows * (ptrdiff_t)layout->row_stride + distance.columns;
}

size_t lu_find_sites(const lu_layout *layout, size_t site, size_t *count) {
  lu_axis rows = layout->axes[ROW];
  lu_axis columns = layout->axes[COLUMN];
  if (columns.size == 1) {
    return site;
  }
  size_t row = site / columns.size;
  size_t column = site % columns.size;
  *count = *count < columns.size - column ? *count : columns.size - column;
  return row / rows.size * layout->axes[SLAB].stride + (row % rows.size + rows.halo) * rows.stride +
         columns.halo + column;
}

// Lines of items along one axis, each with ghosts at both ends.
typedef struct lines {
  char *first; // The first line's first item that is no ghost.
  size_t count;
  size_t spacing; // In bytes.
} lines;

static inline __attribute__((always_inline)) void fill_ends(lu_axis axis, lu_boundary boundary,
                                                            lines all, size_t item_size) {
  size_t last = (axis.size - 1) * item_size;
  for (size_t inwards = 0; inwards < axis.halo * item_size; inwards += item_size) {
    size_t before = boundary == LU_WALL ? 0 : last - inwards;
    size_t after = boundary == LU_WALL ? last : inwards;
    char *line = all.first;
    for (size_t i = 0; i < all.count; i++, line += all.spacing) {
      memcpy(line - inwards - item_size, line + before, item_size);
      memcpy(line + last + inwards + item_size, line + after, item_size);
    }
  }
}

// A constant size lets each copy be one move.
static inline __attribute__((always_inline)) void fill_axis(const lu_layout *layout, int axis,
                                                            lines all, size_t element_size) {
  size_t item_size = layout->axes[axis].stride * element_size;
  if (item_size == sizeof(float)) {
    fill_ends(layout->axes[axis], layout->boundary, all, sizeof(float));
  } else if (item_size == sizeof(double)) {
    fill_ends(layout->axes[axis], layout->boundary, all, sizeof(double));
  } else {
    fill_ends(layout->axes[axis], layout->boundary, all, item_size);
  }
}

void lu_fill_inner_halo(const lu_layout *layout, char *plane, size_t element_size, size_t begin,
                        size_t end) {
  lu_axis rows = layout->axes[ROW];
  size_t slab_size = layout->axes[SLAB].stride * element_size;
  size_t row_size = rows.stride * element_size;
  size_t indent = layout->axes[COLUMN].halo * element_size;
  char *first_row = plane + begin * slab_size + rows.halo * row_size;
  if (rows.size == 1) {
    fill_axis(layout, COLUMN, (lines){first_row + indent, end - begin, slab_size}, element_size);
    return;
  }
  for (size_t slab = begin; slab < end; slab++, first_row += slab_size) {
    fill_axis(layout, COLUMN, (lines){first_row + indent, rows.size, row_size}, element_size);
    fill_axis(layout, ROW, (lines){first_row, 1, 0}, element_size);
  }
}

void lu_fill_outer_halo(const lu_layout *layout, char *plane, size_t element_size) {
  fill_axis(layout, SLAB, (lines){plane, 1, 0}, element_size);
}

void lu_fill_halo(const lu_layout *layout, char *plane, size_t element_size) {
  lu_fill_inner_halo(layout, plane, element_size, 0, layout->axes[SLAB].size);
  lu_fill_outer_halo(layout, plane, element_size);
}
