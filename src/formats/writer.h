// Writes rows in a layout, with the fewest digits that read back as the same numbers.
#ifndef LU_FORMATS_WRITER_H
#define LU_FORMATS_WRITER_H

#include "formats/layout.h"

#include <stdio.h>

typedef struct lu_writer lu_writer;

// The table and the layout must outlive the writer. It writes the header at once.
lu_status lu_writer_create(const lu_table *table, const lu_layout *layout, FILE *stream,
                           lu_writer **writer);

// `rows` is the table's own recording, or one with the same columns. Its text may reach the stream
// during a later call. If the stream fails, that gives LU_SYSTEM_ERROR and sets errno.
lu_status lu_write_rows(lu_writer *writer, const lu_recording *rows, lu_progress progress);

// Writes what is still held back.
lu_status lu_writer_flush(lu_writer *writer);

void lu_writer_free(lu_writer *writer);

#endif
