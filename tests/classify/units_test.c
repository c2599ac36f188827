#include "classify/rank.h"
#include "classify/table.h"
#include "support/models.h"

#include <math.h>

enum { ROWS = 30, INPUTS = 3 };

static mere_model *four_branches(void) {
    return built(mere_network(
        mere_list(mere_parallel(mere_chain(mere_esn(4), mere_pool()),
                                mere_chain(mere_convolution(20, .dilation = 2),
                                           mere_pool(MERE_PPV, .segments = 2, .steps = 9,
                                                     .levels = 3, .thresholds = mere_uniform())),
                                mere_chain(mere_convolution(12), mere_pool(MERE_WINS, .rivals = 4)),
                                mere_chain(mere_oscillators(7), mere_pool(MERE_MAX))),
                  mere_ridge(.penalty_scale = mere_log_uniform(.low = 1, .high = 9))),
        .inputs = INPUTS, .outputs = 2));
}

static double *last_features(const mere_model *model, const double *in) {
    double *features = zeros(model->features);
    assert_ok(mere_run_batch(model, &(mere_series){ROWS, in, NULL}, 1,
                             &(mere_batch_options){.features = true, .last_only = true}, features));
    return features;
}

static void any_units_keep_their_features_and_only_their_work(void **unused) {
    (void)unused;
    double *in = noise((size_t)ROWS * INPUTS, 1);
    mere_model *model = four_branches();
    double *all = last_features(model, in);
    mere_units units;
    assert_ok(mere_units_init(&units, model));
    assert_int_equal(units.count, 1 + 20 + 3 + 7);
    for (size_t count = 1; count <= units.count; count += 3) {
        size_t order[31];
        for (size_t k = 0; k < count; k++) {
            order[k] = (count + 7 * k) % units.count;
        }
        bool kept[4 + 120 + 24 + 7];
        const mere_extent taken = mere_take_best(&(mere_ranking){order, count}, &units,
                                                 (mere_extent){INFINITY, INFINITY, INFINITY}, kept);
        mere_model *small = NULL;
        assert_ok(mere_model_copy(model, &small));
        assert_ok(mere_keep_features(small, kept));
        const mere_model_info info = mere_model_about(small);
        assert_that(info.neurons == taken.neurons && info.features == taken.features);
        // the readout has no weights yet
        assert_close((double)(info.multiply_adds + 2 * info.features), taken.multiply_adds, 1e-12);
        double *some = last_features(small, in);
        const double *scales[] = {mere_layer_matrix(model->readout, "penalty_scale").values,
                                  mere_layer_matrix(small->readout, "penalty_scale").values};
        for (size_t j = 0, used = 0; j < model->features; used += kept[j++]) {
            assert_that(!kept[j] ||
                        (fabs(some[used] - all[j]) < 1e-13 && scales[1][used] == scales[0][j]));
        }
        free(some);
        mere_model_free(small);
    }
    mere_units_release(&units);
    mere_model_free(model);
    free(all);
    free(in);
}

// Column 1 repeats column 0, and has the same large weight. Column 2 has a small one of its own.
static void a_twin_ranks_below_a_weaker_feature_that_adds_something(void **unused) {
    (void)unused;
    enum { WIDTH = 6 };
    double *values = noise((size_t)ROWS * WIDTH, 2);
    double targets[ROWS];
    double ones[ROWS];
    for (size_t r = 0; r < ROWS; r++) {
        values[r * WIDTH + 1] = values[r * WIDTH];
        targets[r] = 10 * values[r * WIDTH] + values[r * WIDTH + 2];
        ones[r] = 1;
    }
    size_t each[WIDTH];
    mere_extent extents[WIDTH];
    for (size_t j = 0; j < WIDTH; j++) {
        each[j] = j;
        extents[j] = (mere_extent){1, 1, 1};
    }
    const mere_design design = {
        {ROWS, WIDTH, WIDTH, values, each, ones}, 1, targets, .weights = ones};
    mere_ranking ranking;
    assert_ok(mere_rank(&design, &(mere_units){WIDTH, WIDTH, each, extents}, 0, &ranking));
    assert_that(ranking.count == WIDTH && ranking.order[0] < 2 && ranking.order[1] == 2);
    free(ranking.order);
    free(values);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_units_keep_their_features_and_only_their_work),
        cmocka_unit_test(a_twin_ranks_below_a_weaker_feature_that_adds_something),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
