#include "linalg/graph.h"

#include "base/memory.h"

// Turns counts into running totals, so that placing items from last to first leaves the starts.
static void accumulate(size_t *counts, size_t length) {
    for (size_t i = 1; i < length; i++) {
        counts[i] += counts[i - 1];
    }
}

mere_matrix *mere_matrix_transpose(const mere_matrix *matrix) {
    const size_t entries = mere_matrix_entries(matrix);
    mere_matrix *turned = matrix->starts ? mere_matrix_sparse(matrix->cols, matrix->rows, entries)
                                         : mere_matrix_dense(matrix->cols, matrix->rows);
    if (!turned) {
        return NULL;
    }
    if (matrix->starts) {
        for (size_t k = 0; k < entries; k++) {
            turned->starts[matrix->columns[k]]++;
        }
        accumulate(turned->starts, turned->rows + 1);
    }
    for (size_t i = matrix->rows; i-- > 0;) {
        for (size_t k = mere_row_start(matrix, i); k < mere_row_start(matrix, i + 1); k++) {
            const size_t j = mere_column_of(matrix, i, k);
            const size_t place = matrix->starts ? --turned->starts[j] : j * matrix->rows + i;
            turned->values[place] = matrix->values[k];
            if (matrix->starts) {
                turned->columns[place] = (uint32_t)i;
            }
        }
    }
    return turned;
}

typedef struct {
    size_t found, low;  // when the search reached it, and the earliest open node that it reaches
    size_t entry;       // the next of its edges to follow
    size_t parent;
    size_t below;      // the open node found before it
    size_t component;  // from 1; 0 while the node is open
    size_t place;      // within its component
} node;

typedef struct {
    const mere_matrix *matrix;
    node *nodes;
    size_t found, top, components;
} search;

static size_t enter(search *s, size_t at, size_t parent) {
    s->found++;
    s->nodes[at] = (node){.found = s->found,
                          .low = s->found,
                          .entry = mere_row_start(s->matrix, at),
                          .parent = parent,
                          .below = s->top};
    s->top = at;
    return at;
}

static size_t leave(search *s, size_t at) {
    node *here = &s->nodes[at];
    if (here->low < here->found) {
        s->nodes[here->parent].low = mere_min(s->nodes[here->parent].low, here->low);
        return here->parent;
    }
    s->components++;
    while (!here->component) {
        s->nodes[s->top].component = s->components;
        s->top = s->nodes[s->top].below;
    }
    return here->parent;
}

// Tarjan's search (1972), without recursion, since a path may be as long as the matrix.
static void label_from(search *s, size_t root) {
    for (size_t at = enter(s, root, root); !s->nodes[root].component;) {
        node *here = &s->nodes[at];
        if (here->entry == mere_row_start(s->matrix, at + 1)) {
            at = leave(s, at);
            continue;
        }
        const size_t k = here->entry++;
        const size_t next = mere_column_of(s->matrix, at, k);
        if (s->matrix->values[k] == 0 || s->nodes[next].component) {
            continue;
        }
        if (s->nodes[next].found) {
            here->low = mere_min(here->low, s->nodes[next].found);
        } else {
            at = enter(s, next, at);
        }
    }
}

static mere_matrix *block_of(const search *s, const size_t *members, size_t size) {
    const mere_matrix *matrix = s->matrix;
    size_t room = 0;
    for (size_t m = 0; m < size; m++) {
        s->nodes[members[m]].place = m;
        room += mere_row_start(matrix, members[m] + 1) - mere_row_start(matrix, members[m]);
    }
    mere_matrix *block = mere_matrix_sparse(size, size, room);
    for (size_t m = 0, used = 0; block && m < size; m++) {
        const size_t i = members[m];
        for (size_t k = mere_row_start(matrix, i); k < mere_row_start(matrix, i + 1); k++) {
            const node *source = &s->nodes[mere_column_of(matrix, i, k)];
            if (matrix->values[k] != 0 && source->component == s->nodes[i].component) {
                block->columns[used] = (uint32_t)source->place;
                block->values[used++] = matrix->values[k];
            }
        }
        block->starts[m + 1] = used;
    }
    return block;
}

mere_status mere_each_component(const mere_matrix *matrix, mere_block_visitor visit,
                                void *context) {
    const size_t n = matrix->rows;
    search s = {.matrix = matrix, .nodes = mere_alloc(n, sizeof *s.nodes)};
    size_t *members = mere_alloc(n, sizeof *members);
    size_t *starts = mere_alloc(n + 1, sizeof *starts);
    mere_status status = s.nodes && members && starts ? MERE_OK : MERE_ENOMEM;
    if (status == MERE_OK) {
        for (size_t i = 0; i < n; i++) {
            if (!s.nodes[i].found) {
                label_from(&s, i);
            }
            starts[s.nodes[i].component - 1]++;
        }
        accumulate(starts, s.components + 1);
        for (size_t i = n; i-- > 0;) {
            members[--starts[s.nodes[i].component - 1]] = i;
        }
    }
    for (size_t c = 0; status == MERE_OK && c < s.components; c++) {
        mere_matrix *block = block_of(&s, members + starts[c], starts[c + 1] - starts[c]);
        status = block ? visit(block, context) : MERE_ENOMEM;
        mere_matrix_free(block);
    }
    free(starts);
    free(members);
    free(s.nodes);
    return status;
}

mere_status mere_graph_depth(const mere_matrix *matrix, size_t *depth) {
    size_t *queue = mere_alloc(2 * matrix->rows, sizeof *queue);
    if (!queue) {
        return MERE_ENOMEM;
    }
    size_t *level = queue + matrix->rows;  // from 1; 0 for a node not yet reached
    size_t queued = 1;
    level[0] = 1;
    for (size_t head = 0; head < queued && queued < matrix->rows; head++) {
        const size_t i = queue[head];
        for (size_t k = mere_row_start(matrix, i); k < mere_row_start(matrix, i + 1); k++) {
            const size_t j = mere_column_of(matrix, i, k);
            if (matrix->values[k] != 0 && !level[j]) {
                level[j] = level[i] + 1;
                queue[queued++] = j;
            }
        }
    }
    *depth = level[queue[queued - 1]] - 1;
    free(queue);
    return MERE_OK;
}
