// The echo state network, alone and composed, against the reference vectors.
#include "base/memory.h"
#include "support/models.h"
#include "support/vectors.h"

#include <stdio.h>

// The cell whose arrays end in `suffix`, with the leak at `leak`.
static mere_spec *cell(vectors *file, const char *suffix, const char *leak) {
    static const char *const keys[][2] = {
        {"W", "weights"}, {"Win", "input_weights"}, {"bias", "bias"}, {"x0", "initial_state"}};
    const mere_array leaks = vectors_array(file, leak);
    mere_spec *spec = mere_spec_new("esn");
    for (size_t k = 0; k < MERE_LENGTH(keys); k++) {
        char key[32];
        snprintf(key, sizeof key, "%s%s", keys[k][0], suffix);
        if (vectors_has(file, key)) {
            assert_ok(mere_spec_set_spec(spec, keys[k][1], vectors_weights(file, key)));
        }
        if (k == 0) {
            assert_ok(mere_spec_set_count(spec, "neurons", vectors_array(file, key).rows));
        }
    }
    assert_ok(leaks.cols == 1 ? mere_spec_set_real(spec, "leak", leaks.values[0])
                              : mere_spec_set_spec(spec, "leak", mere_weights_from(&leaks)));
    return spec;
}

static mere_spec *modified(mere_spec *spec, mere_spec *const *modifiers) {
    assert_ok(mere_spec_set_specs(spec, "modifiers", modifiers));
    return spec;
}

static void check_features(vectors *file, mere_spec *const *layers, const char *path) {
    const mere_array inputs = vectors_array(file, "inputs");
    mere_spec *network = mere_network(.layers = layers, .inputs = inputs.cols);
    for (size_t isa = 0; use_instruction_set(isa); isa++) {
        for (mere_precision precision = MERE_F64; precision <= MERE_F32; precision++) {
            assert_ok(mere_spec_set_text(network, "precision", precision ? "f32" : "f64"));
            mere_model *model = built(mere_spec_copy(network));
            assert_int_equal(mere_model_about(model).features, vectors_array(file, path).cols);
            double *features = outputs_of(model, NULL, inputs.rows, inputs.values);
            assert_matches(features, file, path, precision == MERE_F32 ? 2e-5 : 1e-12);
            free(features);
            mere_model_free(model);
        }
    }
    mere_spec_free(network);
}

static void states(void **unused) {
    (void)unused;
    vectors *file = vectors_open("rate/jl_esn_states");
    check_features(file, mere_list(cell(file, "", "leak")), "states");
    vectors_close(file);
    file = vectors_open("rate/py_esn_states");
    check_features(file, mere_list(cell(file, "", "params.leak")), "states");
    vectors_close(file);
}

static void activations(void **unused) {
    (void)unused;
    vectors *file = vectors_open("rate/py_esn_activations");
    const char *names[] = {"sigmoid", "relu", "softplus", "identity"};
    for (size_t n = 0; n < MERE_LENGTH(names); n++) {
        char path[32];
        snprintf(path, sizeof path, "states_%s", names[n]);
        mere_spec *spec = cell(file, "", "leak");
        assert_ok(mere_spec_set_text(spec, "activation", names[n]));
        check_features(file, mere_list(spec), path);
    }
    vectors_close(file);
}

static void modifiers_in_a_chain_and_on_the_cell(void **unused) {
    (void)unused;
    const char *names[] = {"nlat1", "nlat2", "nlat3", "pad", "partial_square", "extended_square"};
    for (size_t n = 0; n < MERE_LENGTH(names); n++) {
        char name[64];
        snprintf(name, sizeof name, "rate/jl_esn_%s", names[n]);
        vectors *file = vectors_open(name);
        mere_spec *modifier = n == 4 ? mere_partial_square(0.6) : mere_spec_new(names[n]);
        check_features(file, mere_list(cell(file, "", "params.leak"), mere_spec_copy(modifier)),
                       "features");
        check_features(file,
                       mere_list(modified(cell(file, "", "params.leak"), mere_list(modifier))),
                       "features");
        vectors_close(file);
    }
}

static mere_spec *lower(vectors *file) {
    return cell(file, "_0", "params.leaks.0");
}

static mere_spec *upper(vectors *file) {
    return cell(file, "_1", "params.leaks.1");
}

static void extend_in_its_three_meanings(void **unused) {
    (void)unused;
    vectors *file = vectors_open("rate/jl_extend_chain");
    check_features(file, mere_list(mere_extend(cell(file, "", "params.leak")), mere_nlat2()),
                   "features");
    vectors_close(file);

    file = vectors_open("rate/jl_extend_modifier");
    check_features(file,
                   mere_list(modified(cell(file, "", "params.leak"),
                                      mere_list(mere_extend(mere_nlat2()), mere_pad()))),
                   "features");
    vectors_close(file);

    file = vectors_open("rate/jl_extend_deep");
    check_features(file,
                   mere_list(modified(lower(file), mere_list(mere_extend())),
                             modified(upper(file), mere_list(mere_extend()))),
                   "features");
    vectors_close(file);
}

static void deep_and_branching_models(void **unused) {
    (void)unused;
    vectors *file = vectors_open("rate/jl_deep_esn");
    check_features(file, mere_list(lower(file), upper(file)), "features_plain");
    check_features(file, mere_list(lower(file), mere_nlat1(), upper(file), mere_nlat3()),
                   "features");
    vectors_close(file);

    file = vectors_open("rate/jl_collect_chain");
    check_features(file,
                   mere_list(lower(file),
                             mere_parallel(mere_identity(), mere_chain(mere_nlat1(), upper(file)))),
                   "features");
    vectors_close(file);
}

static void check_closed_loop(vectors *file, mere_spec *body) {
    const mere_array inputs = vectors_array(file, "inputs");
    const size_t steps = vectors_array(file, "generated").rows;
    mere_spec *bias = vectors_has(file, "bout") ? vectors_weights(file, "bout") : NULL;
    mere_model *model = built(mere_network(
        mere_list(body, mere_ridge(.weights = vectors_weights(file, "Wout"), .bias = bias))));
    mere_state *state = rested(model);
    double *generated = zeros(steps * inputs.cols);
    free(outputs_of(model, state, inputs.rows, inputs.values));
    assert_ok(mere_step(model, state, vectors_array(file, "first_input").values, generated));
    assert_ok(mere_forecast(model, state, steps - 1, generated + inputs.cols, NULL));
    assert_matches(generated, file, "generated", 1e-8);
    free(generated);
    mere_state_free(state);
    mere_model_free(model);
    vectors_close(file);
}

static void closed_loops(void **unused) {
    (void)unused;
    for (size_t isa = 0; use_instruction_set(isa); isa++) {
        vectors *file = vectors_open("rate/jl_closed_loop");
        check_closed_loop(file, cell(file, "", "params.leak"));
        file = vectors_open("rate/py_closed_loop");
        check_closed_loop(file, cell(file, "", "params.leak"));
        file = vectors_open("rate/jl_extend_chain");
        check_closed_loop(file,
                          mere_chain(mere_extend(cell(file, "", "params.leak")), mere_nlat2()));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(states),
        cmocka_unit_test(activations),
        cmocka_unit_test(modifiers_in_a_chain_and_on_the_cell),
        cmocka_unit_test(extend_in_its_three_meanings),
        cmocka_unit_test(deep_and_branching_models),
        cmocka_unit_test(closed_loops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
