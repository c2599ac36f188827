// Both kinds of lag weights are Laplace transforms, c[k] = the integral of exp(-s k) w(s) ds, with
// w of one sign. A Gauss rule for w, in a variable that is logarithmic in s, turns that into a sum
// of a few exponentials. Nodes are added until the sum matches every true weight.
#include "layers/spiking/fractional.h"

#include "base/memory.h"

#include <math.h>

enum { DIRECT_LAGS = 8, POINTS = 1200 };

static double next_weight(mere_lag_weights weights, size_t lag, double before) {
    const double k = (double)lag;
    const double power = 1 - weights.order;
    return weights.scheme == MERE_L1_WEIGHTS ? pow(k, power) * expm1(power * log1p(1 / k))
                                             : before * (k - 1 - weights.order) / k;
}

double mere_alternating_sum(mere_lag_weights weights) {
    double sum = 1;
    double weight = 1;
    for (size_t lag = 1; lag <= weights.lags; lag++) {
        weight = next_weight(weights, lag, weight);
        sum += lag % 2 ? -weight : weight;
    }
    return sum;
}

// s w(s), but for a constant factor. Near 0 it grows as the power that near_zero gives.
static double density(mere_lag_weights weights, double s) {
    return weights.scheme == MERE_L1_WEIGHTS ? pow(s, weights.order - 1) * -expm1(-s)
                                             : s * pow(expm1(s), weights.order);
}

static double near_zero(mere_lag_weights weights) {
    return weights.order + (weights.scheme == MERE_GRUNWALD_WEIGHTS);
}

typedef struct {
    double knee;  // the variable is log(s + knee): rates well below it all look alike
    double points[POINTS], masses[POINTS];
    double values[2][POINTS];                                     // of the last two polynomials
    double centre[MERE_MOST_MODES], spread[MERE_MOST_MODES + 1];  // their recurrence
    double truth[];                                               // the weight of each lag, from 0
} gauss_rule;

// The trapezoid rule in log s, with masses that sum to 1.
static void sample(gauss_rule *rule, mere_lag_weights weights) {
    const double step = 0.04;
    const double fastest = 40.0 / DIRECT_LAGS;
    double total = 0;
    for (size_t p = 0; p < POINTS; p++) {
        const double s = fastest * exp(-step * (double)p);
        rule->points[p] = log(s + rule->knee);
        rule->masses[p] = density(weights, s) * exp(-s * (DIRECT_LAGS + 1));
        if (p == POINTS - 1) {
            rule->masses[p] /= -expm1(-step * near_zero(weights));  // and all the slower rates
        }
        total += rule->masses[p];
    }
    for (size_t p = 0; p < POINTS; p++) {
        rule->masses[p] /= total;
    }
}

// The Stieltjes procedure: the recurrence of the polynomials that are orthonormal for the masses.
static void orthogonalise(gauss_rule *rule) {
    for (size_t p = 0; p < POINTS; p++) {
        rule->values[0][p] = sqrt(rule->masses[p]);
    }
    for (size_t n = 0; n < MERE_MOST_MODES; n++) {
        const double *now = rule->values[n % 2];
        double *other = rule->values[1 - n % 2];
        for (size_t p = 0; p < POINTS; p++) {
            other[p] = rule->points[p] * now[p] - rule->spread[n] * other[p];
            rule->centre[n] += other[p] * now[p];
        }
        double squares = 0;
        for (size_t p = 0; p < POINTS; p++) {
            other[p] -= rule->centre[n] * now[p];
            squares += other[p] * other[p];
        }
        rule->spread[n + 1] = sqrt(squares);
        for (size_t p = 0; p < POINTS; p++) {
            other[p] /= rule->spread[n + 1];
        }
    }
}

