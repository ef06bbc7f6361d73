// lusine convert
#include "cli/tables.h"

static const char about[] = "Usage: lusine convert FILE [OPTION...]\n"
                            "\n"
                            "Writes the same rows, cleaned, in the same layout or another.\n";

static const char examples[] = "  lusine convert groundtruth.csv --to tum -o groundtruth.txt\n"
                               "  lusine convert poses.txt --times times.txt --to euroc\n"
                               "  lusine convert attitude.csv --to-euler ZYX --continuous\n";

void run_convert(int argc, char **argv) {
  options o = parse_options(argc, argv, FOR_WRITING, about, examples);
  lu_layout_def layout = read_layout_options(&o, false);
  lu_table *table = read_table(o.read, LU_NEED_EITHER);
  write_table(&o, table, &layout, &table->recording);
  lu_recording_free(&table->recording);
}
