// Divides the data into lessons.
#include "shrink/lesson.h"

#include <string.h>

enum {
    VALIDATION_PARTS = 5,
    SHORT_SERIES = 100,  // among several, a series of fewer scored rows is not cut
    LEAST_TRAINING_ROWS = 16,
    LEAST_VALIDATION_ROWS = 3,
    LEAST_PIECES = 16,
    SHORTEST_PIECE = 32,
    RUN_LEADS = 8,  // a validation run starts so many leads early, which stands for all the past
};

static bool is_scored(const mere_syllabus *syllabus, size_t series, size_t row) {
    const double *targets = syllabus->series[series].targets + row * syllabus->outputs;
    bool known = false;
    for (size_t m = 0; !known && m < syllabus->outputs; m++) {
        known = !isnan(targets[m]);
    }
    return known;
}

static size_t count_scored(const mere_syllabus *syllabus, size_t series, size_t from, size_t to) {
    size_t count = 0;
    for (size_t row = from; row < to; row++) {
        count += is_scored(syllabus, series, row);
    }
    return count;
}

// Validation takes the end of each series, as a forecast would meet it, or whole short series.
static void cut_series(const mere_syllabus *syllabus, mere_series *early) {
    size_t short_ones = 0;
    for (size_t s = 0; s < syllabus->count; s++) {
        early[s] = syllabus->series[s];
        const size_t scored = count_scored(syllabus, s, syllabus->warmup, early[s].rows);
        if (scored < SHORT_SERIES && syllabus->count >= VALIDATION_PARTS) {
            short_ones += scored > 0;
            early[s].rows = scored > 0 && short_ones % VALIDATION_PARTS == 0 ? 0 : early[s].rows;
            continue;
        }
        for (size_t held = 0; held < scored / VALIDATION_PARTS;) {
            held += is_scored(syllabus, s, --early[s].rows);
        }
    }
}

