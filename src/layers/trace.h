// Tracing restates layers as a circuit, through which fine-tuning takes its derivatives.
//
// A layer's `trace` slot is given a signal for each input, and names one for each output: an input,
// one with a longer lag, or a node that it adds. A layer without the slot is opaque: its outputs
// are given nodes. That stands in the way of derivatives only if they depend on neurons.
#ifndef MERE_LAYERS_TRACE_H
#define MERE_LAYERS_TRACE_H

#include "layers/layer.h"

// Node 0 is always 1.
#define MERE_ONE ((mere_signal){0, 0})

// A held matrix whose entries are the parameters from `first` on.
typedef struct {
    mere_spec *spec;
    const char *name;
    const mere_matrix *matrix;
    size_t first;
    bool leak;  // its entries lie in (0, 1]
} mere_tunable;

// Writes values for the step that follows `clock` others since rest.
typedef void mere_timetable(const mere_layer *layer, uint64_t clock, double *values);

typedef struct {
    const mere_layer *layer;
    bool opaque;          // if so, its outputs are the next given nodes
    bool fed_by_neurons;  // some of its inputs depend on neurons

    // The next given nodes may instead be so many values that depend only on the time.
    size_t timed;
    mere_timetable *timetable;
} mere_traced;

// A failure to allocate is kept in `status`, and makes every later call do nothing.
struct mere_tracer {
    mere_circuit circuit;
    mere_signal *feedback;  // given nodes, which follow those of the inputs; NULL if there is none
    mere_signal *outputs;   // those that depend on neurons have no lag

    mere_tunable *tunables;
    size_t tunable_count, parameter_count;
    mere_traced *layers;  // those that are opaque, have neurons or have a timetable
    size_t layer_count;
    bool blocked;  // an opaque layer depends on neurons

    // If set, it is called after each layer has been traced.
    void (*watch)(mere_tracer *tracer, const mere_layer *layer, mere_wiring wiring);
    void *watcher;

    bool outline;     // take all layers of neurons as opaque
    bool in_neurons;  // a layer of neurons is being traced
    mere_status status;
};

// Traces a chain of layers into a tracer that the caller releases, even after a failure. `feedback`
// is the width of what is fed back. An outline only tells what depends on neurons.
mere_status mere_trace(const mere_layer *body, size_t feedback, bool outline, mere_tracer *tracer);
void mere_tracer_release(mere_tracer *tracer);

// ---- For `trace` slots

void mere_trace_layer(mere_tracer *tracer, const mere_layer *layer, mere_wiring wiring);
void mere_trace_opaque(mere_tracer *tracer, const mere_layer *layer, mere_wiring wiring);

// Traces a child on other signals.
static inline void mere_trace_child(mere_tracer *tracer, const mere_layer *child, mere_wiring outer,
                                    const mere_signal *in, mere_signal *out) {
    mere_trace_layer(tracer, child, (mere_wiring){in, outer.in, out});
}

// The slot of a layer that passes its inputs on, and the start of others'.
void mere_trace_copy(const mere_layer *layer, mere_tracer *tracer, mere_wiring wiring);

// Room for signals, which the caller frees; NULL after a failure.
mere_signal *mere_trace_signals(mere_tracer *tracer, size_t count);

// Adds a node, to which the links that follow belong.
mere_signal mere_trace_node(mere_tracer *tracer, mere_activation function);
void mere_trace_link(mere_tracer *tracer, mere_signal from, double weight);

// Adds `count` given nodes in a row for a timetable's values, and returns the first.
mere_signal mere_trace_timed(mere_tracer *tracer, const mere_layer *layer, size_t count,
                             mere_timetable *timetable);

// Adds a link for each entry in a row. `from` has a signal for each column.
void mere_trace_row(mere_tracer *tracer, const mere_matrix *matrix, size_t row,
                    const mere_signal *from);

// Makes parameters of the entries of a matrix, if the spec holds it, for rows that are added later.
void mere_trace_tunable(mere_tracer *tracer, mere_spec *spec, const char *name, bool leak);

// Adds a link whose weight is a factor times one entry of a matrix.
void mere_trace_entry(mere_tracer *tracer, const mere_matrix *matrix, size_t entry, float factor,
                      mere_signal from);

mere_signal mere_trace_product(mere_tracer *tracer, mere_signal a, mere_signal b);

#endif
