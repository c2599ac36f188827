#include "train/penalty.h"

#include "base/memory.h"
#include "linalg/recursive.h"
#include "linalg/reduced.h"
#include "linalg/symmetric.h"
#include "train/compare.h"

#include <float.h>
#include <math.h>
#include <string.h>

static double penalty_at(double trace, size_t index) {
    return (trace > 0 ? trace : 1) * pow(10, 1 - 0.5 * (double)index);
}

// Scores some solutions on the rows of `test`, or else keeps them.
typedef struct {
    const mere_regression *regression;
    const mere_moments *test;
    const double *worth;  // of each target's squared error
    double trace;
    mere_equations equations;
    mere_reduced reduced;
    double *solutions, *affine, *products;
    double *kept;
} path;

// What the test rows' sums hold of one target: its squares, their diagonal and its column.
typedef struct {
    double squares;
    double *diagonal, *cross;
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
    return fmax(sums.squares + 2 * half - diagonal, 0) +
           8 * DBL_EPSILON * (sums.squares + diagonal);
}

static void score_solutions(const path *p, size_t penalties, double *errors) {
    const mere_moments *test = p->test;
    const size_t n = test->features;
    const size_t count = p->regression->count;
    for (size_t v = 0; v < penalties * count; v++) {
        double *affine = memcpy(p->affine + v * (n + 1), p->solutions + v * n, n * sizeof(double));
        affine[n] = p->equations.mean[n + 1 + p->regression->outputs[v % count]];
        mere_add_product(1, n, -1, affine, p->equations.mean, &affine[n]);
    }
    memcpy(p->products, p->affine, penalties * count * (n + 1) * sizeof *p->products);
    mere_triangle_multiply(n + 1, test->gram, test->width, penalties * count, p->products);
    for (size_t m = 0; m < count; m++) {
        const size_t output = p->regression->outputs[m];
        const target_sums sums = {test->squares[output], p->solutions, p->solutions + n + 1};
        for (size_t i = 0; i <= n; i++) {
            sums.diagonal[i] = test->gram[i * test->width + i];
            sums.cross[i] = test->gram[i * test->width + n + 1 + output];
        }
        for (size_t k = 0, at = m * (n + 1); k < penalties; k++, at += count * (n + 1)) {
            errors[k] += p->worth[m] * squared_error(n + 1, sums, p->affine + at, p->products + at);
        }
    }
}

static mere_status try_penalties(const path *p, size_t first, size_t penalties, double *errors) {
    const size_t count = p->regression->count;
    const size_t size = count * p->reduced.n;
    for (size_t k = 0; k < penalties; k++) {
        double *solution =
            memcpy(p->solutions + k * size, p->equations.cross, size * sizeof(double));
        const mere_status status =
            mere_reduced_solve(&p->reduced, penalty_at(p->trace, first + k), count, solution);
        if (status == MERE_ENOMEM) {
            return status;
        }
        errors[first + k] = status == MERE_OK ? 0 : INFINITY;
    }
    MERE_TRY(mere_reduced_rotate(&p->reduced, true, penalties * count, p->solutions));
    if (p->kept) {
        memcpy(p->kept + first * size, p->solutions, penalties * size * sizeof *p->kept);
    } else {
        score_solutions(p, penalties, errors + first);
    }
    return MERE_OK;
}

