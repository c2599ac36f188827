// Log band energies of sound, from a filter bank on the mel scale. Each band is two equal two-pole
// resonators in series after a first difference, which is about a gammatone filter of order 2.
// Unlike a Fourier transform it needs no window of past samples, and takes blocks of any size.
#include "kernels/bands.h"

#include "layers/code/program.h"

#include <complex.h>
#include <string.h>

// Speech recorded at a usual level then lies within about 2 of 0.
static mere_spec *usual_mean(void) {
    return mere_constant(-14);
}

static mere_spec *usual_deviation(void) {
    return mere_constant(4);
}

static const mere_option options[] = {
    {MERE_OPTION(bands, sample_rate, MERE_REAL), .required = true, .min = 1, .max = 1e7,
     .help = "samples a second; each step's inputs are the next so many samples"},
    {MERE_OPTION(bands, count, MERE_COUNT), .fallback = 24, .min = 1, .max = 4096,
     .help = "the number of bands"},
    {MERE_OPTION(bands, low, MERE_REAL), .optional = true, .min = 0, .max = 1e7,
     .help = "the lowest band's lower edge in hertz; if absent, 100 or at most 1/80 of the rate"},
    {MERE_OPTION(bands, high, MERE_REAL), .optional = true, .min = 0, .max = 1e7,
     .help = "the highest band's upper edge; if absent, 95% of half the rate"},
    {MERE_OPTION(bands, floor, MERE_REAL), .fallback = 1e-10, .min = 1e-20, .max = 1e20,
     .help = "added to each energy, so that fainter sound counts as silence"},
    {MERE_OPTION(bands, mean, MERE_WEIGHTS), .fallback_spec = usual_mean,
     .help = "subtracted from each band's logarithm"},
    {MERE_OPTION(bands, deviation, MERE_WEIGHTS), .fallback_spec = usual_deviation, .min = 1e-20,
     .max = 1e20, .help = "what the result is divided by"},
    {0},
};

static double lowest(const mere_spec *spec) {
    const mere_bands_options *given = spec->options;
    return mere_spec_has(spec, "low") ? given->low : fmin(100, given->sample_rate / 80);
}

static double highest(const mere_spec *spec) {
    const mere_bands_options *given = spec->options;
    return mere_spec_has(spec, "high") ? given->high : 0.475 * given->sample_rate;
}

static mere_status check(const mere_spec *spec) {
    const double limit = ((const mere_bands_options *)spec->options)->sample_rate / 2;
    return lowest(spec) + 1e-6 * limit < highest(spec) && highest(spec) <= limit
               ? MERE_OK
               : mere_fail(MERE_EINVAL,
                           "bands: \"high\" must lie above \"low\", %g, and be at most half the "
                           "sample rate, %g, not %g",
                           lowest(spec), limit, highest(spec));
}

static double width(const mere_spec *spec, double inputs, mere_totals *totals) {
    (void)inputs;
    totals->lags += 1;
    return (double)((const mere_bands_options *)spec->options)->count;
}

// The state is the filters', then each band's energy in the step before, then the last sample.
static mere_status build(mere_layer *layer, mere_builder *builder) {
    (void)builder;
    layer->needs.state = (MERE_BAND_STATE + 1) * layer->outputs + 1;
    MERE_TRY(mere_layer_draw_vector(layer, "mean", layer->outputs));
    return mere_layer_draw_vector(layer, "deviation", layer->outputs);
}

// ---- The filters

// A row of each, as long as the padded bank.
enum { FIRST, SECOND, GAIN, SCALE, COEFFICIENTS };

typedef struct {
    mere_band_bank bank;
    double *rows[COEFFICIENTS];
} design;

// The frequency at that share of the way up the mel scale.
static double frequency_at(const mere_spec *spec, double share) {
    const double knee = 700;
    const double low = knee + lowest(spec);
    return low * pow((knee + highest(spec)) / low, share) - knee;
}

static void design_band(const mere_layer *layer, size_t band, design *made) {
    const double rate = ((const mere_bands_options *)layer->options)->sample_rate;
    const double count = (double)layer->outputs;
    const double angle = 2 * M_PI * frequency_at(layer->spec, ((double)band + 0.5) / count) / rate;
    const double span = frequency_at(layer->spec, (double)(band + 1) / count) -
                        frequency_at(layer->spec, (double)band / count);
    // two sections in series pass half the power over 0.644 of the width of one
    const double radius = exp(-M_PI * span / 0.644 / rate);
    const double first = made->rows[FIRST][band] = 2 * radius * cos(angle);
    const double second = made->rows[SECOND][band] = -radius * radius;
    const double complex delay = cos(angle) - sin(angle) * (double complex)I;
    const double resonance = cabs(1 - (first + second * delay) * delay);
    const double gain = resonance * resonance / cabs(1 - delay);  // for 1 at the centre
    made->rows[GAIN][band] = gain * gain / (2 * (double)layer->inputs);
    made->rows[SCALE][band] = 1 / mere_layer_matrix(layer, "deviation").values[band];
}

