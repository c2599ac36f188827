// Random filters, as in ROCKET (Dempster, Petitjean and Webb 2020). Each panel of them hears its
// own few inputs, mostly one or two, so that a pattern in one channel is not drowned by the rest.
#include "base/random.h"
#include "layers/filters/bank.h"

// Floyd's sampling, kept in rising order.
static size_t choose_inputs(mere_random *random, size_t inputs, size_t most, size_t *chosen) {
    const size_t count = mere_min((size_t)pow((double)most + 1, mere_random_unit(random)), most);
    for (size_t n = 0; n < count; n++) {
        const size_t newest = inputs - count + n;
        size_t input = mere_random_below(random, newest + 1);
        for (size_t k = 0; k < n; k++) {
            input = chosen[k] == input ? newest : input;
        }
        size_t at = n;
        for (; at > 0 && chosen[at - 1] > input; at--) {
            chosen[at] = chosen[at - 1];
        }
        chosen[at] = input;
    }
    return count;
}

// Writes taps x count weights. Each input gets a random gain, so that the filters differ in whom
// they mainly hear.
static void draw_filter(mere_random *random, mere_bank_shape shape, size_t count, double *weights) {
    mere_random_normals(random, shape.taps * count, weights);
    double squares = 0;
    for (size_t c = 0; c < count; c++) {
        double mean = 0;
        for (size_t k = 0; shape.centred && shape.taps > 1 && k < shape.taps; k++) {
            mean += weights[k * count + c] / (double)shape.taps;
        }
        const double gain = count > 1 ? pow(mere_random_normal(random), 2) : 1;
        for (size_t k = c; k < shape.taps * count; k += count) {
            weights[k] = gain * (weights[k] - mean);
            squares += weights[k] * weights[k];
        }
    }
    for (size_t k = 0; squares > 0 && k < shape.taps * count; k++) {
        weights[k] /= sqrt(squares);
    }
}

mere_matrix *mere_bank_draw(const mere_layer *layer, mere_bank_shape shape) {
    const size_t most = mere_min(shape.channels, layer->inputs);
    const size_t rows = layer->outputs;
    const size_t cols = shape.taps * layer->inputs;
    size_t *chosen = mere_alloc(most, sizeof *chosen);
    mere_matrix *drawn =
        chosen ? mere_matrix_sparse(rows, cols, mere_times(rows, shape.taps * most)) : NULL;
    mere_random random = mere_random_from(mere_seed_for(layer->seed, shape.weights));
    for (size_t i = 0, count = 0; drawn && i < rows; i++) {
        count = i % MERE_PANEL ? count : choose_inputs(&random, layer->inputs, most, chosen);
        const size_t start = drawn->starts[i];
        draw_filter(&random, shape, count, drawn->values + start);
        for (size_t k = 0; k < shape.taps * count; k++) {
            drawn->columns[start + k] = (uint32_t)(k / count * layer->inputs + chosen[k % count]);
        }
        drawn->starts[i + 1] = start + shape.taps * count;
    }
    free(chosen);
    if (!drawn || mere_matrix_entries(drawn) < rows * cols) {
        return drawn;
    }
    mere_matrix *dense = mere_matrix_copy_dense(mere_matrix_view(drawn));
    mere_matrix_free(drawn);
    return dense;
}
