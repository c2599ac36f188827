// Gosper's series, summed from the inside in fixed point:
// pi = x(1), where x(i) = 5i - 2 + x(i + 1) i (2i - 1) / (3 (3i + 1) (3i + 2)).
#include "weights/pi.h"

#include "base/memory.h"

enum { LIMB_DIGITS = 6, BASE = 1000000, GUARD_LIMBS = 4 };

// limbs[0] is the whole part. A limb may end a little above the base.
static void apply_term(uint64_t i, uint64_t *limbs, size_t length) {
    const uint64_t numerator = i * (2 * i - 1);
    const uint64_t denominator = 3 * (3 * i + 1) * (3 * i + 2);
    uint64_t remainder = 0;
    for (size_t k = 0; k < length; k++) {
        const uint64_t dividend = remainder * BASE + limbs[k] * numerator;
        limbs[k] = dividend / denominator;
        remainder = dividend % denominator;
    }
    limbs[0] += 5 * i - 2;
}

mere_status mere_odd_digits_of_pi(size_t first_place, size_t count, bool *odd) {
    const size_t places = first_place - 1 + count;
    if (places > MERE_MOST_PI_DIGITS) {
        return mere_fail(MERE_EINVAL, "the pattern needs %zu digits of pi, but the limit is %d",
                         places, MERE_MOST_PI_DIGITS);
    }
    const size_t length = 1 + mere_divide_up(places, LIMB_DIGITS) + GUARD_LIMBS;
    uint64_t *limbs = mere_alloc(length, sizeof *limbs);
    if (!limbs) {
        return MERE_ENOMEM;
    }
    // each term shrinks what lies inside it more than tenfold, so inner terms need fewer limbs
    for (size_t i = (length - 1) * LIMB_DIGITS; i > 0; i--) {
        apply_term(i, limbs, length - i / LIMB_DIGITS);
    }
    for (size_t k = length - 1; k > 0; k--) {
        limbs[k - 1] += limbs[k] / BASE;
        limbs[k] %= BASE;
    }
    static const uint64_t units[LIMB_DIGITS] = {100000, 10000, 1000, 100, 10, 1};
    for (size_t e = 0, passed = first_place - 1; e < count; e++, passed++) {
        odd[e] = limbs[1 + passed / LIMB_DIGITS] / units[passed % LIMB_DIGITS] % 2;
    }
    free(limbs);
    return MERE_OK;
}
