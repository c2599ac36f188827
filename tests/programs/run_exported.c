// Feeds the doubles in inputs.bin to an exported model.c, and writes its outputs to outputs.bin.
#include "model.h"

#include <stdio.h>
#include <string.h>

#ifndef INTEGERS
#define model_encode(column, value) (model_real)(value)
#define model_decode(column, output) (double)(output)
#endif

int main(void) {
    static model_state state;
    static double given[model_inputs], results[model_outputs];
    static model_real input[model_inputs], output[model_outputs];
    FILE *inputs = fopen("inputs.bin", "rb");
    FILE *outputs = fopen("outputs.bin", "wb");
    if (!inputs || !outputs) {
        return 1;
    }

    // a reset must undo whatever was there
    memset(&state, 0x55, sizeof state);
    model_reset(&state);
    while (fread(given, sizeof given, 1, inputs) == 1) {
        for (size_t i = 0; i < model_inputs; i++) {
            input[i] = model_encode((int)i, given[i]);
        }
        model_step(&state, input, output);
        for (size_t i = 0; i < model_outputs; i++) {
            results[i] = model_decode((int)i, output[i]);
        }
        fwrite(results, sizeof results, 1, outputs);
    }
    return fclose(inputs) || fclose(outputs);
}
