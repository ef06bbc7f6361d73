// Moving items between the caller's layout and those that the generated code takes.
#ifndef LU_KERNEL_LAYOUT_H
#define LU_KERNEL_LAYOUT_H

#include "kernel/kernel.h"

// An operand together with its shape.
typedef struct lu_layout {
  char *data;
  ptrdiff_t step;
  const uint32_t *rows;
  const ptrdiff_t *strides; // NULL if each item is packed.
  const lu_port *port;
  int width; // The bytes in a scalar.
} lu_layout;

static inline char *lu_item_at(const lu_layout *layout, size_t index) {
  return layout->data + (ptrdiff_t)(layout->rows ? layout->rows[index] : index) * layout->step;
}

// Copies one item into packed memory.
void lu_pack(const lu_layout *from, size_t index, void *packed);

// Copies `count` packed items to their places, from `first` on.
void lu_unpack(const lu_layout *to, size_t first, size_t count, const void *packed);

// Makes `vectors` vectors of planes in `space` from the `count` items that begin at `first`. Spare
// lanes repeat the last item, so that they take no branch that it does not.
void lu_make_planes(const lu_layout *from, size_t first, size_t count, int lanes, int vectors,
                    void *space, const void **planes);

#endif
