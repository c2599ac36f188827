// Fails the allocations of a call in turn. The outcome is an error that leaves the model and the
// state as they were, or else the usual result: never a crash or a leak.
#include "base/memory.h"
#include "layers/samples.h"
#include "spires/configs.h"
#include "support/failing.h"
#include "support/folder.h"
#include "support/models.h"

#include <jansson.h>
#include <string.h>

enum { LONG = 600, SHORT = 40, WIDTH = 2 };
static double values[(LONG + 1) * WIDTH];
static const mere_series long_rows = {LONG, values, values + WIDTH};
static const mere_series rows = {SHORT, values, values + WIDTH};
static const mere_series pieces[] = {
    {9, values, values + 2},         {7, values + 20, values + 22},
    {9, values + 40, values + 42},   {8, values + 90, values + 92},
    {9, values + 130, values + 132}, {6, values + 150, values + 152}};
static const mere_data data = {&(mere_series){60, values, NULL}, 1, WIDTH, WIDTH};
static const mere_sequences labelled = {pieces, MERE_LENGTH(pieces), WIDTH,
                                        .labels = (const char *[]){"a", "b", "a", "b", "a", "b"}};

// What a call leaves here is released for it.
typedef struct {
    const char *json;
    mere_model *model, *made;
    mere_state *state, *made_state;
    void *bytes;
    double result[8192];
} workspace;

typedef mere_status call(workspace *w);

// A call starts from a copy of the model, if there is one, and a state that has run a little.
static void prepare(workspace *w, const char *json, const mere_model *model) {
    *w = (workspace){.json = json};
    if (model) {
        assert_ok(mere_model_copy(model, &w->model));
        w->state = rested(w->model);
        assert_ok(mere_adapt(w->model, w->state, 2, values, NULL, NULL));
    }
}

static void release(workspace *w) {
    free(w->bytes);
    mere_state_free(w->state);
    mere_state_free(w->made_state);
    mere_model_free(w->model);
    mere_model_free(w->made);
}

static uint64_t fingerprint(const mere_model *model, const mere_state *state) {
    void *bytes = NULL;
    size_t size = 0;
    assert_ok(model ? mere_save_bytes(model, state, &bytes, &size) : MERE_OK);
    uint64_t hash = 0;
    for (size_t i = 0; i < size; i++) {
        hash = hash * 1000003 + ((const uint8_t *)bytes)[i];
    }
    free(bytes);
    return hash;
}

static void check_outcome(const workspace *w, mere_status status, uint64_t before, double wanted,
                          size_t index) {
    if (status == MERE_OK) {
        assert_close(w->result[0], wanted, 1e-9);
    } else if (status != MERE_ENOMEM || !strstr(mere_last_error(), "memory")) {
        fail_at(__FILE__, __LINE__, "allocation %zu: %s", index, mere_last_error());
    } else if (fingerprint(w->model, w->state) != before) {
        fail_at(__FILE__, __LINE__, "allocation %zu changed the model or the state", index);
    }
}

static void fail_each_with(call *tried, const char *json, const mere_model *model) {
    static workspace w;
    prepare(&w, json, model);
    const uint64_t before = fingerprint(w.model, w.state);
    start_survey();
    const mere_status usual = tried(&w);
    const size_t *indices = NULL;
    const size_t count = finish_survey(&indices);
    const double wanted = w.result[0];
    release(&w);
    assert_ok(usual);
    size_t refusals = 0;
    // the longest calls are sampled, unless all is asked for
    const size_t stride = count > 250 && !getenv("MERE_EVERY_FAILURE") ? 3 : 1;
    for (size_t k = 0; k < count; k += stride) {
        prepare(&w, json, model);
        mere_set_error("no message");
        start_failing(indices[k], k % 2);
        const mere_status status = tried(&w);
        stop_failing();
        check_outcome(&w, status, before, wanted, indices[k]);
        refusals += status != MERE_OK;
        release(&w);
    }
    assert_that(refusals > 0);
}

static mere_model *described(const char *json) {
    mere_spec *spec = NULL;
    assert_ok(mere_spec_parse(json, strlen(json), &spec));
    return built(spec);
}

static mere_model *fitted(const char *json) {
    mere_model *model = described(json);
    assert_ok(mere_fit(model, NULL, &rows, 1, NULL));
    return model;
}

