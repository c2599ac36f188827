#include "shrink/candidate.h"

#include "shrink/stability.h"
#include "train/gather.h"

enum { PENALTY_DECADES = 14, MOST_RAISES = 8 };

void mere_candidate_offer(mere_candidate *best, mere_candidate other, bool better) {
    mere_model_free(better ? best->model : other.model);
    if (better) {
        *best = other;
    }
}

mere_status mere_exam_init(mere_exam *exam, const mere_lessons *lessons, const mere_model *model) {
    const size_t rows = mere_max(lessons->training.count, lessons->validation.count);
    *exam = (mere_exam){.lessons = lessons,
                        .grain = model->target.precision == MERE_F32 ? 1e-12 : 1e-13,
                        .held_out =
                            mere_alloc(lessons->validation.count * model->features, sizeof(double)),
                        .predicted = mere_alloc(rows * model->outputs, sizeof(double))};
    MERE_TRY(exam->held_out && exam->predicted ? mere_neural_features(model, &exam->neural)
                                               : MERE_ENOMEM);
    return mere_projection_init(&exam->fit, lessons->training.count, model->features,
                                model->outputs);
}

void mere_exam_release(mere_exam *exam) {
    mere_projection_release(&exam->fit);
    free(exam->held_out);
    free(exam->predicted);
    free(exam->neural);
}

double mere_exam_least_penalty(const mere_exam *exam) {
    const mere_projection *fit = &exam->fit;
    double total = 0;
    double count = 0;
    for (size_t f = 0; f < fit->width; f++) {
        total += exam->neural[f] ? fit->gram[f * fit->width + f] : 0;
        count += exam->neural[f];
    }
    return exam->grain * (total > 0 ? total / count : (double)fit->rows);
}

double mere_exam_best(mere_exam *exam, double *penalty) {
    const mere_lesson *validation = &exam->lessons->validation;
    const double least = mere_exam_least_penalty(exam);
    double best = INFINITY;
    *penalty = least;
    for (int decade = PENALTY_DECADES; decade >= 0; decade--) {
        if (!mere_projection_solve(&exam->fit, least * pow(10, decade))) {
            break;
        }
        mere_projection_predict(&exam->fit, validation->count, exam->held_out, exam->predicted);
        const double error = mere_lesson_error(validation, exam->predicted);
        // a larger penalty is the safer one, so a smaller must gain something
        if (error < 0.999 * best) {
            best = error;
            *penalty = exam->fit.penalty;
        }
    }
    return best;
}

static mere_status gather(const mere_lesson *lesson, const mere_model *model, double *table) {
    MERE_TRY(mere_lesson_features(lesson, model, table));
    for (size_t f = 0; f < model->features; f++) {
        const double factor = mere_feature_factor(model, f);
        for (size_t i = 0; factor != 1 && i < lesson->count; i++) {
            table[i * model->features + f] *= factor;
        }
    }
    return MERE_OK;
}

mere_status mere_judge(const mere_study *study, mere_candidate *candidate) {
    const mere_lessons *lessons = &study->lessons;
    const mere_model *model = candidate->model;
    candidate->error = INFINITY;
    mere_exam exam;
    mere_status status = mere_exam_init(&exam, lessons, model);
    status = status == MERE_OK ? gather(&lessons->training, model, exam.fit.table) : status;
    status = status == MERE_OK ? gather(&lessons->validation, model, exam.held_out) : status;
    if (status == MERE_OK) {
        mere_projection_prepare(&exam.fit, lessons->training.targets);
        mere_projection_centre(&exam.fit, lessons->validation.count, exam.held_out);
        candidate->error = mere_exam_best(&exam, &candidate->penalty);
    }
    mere_exam_release(&exam);
    return status == MERE_ENUMERIC ? MERE_OK : status;
}

// The model keeps its scaling, which its weights were made for.
static mere_status fit_readout(const mere_study *study, const mere_series *series,
                               mere_model *model) {
    const mere_fit_options options = {.warmup = study->options.warmup,
                                      .progress = study->options.progress};
    return mere_train_ridge(
        model, &(mere_training){.series = series, .count = study->count, .options = options});
}

static mere_status try_penalty(const mere_study *study, bool check, const mere_model *model,
                               mere_candidate *trial) {
    MERE_TRY(mere_model_copy(model, &trial->model));
    MERE_TRY(mere_spec_set_real(trial->model->readout->spec, "penalty", trial->penalty));
    MERE_TRY(fit_readout(study, study->lessons.early, trial->model));
    MERE_TRY(mere_validate(&study->lessons, trial->model, &trial->error));
    MERE_TRY(fit_readout(study, study->series, trial->model));
    bool holds = true;
    MERE_TRY(check ? mere_check_loops(study, trial->model, &holds, &trial->pinned) : MERE_OK);
    trial->loses_loop = !holds;
    return MERE_OK;
}

mere_status mere_finish(const mere_study *study, bool check, mere_candidate *candidate) {
    mere_candidate best = MERE_NO_CANDIDATE;
    mere_status status = MERE_OK;
    for (int raise = 0; status == MERE_OK && raise <= MOST_RAISES; raise++) {
        mere_candidate trial = {NULL,  INFINITY, candidate->penalty * pow(10, raise),
                                false, true,     0};
        status = try_penalty(study, check, candidate->model, &trial);
        const bool better =
            status == MERE_OK && isfinite(trial.error) &&
            (!best.model ||
             (trial.loses_loop == best.loses_loop ? trial.error < best.error : best.loses_loop));
        status = status == MERE_ENUMERIC ? MERE_OK : status;
        mere_candidate_offer(&best, trial, better);
        // with its own outputs as feedback, a model may gain from more than the exam showed
        if (best.model && !best.loses_loop && !(best.model->feedback && raise < MOST_RAISES)) {
            break;
        }
    }
    mere_candidate_offer(candidate, best, true);
    return status == MERE_OK && check && best.model
               ? mere_check_forgets(study, best.model, &candidate->forgets)
               : status;
}
