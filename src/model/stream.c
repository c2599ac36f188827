// Carries out a plan: each worker keeps its lanes busy with the pieces in its queue.
#include "model/stream.h"

#include "model/plan.h"

enum { MOST_LANES = 32 };

typedef struct {
    const mere_piece *piece;  // NULL while idle
    size_t row;
    size_t stop;  // the first of the stream's that it has not passed
} lane;

typedef struct {
    _Alignas(MERE_CACHE_LINE) mere_memory memory;
    mere_state *primer;  // a single stream, for a model that has priming steps
    lane lanes[MOST_LANES];
    size_t next, last;  // its queue
    size_t steps_done;
    bool finished;
    double *values;  // with a consumer: this round's rows
    mere_row *rows;
    size_t row_count;
    mere_fault fault;
    size_t fault_series;
} worker;

typedef struct {
    const mere_model *model;
    const mere_stream *stream;
    const mere_state *start, *rest;
    mere_pass pass;
    size_t width;
    mere_plan plan;
    size_t round_steps;
    worker *workers;
    mere_row *rows;
    mere_state **seams;  // for each seam, the state that ends there and the one that goes on
    mere_state *final;
} job;

static void keep(const job *j, mere_state *state, const worker *w, size_t index) {
    mere_memory_copy(j->model, &state->memory, 0, &w->memory, index);
}

static size_t first_stop(const mere_stream *stream, const mere_piece *piece) {
    size_t k = 0;
    for (const mere_stop *stops = stream->stops; k < stream->stop_count; k++) {
        if (stops[k].series > piece->series ||
            (stops[k].series == piece->series && stops[k].row >= piece->own)) {
            break;
        }
    }
    return k;
}

// The row before which a lane must pause for a stop.
static size_t next_pause(const mere_stream *stream, const lane *l) {
    return l->stop < stream->stop_count && stream->stops[l->stop].series == l->piece->series
               ? stream->stops[l->stop].row + 1
               : MERE_NEVER;
}

static void start_piece(const job *j, worker *w, size_t index, const mere_piece *piece) {
    const mere_memory *from = &(piece->own > 0 ? j->rest : j->start)->memory;
    const uint64_t begun = j->start->memory.clock[0];
    if (w->primer && begun == 0 && piece->own == 0) {
        mere_memory_copy(j->model, &w->primer->memory, 0, from, 0);
        from = &w->primer->memory;
        mere_fault fault;  // the piece's first block meets it again
        if (mere_feed(j->model, from, 0, &j->stream->series[piece->series], 0, 1, j->pass,
                      &fault)) {
            mere_prime(j->model, from, j->pass);
        }
    }
    mere_memory_copy(j->model, &w->memory, index, from, 0);
    w->memory.clock[index] = (begun > 0 ? begun : j->model->priming) + piece->start;
}

// Does what is due before a lane's next step: records a seam, or ends a piece and starts another.
static void tend(const job *j, worker *w, size_t index) {
    lane *l = &w->lanes[index];
    const mere_piece *piece = l->piece;
    if (piece && l->row == next_pause(j->stream, l)) {
        keep(j, j->stream->stops[l->stop++].state, w, index);
    }
    if (piece && l->row == piece->end) {
        if (piece == j->plan.pieces + j->plan.piece_count - 1) {
            keep(j, j->final, w, index);
        } else if (piece[1].own > 0) {
            keep(j, j->seams[2 * piece[1].seam], w, index);
        }
        piece = l->piece = NULL;
    }
    if (!piece && w->next < w->last) {
        piece = l->piece = &j->plan.pieces[w->next++];
        l->row = piece->start;
        l->stop = first_stop(j->stream, piece);
        start_piece(j, w, index, piece);
    }
    if (piece && piece->own > 0 && l->row == piece->own) {
        keep(j, j->seams[2 * piece->seam + 1], w, index);
    }
}

static bool deliver(const job *j, worker *w, size_t index, size_t steps) {
    const lane *l = &w->lanes[index];
    const size_t series_first = mere_first_delivered(j->stream, l->piece->series);
    const size_t first = mere_max(l->row, mere_max(l->piece->own, series_first));
    if (first >= l->row + steps) {
        return mere_advanced(&w->memory, index, l->row, &w->fault);
    }
    double *out = j->stream->out
                      ? j->stream->out + (l->piece->out_row + first - series_first) * j->width
                      : w->values + w->row_count * j->width;
    for (size_t row = first; !j->stream->out && row < l->row + steps; row++) {
        w->rows[w->row_count++] = (mere_row){out + (row - first) * j->width, l->piece->series, row};
    }
    return mere_collect(j->model, &w->memory, index, j->stream->features, l->row, first - l->row,
                        steps, out, &w->fault);
}

static size_t unread_steps(const job *j, const worker *w, size_t steps) {
    if (!j->stream->last_only || j->model->feedback) {
        return 0;
    }
    bool ends = false;
    for (const lane *l = w->lanes; l < w->lanes + w->memory.lanes; l++) {
        ends |= l->piece && l->row + steps == l->piece->end;
    }
    return steps - ends;
}