// It owns the model, which may be NULL.
#define fail_each(model, ...) fail_calls(model, (call *[]){__VA_ARGS__, NULL})
static void fail_calls(mere_model *model, call *const *calls) {
    for (; *calls; calls++) {
        fail_each_with(*calls, NULL, model);
    }
    mere_model_free(model);
}

static mere_status run_made(workspace *w) {
    return mere_run(w->made, w->made_state, 3, values, w->result, NULL);
}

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

static mere_status save_and_load(workspace *w) {
    size_t size = 0;
    MERE_TRY(mere_save_bytes(w->model, w->state, &w->bytes, &size));
    MERE_TRY(mere_load_bytes(w->bytes, size, &w->made, &w->made_state));
    return run_made(w);
}

// Here jansson's allocations fail too. Its parser's cannot, so the library makes room for them
// first.
static mere_status write_json(workspace *w) {
    json_malloc_t before = NULL;
    json_get_alloc_funcs(&before, NULL);
    json_set_alloc_funcs(malloc, free);
    char *text = NULL;
    size_t size = 0;
    mere_status status = mere_spec_print(mere_model_spec(w->model), &text);
    status = status ? status : mere_save_bytes(w->model, w->state, &w->bytes, &size);
    json_set_alloc_funcs(before, free);
    w->result[0] = status ? 0 : (double)(size + strlen(text));
    free(text);
    return status;
}

static mere_status adapt(workspace *w) {
    return mere_adapt(w->model, w->state, 3, values, NULL, w->result);
}

static mere_status export_code(workspace *w) {
    return mere_export(w->model, "model.c", NULL, NULL);
}

static void every_layer(void **unused) {
    (void)unused;
    for (size_t i = 0; i < MERE_LENGTH(samples); i++) {
        fail_each_with(parse_print_and_build, samples[i], NULL);
        fail_each(described(samples[i]), save_and_load, adapt, export_code);
    }
}

// ---- Fitting

static mere_status fit(workspace *w) {
    MERE_TRY(mere_fit(w->model, w->state, &rows, 1, NULL));
    stop_failing();
    return mere_step(w->model, w->state, values, w->result);
}

static mere_status fit_long(workspace *w) {
    return mere_fit(w->model, w->state, &long_rows, 1, NULL);
}

static mere_status learn(workspace *w) {
    return mere_learn(w->model, w->state, &rows, NULL, w->result);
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
    return mere_run_batch(w->model, pieces, MERE_LENGTH(pieces), NULL, w->result);
}

static mere_status forecast(workspace *w) {
    return mere_forecast(w->model, w->state, 3, w->result, NULL);
}

static mere_status drive(workspace *w) {
    return mere_drive(w->model, w->state, &rows, NULL);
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
    status = status ? status : mere_sums_add(sums, w->model, NULL, &rows, 1, NULL);
    status = status ? status : mere_sums_to_bytes(sums, &w->bytes, &size);
    status = status ? status : mere_sums_from_bytes(w->bytes, size, &read);
    status = status ? status : mere_sums_merge(sums, read);
    status = status ? status : mere_sums_solve(sums, w->model);
    mere_sums_free(sums);
    mere_sums_free(read);
    return status;
}

// clang-format off
static const char plain[] = LAYERS({"type": "esn", "neurons": 6}, {"type": "ridge"});
static const char spiking[] = LAYERS({"type": "spiking", "neurons": 8, "input_strength": 4}, {"type": "ridge"});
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

// ---- Whole tasks

static const mere_task_settings small_task = {MERE_TASK_DEFAULTS, .neurons = 6};
static const mere_shrink_options to_two = {.neurons = 2, .tolerance = 1e9};

static mere_status fit_task(workspace *w) {
    mere_task_report report;
    MERE_TRY(mere_task_fit(&data, &small_task, &w->made, &report));
    MERE_TRY(mere_task_forecast(w->made, &data, 2, NULL, w->result));
    w->result[0] += report.linear.nrmse + mere_model_task(w->made)->fitted_nrmse;
    return MERE_OK;
}

static mere_status score_task(workspace *w) {
    mere_task_report report;
    MERE_TRY(mere_task_score(w->model, &data, NULL, &report));
    w->result[0] = report.test.nrmse + report.closed_loop.nrmse;
    return MERE_OK;
}

