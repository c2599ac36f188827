// Fields and ensembles, against plain models that are fitted and run one by one.
#include "support/fitting.h"

#include <math.h>
#include <string.h>

enum { ROWS = 120, POINTS = 18, STEPS = 6 };

static mere_spec *const *site_layers(mere_spec *layers[3]) {
    layers[0] = mere_extend(mere_esn(7));
    layers[1] = mere_ridge(1e-3);
    layers[2] = NULL;
    return layers;
}

#define SITE site_layers((mere_spec *[3]){0})

static void fit(mere_model *model, mere_state *state, const mere_series *series, size_t count) {
    assert_ok(mere_fit(model, state, series, count, &(mere_fit_options){.warmup = 5}));
}

// A site of two points sees them, and then one more on either side.
static mere_series cut_site(const double *values, size_t site, bool periodic, double *room) {
    const size_t left = site > 0 ? 2 * site - 1 : periodic ? POINTS - 1 : 0;
    const size_t right = 2 * site + 2 < POINTS ? 2 * site + 2 : periodic ? 0 : POINTS - 1;
    const size_t seen[] = {2 * site, 2 * site + 1, left, right};
    double *targets = room + (size_t)4 * ROWS;
    for (size_t t = 0; t < ROWS; t++) {
        for (size_t k = 0; k < 4; k++) {
            room[4 * t + k] = values[t * POINTS + seen[k]];
        }
        memcpy(targets + 2 * t, values + (t + 1) * POINTS + 2 * site, 2 * sizeof *targets);
    }
    return (mere_series){ROWS, room, targets};
}

static void check_line(bool shared, bool periodic) {
    enum { SITES = POINTS / 2 };
    double *values = noise((size_t)(ROWS + 1) * POINTS, 3);
    static double room[SITES][6 * ROWS];
    mere_series sites[SITES];
    for (size_t site = 0; site < SITES; site++) {
        sites[site] = cut_site(values, site, periodic, room[site]);
    }
    mere_spec *layer = mere_field(SITE, 2, 1, .periodic = periodic, .shared = shared);
    mere_model *field = built(mere_network(mere_list(layer), POINTS, .seed = 5));
    fit(field, NULL, &(mere_series){ROWS, values, values + POINTS}, 1);
    assert_int_equal(mere_model_about(field).neurons, 7 * SITES);
    double *got = outputs_of(field, NULL, ROWS, values);
    for (size_t site = 0; site < SITES; site++) {
        mere_model *plain = built(mere_network(SITE, 4, 2, .seed = shared ? 5 : 5 + site));
        fit(plain, NULL, shared ? sites : sites + site, shared ? SITES : 1);
        double *wanted = outputs_of(plain, NULL, ROWS, sites[site].inputs);
        for (size_t t = 0; t < ROWS; t++) {
            assert_all_close(got + t * POINTS + 2 * site, wanted + 2 * t, 2, 1e-8);
        }
        free(wanted);
        mere_model_free(plain);
    }
    mere_model_free(field);
    free(got);
    free(values);
}

static void a_line_is_its_sites(void **unused) {
    (void)unused;
    for (size_t isa = 0; use_instruction_set(isa); isa++) {
        check_line(true, isa % 2);
    }
    check_line(false, true);
    check_line(false, false);
}

// Two channels on a torus: one moves down and to the right, and the other follows the first and a
// common input. Each column has its own sample mean, which sharing must not mind.
static void a_grid_learns_a_local_rule(void **unused) {
    (void)unused;
    enum { HIGH = 4, WIDE = 6, OUTPUTS = 2 * HIGH * WIDE, INPUTS = OUTPUTS + 1 };
    double *inputs = noise((size_t)ROWS * INPUTS, 1);
    double *targets = zeros((size_t)ROWS * OUTPUTS);
    for (size_t k = 0; k < ROWS * OUTPUTS / 2; k++) {
        const double *row = inputs + k / (OUTPUTS / 2) * INPUTS;
        const size_t point = k % (OUTPUTS / 2);
        const size_t from = (point / WIDE + HIGH - 1) % HIGH * WIDE + (point + WIDE - 1) % WIDE;
        targets[2 * k] = 5 + row[2 * from];
        targets[2 * k + 1] = 10 * row[2 * point] + row[OUTPUTS];
    }
    mere_spec *layer = mere_field(mere_list(mere_ridge(1e-10)), 2, 1, WIDE, .channels = 2);
    mere_model *field = built(mere_network(mere_list(layer), INPUTS, OUTPUTS, .standardise = true));
    fit(field, NULL, &(mere_series){ROWS / 2, inputs, targets}, 1);
    double *got = outputs_of(field, NULL, ROWS, inputs);
    assert_all_close(got, targets, (size_t)ROWS * OUTPUTS, 1e-8);
    assert_close(mere_model_scaling(field).output_means[2], 5, 0.02);
    mere_model_free(field);
    free(got);
    free(inputs);
    free(targets);
}

