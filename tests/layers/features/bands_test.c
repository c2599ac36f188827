#include "support/check.h"

#include <math.h>

enum { RATE = 8000, STEP = 80, ROWS = 30, BANDS = 12 };

static double from_mel(double mel) {
    return 700 * (pow(10, mel / 2595) - 1);
}

// A sine's mean square is half its amplitude squared, and each band passes its centre unchanged.
static void a_tone_leaves_its_power_in_its_own_band(void **unused) {
    (void)unused;
    const double amplitude = 0.25;
    for (size_t band = 0; band < BANDS; band++) {
        const double hertz = from_mel(300 + 150 * ((double)band + 0.5));
        double in[ROWS * STEP];
        for (size_t n = 0; n < (size_t)ROWS * STEP; n++) {
            in[n] = amplitude * sin(2 * M_PI * hertz * (double)n / RATE);
        }
        double *out = NULL;
        size_t width = 0;
        assert_ok(mere_apply(mere_bands(RATE, BANDS, .low = from_mel(300),
                                        .high = from_mel(300 + 150 * BANDS),
                                        .mean = mere_constant(0), .deviation = mere_constant(1)),
                             ROWS, STEP, in, &out, &width));
        const double *last = out + (ROWS - 1) * width;
        assert_true(fabs(last[band] - log(amplitude * amplitude / 2)) < 0.03);
        for (size_t other = 0; other < BANDS; other++) {
            assert_true(other == band || last[other] < last[band] - 1);
        }
        free(out);
    }
}

static void bands_end_below_half_the_rate(void **unused) {
    (void)unused;
    mere_spec *spec = mere_bands(RATE, .high = 4001);
    assert_refused(mere_spec_check(spec), MERE_EINVAL, "half the sample rate");
    mere_spec_free(spec);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tone_leaves_its_power_in_its_own_band),
        cmocka_unit_test(bands_end_below_half_the_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
