#include "readout/penalty.h"

#include "base/memory.h"
#include "evaluate/significance.h"
#include "linalg/recursive.h"
#include "linalg/reduced.h"
#include "linalg/symmetric.h"
#include "readout/orthogonal.h"

#include <float.h>
#include <math.h>
#include <string.h>

typedef double curve[MERE_PENALTIES];  // one target's error at each penalty

// Scores some solutions on the rows of `test`.
typedef struct {
    const mere_regression *regression;
    const mere_gram_sums *test;
    const double *worth;  // of each target's squared error
    double trace;
    bool factored;
    mere_equations equations;
    mere_reduced reduced;
    double *solutions, *affine, *products;

    // the latest solutions' estimates of missing targets, which the next are fitted to
    const mere_imputer *imputer;
    size_t fold;
    double *imputed_sums, *imputed_squares;
    bool *due;
} path;

// What the test rows' sums hold of one target: its squares, their diagonal and its column.
typedef struct {
    double squares;
    double *diagonal, *cross;
    double unscored;  // the part of the error that is on rows without a target
} target_sums;

// The squared error of weights followed by a bias, given their product with the sums' triangle.
static double squared_error(size_t length, target_sums sums, const double *affine,
                            const double *product) {
    double half = 0;
    double diagonal = 0;
#pragma omp simd reduction(+ : half, diagonal)
    for (size_t i = 0; i < length; i++) {
        half += affine[i] * (product[i] - sums.cross[i]);
        diagonal += affine[i] * affine[i] * sums.diagonal[i];
    }
    // what rounding may have hidden counts as error, or huge weights could win by luck
    return fmax(sums.squares + 2 * half - diagonal - sums.unscored, 0) +
           8 * DBL_EPSILON * (sums.squares + diagonal);
}

// Renews the estimates only of targets whose error is still falling, which saves most of the work.
static void impute_missing(const path *p, size_t index, curve *errors) {
    const size_t width = p->reduced.n + 1;
    for (size_t m = 0; m < p->regression->count; m++) {
        double least = INFINITY;
        for (size_t k = 0; k + 1 < index; k++) {
            least = fmin(least, errors[m][k]);
        }
        p->due[m] = index == 0 || errors[m][index - 1] < 0.999 * least;
        memset(p->imputed_sums + m * width, 0, p->due[m] * width * sizeof(double));
        p->imputed_squares[m] = 0;
    }
    p->imputer->impute(p->imputer->context, p->fold, p->affine, p->due, p->imputed_sums,
                       p->imputed_squares);
}

static void score_solutions(const path *p, double rows, size_t first, size_t penalties,
                            curve *errors) {
    const mere_gram_sums *test = p->test;
    const size_t n = test->features;
    const size_t count = p->regression->count;
    for (size_t v = 0; v < penalties * count; v++) {
        const size_t m = v % count;
        double *affine = memcpy(p->affine + v * (n + 1), p->solutions + v * n, n * sizeof(double));
        affine[n] = p->equations.mean[n + 1 + p->regression->outputs[m]] +
                    p->regression->intercept * p->imputed_sums[m * (n + 1) + n] / rows;
        mere_add_product(1, n, -1, affine, p->equations.mean, &affine[n]);
    }
    if (p->imputer) {
        impute_missing(p, first, errors);
    }
    memcpy(p->products, p->affine, penalties * count * (n + 1) * sizeof *p->products);
    mere_triangle_multiply(n + 1, test->gram, test->width, penalties * count, p->products);
    for (size_t m = 0; m < count; m++) {
        const size_t output = p->regression->outputs[m];
        const target_sums sums = {test->squares[output], p->solutions, p->solutions + n + 1,
                                  p->imputed_squares[m]};
        for (size_t i = 0; i <= n; i++) {
            sums.diagonal[i] = test->gram[i * test->width + i];
            sums.cross[i] = test->gram[i * test->width + n + 1 + output];
        }
        for (size_t k = 0, at = m * (n + 1); k < penalties; k++, at += count * (n + 1)) {
            errors[m][first + k] +=
                p->worth[m] * squared_error(n + 1, sums, p->affine + at, p->products + at);
        }
    }
}

// Writes the rotated right-hand sides. An estimate is off by the bias of the penalty before, but
// only on a share of the rows, so its effect fades along the path as fast as that bias does.
static mere_status start_solution(const path *p, double *solution) {
    const size_t n = p->reduced.n;
    const size_t count = p->regression->count;
    if (!p->imputer) {
        memcpy(solution, p->equations.cross, count * n * sizeof *solution);
        return MERE_OK;
    }
    for (size_t m = 0; m < count; m++) {
        const double *sums = p->imputed_sums + m * (n + 1);
        for (size_t i = 0; i < n; i++) {
            solution[m * n + i] =
                p->equations.cross[m * n + i] + sums[i] - sums[n] * p->equations.mean[i];
        }
    }
    return mere_reduced_rotate(&p->reduced, false, count, solution);
}