static double deviation_of(const double values[3]) {
    const double mean = (values[0] + values[1] + values[2]) / 3;
    return sqrt((pow(values[0] - mean, 2) + pow(values[1] - mean, 2) + pow(values[2] - mean, 2)) /
                2);
}

static void an_ensemble_is_its_seeds(void **unused) {
    (void)unused;
    double *values = henon_series(ROWS + 1, 0.01);
    const mere_series series = {ROWS, values, values + 1};
    mere_model *ensemble =
        built(mere_network(mere_list(mere_ensemble(SITE, 3)), 1, .seed = 2, .standardise = true));
    mere_state *state = rested(ensemble);
    fit(ensemble, state, &series, 1);
    double driven[STEPS][3];
    double closed[STEPS][3];
    for (size_t k = 0; k < 3; k++) {
        mere_model *plain = built(mere_network(SITE, 1, .seed = 2 + k, .standardise = true));
        mere_state *states[] = {rested(plain), rested(plain)};
        fit(plain, states[0], &series, 1);
        assert_ok(mere_state_copy(states[1], states[0]));
        for (size_t t = 0; t < STEPS; t++) {
            assert_ok(mere_step(plain, states[0], values + t, &driven[t][k]));
            assert_ok(mere_forecast(plain, states[1], 1, &closed[t][k], NULL));
        }
        mere_state_free(states[0]);
        mere_state_free(states[1]);
        mere_model_free(plain);
    }
    double spreads[2][STEPS];
    assert_ok(mere_run_spread(ensemble, state, STEPS, values, spreads[0], NULL));
    assert_ok(mere_forecast_spread(ensemble, state, STEPS, NULL, spreads[1], NULL));
    double *means = outputs_of(ensemble, state, STEPS, values);
    for (size_t t = 0; t < STEPS; t++) {
        assert_close(means[t], (driven[t][0] + driven[t][1] + driven[t][2]) / 3, 1e-9);
        assert_close(spreads[0][t], deviation_of(driven[t]), 1e-9);
        assert_close(spreads[1][t], deviation_of(closed[t]), 1e-9);
    }
    free(means);
    free(values);
    mere_state_free(state);
    mere_model_free(ensemble);
}

static void a_saved_state_serves_any_instruction_set(void **unused) {
    (void)unused;
    double *values = noise((size_t)(ROWS + 1) * POINTS, 3);
    mere_model *field = built(mere_network(mere_list(mere_ensemble(mere_list(mere_field(SITE)), 2)),
                                           POINTS, .standardise = true));
    mere_state *state = rested(field);
    fit(field, state, &(mere_series){ROWS, values, values + POINTS}, 1);
    void *bytes = NULL;
    size_t size = 0;
    double wanted[STEPS * POINTS];
    double got[STEPS * POINTS];
    assert_ok(mere_save_bytes(field, state, &bytes, &size));
    assert_ok(mere_forecast(field, state, STEPS, wanted, NULL));
    for (size_t isa = 0; use_instruction_set(isa); isa++) {
        mere_state_free(state);
        mere_model_free(field);
        assert_ok(mere_load_bytes(bytes, size, &field, &state));
        assert_ok(mere_forecast(field, state, STEPS, got, NULL));
        assert_all_close(got, wanted, (size_t)STEPS * POINTS, 1e-10);
    }
    assert_refused(mere_export(field, "field.c", NULL, NULL), MERE_EINVAL, "ensemble");
    mere_state_free(state);
    mere_model_free(field);
    free(bytes);
    free(values);
}

static void refused(mere_spec *const *layers, const char *words) {
    mere_model *model = NULL;
    assert_refused(mere_model_new(mere_network(layers, POINTS), &model), MERE_EINVAL, words);
}

static void what_cannot_be_tiled_is_refused(void **unused) {
    (void)unused;
    refused(mere_list(mere_field(SITE, 4)), "does not divide 18");
    refused(mere_list(mere_field(SITE, .grid_width = 4)), "row of the grid");
    refused(mere_list(mere_field(SITE, .overlap = 19)), "more than the 18");
    refused(mere_list(mere_identity(), mere_field(SITE)), "only layer");
    refused(mere_list(mere_ensemble(mere_list(mere_esn(POINTS)))), "end with a readout");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_is_its_sites),
        cmocka_unit_test(a_grid_learns_a_local_rule),
        cmocka_unit_test(an_ensemble_is_its_seeds),
        cmocka_unit_test(a_saved_state_serves_any_instruction_set),
        cmocka_unit_test(what_cannot_be_tiled_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
