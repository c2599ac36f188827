// A description of every layer, each given 2 inputs. Some options are set away from their defaults.
// shared_test.c fails for a layer that no sample uses.
#ifndef TESTS_LAYERS_SAMPLES_H
#define TESTS_LAYERS_SAMPLES_H

#define LAYERS(...) "{\"inputs\": 2, \"layers\": [" #__VA_ARGS__ "]}"

// clang-format off
static const char *const samples[] = {
    LAYERS({"type": "esn", "neurons": 21, "leak": 0.6, "initial_state": 0.3}),
    LAYERS({"type": "esn", "neurons": 9, "activation": "sigmoid",
            "modifiers": [{"type": "nlat1"}, {"type": "extend"}]}),
    LAYERS({"type": "esn", "neurons": 12, "feedback_weights": {"type": "uniform", "scale": 0.2}},
           {"type": "ridge", "weights": {"type": "uniform", "scale": 0.3}, "bias": 0.1}),
    LAYERS({"type": "parallel", "layers": [
               {"type": "delay", "delays": 3, "stride": 2}, {"type": "pad"},
               {"type": "chain", "layers": [{"type": "pad", "value": 0.5}, {"type": "pad"}, {"type": "identity"}]}]},
           {"type": "nlat2"}, {"type": "nlat3"}),
    LAYERS({"type": "extend", "layer": {"type": "extended_square"}},
           {"type": "partial_square", "eta": 0.7}),
    LAYERS({"type": "spiking", "neurons": 18, "leak": 0.3, "threshold": 0.8, "reset": -0.2, "refractory": 2,
            "input_strength": 2, "feature_tau": 2, "modifiers": [{"type": "extend"}]}),
    LAYERS({"type": "spiking", "neurons": 7, "neuron": "biophysical", "tau": 3, "rest": 0.2, "resistance": 4,
            "micro_steps": 2, "synapse": "heterogeneous", "synapse_tau_min": 0.5, "synapse_tau_max": 4,
            "features": "voltages"}),
    LAYERS({"type": "spiking", "neurons": 7, "neuron": "grunwald", "order": 0.8, "memory": 60,
            "synapse": "fractional", "synapse_order": 0.7, "synapse_tau": 3, "synapse_memory": 6,
            "features": "voltages"}),
    LAYERS({"type": "spiking", "neurons": 7, "neuron": "caputo", "capacitance": 0.9, "conductance": 0.1,
            "synapse": "multi_exponential", "synapse_filters": 3, "features": "voltages"}),
    LAYERS({"type": "spiking", "neurons": 7, "neuron": "random_wait", "order": 0.2, "longest_wait": 12,
            "synapse": "jump", "encoding": "poisson", "input_rate": 3, "features": "spike_counts"}),
    LAYERS({"type": "spiking", "neurons": 7, "neuron": "fire_first", "synapse": "exponential", "stdp": true,
            "weights": {"type": "uniform", "low": 0, "high": 0.1}}),
};
// clang-format on

#endif
