// Chooses blocks of features by their cross-validated loss. The few that do best alone are mixed,
// since small samples cannot tell which of them is truly best. A further block joins them only if
// it clearly adds what they lack.
#include "base/threads.h"
#include "classify/family.h"

#include <omp.h>

enum {
    BLOCKS = MERE_RESERVOIRS * MERE_POOLINGS,
    TRIAL_NEURONS = 128,
    USUAL_SAMPLE = 320,
    LARGEST_SAMPLE = 640,
    SAMPLE_PER_CLASS = 8,
    SAMPLE_STEPS = 200000,
    LEADERS = 4,
    MOST_ADDITIONS = 2,
};

// Losses as multiples of the mixture's so far: with a leader, and with an addition.
static const double tolerated = 1.5;
static const double worthwhile = 0.9;

static const char stage[] = "choosing the settings";

typedef struct {
    const mere_examples *examples;
    const mere_task_settings *settings;
    const mere_job *job;
    mere_trial trial;
    double *kernels;  // one for each block, and then the sum of those chosen
    bool offered[BLOCKS];
    size_t votes;  // so far
    int workers;
    double *rooms;
} search;

static double *kernel_at(const search *s, size_t block) {
    return s->kernels + block * s->trial.count * s->trial.count;
}

static int compare_sizes(const void *left, const void *right) {
    const size_t a = *(const size_t *)left;
    const size_t b = *(const size_t *)right;
    return (a > b) - (a < b);
}

static size_t median_length(const mere_trial *trial) {
    size_t lengths[LARGEST_SAMPLE];
    for (size_t s = 0; s < trial->count; s++) {
        lengths[s] = trial->series[s].rows;
    }
    qsort(lengths, trial->count, sizeof *lengths, compare_sizes);
    return lengths[trial->count / 2];
}

static mere_status add_kernels(const search *s, const mere_ensemble *alone, size_t r,
                               double *features, size_t stride) {
    double *scales = mere_alloc(stride, sizeof *scales);
    if (!scales) {
        return MERE_ENOMEM;
    }
    for (size_t p = 0; p < MERE_POOLINGS; p++) {
        const size_t width = mere_ensemble_width(alone, r, p);
        if (width > 0) {
            mere_trial_balance(&s->trial, features, width, stride, 1, scales);
            mere_trial_kernel(&s->trial, features, width, stride, scales,
                              kernel_at(s, r * MERE_POOLINGS + p));
        }
        features += width;
    }
    free(scales);
    return MERE_OK;
}

// One run of a reservoir serves all of its poolings.
static mere_status try_reservoir(search *s, mere_ensemble alone, size_t r) {
    if (!mere_ensemble_offers(&alone, r, 0)) {
        return MERE_OK;
    }
    for (size_t p = 0; p < MERE_POOLINGS; p++) {
        alone.votes[r][p] = s->offered[r * MERE_POOLINGS + p] = mere_ensemble_offers(&alone, r, p);
    }
    const size_t wanted = s->settings->neurons;
    mere_ensemble_size(&alone, wanted ? mere_min(wanted, TRIAL_NEURONS) : TRIAL_NEURONS);
    mere_task_settings own = *s->settings;
    own.seed = (own.seed + r + 1) % UINT32_MAX;
    mere_model *model = NULL;
    mere_job job = *s->job;
    job.settings = &own;
    MERE_TRY(mere_job_build(&job, mere_ensemble_network(&alone), &model));
    double *features = NULL;
    mere_status status = mere_fit_scaling(model, s->trial.series, s->trial.count,
                                          &(mere_fit_options){.last_only = true});
    if (status == MERE_OK) {
        status = mere_trial_features(&s->trial, model, own.progress, &features);
    }
    status = status == MERE_OK ? add_kernels(s, &alone, r, features, model->features) : status;
    free(features);
    mere_model_free(model);
    return status;
}

static mere_mixture with_block(const search *s, size_t block) {
    return (mere_mixture){kernel_at(s, BLOCKS), kernel_at(s, block), 1 / (double)(s->votes + 1)};
}

