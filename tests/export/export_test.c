#include "base/memory.h"
#include "model/model.h"
#include "support/exported.h"
#include "support/fitting.h"

#include <string.h>
#include <unistd.h>

enum { ROWS = 2000, TEST_FROM = 1600 };

static const mere_export_options single = {.precision = MERE_F32, .has_precision = true};

typedef struct {
    double *values;
    mere_series series;
    mere_data data;
    mere_model *model;
} fitted;

// A tiny penalty gives the readout large weights that cancel.
static void fit(fitted *job, double noise_size, double offset, double penalty) {
    job->values = henon_series(ROWS, noise_size);
    for (size_t t = 0; t < ROWS; t++) {
        job->values[t] += offset;
    }
    job->series = (mere_series){ROWS, job->values, NULL};
    job->data = (mere_data){&job->series, 1, 1, .targets = 1};
    mere_spec *cell =
        mere_esn(100, .weights = mere_sparse(.radius = 0.1), .input_weights = mere_uniform(0.2));
    mere_spec *network = mere_network(mere_list(cell, mere_pad(1), mere_ridge(penalty)));
    assert_ok(mere_task_fit(&job->data,
                            &(mere_task_settings){MERE_TASK_DEFAULTS, .description = network},
                            &job->model, NULL));
    mere_spec_free(network);
}

static void release(fitted *job) {
    free(job->values);
    mere_model_free(job->model);
}

static mere_export_report checked(const fitted *job) {
    mere_export_options options = single;
    options.force = true;
    options.check = &job->data;
    mere_export_report report;
    assert_ok(mere_export(job->model, "model.c", &options, &report));
    return report;
}

// The NRMSE of the compiled model.c on the test rows.
static double compiled_error(const fitted *job) {
    double *outputs = run_exported("gcc -O2 " STRICT_C99 " " EXPORT_DRIVER " && ./a.out",
                                   job->model, ROWS, job->values);
    const double count = ROWS - TEST_FROM;
    double mean = 0;
    for (size_t t = TEST_FROM; t < ROWS; t++) {
        mean += job->values[t] / count;
    }
    double error = 0;
    double spread = 0;
    for (size_t t = TEST_FROM; t < ROWS; t++) {
        error += pow(outputs[t - 1] - job->values[t], 2);
        spread += pow(job->values[t] - mean, 2);
    }
    free(outputs);
    return sqrt(error / spread);
}

static void a_sound_readout_is_left_alone(void **unused) {
    (void)unused;
    fitted job;
    fit(&job, 0.01, 0, 1e-4);
    mere_export_report report;
    assert_ok(mere_export(job.model, "model.c", &single, &report));
    assert_false(report.worse);
    const double estimate = report.rounding;
    report = checked(&job);
    assert_false(report.refitted || report.worse);
    assert_that(estimate > report.rounding / 3 && estimate < report.rounding * 3);
    assert_close(compiled_error(&job) / report.original.nrmse, 1, 1e-3);
    release(&job);
}

static void cancelling_weights_are_refused_without_data_and_refitted_with_it(void **unused) {
    (void)unused;
    fitted job;
    fit(&job, 0.01, 0, 1e-4);

    // the weight of the constant feature and the bias cancel, which only a float notices
    mere_layer *readout = job.model->readout;
    mere_spec_held(readout->spec, "weights")->values[readout->inputs - 1] += 1e7;
    mere_spec_held(readout->spec, "bias")->values[0] -= 1e7;
    assert_ok(mere_layer_repack(readout));
    assert_refused(mere_export(job.model, "model.c", &single, NULL), MERE_ENUMERIC, "check data");
    assert_int_not_equal(access("model.c", F_OK), 0);
    const mere_export_report report = checked(&job);
    assert_true(report.refitted && !report.worse);
    const double error = compiled_error(&job);
    assert_that(error <= 1.05 * report.original.nrmse);
    assert_close(error / report.exported.nrmse, 1, 0.01);

    mere_export_options brief = single;
    brief.check = &job.data;
    job.series.rows = mere_model_task(job.model)->warmup;
    assert_refused(mere_export(job.model, "model.c", &brief, NULL), MERE_EINVAL, "too short");
    release(&job);
}

static void a_refit_keeps_the_bounds(void **unused) {
    (void)unused;
    fitted job;
    fit(&job, 0.01, 0, 1e-4);
    mere_layer *readout = job.model->readout;
    mere_spec_held(readout->spec, "weights")->values[readout->inputs - 1] += 1e7;
    mere_spec_held(readout->spec, "bias")->values[0] -= 1e7;
    assert_ok(mere_layer_repack(readout));
    const double limits[] = {-2, 1.4};
    ((mere_ridge_options *)readout->spec->options)->bounded = true;
    assert_ok(mere_spec_hold(readout->spec, "limits",
                             mere_matrix_copy_dense((mere_array){2, 1, limits, NULL, NULL})));
    assert_true(checked(&job).refitted);
    double *wild = noise(ROWS, 1);
    double *outputs = run_exported("gcc " EXPORT_DRIVER " && ./a.out", job.model, ROWS, wild);
    const double *scaling = job.model->output_scaling;
    double most = -INFINITY;
    for (size_t t = 0; t < ROWS; t++) {
        most = fmax(most, outputs[t]);
    }
    assert_close(most, limits[1] * scaling[1] + scaling[0], 1e-6);
    free(outputs);
    free(wild);
    release(&job);
}

