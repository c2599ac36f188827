#include "classify/trial.h"

#include "linalg/leave_out.h"

enum { FEWEST_SEQUENCES = 48, MOST_PENALTY_DECADES = 6 };

static bool is_complete(const mere_series *series, size_t outputs) {
    bool complete = true;
    for (size_t m = 0; m < outputs; m++) {
        complete &= !isnan(series->targets[m]);
    }
    return complete;
}

static void centre_target(const mere_trial *trial, size_t output) {
    const double count = (double)trial->count;
    double *targets = trial->targets + output * trial->count;
    const double origin = trial->classifies ? 0 : trial->series[0].targets[output];
    double mean = 0;
    for (size_t s = 0; s < trial->count; s++) {
        targets[s] = trial->series[s].targets[output] - origin;
        mean += targets[s] / count;
    }
    double length = 0;
    for (size_t s = 0; s < trial->count; s++) {
        targets[s] -= mean;
        length = hypot(length, targets[s]);
    }
    for (size_t s = 0; !trial->classifies && length > 0 && s < trial->count; s++) {
        targets[s] = targets[s] / length * sqrt(count);
    }
}

mere_status mere_trial_init(mere_trial *trial, const mere_examples *examples, size_t most,
                            size_t most_steps) {
    const size_t outputs = examples->outputs;
    most = mere_min(most, examples->training);
    *trial = (mere_trial){.series = mere_alloc(most, sizeof(mere_series)),
                          .outputs = outputs,
                          .classifies = examples->classes != NULL,
                          .targets = mere_alloc(mere_times(most, outputs), sizeof(double))};
    if (!trial->series || !trial->targets) {
        return MERE_ENOMEM;
    }
    const size_t fewest = mere_max(FEWEST_SEQUENCES, trial->classifies ? 4 * outputs : 0);
    for (size_t s = 0, steps = 0; s < examples->training && trial->count < most &&
                                  (steps < most_steps || trial->count < fewest);
         s++) {
        if (is_complete(&examples->series[s], outputs)) {
            trial->series[trial->count++] = examples->series[s];
            steps += examples->series[s].rows;
        }
    }
    if (trial->count < 2) {
        return mere_fail(MERE_EINVAL,
                         "too few sequences: %zu with all targets can be fitted, and 2 are needed",
                         trial->count);
    }
    for (size_t m = 0; m < outputs; m++) {
        centre_target(trial, m);
    }
    return MERE_OK;
}

void mere_trial_release(mere_trial *trial) {
    free(trial->series);
    free(trial->targets);
}

mere_status mere_trial_features(const mere_trial *trial, const mere_model *model,
                                const mere_progress *progress, double **features) {
    const size_t width = model->features;
    double *values = *features = mere_alloc(mere_times(trial->count + 1, width), sizeof *values);
    if (!values) {
        return MERE_ENOMEM;
    }
    const mere_batch_options options = {.features = true, .last_only = true, .progress = progress};
    MERE_TRY(mere_run_batch(model, trial->series, trial->count, &options, values));
    double *sums = values + trial->count * width;
    for (const double *row = values; row < sums; row += width) {
        for (size_t j = 0; j < width; j++) {
            sums[j] += row[j];
        }
    }
    for (double *row = values; row < sums; row += width) {
        for (size_t j = 0; j < width; j++) {
            row[j] -= sums[j] / (double)trial->count;
        }
    }
    return MERE_OK;
}

void mere_trial_balance(const mere_trial *trial, const double *features, size_t width,
                        size_t stride, double share, double *scales) {
    double total = 0;
    for (size_t j = 0; j < width; j++) {
        scales[j] = 0;
    }
    for (size_t s = 0; s < trial->count; s++) {
        for (size_t j = 0; j < width; j++) {
            scales[j] += features[s * stride + j] * features[s * stride + j] / (double)trial->count;
        }
    }
    for (size_t j = 0; j < width; j++) {
        total += scales[j];
    }
    // a feature that hardly varies is not blown up to the size of the others, nor is mere rounding
    const double floor = 0.1 * total / (double)width + 1e-18;
    double balanced = 0;
    for (size_t j = 0; j < width; j++) {
        balanced += scales[j] / (scales[j] + floor);
    }
    for (size_t j = 0; j < width; j++) {
        scales[j] = (scales[j] + floor) * fmax(balanced, 1) / share;
    }
}

