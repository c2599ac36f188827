#include "finetune/jacobian.h"

#include "base/threads.h"

#include <omp.h>
#include <string.h>

// the steps that are walked before their sums are taken, while they are still in cache
enum { CHUNK = 16, MOST_LANES = 64 };

// Each lane of a bundle is one output at one scored row, and all are in one piece. They are
// numbered as row x outputs + output.
typedef struct {
    size_t piece, first, count;
} bundle;

typedef struct {
    const mere_jacobian *job;
    const mere_circuit_kernels *kernels;
    size_t lanes;
    mere_adjoint adjoint;
    size_t reach, chunk;  // the longest lag of any reader, and the steps in a chunk
    bundle *bundles;
    size_t bundle_count;
} walker;

// ---- Turning the circuit round

static void list_readers(walker *w, const mere_circuit *circuit, size_t *places) {
    mere_adjoint *adjoint = &w->adjoint;
    for (size_t k = 0; k < circuit->link_count; k++) {
        places[circuit->links[k].from.node]++;
    }
    size_t used = 0;
    for (size_t n = circuit->node_count; n-- > 0;) {
        if (circuit->nodes[n].neural) {
            const size_t count = places[n];
            places[n] = used;
            used += count;
            adjoint->nodes[adjoint->count++] = (mere_read_node){n, used};
        }
    }
    for (size_t n = 0; n < circuit->node_count; n++) {
        for (size_t k = circuit->nodes[n].first; k < circuit->nodes[n].end; k++) {
            const mere_link *link = &circuit->links[k];
            if (circuit->nodes[link->from.node].neural) {
                adjoint->readers[places[link->from.node]++] = (mere_reader){
                    link->from.lag * adjoint->stride + n * w->lanes, (float)link->weight};
                w->reach = mere_max(w->reach, link->from.lag);
            }
        }
    }
}

// A group that is not full adds the rest to a spare column.
static void group_links(walker *w, const mere_circuit *circuit, size_t node) {
    mere_adjoint *adjoint = &w->adjoint;
    size_t filled = MERE_WALK_LINKS;
    for (size_t k = circuit->nodes[node].first; k < circuit->nodes[node].end; k++) {
        const mere_link *link = &circuit->links[k];
        if (link->parameter == MERE_FIXED || w->job->columns[link->parameter] == MERE_FIXED) {
            continue;
        }
        if (filled == MERE_WALK_LINKS) {
            mere_link_group *added = &adjoint->groups[adjoint->group_count++];
            added->node = node;
            for (size_t i = 0; i < MERE_WALK_LINKS; i++) {
                added->columns[i] = w->job->count;
            }
            filled = 0;
        }
        mere_link_group *group = &adjoint->groups[adjoint->group_count - 1];
        group->sources[filled] =
            link->from.node - (ptrdiff_t)((size_t)link->from.lag * 2 * circuit->node_count);
        group->factors[filled] = link->factor;
        group->columns[filled++] = w->job->columns[link->parameter];
    }
}

static mere_status turn_round(walker *w) {
    const mere_circuit *circuit = &w->job->forward->tracer->circuit;
    const size_t nodes = circuit->node_count;
    w->adjoint = (mere_adjoint){
        .node_count = nodes,
        .stride = (nodes | 1) * w->lanes,  // or one node's steps might all share a cache set
        .nodes = mere_alloc(nodes, sizeof(mere_read_node)),
        .readers = mere_alloc(circuit->link_count, sizeof(mere_reader)),
        .groups =
            mere_alloc(circuit->link_count / MERE_WALK_LINKS + nodes, sizeof(mere_link_group))};
    size_t *places = mere_alloc(nodes, sizeof *places);
    const bool made = places && w->adjoint.nodes && w->adjoint.readers && w->adjoint.groups;
    if (made) {
        list_readers(w, circuit, places);
        for (size_t n = 0; n < nodes; n++) {
            group_links(w, circuit, n);
        }
        w->chunk = mere_max(CHUNK, w->reach);
    }
    free(places);
    return made ? MERE_OK : MERE_ENOMEM;
}

static mere_status list_bundles(walker *w) {
    const mere_subset *subset = w->job->forward->subset;
    const size_t outputs = w->job->outputs;
    w->bundles =
        mere_alloc(subset->count * outputs / w->lanes + subset->pieces.count, sizeof *w->bundles);
    for (size_t p = 0; w->bundles && p < subset->pieces.count; p++) {
        const size_t end = subset->pieces.items[p].stop * outputs;
        for (size_t at = subset->pieces.items[p].first * outputs; at < end; at += w->lanes) {
            w->bundles[w->bundle_count++] = (bundle){p, at, mere_min(w->lanes, end - at)};
        }
    }
    return w->bundles ? MERE_OK : MERE_ENOMEM;
}

// ---- Walking

static size_t step_of(const walker *w, const bundle *b, size_t lane) {
    const mere_subset *subset = w->job->forward->subset;
    return subset->rows[(b->first + lane) / w->job->outputs] - subset->pieces.items[b->piece].start;
}

