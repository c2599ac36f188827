#include "coarse/groups.h"
#include "support/fitting.h"

#include <math.h>
#include <string.h>

enum { ROWS = 600, WARMUP = 20, FIRST = ROWS - (ROWS - WARMUP) / 5 };

static mere_coarse_result merged(const mere_model *model, const mere_state *state,
                                 double threshold) {
    mere_coarse_result result;
    assert_ok(mere_coarse_grain(
        model, state,
        &(mere_coarse_options){.by_threshold = true, .threshold = threshold, .summed = true},
        &result));
    return result;
}

static mere_spec *array(size_t rows, size_t cols, const double *values) {
    return mere_weights_from(&(mere_array){.rows = rows, .cols = cols, .values = values});
}

static mere_model *fitted(mere_spec *network, const double *series) {
    mere_model *model = built(network);
    assert_ok(mere_fit(model, NULL, &(mere_series){ROWS, series, series + 1}, 1,
                       &(mere_fit_options){.warmup = WARMUP}));
    return model;
}

// ---- Against the definition

// Works out every link anew, merges the strongest, and says whether there was one.
static bool merge_plainly(size_t n, const double *w, double threshold, size_t *names) {
    double *sums = zeros(n * n);
    double *counts = zeros(n * n);
    for (size_t k = 0; k < n * n; k++) {
        sums[names[k / n] * n + names[k % n]] += w[k];
        counts[names[k / n] * n + names[k % n]] += w[k] != 0;
    }
    double best = threshold;
    size_t a = 0;
    size_t b = 0;
    for (size_t k = 0; k < n * n; k++) {
        const size_t to = names[k / n];
        const size_t from = names[k % n];
        if (w[k] > threshold && to != from && sums[to * n + from] / counts[to * n + from] > best) {
            best = sums[to * n + from] / counts[to * n + from];
            a = to < from ? to : from;
            b = to + from - a;
        }
    }
    for (size_t i = 0; i < n; i++) {
        names[i] = names[i] == b ? a : names[i];
    }
    free(sums);
    free(counts);
    return a != b;
}

static void check_against_plain(const mere_model *model, size_t n, const double *w,
                                double threshold) {
    size_t names[64];
    size_t groups[64];
    double sizes[64] = {0};
    for (size_t i = 0; i < n; i++) {
        names[i] = i;
    }
    while (merge_plainly(n, w, threshold, names)) {
    }
    size_t count = 0;
    for (size_t i = 0; i < n; i++) {
        groups[i] = names[i] == i ? count++ : groups[names[i]];
        sizes[groups[i]]++;
    }
    double *wanted = zeros(count * count);
    for (size_t k = 0; k < n * n; k++) {
        wanted[groups[k / n] * count + groups[k % n]] += w[k] / sizes[groups[k / n]];
    }
    mere_coarse_result result = merged(model, NULL, threshold);
    assert_memory_equal(result.groups, groups, n * sizeof *groups);
    mere_array weights;
    assert_ok(mere_model_weights(result.model, 0, "weights", &weights));
    mere_matrix *got = mere_matrix_copy_dense(weights);
    assert_all_close(got->values, wanted, count * count, 1e-13);
    mere_matrix_free(got);
    free(wanted);
    mere_coarse_release(&result);
}

static void groups_and_weights_follow_the_definition(void **unused) {
    (void)unused;
    for (size_t seed = 0; seed < 60; seed++) {
        const size_t n = 5 + seed;
        mere_model *sparse = built(mere_network(
            mere_list(mere_esn(
                n, .weights = mere_sparse(.density = 0.1 + 0.1 * (double)(seed % 4), .scale = 1))),
            .inputs = 1, .seed = seed));
        mere_array view;
        assert_ok(mere_model_weights(sparse, 0, "weights", &view));
        mere_matrix *w = mere_matrix_copy_dense(view);
        check_against_plain(sparse, n, w->values, 0.2 * (double)(seed % 5));
        for (size_t k = 0; k < n * n; k++) {
            w->values[k] = round(2 * w->values[k]);  // so that there are many ties
        }
        mere_model *tied = built(
            mere_network(mere_list(mere_esn(n, .weights = array(n, n, w->values))), .inputs = 1));
        check_against_plain(tied, n, w->values, 0.5 * (double)(seed % 3));
        mere_matrix_free(w);
        mere_model_free(tied);
        mere_model_free(sparse);
    }
}

