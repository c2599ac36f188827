// The tuner, and its search on functions whose minimum is known.
#include "support/fitting.h"
#include "tune/draws.h"

#include <math.h>
#include <string.h>

enum { ROWS = 600, TRIALS = 24 };

typedef struct {
    double *values;
    mere_series series;
    mere_data data;
    mere_spec *description;
    mere_tune_settings settings;
} problem;

// The start is poor: its input hardly reaches the nonlinearity, and it forgets slowly.
static int set_up(void **state) {
    problem *p = *state = calloc(1, sizeof *p);
    assert_that(p);
    p->values = henon_series(ROWS, 0.002);
    p->series = (mere_series){ROWS, p->values, NULL};
    p->data = (mere_data){&p->series, 1, 1, .targets = 1};
    p->description =
        mere_network(mere_list(mere_esn(60, .leak = mere_constant(0.1)), mere_spec_new("ridge")));
    p->settings = (mere_tune_settings){.task = {MERE_TASK_DEFAULTS, .description = p->description},
                                       .budget = {.trials = TRIALS}};
    return 0;
}

static int tear_down(void **state) {
    problem *p = *state;
    mere_spec_free(p->description);
    free(p->values);
    free(p);
    mere_set_threads(0);
    return 0;
}

typedef struct {
    mere_tuner *tuner;
    mere_model *model;
    mere_task_report report;
    mere_tuning about;
} result;

static result finished(mere_tuner *tuner) {
    result r = {.tuner = tuner};
    assert_ok(mere_tuner_finish(tuner, NULL, &r.model, &r.report));
    r.about = mere_tuner_about(tuner);
    return r;
}

static mere_tuner *opened(const problem *p) {
    mere_tuner *tuner = NULL;
    assert_ok(mere_tuner_new(&p->data, &p->settings, &tuner));
    return tuner;
}

static result tuned(const problem *p) {
    mere_tuner *tuner = opened(p);
    assert_ok(mere_tuner_search(tuner, NULL));
    return finished(tuner);
}

static void release(result r) {
    mere_model_free(r.model);
    mere_tuner_free(r.tuner);
}

static void assert_same_trials(result a, result b) {
    assert_int_equal(a.about.trial_count, b.about.trial_count);
    for (size_t i = 0; i < a.about.trial_count; i++) {
        assert_close(a.about.trials[i].score, b.about.trials[i].score, 0);
        assert_memory_equal(a.about.trials[i].values, b.about.trials[i].values,
                            a.about.range_count * sizeof(double));
    }
}

static double fitted_score(const problem *p, const mere_spec *description) {
    mere_model *model = NULL;
    mere_task_report report;
    assert_ok(mere_task_fit(&p->data,
                            &(mere_task_settings){MERE_TASK_DEFAULTS, .description = description},
                            &model, &report));
    mere_model_free(model);
    return report.test.nrmse;
}

static void it_improves_and_its_description_rebuilds_its_score(void **state) {
    const problem *p = *state;
    const result r = tuned(p);
    assert_int_equal(r.about.trial_count, TRIALS);
    assert_that(!r.about.kept_start && r.about.best->stage == MERE_TRIAL_STAGES - 1);
    assert_that(r.about.trials[0].neurons == 50 && r.about.best->neurons == 60);
    assert_that(r.report.test.nrmse < 0.5 * fitted_score(p, p->description));
    char *json = NULL;
    mere_spec *parsed = NULL;
    assert_ok(mere_spec_print(mere_model_spec(r.model), &json));
    assert_ok(mere_spec_parse(json, strlen(json), &parsed));
    assert_close(fitted_score(p, parsed), r.report.test.nrmse, 1e-7);
    mere_spec_free(parsed);
    free(json);
    release(r);
}

static void neither_threads_nor_test_rows_change_a_trial(void **state) {
    problem *p = *state;
    mere_set_threads(1);
    const result alone = tuned(p);
    mere_set_threads(3);
    const result crowd = tuned(p);
    assert_int_equal(mere_threads(), 3);
    assert_same_readout(crowd.model, alone.model, 0);
    for (size_t row = ROWS * 4 / 5; row < ROWS; row++) {
        p->values[row] = 100 - p->values[row];
    }
    const result spoiled = tuned(p);
    assert_same_trials(alone, crowd);
    assert_same_trials(alone, spoiled);
    assert_same_readout(spoiled.model, alone.model, 0);
    release(alone);
    release(crowd);
    release(spoiled);
}