// Starts those of the waiting lanes that are scored at this step, and says whether there are any.
static bool seed(const walker *w, const bundle *b, size_t step, size_t *waiting,
                 float *derivatives) {
    const mere_forward *forward = w->job->forward;
    const size_t before = *waiting;
    while (*waiting > 0 && step_of(w, b, *waiting - 1) == step) {
        if (*waiting == before) {
            memset(derivatives, 0, w->adjoint.stride * sizeof *derivatives);
        }
        const size_t lane = --*waiting;
        const double *weights =
            w->job->readout + (b->first + lane) % w->job->outputs * forward->features;
        for (size_t f = 0; f < forward->features; f++) {
            derivatives[forward->tracer->outputs[f].node * w->lanes + lane] +=
                (float)(weights[f] * forward->factors[f]);
        }
    }
    return *waiting < before;
}

// The window holds a chunk of steps, and after them the later steps that they read.
static void walk(const walker *w, const bundle *b, float *window, float *sums) {
    const mere_adjoint *adjoint = &w->adjoint;
    const size_t tape_stride = 2 * adjoint->node_count;
    const float *tape = w->job->tape + mere_tape_start(w->job->forward, b->piece);
    float *later = window + w->chunk * adjoint->stride;
    const size_t later_bytes = w->reach * adjoint->stride * sizeof *window;
    memset(later, 0, later_bytes);
    memset(sums, 0, (w->job->count + 1) * w->lanes * sizeof *sums);
    size_t waiting = b->count;
    double greatest = 0;
    for (size_t step = step_of(w, b, waiting - 1) + 1; step > 0;) {
        const size_t steps = mere_min(step, w->chunk);
        float *earliest = later;
        for (size_t t = 0; t < steps; t++) {
            step--;
            earliest -= adjoint->stride;
            const bool seeded = seed(w, b, step, &waiting, earliest);
            w->kernels->step_back(adjoint, tape + step * tape_stride, earliest, seeded);
            if (seeded && waiting == 0) {
                greatest = fmax(greatest, w->kernels->energy(adjoint, earliest, 1));
            }
        }
        w->kernels->add_up(adjoint, tape + step * tape_stride, earliest, steps, sums);
        const double left = w->kernels->energy(adjoint, earliest, w->reach);
        greatest = fmax(greatest, left);
        if (waiting == 0 && left <= greatest * w->job->cutoff * w->job->cutoff) {
            return;
        }
        memmove(later, earliest, later_bytes);
    }
}

static void copy_out(const walker *w, const bundle *b, const float *sums, size_t length,
                     float *out) {
    const size_t outputs = w->job->outputs;
    size_t places[MOST_LANES];
    for (size_t lane = 0; lane < b->count; lane++) {
        places[lane] = (b->first + lane) % outputs * length + (b->first + lane) / outputs;
    }
    for (size_t c = 0; c < w->job->count; c++, out += outputs * length, sums += w->lanes) {
        const float unit = (float)w->job->units[c];
        for (size_t lane = 0; lane < b->count; lane++) {
            out[places[lane]] = unit * sums[lane];
        }
    }
}

static mere_status walk_all(const walker *w, size_t length, float *out) {
    const size_t window = (w->chunk + w->reach) * w->adjoint.stride;
    const size_t room = window + (w->job->count + 1) * w->lanes;
    const int workers = mere_workers_for((double)w->bundle_count * (double)room);
    float *rooms = mere_alloc_aligned(room * (size_t)workers, sizeof *rooms);
    if (!rooms) {
        return MERE_ENOMEM;
    }
#pragma omp parallel for num_threads(workers) schedule(dynamic, 2)
    for (size_t b = 0; b < w->bundle_count; b++) {
        float *own = rooms + (size_t)omp_get_thread_num() * room;
        walk(w, &w->bundles[b], own, own + window);
        copy_out(w, &w->bundles[b], own + window, length, out);
    }
    free(rooms);
    return MERE_OK;
}

mere_status mere_jacobian_fill(const mere_jacobian *jacobian, size_t length, float *out) {
    const mere_subset *subset = jacobian->forward->subset;
    for (size_t i = 0; i < jacobian->count * jacobian->outputs; i++) {
        memset(out + i * length + subset->count, 0, (length - subset->count) * sizeof *out);
    }
    const mere_target target = {jacobian->forward->target.isa, MERE_F32};
    walker w = {.job = jacobian,
                .kernels = mere_circuit_for(target),
                .lanes = MERE_WALK_VECTORS * mere_vector_lanes(target)};
    mere_status status = turn_round(&w);
    status = status == MERE_OK ? list_bundles(&w) : status;
    status = status == MERE_OK ? walk_all(&w, length, out) : status;
    free(w.adjoint.nodes);
    free(w.adjoint.readers);
    free(w.adjoint.groups);
    free(w.bundles);
    return status;
}