void mere_trial_kernel(const mere_trial *trial, double *features, size_t width, size_t stride,
                       double *scales, double *kernel) {
    for (size_t j = 0; j < width; j++) {
        scales[j] = 1 / sqrt(scales[j]);
    }
    for (size_t s = 0; s < trial->count; s++) {
        for (size_t j = 0; j < width; j++) {
            features[s * stride + j] *= scales[j];
        }
    }
    mere_kernel_of(trial->count, width, stride, features, kernel);
}

// A class's output that overshoots its 1 or its 0 is no error.
static double loss_of(const mere_trial *trial, const double *residuals) {
    double sum = 0;
    for (size_t k = 0; k < trial->count * trial->outputs; k++) {
        const bool overshoots = trial->classifies && residuals[k] * trial->targets[k] < 0;
        sum += overshoots ? 0 : residuals[k] * residuals[k];
    }
    return sum / (double)trial->count;
}

mere_verdict mere_trial_judge(const mere_trial *trial, mere_mixture kernel, double penalty,
                              double *room) {
    const size_t n = trial->count;
    double *mixed = room + n * trial->outputs;
    for (size_t i = 0; i < n; i++) {
        for (size_t k = i * n + i; k < (i + 1) * n; k++) {
            mixed[k] = kernel.factor * (kernel.added[k] + (kernel.base ? kernel.base[k] : 0));
        }
    }
    const bool solved = mere_leave_one_out(n, mixed, penalty, trial->outputs, trial->targets, room);
    return (mere_verdict){solved ? loss_of(trial, room) : INFINITY, penalty};
}

mere_verdict mere_trial_descend(const mere_trial *trial, mere_mixture kernel, double penalty,
                                double step, double *room) {
    const double worthwhile = 0.995;
    const int most_steps = (int)lround(MOST_PENALTY_DECADES / log10(step));
    mere_verdict best = mere_trial_judge(trial, kernel, penalty, room);
    for (int down = 0; down < 2 && best.penalty == penalty; down++) {
        for (int i = 0; i < most_steps; i++) {
            const double next = down ? best.penalty / step : best.penalty * step;
            const mere_verdict tried = mere_trial_judge(trial, kernel, next, room);
            if (!(tried.loss < (down ? worthwhile : 1) * best.loss)) {
                break;
            }
            best = tried;
        }
    }
    return best;
}

// What the fit to the other sequences put out for one.
static double output_of(const mere_trial *trial, const double *residuals, size_t s, size_t m) {
    return trial->series[s].targets[m] - residuals[m * trial->count + s];
}

static size_t predicted_class(const mere_trial *trial, const double *residuals, size_t s) {
    size_t best = 0;
    for (size_t m = 1; m < trial->outputs; m++) {
        best = output_of(trial, residuals, s, m) > output_of(trial, residuals, s, best) ? m : best;
    }
    return best;
}

double mere_trial_nrmse(const mere_trial *trial, const double *residuals) {
    double errors = 0;
    double spread = 0;
    for (size_t k = 0; k < trial->count * trial->outputs; k++) {
        errors += residuals[k] * residuals[k];
        spread += trial->targets[k] * trial->targets[k];
    }
    return spread > 0 ? sqrt(errors / spread) : 0;
}

double mere_trial_accuracy(const mere_trial *trial, const double *residuals) {
    double right = 0;
    for (size_t s = 0; s < trial->count; s++) {
        right += trial->series[s].targets[predicted_class(trial, residuals, s)];
    }
    return right / (double)trial->count;
}

// The slope of the cross-entropy. Labels are doubted by one part in count + 2, as in Platt (1999),
// so that a sample without errors does not lead to certainty.
static double entropy_slope(const mere_trial *trial, const double *residuals, double sharpness) {
    const double doubt = 1 / ((double)trial->count + 2);
    double slope = 0;
    for (size_t s = 0; s < trial->count; s++) {
        const double top = output_of(trial, residuals, s, predicted_class(trial, residuals, s));
        double weights = 0;
        double weighted = 0;
        for (size_t m = 0; m < trial->outputs; m++) {
            const double output = output_of(trial, residuals, s, m);
            const double weight = exp(sharpness * (output - top));
            weights += weight;
            weighted += weight * output;
            slope -=
                output * (trial->series[s].targets[m] > 0 ? 1 - doubt
                                                          : doubt / (double)(trial->outputs - 1));
        }
        slope += weighted / weights;
    }
    return slope;
}

double mere_trial_sharpness(const mere_trial *trial, const double *residuals) {
    double low = 0.1;
    double high = 1e3;
    while (high > 1.01 * low) {
        const double middle = sqrt(low * high);
        *(entropy_slope(trial, residuals, middle) < 0 ? &low : &high) = middle;
    }
    return low;
}