// Runs one block, which stops short of any lane's next event. Returns its steps: 0 at the end.
static size_t run_block(const job *j, worker *w, size_t steps) {
    mere_pass pass = j->pass;
    // unless it is fed back, only the output for a series' last row may be wanted
    pass.readout &= !j->stream->last_only || j->model->feedback;
    const size_t lanes = w->memory.lanes;
    bool busy = false;
    for (size_t i = 0; i < lanes; i++) {
        tend(j, w, i);
        const lane *l = &w->lanes[i];
        if (l->piece) {
            busy = true;
            const size_t event = l->row < l->piece->own ? l->piece->own : l->piece->end;
            steps = mere_min(steps, mere_min(event, next_pause(j->stream, l)) - l->row);
            // a forecast may follow, from the last output
            pass.readout |= (j->stream->end || j->pass.readout) && l->row + steps == l->piece->end;
        }
    }
    for (size_t i = 0; i < lanes; i++) {
        const lane *l = &w->lanes[i];
        if (l->piece && !mere_feed(j->model, &w->memory, i, &j->stream->series[l->piece->series],
                                   l->row, steps, pass, &w->fault)) {
            w->fault_series = l->piece->series;
            return 0;
        }
    }
    if (!busy) {
        return 0;
    }
    pass.unread = unread_steps(j, w, steps);
    mere_advance(j->model, &w->memory, steps, pass);
    for (size_t i = 0; i < lanes; i++) {
        lane *l = &w->lanes[i];
        if (l->piece && !deliver(j, w, i, steps)) {
            w->fault_series = l->piece->series;
            return 0;
        }
        l->row += steps;
        w->steps_done += l->piece ? steps : 0;
    }
    return steps;
}

static void run_round(const job *j, worker *w) {
    w->row_count = 0;
    for (size_t left = j->round_steps; left > 0 && !w->finished;) {
        const size_t steps = run_block(j, w, mere_min(left, w->memory.most_steps));
        w->finished = steps == 0;
        left -= steps;
    }
}

// Gathers what the workers made in a round, and hands it over.
static mere_status hand_over(const job *j, bool *finished) {
    const mere_stream *stream = j->stream;
    size_t row_count = 0;
    size_t steps_done = 0;
    *finished = true;
    for (const worker *w = j->workers; w < j->workers + j->plan.workers; w++) {
        if (w->fault.kind != MERE_SOUND) {
            return mere_fault_status(&w->fault, stream->count > 1 ? w->fault_series : SIZE_MAX);
        }
        for (size_t r = 0; r < w->row_count; r++) {
            j->rows[row_count++] = w->rows[r];
        }
        steps_done += w->steps_done;
        *finished &= w->finished;
    }
    if (row_count > 0) {
        MERE_TRY(stream->consumer.take(stream->consumer.context, j->rows, row_count));
    }
    return mere_report(stream->progress, stream->stage ? stream->stage : "running",
                       (double)steps_done / (double)j->plan.steps);
}

static mere_status run_rounds(const job *j) {
    const size_t workers = j->plan.workers;
    for (bool finished = false; !finished;) {
        if (workers == 1) {
            run_round(j, j->workers);  // outside a parallel region, a large layer can use threads
        } else {
#pragma omp parallel for num_threads((int)workers) schedule(static, 1)
            for (size_t w = 0; w < workers; w++) {
                run_round(j, &j->workers[w]);
            }
        }
        MERE_TRY(hand_over(j, &finished));
    }
    return MERE_OK;
}

static mere_status equip(job *j) {
    const mere_plan *plan = &j->plan;
    const size_t slots = plan->workers * plan->lanes;
    const double per_report =
        MERE_WORK_PER_REPORT / (mere_model_cost(j->model) * (double)plan->lanes);
    j->round_steps = j->stream->out ? (size_t)per_report + 1
                                    : mere_max(j->stream->consumer.batch_rows / slots, 1);
    j->round_steps = mere_min(j->round_steps, plan->steps + 1);
    const size_t held = j->stream->out ? 0 : j->round_steps * plan->lanes;
    const bool single_steps = j->model->feedback && !j->pass.taught;
    const size_t longest = j->stream->last_only && j->model->single_stream
                               ? mere_unread_block_steps(j->model)
                               : mere_block_steps(j->model, plan->lanes);
    const size_t block = single_steps ? 1 : mere_min(longest, plan->steps);

    j->rows = mere_alloc(held * plan->workers, sizeof *j->rows);
    j->seams = mere_alloc(2 * plan->seam_count, sizeof(mere_state *));
    j->workers = j->rows && j->seams ? mere_alloc_aligned(plan->workers, sizeof(worker)) : NULL;
    if (!j->workers) {
        return MERE_ENOMEM;
    }
    for (size_t w = 0; w < plan->workers; w++) {
        j->workers[w] = (worker){
            .next = plan->queues[w], .last = plan->queues[w + 1], .rows = j->rows + w * held};
    }
    for (worker *w = j->workers; w < j->workers + plan->workers; w++) {
        MERE_TRY(mere_memory_init(&w->memory, j->model, plan->lanes, block));
        MERE_TRY(j->model->priming ? mere_state_new(j->model, &w->primer) : MERE_OK);
        w->values = mere_alloc_aligned(mere_times(held, j->width), sizeof *w->values);
        if (!w->values) {
            return MERE_ENOMEM;
        }
    }
    for (size_t i = 0; i < 2 * plan->seam_count; i++) {
        MERE_TRY(mere_state_new(j->model, &j->seams[i]));
    }
    return MERE_OK;
}

