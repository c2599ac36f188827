#include "classify/blocks.h"

enum {
    TAPS = 9,
    LEVELS = 4,
    RIVALS = 8,           // and branches are multiples of this, where they can be
    FEWEST_BRANCHES = 6,  // of a bank, so that even a small one has several time scales
    MOST_BRANCHES = 1000,
};

// One of a block's branches.
typedef struct {
    size_t length, channels;
    size_t number, neurons;
    double scale;  // from 0 for the block's finest time scale to 1 for its coarsest
} branch;

typedef struct block block;
struct block {
    const char *name;
    mere_spec *(*make)(const block *own, branch b);
    size_t neurons;  // usually, for one channel
    size_t widest;   // branch, whose steps should stay in the first-level cache; 0 for only one
    mere_statistic statistic;
    size_t segments;

    // Only for convolutions.
    double reach;      // of the longest kernel, as a share of the length
    double smoothing;  // as a share of the dilation, against aliasing
    bool difference, hears_level;
};

static mere_spec *pool_for(const block *own, branch b, size_t skip) {
    const size_t segments = mere_min(own->segments, b.length);
    const mere_pool_options pool = {.statistic = own->statistic,
                                    .segments = segments > 1 ? segments : 0,
                                    .steps =
                                        segments > 1 ? (b.length + segments / 2) / segments : 0,
                                    .skip = skip,
                                    .levels = own->statistic == MERE_PPV ? LEVELS : 0,
                                    .rivals = own->statistic != MERE_WINS ? 0
                                              : b.neurons % RIVALS        ? b.neurons
                                                                          : RIVALS};
    return mere_spec_from_options("pool", &pool, sizeof pool);
}

// Every other branch leaves out the steps at which its kernels still reach before the start, as
// MiniRocket's unpadded kernels do. The rest see where in the sequence a shape is.
static mere_spec *convolutions(const block *own, branch b) {
    const size_t taps = mere_min(TAPS, mere_max(b.length, 2));
    const double longest = fmin(own->reach * (double)(b.length - 1) / (double)(taps - 1), 1e6);
    const size_t dilation = (size_t)(pow(fmax(longest, 1), b.scale) + 1e-9);
    const bool skips = b.number % 2 == 0 && own->statistic != MERE_WINS && own->segments <= 1;
    return mere_chain(
        mere_convolution(b.neurons, .difference = own->difference, .taps = taps,
                         .dilation = dilation, .centred = !own->hears_level,
                         .smoothing = fmax(1, own->smoothing * (double)dilation)),
        pool_for(own, b, skips ? mere_min((taps - 1) * dilation, b.length * 3 / 4) : 0));
}

// They hear differences, so that the slow ones do not answer to the level alone.
static mere_spec *oscillators(const block *own, branch b) {
    const double slowest = fmin(2 * M_PI / (double)b.length, 1);
    return mere_chain(mere_oscillators(b.neurons, .difference = true, .channels = 32,
                                       .frequency = mere_log_uniform(.low = slowest, .high = 2.8)),
                      pool_for(own, b, 0));
}

static mere_spec *reservoir(const block *own, branch b) {
    mere_spec *cell =
        mere_esn(b.neurons, .weights = mere_sparse(.radius = 0.9, .degree = mere_min(b.neurons, 3)),
                 .input_weights = mere_uniform(.scale = 0.5 / sqrt((double)b.channels)),
                 .bias = mere_uniform(.scale = 0.5),
                 .leak = mere_log_uniform(.low = fmin(4 / (double)b.length, 0.5), .high = 1));
    return mere_chain(mere_extend(cell), pool_for(own, b, 0));
}

// The reservoir comes first, so that the seed of its weights does not depend on which others stay.
static const block blocks[MERE_BLOCKS] = {
    {"reservoir", reservoir, 48, 0, MERE_MEAN, .segments = 10},
    {"convolutions", convolutions, 512, 32, MERE_PPV, .reach = 1, .smoothing = 0.5},
    {"differences", convolutions, 512, 32, MERE_PPV, .reach = 1, .difference = true},
    {"smoothed differences", convolutions, 512, 32, MERE_PPV, .reach = 1, .smoothing = 0.5,
     .difference = true},
    {"competing kernels", convolutions, 768, 128, MERE_WINS, .reach = 1},
    {"oscillators", oscillators, 512, 64, .statistic = MERE_PPV},
    {"segmented convolutions", convolutions, 128, 16, MERE_PPV, 4, 0.5, 0.5, .hears_level = true},
    {"max-pooled convolutions", convolutions, 128, 16, MERE_MAX, .reach = 1, .smoothing = 0.25},
};

const char *mere_block_name(size_t index) {
    return blocks[index].name;
}

// A filter hears only a few channels, so many channels need more filters.
size_t mere_block_usual_neurons(size_t index, size_t channels) {
    return blocks[index].neurons * (channels < 4 ? 1 : channels < 32 ? 2 : 3);
}

static size_t branch_count(const mere_mixture *mixture, size_t index) {
    const size_t neurons = mixture->neurons[index];
    const size_t widest = blocks[index].widest;
    const size_t fewest = mere_min(mere_divide_up(neurons, RIVALS), widest ? FEWEST_BRANCHES : 1);
    return mere_min(mere_max(widest ? mere_divide_up(neurons, widest) : 0, fewest), MOST_BRANCHES);
}

static branch branch_at(const mere_mixture *mixture, size_t index, size_t number) {
    const size_t count = branch_count(mixture, index);
    const size_t neurons = mixture->neurons[index];
    const size_t groups = mere_divide_up(neurons, RIVALS);
    const size_t end = mere_min((number + 1) * groups / count * RIVALS, neurons);
    return (branch){mixture->length, mixture->channels, number,
                    end - number * groups / count * RIVALS,
                    count > 1 ? (double)number / (double)(count - 1) : 0.5};
}

mere_spec *mere_blocks_network(const mere_mixture *mixture) {
    mere_spec **branches = mere_alloc((size_t)MERE_BLOCKS * MOST_BRANCHES + 1, sizeof(mere_spec *));
    if (!branches) {
        return mere_spec_failed(NULL, MERE_ENOMEM);
    }
    for (size_t index = 0, used = 0; index < MERE_BLOCKS; index++) {
        for (size_t k = 0; k < branch_count(mixture, index); k++) {
            branches[used++] = blocks[index].make(&blocks[index], branch_at(mixture, index, k));
        }
    }
    mere_spec *network =
        mere_network(mere_list(MERE_SPEC(parallel, branches), mere_ridge()), .precision = MERE_F32);
    free(branches);
    return network;
}

void mere_blocks_starts(const mere_mixture *mixture, const mere_model *model,
                        size_t starts[MERE_BLOCKS + 1]) {
    mere_layer *const *branches = model->body->children[0]->children;
    starts[0] = 0;
    for (size_t index = 0; index < MERE_BLOCKS; index++) {
        starts[index + 1] = starts[index];
        for (size_t k = 0; k < branch_count(mixture, index); k++) {
            starts[index + 1] += (*branches++)->outputs;
        }
    }
}
