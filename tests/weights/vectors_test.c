// The deterministic initialisers against ReservoirComputing.jl and ReservoirPy.
#include "support/vectors.h"

static void expect(vectors *file, const char *name, mere_spec *weights) {
    const mere_array wanted = vectors_array(file, name);
    double *got = zeros(wanted.rows * wanted.cols);
    assert_ok(mere_weights_fill(weights, wanted.rows, wanted.cols, 0, got));
    assert_matches(got, file, name, 1e-12);
    free(got);
    mere_spec_free(weights);
}

#define HALF mere_constant(0.5)
#define QUARTER mere_constant(0.25)
#define LOOP mere_constant(-0.3)

static void lines_and_cycles_match_julia(void **state) {
    (void)state;
    vectors *f = vectors_open("rate/jl_init_reservoir");
    expect(f, "delay_line", mere_delay_line(HALF));
    expect(f, "delay_line_pi", mere_delay_line(mere_signs(HALF, .pattern = MERE_SIGNS_PI)));
    expect(f, "delayline_backward", mere_delay_line_backward(HALF, .back = QUARTER));
    expect(f, "simple_cycle", mere_simple_cycle(HALF));
    expect(f, "simple_cycle_vector",
           mere_simple_cycle(vectors_weights(f, "params.simple_cycle_vector.cycle_weight")));
    expect(f, "simple_cycle_regular",
           mere_simple_cycle(mere_signs(HALF, .pattern = MERE_SIGNS_REGULAR)));
    mere_spec *strides = vectors_weights(f, "params.simple_cycle_strides.strides");
    expect(f, "simple_cycle_strides",
           mere_simple_cycle(mere_signs(HALF, .pattern = MERE_SIGNS_REGULAR, .strides = strides)));
    expect(f, "cycle_jumps_dividing", mere_cycle_jumps(HALF, .jump = QUARTER));
    expect(f, "cycle_jumps_open", mere_cycle_jumps(HALF, .jump = QUARTER, .jump_size = 4));
    expect(f, "cycle_jumps_radius",
           mere_cycle_jumps(HALF, .jump = QUARTER, .jump_size = 2, .radius = 0.9));
    expect(f, "double_cycle", mere_double_cycle(HALF, .back = QUARTER));
    expect(f, "true_doublecycle", mere_true_double_cycle(HALF, .back = QUARTER));
    expect(f, "selfloop_cycle", mere_self_loop_cycle(HALF, .self = LOOP));
    expect(f, "selfloop_backward_cycle",
           mere_self_loop_backward_cycle(HALF, .back = QUARTER, .self = LOOP));
    expect(f, "selfloop_delayline_backward",
           mere_self_loop_delay_line_backward(HALF, .back = QUARTER, .self = LOOP));
    expect(f, "selfloop_forwardconnection", mere_self_loop_forward(HALF, .self = LOOP));
    expect(f, "forward_connection", mere_delay_line(HALF, .shift = 2));
    expect(f, "block_diagonal", mere_block_diagonal(HALF, .size = 3));
    expect(f, "diagonal", mere_diagonal(vectors_weights(f, "params.diagonal.weight")));

    // Julia's slip: it leaves the first backward weight unused, and takes the last one twice
    const double *w = vectors_array(f, "params.true_doublecycle_vector.second_cycle_weight").values;
    const double as_used[] = {w[8], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8]};
    expect(f, "true_doublecycle_vector",
           mere_true_double_cycle(HALF, .back = mere_values(1, 9, as_used)));
    vectors_close(f);
}

static void input_weights_match_julia(void **state) {
    (void)state;
    vectors *f = vectors_open("rate/jl_init_input");
    expect(f, "minimal_pi", mere_signs(HALF, .pattern = MERE_SIGNS_PI));
    expect(f, "minimal_regular", mere_signs(HALF, .pattern = MERE_SIGNS_REGULAR));
    expect(f, "weighted_minimal", mere_weighted(HALF));
    expect(f, "weighted_minimal_pi", mere_weighted(mere_signs(HALF, .pattern = MERE_SIGNS_PI)));
    expect(f, "chebyshev", mere_chebyshev_mapping(0.8, .divisor = 2, .parameter = 2.5));
    expect(f, "logistic", mere_logistic_mapping());

    // Julia's slip: it counts columns from 0, so its first is all zeros and its others are ours
    const double *julia = vectors_array(f, "modified_lm").values;
    mere_spec *weights = mere_block_logistic_mapping();
    double got[12 * 3];
    assert_ok(mere_weights_fill(weights, 12, 3, 0, got));
    for (size_t i = 0; i < 8; i++) {
        assert_all_close(got + 3 * i, julia + 3 * (i + 4) + 1, 2, 1e-12);
    }
    mere_spec_free(weights);
    vectors_close(f);
}

static void ring_and_line_match_reservoirpy(void **state) {
    (void)state;
    vectors *f = vectors_open("rate/py_initialisers");
    expect(f, "ring", mere_simple_cycle(vectors_weights(f, "inputs")));
    expect(f, "line", mere_delay_line(mere_values(1, 10, vectors_array(f, "inputs").values)));
    vectors_close(f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_and_cycles_match_julia),
        cmocka_unit_test(input_weights_match_julia),
        cmocka_unit_test(ring_and_line_match_reservoirpy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
