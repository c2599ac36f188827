#include "base/memory.h"
#include "model/model.h"
#include "support/exported.h"
#include "support/models.h"

#include <stdio.h>

static void check(mere_spec *network, size_t rows, double tolerance) {
    mere_model *model = built(network);
    double *inputs = noise(rows * model->inputs, 1);
    inputs[0] = inputs[7] = NAN;
    assert_export_matches(model, rows, inputs, tolerance);
    free(inputs);
    mere_model_free(model);
}

static mere_spec *drawn_readout(void) {
    return mere_ridge(.weights = mere_uniform(0.1), .bias = mere_uniform(1));
}

static mere_matrix *scaling(double mean, double deviation, size_t width) {
    mere_matrix *matrix = mere_matrix_dense(2, width);
    assert_that(matrix);
    for (size_t j = 0; j < width; j++) {
        matrix->values[j] = mean + 0.1 * (double)j;
        matrix->values[width + j] = deviation * (double)(j + 1);
    }
    return matrix;
}

static void layers_compose_in_single_precision(void **unused) {
    (void)unused;
    mere_spec *branches = mere_parallel(
        mere_delay(3), mere_delay(2, .stride = 3), mere_delay(0), mere_nlat3(),
        mere_chain(mere_pad(0.5), mere_nlat2(), mere_extended_square()),
        mere_esn(3, .activation = MERE_SOFTMAX), mere_esn(3, .activation = MERE_SOFTPLUS),
        mere_esn(3, .activation = MERE_RELU), mere_esn(3, .activation = MERE_SIGMOID),
        mere_esn(7, .input_weights = mere_uniform(30),
                 .modifiers = mere_list(mere_extend(mere_nlat1()))));
    check(mere_network(mere_list(branches, mere_extend(mere_nlat1()), mere_partial_square(0.2),
                                 drawn_readout()),
                       .inputs = 3, .precision = MERE_F32),
          50, 2e-5);
}

static mere_spec *cell_with(const size_t *starts, const uint32_t *columns, const double *values) {
    return mere_esn(4, .weights = mere_weights_from(&(mere_array){4, 4, values, starts, columns}));
}

static void every_form_of_matrix_is_written_rightly(void **unused) {
    (void)unused;
    const size_t one_each[] = {0, 1, 2, 3, 4};
    const double values[] = {0.5, -0.6, 0.7, 0.8};
    mere_spec *branches = mere_parallel(
        cell_with(one_each, (uint32_t[]){0, 1, 2, 3}, values),
        cell_with(one_each, (uint32_t[]){3, 0, 1, 2}, (double[]){1, 1, 1, 1}),
        cell_with(one_each, (uint32_t[]){2, 0, 3, 3}, values),
        cell_with((size_t[]){0, 0, 3, 3, 4}, (uint32_t[]){3, 0, 2, 1},
                  (double[]){-0.3, -0.3, -0.3, -0.3}),
        mere_esn(4, .weights = mere_constant(0), .input_weights = mere_constant(0)),
        mere_esn(19, .weights = mere_uniform(0.2)),
        mere_esn(300, .weights = mere_sparse(.radius = 0.9, .degree = 17)), mere_delay(600));
    check(mere_network(mere_list(branches, mere_nlat2()), .inputs = 1), 20, 1e-13);
}

static void double_precision_matches_over_ten_thousand_steps(void **unused) {
    (void)unused;
    const size_t rows = 10000;
    mere_spec *cell =
        mere_esn(50, .leak = mere_log_uniform(.low = 0.1, .high = 1),
                 .initial_state = mere_uniform(1), .feedback_weights = mere_uniform(0.3));
    mere_model *model = built(
        mere_network(mere_list(mere_extend(cell), drawn_readout()), .inputs = 2, .outputs = 3));
    assert_ok(mere_model_set_scaling(model, scaling(0.3, 0.2, 2), scaling(-5, 3, 3)));
    double *inputs = noise(2 * rows, 1);
    inputs[0] = inputs[999] = NAN;
    assert_export_matches(model, rows, inputs, 1e-12);
    free(inputs);
    mere_model_free(model);
}

static void a_large_mean_costs_single_precision_nothing_more(void **unused) {
    (void)unused;
    mere_model *model =
        built(mere_network(mere_list(mere_identity()), .inputs = 2, .precision = MERE_F32));
    assert_ok(mere_model_set_scaling(model, scaling(1e6 + 0.03, 1, 2), NULL));
    assert_export_matches(model, 2, (double[]){1e6 + 1, 1e6 - 2, 1e6 + 0.5, 1e6}, 2e-7);
    mere_model_free(model);
}

static void the_mark_of_a_missing_value_holds_in_the_library_and_the_code(void **unused) {
    (void)unused;
    const double inputs[] = {1, -99.9, 2, (float)-99.9, -99.8};
    const double wanted[] = {1, 1, 2, 2, -99.8};
    const char *const spellings[] = {"-99.9", "-9,990e1"};
    for (mere_precision precision = MERE_F64; precision <= MERE_F32; precision++) {
        mere_model *model =
            built(mere_network(mere_list(mere_identity()), .inputs = 1, .precision = precision));
        mere_spec *task = mere_spec_of_kind(&mere_task_kind);
        assert_ok(mere_spec_set_text(task, "missing", spellings[precision]));
        assert_ok(mere_spec_set_spec(model->spec, "task", task));
        double *got = outputs_of(model, NULL, MERE_LENGTH(inputs), inputs);
        assert_all_close(got, wanted, MERE_LENGTH(wanted), 1e-7);
        assert_export_matches(model, MERE_LENGTH(inputs), inputs, 1e-7);
        free(got);
        mere_model_free(model);
    }
}