static void what_no_refit_can_cure_fails_unless_it_is_forced(void **unused) {
    (void)unused;
    static const struct {
        double offset;
        const char *words;
    } cases[] = {{0, "less accurate"}, {1e6, "beside its mean"}};
    for (size_t i = 0; i < MERE_LENGTH(cases); i++) {
        fitted job;
        fit(&job, 0, cases[i].offset, 1e-15);
        assert_refused(mere_export(job.model, "model.c", &single, NULL), MERE_ENUMERIC,
                       cases[i].words);
        mere_export_options unforced = single;
        unforced.check = &job.data;
        assert_refused(mere_export(job.model, "other.c", &unforced, NULL), MERE_EWORSE,
                       cases[i].words);
        assert_int_equal(shell("test ! -e other.c && test ! -e other.h"), 0);
        const mere_export_report report = checked(&job);
        assert_true(report.worse && strstr(report.summary, cases[i].words));
        assert_int_equal(shell("grep -q 'less accurate' model.h"), 0);
        assert_close(compiled_error(&job) / report.exported.nrmse, 1, 0.25);
        release(&job);
    }
}

static mere_model *tiny(void) {
    return built(mere_network(mere_list(mere_ridge(.weights = mere_constant(2))), .inputs = 3));
}

static void file_names_become_identifiers(void **unused) {
    (void)unused;
    static const char *const names[][2] = {{"./my model (2).c", "my_model_2"},
                                           {"2nd-try.c", "model_2nd_try"},
                                           {"_.c", "model"},
                                           {"int.c", "int"},
                                           {"température.c", "temp_rature"},
                                           {"math.c", "math"}};
    mere_model *model = tiny();
    for (size_t i = 0; i < MERE_LENGTH(names); i++) {
        mere_export_report report;
        assert_ok(mere_export(model, names[i][0], NULL, &report));
        assert_string_equal(report.name, names[i][1]);
        assert_int_equal(shell("gcc " STRICT_C99 " -fsyntax-only '%s'", names[i][0]), 0);
    }
    assert_refused(mere_export(model, "model.h", NULL, NULL), MERE_EINVAL, "NAME.c");
    assert_refused(mere_export(model, "a\"b.c", NULL, NULL), MERE_EINVAL, "#include");
    mere_model_free(model);
}

static void names_and_labels_stay_text(void **unused) {
    (void)unused;
    // NOLINTNEXTLINE(misc-misleading-bidirectional): gcc refuses this mark unless it is escaped
    const char *const texts[] = {"*/ \"$@%s?\?/\n#error \xe2\x80\xae\\", "°C", "\3771", NULL};
    mere_model *model = tiny();
    const mere_task_options task = {.input_names = texts, .classes = texts};
    assert_ok(mere_spec_set_spec((mere_spec *)mere_model_spec(model), "task",
                                 mere_spec_from_options("task", &task, sizeof task)));
    assert_ok(mere_export(model, "model.c", NULL, NULL));
    assert_int_equal(shell("printf '#include <stdio.h>\\n#include \"model.h\"\\nint main(void) { "
                           "for (int i = 0; i < 3; i++) "
                           "fputs(model_classes[i], stdout); }\\n' > main.c && grep -q '°C' "
                           "model.h && g++ -fsyntax-only -xc++ model.h"),
                     0);
    assert_int_equal(shell("for cc in gcc clang; do $cc " STRICT_C99
                           " main.c model.c -lm && test \"$(./a.out)\" = '%s%s%s' || exit 1; done",
                           texts[0], texts[1], texts[2]),
                     0);
    mere_model_free(model);
}

static void a_refusal_writes_nothing(void **unused) {
    (void)unused;
    mere_model *model = built(mere_network(mere_list(mere_ridge()), .inputs = 1));
    assert_refused(mere_export(model, "model.c", NULL, NULL), MERE_EINVAL, "not fitted");
    mere_model_free(model);
    model = built(mere_network(mere_list(mere_pad(1e300)), .inputs = 1));
    assert_int_not_equal(mere_export(model, "model.c", &single, NULL), MERE_OK);
    assert_int_equal(shell("echo 'int mine;' > own.h && mkdir folder.h"), 0);
    assert_refused(mere_export(model, "own.c", NULL, NULL), MERE_EINVAL, "mere did not write it");
    assert_refused(mere_export(model, "folder.c", NULL, NULL), MERE_EIO, "folder.h");
    assert_int_equal(shell("test \"$(echo $(ls -A) $(cat own.h))\" = 'folder.h own.h int mine;'"),
                     0);
    mere_model_free(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(a_sound_readout_is_left_alone),
        test_in_folder(cancelling_weights_are_refused_without_data_and_refitted_with_it),
        test_in_folder(a_refit_keeps_the_bounds),
        test_in_folder(what_no_refit_can_cure_fails_unless_it_is_forced),
        test_in_folder(file_names_become_identifiers),
        test_in_folder(names_and_labels_stay_text),
        test_in_folder(a_refusal_writes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
