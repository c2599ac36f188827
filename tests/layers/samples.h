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
};
// clang-format on

#endif
