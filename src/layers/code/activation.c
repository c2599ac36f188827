// The activations as C. tanh follows kernels/elementary.h, in a form that compilers can vectorise.
#include "layers/code/code.h"

#define TANH_SOURCE(bits_type, saturates, exponent_bias, mantissa_bits, even, odd)                 \
    "// tanh to a few roundings, with one division. With |x| = k ln(2) / 2 + r, exp(2 |x|) is\n"   \
    "// 2^k (even + odd) / (even - odd), the halves of a Pade approximant in r.\n"                 \
    "static inline real fast_tanh(real x) {\n"                                                     \
    "    const real size = fabs@(fabs@(x) < " saturates " ? x : copysign@(" saturates ", x));\n"   \
    "    const int32_t k = (int32_t)(size * 2.8853900817779268@ + 0.5@);\n"                        \
    "    const real r = size - (real)k * 0.34657359027997264@;\n"                                  \
    "    const real square = r * r;\n"                                                             \
    "    const real even = " even ";\n"                                                            \
    "    const real odd = " odd ";\n"                                                              \
    "    const union { " bits_type " bits; real value; } power = {(" bits_type                     \
    ")(k + " exponent_bias ") << " mantissa_bits "};\n"                                            \
    "    const real below = power.value - 1, above = power.value + 1;\n"                           \
    "    return copysign@((below * even + above * odd) / (above * even + below * odd), x);\n"      \
    "}"

static const char *const tanh_sources[] = {
    [MERE_F64] = TANH_SOURCE("uint64_t", "20", "1023", "52",
                             "((square + 210) * square + 4725) * square + 10395",
                             "((square * 21 + 1260) * square + 10395) * r"),
    [MERE_F32] = TANH_SOURCE("uint32_t", "10", "127", "23", "square * 6 + 15", "(square + 15) * r"),
};

static const char sigmoid_source[] = "static inline real sigmoid(real x) {\n"
                                     "    return 1 / (1 + exp@(-x));\n"
                                     "}";

static const char relu_source[] = "static inline real relu(real x) {\n"
                                  "    return x < 0 ? 0 : x;\n"
                                  "}";

static const char softplus_source[] = "static inline real softplus(real x) {\n"
                                      "    return (x < 0 ? 0 : x) + log1p@(exp@(-fabs@(x)));\n"
                                      "}";

static const char softmax_source[] = "static void softmax(real *v, size_t count) {\n"
                                     "    real largest = v[0], sum = 0;\n"
                                     "    for (size_t i = 1; i < count; i++) {\n"
                                     "        largest = v[i] > largest ? v[i] : largest;\n"
                                     "    }\n"
                                     "    for (size_t i = 0; i < count; i++) {\n"
                                     "        v[i] = exp@(v[i] - largest);\n"
                                     "        sum += v[i];\n"
                                     "    }\n"
                                     "    for (size_t i = 0; i < count; i++) {\n"
                                     "        v[i] /= sum;\n"
                                     "    }\n"
                                     "}";

static mere_phrase call(mere_code *code, const char *source, const char *name,
                        const char *argument) {
    mere_code_helper(code, source);
    return mere_phrase_of("%s(%s)", name, argument);
}

mere_phrase mere_code_activation(mere_code *code, mere_activation function, const char *argument) {
    switch (function) {
    case MERE_TANH:
        return call(code, tanh_sources[code->precision], "fast_tanh", argument);
    case MERE_SIGMOID:
        return call(code, sigmoid_source, "sigmoid", argument);
    case MERE_RELU:
        return call(code, relu_source, "relu", argument);
    case MERE_SOFTPLUS:
        return call(code, softplus_source, "softplus", argument);
    case MERE_IDENTITY:
    case MERE_SOFTMAX:
        break;
    }
    return mere_phrase_of("%s", argument);
}

void mere_code_activate(mere_code *code, mere_activation function, const char *array,
                        size_t count) {
    if (function == MERE_SOFTMAX) {
        mere_code_helper(code, softmax_source);
        mere_code_add(code, "softmax(%s, %zu);", array, count);
    }
    if (function == MERE_SOFTMAX || function == MERE_IDENTITY) {
        return;
    }
    // at -O2, gcc vectorises only a loop that leaves nothing over
    const size_t bounds[] = {0, function == MERE_TANH ? count - count % 4 : count, count};
    const mere_phrase entry = mere_phrase_of("%s[i]", array);
    for (size_t k = 0; k < 2; k++) {
        if (bounds[k] < bounds[k + 1]) {
            mere_code_add(code, "for (size_t i = %zu; i < %zu; i++) {\n %s = %s;\n}", bounds[k],
                          bounds[k + 1], entry.text,
                          mere_code_activation(code, function, entry.text).text);
        }
    }
}
