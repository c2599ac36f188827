#include "support/each_failure.h"

#include "layers/samples.h"
#include "support/failing.h"

#include <math.h>
#include <string.h>

double values[(LONG + 1) * WIDTH];
const mere_series short_rows = {SHORT, values, values + WIDTH};
const mere_series pieces[] = {{9, values, values + 2},         {7, values + 20, values + 22},
                              {9, values + 40, values + 42},   {8, values + 90, values + 92},
                              {9, values + 130, values + 132}, {6, values + 150, values + 152}};

// clang-format off
const char plain[] = LAYERS({"type": "esn", "neurons": 6}, {"type": "ridge"});
const char spiking[] = LAYERS({"type": "spiking", "neurons": 8, "input_strength": 4}, {"type": "ridge"});
// clang-format on

int set_up_failures(void **unused) {
    (void)unused;
    for (size_t k = 0; k < MERE_LENGTH(values); k++) {
        values[k] = sin(0.11 * (double)k) + 0.3 * sin(0.7 * (double)k);
    }
    mere_set_threads(1);
    return 0;
}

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

void fail_each_with(call *tried, const char *json, const mere_model *model) {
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

mere_model *described(const char *json) {
    mere_spec *spec = NULL;
    assert_ok(mere_spec_parse(json, strlen(json), &spec));
    return built(spec);
}

mere_model *fitted(const char *json) {
    mere_model *model = described(json);
    assert_ok(mere_fit(model, NULL, &short_rows, 1, NULL));
    return model;
}

void fail_calls(mere_model *model, call *const *calls) {
    for (; *calls; calls++) {
        fail_each_with(*calls, NULL, model);
    }
    mere_model_free(model);
}

mere_status run_made(workspace *w) {
    return mere_run(w->made, w->made_state, 3, values, w->result, NULL);
}

mere_status save_and_load(workspace *w) {
    size_t size = 0;
    MERE_TRY(mere_save_bytes(w->model, w->state, &w->bytes, &size));
    MERE_TRY(mere_load_bytes(w->bytes, size, &w->made, &w->made_state));
    return run_made(w);
}

mere_status export_code(workspace *w) {
    return mere_export(w->model, "model.c", NULL, NULL);
}
