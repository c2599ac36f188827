// The circuit against the engine, and its derivatives against finite differences.
#include "finetune/gradient.h"
#include "finetune/jacobian.h"
#include "support/models.h"

#include <string.h>

enum { ROWS = 130, INPUTS = 2, OUTPUTS = 2 };

#define NETWORK(...)                                                                               \
    "{\"inputs\": 2, \"layers\": [" #__VA_ARGS__ ", {\"type\": \"ridge\", \"favoured\": 1}]}"

// clang-format off
static const char *const networks[] = {
    NETWORK({"type": "parallel", "layers": [{"type": "delay", "delays": 2, "stride": 20},
            {"type": "esn", "neurons": 5, "leak": {"type": "log_uniform", "low": 0.3, "high": 1}}]}),
    NETWORK({"type": "extend", "layer": {"type": "esn", "neurons": 5}}, {"type": "nlat2"}, {"type": "pad"}),
    NETWORK({"type": "esn", "neurons": 5, "activation": "sigmoid",
             "modifiers": [{"type": "nlat1"}, {"type": "extend"}, {"type": "nlat3"}]}),
    NETWORK({"type": "esn", "neurons": 4, "activation": "softplus", "weights": {"type": "sparse", "radius": 0.5}},
            {"type": "extended_square"}, {"type": "delay", "delays": 1, "stride": 19}),
    NETWORK({"type": "esn", "neurons": 4, "activation": "relu", "feedback_weights": {"type": "uniform"}},
            {"type": "partial_square", "eta": 0.5}),
    NETWORK({"type": "polynomial"}, {"type": "esn", "neurons": 4}, {"type": "es2n", "neurons": 3}),
    NETWORK({"type": "eiesn", "neurons": 4, "bias": {"type": "uniform"}}, {"type": "eusn", "neurons": 3}),
    NETWORK({"type": "intrinsic_plasticity", "neurons": 4, "leak": 0.7}),
    NETWORK({"type": "esn", "neurons": 3}, {"type": "parallel", "layers": [
            {"type": "pool", "segments": 3, "steps": 9},
            {"type": "pool", "statistic": "max", "segments": 2, "steps": 7}]}),
};
// clang-format on

typedef struct {
    double *inputs, *targets;
    mere_series series[2];
    mere_model *model;
    mere_holdout holdout;
    mere_tracer tracer;
    mere_forward forward;
} subject;

static void on_every_network(void (*check)(const subject *)) {
    for (size_t isa = 0; use_instruction_set(isa); isa++) {
        for (size_t i = 0; i < MERE_LENGTH(networks); i++) {
            subject s = {noise((size_t)ROWS * INPUTS, i), noise((size_t)ROWS * OUTPUTS, 100 + i),
                         .model = NULL};
            s.inputs[31] = s.targets[40] = s.targets[41] = NAN;
            s.series[0] = (mere_series){ROWS, s.inputs, s.targets};
            s.series[1] = (mere_series){ROWS / 4, s.inputs + 50, s.targets + 50};
            mere_spec *spec = NULL;
            assert_ok(mere_spec_parse(networks[i], strlen(networks[i]), &spec));
            s.model = built(spec);
            // with a lead as long as the series, every piece starts where the engine's runs do
            assert_ok(mere_holdout_init(
                &s.holdout, &(mere_holdout_options){s.series, 2, OUTPUTS, 3, ROWS, 1000}));
            assert_ok(mere_trace(s.model->body, s.model->feedback ? OUTPUTS : 0, false, &s.tracer));
            assert_false(s.tracer.blocked);
            assert_ok(mere_forward_init(&s.forward, s.model, &s.tracer, &s.holdout.training));
            check(&s);
            mere_forward_release(&s.forward);
            mere_tracer_release(&s.tracer);
            mere_holdout_release(&s.holdout);
            mere_model_free(s.model);
            free(s.inputs);
            free(s.targets);
        }
    }
}

static void check_features(const subject *s) {
    const size_t count = s->holdout.training.count * s->model->features;
    double *got = zeros(count);
    double *wanted = zeros(count);
    mere_forward_run(&s->forward, got, NULL);
    assert_ok(mere_subset_features(&s->holdout.training, s->model, wanted));
    for (size_t k = 0; k < count; k += s->model->features) {
        wanted[k] *= 10;  // the favoured feature is penalised 100 times less
    }
    assert_all_close(got, wanted, count, 1e-12);
    free(got);
    free(wanted);
}

static void the_circuit_gives_the_engines_features(void **unused) {
    (void)unused;
    on_every_network(check_features);
}

static void nudge(const subject *s, size_t parameter, double change) {
    const mere_circuit *circuit = &s->tracer.circuit;
    for (size_t k = 0; k < circuit->link_count; k++) {
        circuit->links[k].weight +=
            circuit->links[k].parameter == parameter ? circuit->links[k].factor * change : 0;
    }
}

// outputs x rows
static double *differences(const subject *s, const double *readout, size_t parameter) {
    const double h = 1e-7;
    const size_t rows = s->holdout.training.count;
    const size_t width = s->model->features;
    double *features = zeros(rows * width);
    double *slopes = zeros(OUTPUTS * rows);
    for (int side = -1; side <= 1; side += 2) {
        nudge(s, parameter, side * h);
        mere_forward_run(&s->forward, features, NULL);
        nudge(s, parameter, -side * h);
        for (size_t k = 0; k < OUTPUTS * rows * width; k++) {
            const size_t m = k / (rows * width);
            slopes[k / width] +=
                side * readout[m * width + k % width] * features[k % (rows * width)] / (2 * h);
        }
    }
    free(features);
    return slopes;
}

