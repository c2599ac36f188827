#include "commands/commands.h"
#include "output/csv.h"
#include "shared/common_options.h"
#include "shared/dataset.h"
#include "shared/pictures.h"
#include "support/failure.h"
#include "table/source.h"

#include <stdlib.h>

static const option options[] = {
    {.name = "columns",
     .type = OPTION_TEXT,
     .value = "COLS",
     .help = "names, or numbers from 1, with commas between them (default: the numeric columns "
             "that are not the time axis)"},
    {0},
};

static bool run(const arguments *given) {
    const char *path = given->operands[0];
    const char *list = option_text(given, "columns");
    table read;
    selection chosen = {0};
    bool ok = read_table(given, path, NULL, &read) &&
              (select_columns(&read, list, &chosen) || fail_in(source_name(path)));
    if (ok) {
        double *values = gather(&read, &chosen);
        ok = plot_columns(option_text(given, "plot"), chosen.names, chosen.count, values,
                          read.rows) &&
             write_csv(option_text(given, "output"), chosen.names, chosen.count, values, read.rows);
        free(values);
    }
    selection_free(&chosen);
    table_free(&read);
    return ok;
}

const command table_command = {
    .name = "table",
    .summary = "print a table as mere reads it",
    .details = "Prints the numbers of DATA as plain CSV, in time order, with missing values as "
               "empty cells. This is what the other commands see.",
    .operands = {"DATA"},
    .options = {options, reading_options, csv_option, plot_option, threads_option},
    .run = run,
};
