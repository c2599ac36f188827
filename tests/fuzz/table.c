// Delimited text and .npy files, which table_parse tells apart.
#include "table/table.h"
#include "fuzz.h"

#include <math.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const table_options options = {.missing = size % 2 ? "-200" : NULL,
                                   .decimal = size % 3 ? 0 : ','};
    table parsed;
    if (table_parse((span){(const char *)data, (const char *)data + size}, &options, &parsed)) {
        for (const column *each = parsed.columns; each < parsed.columns + parsed.width; each++) {
            for (size_t row = 0;
                 each->kind == COLUMN_NUMBERS && !each->problem && row < parsed.rows; row++) {
                require(!isinf(each->values[row]), "an infinite value in a sound column");
            }
        }
    }
    table_free(&parsed);
    return 0;
}
