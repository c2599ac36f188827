// Every layer in integers is either refused by name, or is close to the model and free of undefined
// behaviour, with the very outputs that the check computes.
#include "export/export.h"
#include "export/machine.h"
#include "export/source.h"
#include "layers/samples.h"
#include "support/exported.h"
#include "support/models.h"

#include <string.h>

enum { INPUTS = 2, ROWS = 400 };

typedef struct {
    double *next;
    size_t width;
} recorder;

static void record(void *context, const mere_machine *machine, const double *targets,
                   const double *outputs) {
    (void)machine;
    (void)targets;
    recorder *into = context;
    memcpy(into->next, outputs, into->width * sizeof *outputs);
    into->next += into->width;
}

// The later inputs are extreme: constant, alternating, at random and missing.
static void compiled_code_equals_the_check(const mere_exported *made, mere_series series,
                                           double *inputs) {
    for (size_t k = ROWS; k < (size_t)ROWS * INPUTS; k++) {
        const double signs[] = {-1, k / INPUTS % 2 ? 1 : -1, inputs[k], k % 3 ? 1 : NAN};
        inputs[k] = 1e9 * signs[k * 4 / ROWS % 4];
    }
    const size_t count = ROWS * made->model->outputs;
    double *wanted = zeros(count);
    const mere_watcher watcher = {record, .context = &(recorder){wanted, made->model->outputs}};
    assert_ok(mere_code_run(&made->code, &(mere_rows){&series, &(size_t){0}, 1}, &watcher));
    assert_ok(mere_source_write(&made->code, "model.c", &(mere_export_report){.name = "model"}));
    double *got =
        run_exported("gcc -fsanitize=undefined -fno-sanitize-recover -DINTEGERS " STRICT_C99
                     " " EXPORT_DRIVER " && ./a.out && g++ " STRICT_CXX " -fsyntax-only model.c",
                     made->model, ROWS, inputs);
    assert_memory_equal(got, wanted, count * sizeof *got);
    free(got);
    free(wanted);
}

static mere_status check(const char *json, size_t number) {
    mere_spec *spec = NULL;
    assert_ok(mere_spec_parse(json, strlen(json), &spec));
    mere_model *model = built(spec);
    double *inputs = noise((size_t)ROWS * INPUTS, number);
    double *outputs = outputs_of(model, NULL, ROWS, inputs);
    const mere_series series = {ROWS, inputs, outputs};
    const mere_data data = {&series, 1, INPUTS, .targets = model->outputs};
    // not each output's own deviation, since a saturated neuron has almost none
    double size = 0;
    for (size_t k = 0; k < ROWS * model->outputs; k++) {
        size = hypot(size, outputs[k] / sqrt((double)(ROWS * model->outputs)));
    }
    mere_status status = MERE_OK;
    for (mere_precision precision = MERE_I16; status == MERE_OK && precision <= MERE_I8;
         precision++) {
        mere_exported made;
        mere_export_report report = {0};
        status = mere_export_code(
            model, &(mere_export_options){precision, true, &data, .force = true}, &made, &report);
        const double error = report.exported.rmse / size;
        print_message("sample %zu: %.2g %s\n", number, error, status ? mere_last_error() : "");
        // a rounding may decide a spike or a count
        const bool jumps = strstr(json, "spiking") || strstr(json, "ppv");
        assert_that(status != MERE_OK ||
                    error < (precision == MERE_I16 ? 0.002 : 0.03) * (jumps ? 5 : 1));
        if (status == MERE_OK && precision == MERE_I8 - number % 2) {
            double *extreme = noise((size_t)ROWS * INPUTS, number);
            compiled_code_equals_the_check(&made, (mere_series){ROWS, extreme, outputs}, extreme);
            free(extreme);
        }
        mere_exported_release(&made);
    }
    free(outputs);
    free(inputs);
    mere_model_free(model);
    return status;
}

static void every_sample_is_close_or_is_refused(void **unused) {
    (void)unused;
    static const char *const floats_only[] = {"always",          "heterogeneous", "grunwald",
                                              "caputo",          "poisson",       "automaton",
                                              "support_vectors", "each_target",   "known_inputs"};
    for (size_t i = 0; i < MERE_LENGTH(samples); i++) {
        bool excused = false;
        for (size_t k = 0; k < MERE_LENGTH(floats_only); k++) {
            excused |= strstr(samples[i], floats_only[k]) != NULL;
        }
        const bool never_exported =
            strstr(samples[i], "\"field\"") || strstr(samples[i], "\"ensemble\"");
        const mere_status status = check(samples[i], i);
        if (never_exported) {
            assert_refused(status, MERE_EINVAL, "layer cannot be written as C");
        } else if (status != MERE_OK) {
            assert_that(excused &&
                        strstr(mere_last_error(), "layer cannot be computed in integers"));
        }
    }
}

static void what_the_samples_leave_out_is_covered(void **unused) {
    (void)unused;
    static const char *const more[] = {
        LAYERS({
            "type" : "parallel",
            "layers" : [
                {"type" : "esn", "neurons" : 5, "activation" : "relu"},
                {"type" : "esn", "neurons" : 5, "activation" : "softplus"},
                {"type" : "esn", "neurons" : 5, "activation" : "softmax"},
                {"type" : "es2n", "neurons" : 9}
            ]
        }),
        LAYERS({"type" : "continuous_esn", "neurons" : 9, "substeps" : 2}, {
            "type" : "local_flow",
            "horizon" : 3,
            "layer" : {"type" : "esn", "neurons" : 5, "initial_state" : 0.2}
        }),
        LAYERS({
            "type" : "spiking",
            "neurons" : 9,
            "micro_steps" : 3,
            "weights" : 0.01,
            "synapse" : "exponential",
            "features" : "spike_counts"
        }),
    };
    for (size_t i = 0; i < MERE_LENGTH(more); i++) {
        assert_ok(check(more[i], i));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(every_sample_is_close_or_is_refused),
        test_in_folder(what_the_samples_leave_out_is_covered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
