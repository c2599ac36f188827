#include "forecast/recipe.h"

#include "base/text.h"

double mere_input_scale_for(double scale, size_t inputs) {
    scale /= sqrt((double)inputs);
    const double shift = pow(10, 1 - floor(log10(scale)));
    return round(scale * shift) / shift;
}

static mere_spec *reservoir(const mere_recipe *recipe) {
    const size_t degree =
        mere_min(recipe->neurons, recipe->solver == MERE_SOLVER_ORTHOGONAL ? 3 : 10);
    const double low = recipe->slowest_leak;
    const double high = recipe->fastest_leak;
    mere_spec *cell = mere_esn(
        recipe->neurons, .weights = mere_sparse(.radius = recipe->radius, .degree = degree),
        .input_weights = mere_uniform(.scale = recipe->input_scale),
        .leak = low < high ? mere_log_uniform(.low = low, .high = high) : mere_constant(high));
    mere_status status =
        recipe->noise > 0 ? mere_spec_set_real(cell, "input_noise", recipe->noise) : MERE_OK;
    if (status == MERE_OK && recipe->bias > 0) {
        status = mere_spec_set_spec(cell, "bias", mere_uniform(recipe->bias));
    }
    return status == MERE_OK ? cell : mere_spec_failed(cell, status);
}

static mere_spec *readout(const mere_recipe *recipe, size_t inputs) {
    const size_t tapped = recipe->taps * inputs * (recipe->season > 0 ? 2 : 1);
    // an option that is 0 and not written out keeps its default, and stays out of the description
    const mere_ridge_options options = {.penalty = recipe->penalty,
                                        .solver = recipe->solver,
                                        .favoured = recipe->neurons > 0 ? tapped : 0,
                                        .bounded = recipe->bounded,
                                        .margin = recipe->margin,
                                        .residual = recipe->residual,
                                        .residual_from = recipe->residual ? recipe->first_own : 0};
    return mere_spec_from_options("ridge", &options, sizeof options);
}

mere_spec *mere_recipe_network(const mere_recipe *recipe, size_t inputs) {
    mere_spec *taps = mere_delay(.delays = recipe->taps - 1);
    if (recipe->season > 0) {
        taps = mere_chain(taps, mere_delay(.delays = 1, .stride = recipe->season));
    }
    // A readout's large weights cancel only in states like those that it was fitted on.
    const size_t settling = recipe->neurons > 0 ? 100 : 0;
    const size_t priming = mere_max(recipe->taps - 1 + recipe->season, settling);
    if (recipe->degree > 0) {
        return mere_network(
            mere_list(taps, mere_polynomial(recipe->degree), readout(recipe, inputs)),
            .priming = priming);
    }
    mere_spec *body = recipe->neurons > 0 ? mere_parallel(taps, reservoir(recipe)) : taps;
    return mere_network(mere_list(body, readout(recipe, inputs)), .priming = priming);
}

// Over the outputs, the geometric mean.
static double chosen_penalty(const mere_model *fitted) {
    const mere_matrix *chosen = mere_spec_held(fitted->readout->spec, "chosen_penalty");
    double logs = 0;
    for (size_t m = 0; chosen && m < chosen->rows; m++) {
        logs += log(chosen->values[m]) / (double)chosen->rows;
    }
    return exp(logs);
}

static void describe_reservoir(const mere_recipe *recipe, mere_text *text) {
    mere_text_add(text, "%zu neuron%s (radius %g, input scale %g, leak %g", recipe->neurons,
                  recipe->neurons > 1 ? "s" : "", recipe->radius, recipe->input_scale,
                  recipe->slowest_leak);
    if (recipe->slowest_leak < recipe->fastest_leak) {
        mere_text_add(text, " to %g", recipe->fastest_leak);
    }
    if (recipe->noise > 0) {
        mere_text_add(text, ", training noise %g", recipe->noise);
    }
    mere_text_add(text, ") and ");
}

mere_status mere_recipe_describe(const mere_recipe *recipe, const mere_model *fitted, char **line) {
    mere_text text = {0};
    if (recipe->neurons > 0) {
        describe_reservoir(recipe, &text);
    } else if (recipe->degree > 0) {
        mere_text_add(&text, "a polynomial of degree %zu in ", recipe->degree);
    } else {
        mere_text_add(&text, "no reservoir, since none did better than a linear model of ");
    }
    if (recipe->taps == 1) {
        mere_text_add(&text, "the present input");
    } else {
        mere_text_add(&text, "the last %zu inputs", recipe->taps);
    }
    if (recipe->season > 0) {
        mere_text_add(&text, ", now and %zu rows earlier", recipe->season);
    }
    mere_text_add(&text, ", penalty %.2g",
                  recipe->penalty > 0 ? recipe->penalty : chosen_penalty(fitted));
    if (recipe->residual) {
        mere_text_add(&text, " towards the last value");
    }
    if (recipe->bounded) {
        mere_text_add(&text, ", outputs bounded near the fitted range");
    }
    return mere_text_finish(&text, line);
}
