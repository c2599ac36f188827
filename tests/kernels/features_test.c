// The kernels that make features, against their formulas, at every length of tail.
#include "base/memory.h"
#include "kernels/automaton.h"
#include "kernels/features.h"
#include "kernels/monomials.h"
#include "kernels/pool.h"
#include "kernels/similarity.h"
#include "support/kernels.h"

#include <math.h>

enum { WIDEST = 35, STEPS = 2 };  // past two of the widest vectors

static void fills_only_its_own_features(kernel_build build) {
    const mere_view all = some_view(build, STEPS, WIDEST, 1);
    const mere_view before = some_view(build, STEPS, WIDEST, 1);
    const mere_view part = mere_view_features(&all, 1, WIDEST - 2);
    mere_features_for(build.target)->fill(&part, 7);
    for (size_t k = 0; k < build.lanes * STEPS * WIDEST; k++) {
        const size_t i = k / build.lanes % WIDEST;
        const double wanted = i > 0 && i < WIDEST - 1 ? 7 : real_at(build, before.data, k);
        assert_close(real_at(build, all.data, k), wanted, 0);
    }
}

static void multiplies_neighbours(kernel_build build) {
    const mere_view in = some_view(build, STEPS, WIDEST, 1);
    const mere_view out = some_view(build, STEPS, WIDEST, 1);
    const mere_products products = {.first = 2, .end = WIDEST - 1, .every = 2, -2, 1};
    mere_features_for(build.target)->multiply(&out, &in, &products);
    for (size_t k = 0; k < build.lanes * STEPS * WIDEST; k++) {
        const size_t i = k / build.lanes % WIDEST;
        const bool chosen = i >= 2 && i < WIDEST - 1 && i % 2 == 0;
        const double wanted = chosen ? real_at(build, in.data, k - 2 * build.lanes) *
                                           real_at(build, in.data, k + build.lanes)
                                     : real_at(build, in.data, k);
        assert_rounded(build, real_at(build, out.data, k), wanted);
    }
}

static void check_expansion(kernel_build build, bool alone) {
    uint32_t tails[WIDEST];
    for (uint32_t i = 0; i < WIDEST; i++) {
        tails[i] = WIDEST - i;
    }
    const mere_view factors = some_view(build, STEPS, WIDEST, 1);
    const mere_view shorter = some_view(build, STEPS, WIDEST, 2);
    const mere_view out = some_view(build, STEPS, WIDEST * (WIDEST + 1) / 2 + alone * WIDEST, 3);
    mere_monomials_for(build.target)->expand(&out, &factors, &shorter, tails, alone);
    for (size_t k = 0; k < STEPS * build.lanes; k++) {
        const size_t t = k / build.lanes;
        const size_t s = k % build.lanes;
        for (size_t i = 0, place = 0; i < WIDEST; i++) {
            const double factor = view_at(build, &factors, t, i, s);
            if (alone) {
                assert_close(view_at(build, &out, t, place++, s), factor, 0);
            }
            for (size_t j = i; j < WIDEST; j++) {
                assert_rounded(build, view_at(build, &out, t, place++, s),
                               factor * view_at(build, &shorter, t, j, s));
            }
        }
    }
}

static void expands_monomials(kernel_build build) {
    check_expansion(build, false);
    check_expansion(build, true);
}

static void chebyshev_is_a_cosine(kernel_build build) {
    for (size_t width = 1; width <= WIDEST; width++) {
        const size_t degree = 1 + width % 5;
        const mere_view in = some_view(build, STEPS, width, 1);
        const mere_view out = some_view(build, STEPS, width, 2);
        mere_monomials_for(build.target)->chebyshev(&out, &in, degree);
        for (size_t k = 0; k < STEPS * width * build.lanes; k++) {
            assert_rounded(build, real_at(build, out.data, k),
                           cos((double)degree * acos(real_at(build, in.data, k))));
        }
    }
}

