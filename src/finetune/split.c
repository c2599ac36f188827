#include "finetune/split.h"

#include "data/folds.h"
#include "evaluate/tally.h"

#include <string.h>

enum {
    VALIDATION_PARTS = 5,
    LEAST_TRAINING_ROWS = 16,
    LEAST_VALIDATION_ROWS = 3,
    LEAST_PIECES = 16,
    SHORTEST_PIECE = 32,
    RUN_LEADS = 8,  // a validation run starts so many leads early, which stands for all the past
};

static mere_target_rows rows_of(const mere_holdout_options *options) {
    return (mere_target_rows){options->series, options->count, options->outputs, options->warmup,
                              false};
}

static bool is_scored(const mere_holdout_options *options, size_t series, size_t row) {
    const mere_target_rows rows = rows_of(options);
    return mere_has_target(&rows, series, row);
}

static size_t count_scored(const mere_holdout_options *options, size_t series, size_t from,
                           size_t to) {
    size_t count = 0;
    for (size_t row = from; row < to; row++) {
        count += is_scored(options, series, row);
    }
    return count;
}

typedef struct {
    const mere_holdout_options *options;
    const mere_series *early;
    bool validation;
    size_t length;  // of a piece's scored stretch
    double share;   // of the stretches that are taken
} tiling;

static void add_segment(mere_segments *segments, mere_segment segment, size_t first_row,
                        size_t lead, bool join) {
    segment.start = first_row - mere_min(first_row, lead);
    mere_segment *last = segments->count ? &segments->items[segments->count - 1] : NULL;
    if (join && last && last->series == segment.series && last->end >= segment.start) {
        last->end = segment.end;
        last->stop = segment.stop;
    } else {
        segments->items[segments->count++] = segment;
    }
}

static void add_stretch(const tiling *t, mere_subset *subset, size_t series, size_t from,
                        size_t to) {
    mere_segment segment = {.series = series, .first = subset->count};
    for (size_t row = from; row < to; row++) {
        if (is_scored(t->options, series, row)) {
            memcpy(subset->targets + subset->count * subset->outputs,
                   subset->series[series].targets + row * subset->outputs,
                   subset->outputs * sizeof(double));
            subset->rows[subset->count++] = row;
            segment.end = row + 1;
        }
    }
    segment.stop = subset->count;
    const size_t first_row = subset->rows[segment.first];
    add_segment(&subset->pieces, segment, first_row, t->options->lead, false);
    add_segment(&subset->runs, segment, first_row,
                t->options->lead * (t->validation ? RUN_LEADS : 1), true);
}

// Takes evenly spread stretches. Without a subset, it only counts them and their scored rows.
static void tile(const tiling *t, mere_subset *subset, size_t *stretches, size_t *rows) {
    double owed = 0;
    *stretches = *rows = 0;
    for (size_t s = 0; s < t->options->count; s++) {
        const size_t start = mere_max(t->options->warmup, t->validation ? t->early[s].rows : 0);
        const size_t end = (t->validation ? t->options->series : t->early)[s].rows;
        for (size_t from = start; from < end; from += t->length) {
            const size_t to = mere_min(from + t->length, end);
            const size_t scored = count_scored(t->options, s, from, to);
            owed += t->share * (double)scored;
            if (scored == 0 || owed <= 0) {
                continue;
            }
            owed -= (double)scored;
            *stretches += 1;
            *rows += scored;
            if (subset) {
                add_stretch(t, subset, s, from, to);
            }
        }
    }
}