static void unequip(job *j) {
    for (size_t w = 0; j->workers && w < j->plan.workers; w++) {
        mere_memory_release(&j->workers[w].memory);
        mere_state_free(j->workers[w].primer);
        free(j->workers[w].values);
    }
    for (size_t i = 0; j->seams && i < 2 * j->plan.seam_count; i++) {
        mere_state_free(j->seams[i]);
    }
    free(j->workers);
    free(j->rows);
    free(j->seams);
    mere_plan_release(&j->plan);
}

// Runs the stream once. *gap is 0 if the outcome stands, and else says how badly the pieces met.
static mere_status attempt(job j, size_t lead, double *gap) {
    mere_status status = mere_plan_init(&j.plan, j.model, j.stream, lead);
    status = status == MERE_OK ? equip(&j) : status;
    status = status == MERE_OK ? run_rounds(&j) : status;
    *gap = 0;
    for (size_t s = 0; status == MERE_OK && s < j.plan.seam_count; s++) {
        const double apart = mere_state_distance(j.model, j.seams[2 * s], j.seams[2 * s + 1]);
        *gap = apart > mere_seam_tolerance(j.model) ? fmax(*gap, apart) : *gap;
    }
    // only a run in order can tell whether it diverges, and where first
    if (status == MERE_ENUMERIC && j.plan.seam_count > 0) {
        *gap = INFINITY;
    }
    unequip(&j);
    return status;
}

static mere_status run_until_seamless(const job *j) {
    size_t lead = MERE_NEVER;
    MERE_TRY(mere_measure_lead(j->model, j->stream, j->start, j->pass, &lead));
    for (bool first = true;; first = false) {
        double gap = 0;
        const mere_status status = attempt(*j, lead, &gap);
        if (gap == 0) {
            return status;
        }
        // pieces that nearly met get one more chance, with twice the lead that they seem to need
        const double shortfall = log(mere_seam_tolerance(j->model)) / log(gap);
        lead = first && gap < 1e-3 ? (size_t)(2 * shortfall * (double)lead) : MERE_NEVER;
        if (!j->stream->out) {
            j->stream->consumer.restart(j->stream->consumer.context);
        }
    }
}

static mere_status check(const mere_model *model, const mere_stream *stream, size_t *total) {
    for (size_t s = 0; stream->series && s < stream->count; s++) {
        const mere_series *series = &stream->series[s];
        if (series->rows == 0 && stream->last_only) {
            return mere_fail(MERE_EINVAL, "series %zu is empty, so it has no last row", s);
        }
        if (series->rows > 0 && (!series->inputs || (stream->training && !series->targets))) {
            return mere_fail(MERE_EINVAL, "series %zu has no %s", s,
                             series->inputs ? "targets" : "inputs");
        }
        *total += series->rows;
    }
    if (!model || (stream->count > 0 && !stream->series) ||
        (*total > 0 && !stream->out && !stream->consumer.take)) {
        return mere_fail(MERE_EINVAL, "the model or an array is NULL");
    }
    MERE_TRY(stream->start ? mere_state_check(model, stream->start) : MERE_OK);
    MERE_TRY(stream->end ? mere_state_check(model, stream->end) : MERE_OK);
    return stream->features ? MERE_OK : mere_model_check_ready(model);
}

mere_status mere_stream_run(const mere_model *model, const mere_stream *stream) {
    size_t total = 0;
    MERE_TRY(check(model, stream, &total));
    if (total == 0) {
        return MERE_OK;
    }
    const bool taught = model->feedback && stream->training;
    job j = {.model = model,
             .stream = stream,
             .pass = {.readout = !stream->features || (model->feedback && !taught),
                      .taught = taught,
                      .training = stream->training,
                      .adapting = stream->adapting},
             .width = stream->features ? model->features : model->outputs};
    mere_state *rest = NULL;
    mere_status status = mere_state_new(model, &rest);
    status = status == MERE_OK ? mere_state_new(model, &j.final) : status;
    if (status == MERE_OK) {
        j.rest = rest;
        j.start = stream->start ? stream->start : rest;
        status = run_until_seamless(&j);
    }
    if (status == MERE_OK && stream->end) {
        mere_memory_copy(model, &stream->end->memory, 0, &j.final->memory, 0);
    }
    mere_state_free(rest);
    mere_state_free(j.final);
    return status;
}
