#include "commands/commands.h"
#include "output/csv.h"
#include "shared/common_options.h"
#include "shared/dataset.h"
#include "shared/pictures.h"
#include "shared/results.h"

static const option options[] = {
    {.name = "columns",
     .type = OPTION_TEXT,
     .value = "COLS",
     .help =
         "names, numbers from 1 or ranges, with commas between them (default: the numeric columns "
         "that are not the time axis)"},
    {.name = "times",
     .type = OPTION_FLAG,
     .help = "put each row's time first, as is always done for several series"},
    {0},
};

static bool print_table(const arguments *given, const dataset *read) {
    const char *path = option_text(given, "output");
    const char *const *names = read->inputs.names;
    double *values = (double *)read->series.inputs;  // the series lie end to end
    return option_given(given, "times") || read->data.count > 1
               ? write_rows(path, read, names, values, 0, true)
               : write_csv(path, names, read->inputs.count, values, read->series.rows);
}

static bool run(const arguments *given) {
    dataset read;
    const bool ok = dataset_list(given, given->operands[0], option_text(given, "columns"), &read) &&
                    plot_columns(option_text(given, "plot"), &read) && print_table(given, &read);
    dataset_free(&read);
    return ok;
}

const command table_command = {
    .name = "table",
    .summary = "print a table as mere reads it",
    .details = "Prints the numbers of DATA as plain CSV, in time order, with missing values and "
               "absent rows as empty cells. This is what the other commands see.",
    .operands = {"DATA"},
    .options = {options, reading_options, csv_option, plot_option, threads_option},
    .run = run,
};
