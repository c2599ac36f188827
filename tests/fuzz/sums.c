// Sums whose checksum is put right, so that changes reach the reader. Whatever is read must survive
// another trip as bytes, and either be refused by the solver or give finite weights.
#include "base/memory.h"
#include "fuzz.h"
#include "summed.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

static void try_sums(mere_sums *sums, size_t size) {
    void *bytes = NULL;
    size_t written = 0;
    mere_sums *again = NULL;
    require(mere_sums_to_bytes(sums, &bytes, &written) == MERE_OK && written == size &&
                mere_sums_from_bytes(bytes, size, &again) == MERE_OK,
            "reading what was written");
    require(mere_sums_merge(sums, again) == MERE_OK, "merging with a copy");
    mere_model *model = NULL;
    require(mere_model_new(summed_network(), &model) == MERE_OK, "building");
    if (mere_sums_solve(sums, model) == MERE_OK) {
        mere_array weights;
        require(mere_model_weights(model, 1, "weights", &weights) == MERE_OK, "the weights");
        for (size_t k = 0; k < weights.rows * weights.cols; k++) {
            require(isfinite(weights.values[k]), "a weight is not finite");
        }
    }
    mere_model_free(model);
    mere_sums_free(again);
    free(bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint64_t checksum = 0;
    char *bytes = mere_clone(data, size, 1);
    if (size >= sizeof checksum) {
        checksum = XXH3_64bits(data + sizeof checksum, size - sizeof checksum);
        memcpy(bytes, &checksum, sizeof checksum);
    }
    mere_sums *sums = NULL;
    if (mere_sums_from_bytes(bytes, size, &sums) == MERE_OK) {
        try_sums(sums, size);
    }
    mere_sums_free(sums);
    free(bytes);
    return 0;
}
