#include "forecast/panel.h"

#include "internal/forecast.h"

enum { LEAST_COUNTED = 16, MANY_SERIES = 50, LEAST_KEPT = 12000, SHORTEST_KEPT = 2000 };

typedef struct {
    uint64_t hash;
    size_t index;
} ticket;

static int by_hash(const void *a, const void *b) {
    const ticket *left = a;
    const ticket *right = b;
    return left->hash != right->hash ? (left->hash > right->hash) - (left->hash < right->hash)
                                     : (left->index > right->index) - (left->index < right->index);
}

static size_t values_of(const mere_data *data, size_t series) {
    return mere_max(data->series[series].rows, LEAST_COUNTED) * data->targets;
}

// Bottom-k sampling. Sorts the series by hash, and counts those that fill the sample.
static mere_status draw(const mere_data *data, size_t most, ticket **tickets, size_t *count) {
    *tickets = mere_alloc(data->count, sizeof **tickets);
    MERE_TRY(*tickets ? MERE_OK : MERE_ENOMEM);
    for (size_t s = 0; s < data->count; s++) {
        const mere_series *one = &data->series[s];
        (*tickets)[s] = (ticket){mere_hash_values(one->inputs, one->rows * data->inputs, 1), s};
    }
    qsort(*tickets, data->count, sizeof **tickets, by_hash);
    *count = 0;
    for (size_t values = 0; *count < data->count && values < most; ++*count) {
        values += values_of(data, (*tickets)[*count].index);
    }
    return MERE_OK;
}

mere_status mere_forecaster_sample(const mere_data *data, bool *kept) {
    MERE_TRY(mere_data_check(data));
    ticket *tickets = NULL;
    size_t count = 0;
    MERE_TRY(draw(data, MERE_PANEL_VALUES, &tickets, &count));
    for (size_t k = 0; k < data->count; k++) {
        kept[tickets[k].index] = k < count;
    }
    free(tickets);
    return MERE_OK;
}

// Longer series count for more, as they do in the fit.
static size_t typical_length(const mere_data *data) {
    double total = 1e-9;
    double squares = 0;
    for (size_t s = 0; s < data->count; s++) {
        total += (double)data->series[s].rows;
        squares += (double)data->series[s].rows * (double)data->series[s].rows;
    }
    return (size_t)lround(squares / total);
}

mere_status mere_panel_init(mere_panel *panel, const mere_job *job, size_t rows) {
    const mere_data *data = job->data;
    mere_series *training = mere_clone(data->series, data->count, sizeof *training);
    *panel = (mere_panel){.data = {.series = training,
                                   .count = data->count,
                                   .inputs = data->inputs,
                                   .targets = data->targets,
                                   .known = data->known},
                          .rows = rows,
                          .progress = job->settings->progress};
    MERE_TRY(training ? MERE_OK : MERE_ENOMEM);
    for (size_t s = 0; s < data->count; s++) {
        training[s].rows = mere_min(job->split.training.series[s].rows + 1, training[s].rows);
    }
    ticket *tickets = NULL;
    size_t count = 0;
    if (draw(&panel->data, MERE_PANEL_VALUES / MERE_PANEL_ROWS * rows, &tickets, &count) ==
        MERE_OK) {
        panel->series = mere_alloc(count, sizeof *panel->series);
        panel->cuts = panel->series ? mere_alloc(count, sizeof *panel->cuts) : NULL;
    }
    for (size_t k = 0; panel->cuts && k < count; k++) {
        panel->series[k] = training[tickets[k].index];
    }
    free(tickets);
    free(training);
    panel->data.series = panel->series;
    MERE_TRY(panel->cuts ? MERE_OK : MERE_ENOMEM);
    panel->data.count = count;
    panel->length = typical_length(&panel->data);
    return MERE_OK;
}

void mere_panel_release(mere_panel *panel) {
    free(panel->series);
    free(panel->cuts);
}

void mere_panel_cut(mere_panel *panel, size_t steps, size_t season) {
    const mere_data *data = &panel->data;
    // the columns of a wide table make up for their length, but each must still show its seasons
    const size_t kept =
        mere_min(mere_max(MERE_PANEL_VALUES / data->targets, SHORTEST_KEPT), LEAST_KEPT);
    const size_t most =
        mere_max(3 * panel->rows / data->targets, mere_min(panel->rows, kept) + 4 * steps);
    panel->steps = steps;
    for (size_t s = 0; s < data->count; s++) {
        mere_series *one = &panel->series[s];
        const size_t dropped = one->rows - mere_min(one->rows, most);
        *one = (mere_series){one->rows - dropped, one->inputs + dropped * data->inputs,
                             one->targets ? one->targets + dropped * data->targets : NULL};
        // a few series must make up for their number by many origins
        const size_t held = data->count >= MANY_SERIES ? steps + mere_min(season, steps) / 2
                                                       : mere_max(steps + season, one->rows / 4);
        panel->cuts[s] = one->rows - mere_min(held, one->rows / 2);
    }
    panel->length = typical_length(data);
}

mere_panel mere_panel_part(const mere_panel *panel, size_t values) {
    mere_panel part = *panel;
    part.data.count = 0;
    for (size_t taken = 0; part.data.count < panel->data.count && taken < values;) {
        taken += values_of(&panel->data, part.data.count++);
    }
    return part;
}
