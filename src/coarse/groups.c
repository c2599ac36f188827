// A link can pass the threshold only if one of its weights does, and a merged link is never
// stronger than both of its parts. So a heap of the strong weights alone bounds every link from
// above, and a link is worked out only when its bound comes to the top.
#include "coarse/groups.h"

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

// A group is named by one of its members, and lists them from the newest. It only grows, so its
// name and a size say which neurons it had.
typedef struct {
    uint32_t size, newest;  // of the group that it names
    uint32_t rank, older;   // the members before it in its own, and the latest of those
} member;

// The weights from one group to another, when they had these sizes.
typedef struct {
    uint32_t to, from, to_size, from_size;
    double sum, count;
    link first;  // of the strong ones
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

// The members of a group whose ranks are from `low` up to `high`.
typedef struct {
    uint32_t name, low, high;
} ranks;

static uint32_t newest_of(const search *s, ranks some) {
    uint32_t i = s->members[some.name].newest;
    while (s->members[i].rank >= some.high) {
        i = s->members[i].older;
    }
    return i;
}

static void note_weight(const search *s, memo *noted, link edge, double weight) {
    if (weight != 0) {
        noted->first = weight > s->threshold && precedes(edge, noted->first) ? edge : noted->first;
        noted->sum += weight;
        noted->count++;
    }
}

static link edge_of(bool by_rows, uint32_t own, uint32_t other) {
    return by_rows ? (link){0, own, other} : (link){0, other, own};
}

// Adds the weights between one neuron and some others, of which `newest` is the first.
static void add_neuron(search *s, memo *noted, bool by_rows, uint32_t i, ranks others,
                       uint32_t newest) {
    const mere_matrix *weights = by_rows ? s->incoming : s->outgoing;
    const size_t start = mere_row_start(weights, i);
    if (!weights->starts) {
        s->work += others.high - others.low;
        for (uint32_t j = newest, k = others.low; k < others.high; k++, j = s->members[j].older) {
            note_weight(s, noted, edge_of(by_rows, i, j), weights->values[start + j]);
        }
        return;
    }
    s->work += weights->starts[i + 1] - start;
    for (size_t k = start; k < weights->starts[i + 1]; k++) {
        const uint32_t j = weights->columns[k];
        if (s->names[j] == others.name && s->members[j].rank >= others.low &&
            s->members[j].rank < others.high) {
            note_weight(s, noted, edge_of(by_rows, i, j), weights->values[k]);
        }
    }
}

// Goes through the weights of the side that has fewer.
static void add_between(search *s, memo *noted, ranks to, ranks from) {
    const bool by_rows = to.high - to.low <= from.high - from.low;
    const ranks own = by_rows ? to : from;
    const ranks others = by_rows ? from : to;
    if (own.low == own.high) {
        return;
    }
    const uint32_t newest = s->incoming->starts ? END : newest_of(s, others);
    for (uint32_t i = newest_of(s, own), k = own.low; k < own.high; k++, i = s->members[i].older) {
        add_neuron(s, noted, by_rows, i, others, newest);
    }
}

// Brings a memo up to date, from the members that either group has gained since. Two large groups
// meet again after each neuron that joins one. Returns whether there were none.
static bool update(search *s, memo *noted, uint32_t to, uint32_t from) {
    if (noted->to != to || noted->from != from) {
        *noted = (memo){to, from, .first = {0, END, END}};
    }
    const memo was = *noted;
    noted->to_size = s->members[to].size;
    noted->from_size = s->members[from].size;
    add_between(s, noted, (ranks){to, was.to_size, noted->to_size},
                (ranks){from, 0, noted->from_size});
    add_between(s, noted, (ranks){to, 0, was.to_size},
                (ranks){from, was.from_size, noted->from_size});
    return was.to_size == noted->to_size && was.from_size == noted->from_size;
}

static void join(const search *s, uint32_t a, uint32_t b) {
    const uint32_t large = s->members[a].size < s->members[b].size ? b : a;
    const uint32_t small = large == a ? b : a;
    for (uint32_t i = s->members[small].newest; i != END; i = s->members[i].older) {
        s->names[i] = large;
        s->members[i].rank += s->members[large].size;
    }
    s->members[small].older = s->members[large].newest;
    s->members[large].newest = s->members[small].newest;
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
    memo *noted = &s->memos[mere_seed_at(to, from) % s->memo_count];
    const bool repeat = update(s, noted, to, from);
    const link known = {noted->sum / noted->count, noted->first.to, noted->first.from};
    const bool passes = known.strength > s->threshold;
    if (passes && !precedes(bound, known)) {
        join(s, to, from);
        pop(&s->bounds);
    } else if (passes && !repeat) {
        sink(&s->bounds, 0, known);
    } else {
        pop(&s->bounds);  // it is too weak, or its exact strength is in the heap already
    }
}

static mere_status run(search *s, const mere_progress *progress) {
    for (uint32_t i = 0; i < s->incoming->rows; i++) {
        s->names[i] = i;
        s->members[i] = (member){1, i, 0, END};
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