// Runs the recurrence at x. Gives the number of nodes above x, and the mass of a node at x.
static size_t evaluate(const gauss_rule *rule, size_t nodes, double x, double *mass) {
    size_t sign_changes = 0;
    double squares = 0;
    double before = 0;
    double now = 1;
    for (size_t n = 0; n < nodes; n++) {
        const double next =
            ((x - rule->centre[n]) * now - rule->spread[n] * before) / rule->spread[n + 1];
        squares += now * now;
        sign_changes += (next < 0) != (now < 0);
        before = now;
        now = next;
    }
    *mass = 1 / squares;
    return sign_changes;
}

// Sets the modes to the rule with so many nodes, and gives the sum of the errors in the weights.
static double try_rule(const gauss_rule *rule, size_t nodes, mere_recall *recall) {
    double terms[MERE_MOST_MODES];
    for (size_t m = 0; m < nodes; m++) {
        double low = rule->points[POINTS - 1];
        double high = rule->points[0];
        double mass = 0;
        for (int halving = 0; halving < 58; halving++) {
            const double middle = (low + high) / 2;
            *(evaluate(rule, nodes, middle, &mass) > m ? &low : &high) = middle;
        }
        const double rate = fmax(exp(low) - rule->knee, 0);
        recall->mode[m].loss = -expm1(-rate);
        recall->mode[m].leaving = exp(-rate * (double)(recall->lags - DIRECT_LAGS));
        recall->mode[m].weight = mass * rule->truth[DIRECT_LAGS + 1];
    }
    recall->modes = nodes;
    double error = 0;
    for (size_t lag = DIRECT_LAGS + 1; lag <= recall->lags; lag++) {
        const size_t age = lag - DIRECT_LAGS - 1;
        double sum = 0;
        for (size_t m = 0; m < nodes; m++) {
            // from scratch now and then, or this check's own rounding would pile up
            terms[m] = age % 64 == 0 ? recall->mode[m].weight *
                                           exp(log1p(-recall->mode[m].loss) * (double)age)
                                     : terms[m] - recall->mode[m].loss * terms[m];
            sum += terms[m];
        }
        error += fabs(sum - rule->truth[lag]);
    }
    return error;
}

static bool fit_tail(gauss_rule *rule, mere_lag_weights weights, double tolerance,
                     mere_recall *recall) {
    rule->knee = 20 / (double)weights.lags;
    sample(rule, weights);
    orthogonalise(rule);
    for (size_t nodes = 12; nodes <= MERE_MOST_MODES; nodes += 2) {
        if (try_rule(rule, nodes, recall) <= tolerance) {
            return true;
        }
    }
    return false;
}

mere_status mere_recall_init(mere_recall *recall, mere_lag_weights weights, double scale,
                             size_t micro_steps) {
    // at order 1 the derivative is an ordinary one, and the other weights are 0
    const size_t lags = weights.lags =
        weights.order == 1 ? mere_min(weights.lags, 1) : weights.lags;
    *recall = (mere_recall){.lags = lags,
                            .direct = lags <= MERE_MOST_DIRECT_LAGS ? lags : DIRECT_LAGS,
                            .rows = lags + 1 + micro_steps};
    gauss_rule *rule = mere_alloc(1, sizeof *rule + (lags + 1) * sizeof(double));
    if (!rule) {
        return MERE_ENOMEM;
    }
    double size = rule->truth[0] = 1;
    for (size_t lag = 1; lag <= lags; lag++) {
        rule->truth[lag] = next_weight(weights, lag, rule->truth[lag - 1]);
        size += fabs(rule->truth[lag]);
    }
    const bool fitted = recall->direct == lags || fit_tail(rule, weights, 1e-13 * size, recall);
    for (size_t k = 0; k < recall->direct; k++) {
        recall->weights[k] = scale * rule->truth[k + 1];
    }
    for (size_t m = 0; m < recall->modes; m++) {
        recall->mode[m].weight *= scale;
    }
    free(rule);
    return fitted ? MERE_OK
                  : mere_fail(MERE_ENUMERIC,
                              "spiking: a memory of order %g and %zu lags cannot be "
                              "computed to rounding",
                              weights.order, lags);
}
