// Which neurons go together, and what becomes of a matrix when they do.
#ifndef MERE_COARSE_GROUPS_H
#define MERE_COARSE_GROUPS_H

#include "linalg/matrix.h"

// Item i of `before` goes to group of[i] of `after`. Groups are in the order of their first items.
// Where nothing is merged, `of` is NULL.
typedef struct {
    size_t *of;
    size_t before, after;
} mere_grouping;

static inline mere_grouping mere_ungrouped(size_t count) {
    return (mere_grouping){NULL, count, count};
}

static inline size_t mere_group_of(const mere_grouping *grouping, size_t item) {
    return grouping->of ? grouping->of[item] : item;
}

// Element floor((1 - top) n) of the n positive weights, sorted upward, or the last; 0 if n is 0.
double mere_top_threshold(const mere_matrix *weights, double top);

// Merges the strongest link while it exceeds the threshold, which is not negative. Of equal links,
// the first is the one with the first weight above the threshold, row by row. The caller frees
// grouping->of.
mere_status mere_find_groups(const mere_matrix *weights, double threshold,
                             const mere_progress *progress, mere_grouping *grouping);

// Averages each group's rows and adds up each group's columns. It keeps the form, and returns NULL
// when memory is short.
mere_matrix *mere_merge_matrix(const mere_matrix *matrix, const mere_grouping *rows,
                               const mere_grouping *columns);

#endif
