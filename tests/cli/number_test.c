// The command's number conversions against libc's.
#include "support/number.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/check.h"

enum { TRIALS = 100000 };

static void assert_reads_as_libc(const char *text) {
    double value = 0;
    if (!parse_number(span_of(text), &value) || value != strtod(text, NULL)) {
        fail_msg("%s was read as %.17g", text, value);
    }
}

static void assert_round_trip(double value) {
    char text[NUMBER_SIZE + 1];
    text[format_number(value, text)] = '\0';
    if (strtod(text, NULL) != value) {
        fail_msg("%.17g was written as %s", value, text);
    }
}

static void reads_any_digits_exactly(void **state) {
    (void)state;
    unsigned short seed[3] = {1, 2, 3};
    for (int trial = 0; trial < TRIALS; trial++) {
        char text[64];
        const long digits = 1 + nrand48(seed) % 22;
        const long point = nrand48(seed) % (digits + 1);
        for (long i = 0; i <= digits; i++) {
            text[i] = (char)(i == point ? '.' : '0' + nrand48(seed) % 10);
        }
        text[digits + 1] = '\0';
        assert_reads_as_libc(text);
        snprintf(text + digits + 1, 16, "e%ld", nrand48(seed) % 70 - 35);
        assert_reads_as_libc(text);
    }
}

static void rounds_ties_and_extremes(void **state) {
    (void)state;
    const char *const texts[] = {"9007199254740993",
                                 "9007199254740995",
                                 "4503599627370496.5",
                                 "4503599627370497.5",
                                 "4503599627370496.501",
                                 "18446744073709551616",
                                 "1.7976931348623157e308",
                                 "4.9e-324",
                                 "0e-25",
                                 "-0.000000000000000000001234567890123456789"};
    for (size_t i = 0; i < sizeof texts / sizeof texts[0]; i++) {
        assert_reads_as_libc(texts[i]);
    }
}

static void refuses_what_is_not_one_finite_number(void **state) {
    (void)state;
    const char *const texts[] = {"",    "-",     ".",    "1e",          "1e+",
                                 "e5",  "1.2.3", "0x10", "inf",         "nan",
                                 "1,5", "1e999", "1 2",  "0.1234567:9", "0.123/56789"};
    for (size_t i = 0; i < sizeof texts / sizeof texts[0]; i++) {
        double value = 0;
        assert_false(parse_number(span_of(texts[i]), &value));
    }
}

static void writes_what_reads_back(void **state) {
    (void)state;
    unsigned short seed[3] = {4, 5, 6};
    for (int trial = 0; trial < TRIALS; trial++) {
        assert_round_trip((erand48(seed) - 0.5) * pow(10, 40 * erand48(seed) - 18));
    }
    for (int exponent = -20; exponent <= 20; exponent++) {
        assert_round_trip(pow(10, exponent));
        assert_round_trip(nextafter(pow(10, exponent), 0));
    }
    for (int exponent = -1074; exponent < 1024; exponent++) {
        assert_round_trip(ldexp(1, exponent));
        assert_round_trip(nextafter(ldexp(1, exponent), 0));
    }
}

static void writes_short_decimals_as_they_were_typed(void **state) {
    (void)state;
    const char *const texts[] = {"0", "1", "-20", "0.1", "0.3", "1000", "0.00001", "123456.789"};
    for (size_t i = 0; i < sizeof texts / sizeof texts[0]; i++) {
        char text[NUMBER_SIZE + 1];
        text[format_number(strtod(texts[i], NULL), text)] = '\0';
        assert_string_equal(text, texts[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_any_digits_exactly),
        cmocka_unit_test(rounds_ties_and_extremes),
        cmocka_unit_test(refuses_what_is_not_one_finite_number),
        cmocka_unit_test(writes_what_reads_back),
        cmocka_unit_test(writes_short_decimals_as_they_were_typed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
