// A weight on an input moves in units that make up for the input's size. A leak is 1 / cosh of its
// coordinate, which covers (0, 1] and changes small leaks in proportion.
#include "finetune/parameters.h"

// at 1 itself a leak would have no slope, and so never move
static const double greatest_first_leak = 0.99;
static const double least_leak = 1e-6;

static mere_status trace(const mere_model *model, mere_tracer *tracer) {
    return mere_trace(model->body, model->feedback ? model->outputs : 0, false, tracer);
}

mere_status mere_survey_derivatives(const mere_model *model, mere_reach_of_derivatives *reach) {
    mere_tracer tracer;
    const mere_status status = trace(model, &tracer);
    *reach = (mere_reach_of_derivatives){tracer.parameter_count, tracer.blocked, NULL};
    for (const mere_traced *t = tracer.layers; t && t < tracer.layers + tracer.layer_count; t++) {
        const bool blocks = t->opaque && (t->fed_by_neurons || t->layer->neurons > 0);
        if (blocks || (!reach->opaque && (t->opaque || t->timed > 0))) {
            reach->opaque = t->layer;
        }
    }
    mere_tracer_release(&tracer);
    return status;
}

static mere_status find_units(const mere_parameters *p) {
    const mere_circuit *circuit = &p->tracer.circuit;
    double *sizes = mere_alloc(circuit->node_count, sizeof *sizes);
    MERE_TRY(sizes ? MERE_OK : MERE_ENOMEM);
    for (size_t i = 0; i < p->training.given_count; i++) {
        sizes[p->training.given_nodes[i]] = mere_forward_size_of(&p->training, i);
    }
    for (size_t k = 0; k < p->count; k++) {
        p->units[k] = 1;
    }
    for (const mere_link *l = circuit->links; l < circuit->links + circuit->link_count; l++) {
        if (l->parameter != MERE_FIXED && sizes[l->from.node] > 0) {
            p->units[l->parameter] = 1 / sizes[l->from.node];
        }
    }
    free(sizes);
    return MERE_OK;
}

static void read_start(const mere_parameters *p, const mere_tunable *tunable) {
    for (size_t k = 0; k < mere_matrix_entries(tunable->matrix); k++) {
        const double weight = tunable->matrix->values[k];
        double *unit = &p->units[tunable->first + k];
        p->start[tunable->first + k] =
            tunable->leak ? acosh(1 / fmin(weight, greatest_first_leak)) : weight / *unit;
        *unit = tunable->leak ? 0 : *unit;
    }
}

mere_status mere_parameters_init(mere_parameters *parameters, const mere_model *model,
                                 const mere_subset *training) {
    mere_parameters *p = parameters;
    *p = (mere_parameters){.model = model};
    MERE_TRY(trace(model, &p->tracer));
    MERE_TRY(mere_forward_init(&p->training, model, &p->tracer, training));
    p->count = p->tracer.parameter_count;
    p->start = mere_alloc(p->count, 4 * sizeof *p->start);
    MERE_TRY(p->start ? MERE_OK : MERE_ENOMEM);
    p->units = p->start + p->count;
    p->weights = p->units + p->count;
    p->slopes = p->weights + p->count;
    MERE_TRY(find_units(p));
    for (size_t i = 0; i < p->tracer.tunable_count; i++) {
        read_start(p, &p->tracer.tunables[i]);
    }
    mere_parameters_set(p, p->start);
    return MERE_OK;
}

void mere_parameters_release(mere_parameters *parameters) {
    mere_forward_release(&parameters->training);
    mere_tracer_release(&parameters->tracer);
    free(parameters->start);
}

void mere_parameters_set(const mere_parameters *parameters, const double *coordinates) {
    const mere_parameters *p = parameters;
    for (size_t k = 0; k < p->count; k++) {
        const double x = coordinates[k];
        p->weights[k] = p->units[k] > 0 ? p->units[k] * x : fmax(1 / cosh(x), least_leak);
        p->slopes[k] = p->units[k] > 0 ? p->units[k] : -p->weights[k] * tanh(x);
    }
    const mere_circuit *circuit = &p->tracer.circuit;
    for (mere_link *l = circuit->links; l < circuit->links + circuit->link_count; l++) {
        l->weight = l->parameter == MERE_FIXED ? l->weight : l->factor * p->weights[l->parameter];
    }
}

mere_status mere_parameters_copy_model(const mere_parameters *parameters, mere_model **copy) {
    const mere_tracer *tracer = &parameters->tracer;
    MERE_TRY(mere_model_copy(parameters->model, copy));
    size_t layer = 0;
    for (size_t i = 0; i < tracer->tunable_count; i++) {
        const mere_tunable *tunable = &tracer->tunables[i];
        while (mere_model_find_layer(parameters->model, layer)->spec != tunable->spec) {
            layer++;
        }
        mere_array tuned = mere_matrix_view(tunable->matrix);
        tuned.values = parameters->weights + tunable->first;
        MERE_TRY(mere_spec_set_spec(mere_model_find_layer(*copy, layer)->spec, tunable->name,
                                    mere_spec_of_matrix(mere_matrix_copy(tuned))));
    }
    return mere_rebuild(*copy);
}
