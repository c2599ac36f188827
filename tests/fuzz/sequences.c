// .ts and UCR files.
#include "table/sequences.h"
#include "fuzz.h"

#include <math.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const span bytes = {(const char *)data, (const char *)data + size};
    looks_like_ucr(bytes);
    const sequence_options options = {
        .missing = size % 2 ? "-200" : NULL,
        .labels = size % 3,
        .labelled = size % 5 < 3,
        .fitted = size % 7 < 4,
        .steps = size % 11,
        .classes = size % 3 == 1 ? (const char *const[]){"1", "2.0", "É", NULL} : NULL};
    sequence_set parsed;
    if (sequences_parse(bytes, &options, &parsed)) {
        for (const mere_series *each = parsed.series; each < parsed.series + parsed.count; each++) {
            for (size_t k = 0; k < each->rows * parsed.channels; k++) {
                require(!isinf(each->inputs[k]), "an infinite value");
            }
        }
    }
    sequences_free(&parsed);
    return 0;
}
