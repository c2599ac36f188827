// The model whose sums are fuzzed.
#ifndef TESTS_FUZZ_SUMMED_H
#define TESTS_FUZZ_SUMMED_H

#include "mere.h"

static inline mere_spec *summed_network(void) {
    return mere_network(mere_list(mere_identity(), mere_ridge()), .inputs = 2, .outputs = 2);
}

#endif
