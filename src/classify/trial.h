// Judges sets of features by leaving out each sequence of a sample in turn.
#ifndef MERE_CLASSIFY_TRIAL_H
#define MERE_CLASSIFY_TRIAL_H

#include "data/examples.h"

typedef struct {
    mere_series *series;  // the sample
    size_t count, outputs;
    bool classifies;
    double *targets;  // outputs x count, centred; quantities also have a deviation of 1
} mere_trial;

// Takes the first training examples that have all their targets: `most` of them, or fewer once
// they have `most_steps` together. Release the trial even after a failure.
mere_status mere_trial_init(mere_trial *trial, const mere_examples *examples, size_t most,
                            size_t most_steps);
void mere_trial_release(mere_trial *trial);

// Runs a model over the sample. The caller frees the centred count x features values.
mere_status mere_trial_features(const mere_trial *trial, const mere_model *model,
                                const mere_progress *progress, double **features);

// Writes factors on the penalty that give each of some features about the same say, and all of them
// together a variance of `share`. The features' rows are `stride` apart.
void mere_trial_balance(const mere_trial *trial, const double *features, size_t width,
                        size_t stride, double share, double *scales);

// Divides the features by the roots of those factors, and writes their kernel.
void mere_trial_kernel(const mere_trial *trial, double *features, size_t width, size_t stride,
                       double *scales, double *kernel);

// The doubles of work space that the calls below take. It begins with the latest residuals.
static inline size_t mere_trial_room(const mere_trial *trial) {
    return trial->count * (trial->count + trial->outputs);
}

// The kernel `base` + `added`, of which `base` may be NULL, times `factor`.
typedef struct {
    const double *base, *added;
    double factor;
} mere_mixture;

typedef struct {
    double loss;  // infinite if the penalty is lost in rounding
    double penalty;
} mere_verdict;

mere_verdict mere_trial_judge(const mere_trial *trial, mere_mixture kernel, double penalty,
                              double *room);

// Multiplies or divides the penalty by `step` for as long as that helps.
mere_verdict mere_trial_descend(const mere_trial *trial, mere_mixture kernel, double penalty,
                                double step, double *room);

// Scores, from residuals.
double mere_trial_nrmse(const mere_trial *trial, const double *residuals);
double mere_trial_accuracy(const mere_trial *trial, const double *residuals);

// From residuals: the factor on a classifier's outputs whose softmax makes the labels likeliest.
double mere_trial_sharpness(const mere_trial *trial, const double *residuals);

#endif
