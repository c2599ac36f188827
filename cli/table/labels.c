#include "table/labels.h"

#include "support/memory.h"

#include <xxhash.h>

span label_text(const label_set *set, size_t code) {
    return (span){set->texts + set->starts[code], set->texts + set->starts[code + 1]};
}

static bool is_label(const label_set *set, size_t code, span text) {
    const span label = label_text(set, code);
    return span_length(label) == span_length(text) &&
           memcmp(label.start, text.start, span_length(text)) == 0;
}

static uint32_t *slot_for(const label_set *set, span text) {
    size_t at = XXH3_64bits(text.start, span_length(text)) & (set->size - 1);
    while (set->slots[at] && !is_label(set, set->slots[at] - 1, text)) {
        at = (at + 1) & (set->size - 1);
    }
    return &set->slots[at];
}

uint32_t label_code(label_set *set, span text) {
    if (set->count > 0 && is_label(set, set->latest, text)) {
        return set->latest;
    }
    if (2 * set->count >= set->size) {
        free(set->slots);
        set->size = larger(2 * set->size, 16);
        set->slots = allocate(set->size, sizeof *set->slots);
        for (size_t code = 0; code < set->count; code++) {
            *slot_for(set, label_text(set, code)) = (uint32_t)code + 1;
        }
    }
    uint32_t *slot = slot_for(set, text);
    if (!*slot) {
        const size_t start = set->count > 0 ? set->starts[set->count] : 0;
        set->starts = reserve(set->starts, &set->starts_room, set->count + 2, sizeof *set->starts);
        set->texts = reserve(set->texts, &set->texts_room, start + span_length(text), 1);
        memcpy(set->texts + start, text.start, span_length(text));
        set->starts[set->count] = start;
        set->starts[++set->count] = start + span_length(text);
        *slot = (uint32_t)set->count;
    }
    return set->latest = *slot - 1;
}

void label_set_free(label_set *set) {
    free(set->texts);
    free(set->starts);
    free(set->slots);
    *set = (label_set){0};
}