static void the_top_fraction_counts_positive_weights(void **unused) {
    (void)unused;
    mere_matrix *w = mere_matrix_dense(15, 15);
    assert_that(mere_top_threshold(w, 0.01) == 0);
    for (size_t k = 0; k < 100; k++) {
        w->values[2 * k] = (double)(k * 37 % 100 + 1) / 7;
        w->values[2 * k + 1] = -(double)k;
    }
    const double cases[][2] = {{0, 100}, {0.01, 100}, {0.07, 94}, {0.075, 93}, {0.5, 51}, {1, 1}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_close(mere_top_threshold(w, cases[i][0]), cases[i][1] / 7, 0);
    }
    mere_matrix_free(w);
}

// ---- Twins

enum { DISTINCT = 8, TWINNED = 12 };
static const size_t kinds[TWINNED] = {0, 1, 2, 1, 3, 4, 0, 5, 6, 1, 7, 7};

static mere_spec *twin_rows(size_t cols, double scale, double shift, uint64_t seed) {
    double *distinct = noise(DISTINCT * cols, seed);
    double *values = zeros(TWINNED * cols);
    for (size_t k = 0; k < TWINNED * cols; k++) {
        values[k] = shift + scale * distinct[kinds[k / cols] * cols + k % cols];
    }
    mere_spec *spec = array(TWINNED, cols, values);
    free(distinct);
    free(values);
    return spec;
}

// Twins have the same rows but not the same columns, and only they are joined by more than 0.2.
static mere_spec *twin_weights(void) {
    double *distinct = noise((size_t)DISTINCT * TWINNED, 1);
    double w[TWINNED][TWINNED];
    for (size_t i = 0; i < TWINNED; i++) {
        for (size_t j = 0; j < TWINNED; j++) {
            w[i][j] = kinds[i] == kinds[j] ? 0.25 : 0.15 * distinct[kinds[i] * TWINNED + j];
        }
    }
    free(distinct);
    return array(TWINNED, TWINNED, &w[0][0]);
}

#define TWINS(width)                                                                               \
    TWINNED, .weights = twin_weights(), .input_weights = twin_rows(width, 1, 0, 2),                \
             .bias = twin_rows(1, 0.2, 0.2, 3)

// A constructor reads its arguments as text, so macros are expanded first.
#define EXPANDED(constructor, ...) constructor(__VA_ARGS__)
#define ESN(width, ...) EXPANDED(mere_esn, TWINS(width), __VA_ARGS__)
#define LEAKY(width) ESN(width, .leak = twin_rows(1, 0.3, 0.6, 4))
#define SPIKING(...) EXPANDED(mere_spiking, TWINS(1), __VA_ARGS__)

static void check_twins(mere_spec *body, size_t groups) {
    double *series = henon_series(ROWS + 1, 0);
    mere_model *model = fitted(mere_network(mere_list(body, mere_ridge(1e-2, .favoured = 1)),
                                            .inputs = 1, .standardise = true),
                               series);
    mere_state *state = rested(model);
    double *from_rest = outputs_of(model, state, 50, series);
    mere_coarse_result result = merged(model, state, 0.2);
    assert_int_equal(result.inherited.neurons, groups);

    series[50] = NAN;  // the last known input is part of the state
    double *wanted = outputs_of(model, state, 50, series + 50);
    double *got = outputs_of(result.model, result.state, 50, series + 50);
    double *got_from_rest = outputs_of(result.model, NULL, 50, series);
    assert_all_close(got, wanted, 50, 1e-9);
    assert_all_close(got_from_rest, from_rest, 50, 1e-9);
    free(got_from_rest);
    free(got);
    free(wanted);
    free(from_rest);
    free(series);
    mere_coarse_release(&result);
    mere_state_free(state);
    mere_model_free(model);
}

