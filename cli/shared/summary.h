// The parts that the commands' reports have in common, as text and as JSON.
#ifndef CLI_SHARED_SUMMARY_H
#define CLI_SHARED_SUMMARY_H

#include "output/report.h"
#include "shared/dataset.h"

void print_text_list(const char *label, const char *const *names, size_t count);

// Prints "column 1" rather than a bare number for a column that has no name.
void print_columns(const char *label, const char *const *names, size_t count);

// The file, the columns that are used and left, and the missing values.
void print_data(const dataset *data, size_t horizon);
json_t *data_json(const dataset *data, size_t horizon);

// What was chosen, and the size: `neurons`, `multiply_adds` and `bytes`.
void print_model(const mere_model *model);
void put_model(json_t *object, const mere_model *model);
void put_size(json_t *object, size_t neurons, size_t multiply_adds, size_t bytes);

// These pass over the NaN of a model that does not spike.
void print_firing(double rate);
void put_firing(json_t *object, double rate);

// The rows that were scored and a table of scores: `test`, `baselines` and `closed_loop`.
void print_scores(const mere_model *model, const mere_task_report *report, const dataset *scored);
void put_scores(json_t *object, const mere_task_report *report, const dataset *scored);

// One line of that table, and `rows` with either `accuracy`, or `nrmse` and `rmse`.
void print_score(const char *label, const mere_score *score, const char *remark);
json_t *score_json(const mere_score *score);
const char *scored_name(mere_scored which);

// Only the rows that were scored, and only `test`.
void print_scored(mere_scored which, size_t first_row, const dataset *scored);
json_t *test_json(const mere_score *score, mere_scored which, size_t first_row,
                  const dataset *scored);

// The model's description, or NULL on failure.
json_t *description_json(const mere_model *model);

#endif
