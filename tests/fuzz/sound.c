// Recordings.
#include "table/sound.h"
#include "fuzz.h"

#include <math.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    recording decoded;
    if (decode_sound((span){(const char *)data, (const char *)data + size}, 8000, &decoded)) {
        for (size_t n = 0; n < decoded.count; n++) {
            require(isfinite(decoded.samples[n]), "a sample that is not finite");
        }
    }
    free(decoded.samples);
    return 0;
}
