// Sets the thresholds of PPV pools to quantiles of their inputs, from a few steps of a few series.
#include "base/random.h"
#include "base/threads.h"
#include "kernels/counts.h"
#include "layers/features/pool.h"
#include "model/advance.h"
#include "readout/training.h"

enum { SERIES = 32, SAMPLES_PER_LEVEL = 4, MOST_ROWS = 50000 };

typedef struct {
    mere_layer *layer;
    size_t count;
    double *values;  // inputs x count
} sample;

typedef struct {
    const mere_model *model;
    const mere_training *training;
    sample *samples;
    size_t pools, series;
    const mere_state *rest;
} survey;

// One of the survey's series on its way through the model. It gives every so-many-th sample.
typedef struct {
    const survey *survey;
    size_t number, rows;
    size_t pool;  // the one that was seen last
} visit;

static bool add_pool(mere_layer *layer, size_t depth, void *context) {
    (void)depth;
    survey *s = context;
    if (!mere_pool_learns(layer)) {
        return true;
    }
    const size_t levels = ((const mere_pool_options *)layer->options)->levels;
    const size_t count = mere_max(SERIES, SAMPLES_PER_LEVEL * levels);
    sample *more = mere_resize(s->samples, s->pools + 1, sizeof *more);
    if (!more) {
        return false;
    }
    s->samples = more;
    more[s->pools] = (sample){layer, count, mere_alloc(layer->inputs, count * sizeof(double))};
    return more[s->pools++].values != NULL;
}

static void see(void *context, const mere_layer *layer, const mere_block *block) {
    visit *v = context;
    if (!mere_pool_learns(layer)) {
        return;
    }
    while (v->survey->samples[v->pool].layer != layer) {
        v->pool = (v->pool + 1) % v->survey->pools;
    }
    const sample *taken = &v->survey->samples[v->pool];
    const size_t skip = ((const mere_pool_options *)layer->options)->skip;
    const size_t first = skip < v->rows ? skip : 0;
    for (size_t k = v->number; k < taken->count; k += v->survey->series) {
        const size_t row = first + mere_seed_at(layer->seed, k) % (v->rows - first);
        const size_t step = row - block->memory->clock[0];
        for (size_t i = 0; step < block->in.steps && i < layer->inputs; i++) {
            taken->values[i * taken->count + k] =
                mere_real_get(layer->target, mere_view_step(&block->in, step), i);
        }
    }
}

// A bad input ends a series early, and is left for the fit itself to report.
static void run_series(const survey *s, size_t number, mere_memory memory) {
    const size_t first = number * s->training->count / s->series;
    const size_t choices = (number + 1) * s->training->count / s->series - first;
    const mere_series *series = &s->training->series[first + mere_seed_at(0, number) % choices];
    visit v = {s, number, mere_min(series->rows, MOST_ROWS), 0};
    memory.observer = &(mere_observer){see, &v};
    mere_memory_copy(s->model, &memory, 0, &s->rest->memory, 0);
    mere_fault fault;
    for (size_t row = 0; row < v.rows; row += memory.most_steps) {
        const size_t steps = mere_min(v.rows - row, memory.most_steps);
        const mere_pass pass = {.unread = steps};
        if (!mere_feed(s->model, &memory, 0, series, row, steps, pass, &fault)) {
            return;
        }
        mere_advance(s->model, &memory, steps, pass);
    }
}

static mere_status run_survey(const survey *s) {
    const double steps = (double)(s->series * s->training->series[0].rows);
    const size_t workers =
        s->model->in_order ? 1 : (size_t)mere_workers_for(mere_model_cost(s->model) * steps / 8);
    mere_memory *memories = mere_alloc(workers, sizeof *memories);
    mere_status status = memories ? MERE_OK : MERE_ENOMEM;
    for (size_t w = 0; status == MERE_OK && w < workers; w++) {
        status = mere_memory_init(&memories[w], s->model, 1, mere_unread_block_steps(s->model));
    }
    if (status == MERE_OK) {
#pragma omp parallel for num_threads((int)workers) schedule(static, 1)
        for (size_t w = 0; w < workers; w++) {
            for (size_t number = w; number < s->series; number += workers) {
                run_series(s, number, memories[w]);
            }
        }
    }
    for (size_t w = 0; memories && w < workers; w++) {
        mere_memory_release(&memories[w]);
    }
    free(memories);
    return status;
}

// By insertion, since there are thousands of short lists.
static void sort(double *values, size_t count) {
    for (size_t n = 1; n < count; n++) {
        const double value = values[n];
        size_t at = n;
        for (; at > 0 && values[at - 1] > value; at--) {
            values[at] = values[at - 1];
        }
        values[at] = value;
    }
}

// An input's quantiles are evenly spaced, and those of its neighbours fall between them.
static mere_status set_thresholds(const sample *taken) {
    const double golden = 0.6180339887498949;
    mere_layer *layer = taken->layer;
    const size_t levels = ((const mere_pool_options *)layer->options)->levels;
    mere_matrix *thresholds = mere_matrix_dense(levels, layer->inputs);
    for (size_t i = 0; thresholds && i < layer->inputs; i++) {
        double *values = taken->values + i * taken->count;
        sort(values, taken->count);
        const double offset = fmod(0.5 + golden * (double)i, 1);
        for (size_t l = 0; l < levels; l++) {
            const double value =
                values[(size_t)(((double)l + offset) / (double)levels * (double)taken->count)];
            thresholds->values[l * layer->inputs + i] =
                isfinite(value) ? value + MERE_COUNT_MARGIN * (1 + fabs(value)) : 0;
        }
    }
    MERE_TRY(mere_spec_hold(layer->spec, "thresholds", thresholds));
    return mere_layer_repack(layer);
}

mere_status mere_train_thresholds(mere_model *model, const mere_training *training) {
    survey s = {model, training, .series = mere_min(training->count, SERIES)};
    mere_state *rest = NULL;
    mere_status status = mere_model_walk(model, add_pool, &s) ? MERE_OK : MERE_ENOMEM;
    if (status == MERE_OK && s.pools > 0) {
        status = mere_state_new(model, &rest);
        s.rest = rest;
        status = status == MERE_OK ? run_survey(&s) : status;
    }
    for (size_t p = 0; p < s.pools; p++) {
        status = status == MERE_OK ? set_thresholds(&s.samples[p]) : status;
        free(s.samples[p].values);
    }
    free(s.samples);
    mere_state_free(rest);
    return status;
}