static void merging_rate_twins_changes_no_output(void **unused) {
    (void)unused;
    check_twins(LEAKY(1), DISTINCT);
    check_twins(mere_parallel(mere_delay(5), LEAKY(1)), DISTINCT);
    check_twins(mere_extend(LEAKY(1)), DISTINCT);
    check_twins(
        ESN(1, .modifiers = mere_list(mere_pad(), mere_extend(), mere_delay(2, .stride = 3))),
        DISTINCT);
    check_twins(mere_chain(LEAKY(1), mere_extend(), mere_extend(LEAKY(24))), (size_t)2 * DISTINCT);
    check_twins(mere_chain(mere_delay(2), mere_nlat1(), LEAKY(3)), DISTINCT);
    check_twins(mere_chain(LEAKY(1), mere_local_flow(LEAKY(TWINNED), .horizon = 3)),
                (size_t)2 * DISTINCT);
    check_twins(ESN(1, .feedback_weights = twin_rows(1, 0.01, 0, 5),
                    .initial_state = twin_rows(1, 1, 0, 6)),
                DISTINCT);
    check_twins(EXPANDED(mere_es2n, TWINS(1), .orthogonal_weights = twin_rows(TWINNED, 0.1, 0, 7)),
                DISTINCT);
    check_twins(EXPANDED(mere_intrinsic_plasticity, TWINS(1), .leak = mere_constant(0.5)),
                DISTINCT);
}

static void merging_spiking_twins_changes_no_output(void **unused) {
    (void)unused;
    check_twins(SPIKING(.leak = mere_constant(0.2)), DISTINCT);
    check_twins(SPIKING(.leak = mere_constant(0.2), .features = MERE_FILTERED_SPIKES,
                        .synapse = MERE_SYNAPSE_EXPONENTIAL, .refractory = 2),
                DISTINCT);
    check_twins(SPIKING(.neuron = MERE_LIF_GRUNWALD, .micro_steps = 3), DISTINCT);
    check_twins(SPIKING(.leak = mere_constant(0.2), .encoding = MERE_AS_POISSON,
                        .modifiers = mere_list(mere_delay(2))),
                DISTINCT);
}

static void merging_nothing_changes_nothing(void **unused) {
    (void)unused;
    double *series = henon_series(ROWS + 1, 0);
    mere_model *model =
        fitted(mere_network(mere_list(mere_spiking(30, .synapse = MERE_SYNAPSE_HETEROGENEOUS),
                                      mere_nlat2(), mere_ridge(1)),
                            .inputs = 1),
               series);
    mere_state *state = rested(model);
    free(outputs_of(model, state, 50, series));
    mere_coarse_result result = merged(model, state, INFINITY);
    double *wanted = outputs_of(model, state, 50, series);
    double *got = outputs_of(result.model, result.state, 50, series);
    assert_all_close(got, wanted, 50, 0);
    assert_non_null(strstr(result.summary, "unchanged"));
    free(got);
    free(wanted);
    free(series);
    mere_coarse_release(&result);
    mere_state_free(state);
    mere_model_free(model);
}

// ---- With data

static double last_fifth_error(const mere_model *model, const double *series) {
    double *outputs = outputs_of(model, NULL, ROWS, series);
    double squares = 0;
    for (size_t t = FIRST; t < ROWS; t++) {
        squares += pow(outputs[t] - series[t + 1], 2);
    }
    free(outputs);
    return sqrt(squares / (ROWS - FIRST));
}

static void scores_are_of_rows_that_no_readout_saw(void **unused) {
    (void)unused;
    double *series = henon_series(ROWS + 1, 0.01);
    const mere_series all = {ROWS, series, series + 1};
    const mere_series early = {FIRST, series, series + 1};
    const mere_fit_options warm = {.warmup = WARMUP};
    const mere_coarse_options options = {.top = 0.05, .warmup = WARMUP, .force = true};
    mere_model *model =
        fitted(mere_network(mere_list(mere_esn(60), mere_ridge(1e-6)), .inputs = 1), series);
    mere_coarse_result result;
    assert_ok(mere_coarse_fit(model, &all, 1, &options, &result));
    assert_that(result.refitted && result.first_row == early.rows);
    assert_that(result.retrained.neurons < 60 && result.fresh.neurons == result.retrained.neurons);
    assert_that(result.fresh.test.nrmse < 0.5);

    mere_coarse_result plain;
    assert_ok(mere_fit(model, NULL, &early, 1, &warm));
    assert_ok(mere_coarse_grain(model, NULL, &options, &plain));
    assert_close(result.distilled.test.rmse, last_fifth_error(plain.model, series), 1e-6);
    mere_coarse_release(&plain);
    assert_ok(mere_coarse_grain(model, NULL, &(mere_coarse_options){0.05, .summed = true}, &plain));
    assert_close(result.original.test.rmse, last_fifth_error(model, series), 1e-6);
    assert_close(result.inherited.test.rmse, last_fifth_error(plain.model, series), 1e-6);
    assert_ok(mere_fit(plain.model, NULL, &early, 1, &warm));
    assert_close(result.retrained.test.rmse, last_fifth_error(plain.model, series), 1e-6);
    assert_ok(mere_fit(plain.model, NULL, &all, 1, &warm));
    assert_same_readout(result.model, plain.model, 1e-9);
    free(series);
    mere_coarse_release(&plain);
    mere_coarse_release(&result);
    mere_model_free(model);
}

