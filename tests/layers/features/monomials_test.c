// Polynomial and Chebyshev features against a plain enumeration.
#include "support/models.h"
#include "support/reference.h"

#include <math.h>

typedef struct {
    const double *v;
    size_t width;
    double *next;
} listing;

static void list_monomials(listing *list, size_t degree, size_t first, double product) {
    if (degree == 0) {
        *list->next++ = product;
    }
    for (size_t i = first; degree > 0 && i < list->width; i++) {
        list_monomials(list, degree - 1, i, product * list->v[i]);
    }
}

static void list_chebyshev(listing *list, size_t degree, size_t room, size_t first,
                           double product) {
    for (size_t i = first; room > 0 && i < list->width; i++) {
        const double longer = product * cos((double)degree * acos(list->v[i]));
        *list->next++ = longer;
        list_chebyshev(list, degree, room - 1, i + 1, longer);
    }
}

static void check_features(bool chebyshev, size_t width, size_t lowest, size_t highest) {
    enum { SERIES = 19 };
    mere_spec *layer = chebyshev ? mere_chebyshev(highest, .min_degree = lowest)
                                 : mere_polynomial(highest, .min_degree = lowest);
    mere_model *model = built(mere_network(.layers = mere_list(layer), .inputs = width));
    const size_t outputs = mere_model_about(model).outputs;
    double *v = noise(SERIES * width, width);
    double *wanted = zeros((size_t)SERIES * 2000);
    listing list = {.width = width, .next = wanted};
    mere_series series[SERIES];
    for (size_t s = 0; s < SERIES; s++) {
        list.v = v + s * width;
        series[s] = (mere_series){1, list.v, NULL};
        for (size_t d = lowest; d <= highest; d++) {
            chebyshev &&d > 0 ? list_chebyshev(&list, d, d, 0, 1) : list_monomials(&list, d, 0, 1);
        }
    }
    assert_int_equal(list.next - wanted, SERIES * outputs);
    double *got = outputs_of(model, NULL, SERIES, v);
    assert_all_close(got, wanted, SERIES * outputs, 1e-13);
    assert_ok(mere_run_batch(model, series, SERIES, NULL, got));
    assert_all_close(got, wanted, SERIES * outputs, 1e-13);
    free(got);
    free(wanted);
    free(v);
    mere_model_free(model);
}

static void every_range_of_degrees_is_listed_in_order(void **unused) {
    (void)unused;
    for (size_t isa = 0; use_instruction_set(isa); isa++) {
        for (size_t width = 1; width <= 7; width += 2) {
            for (size_t highest = 1; highest <= 5; highest++) {
                for (size_t lowest = 0; lowest <= highest; lowest++) {
                    check_features(false, width, lowest, highest);
                    check_features(true, width, lowest, highest);
                }
            }
        }
    }
}

static void absurd_degrees_are_refused(void **unused) {
    (void)unused;
    mere_model *model = NULL;
    assert_refused(
        mere_model_new(mere_network(mere_list(mere_polynomial(20)), .inputs = 100), &model),
        MERE_EINVAL, "e+22 outputs of 100 inputs; the limit is");
    assert_refused(
        mere_model_new(mere_network(mere_list(mere_chebyshev(64)), .inputs = 1 << 28), &model),
        MERE_EINVAL, "the limit is");
    assert_refused(
        mere_model_new(mere_network(mere_list(mere_polynomial(.min_degree = 3)), .inputs = 1),
                       &model),
        MERE_EINVAL, "min_degree");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_range_of_degrees_is_listed_in_order),
        cmocka_unit_test(absurd_degrees_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
