#include "io/source.h"
#include "support/exported.h"

static void check(mere_spec *network, size_t rows, double tolerance) {
    mere_model *model = NULL;
    assert_ok(mere_model_new(network, &model));
    double *inputs = noise(rows * model->inputs, 1);
    inputs[0] = inputs[7] = NAN;
    assert_export_matches(model, rows, inputs, tolerance);
    free(inputs);
    mere_model_free(model);
}

static void feature_layers_compose(void **unused) {
    (void)unused;
    for (mere_precision precision = MERE_F64; precision <= MERE_F32; precision++) {
        mere_spec *branches =
            mere_parallel(mere_delay(3), mere_delay(2, .stride = 3), mere_delay(0), mere_nlat3(),
                          mere_chain(mere_pad(0.5), mere_nlat2(), mere_extended_square()));
        check(mere_network(.layers = mere_list(
                               branches, mere_extend(mere_nlat1()), mere_extend(mere_identity()),
                               mere_partial_square(0.2),
                               mere_ridge(.weights = mere_uniform(0.1), .bias = mere_uniform(1))),
                           .inputs = 3, .precision = precision),
              50, precision == MERE_F32 ? 1e-5 : 1e-13);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(feature_layers_compose),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
