// The windows of a stream: see shared.h. `memory` is five counters, which are 0 at rest. `feed`
// gives the present row to one window's state, after a reset if it is `fresh`, and unless `percent`
// is NULL returns the likeliest class. The result is a class, -1 for none, or -2 if no window ends.

// Windows that begin every `hop` steps, of which `count` overlap.
static int slide_windows(uint32_t *memory, size_t count, uint32_t window, uint32_t hop,
                         int (*feed)(void *, size_t, int, int *), void *context, int *percent) {
    const uint32_t cycle = (uint32_t)count * hop, now = memory[0];
    int label = -2;
    for (size_t k = 0; k < count; k++) {
        const uint32_t start = (uint32_t)k * hop;
        const uint32_t age = now >= start ? now - start : memory[1] ? now + cycle - start : window;
        if (age + 1 == window) {
            label = feed(context, k, age == 0, percent);
        } else if (age < window) {
            feed(context, k, age == 0, NULL);
        }
    }
    memory[1] |= now + 1 == cycle;
    memory[0] = now + 1 == cycle ? 0 : now + 1;
    return label;
}

// The level of a block of sound, from peak to peak, which no offset changes. `unit` is 1 in PCM.
static uint32_t sound_level(const real *in, size_t count, sum_type unit) {
    real high = in[0], low = in[0];
    for (size_t i = 1; i < count; i++) {
        high = in[i] > high ? in[i] : high;
        low = in[i] < low ? in[i] : low;
    }
    const sum_type level = ((sum_type)high - low) * unit;
    return level < 65535 ? (uint32_t)level : 65535;
}

// Ends the open window, with its answer at the last loud step. A click is no word.
static int close_window(uint32_t *memory, int *percent) {
    const int label = memory[0] == 0 ? -2 : memory[0] - memory[1] < 6 ? -1 : (int)memory[3];
    *percent = (int)memory[4];
    memory[0] = memory[1] = 0;
    return label;
}

// A window that opens where the level is well above the noise's, and closes after a pause longer
// than those within words. `memory` has its steps, the quiet ones that end them, 256 times the
// noise's level, and the latest answer. What outlasts the window is the new noise.
static int gate_window(uint32_t *memory, uint32_t level, uint32_t window,
                       int (*feed)(void *, size_t, int, int *), void *context, int *percent) {
    const uint32_t own = 256 * level + 1, noise = memory[2] ? memory[2] : own;
    const int loud = own > 2 * noise - noise / 4 + 256 * 16;
    if (!loud && memory[0] == 0) {
        memory[2] = own > noise ? noise + (own - noise) / 16 : noise - (noise - own) / 128;
        return -2;
    }
    int sure = 0;
    const int label = feed(context, 0, memory[0]++ == 0, loud ? &sure : NULL);
    memory[1] = loud ? 0 : memory[1] + 1;
    if (loud) {
        memory[3] = (uint32_t)label;
        memory[4] = (uint32_t)sure;
    }
    if (loud && memory[0] > window) {
        memory[2] = own;
        memory[1] = memory[0];
    }
    return memory[1] >= 20 || memory[1] == memory[0] ? close_window(memory, percent) : -2;
}
