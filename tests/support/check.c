#include "support/check.h"

#include "base/memory.h"
#include "base/random.h"

#include <math.h>
#include <string.h>

void fail_at(const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vprint_error(format, arguments);
    va_end(arguments);
    print_error("\n");
    _fail(file, line);
    abort();
}

void check_refused(mere_status got, mere_status wanted, const char *words, const char *file,
                   int line) {
    if (got != wanted || !strstr(mere_last_error(), words)) {
        fail_at(file, line, "wanted status %d and \"%s\", got %d and \"%s\"", wanted, words, got,
                got == MERE_OK ? "" : mere_last_error());
    }
}

void check_close(const double *got, const double *wanted, size_t count, double tolerance,
                 const char *file, int line) {
    if (count == 0) {
        fail_at(file, line, "nothing to compare");
    }
    for (size_t i = 0; i < count; i++) {
        if (!(fabs(got[i] - wanted[i]) <= tolerance * fmax(1, fabs(wanted[i])))) {
            fail_at(file, line, "entry %zu is %.17g, not %.17g within %g", i, got[i], wanted[i],
                    tolerance);
        }
    }
}

double *zeros(size_t count) {
    double *values = mere_alloc(count, sizeof *values);
    assert_that(values);
    return values;
}

double *noise(size_t count, uint64_t seed) {
    double *values = zeros(count);
    mere_random random = mere_random_from(seed);
    for (size_t i = 0; i < count; i++) {
        values[i] = mere_random_between(&random, -1, 1);
    }
    return values;
}

bool use_instruction_set(size_t index) {
    static const char *const names[] = {"baseline", "avx2", "avx512"};
    if (index < MERE_LENGTH(names) && setenv("MERE_ISA", names[index], 1) == 0 &&
        strcmp(mere_instruction_set(), names[index]) == 0) {
        return true;
    }
    unsetenv("MERE_ISA");
    return false;
}
