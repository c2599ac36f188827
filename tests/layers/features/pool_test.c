#include "support/models.h"

#include <math.h>

enum { ROWS = 17, WIDTH = 11, SEGMENTS = 3, STEPS = 4 };

static double plain_pool(const double *in, bool maximum, size_t segment, size_t row) {
    const size_t present = row / STEPS < SEGMENTS ? row / STEPS : SEGMENTS - 1;
    const size_t first = (segment < present ? segment : present) * STEPS;
    const size_t end = segment < present ? first + STEPS : row + 1;
    double sum = 0;
    double most = -INFINITY;
    for (size_t t = first; t < end; t++) {
        sum += in[t * WIDTH];
        most = fmax(most, in[t * WIDTH]);
    }
    return maximum ? most : sum / (double)(end - first);
}

static void pools_each_segment_apart(void **unused) {
    (void)unused;
    double *in = noise((size_t)ROWS * WIDTH, 1);
    for (mere_statistic statistic = MERE_MEAN; statistic <= MERE_MAX; statistic++) {
        double *out = NULL;
        size_t width = 0;
        assert_ok(mere_apply(mere_pool(statistic, .segments = SEGMENTS, .steps = STEPS), ROWS,
                             WIDTH, in, &out, &width));
        assert_int_equal(width, SEGMENTS * WIDTH);
        for (size_t k = 0; k < ROWS * width; k++) {
            const double wanted =
                plain_pool(in + k % WIDTH, statistic == MERE_MAX, k % width / WIDTH, k / width);
            assert_close(out[k], wanted, 1e-14);
        }
        free(out);
    }
    free(in);
}

enum { LONG = 150, WIDE = 38, LEVELS = 5, SKIP = 9 };

// The share of the pooled steps up to `row` at which `counts` holds for an input.
static double plain_share(const double *in, size_t row, size_t input, double limit,
                          bool (*counts)(const double *, size_t, double)) {
    const size_t first = row < SKIP ? 0 : SKIP;
    double count = 0;
    for (size_t t = first; t <= row; t++) {
        count += counts(in + t * WIDE, input, limit);
    }
    return count / (double)(row + 1 - first);
}

static bool is_above(const double *row, size_t input, double limit) {
    return row[input] > limit;
}

// Of two rivals.
static bool wins(const double *row, size_t input, double sign) {
    return sign * row[input] > fmax(0, sign * row[(input + WIDE / 2) % WIDE]);
}

static void counts_steps_above_thresholds_and_wins(void **unused) {
    (void)unused;
    double *in = noise((size_t)LONG * WIDE, 1);
    double *limits = noise((size_t)LEVELS * WIDE, 2);
    const size_t width = (size_t)(LEVELS + 2) * WIDE;
    for (size_t isa = 0; use_instruction_set(isa); isa++) {
        mere_model *model = built(mere_network(
            mere_list(mere_parallel(mere_pool(MERE_PPV, .skip = SKIP, .levels = LEVELS,
                                              .thresholds = mere_values(LEVELS, WIDE, limits)),
                                    mere_pool(MERE_WINS, .skip = SKIP, .rivals = 2))),
            .inputs = WIDE));
        double *out = outputs_of(model, NULL, LONG, in);
        for (size_t k = 0; k < LONG * width; k++) {
            const size_t level = k % width / WIDE;
            const double wanted =
                level < LEVELS
                    ? plain_share(in, k / width, k % WIDE, limits[k % width], is_above)
                    : plain_share(in, k / width, k % WIDE, level == LEVELS ? 1 : -1, wins);
            assert_close(out[k], wanted, 1e-14);
        }
        // a run that wants only its last row counts many steps at once
        assert_ok(mere_run_batch(model, &(mere_series){LONG, in, NULL}, 1,
                                 &(mere_batch_options){.last_only = true}, out));
        assert_all_close(out, out + (LONG - 1) * width, width, 1e-14);
        free(out);
        mere_model_free(model);
    }
    free(limits);
    free(in);
}

static void amplitudes_are_mean_logarithms(void **unused) {
    (void)unused;
    double *in = noise((size_t)LONG * WIDE, 1);
    for (size_t k = 0; k < (size_t)LONG * WIDE; k++) {
        in[k] *= k % 7 ? pow(10, (double)(k % WIDE) - 20) : 0;
    }
    for (size_t isa = 0; use_instruction_set(isa); isa++) {
        mere_model *model = built(mere_network(
            mere_list(mere_pool(MERE_AMPLITUDE, .skip = SKIP, .floor = 0.3)), .inputs = WIDE));
        double *out = outputs_of(model, NULL, LONG, in);
        double sums[WIDE] = {0};
        for (size_t k = 0; k < (size_t)LONG * WIDE; k++) {
            const size_t row = k / WIDE;
            sums[k % WIDE] = (row == SKIP ? 0 : sums[k % WIDE]) + log1p(fabs(in[k]) / 0.3);
            assert_close(out[k], sums[k % WIDE] / (double)(row + 1 - (row < SKIP ? 0 : SKIP)),
                         1e-12);
        }
        assert_ok(mere_run_batch(model, &(mere_series){LONG, in, NULL}, 1,
                                 &(mere_batch_options){.last_only = true}, out));
        assert_all_close(out, out + (size_t)(LONG - 1) * WIDE, WIDE, 1e-12);
        free(out);
        mere_model_free(model);
    }
    free(in);
}

static void fitting_takes_thresholds_from_quantiles(void **unused) {
    (void)unused;
    enum { MANY = 64, ENOUGH = 4000 };
    double *in = noise(ENOUGH, 3);
    const mere_series series = {ENOUGH, in, in};
    mere_model *model = built(mere_network(
        mere_list(mere_pool(MERE_PPV, .levels = MANY), mere_ridge()), .inputs = 1, .outputs = 1));
    assert_ok(mere_fit_scaling(model, &series, 1, NULL));
    double shares[MANY];
    assert_ok(mere_run_batch(model, &series, 1,
                             &(mere_batch_options){.features = true, .last_only = true}, shares));
    for (size_t l = 0; l < MANY; l++) {
        assert_close(shares[l], 1 - ((double)l + 0.5) / MANY, 0.1);
    }
    mere_model_free(model);
    free(in);
}

static void segments_need_a_length(void **unused) {
    (void)unused;
    mere_spec *spec = mere_pool(.segments = 2);
    assert_refused(mere_spec_check(spec), MERE_EINVAL, "steps");
    mere_spec_free(spec);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pools_each_segment_apart),
        cmocka_unit_test(counts_steps_above_thresholds_and_wins),
        cmocka_unit_test(amplitudes_are_mean_logarithms),
        cmocka_unit_test(fitting_takes_thresholds_from_quantiles),
        cmocka_unit_test(segments_need_a_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
