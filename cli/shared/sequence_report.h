// What the commands show of a model of whole sequences: its data, its scores and their plots.
#ifndef CLI_SHARED_SEQUENCE_REPORT_H
#define CLI_SHARED_SEQUENCE_REPORT_H

#include "output/report.h"
#include "shared/sequence_data.h"

// The file, and the number and shape of its sequences.
void print_sequences(const sequence_data *read);
json_t *sequences_json(const sequence_data *read);

// Which sequences were scored, and `test`.
void print_scored_sequences(mere_scored which, size_t count, const sequence_data *scored);
json_t *sequence_test_json(const mere_score *score, mere_scored which);

// The score that cross-validation gave the model, if it is known.
void print_validation(const mere_model *model);
void put_validation(json_t *object, const mere_model *model);

// Scores a model, draws --plot and prints the report. `fitted` is NULL unless it has just been.
// `more` is NULL, or holds the further fields for --json of a command that draws its own plot.
bool report_on_sequences(const arguments *given, const mere_model *model,
                         const sequence_data *fitted, const sequence_data *scored, json_t *more);

#endif
