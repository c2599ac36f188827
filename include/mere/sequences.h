// Classification and regression of whole sequences. The model is an ordinary one: it runs over a
// sequence from rest, and its output for the last row is the answer.
#ifndef MERE_SEQUENCES_H
#define MERE_SEQUENCES_H

#include "task.h"

// Sequences of any lengths, with either a label or a row of values for each. Prediction needs
// neither. NaN marks a missing input or value.
typedef struct {
    const mere_series *series;  // their `targets` are not read
    size_t count, channels;
    const char *const *labels;  // UTF-8
    const double *values;       // count x targets
    size_t targets;
    double sample_rate;  // if not 0, they are sound, and `channels` counts a step's samples

    const double *weights;  // as in mere_data; may be NULL
    bool exact_weights;
} mere_sequences;

typedef struct {
    double test_fraction;  // to hold out, in the same proportion from each class

    // As in mere_task_settings. A ridge readout without a penalty gets one by cross-validation.
    const mere_spec *description;
    size_t neurons;
    size_t seed;
    bool has_seed;

    const char *missing;  // only remembered; may be NULL
    const mere_progress *progress;
} mere_sequences_settings;

// Fits a classifier to labels, or a regressor to values. Nothing is fitted, scaled or chosen on the
// held-out sequences. A classifier has an output for each of the `classes` in its task record, near
// 1 for a sequence's own and 0 for the others. `settings` may be NULL. On failure *model is NULL.
MERE_API mere_status mere_sequences_fit(const mere_sequences *data,
                                        const mere_sequences_settings *settings,
                                        mere_model **model);

// Writes count x outputs: a classifier's probabilities, or a regressor's estimates. `classes`
// receives the index of each sequence's likeliest class, and may be NULL.
MERE_API mere_status mere_sequences_predict(const mere_model *model, const mere_sequences *data,
                                            const mere_progress *progress, double *outputs,
                                            size_t *classes);

typedef struct {
    mere_scored scored;
    mere_score test;  // `rows` counts sequences; a classifier has only `accuracy`
    size_t count;     // of the sequences that were run
    size_t *indices;  // which they are
    double *outputs;  // for each of them, as from mere_sequences_predict

    // Only for a classifier.
    size_t *confusion;  // classes x classes: a row for each true class, a column for each predicted
    size_t unknown;     // sequences whose label is no class of the model's, which count as wrong
    double commonest;   // the share of the scored sequences that their largest class has
    double balanced_accuracy;  // the mean recall of the classes that occur, unknown ones as one
} mere_sequences_report;

// Scores the held-out sequences if this is the data that was fitted, and otherwise all of them.
// Release the report even after a failure.
MERE_API mere_status mere_sequences_score(const mere_model *model, const mere_sequences *data,
                                          const mere_progress *progress,
                                          mere_sequences_report *report);
MERE_API void mere_sequences_report_release(mere_sequences_report *report);

#endif
