// spires.h, with each allocation failed in turn.
#include "spires/configs.h"
#include "support/each_failure.h"

static spires_status use_reservoir(spires_reservoir *r, spires_reservoir **smaller, double *out) {
    spires_status status = spires_train_ridge(r, values, values + 1, SHORT, 0.1);
    status = status ? status : spires_train_rls(r, values, values + 1, SHORT, 1, 1);
    status = status ? status : spires_train_online(r, values, 0.01);
    status = status ? status : spires_coarse_grain(r, 0.3, smaller);
    double *outputs = status ? NULL : spires_run(*smaller, values, 2);
    *out = outputs ? outputs[1] : 0;
    free(outputs);
    return status || outputs ? status : SPIRES_ERR_ALLOC;
}

static mere_status use_spires(workspace *w) {
    spires_reservoir_config config = with_stdp();
    config.num_neurons = 10;
    spires_reservoir *reservoir = NULL;
    spires_reservoir *smaller = NULL;
    spires_status status = spires_reservoir_create(&config, &reservoir);
    status = status ? status : use_reservoir(reservoir, &smaller, w->result);
    spires_reservoir_destroy(reservoir);
    spires_reservoir_destroy(smaller);
    return status == SPIRES_OK ? MERE_OK
                               : mere_fail(status == SPIRES_ERR_ALLOC ? MERE_ENOMEM : MERE_EINVAL,
                                           "%s", spires_last_error());
}

static void the_spires_interface(void **unused) {
    (void)unused;
    fail_each(NULL, use_spires);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_spires_interface),
    };
    return cmocka_run_group_tests(tests, set_up_failures, NULL);
}
