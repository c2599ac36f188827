// A ridge draws a rare class's output so far towards 0 that it hardly ever wins, and weights on the
// rows barely help where there are more features than rows. So a class that is to count for more
// than its number gets an offset. Other classes get none, since it would only add noise.
#include "classify/calibrate.h"

#include "evaluate/tally.h"

enum { FEWEST_FOR_AN_OFFSET = 3, MOST_STEPS = 20 };

// No class counts for less than this share of the average one, unless the weights say so.
static const double least_prior = 0.5;

typedef struct {
    double members, total;  // among all the examples
    double seen, weight;    // among those with estimates: their number and their weight
    double prior;           // its share of the likelihood
    bool moves;
    double probability, slope, curvature;
} class_record;

typedef struct {
    const mere_examples *examples;
    size_t count;
    const double *estimates;
    double *offsets;
    class_record *classes;
} calibration;

// Says whether any class gets an offset.
static bool find_priors(const calibration *c) {
    const mere_examples *examples = c->examples;
    double average = 0;
    for (size_t s = 0; s < examples->count; s++) {
        class_record *own = &c->classes[mere_example_class(examples, s)];
        own->members++;
        own->total += examples->weights[s];
        own->seen += s < c->count;
        own->weight += s < c->count ? examples->weights[s] : 0;
        average += examples->weights[s] / (double)examples->outputs;
    }
    double lightest = INFINITY;
    for (class_record *own = c->classes; own < c->classes + examples->outputs; own++) {
        const bool lifted = !examples->exact_weights && own->seen >= FEWEST_FOR_AN_OFFSET;
        own->prior = fmax(own->total / average, lifted ? least_prior : 0);
        lightest = own->members > 0 ? fmin(lightest, own->prior / own->members) : lightest;
    }
    bool any = false;
    for (class_record *own = c->classes; own < c->classes + examples->outputs; own++) {
        own->moves =
            own->seen >= FEWEST_FOR_AN_OFFSET && own->prior > 1.1 * lightest * own->members;
        any |= own->moves;
    }
    return any;
}

// Gives the slope of the cross-entropy in the sharpness, and notes those in the offsets. Labels
// are doubted by one part in count + 2, as in Platt (1999), so that a sample without errors does
// not lead to certainty.
static double find_slopes(const calibration *c, double sharpness) {
    const size_t outputs = c->examples->outputs;
    const double doubt = 1 / ((double)c->count + 2);
    for (size_t m = 0; m < outputs; m++) {
        c->classes[m].slope = c->classes[m].curvature = 0;
    }
    double slope = 0;
    for (size_t s = 0; s < c->count; s++) {
        const double *row = c->estimates + s * outputs;
        const size_t truth = mere_example_class(c->examples, s);
        const double weight =
            c->classes[truth].prior * c->examples->weights[s] / c->classes[truth].weight;
        double top = -INFINITY;
        for (size_t m = 0; m < outputs; m++) {
            top = fmax(top, row[m] + c->offsets[m]);
        }
        double sum = 0;
        for (size_t m = 0; m < outputs; m++) {
            sum += c->classes[m].probability = exp(sharpness * (row[m] + c->offsets[m] - top));
        }
        for (size_t m = 0; m < outputs; m++) {
            const double p = c->classes[m].probability / sum;
            const double excess = p - (m == truth ? 1 - doubt : doubt / (double)(outputs - 1));
            slope += weight * excess * (row[m] + c->offsets[m]);
            c->classes[m].slope += weight * excess;
            c->classes[m].curvature += weight * p * (1 - p);
        }
    }
    return slope;
}

// Newton's steps, for each class on its own, until they hardly change its odds.
static void find_offsets(const calibration *c, double sharpness) {
    double largest = INFINITY;
    for (size_t step = 0; step < MOST_STEPS && largest > 0.02; step++) {
        find_slopes(c, sharpness);
        largest = 0;
        for (size_t m = 0; m < c->examples->outputs; m++) {
            const class_record *own = &c->classes[m];
            const double bound = fmax(own->curvature, fabs(own->slope));
            const double change = own->moves && bound > 0 ? own->slope / bound : 0;
            c->offsets[m] -= change / sharpness;
            largest = fmax(largest, fabs(change));
        }
    }
}

// Bisects the slope, which is that of the profile likelihood since the offsets follow.
static double find_sharpness(const calibration *c, bool with_offsets) {
    // an offset is in the outputs' units, and would be huge for a sharpness near 0
    double low = with_offsets ? 1 : 0.1;
    double high = 1e3;
    while (high > 1.01 * low) {
        const double middle = sqrt(low * high);
        if (with_offsets) {
            find_offsets(c, middle);
        }
        *(find_slopes(c, middle) < 0 ? &low : &high) = middle;
    }
    return low;
}

mere_status mere_calibrate_classes(const mere_examples *examples, size_t count, double *estimates,
                                   double *offsets, double *sharpness) {
    const size_t outputs = examples->outputs;
    const calibration c = {examples, count, estimates, offsets,
                           mere_alloc(outputs, sizeof(class_record))};
    MERE_TRY(c.classes ? MERE_OK : MERE_ENOMEM);
    for (size_t m = 0; m < outputs; m++) {
        offsets[m] = 0;
    }
    *sharpness = find_sharpness(&c, find_priors(&c));
    for (size_t k = 0; k < count * outputs; k++) {
        estimates[k] += offsets[k % outputs];
    }
    free(c.classes);
    return MERE_OK;
}