static void release(void *packed) {
    design *made = packed;
    if (made) {
        free(made->bank.first);
        free(made->bank.second);
        free(made->rows[0]);
        free(made);
    }
}

static mere_status pack(const mere_layer *layer, void **packed, size_t *multiply_adds) {
    const size_t padded = mere_round_up(layer->outputs, MERE_BAND_GROUP);
    design *made = *packed = mere_alloc(1, sizeof *made);
    double *rows = made ? mere_alloc(COEFFICIENTS * padded, sizeof *rows) : NULL;
    if (!rows) {
        return MERE_ENOMEM;
    }
    for (size_t k = 0; k < COEFFICIENTS; k++) {
        made->rows[k] = rows + k * padded;
    }
    for (size_t band = 0; band < layer->outputs; band++) {
        design_band(layer, band, made);
    }
    made->bank =
        (mere_band_bank){layer->outputs, mere_reals_from(layer->target, made->rows[FIRST], padded),
                         mere_reals_from(layer->target, made->rows[SECOND], padded)};
    *multiply_adds = ((MERE_BAND_STATE + 1) * layer->inputs + 2) * layer->outputs;
    return made->bank.first && made->bank.second ? MERE_OK : MERE_ENOMEM;
}

// ---- Running

static void forward(const mere_layer *layer, const mere_block *block) {
    const design *made = layer->packed;
    const mere_target target = layer->target;
    const double least = ((const mere_bands_options *)layer->options)->floor;
    const double *mean = mere_layer_matrix(layer, "mean").values;
    const size_t lanes = block->memory->lanes;
    const size_t feature = block->memory->feature;
    for (size_t lane = 0; lane < lanes; lane++) {
        const size_t offset = lane * mere_real_size(target);
        char *filters = mere_layer_state(layer, block->memory).data + offset;
        char *before = filters + MERE_BAND_STATE * layer->outputs * feature;
        char *last = before + layer->outputs * feature;
        for (size_t t = 0; t < block->in.steps; t++) {
            char *out = (char *)mere_view_step(&block->out, t) + offset;
            mere_bands_for(target)->energies(&made->bank,
                                             (char *)mere_view_step(&block->in, t) + offset,
                                             layer->inputs, last, filters, out, lanes);
            for (size_t i = 0; i < layer->outputs; i++) {
                const double energy = made->rows[GAIN][i] * mere_real_get(target, out, i * lanes);
                const double level = log(least + energy + mere_real_get(target, before, i * lanes));
                mere_real_set(target, before, i * lanes, energy);
                mere_real_set(target, out, i * lanes, (level - mean[i]) * made->rows[SCALE][i]);
            }
        }
    }
}

static void lower(const mere_layer *layer, mere_program *program, mere_slice in, mere_slice out) {
    const design *made = layer->packed;
    const double *mean = mere_layer_matrix(layer, "mean").values;
    double *table = mere_lower_doubles(program, 1 + 5 * out.count);
    for (size_t i = 0; table && i < out.count; i++) {
        table[0] = ((const mere_bands_options *)layer->options)->floor;
        const double own[] = {made->rows[FIRST][i], made->rows[SECOND][i], made->rows[GAIN][i],
                              mean[i], made->rows[SCALE][i]};
        memcpy(table + 1 + 5 * i, own, sizeof own);
    }
    const mere_slice filters =
        mere_lower_array(program, "filters", MERE_STATE, MERE_TYPE_WIDE, NULL, 1 + 6 * out.count);
    mere_lower_call(program, "band_energies", layer->multiply_adds, out, mere_whole(out.count), in,
                    mere_whole(in.count), filters,
                    mere_lower_reals(program, "design", table, 1 + 5 * out.count));
    free(table);
}

const mere_layer_ops mere_bands_ops = {
    .kind = {MERE_KIND(bands, MERE_FAMILY_LAYER, options), .check = check,
             .help = "the log energies of a block of sound, in bands on the mel scale"},
    .width = width,
    .build = build,
    .pack = pack,
    .release = release,
    .forward = forward,
    .lower = lower,
};