// Alone, each block finds its own penalty. As an addition it is judged at the mixture's.
static void judge_blocks(const search *s, double penalty, mere_verdict *verdicts) {
#pragma omp parallel for num_threads(s->workers) schedule(dynamic)
    for (size_t b = 0; b < BLOCKS; b++) {
        double *room = s->rooms + (size_t)omp_get_thread_num() * mere_trial_room(&s->trial);
        const mere_mixture kernel = with_block(s, b);
        verdicts[b] = !s->offered[b] ? (mere_verdict){INFINITY, penalty}
                      : s->votes > 0 ? mere_trial_judge(&s->trial, kernel, penalty, room)
                                     : mere_trial_descend(&s->trial, kernel, penalty, 10, room);
    }
}

static size_t best_of(const mere_verdict *verdicts) {
    size_t best = 0;
    for (size_t b = 1; b < BLOCKS; b++) {
        best = verdicts[b].loss < verdicts[best].loss ? b : best;
    }
    return best;
}

// Adds a block to the mixture, unless that leaves the loss above `limit`.
static bool admit(search *s, size_t block, double limit, mere_verdict *mixture,
                  mere_ensemble *ensemble) {
    const mere_verdict verdict =
        mere_trial_descend(&s->trial, with_block(s, block), mixture->penalty, sqrt(10), s->rooms);
    const bool room = s->settings->neurons == 0 || s->votes < s->settings->neurons;
    if (s->votes > 0 && !(room && s->offered[block] && verdict.loss < limit)) {
        return false;
    }
    *mixture = verdict;
    s->votes++;
    ensemble->votes[block / MERE_POOLINGS][block % MERE_POOLINGS]++;
    for (size_t k = 0; k < s->trial.count * s->trial.count; k++) {
        kernel_at(s, BLOCKS)[k] += kernel_at(s, block)[k];
    }
    return true;
}

static mere_status vote(search *s, mere_ensemble *ensemble) {
    mere_verdict verdicts[BLOCKS];
    MERE_TRY(mere_report(s->settings->progress, stage, 0));
    judge_blocks(s, 0.1, verdicts);
    mere_verdict mixture = verdicts[best_of(verdicts)];
    for (size_t i = 0; i < LEADERS; i++) {
        const size_t block = best_of(verdicts);
        admit(s, block, tolerated * mixture.loss, &mixture, ensemble);
        verdicts[block].loss = INFINITY;
    }
    bool gains = true;
    for (size_t i = 0; gains && i < MOST_ADDITIONS; i++) {
        MERE_TRY(mere_report(s->settings->progress, stage, (double)(i + 1) / (MOST_ADDITIONS + 1)));
        judge_blocks(s, mixture.penalty, verdicts);
        gains = admit(s, best_of(verdicts), worthwhile * mixture.loss, &mixture, ensemble);
    }
    mere_ensemble_size(ensemble, s->settings->neurons);
    return MERE_OK;
}

static mere_status choose(search *s, mere_ensemble *ensemble) {
    const size_t classes = s->examples->classes ? s->examples->outputs : 0;
    const size_t most =
        mere_min(mere_max(USUAL_SAMPLE, SAMPLE_PER_CLASS * classes), LARGEST_SAMPLE);
    MERE_TRY(mere_trial_init(&s->trial, s->examples, most, SAMPLE_STEPS));
    const size_t n = s->trial.count;
    s->workers = mere_workers_for((double)(n * n * n));
    s->kernels = mere_alloc((BLOCKS + 1) * n * n, sizeof(double));
    s->rooms = mere_alloc((size_t)s->workers * mere_trial_room(&s->trial), sizeof(double));
    if (!s->kernels || !s->rooms) {
        return MERE_ENOMEM;
    }
    *ensemble =
        (mere_ensemble){.length = median_length(&s->trial), .channels = s->examples->channels};
    for (size_t r = 0; r < MERE_RESERVOIRS; r++) {
        MERE_TRY(try_reservoir(s, *ensemble, r));
    }
    return vote(s, ensemble);
}

mere_status mere_ensemble_choose(const mere_job *job, mere_ensemble *ensemble) {
    search s = {.examples = &job->examples, .settings = job->settings, .job = job};
    const mere_status status = choose(&s, ensemble);
    mere_trial_release(&s.trial);
    free(s.kernels);
    free(s.rooms);
    return status;
}