static mere_status try_penalties(const path *p, double rows, size_t first, size_t penalties,
                                 curve *errors) {
    const size_t count = p->regression->count;
    const size_t size = count * p->reduced.n;
    for (size_t k = 0; k < penalties; k++) {
        double *solution = p->solutions + k * size;
        MERE_TRY(start_solution(p, solution));
        const mere_status status =
            mere_reduced_solve(&p->reduced, mere_penalty_at(p->trace, first + k), count, solution);
        if (status == MERE_ENOMEM) {
            return status;
        }
        for (size_t m = 0; m < count; m++) {
            errors[m][first + k] = status == MERE_OK ? 0 : INFINITY;
        }
    }
    MERE_TRY(mere_reduced_rotate(&p->reduced, true, penalties * count, p->solutions));
    score_solutions(p, rows, first, penalties, errors);
    return MERE_OK;
}

// Factored sums reach twice as far down, in steps twice as long.
static double penalty_of(const path *p, size_t index) {
    return fmax(mere_penalty_at(p->trace, p->factored ? 2 * index : index), DBL_MIN);
}

static mere_status follow_factored(const path *p, const mere_gram_sums *fitted, curve *errors,
                                   double *eigenvalues) {
    curve penalties;
    for (size_t k = 0; k < MERE_PENALTIES; k++) {
        penalties[k] = penalty_of(p, k);
    }
    MERE_TRY(mere_orthogonal_path(p->regression, fitted, p->test, MERE_PENALTIES, penalties,
                                  (double *)errors, eigenvalues));
    for (size_t m = 0; m < p->regression->count; m++) {
        for (size_t k = 0; k < MERE_PENALTIES; k++) {
            errors[m][k] *= p->worth[m];
        }
    }
    return MERE_OK;
}

// Writes each target's curve for a fit to `fitted`, and its eigenvalues if there is room.
static mere_status follow(path p, const mere_gram_sums *fitted, curve *errors,
                          double *eigenvalues) {
    if (p.factored) {
        return follow_factored(&p, fitted, errors, eigenvalues);
    }
    const size_t n = fitted->features;
    const size_t count = p.regression->count;
    const size_t most_vectors = p.imputer ? 1 : 256;
    const size_t at_once = mere_min(mere_divide_up(most_vectors, count), MERE_PENALTIES);
    const size_t room = at_once * count * (n + 1);
    p.solutions = mere_alloc(3 * room + count * (n + 3), sizeof(double));
    if (!p.solutions) {
        return MERE_ENOMEM;
    }
    p.affine = p.solutions + room;
    p.products = p.affine + room;
    p.imputed_sums = p.products + room;
    p.imputed_squares = p.imputed_sums + count * (n + 1);
    p.due = (bool *)(p.imputed_squares + count);
    mere_status status = mere_equations_init(&p.equations, fitted, p.regression);
    status = status == MERE_OK ? mere_reduced_init(&p.reduced, n, p.equations.gram) : status;
    if (status == MERE_OK && !p.imputer) {
        status = mere_reduced_rotate(&p.reduced, false, count, p.equations.cross);
    }
    for (size_t first = 0; status == MERE_OK && first < MERE_PENALTIES; first += at_once) {
        status = try_penalties(&p, mere_gram_sums_rows(fitted), first,
                               mere_min(at_once, MERE_PENALTIES - first), errors);
    }
    if (status == MERE_OK && eigenvalues) {
        status = mere_reduced_eigenvalues(&p.reduced, eigenvalues);
    }
    mere_reduced_release(&p.reduced);
    mere_equations_release(&p.equations);
    free(p.solutions);
    return status;
}

// An entry's sum of squares over all the parts.
static double pooled_spread(const mere_gram_sums *parts, size_t count, size_t entry, bool centred) {
    double rows = 0;
    double sum = 0;
    double squares = 0;
    for (const mere_gram_sums *part = parts; part < parts + count; part++) {
        rows += mere_gram_sums_rows(part);
        sum += mere_gram_sums_sum(part, entry);
        squares += mere_spread(part, entry, false);
    }
    return fmax(centred ? squares - sum / rows * sum : squares, 0);
}

double mere_penalty_scales(const mere_regression *regression, const mere_gram_sums *parts,
                           size_t count, double scored, double *worth) {
    double rows = 0;
    for (size_t k = 0; k < count; k++) {
        rows += mere_gram_sums_rows(&parts[k]);
    }
    for (size_t m = 0; m < regression->count; m++) {
        const size_t entry = parts->features + 1 + regression->outputs[m];
        const double spread = pooled_spread(parts, count, entry, true);
        worth[m] =
            (spread > DBL_MIN && !regression->standardised ? rows / spread : 1) / fmax(scored, 1);
    }
    double trace = 0;
    for (size_t i = 0; i < parts->features; i++) {
        trace += pooled_spread(parts, count, i, regression->intercept);
    }
    return trace;
}