static void what_would_give_wrong_numbers_does_not_compile(void **unused) {
    (void)unused;
    // clang's AVR has a 32-bit double, and needs no C library to say so
    assert_int_equal(shell("mkdir avr && touch avr/math.h avr/string.h"), 0);
    static const struct {
        const char *compiler, *words;
        bool suits_f32;
    } cases[] = {{"gcc -ffast-math", "IEEE arithmetic", false},
                 {"clang -Ofast", "IEEE arithmetic", false},
                 {"gcc -ffinite-math-only", "IEEE arithmetic", false},
                 {"gcc -funsafe-math-optimizations", "IEEE arithmetic", false},
                 {"gcc -fsingle-precision-constant", "single_precision_constants", true},
                 {"clang --target=avr -ffreestanding -Iavr -E", "64-bit IEEE double", true}};
    mere_model *model = built(mere_network(mere_list(mere_esn(5)), .inputs = 1));
    assert_ok(mere_export(model, "wide.c", NULL, NULL));
    assert_ok(mere_export(model, "narrow.c",
                          &(mere_export_options){.precision = MERE_F32, .has_precision = true},
                          NULL));
    for (size_t i = 0; i < MERE_LENGTH(cases); i++) {
        assert_int_equal(shell("! %s -c wide.c -o out 2> said && grep -q '%s' said",
                               cases[i].compiler, cases[i].words),
                         0);
        assert_int_equal(shell("%s -c narrow.c -o out 2> said", cases[i].compiler) == 0,
                         cases[i].suits_f32);
    }
    mere_model_free(model);
}

static size_t number_in(const char *path) {
    char line[32] = "";
    FILE *file = fopen(path, "r");
    assert_that(file && fgets(line, sizeof line, file));
    fclose(file);
    return strtoul(line, NULL, 10);
}

#define CORTEX_M4                                                                                  \
    "arm-none-eabi-gcc -mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16 -O2 " STRICT_C99
#define PROGRAMS "'" MERE_TESTS_FOLDER "/programs'"

static void a_small_model_fits_and_runs_on_a_cortex_m4(void **unused) {
    (void)unused;
    const size_t rows = 10000;
    mere_spec *cell = mere_esn(62, .weights = mere_sparse(.radius = 0.9, .degree = 10),
                               .leak = mere_log_uniform(.low = 0.5, .high = 1));
    mere_model *model = built(
        mere_network(mere_list(mere_parallel(mere_delay(24), cell), drawn_readout()), .inputs = 1));
    assert_ok(mere_model_set_scaling(model, scaling(0.3, 0.5, 1), scaling(2, 3, 1)));
    mere_export_report report;
    assert_ok(mere_export(model, "model.c",
                          &(mere_export_options){.precision = MERE_F32, .has_precision = true},
                          &report));

    // the frames of all functions together bound the stack, since none calls itself
    assert_int_equal(
        shell(CORTEX_M4
              " -fstack-usage -c model.c && awk '{sum += $2} END {print sum}' model.su > stack && "
              "arm-none-eabi-size model.o | awk 'NR == 2 && $2 + $3 == 0 {print $1}' > flash"),
        0);
    print_message("flash %zu, state %zu, stack %zu bytes\n", number_in("flash"), report.state_bytes,
                  number_in("stack"));
    assert_in_range(number_in("flash"), report.constant_bytes, 8192);
    assert_in_range(number_in("stack"), 1, 1024 - report.state_bytes);
    assert_int_equal(shell("echo 'char same[sizeof(model_state) == %zu ? 1 : -1];' | " CORTEX_M4
                           " -include model.h -fsyntax-only -xc -",
                           report.state_bytes),
                     0);

    double *inputs = noise(rows, 1);
    inputs[5] = NAN;
    double *wanted = outputs_of(model, NULL, rows, inputs);
    inputs[5] = INFINITY;
    double *got = run_exported(CORTEX_M4 " --specs=rdimon.specs -T " PROGRAMS
                                         "/cortex_m4.ld " PROGRAMS "/cortex_m4.s " EXPORT_DRIVER
                                         " && timeout 60 qemu-system-arm -M mps2-an386 -nodefaults "
                                         "-display none -semihosting -kernel a.out",
                               model, rows, inputs);
    assert_all_close(got, wanted, rows, 1e-5);
    free(got);
    free(wanted);
    free(inputs);
    mere_model_free(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layers_compose_in_single_precision),
        cmocka_unit_test(every_form_of_matrix_is_written_rightly),
        cmocka_unit_test(double_precision_matches_over_ten_thousand_steps),
        cmocka_unit_test(a_large_mean_costs_single_precision_nothing_more),
        cmocka_unit_test(the_mark_of_a_missing_value_holds_in_the_library_and_the_code),
        test_in_folder(what_would_give_wrong_numbers_does_not_compile),
        test_in_folder(a_small_model_fits_and_runs_on_a_cortex_m4),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
