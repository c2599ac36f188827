// A link can pass the threshold only if one of its weights does, and a merged link is never
// stronger than both of its parts. So a heap of the strong weights alone bounds every link from
// above, and a link is worked out only when its bound comes to the top.
#include "shrink/coarse_groups.h"

#include "base/memory.h"
#include "base/random.h"
#include "linalg/graph.h"

#include <math.h>
#include <string.h>

enum { WORK_PER_REPORT = 1 << 22 };
#define END UINT32_MAX

// Positive doubles are ordered as their bits are, so the answer is found a byte at a time.
double mere_top_threshold(const mere_matrix *weights, double top) {
    const size_t entries = mere_matrix_entries(weights);
    size_t positive = 0;
    for (size_t k = 0; k < entries; k++) {
        positive += weights->values[k] > 0;
    }
    if (positive == 0) {
        return 0;
    }
    // 7% of 100 must be 7, though the product rounds to a little more
    size_t rank = positive - mere_max((size_t)ceil(top * (double)positive * (1 - 1e-14)), 1);
    uint64_t found = 0;
    for (int shift = 56; shift >= 0; shift -= 8) {
        size_t counts[256] = {0};
        for (size_t k = 0; k < entries; k++) {
            uint64_t bits = 0;
            memcpy(&bits, &weights->values[k], sizeof bits);
            if (weights->values[k] > 0 && bits >> shift >> 8 == found) {
                counts[bits >> shift & 255]++;
            }
        }
        size_t byte = 0;
        while (rank >= counts[byte]) {
            rank -= counts[byte++];
        }
        found = found << 8 | byte;
    }
    double threshold = 0;
    memcpy(&threshold, &found, sizeof threshold);
    return threshold;
}

// ---- The heap

// The link between the groups of two neurons, which a strong weight joins.
typedef struct {
    double strength;
    uint32_t to, from;
} link;

typedef struct {
    link *items;
    size_t count;
} heap;

static bool precedes(link a, link b) {
    if (a.strength != b.strength) {
        return a.strength > b.strength;
    }
    return a.to != b.to ? a.to < b.to : a.from < b.from;
}

static void sink(const heap *h, size_t place, link item) {
    for (size_t child = 2 * place + 1; child < h->count; place = child, child = 2 * place + 1) {
        child += child + 1 < h->count && precedes(h->items[child + 1], h->items[child]);
        if (!precedes(h->items[child], item)) {
            break;
        }
        h->items[place] = h->items[child];
    }
    h->items[place] = item;
}

static void pop(heap *h) {
    h->count--;
    sink(h, 0, h->items[h->count]);
}

static mere_status gather_strong(const mere_matrix *weights, double threshold, heap *h) {
    size_t room = 0;
    for (size_t k = 0; k < mere_matrix_entries(weights); k++) {
        room += weights->values[k] > threshold;
    }
    if (!(h->items = mere_alloc(room, sizeof *h->items))) {
        return MERE_ENOMEM;
    }
    for (size_t i = 0; i < weights->rows; i++) {
        for (size_t k = mere_row_start(weights, i); k < mere_row_start(weights, i + 1); k++) {
            if (weights->values[k] > threshold) {
                h->items[h->count++] = (link){weights->values[k], (uint32_t)i,
                                              (uint32_t)mere_column_of(weights, i, k)};
            }
        }
    }
    for (size_t place = h->count / 2; place-- > 0;) {
        sink(h, place, h->items[place]);
    }
    return MERE_OK;
}

// ---- The search

// A group is named by one of its members, which heads the list of them.
typedef struct {
    uint32_t size, next;
} member;

// A group only grows, so its name and size say which neurons it has.
typedef struct {
    uint32_t key[4];
    link known;
} memo;

typedef struct {
    const mere_matrix *incoming;
    mere_matrix *outgoing;
    double threshold;
    uint32_t *names;  // of each neuron's group
    member *members;
    memo *memos;
    size_t memo_count;
    heap bounds;
    size_t work;
} search;

// Goes through the weights of the smaller group.
static link measure(search *s, uint32_t to, uint32_t from) {
    const bool by_rows = s->members[to].size <= s->members[from].size;
    const mere_matrix *weights = by_rows ? s->incoming : s->outgoing;
    const uint32_t other = by_rows ? from : to;
    link first = {0, END, END};
    double sum = 0;
    double count = 0;
    for (uint32_t i = by_rows ? to : from; i != END; i = s->members[i].next) {
        const size_t end = mere_row_start(weights, i + 1);
        s->work += end - mere_row_start(weights, i);
        for (size_t k = mere_row_start(weights, i); k < end; k++) {
            const uint32_t j = (uint32_t)mere_column_of(weights, i, k);
            if (s->names[j] == other && weights->values[k] != 0) {
                const link edge = {0, by_rows ? i : j, by_rows ? j : i};
                first = weights->values[k] > s->threshold && precedes(edge, first) ? edge : first;
                sum += weights->values[k];
                count++;
            }
        }
    }
    first.strength = sum / count;
    return first;
}

static void join(const search *s, uint32_t a, uint32_t b) {
    const uint32_t large = s->members[a].size < s->members[b].size ? b : a;
    const uint32_t small = large == a ? b : a;
    uint32_t last = small;
    for (uint32_t i = small; i != END; i = s->members[i].next) {
        s->names[last = i] = large;
    }
    s->members[last].next = s->members[large].next;
    s->members[large].next = small;
    s->members[large].size += s->members[small].size;
}