static mere_status make_subset(mere_subset *subset, const mere_holdout_options *options,
                               const mere_series *early, bool validation) {
    tiling t = {options, early, validation, options->lead * 8 / 5 + 1, 1};
    size_t stretches = 0;
    size_t rows = 0;
    tile(&t, NULL, &stretches, &rows);
    if (rows < (validation ? LEAST_VALIDATION_ROWS : LEAST_TRAINING_ROWS)) {
        return mere_fail(
            MERE_EINVAL,
            "too few rows to shrink or fine-tune on: it needs at least %d with a target after the "
            "warm-up of %zu, and any test rows besides; the data leaves %zu for %s",
            LEAST_TRAINING_ROWS * VALIDATION_PARTS / (VALIDATION_PARTS - 1), options->warmup, rows,
            validation ? "validation" : "training");
    }
    const size_t most = validation ? options->most_rows / 2 : options->most_rows;
    t.share = fmin((double)most / (double)rows, 1);
    if (!validation) {
        t.length =
            mere_min(t.length, mere_max(mere_min(rows, most) / LEAST_PIECES, SHORTEST_PIECE));
    }
    tile(&t, NULL, &stretches, &rows);
    *subset = (mere_subset){.series = options->series,
                            .outputs = options->outputs,
                            .rows = mere_alloc(rows, sizeof(size_t)),
                            .pieces = {mere_alloc(stretches, sizeof(mere_segment)), 0},
                            .runs = {mere_alloc(stretches, sizeof(mere_segment)), 0},
                            .targets = mere_alloc(rows * options->outputs, sizeof(double))};
    if (!subset->rows || !subset->pieces.items || !subset->runs.items || !subset->targets) {
        return MERE_ENOMEM;
    }
    tile(&t, subset, &stretches, &rows);
    return MERE_OK;
}

static void rescale_column(mere_subset *subset, size_t output, double mean, double deviation) {
    for (size_t i = 0; i < subset->count; i++) {
        double *value = &subset->targets[i * subset->outputs + output];
        *value = (*value - mean) / deviation;
    }
}

mere_status mere_holdout_standardise(mere_holdout *holdout) {
    const mere_subset *training = &holdout->training;
    const size_t outputs = training->outputs;
    mere_tally_column *columns = mere_tally_columns(
        (mere_predictions){training->count, outputs, training->targets, training->targets},
        MERE_MOMENTS);
    MERE_TRY(columns ? MERE_OK : MERE_ENOMEM);
    for (size_t m = 0; m < outputs; m++) {
        const mere_tally_column *column = &columns[m];
        const double unit = mere_column_unit(column);
        const double mean =
            column->count > 0 ? unit * (column->origin + column->sum / column->count) : 0;
        const double variance = mere_column_variance(column);
        const double deviation = variance > 0 ? unit * sqrt(variance) : 1;
        rescale_column(&holdout->training, m, mean, deviation);
        rescale_column(&holdout->validation, m, mean, deviation);
        holdout->scaling[m] += mean * holdout->scaling[outputs + m];
        holdout->scaling[outputs + m] *= deviation;
    }
    free(columns);
    return MERE_OK;
}

mere_status mere_holdout_init(mere_holdout *holdout, const mere_holdout_options *options) {
    *holdout = (mere_holdout){.early = mere_alloc(options->count, sizeof(mere_series)),
                              .scaling = mere_alloc(2 * options->outputs, sizeof(double))};
    if (!holdout->early || !holdout->scaling) {
        return MERE_ENOMEM;
    }
    mere_hold_out(rows_of(options), 1.0 / VALIDATION_PARTS, false, holdout->early);
    MERE_TRY(make_subset(&holdout->training, options, holdout->early, false));
    MERE_TRY(make_subset(&holdout->validation, options, holdout->early, true));
    for (size_t m = 0; m < options->outputs; m++) {
        holdout->scaling[options->outputs + m] = 1;
    }
    return mere_holdout_standardise(holdout);
}

static void release_subset(mere_subset *subset) {
    free(subset->rows);
    free(subset->pieces.items);
    free(subset->runs.items);
    free(subset->targets);
}

void mere_holdout_release(mere_holdout *holdout) {
    release_subset(&holdout->training);
    release_subset(&holdout->validation);
    free(holdout->early);
    free(holdout->scaling);
    *holdout = (mere_holdout){0};
}
