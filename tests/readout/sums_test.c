#include "support/fitting.h"

#include <math.h>

enum { ROWS = 600, HALF = ROWS / 2 };

typedef struct {
    double *inputs, *targets;  // one input, two targets
    mere_series whole, halves[2];
} sample;

// The halves lie at different levels, and each target is missing from rows of its own.
static int make_sample(void **context) {
    static sample s;
    s.inputs = henon_series(ROWS + 1, 0.05);
    s.targets = noise((size_t)2 * ROWS, 1);
    for (size_t t = 0; t < ROWS; t++) {
        s.targets[2 * t] = t % 7 == 0 ? NAN : s.inputs[t + 1];
        s.targets[2 * t + 1] += t % 5 == 0 ? NAN : (t < HALF ? 100.0 : 0.0);
    }
    s.whole = (mere_series){ROWS, s.inputs, s.targets};
    s.halves[0] = (mere_series){HALF, s.inputs, s.targets};
    s.halves[1] = (mere_series){HALF, s.inputs + HALF, s.targets + ROWS};
    *context = &s;
    return 0;
}

static int free_sample(void **context) {
    free(((sample *)*context)->inputs);
    free(((sample *)*context)->targets);
    return 0;
}

static mere_model *network(mere_spec *ridge, size_t seed) {
    return built(
        mere_network(mere_list(mere_esn(30), ridge), .inputs = 1, .outputs = 2, .seed = seed));
}

static mere_sums *sums_of(const mere_model *model, const mere_series *series, size_t count) {
    mere_sums *sums = NULL;
    assert_ok(mere_sums_new(model, &sums));
    assert_ok(mere_sums_add(sums, model, NULL, series, count, NULL));
    return sums;
}

static void a_series_in_pieces_fits_as_the_whole(void **context) {
    const sample *s = *context;
    mere_model *whole = network(mere_ridge(0.1), 0);
    mere_model *pieces = network(mere_ridge(0.1), 0);
    assert_ok(mere_fit(whole, NULL, &s->whole, 1, NULL));
    mere_sums *sums = NULL;
    mere_state *state = NULL;
    assert_ok(mere_sums_new(pieces, &sums));
    assert_ok(mere_state_new(pieces, &state));
    assert_refused(mere_sums_solve(sums, pieces), MERE_EINVAL, "missing from every row");
    for (size_t t = 0, rows = 1; t < ROWS; t += rows, rows *= 2) {
        const mere_series piece = {rows < ROWS - t ? rows : ROWS - t, s->inputs + t,
                                   s->targets + 2 * t};
        assert_ok(mere_sums_add(sums, pieces, state, &piece, 1, NULL));
    }
    assert_int_equal(mere_sums_rows(sums), ROWS - 18);  // both are missing from every 35th row
    assert_ok(mere_sums_solve(sums, pieces));
    assert_same_readout(pieces, whole, 1e-8);
    mere_sums_free(sums);
    mere_state_free(state);
    mere_model_free(whole);
    mere_model_free(pieces);
}

static void sums_sent_as_bytes_merge_into_the_same_fit(void **context) {
    const sample *s = *context;
    mere_model *whole = network(mere_ridge(0.1), 0);
    mere_model *merged = network(mere_ridge(0.1), 0);
    assert_ok(mere_fit(whole, NULL, s->halves, 2, NULL));
    mere_sums *here = sums_of(merged, &s->halves[0], 1);
    mere_sums *there = sums_of(whole, &s->halves[1], 1);
    void *bytes = NULL;
    size_t size = 0;
    assert_ok(mere_sums_to_bytes(there, &bytes, &size));
    mere_sums_free(there);
    assert_ok(mere_sums_from_bytes(bytes, size, &there));
    assert_ok(mere_sums_merge(here, there));
    assert_ok(mere_sums_solve(here, merged));
    assert_same_readout(merged, whole, 1e-8);
    mere_sums_free(here);
    mere_sums_free(there);

    for (size_t at = 0; at < size; at += at / 2 + 1) {
        assert_refused(mere_sums_from_bytes(bytes, at, &there), MERE_EINVAL, "cut short");
        ((char *)bytes)[at] ^= 1;
        assert_refused(mere_sums_from_bytes(bytes, size, &there), MERE_EINVAL, "altered");
        ((char *)bytes)[at] ^= 1;
    }
    free(bytes);
    mere_model_free(whole);
    mere_model_free(merged);
}

static void noise_gets_a_larger_penalty_than_signal(void **context) {
    const sample *s = *context;
    mere_model *model = network(mere_ridge(), 0);
    mere_sums *sums = sums_of(model, &s->halves[1], 1);
    assert_ok(mere_sums_solve(sums, model));
    const double *penalties = readout_values(model, "chosen_penalty");
    assert_that(penalties[0] < 1e-2 && penalties[1] > 1);
    mere_sums_free(sums);
    mere_model_free(model);
}

static void belong_to_one_model_and_its_scaling(void **context) {
    const sample *s = *context;
    mere_model *model = network(mere_ridge(), 0);
    mere_model *other = network(mere_ridge(), 1);
    mere_sums *sums = sums_of(model, &s->whole, 1);
    mere_sums *others = sums_of(other, &s->whole, 1);
    assert_refused(mere_sums_merge(sums, others), MERE_EINVAL, "other layers");
    assert_refused(mere_sums_solve(sums, other), MERE_EINVAL, "other layers");
    assert_refused(mere_sums_add(sums, other, NULL, &s->whole, 1, NULL), MERE_EINVAL, "other");
    mere_sums_free(sums);
    mere_sums_free(others);
    mere_model_free(model);
    mere_model_free(other);

    model = built(mere_network(mere_list(mere_esn(30), mere_ridge(1)), .inputs = 1, .outputs = 2,
                               .standardise = true));
    assert_ok(mere_model_copy(model, &other));
    assert_refused(mere_sums_new(model, &sums), MERE_EINVAL, "scaling");
    assert_ok(mere_fit_scaling(model, &s->whole, 1, NULL));
    sums = sums_of(model, &s->whole, 1);
    assert_ok(mere_sums_solve(sums, model));
    assert_ok(mere_fit(other, NULL, &s->whole, 1, NULL));
    assert_same_readout(model, other, 1e-8);
    mere_sums_free(sums);
    mere_model_free(model);
    mere_model_free(other);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_series_in_pieces_fits_as_the_whole),
        cmocka_unit_test(sums_sent_as_bytes_merge_into_the_same_fit),
        cmocka_unit_test(noise_gets_a_larger_penalty_than_signal),
        cmocka_unit_test(belong_to_one_model_and_its_scaling),
    };
    return cmocka_run_group_tests(tests, make_sample, free_sample);
}
