#include "layers/samples.h"
#include "model/model.h"
#include "model/needs.h"
#include "support/models.h"

#include <string.h>

static void widths_are_known_before_building(void **unused) {
    (void)unused;
    for (size_t i = 0; i < MERE_LENGTH(samples); i++) {
        mere_spec *spec = NULL;
        assert_ok(mere_spec_parse(samples[i], strlen(samples[i]), &spec));
        const double features = mere_least_needs(spec, 2).features;
        mere_model *model = built(spec);
        assert_int_equal(features, model->features);
        assert_close(mere_least_needs(model->spec, 2).bytes, 0, 0);
        mere_model_free(model);
    }
}

static void weights_are_counted_through_all_layers(void **unused) {
    (void)unused;
    mere_spec *network = mere_network(
        mere_list(mere_parallel(mere_esn(100), mere_esn(200, .weights = mere_uniform(1))),
                  mere_esn(50, .weights = mere_sparse(.density = 0.5)), mere_nlat1()));
    const mere_needs least = mere_least_needs(network, 3);
    const double recurrent = 100 * 10 + 200 * 200 + 50 * 25;
    const double inputs_and_biases = (100 + 200) * (3 + 1) + 50 * (300 + 1);
    assert_close(least.bytes, 16 * (recurrent + inputs_and_biases), 0);
    assert_close(least.features, 50, 0);
    mere_spec_free(network);
}

static void a_fit_is_refused_by_its_rows_and_readout(void **unused) {
    (void)unused;
    mere_spec *ridge = mere_network(mere_list(mere_esn(1000000), mere_spec_new("ridge")));
    mere_spec *online = mere_network(mere_list(mere_esn(1000000), mere_spec_new("rls")));
    assert_ok(mere_fit_check(ridge, 10));
    assert_refused(mere_fit_check(ridge, 2000000), MERE_ENOMEM, "needs 16000192 MB");
    assert_refused(mere_fit_check(online, 10), MERE_ENOMEM, "needs 8000192 MB");
    mere_spec_free(ridge);
    mere_spec_free(online);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(widths_are_known_before_building),
        cmocka_unit_test(weights_are_counted_through_all_layers),
        cmocka_unit_test(a_fit_is_refused_by_its_rows_and_readout),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
