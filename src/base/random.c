#include "base/random.h"

#include <math.h>

uint64_t mere_seed_for(uint64_t seed, const char *purpose) {
    for (; *purpose; purpose++) {
        seed = mere_seed_at(seed, (unsigned char)*purpose);
    }
    return seed;
}

mere_random mere_random_from(uint64_t seed) {
    mere_random random;
    for (size_t i = 0; i < 4; i++) {
        random.words[i] = mere_seed_at(seed, i);
    }
    return random;
}

// Marsaglia's polar method, which gives two at a time
void mere_random_normals(mere_random *random, size_t count, double *values) {
    for (size_t k = 0; k < count;) {
        const double a = mere_random_between(random, -1, 1);
        const double b = mere_random_between(random, -1, 1);
        const double square = a * a + b * b;
        if (square > 0 && square < 1) {
            const double factor = sqrt(-2 * log(square) / square);
            values[k++] = a * factor;
            if (k < count) {
                values[k++] = b * factor;
            }
        }
    }
}

double mere_random_normal(mere_random *random) {
    double value = 0;
    mere_random_normals(random, 1, &value);
    return value;
}

void mere_draw_subset(mere_random *random, size_t total, size_t count, size_t *sample) {
    for (size_t i = 0, taken = 0; taken < count; i++) {
        if (mere_random_below(random, total - i) < count - taken) {
            sample[taken++] = i;
        }
    }
}
