// The little of cmocka that the kernels' tests use, since a cross compiler comes without it. The
// first failure ends the program.
#ifndef TESTS_KERNELS_AARCH64_CMOCKA_H
#define TESTS_KERNELS_AARCH64_CMOCKA_H

#include <stdio.h>

struct CMUnitTest {
    const char *name;
    void (*run)(void **state);
    void *setup, *teardown, *state;
};

#define cmocka_unit_test(test)                                                                     \
    { #test, test, NULL, NULL, NULL }
#define print_error(...) fprintf(stderr, __VA_ARGS__)
#define vprint_error(format, arguments) vfprintf(stderr, format, arguments)
#define _fail(file, line) fprintf(stderr, "%s:%d: failure\n", file, line)

static inline int run_tests(const struct CMUnitTest *tests, size_t count) {
    for (size_t i = 0; i < count; i++) {
        void *state = tests[i].state;
        fprintf(stderr, "%s\n", tests[i].name);
        tests[i].run(&state);
    }
    return 0;
}
#define cmocka_run_group_tests(tests, setup, teardown)                                             \
    run_tests(tests, sizeof(tests) / sizeof((tests)[0]))

#endif
