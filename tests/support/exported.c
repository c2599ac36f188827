#include "support/exported.h"

#include "export/source.h"

#include <stdio.h>

double *run_exported(const char *command, const mere_model *model, size_t rows,
                     const double *inputs) {
    FILE *file = fopen("inputs.bin", "wb");
    assert_that(file);
    assert_int_equal(fwrite(inputs, model->inputs * sizeof *inputs, rows, file), rows);
    assert_int_equal(fclose(file), 0);
    remove("outputs.bin");
    if (shell("%s", command) != 0) {
        fail_at(__FILE__, __LINE__, "failed in %s: %s", realpath(".", NULL), command);
    }
    double *outputs = zeros(rows * model->outputs);
    file = fopen("outputs.bin", "rb");
    assert_that(file);
    assert_int_equal(fread(outputs, model->outputs * sizeof *outputs, rows, file), rows);
    fclose(file);
    return outputs;
}

void assert_export_matches(const mere_model *model, size_t rows, const double *inputs,
                           double tolerance) {
    // gcc finds more to warn of when it optimises; clang does not
    static const char *const commands[] = {"gcc -O2 " STRICT_C99 " " EXPORT_DRIVER " && ./a.out",
                                           "clang " STRICT_C99 " " EXPORT_DRIVER
                                           " && ./a.out && g++ " STRICT_CXX
                                           " -fsyntax-only model.c"};
    void *folder = NULL;
    assert_int_equal(enter_folder(&folder), 0);
    mere_code code;
    assert_ok(mere_code_of_reals(&code, model, model->target.precision));
    assert_ok(mere_source_write(&code, "model.c", &(mere_export_report){.name = "model"}));
    mere_code_release(&code);
    double *wanted = zeros(rows * model->outputs);
    assert_ok(mere_run(model, NULL, rows, inputs, wanted, NULL));
    for (size_t i = 0; i < MERE_LENGTH(commands); i++) {
        double *got = run_exported(commands[i], model, rows, inputs);
        assert_all_close(got, wanted, rows * model->outputs, tolerance);
        free(got);
    }
    free(wanted);
    assert_int_equal(leave_folder(&folder), 0);
}
