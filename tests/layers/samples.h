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
            "input_strength": 2, "features": "filtered_spikes", "feature_tau": 2,
            "modifiers": [{"type": "extend"}]}),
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
    LAYERS({"type": "es2n", "neurons": 13, "proximity": 0.4, "input_noise": 0.1,
            "state_noise": 0.01, "noise_when": "always"},
           {"type": "res_esn", "neurons": 10, "alpha": 0.6, "beta": 0.3}),
    LAYERS({"type": "extend", "layer": {"type": "linear_memory", "neurons": 7}},
           {"type": "eusn", "neurons": 11, "step_size": 0.2, "diffusion": 1.5}),
    LAYERS({"type": "eiesn", "neurons": 9, "excitatory_recurrence": 0.8, "inhibitory_scale": 0.7},
           {"type": "additive_eiesn", "neurons": 5, "inhibitory_recurrence": 0.3,
            "excitatory_scale": 0.9}),
    LAYERS({"type": "continuous_esn", "neurons": 9, "dt": 0.8, "substeps": 2, "feedback_weights": 0.1,
            "feedback_noise": 0.1, "noise_when": "always"},
           {"type": "ridge", "weights": 0.1}),
    LAYERS({"type": "intrinsic_plasticity", "neurons": 9, "leak": 0.5, "gain": 1.2, "shift": 0.1},
           {"type": "local_plasticity", "neurons": 6, "leak": 0.7}),
    LAYERS({"type": "local_flow", "horizon": 3,
            "layer": {"type": "esn", "neurons": 5, "initial_state": 0.2, "state_noise": 0.1,
                      "noise_when": "always"}}),
    LAYERS({"type": "automaton", "rule": 110, "blocks": 2, "block_size": 5, "generations": 3,
            "threshold": 0.2}),
    LAYERS({"type": "chebyshev", "degree": 2, "min_degree": 0},
           {"type": "polynomial", "degree": 3, "min_degree": 3}),
    LAYERS({"type": "parallel", "layers": [
               {"type": "pool"}, {"type": "pool", "statistic": "max"},
               {"type": "pool", "segments": 3, "steps": 4},
               {"type": "pool", "statistic": "max", "segments": 2, "steps": 7}]}),
    LAYERS({"type": "bands", "sample_rate": 50, "count": 5, "low": 2, "high": 22, "floor": 0.01},
           {"type": "bands", "sample_rate": 90, "count": 35, "floor": 0.1, "mean": {"type": "uniform"},
            "deviation": 2}),
    LAYERS({"type": "rls", "weights": {"type": "uniform"}, "bias": 0.1}),
    LAYERS({"type": "es2n", "neurons": 9, "conceptor": {"type": "uniform", "scale": 0.3}},
           {"type": "esn", "neurons": 2, "conceptor": [[0.9, 0.1], [0.1, 0.5]]},
           {"type": "svr", "gamma": 0.7, "weights": {"type": "uniform"}, "bias": 0.1,
            "support_vectors": [[0.1, 0.2], [-0.5, 0.3], [0.9, 0], [0, -1], [0.4, 0.4]]}),
    LAYERS({"type": "svr", "kernel": "polynomial", "gamma": 0.5, "offset": 1, "degree": 2,
            "weights": {"type": "uniform"}, "support_vectors": [[0.1, 0.2], [-0.5, 0.3], [0.9, 0]]}),
    LAYERS({"type": "each_target", "targets": 2, "layer": {"type": "closed_loop", "layer":
               {"type": "robust", "threshold": 2, "layer":
                   {"type": "combination", "sharpness": 2, "layers": [
                       {"type": "smoothing", "season": 4, "long_season": 12, "window": 60},
                       {"type": "autoregression", "lags": 2, "season": 5, "penalty": 3}]}}}}),
    LAYERS({"type": "known_inputs", "season": 3, "layer":
               {"type": "direct", "lags": 3, "season": 2, "weights": {"type": "uniform", "scale": 0.1}}}),
    LAYERS({"type": "field", "overlap": 1, "layers": [{"type": "delay"},
               {"type": "esn", "neurons": 5, "initial_state": 0.2},
               {"type": "ridge", "weights": {"type": "uniform"}}]}),
    LAYERS({"type": "ensemble", "members": 2, "layers": [{"type": "spiking", "neurons": 5, "features": "voltages"},
               {"type": "ridge", "weights": {"type": "uniform"}}]}),
    LAYERS({"type": "lms", "weights": {"type": "uniform"}}),
    LAYERS({"type": "convolution", "neurons": 21, "taps": 4, "dilation": 3, "smoothing": 2.5},
           {"type": "convolution", "neurons": 3, "taps": 2, "dilation": 70, "channels": 5,
            "difference": true, "centred": false}),
    LAYERS({"type": "oscillators", "neurons": 85, "difference": true, "smoothing": 3}),
    LAYERS({"type": "convolution", "neurons": 57}, {"type": "parallel", "layers": [
               {"type": "pool", "statistic": "ppv", "skip": 8},
               {"type": "pool", "statistic": "ppv", "levels": 5, "thresholds": {"type": "uniform"},
                "segments": 3, "steps": 4, "skip": 9},
               {"type": "pool", "statistic": "wins", "rivals": 3},
               {"type": "pool", "statistic": "max", "segments": 2, "steps": 2, "skip": 5}]}),
    LAYERS({"type": "convolution", "neurons": 21}, {"type": "parallel", "layers": [
               {"type": "pool", "statistic": "amplitude"},
               {"type": "pool", "statistic": "amplitude", "floor": 3, "segments": 2, "steps": 5}]}),
};
// clang-format on

#endif
