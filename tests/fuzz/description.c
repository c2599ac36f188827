// Whatever parses must print as JSON that parses to the same description.
#include "fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    mere_spec *spec = NULL;
    if (mere_spec_parse((const char *)data, size, &spec) != MERE_OK) {
        return 0;
    }
    mere_spec *again = NULL;
    char *first = NULL;
    char *second = NULL;
    require(mere_spec_print(spec, &first) == MERE_OK, "printing");
    require(mere_spec_parse(first, strlen(first), &again) == MERE_OK, "parsing what was printed");
    require(mere_spec_print(again, &second) == MERE_OK && strcmp(first, second) == 0,
            "printing again");
    free(first);
    free(second);
    mere_spec_free(again);
    mere_spec_free(spec);
    return 0;
}
