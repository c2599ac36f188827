// The operands MODEL and DATA: a saved model, and the columns of a table that it works on.
#ifndef CLI_SHARED_JOB_H
#define CLI_SHARED_JOB_H

#include "shared/dataset.h"
#include "shared/sequence_data.h"

typedef struct {
    mere_model *model;
    dataset data;
    sequence_data sequences;  // in place of `data`, for a model that takes_sequences
} job;

// --inputs and --target, for a table whose columns are not named as the model's were.
extern const option matching_options[];

// Opens the first two operands; the second may be absent. Close the job even if this fails.
bool job_open(const arguments *given, target_need need, job *opened);

// The same with the data at `path`, which may be NULL.
bool job_open_on(const arguments *given, const char *path, target_need need, job *opened);
void job_close(job *opened);

bool load_model(const char *path, mere_model **model);

// Saves the model to the file of --output, if that is given.
bool save_model(const arguments *given, const mere_model *model);

size_t horizon_of(const mere_model *model);

// Names for the model's outputs, which free_names releases.
const char **output_names(const mere_model *model);
void free_names(const char **names);

// A new matrix with a row of outputs for each row of the data, or NULL on failure.
double *predict_rows(const mere_model *model, const dataset *data);

// Writes rows of the model's outputs as CSV, to standard output or the file of --output.
bool write_outputs(const arguments *given, const mere_model *model, const double *outputs,
                   size_t rows);

static inline const mere_data *job_data(const job *work) {
    return takes_sequences(work->model) ? &work->sequences.data : &work->data.data;
}

#endif
