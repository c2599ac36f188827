// The stages of a spiking micro step, against their formulas.
#include "base/memory.h"
#include "kernels/spikes.h"
#include "support/kernels.h"

#include <math.h>

enum { PLANE = 6 * MERE_TILE, END = PLANE - 3 };
static const mere_span span = {MERE_TILE, END, PLANE};

static void *thinned_plane(kernel_build build) {
    void *plane = some_reals(build, PLANE, 1);
    for (size_t i = 0; i < PLANE; i++) {
        mere_real_set(build.target, plane, i, fmin(real_at(build, plane, i), 0));
    }
    return plane;
}

static void lists_what_is_not_zero(kernel_build build) {
    void *plane = thinned_plane(build);
    mere_real_set(build.target, plane, 40, NAN);
    mere_real_set(build.target, plane, 41, -0.0);
    uint32_t sources[PLANE];
    mere_events events = {.sources = sources, .amounts = some_reals(build, PLANE, 2)};
    for (size_t end = span.first; end <= PLANE; end++) {
        mere_spikes_for(build.target)->list(plane, (mere_span){span.first, end, PLANE}, &events);
        size_t count = 0;
        for (size_t i = span.first; i < end; i++) {
            if (real_at(build, plane, i) != 0) {
                assert_that(sources[count] == i);
                assert_that(i == 40 ||
                            real_at(build, events.amounts, count) == real_at(build, plane, i));
                count++;
            }
        }
        assert_that(events.count == count);
    }
}

static void check_spread(kernel_build build, size_t rows, size_t part_rows, bool dense) {
    enum { SOURCES = 7 };
    double *weights = noise(rows * SOURCES, 1);
    for (size_t k = 0; k < rows * SOURCES; k++) {
        weights[k] *= weights[k] > (dense ? -0.5 : 0.6);
    }
    const mere_fanout_source source = {.matrix = {.rows = rows, .cols = SOURCES, .values = weights},
                                       .part_rows = part_rows};
    mere_fanout fanout;
    assert_ok(mere_fanout_init(&fanout, build.target, &source));
    assert_that(dense == !fanout.starts);
    const mere_events events = {5, (uint32_t[]){0, 1, 3, 4, 6}, some_reals(build, 5, 2)};
    const void *before = some_reals(build, rows, 3);
    char *sums = some_reals(build, rows, 3);
    for (size_t part = 0; part < fanout.parts; part++) {
        mere_spikes_for(build.target)
            ->spread(&fanout, part, &events,
                     sums + fanout.origins[part] * mere_real_size(build.target));
    }
    for (size_t i = 0; i < rows; i++) {
        double wanted = real_at(build, before, i);
        for (size_t e = 0; e < events.count; e++) {
            wanted += weights[i * SOURCES + events.sources[e]] * real_at(build, events.amounts, e);
        }
        assert_rounded(build, real_at(build, sums, i), wanted);
    }
    mere_fanout_release(&fanout);
    free(weights);
}

static void spreads_in_every_layout(kernel_build build) {
    check_spread(build, PLANE, PLANE / 2, false);
    check_spread(build, 66000, 66000, false);
    check_spread(build, PLANE, PLANE / 2, true);
}

static void filters_decay_and_add_up(kernel_build build) {
    const mere_filters filters = {.count = 2, .keep = {0.5, 0.875}, .gain = {2, -1}};
    const void *before = some_reals(build, 2 * span.stride, 1);
    void *planes = some_reals(build, 2 * span.stride, 1);
    const void *in = some_reals(build, PLANE, 2);
    void *out = some_reals(build, PLANE, 3);
    mere_spikes_for(build.target)->filter(&filters, planes, in, out, span);
    for (size_t i = span.first; i < END; i++) {
        double sum = 0;
        for (size_t m = 0; m < 2; m++) {
            const double next = filters.keep[m] * real_at(build, before, m * PLANE + i) +
                                filters.gain[m] * real_at(build, in, i);
            assert_rounded(build, real_at(build, planes, m * PLANE + i), next);
            sum += next;
        }
        assert_rounded(build, real_at(build, out, i), sum);
    }
}

static void charges_add_up_and_decay(kernel_build build) {
    enum { EACH = 3 };
    uint32_t first_places[PLANE + 1];
    for (uint32_t i = 0; i <= PLANE; i++) {
        first_places[i] = i / MERE_TILE * MERE_TILE * EACH + i % MERE_TILE;
    }
    const void *keep = some_reals(build, EACH * span.stride, 1);
    const void *charged = some_reals(build, EACH * span.stride, 2);
    void *charges = some_reals(build, EACH * span.stride, 2);
    const void *before = some_reals(build, PLANE, 3);
    void *sums = some_reals(build, PLANE, 3);
    mere_spikes_for(build.target)->discharge(first_places, keep, charges, sums, span);
    for (size_t i = span.first; i < END; i++) {
        double sum = real_at(build, before, i);
        for (size_t k = 0, at = first_places[i]; k < EACH; k++, at += MERE_TILE) {
            sum += real_at(build, charged, at);
            assert_rounded(build, real_at(build, charges, at),
                           real_at(build, charged, at) * real_at(build, keep, at));
        }
        assert_rounded(build, real_at(build, sums, i), sum);
    }
}

