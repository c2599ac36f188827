// Each block is scored alone by leave-one-out, and weighs in by a high inverse power of its error.
// That comes close to taking the best where one stands out, and to an average where a small sample
// cannot tell them apart. A block of little weight is not worth its time, and is dropped.
#include "classify/choose.h"

#include "base/threads.h"
#include "classify/rank.h"
#include "readout/training.h"

#include <string.h>

enum { USUAL_SAMPLE = 512, LARGEST_SAMPLE = 1024, SAMPLE_PER_CLASS = 8 };

static const double error_power = 4;     // of the mean square error
static const double least_error = 1e-3;  // of that too; all below it are about as good
static const double least_weight = 0.1;  // as a share of the best block's

static int compare_sizes(const void *left, const void *right) {
    const size_t a = *(const size_t *)left;
    const size_t b = *(const size_t *)right;
    return (a > b) - (a < b);
}

size_t mere_typical_length(const mere_examples *examples) {
    size_t lengths[LARGEST_SAMPLE];
    const size_t count = mere_min(examples->count, LARGEST_SAMPLE);
    for (size_t s = 0; s < count; s++) {
        lengths[s] = examples->series[s].rows;
    }
    qsort(lengths, count, sizeof *lengths, compare_sizes);
    return lengths[count / 2];
}

// Gives each of some features about the same say, and all of them together a variance of 1.
static mere_status balance(const mere_feature_table *table, size_t first, size_t end) {
    const mere_table_view *view = &table->design.features;
    const size_t width = end - first;
    double *variances = table->factors + first;
    double *sums = mere_alloc(width, sizeof *sums);
    MERE_TRY(sums ? MERE_OK : MERE_ENOMEM);
    memset(variances, 0, width * sizeof *variances);
    for (size_t r = 0; r < view->rows; r++) {
        const double *row = table->values + r * view->stride + first;
        for (size_t j = 0; j < width; j++) {
            sums[j] += row[j];
            variances[j] += row[j] * row[j];
        }
    }
    const double rows = (double)view->rows;
    double total = 0;
    for (size_t j = 0; j < width; j++) {
        variances[j] = fmax(variances[j] / rows - sums[j] * sums[j] / (rows * rows), 0);
        total += variances[j];
    }
    free(sums);
    // a feature that hardly varies is not blown up to the size of the others, nor is mere rounding
    const double floor = 0.1 * total / (double)width + 1e-12;
    double balanced = 0;
    for (size_t j = 0; j < width; j++) {
        balanced += variances[j] / (variances[j] + floor);
    }
    for (size_t j = 0; j < width; j++) {
        table->factors[first + j] = 1 / sqrt((variances[j] + floor) * fmax(balanced, 1));
    }
    return MERE_OK;
}

// Builds the mixture's model, and its table of so many rows with each block balanced.
static mere_status prepare(const mere_job *job, const mere_examples *examples, size_t rows,
                           mere_choice_of_blocks *choice) {
    const mere_progress *progress = job->settings->progress;
    MERE_TRY(mere_job_build(job, mere_blocks_network(&choice->mixture), &choice->model));
    const mere_training training = {examples->series, examples->count,
                                    .options = {.last_only = true, .progress = progress}};
    MERE_TRY(mere_train_scaling(choice->model, &training));
    MERE_TRY(mere_train_thresholds(choice->model, &training));
    MERE_TRY(mere_feature_table_init(&choice->table, choice->model, examples, rows, progress));
    size_t starts[MERE_BLOCKS + 1];
    mere_blocks_starts(&choice->mixture, choice->model, starts);
    for (size_t b = 0; b < MERE_BLOCKS; b++) {
        MERE_TRY(starts[b] < starts[b + 1] ? balance(&choice->table, starts[b], starts[b + 1])
                                           : MERE_OK);
    }
    return MERE_OK;
}

typedef struct {
    mere_status status;
    double error, penalty;
} verdict;

static verdict judge(mere_design design, size_t first, size_t end) {
    design.features.columns += first;
    design.features.width = end - first;
    mere_leave_one_out fit;
    const mere_status status = mere_leave_one_out_init(&fit, &design);
    if (status == MERE_OK) {
        mere_leave_one_out_search(&fit, 0, 2);
    }
    const verdict found = {status, fit.best.error * fit.best.error + least_error, fit.best.penalty};
    mere_leave_one_out_release(&fit);
    return found;
}

static int workers_for(const mere_table_view *features) {
    return mere_workers_for((double)features->width * pow((double)features->rows, 2));
}

static mere_status weigh(size_t rows, mere_choice_of_blocks *choice) {
    mere_design design = choice->table.design;
    design.features.rows = mere_min(design.features.rows, rows);
    size_t starts[MERE_BLOCKS + 1];
    mere_blocks_starts(&choice->mixture, choice->model, starts);
    verdict verdicts[MERE_BLOCKS];
#pragma omp parallel for num_threads(workers_for(&design.features)) schedule(dynamic)
    for (size_t b = 0; b < MERE_BLOCKS; b++) {
        verdicts[b] = judge(design, starts[b], starts[b + 1]);
    }
    size_t best = 0;
    for (size_t b = 0; b < MERE_BLOCKS; b++) {
        // another thread has the message, which the same failure here repeats
        verdicts[b] = verdicts[b].status ? judge(design, starts[b], starts[b + 1]) : verdicts[b];
        MERE_TRY(verdicts[b].status);
        best = verdicts[b].error < verdicts[best].error ? b : best;
    }
    double *shares = choice->mixture.shares;
    double total = 0;
    for (size_t b = 0; b < MERE_BLOCKS; b++) {
        const double weight =
            b == best ? 1 : pow(verdicts[best].error / verdicts[b].error, error_power);
        shares[b] = weight >= least_weight ? weight : 0;
        total += shares[b];
    }
    choice->penalty = 1;
    for (size_t b = 0; b < MERE_BLOCKS; b++) {
        shares[b] /= total;
        choice->penalty *= pow(verdicts[b].penalty, shares[b]);
    }
    return MERE_OK;
}

