// mere_sequences_predict and mere_sequences_score, on a data set.
#ifndef MERE_INTERNAL_ANSWERS_H
#define MERE_INTERNAL_ANSWERS_H

#include <mere.h>

mere_status mere_predict_answers(const mere_model *model, const mere_data *data,
                                 const mere_progress *progress, double *outputs, size_t *classes);
mere_status mere_score_answers(const mere_model *model, const mere_data *data,
                               const mere_progress *progress, mere_sequences_report *report);

#endif
