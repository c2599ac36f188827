#include "shared/common_options.h"

const option reading_options[] = {
    {.name = "missing",
     .type = OPTION_TEXT,
     .value = "VALUE",
     .help = "a number or word that marks a missing value, such as -200"},
    {.name = "decimal",
     .type = OPTION_CHOICE,
     .value = "point|comma",
     .help = "the decimal mark, where a file leaves 1,234 or 1.234 in doubt"},
    {.name = "time",
     .type = OPTION_TEXT,
     .value = "COLUMN|none",
     .help = "the column that orders the rows (default: the first with dates or times)"},
    {.name = "id",
     .type = OPTION_TEXT,
     .value = "COLS|none",
     .help = "the columns that tell the series of a long table apart (default: found where they "
             "are evident)"},
    {0},
};

const option steps_option[] = {
    {.name = "steps",
     .type = OPTION_COUNT,
     .value = "K",
     .min = 1,
     .max = MOST_STEPS,
     .help = "how many rows a forecast has (default: as many as the known inputs allow, the model "
             "was fitted for, or the season suggests)"},
    {0},
};

const option csv_option[] = {
    {.name = "output",
     .letter = 'o',
     .type = OPTION_OUTPUT,
     .value = "FILE.csv",
     .refused = "mere npy xlsx xls parquet svg",
     .help = "write the CSV here, not to standard output"},
    {0},
};

const option plot_option[] = {
    {.name = "plot",
     .type = OPTION_OUTPUT,
     .value = "FILE.svg",
     .refused = "png jpg jpeg gif webp bmp tif tiff pdf eps csv tsv mere",
     .help = "draw the result"},
    {0},
};

const option model_option[] = {
    {.name = "output",
     .letter = 'o',
     .type = OPTION_OUTPUT,
     .value = "FILE.mere",
     .refused = "csv tsv ts npy svg c h",
     .help = "save the new model"},
    {0},
};

const option force_option[] = {
    {.name = "force",
     .type = OPTION_FLAG,
     .help = "write the result even if it falls short of the original"},
    {0},
};

const option json_option[] = {
    {.name = "json", .type = OPTION_FLAG, .help = "print one JSON object in place of the report"},
    {0},
};

const option threads_option[] = {
    {.name = "threads",
     .type = OPTION_COUNT,
     .value = "N",
     .min = 1,
     .max = 1024,
     .help = "use at most this many threads (default: one for each core)"},
    {0},
};
