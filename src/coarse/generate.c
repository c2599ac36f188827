#include "coarse/generate.h"

#include "base/random.h"
#include "evaluate/closed_loop.h"
#include "evaluate/tally.h"

enum { SERIES = 20, ROWS = 800, WARMUP = 200, MOST_INPUTS = 256 };

// Noise through two one-pole filters, whose time scale doubles every third series.
static void colour_noise(const mere_model *model, size_t series, mere_random *random,
                         double *rows) {
    const size_t width = model->inputs;
    const double pole = 1 - exp2(-(double)series / 3);
    const double gain = sqrt(pow(1 - pole * pole, 3) / (1 + pole * pole));
    for (size_t j = 0; j < width; j++) {
        double once = 0;
        double twice = 0;
        for (size_t t = 0; t < ROWS; t++) {
            once = pole * once + gain * mere_random_normal(random);
            twice = pole * twice + once;
            rows[t * width + j] = model->input_scaling[j] + model->input_scaling[width + j] * twice;
        }
    }
}

// Each step errs as much as the model's own do, which keeps it from settling on a cycle.
static mere_status forecast(const mere_model *model, mere_state *state, mere_random *random,
                            double *rows) {
    const size_t width = model->inputs;
    const double error = mere_model_task(model)->fitted_nrmse;
    MERE_TRY(mere_reset(model, state));
    for (size_t t = 0; t < ROWS; t++) {
        double *row = rows + t * width;
        MERE_TRY(t > 0 ? mere_step(model, state, row - width, row) : MERE_OK);
        for (size_t j = 0; j < width; j++) {
            const double mean = model->input_scaling[j];
            const double deviation = model->input_scaling[width + j];
            // from rest a model's first outputs are wild, so the loop is closed by degrees
            const double trust = fmin(2 * (double)t / WARMUP, 1);
            const double offset = fmin(fmax((row[j] - mean) / deviation, -4), 4);
            row[j] = t < WARMUP / 2 ? mean + deviation * trust * offset : row[j];
            row[j] += deviation * error * mere_random_normal(random);
        }
    }
    return MERE_OK;
}

static mere_status is_like_the_data(const mere_model *model, const double *values, bool *alike) {
    const size_t width = model->inputs;
    mere_tally tally;
    MERE_TRY(mere_tally_init(&tally, width));
    for (size_t t = 0; t < (size_t)SERIES * ROWS; t++) {
        if (t % ROWS >= WARMUP) {
            mere_tally_add(&tally, values + t * width, model->input_scaling);
        }
    }
    *alike = true;
    for (size_t j = 0; j < width; j++) {
        const mere_tally_column *column = &tally.columns[j];
        const double unit = mere_column_unit(column) / model->input_scaling[width + j];
        const double about_own_mean = unit * sqrt(mere_column_variance(column));
        const double about_the_datas = unit * sqrt(column->loss / column->count);
        *alike &= about_own_mean > 0.8 && about_the_datas < 1.25;
    }
    free(tally.columns);
    return MERE_OK;
}

static mere_status forecast_all(const mere_model *model, mere_random *random, double *values,
                                bool *alike) {
    mere_state *state = NULL;
    mere_status status = mere_state_new(model, &state);
    for (size_t s = 0; status == MERE_OK && s < SERIES; s++) {
        status = forecast(model, state, random, values + s * ROWS * model->inputs);
    }
    mere_state_free(state);
    status = status == MERE_OK ? is_like_the_data(model, values, alike) : status;
    return status == MERE_ENUMERIC ? MERE_OK : status;
}

mere_status mere_generate_inputs(const mere_model *model, uint64_t seed, mere_excerpt **excerpt) {
    const mere_task_options *task = mere_model_task(model);
    *excerpt = NULL;
    if (!task || task->sequences || task->fitted_nrmse == 0 || !model->input_scaling ||
        !model->output_scaling || model->inputs > MOST_INPUTS) {
        return MERE_OK;
    }
    double *values = mere_alloc((size_t)SERIES * ROWS, model->inputs * sizeof *values);
    MERE_TRY(values ? MERE_OK : MERE_ENOMEM);
    mere_random random = mere_random_from(seed);
    bool alike = false;
    mere_status status =
        mere_task_loops(model) ? forecast_all(model, &random, values, &alike) : MERE_OK;
    mere_series series[SERIES];
    for (size_t s = 0; s < SERIES; s++) {
        series[s] = (mere_series){ROWS, values + s * ROWS * model->inputs, NULL};
        if (!alike) {
            colour_noise(model, s, &random, values + s * ROWS * model->inputs);
        }
    }
    const mere_excerpt_source source = {series,          SERIES, model->inputs, 0,
                                        MERE_MOST_WIDTH, WARMUP, false};
    status = status == MERE_OK ? mere_excerpt_new(&source, excerpt) : status;
    free(values);
    return status;
}
