// Where a lattice's sites lie in its planes.
//
// Along each axis on which the program reads neighbours, the sites are framed by a halo of ghosts
// that repeat what the boundary shows. A neighbour is then a fixed distance away at every site, and
// a stage's loop runs over sites and ghosts alike, with no edges and no tail. Whoever writes a
// plane fills its halo afterwards.
#ifndef LU_RUNTIME_LAYOUT_H
#define LU_RUNTIME_LAYOUT_H

#include "runtime/plan.h"

enum {
  LU_GROUP = 64,   // A stage's loop takes steps of a number of elements that divides this.
  LU_BAND_ROWS = 4 // A loop over rows takes at most so many at a time.
};

// All in elements.
typedef struct lu_axis {
  size_t size;
  size_t halo;
  size_t stride;
} lu_axis;

// A plane is a run of slabs, each of rows. A plane's address is that of its first slab's first
// element, ghost or not. An axis of one site is left out, and a lattice with no halo is one axis.
typedef struct lu_layout {
  int rank;
  size_t sizes[LU_MAX_RANK]; // As the host gave them.
  size_t sites;
  lu_boundary boundary;

  lu_axis axes[LU_MAX_RANK]; // Across slabs, across a slab's rows, and along a row.
  int axis_of[LU_MAX_RANK];  // Which of them each of the host's axes is.
  size_t margin;             // What a stage may touch before the first slab and after the last.

  // Rows are long enough for a loop to take one by one, and have room for whole vectors of sites.
  bool has_long_rows;
  size_t row_stride; // Which is that of the slabs, if each is one row.

  size_t slab_bytes;  // In all planes together.
  size_t block_slabs; // So many stay in the first-level cache.
} lu_layout;

static inline size_t lu_round_up(size_t count, size_t unit) {
  return (count + unit - 1) / unit * unit;
}

size_t lu_element_size(const lu_plan *plan, int plane);

lu_layout lu_lay_out(const lu_plan *plan, const lu_object *lattice, const size_t *sizes, int lanes);

// With both margins.
size_t lu_plane_elements(const lu_layout *layout);

// From a site to its neighbour. Rows go across the slabs if a slab is one row, and else sheets do.
typedef struct lu_distance {
  ptrdiff_t sheets, rows, columns;
} lu_distance;

lu_distance lu_distance_to(const lu_layout *layout, const int16_t *offset);

// The distance in elements from a site to its neighbour.
ptrdiff_t lu_shift(const lu_layout *layout, const int16_t *offset);

// The element that holds a site, counted in the host's order. Cuts *count down to the sites that
// follow it without a gap.
size_t lu_find_sites(const lu_layout *layout, size_t site, size_t *count);

// Fills the ghosts within slabs `begin` to `end`.
void lu_fill_inner_halo(const lu_layout *layout, char *plane, size_t element_size, size_t begin,
                        size_t end);

// Fills the slabs of ghosts at both ends, from slabs whose own ghosts are filled.
void lu_fill_outer_halo(const lu_layout *layout, char *plane, size_t element_size);

void lu_fill_halo(const lu_layout *layout, char *plane, size_t element_size);

#endif