// Every other parameter is left out, and the rest are in units of 2.
static void check_derivatives(const subject *s) {
    const mere_subset *subset = &s->holdout.training;
    const size_t parameters = s->tracer.parameter_count;
    const size_t count = (parameters + 1) / 2;
    double *readout = noise(OUTPUTS * s->model->features, 7);
    double *features = zeros(subset->count * s->model->features);
    double *units = zeros(count);
    uint32_t *columns = mere_alloc(parameters, sizeof *columns);
    float *tape = mere_alloc(mere_tape_start(&s->forward, subset->pieces.count), sizeof *tape);
    float *got = mere_alloc(count * OUTPUTS * subset->count, sizeof *got);
    assert_that(columns && tape && got);
    for (uint32_t p = 0; p < parameters; p++) {
        columns[p] = p % 2 ? MERE_FIXED : p / 2;
        units[p / 2] = 2;
    }
    mere_forward_run(&s->forward, features, tape);
    const mere_jacobian jacobian = {&s->forward, tape,  readout, OUTPUTS,
                                    columns,     units, count,   1e-7};
    assert_ok(mere_jacobian_fill(&jacobian, subset->count, got));
    for (size_t c = 0; c < count; c++) {
        double *wanted = differences(s, readout, 2 * c);
        for (size_t k = 0; k < OUTPUTS * subset->count; k++) {
            assert_close(got[c * OUTPUTS * subset->count + k], 2 * wanted[k], 1e-4);
        }
        free(wanted);
    }
    free(readout);
    free(features);
    free(units);
    free(columns);
    free(tape);
    free(got);
}

static void derivatives_equal_finite_differences(void **unused) {
    (void)unused;
    on_every_network(check_derivatives);
}

// Windows that close the loop after a few steps, or that score one row as a class.
static mere_window window_of(const mere_subset *subset, size_t piece,
                             const mere_backprop_options *options) {
    mere_window window = mere_whole_piece(subset, piece);
    if (options->closes) {
        window.first = window.stop - mere_min(4, window.stop - window.first);
        window.open_steps = subset->rows[window.first] - subset->pieces.items[piece].start + 1;
    }
    window.first = options->class_weights ? window.stop - 1 : window.first;
    return window;
}

static void check_gradient_with(const subject *s, const mere_parameters *parameters,
                                mere_backprop_options options) {
    const mere_subset *subset = &s->holdout.training;
    const size_t count = subset->pieces.count;
    const size_t weights = OUTPUTS * s->model->features;
    const size_t size = parameters->count + weights + OUTPUTS;
    mere_window windows[ROWS];
    for (size_t p = 0; p < count; p++) {
        windows[p] = window_of(subset, p, &options);
    }
    mere_backprop *backprop = NULL;
    assert_ok(mere_backprop_new(&options, &backprop));
    double *at = noise(size + s->model->features, 3);
    for (size_t k = 0; k < size; k++) {
        at[k] = k < parameters->count ? parameters->start[k] : at[k] / 8;
    }
    const mere_linear_map readout = {at + parameters->count, at + size, at + size - OUTPUTS};
    double *got = zeros(2 * size);
    mere_parameters_set(parameters, at);
    mere_backpropagate(backprop, windows, count, readout, got);
    const double h = 1e-7;
    for (size_t k = 0; k < size; k += 3) {
        double slope = 0;
        for (int side = -1; side <= 1; side += 2) {
            at[k] += side * h;
            mere_parameters_set(parameters, at);
            slope +=
                side * mere_backpropagate(backprop, windows, count, readout, got + size) / (2 * h);
            at[k] -= side * h;
        }
        assert_close(got[k], slope, 1e-4);
    }
    mere_backprop_free(backprop);
    free(at);
    free(got);
}

static void check_gradients(const subject *s) {
    const mere_subset *subset = &s->holdout.training;
    for (size_t k = 0; k < subset->count * OUTPUTS; k++) {
        subset->targets[k] = isnan(subset->targets[k]) ? 0 : subset->targets[k];
    }
    mere_parameters parameters;
    assert_ok(mere_parameters_init(&parameters, s->model, subset));
    for (int kind = 0; kind < 3; kind++) {
        const double class_weights[OUTPUTS] = {0.5, 3};
        check_gradient_with(s, &parameters,
                            (mere_backprop_options){&parameters, &s->holdout, MERE_F64, ROWS,
                                                    subset->pieces.count,
                                                    kind == 1 ? class_weights : NULL, kind == 2});
    }
    mere_parameters_release(&parameters);
}

static void gradients_of_each_loss_equal_finite_differences(void **unused) {
    (void)unused;
    on_every_network(check_gradients);
}

int main(void) {
    mere_set_threads(1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_circuit_gives_the_engines_features),
        cmocka_unit_test(derivatives_equal_finite_differences),
        cmocka_unit_test(gradients_of_each_loss_equal_finite_differences),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
