#include "model/plan.h"

#include "base/threads.h"

#include <float.h>

static const double large_cost = 1e5;  // multiply-adds in a step

typedef struct {
    size_t total, longest, longest_series;
} extent;

static extent measure(const mere_stream *stream) {
    extent rows = {0};
    for (size_t s = 0; s < stream->count; s++) {
        rows.total += stream->series[s].rows;
        if (stream->series[s].rows > rows.longest) {
            rows.longest = stream->series[s].rows;
            rows.longest_series = s;
        }
    }
    return rows;
}

static size_t share_of(size_t total, size_t takers) {
    return mere_divide_up(total, mere_max(takers, 1));
}

typedef struct {
    size_t workers, lanes;
    size_t piece_rows;  // the most that any but the first owns; MERE_NEVER if series stay whole
    double time;        // in steps of a single stream
} shape;

// What one step of so many lanes costs, in steps of a single stream, as measured on sparse cells.
static double step_time(mere_target target, size_t lanes, bool large) {
    const double one_vector = (1 + 0.04 * (double)mere_vector_bytes(target)) *
                              (target.precision == MERE_F32 ? 1.3 : 1) * (large ? 0.7 : 1);
    return lanes == 1 ? 1 : (lanes == mere_vector_lanes(target) ? 1 : 1.8) * one_vector;
}

static void consider(shape *best, double step, extent rows, size_t workers, size_t lanes,
                     size_t lead) {
    const size_t slots = workers * lanes;
    const double whole = step * (double)mere_max(share_of(rows.total, slots), rows.longest);
    if (whole < best->time) {
        *best = (shape){workers, lanes, MERE_NEVER, whole};
    }
    if (lead >= rows.longest) {
        return;
    }
    // the first piece needs no lead, so it owns that many rows more
    const size_t share = share_of(rows.total - lead, slots);
    const double cut = step * (double)(share + lead);
    if (cut < 0.9 * whole && cut < best->time) {
        *best = (shape){workers, lanes, share, cut};
    }
}

static shape best_shape(const mere_model *model, const mere_stream *stream, extent rows,
                        size_t lead) {
    shape best = {1, 1, MERE_NEVER, (double)rows.total};
    if (stream->in_order || model->in_order) {
        return best;
    }
    // each worker also pays for its own memory, so it needs more work than a bare loop would
    const double cost = mere_model_cost(model);
    const size_t most = (size_t)mere_workers_for(cost * (double)rows.total / 8);
    // a large model's weights leave the cache, so lanes gain more; but threads can share its steps
    const bool large = cost > large_cost;
    best.time /= large ? sqrt((double)most) : 1;
    const size_t vector = mere_vector_lanes(model->target);
    const size_t widths[] = {1, vector, 2 * vector};
    for (size_t w = 0; w < (model->single_stream ? 1 : MERE_LENGTH(widths)); w++) {
        const size_t for_whole = mere_min(most, share_of(stream->count, widths[w]));
        const double step = step_time(model->target, widths[w], large);
        consider(&best, step, rows, for_whole, widths[w], MERE_NEVER);
        consider(&best, step, rows, most, widths[w], lead);
    }
    return best;
}

double mere_seam_tolerance(const mere_model *model) {
    return model->target.precision == MERE_F32 ? 16 * FLT_EPSILON : 64 * DBL_EPSILON;
}

// ---- Measuring how fast the model forgets: a true run beside a ghost that starts later from rest.

enum { PROBE_STEPS = 16 };

typedef struct {
    mere_memory memory;
    mere_state *state;
} runner;

typedef struct {
    const mere_model *model;
    const mere_stream *stream;
    extent rows;
    mere_pass pass;
    runner real, ghost;
} probe;

static bool run_probe(const probe *p, const runner *r, size_t row, size_t steps) {
    const mere_series *series = &p->stream->series[p->rows.longest_series];
    for (size_t done = 0; done < steps; done += r->memory.most_steps) {
        mere_fault fault;
        if (!mere_feed(p->model, &r->memory, 0, series, row + done, r->memory.most_steps, p->pass,
                       &fault)) {
            return false;
        }
        mere_advance(p->model, &r->memory, r->memory.most_steps, p->pass);
    }
    mere_memory_copy(p->model, &r->state->memory, 0, &r->memory, 0);
    return true;
}

static bool run_both(const probe *p, size_t row, size_t steps) {
    // it takes a long stretch to repay a thread, and a large layer can use more than two
    const double cost = mere_model_cost(p->model);
    const int workers = mere_workers_for(cost * (double)steps / 16);
    if (workers == 1 || (workers > 2 && cost > large_cost)) {
        return run_probe(p, &p->real, row, steps) && run_probe(p, &p->ghost, row, steps);
    }
    bool sound = true;
#pragma omp parallel for num_threads(2) reduction(&& : sound)
    for (int k = 0; k < 2; k++) {
        sound = sound && run_probe(p, k ? &p->ghost : &p->real, row, steps);
    }
    return sound;
}

// The lead for a model that seems to forget in so many steps; MERE_NEVER if cutting would not pay.
static size_t lead_for(const probe *p, double steps) {
    // a consumer's work is lost too if a seam fails, so a wider margin pays
    const double wanted = (p->stream->out ? 1 : 1.5) * (1.25 * steps + PROBE_STEPS);
    const size_t lead = (size_t)fmin(wanted, (double)p->rows.longest);
    const double probing = 0.8 * steps;
    const double cut = best_shape(p->model, p->stream, p->rows, lead).time;
    return cut + probing < best_shape(p->model, p->stream, p->rows, MERE_NEVER).time ? lead
                                                                                     : MERE_NEVER;
}

