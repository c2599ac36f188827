// The inside of a model.
//
// The spec, with the matrices that it holds, is the whole truth: everything else is built from it.
// So a model is saved by storing its spec, and transformed by editing a copy of its spec and
// building that. To change one safely, work on a copy and then swap.
#ifndef MERE_MODEL_MODEL_H
#define MERE_MODEL_MODEL_H

#include "layers/layer.h"
#include "model/excerpt.h"

extern const mere_kind mere_network_kind, mere_task_kind;

struct mere_model {
    mere_spec *spec;
    mere_layer *body;     // a chain of all the layers before the readout
    mere_layer *readout;  // may be NULL
    mere_target target;
    size_t inputs, features, outputs;
    size_t priming;
    bool feedback, single_stream, in_order;

    // The network spec's "input_scaling" and "output_scaling", or NULL: a row of means over a row
    // of deviations. Layers, the readout included, see only scaled values.
    const double *input_scaling, *output_scaling;

    // The model's own share of the memory, after that of the layers.
    mere_layout known_input, last_output, input, feature_rows, output, taught;
    mere_layout size;  // of all of it

    mere_excerpt *excerpt;  // of the latest fit; may be NULL. Copies keep it, and files do not.
};

static inline bool mere_takes_gaps(const mere_model *model) {
    return model->body->child_count > 0 && model->body->children[0]->ops->takes_gaps;
}

// Exchanges the contents of two models.
void mere_model_swap(mere_model *a, mere_model *b);

// Builds a model anew from its spec, which has been edited. On failure it is only fit to be freed.
mere_status mere_rebuild(mere_model *model);

// Holds 2 x inputs and 2 x outputs matrices, which it owns; NULL means no scaling.
mere_status mere_model_set_scaling(mere_model *model, mere_matrix *inputs, mere_matrix *outputs);

// Visits the body, then the readout.
bool mere_model_walk(const mere_model *model, mere_layer_visitor visit, void *context);

// The layer that mere_model_layer numbers so; NULL, with an error message, past the last.
mere_layer *mere_model_find_layer(const mere_model *model, size_t index);

// The same for a layer that must be a spiking one.
const mere_layer *mere_find_spiking(const mere_model *model, size_t index);

// As mere_firing_rate, over the neurons of all spiking layers and the last 1000 rows; NaN if there
// are none of either.
mere_status mere_overall_firing_rate(const mere_model *model, const mere_series *series,
                                     double *rate);

// Takes what the readout has learned out of the spec, from which the model must then be built anew.
mere_status mere_model_clear_readout(mere_model *model);

// Refuses a model whose readout has no weights yet.
mere_status mere_model_check_ready(const mere_model *model);

extern const mere_kind mere_names_kind;

// Refuses a closed loop in which a named target would come back as another input than its own.
mere_status mere_check_loop_names(const mere_model *model);

// Refuses a field or an ensemble, which cannot be `changed`, such as "shrunk".
mere_status mere_check_whole(const mere_model *model, const char *changed);

// Refuses all that cannot feed its outputs back as its first inputs.
mere_status mere_check_loop(const mere_model *model);

// A rough cost of one step, in multiply-adds, for deciding how to share out work.
double mere_model_cost(const mere_model *model);

#endif
