// Random graphs in which no neuron feeds itself. Time and memory follow the number of edges.
#include "base/memory.h"
#include "weights/edges.h"
#include "weights/graphs.h"

// Joins row i to each other column from `from` up to `to` by chance, leaping over the misses.
static void join_by_chance(mere_edges *edges, size_t i, size_t from, size_t to, double chance,
                           mere_drawing *draw) {
    const double rate = -log1p(-chance);
    for (size_t j = from; chance > 0; j++) {
        const double misses = -log(1 - mere_random_unit(&draw->random)) / rate;
        if (misses >= (double)(to - j)) {
            return;
        }
        j += (size_t)misses;
        if (j != i) {
            mere_edges_add(edges, i, j, 1);
        }
    }
}

static mere_status chance_of_edge(const mere_spec *spec, size_t n, size_t places, double *chance) {
    MERE_TRY(mere_graph_degree(spec, n, places, chance));
    *chance = places ? *chance / (double)places : 0;
    return MERE_OK;
}

static mere_status finish(const mere_spec *spec, mere_edges *edges, size_t n, mere_drawing *draw,
                          mere_matrix **matrix) {
    *matrix = mere_edges_finish(edges, n, n);
    return mere_weigh_graph(spec, draw, *matrix);
}

static mere_status draw_erdos_renyi(const mere_spec *spec, size_t n, size_t cols,
                                    mere_drawing *draw, mere_matrix **matrix) {
    const mere_erdos_renyi_options *given = spec->options;
    double chance = 0;
    MERE_TRY(chance_of_edge(spec, n, cols - 1, &chance));
    mere_edges edges = {0};
    for (size_t i = 0; i < n; i++) {
        join_by_chance(&edges, i, 0, n, chance, draw);
        if (given->ring && n > 1) {
            mere_edges_add(&edges, i, (i + 1) % n, 1);
        }
    }
    return finish(spec, &edges, n, draw, matrix);
}

static const mere_option erdos_renyi_options[] = {
    MERE_GRAPH_OPTIONS,
    {MERE_OPTION(erdos_renyi, ring, MERE_FLAG), .help = "add a ring through all neurons"},
    {0},
};
const mere_weights_ops mere_erdos_renyi_ops = {
    MERE_GRAPH(erdos_renyi, "a random graph: each pair is connected with the same chance"),
    .square = true};

static mere_status draw_clustered(const mere_spec *spec, size_t n, size_t cols, mere_drawing *draw,
                                  mere_matrix **matrix) {
    const mere_clustered_options *given = spec->options;
    if (given->clusters > n) {
        return mere_fail(MERE_EINVAL, "%zu neurons cannot form %zu \"clusters\"", n,
                         given->clusters);
    }
    double inside = 0;
    MERE_TRY(chance_of_edge(spec, n, mere_divide_up(n, given->clusters) - 1, &inside));
    const double between = mere_spec_has(spec, "between") ? given->between : inside / 10;
    MERE_TRY(mere_require_memory(between * (double)n * (double)cols * sizeof(mere_edge),
                                 "the weights between clusters"));
    mere_edges edges = {0};
    for (size_t c = 0; c < given->clusters; c++) {
        const size_t first = c * n / given->clusters;
        const size_t end = (c + 1) * n / given->clusters;
        for (size_t i = first; i < end; i++) {
            join_by_chance(&edges, i, 0, first, between, draw);
            join_by_chance(&edges, i, first, end, inside, draw);
            join_by_chance(&edges, i, end, n, between, draw);
        }
    }
    return finish(spec, &edges, n, draw, matrix);
}

static const mere_option clustered_options[] = {
    MERE_GRAPH_OPTIONS,
    {MERE_OPTION(clustered, clusters, MERE_COUNT), .fallback = 3, .min = 1, .max = MERE_MOST_WIDTH,
     .help = "the number of groups; density and degree apply within each"},
    {MERE_OPTION(clustered, between, MERE_REAL), .optional = true, MERE_SHARE,
     .help = "the density between groups; a tenth of that within them if absent"},
    {0},
};
const mere_weights_ops mere_clustered_ops = {
    MERE_GRAPH(clustered, "groups of neurons, joined more within than between"), .square = true};

// At least one link for each neuron that has another to link to.
static mere_status whole_degree(const mere_spec *spec, size_t n, size_t *links) {
    double degree = 0;
    MERE_TRY(mere_graph_degree(spec, n, n - 1, &degree));
    *links = mere_min(mere_max((size_t)round(degree), 1), n - 1);
    return MERE_OK;
}

// Neuron i's own links are ends[i x links] onwards.
typedef struct {
    size_t n, links;
    bool mutual;   // a link runs both ways, though only one of its neurons holds it
    bool one_way;  // all links are to the neurons that follow
    uint32_t *ends;
    bool *taken;  // by the neuron whose links are being moved
} lattice;

static bool holds_link(const lattice *ring, size_t i, size_t j) {
    for (size_t k = i * ring->links; k < (i + 1) * ring->links; k++) {
        if (ring->ends[k] == j) {
            return true;
        }
    }
    return false;
}

static void mark_links(const lattice *ring, size_t i, bool taken) {
    ring->taken[i] = taken;
    for (size_t k = i * ring->links; k < (i + 1) * ring->links; k++) {
        ring->taken[ring->ends[k]] = taken;
    }
}

