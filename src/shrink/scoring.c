// Runs a model over a lesson's runs.
#include "model/stream.h"
#include "shrink/lesson.h"

#include <string.h>

enum { BATCH_ROWS = 512 };

typedef struct {
    const mere_lesson *lesson;
    size_t width;
    double *out;
} collector;

static int compare_rows(const void *a, const void *b) {
    return (*(const size_t *)a > *(const size_t *)b) - (*(const size_t *)a < *(const size_t *)b);
}

static mere_status take_scored(void *context, const mere_row *rows, size_t count) {
    const collector *c = context;
    const size_t *scored = c->lesson->rows;
    for (const mere_row *r = rows; r < rows + count; r++) {
        const mere_segment *run = &c->lesson->runs.items[r->series];
        const size_t row = run->start + r->row;
        const size_t *found =
            bsearch(&row, scored + run->first, run->stop - run->first, sizeof row, compare_rows);
        if (found) {
            memcpy(c->out + (found - scored) * c->width, r->values, c->width * sizeof *c->out);
        }
    }
    return MERE_OK;
}

static void overwrite_later(void *context) {
    (void)context;
}

static mere_status collect(const mere_lesson *lesson, const mere_model *model, bool features,
                           double *out) {
    mere_series *runs = mere_alloc(lesson->runs.count, sizeof *runs);
    if (!runs) {
        return MERE_ENOMEM;
    }
    for (size_t i = 0; i < lesson->runs.count; i++) {
        runs[i] = mere_segment_series(lesson, &lesson->runs.items[i], model->inputs);
    }
    collector c = {lesson, features ? model->features : model->outputs, out};
    const mere_stream stream = {.series = runs,
                                .count = lesson->runs.count,
                                .features = features,
                                .training = features && model->feedback,
                                .consumer = {take_scored, overwrite_later, &c, BATCH_ROWS}};
    const mere_status status = mere_stream_run(model, &stream);
    free(runs);
    return status;
}

mere_status mere_lesson_features(const mere_lesson *lesson, const mere_model *model, double *out) {
    return collect(lesson, model, true, out);
}

// The caller frees *predicted, even after a failure.
static mere_status predict(const mere_lessons *lessons, const mere_lesson *lesson,
                           const mere_model *model, double **predicted) {
    const size_t outputs = model->outputs;
    double *values = *predicted = mere_alloc(lesson->count * outputs, sizeof *values);
    MERE_TRY(values ? collect(lesson, model, false, values) : MERE_ENOMEM);
    for (double *row = values; row < values + lesson->count * outputs; row += outputs) {
        for (size_t m = 0; m < outputs; m++) {
            row[m] = (row[m] - lessons->scaling[m]) / lessons->scaling[outputs + m];
        }
    }
    return MERE_OK;
}

mere_status mere_lessons_complete(mere_lessons *lessons, const mere_model *teacher) {
    mere_lesson *lesson = &lessons->training;
    double *predicted = NULL;
    mere_status status = MERE_OK;
    for (size_t i = 0; status == MERE_OK && i < lesson->count * lesson->outputs; i++) {
        if (isnan(lesson->targets[i])) {
            status = predicted ? MERE_OK : predict(lessons, lesson, teacher, &predicted);
            lesson->targets[i] = status == MERE_OK ? predicted[i] : NAN;
        }
    }
    if (predicted && status == MERE_OK) {
        mere_lessons_standardise(lessons);
    }
    free(predicted);
    return status;
}

double mere_lesson_error(const mere_lesson *lesson, const double *predicted) {
    double sum = 0;
    for (size_t i = 0; i < lesson->count; i++) {
        for (size_t m = 0, at = i * lesson->outputs; m < lesson->outputs; m++, at++) {
            const double error = predicted[at] - lesson->targets[at];
            sum += isnan(lesson->targets[at]) ? 0 : lesson->shares[m] * error * error;
        }
    }
    return isfinite(sum) ? sqrt(sum) : INFINITY;
}

mere_status mere_validate(const mere_lessons *lessons, const mere_model *model, double *error) {
    double *predicted = NULL;
    const mere_status status = predict(lessons, &lessons->validation, model, &predicted);
    *error = status == MERE_OK ? mere_lesson_error(&lessons->validation, predicted) : INFINITY;
    free(predicted);
    return status == MERE_ENUMERIC ? MERE_OK : status;
}
