// The distinct texts of a column, numbered in order of appearance.
#ifndef CLI_TABLE_LABELS_H
#define CLI_TABLE_LABELS_H

#include "support/text.h"

#include <stdint.h>

// Starts as {0}.
typedef struct {
    char *texts;     // end to end
    size_t *starts;  // count + 1
    size_t count, texts_room, starts_room;
    uint32_t *slots;  // a hash table of numbers from 1
    size_t size;
    uint32_t latest;
} label_set;

uint32_t label_code(label_set *set, span text);
span label_text(const label_set *set, size_t code);
void label_set_free(label_set *set);

#endif