static void a_long_series_is_fitted_in_part_and_never_on_its_test_rows(void **state) {
    enum { LONG = 2100 };
    problem *p = *state;
    free(p->values);
    p->series = (mere_series){LONG, p->values = henon_series(LONG, 0.002), NULL};
    mere_tuner *tuner = opened(p);
    const mere_trial_request *orders = NULL;
    assert_ok(mere_tuner_ask(tuner, &orders, &(size_t){0}));
    assert_that(orders->fitted_rows > 0 && orders->fitted_rows < LONG / 4);
    mere_tuner_free(tuner);
    const result r = tuned(p);
    assert_that(r.report.test.nrmse < 0.5 * fitted_score(p, p->description));
    for (size_t row = LONG * 4 / 5; row < LONG; row++) {
        p->values[row] = 100 - p->values[row];
    }
    mere_set_threads(3);
    const result spoiled = tuned(p);
    assert_same_trials(r, spoiled);
    release(r);
    release(spoiled);
}

static void asking_and_telling_is_the_same_search(void **state) {
    const problem *p = *state;
    mere_tuner *tuner = opened(p);
    const mere_trial_request *orders = NULL;
    mere_tune_outcome outcomes[8];
    for (size_t count = 1; count > 0;) {
        assert_ok(mere_tuner_ask(tuner, &orders, &count));
        for (size_t k = 0; k < count; k++) {
            mere_tune_run(&p->data, MERE_GOAL_NRMSE, &p->settings.task, &orders[k], &outcomes[k]);
        }
        assert_refused(mere_tuner_tell(tuner, outcomes, count + 1), MERE_EINVAL, "outcomes");
        assert_ok(mere_tuner_tell(tuner, outcomes, count));
    }
    const result told = finished(tuner);
    const result searched = tuned(p);
    assert_same_trials(told, searched);
    release(told);
    release(searched);
}

static bool until_halfway(void *context, const char *stage, double fraction) {
    (void)context;
    (void)stage;
    return fraction < 0.5;
}

static void a_cancelled_search_keeps_its_best(void **state) {
    const problem *p = *state;
    mere_tuner *tuner = opened(p);
    assert_refused(mere_tuner_search(tuner, &cancelling), MERE_ECANCELLED, "cancel");
    const result none = finished(tuner);
    const double start = fitted_score(p, p->description);
    assert_close(none.report.test.nrmse, start, 1e-6);
    mere_model_free(none.model);
    assert_refused(mere_tuner_search(tuner, &(mere_progress){until_halfway, NULL}), MERE_ECANCELLED,
                   "cancel");
    const result some = finished(tuner);
    assert_that(some.about.trial_count < TRIALS && some.report.test.nrmse < 0.5 * start);
    assert_int_equal(mere_model_about(some.model).neurons, 60);
    release(some);
}

static void noise_keeps_the_automatic_settings(void **state) {
    problem *p = *state;
    free(p->values);
    p->series.inputs = p->values = noise(ROWS, 3);
    p->settings.task.description = NULL;
    const result r = tuned(p);
    assert_that(r.about.kept_start);
    assert_close(r.report.test.nrmse, fitted_score(p, NULL), 1e-9);
    release(r);
}

static void given_ranges_are_kept_to(void **state) {
    problem *p = *state;
    const mere_range ranges[] = {{"esn.leak", 0.5, .high = 0.9},
                                 {"layers.0.weights.degree", 2, .high = 6},
                                 {"penalty", .choices = (double[]){1e-8, 1e3}, .choice_count = 2}};
    p->settings.ranges = ranges;
    p->settings.range_count = 3;
    const result r = tuned(p);
    for (const mere_tune_trial *t = r.about.trials; t < r.about.trials + TRIALS; t++) {
        assert_that(!t->is_start && t->values[0] >= 0.5 && t->values[0] <= 0.9);
        assert_that(t->values[1] == round(t->values[1]) && t->values[1] >= 2 && t->values[1] <= 6);
    }
    mere_array leak;
    assert_ok(mere_model_weights(r.model, 0, "leak", &leak));
    assert_close(leak.values[0], r.about.best->values[0], 0);
    assert_that(r.about.best->values[2] == 1e-8 && r.about.importance[2] > 0.5);
    release(r);
}

