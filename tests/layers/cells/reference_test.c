// The cells and the recipes of docs/models.md, against what the other libraries compute.
#include "support/models.h"
#include "support/reference.h"

#include <math.h>
#include <string.h>

// Sets a numeric option to one of the file's parameters, and returns the layer.
static mere_spec *with(mere_spec *layer, const char *option, vectors *file, const char *path) {
    assert_ok(mere_spec_set_real(layer, option, vectors_number(file, path)));
    return layer;
}

static mere_spec *leaky_esn(vectors *file) {
    return with(reference_cell("esn", file, ""), "leak", file, "params.leak");
}

static mere_spec *res_esn(vectors *file) {
    mere_spec *cell =
        with_array(reference_cell("res_esn", file, ""), "orthogonal_weights", file, "O");
    return with(with(cell, "alpha", file, "params.alpha"), "beta", file, "params.beta");
}

static mere_spec *es2n(vectors *file) {
    mere_spec *cell = with_array(reference_cell("es2n", file, ""), "orthogonal_weights", file, "O");
    return with(cell, "proximity", file, "params.proximity");
}

static mere_spec *published_eusn(vectors *file) {
    mere_spec *cell = with(reference_cell("eusn", file, ""), "step_size", file, "params.leak");
    return with(cell, "diffusion", file, "params.diffusion");
}

static mere_spec *leaky_eusn(vectors *file) {
    mere_spec *cell = published_eusn(file);
    assert_ok(mere_spec_set_flag(cell, "leaky", true));
    return cell;
}

static mere_spec *branches(const char *type, vectors *file) {
    mere_spec *cell = with_array(reference_cell(type, file, ""), "bias", file, "bias_ex");
    with_array(cell, "inhibitory_bias", file, "bias_inh");
    with(cell, "excitatory_recurrence", file, "params.exc_recurrence_scale");
    with(cell, "inhibitory_recurrence", file, "params.inh_recurrence_scale");
    with(cell, "excitatory_scale", file, "params.exc_output_scale");
    return with(cell, "inhibitory_scale", file, "params.inh_output_scale");
}

static mere_spec *eiesn(vectors *file) {
    return branches("eiesn", file);
}

static mere_spec *additive_eiesn(vectors *file) {
    return with_array(branches("additive_eiesn", file), "input_bias", file, "bias_in");
}

// The cell reads [u; m] through [Win Wm].
static mere_spec *after_memory(mere_spec *memory, mere_spec *cell, vectors *file, mere_array wm) {
    const mere_array win = vectors_array(file, "Win");
    const size_t cols = win.cols + wm.cols;
    double *both = zeros(win.rows * cols);
    for (size_t i = 0; i < win.rows; i++) {
        memcpy(both + i * cols, win.values + i * win.cols, win.cols * sizeof *both);
        memcpy(both + i * cols + win.cols, wm.values + i * wm.cols, wm.cols * sizeof *both);
    }
    assert_ok(mere_spec_set_spec(cell, "input_weights", mere_values(win.rows, cols, both)));
    free(both);
    return mere_chain(mere_extend(with_array(memory, "initial_state", file, "m0")), cell);
}

static mere_spec *memory_network(mere_spec *cell, vectors *file) {
    mere_spec *memory = mere_linear_memory(6, .weights = vectors_weights(file, "V"),
                                           .input_weights = vectors_weights(file, "Vin"),
                                           .bias = vectors_weights(file, "bias_m"));
    return after_memory(memory, cell, file, vectors_array(file, "Wm"));
}

static mere_spec *rmn_esn(vectors *file) {
    return memory_network(leaky_esn(file), file);
}

static mere_spec *rmn_res_esn(vectors *file) {
    return memory_network(res_esn(file), file);
}