static size_t follow(const probe *p) {
    const double wanted = log(mere_seam_tolerance(p->model));
    const size_t rows = p->rows.longest;
    const size_t patience = mere_max((size_t)4 * PROBE_STEPS, rows / 64);
    if (!run_probe(p, &p->real, 0, PROBE_STEPS)) {
        return MERE_NEVER;
    }
    p->ghost.memory.clock[0] = p->real.memory.clock[0];
    // the rate is taken over the later half or more, when the fast modes have died away
    struct {
        double steps, gap;
    } older = {0, 0}, newer = {0, 0};
    for (size_t steps = 0, stride = PROBE_STEPS; steps + stride <= rows / 4;) {
        if (!run_both(p, PROBE_STEPS + steps, stride)) {
            break;
        }
        steps += stride;
        const double gap = log(mere_state_distance(p->model, p->real.state, p->ghost.state));
        if ((double)steps >= 2 * newer.steps) {
            older = newer;
            newer.steps = (double)steps;
            newer.gap = gap;
        }
        const double rate = (older.gap - gap) / ((double)steps - older.steps);
        const double needed = (double)steps + (gap > wanted ? (gap - wanted) / rate : 0);
        const size_t lead = gap <= wanted || rate > 0 ? lead_for(p, needed) : MERE_NEVER;
        if (gap < 0.4 * wanted || (lead == MERE_NEVER && steps >= patience)) {
            return lead;
        }
        // while it looks promising, straight on to where that should hold, or twice as far at most
        const double ahead = lead == MERE_NEVER ? 0 : (gap - 0.4 * wanted) / rate;
        const size_t most = mere_min(steps, rows / 4 - steps) / PROBE_STEPS;
        stride = PROBE_STEPS * (size_t)fmax(fmin(ceil(ahead / PROBE_STEPS), (double)most), 1);
    }
    return MERE_NEVER;
}

static mere_status start_runner(const probe *p, const mere_state *from, runner *r) {
    const bool single_steps = p->model->feedback && !p->pass.taught;
    MERE_TRY(mere_memory_init(&r->memory, p->model, 1, single_steps ? 1 : 4));
    MERE_TRY(mere_state_new(p->model, &r->state));
    mere_memory_copy(p->model, &r->memory, 0, &(from ? from : r->state)->memory, 0);
    return MERE_OK;
}

static void release_runner(runner *r) {
    mere_memory_release(&r->memory);
    mere_state_free(r->state);
}

mere_status mere_measure_lead(const mere_model *model, const mere_stream *stream,
                              const mere_state *start, mere_pass pass, size_t *lead) {
    *lead = MERE_NEVER;
    probe p = {.model = model, .stream = stream, .rows = measure(stream), .pass = pass};
    const double typical = 150;
    if (lead_for(&p, typical) == MERE_NEVER) {
        return MERE_OK;
    }
    mere_status status = start_runner(&p, start, &p.real);
    status = status == MERE_OK ? start_runner(&p, NULL, &p.ghost) : status;
    if (status == MERE_OK) {
        *lead = follow(&p);
    }
    release_runner(&p.real);
    release_runner(&p.ghost);
    return status;
}

// ---- Cutting

// The rows before `row` that count towards the shares: all but the first piece's spare lead.
static size_t shared_rows(size_t row, size_t lead) {
    return row - mere_min(row, lead);
}

// Each lane of each worker gets an equal share of the rows, taken in order; a series that crosses
// from one share into the next is cut there. Lanes take pieces as they fall free.
static void cut(mere_plan *plan, const mere_stream *stream, size_t share, size_t lead) {
    size_t passed = 0;
    size_t out_row = 0;
    for (size_t s = 0; s < stream->count; s++) {
        const size_t rows = stream->series[s].rows;
        for (size_t own = 0; own < rows;) {
            size_t end = rows;
            if (share != MERE_NEVER) {
                // a piece must be able to start early within its series
                const size_t shares = shared_rows(passed + own, lead) / share + 1;
                const size_t border = lead + shares * share - passed;
                end = mere_min(border > lead ? border : lead + 1, rows);
            }
            const size_t start = own > 0 ? own - lead : 0;
            plan->pieces[plan->piece_count++] =
                (mere_piece){s, start, own, end, out_row, plan->seam_count};
            plan->seam_count += own > 0;
            plan->steps += end - start;
            own = end;
        }
        passed += rows;
        out_row += rows - mere_first_delivered(stream, s);
    }
}

static void deal(mere_plan *plan, size_t total, size_t lead) {
    const size_t slots = plan->workers * plan->lanes;
    const size_t share = mere_max(share_of(total - lead, slots) * plan->lanes, 1);
    size_t passed = 0;
    for (size_t p = 0; p < plan->piece_count; p++) {
        const size_t owned = plan->pieces[p].end - plan->pieces[p].own;
        for (size_t w = shared_rows(passed + owned / 2, lead) / share; w < plan->workers; w++) {
            plan->queues[w + 1] = p + 1;
        }
        passed += owned;
    }
}

mere_status mere_plan_init(mere_plan *plan, const mere_model *model, const mere_stream *stream,
                           size_t lead) {
    const extent rows = measure(stream);
    const shape best = best_shape(model, stream, rows, lead);
    *plan = (mere_plan){.workers = best.workers, .lanes = best.lanes};
    plan->pieces = mere_alloc(stream->count + best.workers * best.lanes, sizeof *plan->pieces);
    plan->queues = mere_alloc(best.workers + 1, sizeof *plan->queues);
    if (!plan->pieces || !plan->queues) {
        return MERE_ENOMEM;
    }
    cut(plan, stream, best.piece_rows, lead);
    deal(plan, rows.total, best.piece_rows == MERE_NEVER ? 0 : lead);
    return MERE_OK;
}

void mere_plan_release(mere_plan *plan) {
    free(plan->pieces);
    free(plan->queues);
}