static mere_status export_checked(workspace *w) {
    const mere_export_options options = {MERE_F32, true, .check = &data};
    mere_export_report report;
    MERE_TRY(mere_export(w->model, "model.c", &options, &report));
    w->result[0] = report.exported.nrmse;
    return MERE_OK;
}

static mere_status coarse_grain_task(workspace *w) {
    mere_coarse_result result;
    MERE_TRY(mere_task_coarse_grain(w->model, &data, &(mere_coarse_options){.top = 0.1}, &result));
    w->result[0] = result.retrained.test.nrmse + result.fresh.test.nrmse;
    mere_coarse_release(&result);
    return MERE_OK;
}

static mere_status fit_sequences(workspace *w) {
    MERE_TRY(mere_sequences_fit(&labelled, &(mere_sequences_settings){.neurons = 4}, &w->made));
    return mere_sequences_predict(w->made, &labelled, NULL, w->result, NULL);
}

static mere_status score_sequences(workspace *w) {
    mere_sequences_report report;
    const mere_status status = mere_sequences_score(w->model, &labelled, NULL, &report);
    w->result[0] = report.test.accuracy;
    mere_sequences_report_release(&report);
    return status;
}

static void tasks(void **unused) {
    (void)unused;
    fail_each(NULL, fit_task, fit_sequences);
    mere_model *model = NULL;
    assert_ok(mere_task_fit(&data, &small_task, &model, NULL));
    fail_each(model, score_task, export_checked, coarse_grain_task, save_and_load, write_json);
    assert_ok(mere_sequences_fit(&labelled, &(mere_sequences_settings){.neurons = 4}, &model));
    fail_each(model, score_sequences, export_code);
}

// Tunes the model on a series, or without one a classifier.
static mere_status tune(workspace *w) {
    const mere_tune_settings settings = {
        .task = {MERE_TASK_DEFAULTS, .description = w->model ? mere_model_spec(w->model) : NULL,
                 .neurons = w->model ? 0 : 4},
        .budget = {.trials = 4}};
    mere_tuner *tuner = NULL;
    mere_task_report report = {0};
    mere_status status = w->model ? mere_tuner_new(&data, &settings, &tuner)
                                  : mere_tuner_for_sequences(&labelled, &settings, &tuner);
    status = status ? status : mere_tuner_search(tuner, NULL);
    status = status ? status : mere_tuner_finish(tuner, NULL, &w->made, &report);
    w->result[0] = status ? 0 : report.test.nrmse;
    const mere_tuning about = status ? (mere_tuning){0} : mere_tuner_about(tuner);
    for (size_t i = 0; i < about.trial_count; i++) {
        w->result[0] += about.trials[i].score;
    }
    mere_tuner_free(tuner);
    return status;
}

static double parabola(void *context, const double *at) {
    (void)context;
    return (at[0] - 0.3) * (at[0] - 0.3);
}

static mere_status minimise(workspace *w) {
    const mere_objective objective = {parabola, .ranges = &(mere_range){"x", .high = 1},
                                      .range_count = 1, .budget = {.trials = 20}};
    return mere_minimise(&objective, w->result, w->result + 1);
}

static void tuning(void **unused) {
    (void)unused;
    fail_each(described(plain), tune);
    fail_each(NULL, tune, minimise);
}

// ---- Shrinking

static mere_status shrink(workspace *w) {
    mere_shrink_report report;
    MERE_TRY(mere_shrink(w->model, &(mere_series){20, values, values + WIDTH}, 1, &to_two, &w->made,
                         &report));
    return run_made(w);
}

static mere_status coarse_grain(workspace *w) {
    mere_coarse_result result;
    MERE_TRY(mere_coarse_grain(w->model, w->state, &(mere_coarse_options){.top = 0.1}, &result));
    const mere_status status = mere_step(result.model, result.state, values, w->result);
    mere_coarse_release(&result);
    return status;
}

static void shrinking(void **unused) {
    (void)unused;
    fail_each(fitted(plain), shrink, coarse_grain);
    fail_each(fitted(spiking), shrink, coarse_grain);
}

// ---- Analysis