// Deals out so many neurons by the blocks' shares and usual sizes, with the rest to the best.
static void deal_neurons(mere_mixture *mixture, size_t neurons) {
    double claims[MERE_BLOCKS];
    double total = 0;
    for (size_t b = 0; b < MERE_BLOCKS; b++) {
        claims[b] = mixture->shares[b] * sqrt((double)mere_block_usual_neurons(b, 1));
        total += claims[b];
    }
    size_t left = neurons;
    for (size_t b = 0; b < MERE_BLOCKS; b++) {
        mixture->neurons[b] = (size_t)((double)neurons * claims[b] / total) / 8 * 8;
        left -= mixture->neurons[b];
    }
    mixture->neurons[mere_greatest(mixture->shares, MERE_BLOCKS)] += left;
    total = 0;
    for (size_t b = 0; b < MERE_BLOCKS; b++) {
        mixture->shares[b] = mixture->neurons[b] ? mixture->shares[b] : 0;
        total += mixture->shares[b];
    }
    for (size_t b = 0; b < MERE_BLOCKS; b++) {
        mixture->shares[b] /= total;
    }
}

// Gives the blocks their shares, in the table and in the readout, and marks their features.
static mere_status share_out(mere_choice_of_blocks *choice, bool *kept) {
    size_t starts[MERE_BLOCKS + 1];
    mere_blocks_starts(&choice->mixture, choice->model, starts);
    mere_matrix *scales = mere_matrix_dense(choice->model->features, 1);
    for (size_t b = 0; scales && b < MERE_BLOCKS; b++) {
        const double share = choice->mixture.shares[b];
        for (size_t j = starts[b]; j < starts[b + 1]; j++) {
            kept[j] = share > 0;
            choice->table.factors[j] *= share > 0 ? sqrt(share) : 1;
            scales->values[j] = 1 / (choice->table.factors[j] * choice->table.factors[j]);
        }
    }
    mere_feature_table_keep(&choice->table, kept);
    return mere_spec_set_spec(choice->model->readout->spec, "penalty_scale",
                              mere_spec_of_matrix(scales));
}

// More examples than a table holds are fitted through the features' Gram matrix, which must not
// be wider than that.
static mere_status keep_the_best(mere_choice_of_blocks *choice, bool *kept) {
    mere_units units;
    mere_ranking ranking = {0};
    mere_status status = mere_units_init(&units, choice->model);
    if (status == MERE_OK) {
        status = mere_rank(&choice->table.design, &units, MERE_MOST_TABLE_ROWS, &ranking);
    }
    if (status == MERE_OK) {
        mere_take_best(&ranking, &units, (mere_extent){INFINITY, MERE_MOST_TABLE_ROWS, INFINITY},
                       kept);
    }
    free(ranking.order);
    mere_units_release(&units);
    return status;
}

mere_status mere_choose_blocks(const mere_job *job, const mere_examples *examples,
                               mere_choice_of_blocks *choice) {
    const size_t wanted = job->settings->neurons;
    *choice = (mere_choice_of_blocks){
        .mixture = {mere_typical_length(examples), .channels = examples->channels}};
    for (size_t b = 0; b < MERE_BLOCKS; b++) {
        const size_t usual = mere_block_usual_neurons(b, examples->channels);
        choice->mixture.neurons[b] = wanted ? mere_min(wanted, usual) : usual;
    }
    const size_t classes = examples->classes ? examples->outputs : 0;
    const size_t sample =
        mere_min(mere_max(USUAL_SAMPLE, SAMPLE_PER_CLASS * classes), LARGEST_SAMPLE);
    const bool many = examples->count > MERE_MOST_TABLE_ROWS && !wanted;
    // a table of all the examples also serves the readout
    const size_t rows = many || examples->count <= LARGEST_SAMPLE ? LARGEST_SAMPLE : sample;
    MERE_TRY(prepare(job, examples, wanted ? sample : rows, choice));
    MERE_TRY(mere_report(job->settings->progress, "weighing the features", 0));
    MERE_TRY(weigh(sample, choice));
    if (wanted) {
        deal_neurons(&choice->mixture, wanted);
        mere_model_free(choice->model);
        mere_feature_table_release(&choice->table);
        MERE_TRY(prepare(job, examples, rows, choice));
    }
    bool *kept = mere_alloc(choice->model->features, sizeof *kept);
    mere_status status = kept ? share_out(choice, kept) : MERE_ENOMEM;
    if (status == MERE_OK && many && choice->table.design.features.width > MERE_MOST_TABLE_ROWS) {
        status = keep_the_best(choice, kept);
    }
    status = status == MERE_OK ? mere_keep_features(choice->model, kept) : status;
    free(kept);
    if (choice->table.design.features.rows < examples->count) {
        mere_feature_table_release(&choice->table);
    }
    return status;
}
