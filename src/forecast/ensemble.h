// The automatic forecaster's ensemble: its description, and the training of any model of
// predictors.
#ifndef MERE_FORECAST_ENSEMBLE_H
#define MERE_FORECAST_ENSEMBLE_H

#include "forecast/origins.h"
#include "forecast/panel.h"

typedef struct {
    size_t season, long_season;  // 1 for none
    size_t own_lags;             // of a second, longer autoregression; 0 for none
    size_t leads, lags;          // of the shared readout; 0 leads for none
    size_t neurons;              // of its reservoir; may be 0
    size_t reach;                // the farthest lead that has shares of its own
} mere_design;

// What suits a panel that has been cut, and these seasons.
mere_design mere_usual_design(const mere_panel *panel, size_t season, size_t long_season);

// Its shares are left for training to choose.
mere_spec *mere_design_network(const mere_design *design, const mere_data *data);

// Gives a direct readout the usual reservoir, of that size.
mere_status mere_set_reservoir(mere_spec *direct, size_t neurons);

// A visitor of layers, which gives a direct readout that has no reservoir the usual one.
mere_status mere_add_reservoir(mere_spec *layer, void *unused);

// Whether a description is of predictors, and so is trained here.
bool mere_describes_predictors(const mere_spec *network);

// The steps that were asked for, or if that is 0 those that suit the season.
size_t mere_steps_for(size_t asked, const mere_panel *panel, size_t season);

// Cuts a panel for a model of predictors.
void mere_cut_for(const mere_model *model, size_t asked, mere_panel *panel);

// Fits the shared readout, and chooses the shares and the priors of known inputs unless the
// description states them. The paths are those of the backtest, from the panel's cuts; release
// them even after a failure.
mere_status mere_train_predictors(const mere_panel *panel, mere_model *model, mere_paths *paths);

// The season of a model of predictors; 1 if it has none.
size_t mere_predictors_season(const mere_model *model);

// Writes a line for people, which the caller releases with free().
mere_status mere_describe_predictors(const mere_model *model, char **line);

#endif
