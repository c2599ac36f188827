// Assertions shared by the C tests, and cmocka itself.
#ifndef TESTS_SUPPORT_CHECK_H
#define TESTS_SUPPORT_CHECK_H

#include "mere.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

// Stops the test. cmocka's own failure does too, but analysers cannot tell.
_Noreturn void fail_at(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#define assert_that(condition)                                                                     \
    ((condition) ? (void)0 : fail_at(__FILE__, __LINE__, "%s", #condition))

#define assert_ok(call)                                                                            \
    ((call) == MERE_OK ? (void)0 : fail_at(__FILE__, __LINE__, "%s", mere_last_error()))

// The call fails with that status, and its message holds `words`.
#define assert_refused(call, status, words) check_refused(call, status, words, __FILE__, __LINE__)
void check_refused(mere_status got, mere_status wanted, const char *words, const char *file,
                   int line);

// |got - wanted| <= tolerance x max(1, |wanted|) for every entry. NaN never passes.
#define assert_all_close(got, wanted, count, tolerance)                                            \
    check_close(got, wanted, count, tolerance, __FILE__, __LINE__)
#define assert_close(got, wanted, tolerance)                                                       \
    assert_all_close(&(double){got}, &(double){wanted}, 1, tolerance)
void check_close(const double *got, const double *wanted, size_t count, double tolerance,
                 const char *file, int line);

// Arrays that the caller frees: zeros, and seeded values from U(-1, 1).
double *zeros(size_t count);
double *noise(size_t count, uint64_t seed);

// Makes new models use the index-th instruction set. Past the last that this machine has, it goes
// back to the default and returns false: for (size_t i = 0; use_instruction_set(i); i++) ...
bool use_instruction_set(size_t index);

#endif
