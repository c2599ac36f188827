// Scores predictions of some rows, in memory that does not grow with them.
#ifndef MERE_EVALUATE_SCORE_H
#define MERE_EVALUATE_SCORE_H

#include "data/split.h"
#include "evaluate/tally.h"

// As mere_tally_score, with the accuracy if the model is a classifier.
mere_score mere_tally_score_of(const mere_tally *tally, const mere_model *model);

mere_status mere_rows_score(const mere_model *model, const mere_rows *rows,
                            const mere_progress *progress, mere_score *score);

// The same for a model that may diverge, whose error is then infinite.
mere_status mere_rows_score_any(const mere_model *model, const mere_rows *rows,
                                const mere_progress *progress, mere_score *score);

// Scores the last target known at each row of a split; at horizon 0, that of the row before.
mere_status mere_rows_score_persistence(const mere_rows *rows, size_t width, size_t horizon,
                                        mere_score *score);

#endif
