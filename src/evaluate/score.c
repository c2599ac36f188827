#include "evaluate/score.h"

#include "model/stream.h"

mere_score mere_tally_score_of(const mere_tally *tally, const mere_model *model) {
    mere_score score = mere_tally_score(tally);
    const mere_task_options *task = mere_model_task(model);
    if (task && task->classes) {
        score.accuracy = (double)tally->right / (double)tally->rows;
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
    scorer s = {.rows = rows};
    MERE_TRY(mere_tally_init(&s.tally, model->outputs));
    mere_stream stream = {.series = rows->series,
                          .count = rows->count,
                          .skip = SIZE_MAX,
                          .last_only = true,
                          .consumer = {take, restart, &s, 4096},
                          .progress = progress,
                          .stage = "scoring"};
    for (size_t i = 0; i < rows->count; i++) {
        stream.skip = mere_min(stream.skip, rows->first[i]);
        stream.last_only &= rows->first[i] + 1 == rows->series[i].rows;
    }
    const mere_status status = mere_stream_run(model, &stream);
    *score = status == MERE_OK ? mere_tally_score_of(&s.tally, model) : MERE_NO_SCORE;
    free(s.tally.columns);
    return status;
}

mere_status mere_rows_score_persistence(const mere_rows *rows, size_t width, size_t horizon,
                                        mere_score *score) {
    mere_tally tally;
    MERE_TRY(mere_tally_init(&tally, width));
    double *known = mere_alloc(width, sizeof *known);
    const bool made = known != NULL;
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

mere_status mere_rows_score_any(const mere_model *model, const mere_rows *rows,
                                const mere_progress *progress, mere_score *score) {
    const mere_status status = mere_rows_score(model, rows, progress, score);
    if (status == MERE_ENUMERIC) {
        *score = (mere_score){mere_rows_total(rows), INFINITY, INFINITY, NAN};
    }
    return status == MERE_ENUMERIC ? MERE_OK : status;
}