static void recalls_direct_lags_and_a_mode(kernel_build build) {
    const mere_recall recall = {.lags = 4,
                                .direct = 2,
                                .modes = 1,
                                .rows = 6,
                                .weights = {0.5, -0.25},
                                .mode = {{.loss = 0.25, .leaving = 0.5625, .weight = 2}}};
    const void *ring = some_reals(build, recall.rows * PLANE, 1);
    const void *before = some_reals(build, PLANE, 2);
    void *modes = some_reals(build, PLANE, 2);
    void *sums = some_reals(build, PLANE, 2);
    mere_spikes_for(build.target)->recall(&recall, ring, 1, modes, 3, sums, span);
    for (size_t i = span.first; i < END; i++) {
        double lagged[6];
        for (size_t lag = 0; lag < 6; lag++) {
            lagged[lag] = real_at(build, ring, (7 - lag) % 6 * PLANE + i);
        }
        const double mode = 0.75 * real_at(build, before, i) + lagged[3] - 0.5625 * lagged[5];
        assert_rounded(build, real_at(build, modes, i), mode);
        assert_rounded(build, real_at(build, sums, i),
                       3 * real_at(build, before, i) + 0.5 * lagged[1] - 0.25 * lagged[2] +
                           2 * mode);
    }
}

static mere_firing some_firing(kernel_build build, bool waiting) {
    const mere_firing firing = {.voltages = some_reals(build, PLANE, 1),
                                .flags = some_reals(build, PLANE, 2),
                                .counts = some_reals(build, PLANE, 3),
                                .waits = waiting ? some_reals(build, PLANE, 0) : NULL,
                                .record = waiting ? some_reals(build, PLANE, 0) : NULL,
                                .input = some_reals(build, PLANE, 4),
                                .current = some_reals(build, PLANE, 5)};
    for (size_t i = 0; waiting && i < PLANE; i++) {
        mere_real_set(build.target, firing.waits, i, (double)(i % 3));
    }
    return firing;
}

static void check_firing(kernel_build build, bool waits, bool clamped) {
    const mere_membrane membrane = {.keep = some_reals(build, PLANE, 6),
                                    .gain = 0.5,
                                    .offset = 0.125,
                                    .threshold = 0.25,
                                    .reset = -2,
                                    .wait = 4,
                                    .clamped = clamped,
                                    .record_old = 0.75,
                                    .record_shift = 1};
    const mere_firing before = some_firing(build, waits);
    const mere_firing after = some_firing(build, waits);
    mere_spikes_for(build.target)->fire(&membrane, &after, span);
    for (size_t i = span.first; i < END; i++) {
        const double old = real_at(build, before.voltages, i);
        const double current = real_at(build, before.input, i) + real_at(build, before.current, i);
        const double charged = real_at(build, membrane.keep, i) * old + 0.5 * current + 0.125;
        const double wait = waits ? real_at(build, before.waits, i) : 0;
        const bool fired = charged >= 0.25 && wait == 0;
        const double next = fired || (clamped && wait > 0) ? -2 : charged;
        assert_rounded(build, real_at(build, after.voltages, i), next);
        assert_close(real_at(build, after.flags, i), fired, 0);
        assert_rounded(build, real_at(build, after.counts, i),
                       real_at(build, before.counts, i) + fired);
        if (waits) {
            assert_close(real_at(build, after.waits, i), fired ? 4 : fmax(wait - 1, 0), 0);
            assert_rounded(build, real_at(build, after.record, i), next - 0.75 * old - 1);
        }
    }
}

static void neurons_fire_and_wait(kernel_build build) {
    check_firing(build, false, false);
    check_firing(build, true, false);
    check_firing(build, true, true);
}

static void adds_and_shows(kernel_build build) {
    const void *a = some_reals(build, PLANE, 1);
    void *b = some_reals(build, PLANE, 2);
    void *sum = some_reals(build, PLANE, 1);
    void *shown = some_reals(build, END, 3);
    mere_spikes_for(build.target)->add(sum, a, b, span);
    mere_real_set(build.target, b, END - 1, INFINITY);
    mere_spikes_for(build.target)->show(shown, sum, b, span);
    for (size_t i = span.first; i < END - 1; i++) {
        assert_rounded(build, real_at(build, shown, i),
                       2 * real_at(build, a, i) + real_at(build, b, i));
    }
    assert_that(isnan(real_at(build, shown, END - 1)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        one_lane_kernel_test(lists_what_is_not_zero),
        one_lane_kernel_test(spreads_in_every_layout),
        one_lane_kernel_test(filters_decay_and_add_up),
        one_lane_kernel_test(charges_add_up_and_decay),
        one_lane_kernel_test(recalls_direct_lags_and_a_mode),
        one_lane_kernel_test(neurons_fire_and_wait),
        one_lane_kernel_test(adds_and_shows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
