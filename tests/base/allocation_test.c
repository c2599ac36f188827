// Fails each allocation of a job in turn: the outcome is an error, never a crash or a leak, and
// never a different result. The linker routes the allocator through this file.
#include "base/memory.h"
#include "layers/samples.h"
#include "support/folder.h"
#include "support/models.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

static atomic_long until_failure = -1;  // never, while negative

static bool fails(void) {
    return atomic_fetch_sub(&until_failure, 1) == 0;
}

#define WRAP(name, parameters, arguments)                                                          \
    void *__real_##name parameters;                                                                \
    void *__wrap_##name parameters;                                                                \
    void *__wrap_##name parameters {                                                               \
        return fails() ? NULL : __real_##name arguments;                                           \
    }

WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(realloc, (void *memory, size_t size), (memory, size))
WRAP(aligned_alloc, (size_t alignment, size_t size), (alignment, size))

enum { ROWS = 600, WIDTH = 2 };
static double series[(ROWS + 1) * WIDTH];

// What a job leaves behind is released for it.
typedef struct {
    const char *json;
    mere_model *model, *other;
    mere_state *state;
    void *bytes;
    double result[4096];
} workspace;

static mere_status build_described(workspace *w) {
    mere_spec *spec = NULL;
    MERE_TRY(mere_spec_parse(w->json, strlen(w->json), &spec));
    return mere_model_new(spec, &w->model);
}

static mere_status try_once(mere_status (*job)(workspace *), const char *json, long failing,
                            double *result, bool *reached) {
    workspace w = {.json = json};
    until_failure = failing;
    const mere_status status = job(&w);
    *reached = atomic_exchange(&until_failure, -1) < 0;
    *result = w.result[0];
    free(w.bytes);
    mere_state_free(w.state);
    mere_model_free(w.model);
    mere_model_free(w.other);
    return status;
}

// Long jobs repeat the same allocations, so after the first few hundred they are sampled.
static void fail_each(mere_status (*job)(workspace *), const char *json) {
    double wanted = 0;
    bool reached = true;
    assert_ok(try_once(job, json, -1, &wanted, &reached));
    size_t refusals = 0;
    for (long failing = 0; reached; failing += 1 + failing / 300 * (failing / 60)) {
        double got = 0;
        const mere_status status = try_once(job, json, failing, &got, &reached);
        if (status == MERE_OK) {
            assert_close(got, wanted, 1e-9);
        } else if (status != MERE_ENOMEM) {
            fail_at(__FILE__, __LINE__, "allocation %ld: %s", failing, mere_last_error());
        }
        refusals += status != MERE_OK;
    }
    assert_that(refusals > 0);
}

static mere_status save_and_run(workspace *w) {
    MERE_TRY(build_described(w));
    size_t size = 0;
    MERE_TRY(mere_save_bytes(w->model, NULL, &w->bytes, &size));
    MERE_TRY(mere_load_bytes(w->bytes, size, &w->other, &w->state));
    return mere_run(w->other, w->state, 3, series, w->result, NULL);
}

static void every_layer(void **unused) {
    (void)unused;
    for (size_t i = 0; i < MERE_LENGTH(samples); i++) {
        fail_each(save_and_run, samples[i]);
    }
}

static mere_status fit_and_forecast(workspace *w) {
    MERE_TRY(build_described(w));
    MERE_TRY(mere_state_new(w->model, &w->state));
    MERE_TRY(mere_fit(w->model, w->state, &(mere_series){ROWS, series, series + WIDTH}, 1, NULL));
    return mere_forecast(w->model, w->state, 3, w->result, NULL);
}

static mere_status fit_task(workspace *w) {
    const mere_data data = {&(mere_series){60, series, NULL}, 1, WIDTH, WIDTH};
    const mere_task_settings settings = {MERE_TASK_DEFAULTS, .neurons = 6};
    mere_task_report report;
    MERE_TRY(mere_task_fit(&data, &settings, &w->model, &report));
    return mere_task_forecast(w->model, &data, 2, NULL, w->result);
}

static const char forecaster[] = LAYERS({"type" : "esn", "neurons" : 12}, {"type" : "ridge"});

static void fitting(void **unused) {
    (void)unused;
    fail_each(fit_and_forecast, forecaster);
    fail_each(fit_task, NULL);
}

static mere_status fit_and_export(workspace *w) {
    MERE_TRY(fit_and_forecast(w));
    return mere_export(w->model, "model.c", NULL, NULL);
}

static void exporting(void **unused) {
    (void)unused;
    fail_each(fit_and_export, forecaster);
}

static mere_status fit_and_shrink(workspace *w) {
    const mere_series rows = {40, series, series + WIDTH};
    const mere_shrink_options options = {.neurons = 5, .tolerance = 1e9};
    mere_shrink_report report;
    MERE_TRY(build_described(w));
    MERE_TRY(mere_fit(w->model, NULL, &rows, 1, NULL));
    MERE_TRY(mere_shrink(w->model, &rows, 1, &options, &w->other, &report));
    return mere_run(w->other, NULL, 3, series, w->result, NULL);
}

static void shrinking(void **unused) {
    (void)unused;
    fail_each(fit_and_shrink, LAYERS({"type" : "esn", "neurons" : 6}, {"type" : "ridge"}));
}

int main(void) {
    for (size_t k = 0; k < MERE_LENGTH(series); k++) {
        series[k] = sin(0.11 * (double)k) + 0.3 * sin(0.7 * (double)k);
    }
    mere_set_threads(1);  // so that the allocations come in the same order every time
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_layer),
        cmocka_unit_test(fitting),
        cmocka_unit_test(shrinking),
        test_in_folder(exporting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
