// Turns the matrices or Euler angles that were read into quaternions.
#include "formats/reader.h"

#include <lusine/laws.h>
#include <lusine/rotation.h>

enum {
  MATRICES_AT_A_TIME = 256
};

// Any matrix has a nearest rotation, but one that is far from it was never meant as a rotation.
static void check_matrices(lu_reader *reader, size_t first, size_t count) {
  double rebuilt[MATRICES_AT_A_TIME][9];
  lu_to_matrix(count, lu_row_of(reader, LU_ROLE_QUATERNION, first), *rebuilt);
  for (size_t row = first; row < first + count; row++) {
    for (size_t i = 0; i < 9; i++) {
      double error = lu_row_of(reader, LU_ROLE_MATRIX, row)[i] - rebuilt[row - first][i];
      if (!(fabs(error) < 0.05) && !lu_is_lost(reader, LU_ROLE_MATRIX, row)) {
        lu_reject(reader, reader->line_numbers[row], "its matrix is not a rotation%s",
                  reader->maker == LU_MAKER_KITTI
                      ? ": if these 12 columns are not KITTI poses, name them with --columns"
                      : "");
      }
    }
  }
}

void lu_make_quaternions(lu_reader *reader) {
  const double *matrices = reader->values[LU_ROLE_MATRIX];
  const double *angles = reader->values[LU_ROLE_EULER];
  if (!matrices && !angles) {
    return;
  }
  double *quaternions = lu_resize(reader, NULL, reader->count, sizeof(double[4]));
  reader->values[LU_ROLE_QUATERNION] = quaternions;
  reader->widths[LU_ROLE_QUATERNION] = 4;
  if (angles) {
    lu_insist(reader, lu_from_euler(reader->def->euler, false, reader->count, angles, quaternions));
  } else {
    lu_from_matrix(reader->count, matrices, quaternions);
    for (size_t row = 0; row < reader->count; row += MATRICES_AT_A_TIME) {
      size_t left = reader->count - row;
      check_matrices(reader, row, left < MATRICES_AT_A_TIME ? left : MATRICES_AT_A_TIME);
    }
  }
  lu_forget_role(reader, LU_ROLE_MATRIX);
  lu_forget_role(reader, LU_ROLE_EULER);
}