// On noise no trial beats the automatic settings, which have no reservoir.
static void automatic_settings_outside_the_ranges_are_not_kept(void **state) {
    problem *p = *state;
    free(p->values);
    p->series.inputs = p->values = noise(ROWS, 3);
    p->settings = (mere_tune_settings){
        {MERE_TASK_DEFAULTS}, &(mere_range){"neurons", 10, .high = 30}, 1, .budget = {.trials = 4}};
    const result r = tuned(p);
    assert_that(!r.about.kept_start && !r.about.start);
    assert_in_range(mere_model_about(r.model).neurons, 10, 30);
    release(r);
}

static void a_start_that_fits_does_not_hide_that_no_trial_did(void **state) {
    problem *p = *state;
    p->settings.ranges = &(mere_range){"leak", 0.05, .high = 1};
    p->settings.range_count = 1;
    mere_tuner *tuner = opened(p);
    const mere_trial_request *orders = NULL;
    size_t count = 0;
    assert_ok(mere_tuner_ask(tuner, &orders, &count));
    const mere_tune_outcome failure = {MERE_EINVAL, .message = "the cause"};
    const mere_tune_outcome outcomes[] = {
        {.rows = ROWS, .losses = {1, 1, 1}}, failure, failure, failure};
    assert_ok(mere_tuner_tell(tuner, outcomes, 4));
    mere_model *model = NULL;
    assert_refused(mere_tuner_finish(tuner, NULL, &model, NULL), MERE_EINVAL, "the cause");
    assert_that(mere_tuner_about(tuner).trials[0].is_start);
    mere_tuner_free(tuner);
}

static void the_first_generation_covers_each_range(void **state) {
    problem *p = *state;
    const mere_range ranges[] = {{"radius", 0.2, .high = 1.6}, {"bias_scale", 1, .high = 2.4}};
    p->settings.ranges = ranges;
    p->settings.range_count = 2;
    p->settings.budget.generation = 8;
    const result r = tuned(p);
    // after the start come seven points, one in each seventh
    for (size_t k = 0; k < 2; k++) {
        for (size_t part = 0; part < 7; part++) {
            const double middle = ranges[k].low + 0.2 * (double)part + 0.1;
            bool found = false;
            for (size_t i = 1; i < 8; i++) {
                found |= fabs(r.about.trials[i].values[k] - middle) < 0.1001;
            }
            assert_that(found);
        }
    }
    release(r);
}

static void valid_time_grows(void **state) {
    problem *p = *state;
    p->settings.goal = MERE_GOAL_VALID_TIME;
    const result r = tuned(p);
    assert_that(r.about.best->score > r.about.start->score + 1 && r.about.test_valid_steps > 5);
    release(r);
}

static void bad_settings_are_refused_by_name(void **state) {
    problem *p = *state;
    const struct {
        mere_range range;
        const char *words;
    } cases[] = {
        {{"raduis", 0, .high = 1}, "did you mean \"radius\""},
        {{"leak", 0.5, .high = 5}, "at most 1"},
        {{"radius", 2, .high = 1}, "rise"},
        {{"radius", 0, 1, .spacing = MERE_SPACING_LOG}, "above 0"},
        {{"activation", 0, .high = 1}, "not a number"},
        {{"neurons", 10.5, .high = 20}, "whole number"},
    };
    mere_tuner *tuner = NULL;
    mere_tune_settings settings = p->settings;
    settings.range_count = 1;
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        settings.ranges = &cases[k].range;
        assert_refused(mere_tuner_new(&p->data, &settings, &tuner), MERE_EINVAL, cases[k].words);
    }
    settings.ranges = (mere_range[]){{"density", 0.1, .high = 0.5}, {"degree", 3, .high = 5}};
    settings.range_count = 2;
    assert_refused(mere_tuner_new(&p->data, &settings, &tuner), MERE_EINVAL,
                   "undoes that of \"density\"");
    p->settings.goal = MERE_GOAL_VALID_TIME;
    p->settings.task.horizon = 2;
    assert_refused(mere_tuner_new(&p->data, &p->settings, &tuner), MERE_EINVAL, "closed loop");
    assert_null(tuner);
}