// A memory that hears no input, and is added to the drive as it is.
static mere_spec *memory_cell_alone(vectors *file) {
    double identity[11 * 11] = {0};
    for (size_t i = 0; i < 11; i++) {
        identity[i * 12] = 1;
    }
    mere_spec *memory = mere_linear_memory(11, .weights = vectors_weights(file, "Wm"),
                                           .input_weights = mere_constant(0));
    return after_memory(memory, leaky_esn(file), file,
                        (mere_array){.rows = 11, .cols = 11, .values = identity});
}

static mere_spec *local_flow(vectors *file) {
    return mere_local_flow(leaky_esn(file), .horizon = 3);
}

static mere_spec *deep_with(vectors *file, mere_spec *first, mere_spec *second) {
    mere_spec *lower = with(reference_cell("esn", file, "_0"), "leak", file, "params.leaks.0");
    mere_spec *upper = with(reference_cell("esn", file, "_1"), "leak", file, "params.leaks.1");
    assert_ok(mere_spec_set_specs(lower, "modifiers", mere_list(first)));
    assert_ok(mere_spec_set_specs(upper, "modifiers", mere_list(second)));
    return mere_chain(lower, upper);
}

static mere_spec *deep(vectors *file) {
    return deep_with(file, mere_nlat1(), mere_nlat3());
}

static mere_spec *plain_deep(vectors *file) {
    return deep_with(file, mere_identity(), mere_identity());
}

static mere_spec *delayed(vectors *file) {
    return mere_chain(mere_delay((size_t)vectors_number(file, "params.input_delays")),
                      leaky_esn(file),
                      mere_delay((size_t)vectors_number(file, "params.state_delays")));
}

static mere_spec *automaton(vectors *file) {
    return mere_automaton(90, .blocks = 2, .block_size = 8, .generations = 3,
                          .positions = vectors_weights(file, "maps"));
}

static mere_spec *nvar(vectors *file) {
    const size_t order = (size_t)vectors_number(file, "params.order");
    return mere_chain(mere_delay((size_t)vectors_number(file, "params.delay") - 1,
                                 .stride = (size_t)vectors_number(file, "params.strides")),
                      mere_extend(mere_polynomial(order, .min_degree = order)));
}

static mere_spec *ngrc(vectors *file) {
    return mere_chain(mere_delay(1), mere_polynomial(2),
                      mere_pad(vectors_number(file, "params.padding")));
}

static mere_spec *polynomial(vectors *file) {
    return mere_chain(mere_delay((size_t)vectors_number(file, "params.num_delays")),
                      mere_polynomial(3));
}

static mere_spec *chebyshev(vectors *file) {
    return mere_chain(mere_delay((size_t)vectors_number(file, "params.num_delays")),
                      mere_chebyshev(3));
}

// Left out: "states_carried" of jl_lifesn, where ReservoirComputing.jl 0.12.35 starts each replay
// from the previous output, so that its memory is not limited to the horizon.
static const struct {
    const char *file, *path;
    mere_spec *(*layer)(vectors *file);
} cases[] = {
    {"rate/jl_es2n", "states", es2n},
    {"rate/py_es2n", "states", es2n},
    {"rate/jl_resesn", "states", res_esn},
    {"rate/jl_eusn", "states", leaky_eusn},
    {"rate/jl_eiesn", "states", eiesn},
    {"rate/jl_additive_eiesn", "states", additive_eiesn},
    {"rate/jl_rmn_esn", "states", rmn_esn},
    {"rate/jl_rmn_resesn", "states", rmn_res_esn},
    {"rate/jl_memory_cell_alone", "states", memory_cell_alone},
    {"rate/jl_lifesn", "states_restarted", local_flow},
    {"rate/jl_deep_esn", "features", deep},
    {"rate/jl_deep_esn", "features_plain", plain_deep},
    {"rate/jl_delay_esn", "features", delayed},
    {"rate/jl_input_delay_esn", "features", delayed},
    {"rate/jl_state_delay_esn", "features", delayed},
    {"rate/jl_reca", "features", automaton},
    {"rate/py_nvar", "features", nvar},
    {"rate/py_nvar_strided", "features", nvar},
    {"rate/jl_ngrc", "features", ngrc},
    {"rate/jl_ngrc_features", "polynomial", polynomial},
    {"rate/jl_ngrc_features", "chebyshev", chebyshev},
};