static void move_link(const lattice *ring, size_t i, uint32_t *end, mere_drawing *draw) {
    enum { MOST_TRIES = 64 };  // in an almost full graph, the link stays
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        const size_t j = mere_random_below(&draw->random, ring->n);
        if (!ring->taken[j] && !(ring->mutual && holds_link(ring, j, i))) {
            ring->taken[*end] = false;
            ring->taken[j] = true;
            *end = (uint32_t)j;
            return;
        }
    }
}

static void lay_and_rewire(const lattice *ring, double rewiring, mere_drawing *draw,
                           mere_edges *edges) {
    for (size_t i = 0; i < ring->n; i++) {
        for (size_t k = 0; k < ring->links; k++) {
            const size_t ahead = ring->one_way ? k + 1 : k % 2 ? ring->n - 1 - k / 2 : 1 + k / 2;
            ring->ends[i * ring->links + k] = (uint32_t)((i + ahead) % ring->n);
        }
    }
    for (size_t i = 0; i < ring->n; i++) {
        mark_links(ring, i, true);
        for (size_t k = i * ring->links; k < (i + 1) * ring->links; k++) {
            if (mere_random_unit(&draw->random) < rewiring) {
                move_link(ring, i, &ring->ends[k], draw);
            }
            mere_edges_add(edges, i, ring->ends[k], 1);
            if (ring->mutual) {
                mere_edges_add(edges, ring->ends[k], i, 1);
            }
        }
        mark_links(ring, i, false);
    }
}

static mere_status draw_small_world(const mere_spec *spec, size_t n, size_t cols,
                                    mere_drawing *draw, mere_matrix **matrix) {
    const mere_small_world_options *given = spec->options;
    size_t degree = 0;
    MERE_TRY(whole_degree(spec, n, &degree));
    MERE_TRY(given->mutual && given->one_way ? mere_refuse_both(spec, "mutual", "one_way")
                                             : MERE_OK);
    if (given->mutual && given->degree % 2) {
        return mere_fail(MERE_EINVAL, "\"mutual\" needs an even \"degree\", not %zu",
                         given->degree);
    }
    const size_t links = given->mutual ? mere_divide_up(degree, 2) : degree;
    const lattice ring = {n,
                          links,
                          given->mutual,
                          given->mutual || given->one_way,
                          mere_alloc(n * links, sizeof *ring.ends),
                          mere_alloc(cols, sizeof *ring.taken)};
    mere_edges edges = {.failed = !ring.ends || !ring.taken};
    if (!edges.failed) {
        lay_and_rewire(&ring, given->rewiring, draw, &edges);
    }
    free(ring.taken);
    free(ring.ends);
    return finish(spec, &edges, n, draw, matrix);
}

static const mere_option small_world_options[] = {
    MERE_GRAPH_OPTIONS,
    {MERE_OPTION(small_world, rewiring, MERE_REAL), .fallback = 0.1, MERE_SHARE,
     .help = "the chance that a connection moves to a random neuron"},
    {MERE_OPTION(small_world, mutual, MERE_FLAG),
     .help = "every connection runs both ways, with a weight for each"},
    {MERE_OPTION(small_world, one_way, MERE_FLAG),
     .help = "each neuron hears the neighbours that follow it, not those on both sides"},
    {0},
};
const mere_weights_ops mere_small_world_ops = {
    MERE_GRAPH(small_world, "a ring of neighbours with a few shortcuts (Watts and Strogatz 1998)"),
    .square = true};

// The urn holds each neuron once, and once more for each of its links. `chosen_by` is all zeros.
static void grow_network(size_t n, size_t links, uint32_t *urn, uint32_t *chosen_by,
                         mere_drawing *draw, mere_edges *edges) {
    const size_t founders = mere_min(mere_max(links, 2), n - 1);
    for (size_t i = 0, filled = 0; i < n; i++) {
        const size_t earlier = filled;
        const size_t wanted = i < founders ? i : links;
        for (size_t k = 0; k < wanted; k++) {
            size_t j = k;
            while (wanted < i &&
                   chosen_by[j = urn[mere_random_below(&draw->random, earlier)]] == i) {
            }
            chosen_by[j] = (uint32_t)i;
            const bool inwards = mere_random_bits(&draw->random) >> 63;
            mere_edges_add(edges, inwards ? i : j, inwards ? j : i, 1);
            urn[filled++] = (uint32_t)j;
            urn[filled++] = (uint32_t)i;
        }
        urn[filled++] = (uint32_t)i;
    }
}

static mere_status draw_scale_free(const mere_spec *spec, size_t n, size_t cols, mere_drawing *draw,
                                   mere_matrix **matrix) {
    size_t links = 0;
    MERE_TRY(whole_degree(spec, n, &links));
    uint32_t *urn = mere_alloc(n * (2 * links + 1), sizeof *urn);
    uint32_t *chosen_by = mere_alloc(cols, sizeof *chosen_by);
    mere_edges edges = {.failed = !urn || !chosen_by};
    if (!edges.failed) {
        grow_network(n, links, urn, chosen_by, draw, &edges);
    }
    free(chosen_by);
    free(urn);
    return finish(spec, &edges, n, draw, matrix);
}

static const mere_option scale_free_options[] = {MERE_GRAPH_OPTIONS, {0}};
const mere_weights_ops mere_scale_free_ops = {
    MERE_GRAPH(scale_free,
               "hubs: each new neuron links to well-linked ones, in a random direction"),
    .square = true};