static void pools_each_lane_by_its_gain(kernel_build build) {
    const double choices[] = {0, 0.25, 1};
    for (size_t width = 1; width <= WIDEST; width++) {
        const size_t count = width * build.lanes;
        void *gains = some_reals(build, build.lanes, 0);
        for (size_t s = 0; s < build.lanes; s++) {
            mere_real_set(build.target, gains, s, choices[(width + s) % 3]);
        }
        const void *before = some_reals(build, count, 1);
        const void *in = some_reals(build, count, 2);
        void *mean = some_reals(build, count, 3);
        void *maximum = some_reals(build, count, 3);
        mere_pool_for(build.target)->mean(mean, before, in, gains, width, build.lanes);
        mere_pool_for(build.target)->maximum(maximum, before, in, gains, width, build.lanes);
        for (size_t k = 0; k < count; k++) {
            const double gain = real_at(build, gains, k % build.lanes);
            const double old = real_at(build, before, k);
            const double fresh = real_at(build, in, k);
            const double moved = old + gain * (fresh - old);
            assert_rounded(build, real_at(build, mean, k), moved);
            assert_rounded(build, real_at(build, maximum, k),
                           gain == 0.25 ? fmax(old, fresh) : moved);
        }
    }
}

static void an_automaton_follows_its_table(kernel_build build) {
    uint8_t table[27];
    for (size_t i = 0; i < MERE_LENGTH(table); i++) {
        table[i] = (uint8_t)((i * i / 5 + 1) % 3);
    }
    for (size_t cells = 1; cells <= WIDEST; cells++) {
        void *in = some_reals(build, (cells + 2) * build.lanes, cells);
        void *out = some_reals(build, cells * build.lanes, 0);
        for (size_t k = 0; k < (cells + 2) * build.lanes; k++) {
            mere_real_set(build.target, in, k, floor(2.99 * fabs(real_at(build, in, k))));
        }
        mere_automaton_for(build.target)
            ->evolve(&(mere_rule){3, 3, table}, in, out, cells, build.lanes);
        for (size_t k = 0; k < cells * build.lanes; k++) {
            const double index = 9 * real_at(build, in, k) +
                                 3 * real_at(build, in, k + build.lanes) +
                                 real_at(build, in, k + 2 * build.lanes);
            assert_close(real_at(build, out, k), table[(size_t)index], 0);
        }
    }
}

static double plain_similarity(kernel_build build, const mere_similarity *s, const void *in,
                               size_t vector, size_t lane) {
    double product = 0;
    double distance = 0;
    for (size_t j = 0; j < s->width; j++) {
        const double a = real_at(build, in, j * build.lanes + lane);
        const double b = real_at(build, s->vectors, vector * s->width + j);
        product += a * b;
        distance += (a - b) * (a - b);
    }
    const double base = s->gamma * product + s->offset;
    return s->kernel == MERE_KERNEL_RBF       ? exp(-s->gamma * distance)
           : s->kernel == MERE_KERNEL_LINEAR  ? product
           : s->kernel == MERE_KERNEL_SIGMOID ? tanh(base)
                                              : pow(base, (double)s->degree);
}

static void similarities(kernel_build build) {
    const mere_svr_kernel kernels[] = {MERE_KERNEL_RBF, MERE_KERNEL_LINEAR, MERE_KERNEL_SIGMOID,
                                       MERE_KERNEL_POLYNOMIAL};
    for (size_t round = 0; round < 4 * (size_t)WIDEST; round++) {
        mere_similarity s = {.kernel = kernels[round / WIDEST],
                             .gamma = 0.125,
                             .offset = 0.5,
                             .degree = 3,
                             .count = 1 + round % 19,
                             .width = 1 + round % WIDEST};
        s.vectors = some_reals(build, s.count * s.width, 1);
        const void *in = some_reals(build, s.width * build.lanes, 2);
        void *out = some_reals(build, s.count * build.lanes, 3);
        mere_similarity_for(build.target)->apply(&s, in, out, build.lanes);
        for (size_t k = 0; k < s.count * build.lanes; k++) {
            assert_rounded(build, real_at(build, out, k),
                           plain_similarity(build, &s, in, k / build.lanes, k % build.lanes));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        kernel_test(fills_only_its_own_features),
        kernel_test(multiplies_neighbours),
        kernel_test(expands_monomials),
        kernel_test(chebyshev_is_a_cosine),
        kernel_test(pools_each_lane_by_its_gain),
        kernel_test(an_automaton_follows_its_table),
        kernel_test(similarities),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
