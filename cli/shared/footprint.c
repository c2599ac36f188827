#include "shared/footprint.h"

#include <string.h>

const char *precision_name(mere_precision precision) {
    static const char *const names[] = {
        [MERE_F64] = "f64", [MERE_F32] = "f32", [MERE_I16] = "i16", [MERE_I8] = "i8"};
    return names[precision];
}

mere_precision precision_named(const char *name) {
    mere_precision precision = MERE_I8;
    while (precision > MERE_F64 && !(name && strcmp(name, precision_name(precision)) == 0)) {
        precision--;
    }
    return precision;
}

void print_footprint(const mere_footprint *footprint, bool avr) {
    print_field("Flash", "at most %zu bytes on %s, of which %zu are weights",
                footprint->flash_bytes, avr ? "an AVR" : "a Cortex-M", footprint->weight_bytes);
    print_field("RAM", "at most %zu bytes: %zu of state and %zu of stack", footprint->ram_bytes,
                footprint->state_bytes, footprint->stack_bytes);
    print_field("Work", "%zu multiply-adds a step", footprint->multiply_adds);
}

void put_footprint(json_t *object, const mere_footprint *footprint) {
    json_put(object, "flash_bytes", json_count(footprint->flash_bytes));
    json_put(object, "ram_bytes", json_count(footprint->ram_bytes));
    json_put(object, "constant_bytes", json_count(footprint->constant_bytes));
    json_put(object, "weight_bytes", json_count(footprint->weight_bytes));
    json_put(object, "state_bytes", json_count(footprint->state_bytes));
    json_put(object, "stack_bytes", json_count(footprint->stack_bytes));
    json_put(object, "step_multiply_adds", json_count(footprint->multiply_adds));
}
