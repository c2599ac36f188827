// What must hold for every initialiser in the table.
#include "support/matrices.h"
#include "support/options.h"
#include "weights/weights.h"

#include <string.h>

static const size_t n = 60;

static bool is(const char *name, const char *other) {
    return strcmp(name, other) == 0;
}

static mere_spec *sample_of(const mere_kind *kind) {
    return is(kind->name, "constant")      ? mere_constant(0.5)
           : is(kind->name, "log_uniform") ? mere_log_uniform(0.1)
           : is(kind->name, "scaled")      ? mere_scaled(mere_uniform())
           : is(kind->name, "informed")    ? mere_informed(20)
                                           : mere_spec_new(kind->name);
}

static bool same_draw(mere_spec *a, uint64_t seed_a, mere_spec *b, uint64_t seed_b) {
    const size_t cols = strstr(mere_spec_kind(a)->name, "mapping") ? 3 : n;
    double *first = filled(a, n, cols, seed_a);
    double *second = filled(b, n, cols, seed_b);
    size_t equal = 0;
    for (size_t k = 0; k < n * cols; k++) {
        equal += first[k] == second[k];
    }
    free(first);
    free(second);
    return equal == n * cols;
}

static void the_seed_decides_all_that_is_random(void **state) {
    (void)state;
    for (const mere_weights_ops *const *ops = mere_all_weights; *ops; ops++) {
        const mere_kind *kind = &(*ops)->kind;
        const char *name = kind->name;
        const bool fixed = is(name, "constant") || is(name, "block_diagonal") ||
                           strstr(name, "cycle") || strstr(name, "line") ||
                           strstr(name, "self_loop") || strstr(name, "mapping");
        assert_that(mere_kind_named(name) == kind);
        assert_that(same_draw(sample_of(kind), 1, sample_of(kind), 1));
        assert_that(same_draw(sample_of(kind), 1, sample_of(kind), 2) == fixed);
    }
}

static void the_radius_is_the_one_asked_for(void **state) {
    (void)state;
    for (const mere_weights_ops *const *ops = mere_all_weights; *ops; ops++) {
        for (size_t size = 15; mere_find_option(&(*ops)->kind, "radius") && size < 70; size += 22) {
            mere_spec *spec = sample_of(&(*ops)->kind);
            assert_ok(mere_spec_set_real(spec, "radius", 1.3));
            double *weights = filled(spec, size, size, size);
            assert_close(plain_radius(size, weights), 1.3, 1e-7);
            free(weights);
        }
    }
}

// Sets what an option needs in order to matter.
static mere_spec *prepared_for(const mere_kind *kind, const char *option) {
    mere_spec *spec = sample_of(kind);
    if (is(option, "excitatory_first")) {
        assert_ok(mere_spec_set_flag(spec, "dale", true));
    } else if (is(option, "strides") || is(option, "start")) {
        assert_ok(mere_spec_set_text(spec, "pattern", is(option, "start") ? "pi" : "regular"));
    } else if (is(kind->name, "uniform") && (is(option, "low") || is(option, "high"))) {
        assert_ok(mere_spec_set_real(spec, "low", -1));
        assert_ok(mere_spec_set_real(spec, "high", 1));
    }
    return spec;
}

static void each_option_changes_the_weights(void **state) {
    (void)state;
    for (const mere_weights_ops *const *ops = mere_all_weights; *ops; ops++) {
        const mere_kind *kind = &(*ops)->kind;
        for (const mere_option *o = kind->options; o->name; o++) {
            // these two need particular weights, and have tests of their own
            if (is(o->name, "allow_acyclic") || is(o->name, "order")) {
                continue;
            }
            mere_spec *changed = prepared_for(kind, o->name);
            nudge_option(changed, o);
            if (same_draw(prepared_for(kind, o->name), 3, changed, 3)) {
                fail_at(__FILE__, __LINE__, "%s ignores \"%s\"", kind->name, o->name);
            }
        }
    }
}

static void any_shape_is_sound_or_refused_by_name(void **state) {
    (void)state;
    for (const mere_weights_ops *const *ops = mere_all_weights; *ops; ops++) {
        mere_spec *spec = sample_of(&(*ops)->kind);
        for (size_t shape = 0; shape < 36; shape++) {
            const size_t rows = shape / 6;
            const size_t cols = shape % 6;
            mere_matrix *matrix = NULL;
            const mere_status status = mere_weights_draw(spec, rows, cols, shape, NULL, &matrix);
            if (status != MERE_OK || ((*ops)->square && rows != cols)) {
                assert_refused(status, MERE_EINVAL, (*ops)->kind.name);
                assert_that(!matrix);
                continue;
            }
            assert_that(matrix->rows == rows && matrix->cols == cols);
            if (rows * cols > 0) {
                const mere_array view = mere_matrix_view(matrix);
                mere_matrix *checked = NULL;
                assert_ok(mere_matrix_import(&view, &checked));
                mere_matrix_free(checked);
            }
            mere_matrix_free(matrix);
        }
        mere_spec_free(spec);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_seed_decides_all_that_is_random),
        cmocka_unit_test(the_radius_is_the_one_asked_for),
        cmocka_unit_test(each_option_changes_the_weights),
        cmocka_unit_test(any_shape_is_sound_or_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