static void a_rescaled_matrix_is_the_one_that_would_be_drawn(void **state) {
    (void)state;
    mere_draws draws = MERE_NO_DRAWS;
    for (size_t k = 0; k < 8; k++) {
        mere_spec *cell =
            mere_esn(30, .weights = mere_sparse(.radius = 0.3 * (double)k, .degree = 4 + k % 2));
        mere_spec *network =
            mere_network(mere_list(mere_esn(30), cell), .inputs = 1, .seed = k / 4);
        mere_model *models[2];
        mere_array weights[2];
        assert_ok(mere_draws_build(&draws, network, NULL, &models[0]));
        assert_ok(mere_model_new(network, &models[1]));
        assert_ok(mere_model_weights(models[0], 1, "weights", &weights[0]));
        assert_ok(mere_model_weights(models[1], 1, "weights", &weights[1]));
        assert_all_close(weights[0].values, weights[1].values, weights[1].starts[30], 1e-14);
        mere_model_free(models[0]);
        mere_model_free(models[1]);
    }
    assert_int_equal(draws.next, 2 + 4);
    mere_draws_release(&draws);
}

static double bowl(void *context, const double *x) {
    (void)context;
    return x[0] < -4 ? NAN : pow(x[0] - 1, 2) + pow(log10(x[1]) + 2, 2) + 3 * (x[2] != 7);
}

static void it_finds_the_bottom_of_a_bowl(void **state) {
    (void)state;
    const mere_range ranges[] = {{"x", -5, .high = 5},
                                 {"y", 1e-6, .high = 1},
                                 {"z", .choices = (double[]){2, 7, 9}, .choice_count = 3}};
    mere_objective objective = {bowl, NULL, ranges, 3, .budget = {.trials = 64}};
    double loss = 0;
    for (objective.seed = 0; objective.seed < 3; objective.seed++) {
        double x[] = {-5, 1, 2};
        assert_ok(mere_minimise(&objective, x, &loss));
        // 64 random points come this close with a chance of 5%
        assert_that(loss < 0.05 && loss == bowl(NULL, x));
    }
    objective.budget = (mere_budget){.seconds = 1e-9};
    assert_refused(mere_minimise(&objective, (double[]){-5, 1, 2}, &loss), MERE_ENUMERIC, "none");
    assert_ok(mere_minimise(&objective, (double[]){3, 0.01, 7}, &loss));
    assert_close(loss, 4, 1e-12);
}

#define WITH_PROBLEM(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_PROBLEM(it_improves_and_its_description_rebuilds_its_score),
        WITH_PROBLEM(neither_threads_nor_test_rows_change_a_trial),
        WITH_PROBLEM(a_long_series_is_fitted_in_part_and_never_on_its_test_rows),
        WITH_PROBLEM(asking_and_telling_is_the_same_search),
        WITH_PROBLEM(a_cancelled_search_keeps_its_best),
        WITH_PROBLEM(noise_keeps_the_automatic_settings),
        WITH_PROBLEM(given_ranges_are_kept_to),
        WITH_PROBLEM(automatic_settings_outside_the_ranges_are_not_kept),
        WITH_PROBLEM(a_start_that_fits_does_not_hide_that_no_trial_did),
        WITH_PROBLEM(the_first_generation_covers_each_range),
        WITH_PROBLEM(valid_time_grows),
        WITH_PROBLEM(bad_settings_are_refused_by_name),
        cmocka_unit_test(a_rescaled_matrix_is_the_one_that_would_be_drawn),
        cmocka_unit_test(it_finds_the_bottom_of_a_bowl),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
