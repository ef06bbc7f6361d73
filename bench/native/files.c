// The reader from C, with only the pointer and integer parameters that the harness can pass.
#include <lusine/files.h>
#include <string.h>

void read_orientations(const char *path, double *orientations) {
  lu_read_def def = lu_read_defaults(path);
  lu_recording *recording = NULL;
  if (lu_read(&def, &recording) == LU_OK) {
    memcpy(orientations, recording->orientations, recording->count * sizeof(double[4]));
  }
  lu_recording_free(recording);
}
