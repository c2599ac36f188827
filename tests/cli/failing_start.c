// Linked into a copy of the command. FAILING=N fails the allocation that follows N others, and
// FAILING=survey lists on standard error those that are worth failing.
#include "support/failing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_survey(void) {
    const size_t *indices = NULL;
    for (size_t i = 0, count = finish_survey(&indices); i < count; i++) {
        fprintf(stderr, "allocation %zu\n", indices[i]);
    }
}

__attribute__((constructor)) static void start(void) {
    const char *asked = getenv("FAILING");
    if (asked && strcmp(asked, "survey") == 0) {
        atexit(print_survey);
        start_survey();
    } else if (asked) {
        start_failing(strtoul(asked, NULL, 10), false);
    }
}
