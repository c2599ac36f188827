// The ranges of --ranges: NAME=LOW:HIGH[:log|:linear] or NAME=A/B/C, with commas between them.
#ifndef CLI_SHARED_RANGES_H
#define CLI_SHARED_RANGES_H

#include "mere.h"

typedef struct {
    mere_range ranges[MERE_MOST_RANGES];
    size_t count;
} range_list;

// A text of NULL gives none. Free the list even if this fails.
bool parse_ranges(const char *text, range_list *list);
void free_ranges(range_list *list);

#endif