// The caller frees p->worth, which is returned.
static double *start_path(path *p, const mere_gram_sums *parts, size_t count, double scored) {
    double *worth = mere_alloc(p->regression->count, sizeof *worth);
    p->trace = worth ? mere_penalty_scales(p->regression, parts, count, scored, worth) : 0;
    p->worth = worth;
    p->factored = parts->work != NULL;
    return worth;
}

// The best index for some targets together. `errors` holds all `count` curves of each fold in turn.
static size_t best_for(size_t first, size_t end, size_t count, curve *errors) {
    curve typical;
    for (size_t k = 0; k < MERE_PENALTIES; k++) {
        double folds[MERE_MOST_FOLDS] = {0};
        for (size_t fold = 0; fold < MERE_MOST_FOLDS; fold++) {
            for (size_t m = first; m < end; m++) {
                folds[fold] += errors[fold * count + m][k];
            }
        }
        typical[k] = mere_typical_error(folds);
    }
    return mere_best_penalty(typical, MERE_PENALTIES);
}

// One target's own best owes much to luck, so it must halve the RMSE in every fold that has any.
static size_t choose(size_t target, size_t shared, size_t count, curve *errors) {
    const size_t own = best_for(target, target + 1, count, errors);
    double total = 0;
    for (size_t at = target; at < MERE_MOST_FOLDS * count; at += count) {
        total += errors[at][shared];
    }
    bool better = true;
    for (size_t at = target; at < MERE_MOST_FOLDS * count; at += count) {
        better &= errors[at][own] <= fmax(0.25 * errors[at][shared], 0.02 * total);
    }
    return better ? own : shared;
}

mere_status mere_penalty_by_folds(const mere_regression *regression, mere_gram_sums *parts,
                                  size_t folds, const mere_imputer *imputer, mere_choices choices) {
    const size_t count = regression->count;
    double scored = 0;
    for (size_t k = 1; k <= folds; k++) {
        scored += mere_gram_sums_rows(&parts[k]);
    }
    path p = {.regression = regression, .imputer = imputer};
    double *worth = start_path(&p, parts, folds + 1, scored);
    curve *errors = mere_alloc(MERE_MOST_FOLDS * count, sizeof *errors);
    mere_status status = worth && errors ? MERE_OK : MERE_ENOMEM;
    bool validated = false;
    for (; status == MERE_OK && p.fold < folds; p.fold++) {
        p.test = &parts[p.fold + 1];
        if (mere_gram_sums_rows(parts) > 1 && mere_gram_sums_rows(p.test) > 0) {
            status = follow(p, parts, errors + p.fold * count, NULL);
            validated = true;
        }
        mere_gram_sums_merge(parts, p.test);
    }
    const size_t mild = p.factored ? 4 : 8;
    const size_t shared = validated ? best_for(0, count, count, errors) : mild;
    for (size_t m = 0; status == MERE_OK && m < count; m++) {
        const size_t chosen = validated ? choose(m, shared, count, errors) : mild;
        choices.penalties[regression->outputs[m]] = penalty_of(&p, chosen);
        for (size_t fold = 0; fold < MERE_MOST_FOLDS; fold++) {
            choices.errors[regression->outputs[m]][fold] = errors[fold * count + m][chosen];
        }
    }
    free(errors);
    free(worth);
    return status;
}

static void allow_for_freedom(const path *p, const double *eigenvalues, curve *errors) {
    for (size_t k = 0; k < MERE_PENALTIES; k++) {
        double freedom = p->regression->intercept;
        for (size_t i = 0; i < p->test->features; i++) {
            const double value = fmax(eigenvalues[i], 0);
            freedom += value / (value + penalty_of(p, k));
        }
        // counting each degree 1.4 times curbs its leaning to overfit
        const double left = 1 - 1.4 * freedom / mere_gram_sums_rows(p->test);
        for (size_t m = 0; m < p->regression->count; m++) {
            errors[m][k] = left > 0 ? errors[m][k] / (left * left) : INFINITY;
        }
    }
}

mere_status mere_penalty_by_gcv(const mere_regression *regression, const mere_gram_sums *moments,
                                double *penalties) {
    const double rows = mere_gram_sums_rows(moments);
    path p = {.regression = regression, .test = moments};
    double *worth = start_path(&p, moments, 1, rows);
    double *eigenvalues = mere_alloc(moments->features, sizeof *eigenvalues);
    const size_t count = regression->count;
    curve *errors = mere_alloc(MERE_MOST_FOLDS * count, sizeof *errors);
    const mere_status status =
        worth && eigenvalues && errors ? follow(p, moments, errors, eigenvalues) : MERE_ENOMEM;
    if (status == MERE_OK) {
        allow_for_freedom(&p, eigenvalues, errors);
        const size_t shared = best_for(0, count, count, errors);
        for (size_t m = 0; m < count; m++) {
            penalties[regression->outputs[m]] = penalty_of(&p, choose(m, shared, count, errors));
        }
    }
    free(errors);
    free(eigenvalues);
    free(worth);
    return status;
}