typedef struct {
    const mere_syllabus *syllabus;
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

static void add_stretch(const tiling *t, mere_lesson *lesson, size_t series, size_t from,
                        size_t to) {
    mere_segment segment = {.series = series, .first = lesson->count};
    for (size_t row = from; row < to; row++) {
        if (is_scored(t->syllabus, series, row)) {
            memcpy(lesson->targets + lesson->count * lesson->outputs,
                   lesson->series[series].targets + row * lesson->outputs,
                   lesson->outputs * sizeof(double));
            lesson->rows[lesson->count++] = row;
            segment.end = row + 1;
        }
    }
    segment.stop = lesson->count;
    const size_t first_row = lesson->rows[segment.first];
    add_segment(&lesson->pieces, segment, first_row, t->syllabus->lead, false);
    add_segment(&lesson->runs, segment, first_row,
                t->syllabus->lead * (t->validation ? RUN_LEADS : 1), true);
}

// Takes evenly spread stretches. Without a lesson, it only counts them and their scored rows.
static void tile(const tiling *t, mere_lesson *lesson, size_t *stretches, size_t *rows) {
    double owed = 0;
    *stretches = *rows = 0;
    for (size_t s = 0; s < t->syllabus->count; s++) {
        const size_t start = mere_max(t->syllabus->warmup, t->validation ? t->early[s].rows : 0);
        const size_t end = (t->validation ? t->syllabus->series : t->early)[s].rows;
        for (size_t from = start; from < end; from += t->length) {
            const size_t to = mere_min(from + t->length, end);
            const size_t scored = count_scored(t->syllabus, s, from, to);
            owed += t->share * (double)scored;
            if (scored == 0 || owed <= 0) {
                continue;
            }
            owed -= (double)scored;
            *stretches += 1;
            *rows += scored;
            if (lesson) {
                add_stretch(t, lesson, s, from, to);
            }
        }
    }
}

static mere_status make_lesson(mere_lesson *lesson, const mere_syllabus *syllabus,
                               const mere_series *early, bool validation) {
    tiling t = {syllabus, early, validation, syllabus->lead * 8 / 5 + 1, 1};
    size_t stretches = 0;
    size_t rows = 0;
    tile(&t, NULL, &stretches, &rows);
    if (rows < (validation ? LEAST_VALIDATION_ROWS : LEAST_TRAINING_ROWS)) {
        return mere_fail(MERE_EINVAL,
                         "too few rows to shrink on: it needs at least %d with a target after the "
                         "warm-up of %zu, and any test rows besides; the data leaves %zu for %s",
                         LEAST_TRAINING_ROWS * VALIDATION_PARTS / (VALIDATION_PARTS - 1),
                         syllabus->warmup, rows, validation ? "validation" : "training");
    }
    const size_t most = validation ? syllabus->most_rows / 2 : syllabus->most_rows;
    t.share = fmin((double)most / (double)rows, 1);
    if (!validation) {
        t.length =
            mere_min(t.length, mere_max(mere_min(rows, most) / LEAST_PIECES, SHORTEST_PIECE));
    }
    tile(&t, NULL, &stretches, &rows);
    *lesson = (mere_lesson){.series = syllabus->series,
                            .outputs = syllabus->outputs,
                            .rows = mere_alloc(rows, sizeof(size_t)),
                            .pieces = {mere_alloc(stretches, sizeof(mere_segment)), 0},
                            .runs = {mere_alloc(stretches, sizeof(mere_segment)), 0},
                            .targets = mere_alloc(rows * syllabus->outputs, sizeof(double)),
                            .shares = mere_alloc(syllabus->outputs, sizeof(double))};
    if (!lesson->rows || !lesson->pieces.items || !lesson->runs.items || !lesson->targets ||
        !lesson->shares) {
        return MERE_ENOMEM;
    }
    tile(&t, lesson, &stretches, &rows);
    return MERE_OK;
}

typedef struct {
    double count, mean, squares;  // about the mean
} column_sums;

static column_sums sum_column(const mere_lesson *lesson, size_t output) {
    column_sums sums = {0};
    for (size_t i = 0; i < lesson->count; i++) {
        const double value = lesson->targets[i * lesson->outputs + output];
        if (!isnan(value)) {
            const double change = value - sums.mean;
            sums.mean += change / ++sums.count;
            sums.squares += change * (value - sums.mean);
        }
    }
    return sums;
}

static void rescale_column(mere_lesson *lesson, size_t output, double mean, double deviation) {
    for (size_t i = 0; i < lesson->count; i++) {
        double *value = &lesson->targets[i * lesson->outputs + output];
        *value = (*value - mean) / deviation;
    }
    const column_sums sums = sum_column(lesson, output);
    const double spread = sums.squares > 0 ? sums.squares : fmax(sums.count, 1);
    lesson->shares[output] = 1 / (spread * (double)lesson->outputs);
}

void mere_lessons_standardise(mere_lessons *lessons) {
    const size_t outputs = lessons->training.outputs;
    for (size_t m = 0; m < outputs; m++) {
        const column_sums sums = sum_column(&lessons->training, m);
        const double deviation = sums.squares > 0 ? sqrt(sums.squares / sums.count) : 1;
        rescale_column(&lessons->training, m, sums.mean, deviation);
        rescale_column(&lessons->validation, m, sums.mean, deviation);
        lessons->scaling[m] += sums.mean * lessons->scaling[outputs + m];
        lessons->scaling[outputs + m] *= deviation;
    }
}

mere_status mere_lessons_init(mere_lessons *lessons, const mere_syllabus *syllabus) {
    *lessons = (mere_lessons){.early = mere_alloc(syllabus->count, sizeof(mere_series)),
                              .scaling = mere_alloc(2 * syllabus->outputs, sizeof(double))};
    if (!lessons->early || !lessons->scaling) {
        return MERE_ENOMEM;
    }
    cut_series(syllabus, lessons->early);
    MERE_TRY(make_lesson(&lessons->training, syllabus, lessons->early, false));
    MERE_TRY(make_lesson(&lessons->validation, syllabus, lessons->early, true));
    for (size_t m = 0; m < syllabus->outputs; m++) {
        lessons->scaling[syllabus->outputs + m] = 1;
    }
    mere_lessons_standardise(lessons);
    return MERE_OK;
}

static void release_lesson(mere_lesson *lesson) {
    free(lesson->rows);
    free(lesson->pieces.items);
    free(lesson->runs.items);
    free(lesson->targets);
    free(lesson->shares);
}

void mere_lessons_release(mere_lessons *lessons) {
    release_lesson(&lessons->training);
    release_lesson(&lessons->validation);
    free(lessons->early);
    free(lessons->scaling);
    *lessons = (mere_lessons){0};
}
