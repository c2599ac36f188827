#include "evaluate/score.h"

#include "model/stream.h"

#include <string.h>

size_t mere_greatest(const double *values, size_t count) {
    size_t best = 0;
    for (size_t i = 1; i < count; i++) {
        best = values[i] > values[best] ? i : best;
    }
    return best;
}

void mere_tally_add(mere_tally *tally, const double *truth, const double *predicted) {
    bool any = false;
    for (size_t m = 0; m < tally->width; m++) {
        if (isnan(truth[m]) || isnan(predicted[m])) {
            continue;
        }
        mere_tally_column *c = &tally->columns[m];
        if (fabs(truth[m]) > c->unit) {
            const double ratio = c->unit / fabs(truth[m]);
            // errors so far are in the data's own units while every target has been 0
            c->error *= c->unit > 0 ? ratio * ratio : (c->error > 0 ? pow(truth[m], -2) : 0);
            c->spread *= ratio * ratio;
            c->mean *= ratio;
            c->unit = fabs(truth[m]);
        }
        const double unit = c->unit > 0 ? c->unit : 1;
        const double offset = truth[m] / unit - c->mean;
        const double error = (predicted[m] - truth[m]) / unit;
        c->mean += offset / ++c->count;
        c->spread += offset * (truth[m] / unit - c->mean);
        c->error += error * error;
        any = true;
    }
    tally->rows += any;
    const size_t greatest = mere_greatest(predicted, tally->width);
    tally->columns[greatest].found += truth[greatest] == 1;
}

void mere_tally_clear(mere_tally *tally) {
    memset(tally->columns, 0, tally->width * sizeof *tally->columns);
    tally->rows = 0;
}

mere_score mere_tally_score(const mere_tally *tally) {
    double relative = 0;
    double absolute = 0;
    double varying = 0;
    double known = 0;
    for (const mere_tally_column *c = tally->columns; c < tally->columns + tally->width; c++) {
        if (c->count > 0) {
            absolute = hypot(absolute, sqrt(c->error / c->count) * (c->unit > 0 ? c->unit : 1));
            known++;
        }
        if (c->spread > 0) {
            relative += c->error / c->spread;
            varying++;
        }
    }
    return (mere_score){tally->rows, varying > 0 ? sqrt(relative / varying) : NAN,
                        known > 0 ? absolute / sqrt(known) : NAN, NAN};
}

mere_score mere_tally_score_of(const mere_tally *tally, const mere_model *model) {
    mere_score score = mere_tally_score(tally);
    const mere_task_options *task = mere_model_task(model);
    if (task && task->classes) {
        size_t right = 0;
        for (size_t m = 0; m < tally->width; m++) {
            right += tally->columns[m].found;
        }
        score.accuracy = (double)right / (double)tally->rows;
    }
    return score;
}

typedef struct {
    const mere_rows *rows;
    mere_tally tally;
} scorer;

static mere_status take(void *context, const mere_row *rows, size_t count) {
    scorer *s = context;
    for (const mere_row *row = rows; row < rows + count; row++) {
        if (row->row >= s->rows->first[row->series]) {
            const double *targets = s->rows->series[row->series].targets;
            mere_tally_add(&s->tally, targets + row->row * s->tally.width, row->values);
        }
    }
    return MERE_OK;
}

static void restart(void *context) {
    mere_tally_clear(&((scorer *)context)->tally);
}

mere_status mere_rows_score(const mere_model *model, const mere_rows *rows,
                            const mere_progress *progress, mere_score *score) {
    scorer s = {rows, {mere_alloc(model->outputs, sizeof(mere_tally_column)), model->outputs, 0}};
    if (!s.tally.columns) {
        return MERE_ENOMEM;
    }
    mere_stream stream = {.series = rows->series,
                          .count = rows->count,
                          .skip = SIZE_MAX,
                          .consumer = {take, restart, &s, 4096},
                          .progress = progress,
                          .stage = "scoring"};
    for (size_t i = 0; i < rows->count; i++) {
        stream.skip = mere_min(stream.skip, rows->first[i]);
    }
    const mere_status status = mere_stream_run(model, &stream);
    *score = status == MERE_OK ? mere_tally_score_of(&s.tally, model) : MERE_NO_SCORE;
    free(s.tally.columns);
    return status;
}

mere_status mere_rows_score_persistence(const mere_rows *rows, size_t width, size_t horizon,
                                        mere_score *score) {
    mere_tally tally = {mere_alloc(width, sizeof(mere_tally_column)), width, 0};
    double *known = mere_alloc(width, sizeof *known);
    const bool made = tally.columns && known;
    for (size_t s = 0; made && s < rows->count; s++) {
        const mere_series *series = &rows->series[s];
        for (size_t m = 0; m < width; m++) {
            known[m] = NAN;
        }
        for (size_t row = horizon == 0; row < series->rows; row++) {
            const double *truth = series->targets + row * width;
            const double *latest = truth - mere_max(horizon, 1) * width;
            for (size_t m = 0; m < width; m++) {
                known[m] = isnan(latest[m]) ? known[m] : latest[m];
            }
            if (row >= rows->first[s]) {
                mere_tally_add(&tally, truth, known);
            }
        }
    }
    *score = made ? mere_tally_score(&tally) : MERE_NO_SCORE;
    free(tally.columns);
    free(known);
    return made ? MERE_OK : MERE_ENOMEM;
}
