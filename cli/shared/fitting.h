// What the commands that make a new model share: their options, their data and their report.
#ifndef CLI_SHARED_FITTING_H
#define CLI_SHARED_FITTING_H

#include "output/report.h"
#include "shared/dataset.h"

extern const option fitting_options[];
extern const option forecasting_options[];  // --known and --season

// It points into itself, so it must not be copied.
typedef struct {
    dataset data;
    dataset test;  // of --test FILE
    mere_spec *description;
    mere_task_settings settings;
    size_t seasons[8];
    const char **known_names;
} fitting;

// Reads the first operand and the files that the options name. Close it even if this fails.
bool fitting_open(const arguments *given, fitting *opened);

// Only the settings and the description. *test_path is NULL unless --test names a file.
bool fitting_settings(const arguments *given, fitting *opened, const char **test_path);
void fitting_close(fitting *opened);

const dataset *scored_data(const fitting *done);

// Writes the files of --output and --plot.
bool save_fitted(const arguments *given, const fitting *done, const mere_model *model,
                 const mere_task_report *report);

void print_fitted(const fitting *done, const mere_model *model, const mere_task_report *report);
json_t *fitted_json(const fitting *done, const mere_model *model, const mere_task_report *report);

#endif