static mere_status criticality(workspace *w) {
    const mere_criticality_options options = {MERE_ONLY_SPIKING_LAYER, .trials = 30, .longest = 5};
    mere_criticality_report report;
    mere_strength_report strengths;
    MERE_TRY(mere_criticality(w->model, SHORT, values, &options, &report));
    mere_criticality_release(&report);
    MERE_TRY(mere_tune_input_strength(w->model, SHORT, values, &options, &w->made, &strengths));
    w->result[0] = strengths.input_strength;
    return mere_firing_rate(w->model, 0, SHORT, values, w->result + 1);
}

static mere_status capacity(workspace *w) {
    return mere_memory_capacity(w->model, &(mere_capacity_options){.lags = 4}, NULL, w->result);
}

static mere_status conceptors(workspace *w) {
    double *first = w->result + 8;
    double *second = first + 36;
    const mere_patterns_options options = {10, NULL, 2, 1e-4, 1e-2, NULL, NULL};
    size_t best = 0;
    MERE_TRY(mere_store_patterns(w->model, pieces, 2, &options, &w->made, first));
    MERE_TRY(mere_compare_apertures(w->made, 2, 5, 2, (double[]){1, 2}, w->result, &best));
    MERE_TRY(mere_conceptor_or(6, first, second, 0, first));
    MERE_TRY(mere_conceptor_morph(6, 2, first, (double[]){0.5, 0.5}, first));
    MERE_TRY(mere_set_conceptor(w->made, first));
    return mere_attenuation(w->made, 2, 5, w->result);
}

static mere_status fit_filtered(workspace *w) {
    return mere_fit_filtered(w->model, pieces, 2, 10, NULL, w->result);
}

static mere_status small_things(workspace *w) {
    size_t width = 0;
    MERE_TRY(mere_apply(mere_polynomial(2), 2, 2, values, (double **)&w->bytes, &width));
    return mere_measure(MERE_METRIC_NRMSE_QUARTILES, MERE_COLUMNS_AVERAGED, 9, 2, values,
                        values + 1, w->result);
}

static void analysis(void **unused) {
    (void)unused;
    fail_each(fitted(spiking), criticality);
    fail_each(built(mere_network(mere_list(mere_esn(5)), .inputs = 1)), capacity);
    fail_each(fitted(plain), conceptors, fit_filtered);
    fail_each(NULL, small_things);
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

// ---- spires.h

static spires_status use_reservoir(spires_reservoir *r, spires_reservoir **smaller, double *out) {
    spires_status status = spires_train_ridge(r, values, values + 1, SHORT, 0.1);
    status = status ? status : spires_train_rls(r, values, values + 1, SHORT, 1, 1);
    status = status ? status : spires_train_online(r, values, 0.01);
    status = status ? status : spires_coarse_grain(r, 0.3, smaller);
    double *outputs = status ? NULL : spires_run(*smaller, values, 2);
    *out = outputs ? outputs[1] : 0;
    free(outputs);
    return status || outputs ? status : SPIRES_ERR_ALLOC;
}

static mere_status use_spires(workspace *w) {
    spires_reservoir_config config = with_stdp();
    config.num_neurons = 10;
    spires_reservoir *reservoir = NULL;
    spires_reservoir *smaller = NULL;
    spires_status status = spires_reservoir_create(&config, &reservoir);
    status = status ? status : use_reservoir(reservoir, &smaller, w->result);
    spires_reservoir_destroy(reservoir);
    spires_reservoir_destroy(smaller);
    return status == SPIRES_OK ? MERE_OK
                               : mere_fail(status == SPIRES_ERR_ALLOC ? MERE_ENOMEM : MERE_EINVAL,
                                           "%s", spires_last_error());
}

static void the_spires_interface(void **unused) {
    (void)unused;
    fail_each(NULL, use_spires);
}

int main(void) {
    for (size_t k = 0; k < MERE_LENGTH(values); k++) {
        values[k] = sin(0.11 * (double)k) + 0.3 * sin(0.7 * (double)k);
    }
    mere_set_threads(1);
    const struct CMUnitTest tests[] = {
        test_in_folder(every_layer),
        test_in_folder(fitting),
        test_in_folder(tasks),
        cmocka_unit_test(tuning),
        cmocka_unit_test(shrinking),
        cmocka_unit_test(analysis),
        cmocka_unit_test(initialisers_and_generators),
        cmocka_unit_test(the_spires_interface),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