static void states_and_features_match(void **unused) {
    (void)unused;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        print_message("%s: %s\n", cases[i].file, cases[i].path);
        vectors *file = vectors_open(cases[i].file);
        assert_layer_matches(cases[i].layer(file), file, cases[i].path);
        vectors_close(file);
    }
}

static const char *know(void *context, const mere_custom_row *row) {
    const double *k = context;
    row->output[0] = tanh(k[0] * row->input[0] + k[1] * row->input[1]);
    row->output[1] = tanh(k[2] * row->input[0] + k[3] * row->input[1]);
    return NULL;
}

static void the_hybrid_model_matches(void **unused) {
    (void)unused;
    vectors *file = vectors_open("rate/jl_hybrid_esn");
    const mere_callback knowledge = {.step = know,
                                     .context = (void *)vectors_array(file, "K").values};
    for (int any_order = 0; any_order <= 1; any_order++) {
        mere_spec *known = mere_custom(&knowledge, .any_order = any_order);
        mere_spec *inputs = mere_parallel(mere_spec_copy(known), mere_identity());
        assert_layer_matches(
            mere_parallel(known, mere_chain(inputs, leaky_esn(file), mere_nlat2())), file,
            "features");
    }
    vectors_close(file);
}

// No peer computes it, so here is the paper's formula.
static void the_published_euler_network_does_not_leak(void **unused) {
    (void)unused;
    enum { N = 11 };
    vectors *file = vectors_open("rate/jl_eusn");
    const mere_array u = vectors_array(file, "inputs");
    const double *w = vectors_array(file, "W").values;
    const double *win = vectors_array(file, "Win").values;
    const double *bias = vectors_array(file, "bias").values;
    const double *x = vectors_array(file, "x0").values;
    double *got = applied(published_eusn(file), u.rows, u.cols, u.values);
    for (size_t t = 0; t < u.rows; x = got + N * t++) {
        for (size_t i = 0; i < N; i++) {
            double v = bias[i] - 0.3 * x[i];
            v += win[2 * i] * u.values[2 * t] + win[2 * i + 1] * u.values[2 * t + 1];
            for (size_t j = 0; j < N; j++) {
                v += (w[i * N + j] - w[j * N + i]) * x[j];
            }
            assert_close(got[t * N + i], x[i] + 0.2 * tanh(v), 1e-12);
        }
    }
    free(got);
    vectors_close(file);
}

// One Euler step of length 1 moves the state by the derivative.
static void the_continuous_network_has_the_same_derivative(void **unused) {
    (void)unused;
    vectors *file = vectors_open("rate/jl_continuous_rhs");
    const mere_array points = vectors_array(file, "points");
    const mere_array u = vectors_array(file, "inputs");
    const size_t n = points.cols;
    double *slopes = zeros(points.rows * n);
    for (size_t isa = 0; use_instruction_set(isa); isa++) {
        for (size_t p = 0; p < points.rows; p++) {
            const double *point = points.values + p * n;
            mere_spec *cell = reference_cell("continuous_esn", file, "");
            assert_ok(mere_spec_set_text(cell, "method", "euler"));
            assert_ok(mere_spec_set_count(cell, "substeps", 1));
            assert_ok(mere_spec_set_spec(cell, "initial_state", mere_values(1, n, point)));
            double *moved = applied(cell, 1, u.cols, u.values + p * u.cols);
            for (size_t i = 0; i < n; i++) {
                slopes[p * n + i] = moved[i] - point[i];
            }
            free(moved);
        }
        assert_matches(slopes, file, "derivatives", 1e-12);
    }
    free(slopes);
    vectors_close(file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(states_and_features_match),
        cmocka_unit_test(the_hybrid_model_matches),
        cmocka_unit_test(the_published_euler_network_does_not_leak),
        cmocka_unit_test(the_continuous_network_has_the_same_derivative),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
