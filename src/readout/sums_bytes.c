// Sums as bytes: a header, a byte for each part that says whether it follows, and those parts, all
// in the machine's byte order.
#include "base/memory.h"
#include "readout/sums.h"
#include "spec/spec.h"

#include <string.h>
#include <xxhash.h>

typedef struct {
    uint64_t checksum;  // of all that follows it
    uint64_t format;
    uint64_t fingerprint, features, outputs, rows;
} header;

// "meresum1", and "meresumR" for factored sums
static const uint64_t formats[] = {0x316d75736572656dU, 0x526d75736572656dU};

static uint64_t checksum(const void *bytes, size_t size) {
    return XXH3_64bits((const char *)bytes + sizeof(uint64_t), size - sizeof(uint64_t));
}

mere_status mere_sums_to_bytes(const mere_sums *sums, void **bytes, size_t *size) {
    const size_t part_bytes = mere_gram_sums_size(sums->features, sums->outputs) * sizeof(double);
    *size = sizeof(header);
    for (size_t part = 0; part <= sums->outputs; part++) {
        *size += 1 + (sums->parts[part].shift ? part_bytes : 0);
    }
    char *out = *bytes = mere_alloc(*size, 1);
    if (!out) {
        return MERE_ENOMEM;
    }
    char *next = out + sizeof(header) + sums->outputs + 1;
    for (size_t part = 0; part <= sums->outputs; part++) {
        if (sums->parts[part].shift) {
            out[sizeof(header) + part] = 1;
            memcpy(next, sums->parts[part].shift, part_bytes);
            next += part_bytes;
        }
    }
    header head = {
        0, formats[sums->factored], sums->fingerprint, sums->features, sums->outputs, sums->rows};
    memcpy(out, &head, sizeof head);
    head.checksum = checksum(out, *size);
    memcpy(out, &head, sizeof head);
    return MERE_OK;
}

static bool read_header(const char *bytes, size_t size, header *head) {
    if (!bytes || size < sizeof *head) {
        return false;
    }
    memcpy(head, bytes, sizeof *head);
    if ((head->format != formats[0] && head->format != formats[1]) ||
        head->checksum != checksum(bytes, size) || head->features > MERE_MOST_WIDTH ||
        head->outputs > MERE_MOST_WIDTH || head->outputs >= size - sizeof *head) {
        return false;
    }
    size_t present = 0;
    for (size_t part = 0; part <= head->outputs; part++) {
        present += bytes[sizeof *head + part] != 0;
    }
    return size - sizeof *head - head->outputs - 1 ==
           mere_times(present * sizeof(double), mere_gram_sums_size(head->features, head->outputs));
}

mere_status mere_sums_from_bytes(const void *bytes, size_t size, mere_sums **sums) {
    *sums = NULL;
    header head;
    if (!read_header(bytes, size, &head)) {
        return mere_fail(MERE_EINVAL, "these bytes are not sums, or were cut short or altered");
    }
    mere_sums *read = NULL;
    MERE_TRY(mere_sums_create(head.fingerprint, head.features, head.outputs,
                              head.format == formats[1], &read));
    read->rows = head.rows;
    const size_t part_bytes = mere_gram_sums_size(head.features, head.outputs) * sizeof(double);
    const char *present = (const char *)bytes + sizeof head;
    const char *next = present + head.outputs + 1;
    for (size_t part = 0; part <= head.outputs; part++) {
        if (!present[part]) {
            continue;
        }
        if (mere_sums_init_part(read, &read->parts[part]) != MERE_OK) {
            mere_sums_free(read);
            return MERE_ENOMEM;
        }
        memcpy(read->parts[part].shift, next, part_bytes);
        next += part_bytes;
    }
    *sums = read;
    return MERE_OK;
}
