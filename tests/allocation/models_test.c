// Building, running, fitting, saving and exporting, with each allocation failed in turn.
#include "internal/pieces.h"
#include "layers/samples.h"
#include "support/each_failure.h"
#include "support/failing.h"
#include "support/folder.h"

#include <string.h>

// ---- Building, running, saving and exporting

static mere_status parse_print_and_build(workspace *w) {
    mere_spec *spec = NULL;
    MERE_TRY(mere_spec_parse(w->json, strlen(w->json), &spec));
    MERE_TRY(mere_model_new(spec, &w->made));
    MERE_TRY(mere_spec_print(mere_model_spec(w->made), (char **)&w->bytes));
    MERE_TRY(run_made(w));
    w->result[0] += (double)strlen(w->bytes);
    return MERE_OK;
}

static mere_status adapt(workspace *w) {
    return mere_adapt(w->model, w->state, 3, values, NULL, w->result);
}

static void every_layer(void **unused) {
    (void)unused;
    for (size_t i = 0; i < MERE_LENGTH(samples); i++) {
        fail_each_with(parse_print_and_build, samples[i], NULL);
        mere_model *model = described(samples[i]);
        call *exporting = mere_model_parts(model) ? NULL : export_code;
        fail_each(model, save_and_load, adapt, exporting);
    }
}

// ---- Fitting

static mere_status fit(workspace *w) {
    MERE_TRY(mere_fit(w->model, w->state, &short_rows, 1, NULL));
    stop_failing();
    return mere_step(w->model, w->state, values, w->result);
}

static mere_status fit_long(workspace *w) {
    return mere_fit(w->model, w->state, &(mere_series){LONG, values, values + WIDTH}, 1, NULL);
}

static mere_status learn(workspace *w) {
    return mere_learn(w->model, w->state, &short_rows, NULL, w->result);
}

static mere_status learn_one_row(workspace *w) {
    return mere_learn(w->model, w->state, &(mere_series){1, values, values}, NULL, w->result);
}

static mere_status learn_features(workspace *w) {
    return mere_learn_features(w->model, &(mere_series){3, values, values}, w->result);
}

static mere_status run_long(workspace *w) {
    return mere_run(w->model, w->state, LONG, values, w->result, NULL);
}

static mere_status run_batch(workspace *w) {
    return mere_run_batch(w->model, pieces, PIECES, NULL, w->result);
}

static mere_status forecast(workspace *w) {
    return mere_forecast(w->model, w->state, 3, w->result, NULL);
}

static mere_status drive(workspace *w) {
    return mere_drive(w->model, w->state, &short_rows, NULL);
}

static mere_status through_a_file(workspace *w) {
    MERE_TRY(mere_save(w->model, w->state, "model.mere"));
    MERE_TRY(mere_load("model.mere", &w->made, &w->made_state));
    return run_made(w);
}

static mere_status sum_in_parts(workspace *w) {
    mere_sums *sums = NULL;
    mere_sums *read = NULL;
    size_t size = 0;
    mere_status status = mere_sums_new(w->model, &sums);
    status = status ? status : mere_sums_add(sums, w->model, NULL, &short_rows, 1, NULL);
    status = status ? status : mere_sums_to_bytes(sums, &w->bytes, &size);
    status = status ? status : mere_sums_from_bytes(w->bytes, size, &read);
    status = status ? status : mere_sums_merge(sums, read);
    status = status ? status : mere_sums_solve(sums, w->model);
    mere_sums_free(sums);
    mere_sums_free(read);
    return status;
}

// clang-format off
static const char *const online[] = {LAYERS({"type": "esn", "neurons": 6}, {"type": "rls"}), LAYERS({"type": "esn", "neurons": 6}, {"type": "lms"})};
static const char *const trainable[] = {
    LAYERS({"type": "esn", "neurons": 45}, {"type": "ridge", "bounded": true}),
    LAYERS({"type": "esn", "neurons": 5, "feedback_weights": 0.1}, {"type": "ridge"}),
    LAYERS({"type": "intrinsic_plasticity", "neurons": 4}, {"type": "local_plasticity", "neurons": 4},
         {"type": "ridge", "penalty": 1e-3}),
    LAYERS({"type": "spiking", "neurons": 5, "stdp": true, "weights": 0.1}, {"type": "ridge"}),
    LAYERS({"type": "esn", "neurons": 6}, {"type": "svr"}),
    LAYERS({"type": "esn", "neurons": 6}, {"type": "svr", "kernel": "linear"}),
};
// clang-format on

static void fitting(void **unused) {
    (void)unused;
    fail_each(fitted(plain), fit, fit_long, run_long, run_batch, forecast, drive, through_a_file,
              sum_in_parts);
    for (size_t i = 0; i < MERE_LENGTH(online); i++) {
        fail_each(fitted(online[i]), fit, learn, learn_one_row, learn_features);
    }
    for (size_t i = 0; i < MERE_LENGTH(trainable); i++) {
        fail_each(described(trainable[i]), fit);
    }
}

// ---- Initialisers and generators, each named by `json`

static mere_status draw(workspace *w) {
    mere_spec *weights = mere_spec_new(w->json);
    const mere_status status = mere_weights_fill(weights, 12, 12, 1, w->result);
    mere_spec_free(weights);
    return status;
}

static mere_status generate(workspace *w) {
    mere_dataset *dataset = NULL;
    MERE_TRY(mere_generate(mere_generator(w->json), 2, 1, &dataset));
    w->result[0] = dataset->values[2 * dataset->cols - 1];
    mere_dataset_free(dataset);
    return MERE_OK;
}

static void initialisers_and_generators(void **unused) {
    (void)unused;
    static workspace w;
    const mere_kind *kind = NULL;
    for (size_t i = 0; (kind = mere_kind_at(i)); i++) {
        w.json = kind->name;
        // a few need options, or another shape
        if (kind->family == MERE_FAMILY_WEIGHTS && draw(&w) == MERE_OK) {
            fail_each_with(draw, kind->name, NULL);
        }
    }
    for (size_t i = 0; (kind = mere_generator_at(i)); i++) {
        fail_each_with(generate, kind->name, NULL);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(every_layer),
        test_in_folder(fitting),
        cmocka_unit_test(initialisers_and_generators),
    };
    return cmocka_run_group_tests(tests, set_up_failures, NULL);
}