static void settle_top(search *s) {
    const link bound = s->bounds.items[0];
    const uint32_t to = s->names[bound.to];
    const uint32_t from = s->names[bound.from];
    if (to == from) {
        pop(&s->bounds);
        return;
    }
    memo now = {.key = {to, from, s->members[to].size, s->members[from].size}};
    memo *noted = &s->memos[mere_seed_at(to, from) % s->memo_count];
    const bool repeat = memcmp(noted->key, now.key, sizeof now.key) == 0;
    if (!repeat) {
        now.known = measure(s, to, from);
        *noted = now;
    }
    const bool passes = noted->known.strength > s->threshold;
    if (passes && !precedes(bound, noted->known)) {
        join(s, to, from);
        pop(&s->bounds);
    } else if (passes && !repeat) {
        sink(&s->bounds, 0, noted->known);
    } else {
        pop(&s->bounds);  // it is too weak, or its exact strength is in the heap already
    }
}

static mere_status run(search *s, const mere_progress *progress) {
    for (uint32_t i = 0; i < s->incoming->rows; i++) {
        s->names[i] = i;
        s->members[i] = (member){1, END};
    }
    MERE_TRY(gather_strong(s->incoming, s->threshold, &s->bounds));
    const double total = (double)s->bounds.count;
    for (s->work = WORK_PER_REPORT; s->bounds.count > 0; s->work += 16) {
        if (s->work >= WORK_PER_REPORT) {
            s->work = 0;
            MERE_TRY(mere_report(progress, "merging", 1 - (double)s->bounds.count / total));
        }
        settle_top(s);
    }
    return MERE_OK;
}

static mere_status number_groups(const search *s, mere_grouping *grouping) {
    size_t *of = mere_alloc(grouping->before, sizeof *of);
    if (!of) {
        return MERE_ENOMEM;
    }
    memset(of, 0xff, grouping->before * sizeof *of);
    grouping->after = 0;
    for (size_t i = 0; i < grouping->before; i++) {
        size_t *number = &of[s->names[i]];
        *number = *number == SIZE_MAX ? grouping->after++ : *number;
        of[i] = *number;
    }
    grouping->of = grouping->after < grouping->before ? of : NULL;
    free(grouping->of ? NULL : of);
    return MERE_OK;
}

mere_status mere_find_groups(const mere_matrix *weights, double threshold,
                             const mere_progress *progress, mere_grouping *grouping) {
    const size_t neurons = weights->rows;
    *grouping = mere_ungrouped(neurons);
    search s = {.incoming = weights,
                .outgoing = mere_matrix_transpose(weights),
                .threshold = threshold,
                .names = mere_alloc(neurons, sizeof *s.names),
                .members = mere_alloc(neurons, sizeof *s.members),
                .memos = mere_alloc(8 * neurons, sizeof *s.memos),
                .memo_count = 8 * neurons};
    mere_status status =
        s.outgoing && s.names && s.members && s.memos ? run(&s, progress) : MERE_ENOMEM;
    status = status == MERE_OK ? number_groups(&s, grouping) : status;
    mere_matrix_free(s.outgoing);
    free(s.names);
    free(s.members);
    free(s.memos);
    free(s.bounds.items);
    return status;
}

// ---- Merging a matrix

// `first` and `next` list each group's rows, plus one so that 0 ends the list. `places` holds, for
// each column of a sparse result, one more than its latest entry.
static void add_rows(const mere_matrix *matrix, const mere_grouping *columns, const size_t *first,
                     const size_t *next, size_t *places, mere_matrix *merged) {
    for (size_t g = 0, used = 0; g < merged->rows; g++) {
        const size_t start = used;
        double size = 0;
        for (size_t i = first[g]; i > 0; i = next[i - 1], size++) {
            for (size_t k = mere_row_start(matrix, i - 1); k < mere_row_start(matrix, i); k++) {
                const size_t column = mere_group_of(columns, mere_column_of(matrix, i - 1, k));
                if (merged->starts && places[column] <= start) {
                    merged->columns[used] = (uint32_t)column;
                    places[column] = ++used;
                }
                merged->values[merged->starts ? places[column] - 1 : start + column] +=
                    matrix->values[k];
            }
        }
        if (merged->starts) {
            merged->starts[g + 1] = used;
        } else {
            used += merged->cols;
        }
        for (size_t k = start; k < used; k++) {
            merged->values[k] /= size;
        }
    }
}

mere_matrix *mere_merge_matrix(const mere_matrix *matrix, const mere_grouping *rows,
                               const mere_grouping *columns) {
    const size_t room = mere_min(mere_matrix_entries(matrix), rows->after * columns->after);
    size_t *first = mere_alloc(rows->after + rows->before + columns->after, sizeof *first);
    if (!first) {
        return NULL;
    }
    mere_matrix *merged = matrix->starts ? mere_matrix_sparse(rows->after, columns->after, room)
                                         : mere_matrix_dense(rows->after, columns->after);
    size_t *next = first + rows->after;
    for (size_t i = rows->before; i-- > 0;) {
        next[i] = first[mere_group_of(rows, i)];
        first[mere_group_of(rows, i)] = i + 1;
    }
    if (merged) {
        add_rows(matrix, columns, first, next, next + rows->before, merged);
    }
    free(first);
    return merged;
}