static void a_readout_behind_a_nonlinear_layer_is_fitted_and_not_summed(void **unused) {
    (void)unused;
    double *series = henon_series(ROWS + 1, 0.01);
    mere_spec *const after[] = {mere_nlat2(), mere_partial_square(0.1), mere_polynomial(2),
                                mere_chain(mere_nlat1(), mere_delay(1), mere_extend(mere_esn(20)))};
    for (size_t i = 0; i < 4; i++) {
        mere_model *model = fitted(
            mere_network(mere_list(mere_extend(mere_esn(20)), after[i], mere_rls()), .inputs = 1),
            series);
        const mere_coarse_options options = {.top = 0.2, .warmup = WARMUP, .force = true};
        mere_coarse_result result;
        assert_refused(
            mere_coarse_grain(model, NULL, &(mere_coarse_options){0.2, .summed = true}, &result),
            MERE_EINVAL, "give data");
        assert_null(result.model);
        assert_ok(mere_coarse_grain(model, NULL, &options, &result));
        assert_that(last_fifth_error(result.model, series) < 0.5);
        mere_coarse_release(&result);
        assert_ok(
            mere_coarse_fit(model, &(mere_series){ROWS, series, series + 1}, 1, &options, &result));
        assert_that(result.inherited.neurons == 0 && result.retrained.test.nrmse < 0.7);
        assert_that(result.fresh.test.nrmse < 0.7);
        mere_coarse_release(&result);
        mere_model_free(model);
    }
    free(series);
}

static void bad_settings_are_refused(void **unused) {
    (void)unused;
    mere_model *model = built(mere_network(mere_list(mere_esn(30), mere_ridge()), .inputs = 1));
    mere_coarse_result result;
    const double bad[] = {-1e-9, NAN, -INFINITY};
    for (size_t i = 0; i < 3; i++) {
        const mere_coarse_options threshold = {.by_threshold = true, .threshold = bad[i]};
        assert_refused(mere_coarse_grain(model, NULL, &threshold, &result), MERE_EINVAL,
                       "threshold");
        assert_refused(
            mere_coarse_grain(model, NULL, &(mere_coarse_options){.top = 1 - bad[i]}, &result),
            MERE_EINVAL, "top fraction");
    }
    const mere_coarse_options stopped = {.top = 0.5, .progress = &cancelling};
    assert_refused(mere_coarse_grain(model, NULL, &stopped, &result), MERE_ECANCELLED, "cancel");
    double *series = noise(ROWS, 0);
    assert_refused(mere_coarse_fit(model, &(mere_series){ROWS, series, series}, 1, NULL, &result),
                   MERE_EINVAL, "not fitted");
    free(series);
    mere_model_free(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(groups_and_weights_follow_the_definition),
        cmocka_unit_test(the_top_fraction_counts_positive_weights),
        cmocka_unit_test(merging_rate_twins_changes_no_output),
        cmocka_unit_test(merging_spiking_twins_changes_no_output),
        cmocka_unit_test(merging_nothing_changes_nothing),
        cmocka_unit_test(scores_are_of_rows_that_no_readout_saw),
        cmocka_unit_test(a_readout_behind_a_nonlinear_layer_is_fitted_and_not_summed),
        cmocka_unit_test(bad_settings_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
