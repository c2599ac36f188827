// What convolutions and oscillators share: weighted sums of their inputs' recent values.
#ifndef MERE_LAYERS_FILTERS_BANK_H
#define MERE_LAYERS_FILTERS_BANK_H

#include "kernels/filters.h"
#include "layers/code/program.h"

#define MERE_BANK_OPTIONS(kind)                                                                    \
    {MERE_OPTION(kind, neurons, MERE_COUNT), .required = true, .min = 1, .max = MERE_MOST_WIDTH,   \
     .help = "the number of filters"},                                                             \
        {MERE_OPTION(kind, channels, MERE_COUNT), .fallback = 6, .min = 1, .max = MERE_MOST_WIDTH, \
         .help = "the most inputs that a random filter hears"},                                    \
        {MERE_OPTION(kind, difference, MERE_FLAG),                                                 \
         .help = "hear each input's change since the step before"},                                \
    {                                                                                              \
        MERE_OPTION(kind, smoothing, MERE_REAL),                                                   \
            .fallback = 1, .min = 1, .max = 1e9,                                                   \
            .help = "the steps over which each input is first averaged, exponentially; 1 for none" \
    }

typedef struct {
    const char *weights;  // the option that holds them: neurons x (taps x inputs), by taps
    size_t taps, dilation, channels;
    bool centred, difference;
    double smoothing;
} mere_bank_shape;

#define MERE_BANK_SHAPE(given)                                                                     \
    .channels = (given)->channels, .difference = (given)->difference,                              \
    .smoothing = (given)->smoothing

extern const mere_layer_ops mere_convolution_ops, mere_oscillators_ops;

// The option that holds a bank's weights; NULL for any other layer.
static inline const char *mere_bank_weights(const mere_layer *layer) {
    return layer->ops == &mere_convolution_ops   ? "kernels"
           : layer->ops == &mere_oscillators_ops ? "input_weights"
                                                 : NULL;
}

// Only the inputs that have a weight are heard, and have a past.
typedef struct {
    mere_bank_shape shape;
    size_t *heard;
    size_t heard_count;
    mere_panels panels;  // whose taps are numbered tap x heard_count + the place in `heard`
} mere_bank;

// Draws the weights and sets the layer's needs. Its state begins with `own` reals of its own.
mere_status mere_bank_build(mere_layer *layer, mere_builder *builder, mere_bank_shape shape,
                            size_t own);

// Release the bank even after a failure.
mere_status mere_bank_pack(const mere_layer *layer, mere_bank_shape shape, mere_bank *bank,
                           size_t *multiply_adds);
void mere_bank_release(mere_bank *bank);

// Writes the sums for up to MERE_FILTER_STEPS steps of a block from `first` on, and returns them.
mere_view mere_bank_forward(const mere_layer *layer, const mere_bank *bank, const mere_block *block,
                            size_t first);

// Adds the operations that leave the sums in `out`.
void mere_bank_lower(const mere_layer *layer, const mere_bank *bank, mere_program *program,
                     mere_slice in, mere_slice out);

// Random weights for a layer's outputs; NULL when memory is short.
mere_matrix *mere_bank_draw(const mere_layer *layer, mere_bank_shape shape);

#endif
