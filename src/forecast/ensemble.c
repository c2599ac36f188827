#include "forecast/ensemble.h"

#include "base/text.h"
#include "forecast/priors.h"
#include "forecast/shared_readout.h"
#include "forecast/shares.h"

#include <string.h>

enum { USUAL_NEURONS = 100, MOST_LAGS = 512, MOST_OWN_LAGS = 80 };
enum { LONG_SERIES = 200, LEAST_SHARED_ROWS = 40 };

mere_design mere_usual_design(const mere_panel *panel, size_t season, size_t long_season) {
    const size_t length = panel->length;
    const size_t leads = mere_min(panel->steps, mere_max(length / 3, 1));
    const size_t cycle = 3 * long_season < MOST_LAGS ? mere_max(long_season, season) : season;
    const size_t wanted = mere_max(mere_max(3 * cycle + 1, leads), length >= LONG_SERIES ? 32 : 8);
    size_t rows = 0;
    for (size_t s = 0; s < panel->data.count; s++) {
        rows += (panel->cuts[s] - mere_min(panel->cuts[s], leads + season)) * panel->data.targets;
    }
    return (mere_design){.season = season,
                         .long_season = long_season,
                         .reach = mere_max(panel->steps, length),
                         .own_lags =
                             length >= LONG_SERIES ? mere_min(length / 12, MOST_OWN_LAGS) : 0,
                         .leads = rows >= LEAST_SHARED_ROWS ? leads : 0,
                         .lags = mere_min(mere_min(wanted, MOST_LAGS), mere_max(length * 2 / 3, 2)),
                         .neurons = rows >= 10 * (size_t)USUAL_NEURONS ? USUAL_NEURONS : 0};
}

mere_status mere_set_reservoir(mere_spec *direct, size_t neurons) {
    return mere_spec_set_spec(
        direct, "layer",
        mere_esn(neurons, .weights = mere_sparse(.radius = 0.7, .degree = mere_min(neurons, 6)),
                 .input_weights = mere_uniform(.scale = 0.5), .bias = mere_uniform(.scale = 0.5),
                 .leak = mere_log_uniform(.low = 0.1, .high = 1)));
}

mere_status mere_add_reservoir(mere_spec *layer, void *unused) {
    (void)unused;
    const bool lacks = strcmp(layer->kind->name, "direct") == 0 && !mere_spec_has(layer, "layer");
    return lacks ? mere_set_reservoir(layer, USUAL_NEURONS) : MERE_OK;
}

static mere_spec *shared_member(const mere_design *design, size_t others) {
    const size_t other_lags =
        mere_max(mere_min(mere_max(design->leads, 8), 160 / mere_max(others, 5)), 1);
    mere_spec *direct = mere_direct(.leads = design->leads, .lags = design->lags,
                                    .season = design->season, .other_lags = other_lags);
    const mere_status status =
        design->neurons ? mere_set_reservoir(direct, design->neurons) : MERE_OK;
    return status == MERE_OK ? direct : mere_spec_failed(direct, status);
}

mere_spec *mere_design_network(const mere_design *design, const mere_data *data) {
    const size_t season = design->season;
    const size_t longer = design->long_season;
    // a year ago says little of a day
    const size_t lagged = longer % season == 0 ? longer : 1;
    mere_spec *members[5] = {mere_smoothing(.season = season, .long_season = longer),
                             mere_autoregression(.season = season, .long_season = lagged)};
    size_t count = 2;
    if (design->own_lags) {
        members[count++] =
            mere_autoregression(.lags = design->own_lags, .penalty = 100, .season = season);
    }
    if (design->leads) {
        members[count++] = shared_member(design, data->inputs - data->targets - data->known);
    }
    const size_t bands = mere_band_of(design->reach) + 1;
    mere_spec *predictor = mere_robust(mere_combination(members, .bands = bands), .season = season,
                                       .long_season = longer);
    if (data->known) {
        predictor = mere_known_inputs(predictor, .known = data->known, .season = season);
    }
    return mere_network(
        mere_list(mere_each_target(mere_closed_loop(predictor), .targets = data->targets)),
        .standardise = false);
}

