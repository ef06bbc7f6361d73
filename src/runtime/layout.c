#include "runtime/layout.h"

#include "runtime/stages.h"

#include <stdlib.h>
#include <string.h>

enum {
  SLAB,
  ROW,
  COLUMN
};

// Half of a first-level cache, and enough sites to repay a call.
enum {
  BLOCK_BYTES = 16384,
  MIN_BLOCK_ELEMENTS = 256
};

static size_t round_up(size_t count, size_t unit) {
  return (count + unit - 1) / unit * unit;
}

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
  enum {
    LINE = 16
  };
  size_t extent = (inner.size + 2 * inner.halo) * inner.stride;
  if (extent >= (size_t)32 * LU_GROUP) {
    return round_up(extent, LU_GROUP);
  }
  return extent >= (size_t)8 * LINE ? round_up(extent, LINE) : extent;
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
  layout->axes[ROW].stride = stride_over(layout->axes[COLUMN]);
  layout->axes[SLAB].stride = stride_over(layout->axes[ROW]);
}

static void choose_blocks(lu_layout *layout, const lu_plan *plan, const lu_object *lattice) {
  size_t site_bytes = 0;
  for (int i = 0; i < plan->plane_count; i++) {
    site_bytes += plan->planes[i].lattice == lattice->lattice ? lu_element_size(plan, i) : 0;
  }
  lu_axis slabs = layout->axes[SLAB];
  size_t unit = 1;
  while (unit * slabs.stride % LU_GROUP != 0) {
    unit *= 2;
  }
  size_t elements = BLOCK_BYTES / (site_bytes ? site_bytes : 1);
  size_t count = (elements > MIN_BLOCK_ELEMENTS ? elements : MIN_BLOCK_ELEMENTS) / slabs.stride;
  // A block is as deep as the halo, so that a site reads only from the blocks beside its own.
  count = count > slabs.halo ? count : slabs.halo;
  layout->block_slabs = round_up(count ? count : 1, unit);
  layout->block_count = (slabs.size + layout->block_slabs - 1) / layout->block_slabs;
  layout->block_bytes = layout->block_slabs * slabs.stride * site_bytes;
}

lu_layout lu_lay_out(const lu_plan *plan, const lu_object *lattice, const size_t *sizes) {
  lu_layout layout = {.rank = lattice->rank, .sites = 1, .boundary = lattice->boundary};
  for (int i = 0; i < layout.rank; i++) {
    layout.sizes[i] = sizes[i];
    layout.sites *= sizes[i];
  }
  choose_axes(&layout, plan, lattice);
  size_t reach = 0;
  for (int i = 0; i < LU_MAX_RANK; i++) {
    reach += layout.axes[i].halo * layout.axes[i].stride;
  }
  layout.margin = round_up(reach, LU_GROUP) + LU_GROUP;
  choose_blocks(&layout, plan, lattice);
  return layout;
}

size_t lu_plane_elements(const lu_layout *layout) {
  return layout->axes[SLAB].size * layout->axes[SLAB].stride + 2 * layout->margin;
}

ptrdiff_t lu_shift(const lu_layout *layout, const int16_t *offset) {
  ptrdiff_t shift = 0;
  for (int i = 0; i < layout->rank; i++) {
    shift += shorten(offset[i], layout->sizes[i], layout->boundary) *
             (ptrdiff_t)layout->axes[layout->axis_of[i]].stride;
  }
  return shift;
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

// Fills the ghosts on both sides of the axis's items, which begin at `first`.
static inline void fill_ends(lu_axis axis, lu_boundary boundary, char *first, size_t item_size) {
  char *last = first + (axis.size - 1) * item_size;
  for (size_t i = 0; i < axis.halo; i++) {
    size_t inwards = i * item_size;
    memcpy(first - inwards - item_size, boundary == LU_WALL ? first : last - inwards, item_size);
    memcpy(last + inwards + item_size, boundary == LU_WALL ? last : first + inwards, item_size);
  }
}

// The constant sizes let each copy be one move.
static inline void fill_element_ends(lu_axis axis, lu_boundary boundary, char *first, size_t size) {
  if (size == sizeof(float)) {
    fill_ends(axis, boundary, first, sizeof(float));
  } else {
    fill_ends(axis, boundary, first, sizeof(double));
  }
}

void lu_fill_inner_halo(const lu_layout *layout, char *plane, size_t element_size, size_t begin,
                        size_t end) {
  lu_axis rows = layout->axes[ROW];
  lu_axis columns = layout->axes[COLUMN];
  if (rows.halo == 0 && columns.halo == 0) {
    return;
  }
  size_t row_size = rows.stride * element_size;
  for (size_t slab = begin; slab < end; slab++) {
    char *first_row =
        plane + slab * layout->axes[SLAB].stride * element_size + rows.halo * row_size;
    for (size_t row = 0; row < rows.size; row++) {
      char *first = first_row + row * row_size + columns.halo * element_size;
      fill_element_ends(columns, layout->boundary, first, element_size);
    }
    fill_ends(rows, layout->boundary, first_row, row_size);
  }
}

void lu_fill_outer_halo(const lu_layout *layout, char *plane, size_t element_size) {
  lu_axis slabs = layout->axes[SLAB];
  if (slabs.stride == 1) {
    fill_element_ends(slabs, layout->boundary, plane, element_size);
  } else {
    fill_ends(slabs, layout->boundary, plane, slabs.stride * element_size);
  }
}

void lu_fill_halo(const lu_layout *layout, char *plane, size_t element_size) {
  lu_fill_inner_halo(layout, plane, element_size, 0, layout->axes[SLAB].size);
  lu_fill_outer_halo(layout, plane, element_size);
}