// Writes the error at each penalty of a fit to `fitted`, and its eigenvalues if there is room.
static mere_status follow(path p, const mere_moments *fitted, double *errors, double *eigenvalues) {
    const size_t n = fitted->features;
    const size_t most_vectors = 256;
    const size_t at_once =
        mere_min(mere_divide_up(most_vectors, p.regression->count), MERE_PENALTIES);
    const size_t room = at_once * p.regression->count * (n + 1);
    p.solutions = mere_alloc_aligned(3 * room, sizeof(double));
    if (!p.solutions) {
        return MERE_ENOMEM;
    }
    p.affine = p.solutions + room;
    p.products = p.affine + room;
    mere_status status = mere_equations_init(&p.equations, fitted, p.regression);
    status = status == MERE_OK ? mere_reduced_init(&p.reduced, n, p.equations.gram) : status;
    if (status == MERE_OK) {
        status = mere_reduced_rotate(&p.reduced, false, p.regression->count, p.equations.cross);
    }
    for (size_t first = 0; status == MERE_OK && first < MERE_PENALTIES; first += at_once) {
        status = try_penalties(&p, first, mere_min(at_once, MERE_PENALTIES - first), errors);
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
static double pooled_spread(const mere_moments *parts, size_t count, size_t entry, bool centred) {
    double rows = 0;
    double sum = 0;
    double squares = 0;
    for (const mere_moments *part = parts; part < parts + count; part++) {
        rows += mere_moments_rows(part);
        sum += mere_moments_sum(part, entry);
        squares += mere_spread(part, entry, false);
    }
    return fmax(centred ? squares - sum / rows * sum : squares, 0);
}

// Sets the scale of the penalties, and makes each target's error relative to its own variance over
// `scored` rows. The caller frees p->worth.
static double *start_path(path *p, const mere_moments *parts, size_t count, double scored) {
    double *worth = mere_alloc(p->regression->count, sizeof *worth);
    double rows = 0;
    for (size_t k = 0; k < count; k++) {
        rows += mere_moments_rows(&parts[k]);
    }
    for (size_t i = 0; i < parts->features; i++) {
        p->trace += pooled_spread(parts, count, i, p->regression->intercept);
    }
    for (size_t m = 0; worth && m < p->regression->count; m++) {
        const size_t entry = parts->features + 1 + p->regression->outputs[m];
        const double spread = pooled_spread(parts, count, entry, true);
        worth[m] = (spread > DBL_MIN && !p->regression->standardised ? rows / spread : 1) /
                   fmax(scored, 1);
    }
    p->worth = worth;
    return worth;
}

size_t mere_best_penalty(const double *errors) {
    double least = INFINITY;
    for (size_t k = 0; k < MERE_PENALTIES; k++) {
        least = fmin(least, errors[k]);
    }
    size_t best = 0;
    while (best + 1 < MERE_PENALTIES && !(errors[best] <= 1.001 * least)) {
        best++;
    }
    return best;
}

mere_status mere_penalty_by_folds(const mere_regression *regression, mere_moments *parts,
                                  size_t folds, mere_choice *choice) {
    double scored = 0;
    for (size_t k = 1; k <= folds; k++) {
        scored += mere_moments_rows(&parts[k]);
    }
    path p = {.regression = regression};
    double *worth = start_path(&p, parts, folds + 1, scored);
    mere_status status = worth ? MERE_OK : MERE_ENOMEM;
    double errors[MERE_MOST_FOLDS][MERE_PENALTIES] = {{0}};
    bool validated = false;
    for (size_t fold = 0; status == MERE_OK && fold < folds; fold++) {
        p.test = &parts[fold + 1];
        if (mere_moments_rows(parts) > 1 && mere_moments_rows(p.test) > 0) {
            status = follow(p, parts, errors[fold], NULL);
            validated = true;
        }
        mere_moments_merge(parts, p.test);
    }
    free(worth);
    double typical[MERE_PENALTIES];
    for (size_t k = 0; k < MERE_PENALTIES; k++) {
        typical[k] = mere_typical_error((double[]){errors[0][k], errors[1][k], errors[2][k]});
    }
    const size_t mild = 8;
    const size_t best = validated ? mere_best_penalty(typical) : mild;
    choice->penalty = penalty_at(p.trace, best);
    for (size_t fold = 0; fold < MERE_MOST_FOLDS; fold++) {
        choice->errors[fold] = errors[fold][best];
    }
    return status;
}

mere_status mere_penalty_by_gcv(const mere_regression *regression, const mere_moments *moments,
                                double *penalty) {
    const double rows = mere_moments_rows(moments);
    path p = {.regression = regression, .test = moments};
    double *worth = start_path(&p, moments, 1, rows);
    double *eigenvalues = mere_alloc(moments->features, sizeof *eigenvalues);
    double errors[MERE_PENALTIES] = {0};
    const mere_status status =
        worth && eigenvalues ? follow(p, moments, errors, eigenvalues) : MERE_ENOMEM;
    for (size_t k = 0; status == MERE_OK && k < MERE_PENALTIES; k++) {
        double freedom = regression->intercept;
        for (size_t i = 0; i < moments->features; i++) {
            const double value = fmax(eigenvalues[i], 0);
            freedom += value / (value + penalty_at(p.trace, k));
        }
        // counting each degree 1.4 times curbs its leaning to overfit
        const double left = 1 - 1.4 * freedom / rows;
        errors[k] = left > 0 ? errors[k] / (left * left) : INFINITY;
    }
    *penalty = penalty_at(p.trace, mere_best_penalty(errors));
    free(eigenvalues);
    free(worth);
    return status;
}

mere_status mere_penalty_path(const mere_regression *regression, const mere_moments *moments,
                              double *penalties, double *weights) {
    path p = {.regression = regression, .kept = weights};
    double *worth = start_path(&p, moments, 1, 1);
    double errors[MERE_PENALTIES] = {0};
    const mere_status status = worth ? follow(p, moments, errors, NULL) : MERE_ENOMEM;
    for (size_t k = 0; k < MERE_PENALTIES; k++) {
        penalties[k] = errors[k] == 0 ? penalty_at(p.trace, k) : NAN;
    }
    free(worth);
    return status;
}