bool mere_describes_predictors(const mere_spec *network) {
    if (!network || network->kind != &mere_network_kind) {
        return false;
    }
    mere_spec *const *layers = ((const mere_network_options *)network->options)->layers;
    return layers && layers[0] && !layers[1] && layers[0]->kind == &mere_each_target_ops.kind;
}

size_t mere_predictors_season(const mere_model *model) {
    const mere_layer *smoothing = mere_predictor_find(model->body, MERE_SMOOTHING);
    return smoothing ? ((const mere_smoothing_options *)smoothing->options)->season : 1;
}

size_t mere_steps_for(size_t asked, const mere_panel *panel, size_t season) {
    const size_t usual = mere_min(mere_max(2 * season, 12), 48);
    return asked ? asked : mere_min(usual, mere_max(panel->length / 4, 1));
}

void mere_cut_for(const mere_model *model, size_t asked, mere_panel *panel) {
    const size_t season = mere_predictors_season(model);
    mere_panel_cut(panel, mere_steps_for(asked, panel, season), season);
}

mere_status mere_train_predictors(const mere_panel *panel, mere_model *model, mere_paths *paths) {
    const mere_layer *ensemble = mere_predictor_find(model->body, MERE_COMBINATION);
    const bool weighs = ensemble && !mere_spec_has(ensemble->spec, "shares");
    MERE_TRY(mere_paths_within(paths, &panel->data, panel->steps, panel->cuts,
                               mere_predictors_season(model)));
    MERE_TRY(mere_choose_priors(panel, model));
    mere_matrix *final = NULL;
    mere_status status = mere_fit_shared_readout(panel, model, &final);
    if (status == MERE_OK) {
        status = mere_paths_run(
            paths, model, (mere_paths_options){.members = weighs, .progress = panel->progress});
    }
    status = status == MERE_OK && weighs ? mere_choose_shares(paths, panel->length, model) : status;
    status = status == MERE_OK && final ? mere_set_shared_readout(model, final) : status;
    mere_matrix_free(final);
    return status;
}

static void describe_member(const mere_layer *member, mere_text *text) {
    if (member == mere_predictor_find(member, MERE_AUTOREGRESSION)) {
        mere_text_add(text, "own readout of %zu lags",
                      ((const mere_autoregression_options *)member->options)->lags);
    } else if (member == mere_predictor_find(member, MERE_DIRECT)) {
        mere_text_add(text, "shared readout of %zu lags",
                      ((const mere_direct_options *)member->options)->lags);
        if (member->child_count) {
            mere_text_add(text, " and %zu neurons", member->children[0]->outputs);
        }
    } else {
        mere_text_add(text, "%s", member->ops->kind.name);
    }
}

mere_status mere_describe_predictors(const mere_model *model, char **line) {
    const mere_layer *ensemble = mere_predictor_find(model->body, MERE_COMBINATION);
    const mere_layer *smoothing = mere_predictor_find(model->body, MERE_SMOOTHING);
    mere_text text = {0};
    mere_text_add(&text, "an ensemble");
    for (size_t k = 0; ensemble && k < ensemble->child_count; k++) {
        const mere_array shares = mere_layer_matrix(ensemble, "shares");
        double own = 0;
        double all = 1e-300;
        for (size_t i = 0; i < mere_min(shares.rows, 3) * shares.cols; i++) {
            own += i % shares.cols == k ? shares.values[i] : 0;
            all += shares.values[i];
        }
        mere_text_add(&text, k ? ", " : " of ");
        describe_member(ensemble->children[k], &text);
        mere_text_add(&text, " (%ld%%)", lround(100 * own / all));
    }
    const mere_smoothing_options *given = smoothing ? smoothing->options : NULL;
    if (given && given->long_season > 1) {
        mere_text_add(&text, "; seasons of %zu and %zu rows", given->season, given->long_season);
    } else if (given && given->season > 1) {
        mere_text_add(&text, "; a season of %zu rows", given->season);
    } else {
        mere_text_add(&text, "; no season");
    }
    return mere_text_finish(&text, line);
}
