#include "support/number.h"

#include <endian.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

__extension__ typedef unsigned __int128 wide;

enum {
    MOST_DIGITS = 19,    // that always fit 64 bits
    LARGEST_POWER = 27,  // of five that fits 63 bits
    EXACT_POWER = 22,    // of ten that a double holds
    LONGEST_NUMBER = 400,
    PADDED_DIGITS = 32,
};

static const uint64_t ASCII_ZEROS = 0x3030303030303030;

// clang-format off
#define EACH_POWER_OF_FIVE(f)                                                                      \
    f(1) f(5) f(25) f(125) f(625) f(3125) f(15625) f(78125) f(390625) f(1953125) f(9765625)        \
    f(48828125) f(244140625) f(1220703125) f(6103515625) f(30517578125) f(152587890625)            \
    f(762939453125) f(3814697265625) f(19073486328125) f(95367431640625) f(476837158203125)        \
    f(2384185791015625) f(11920928955078125) f(59604644775390625) f(298023223876953125)            \
    f(1490116119384765625) f(7450580596923828125)
// clang-format on
#define ITSELF(five) five,
#define RECIPROCAL(five) (uint64_t)(((wide)1 << (127 - __builtin_clzll(five))) / (five)),

static const uint64_t fives[LARGEST_POWER + 1] = {EACH_POWER_OF_FIVE(ITSELF)};

// The leading 64 bits of one over each, but for the first.
static const uint64_t fifths[LARGEST_POWER + 1] = {EACH_POWER_OF_FIVE(RECIPROCAL)};

static double power_of_two(int exponent) {
    const uint64_t bits = (uint64_t)(1023 + exponent) << 52;
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// digits x 10^exponent, rounded once
static double scale_by_ten(uint64_t digits, int exponent) {
    const uint64_t five = fives[abs(exponent)];
    // up to 2^53 would be exact, but a column of long numbers should keep to one branch
    if (digits >> 40 == 0 && abs(exponent) <= EXACT_POWER) {
        const double scaled =
            exponent < 0 ? (double)digits / (double)five : (double)digits * (double)five;
        return scaled * power_of_two(exponent);
    }
    if (exponent >= 0 || digits == 0) {
        return (double)((wide)digits * five) * power_of_two(exponent);
    }

    // this falls short by less than 2, which matters only beside a tie (Lemire 2021)
    const int zeros = __builtin_clzll(digits);
    const uint64_t product = (uint64_t)((wide)(digits << zeros) * fifths[-exponent] >> 64);
    if ((product + 2) % 512 > 2) {
        const int bits_of_five = (-exponent * 9511 >> 12) + 1;  // 9511 / 2^12 is log2(5)
        return (double)(int64_t)(product >> 1 | 1) *
               power_of_two(exponent + 2 - zeros - bits_of_five);
    }

    // a quotient of 62 or 63 bits, whose last bit records a remainder, rounds as the true one does
    const int shift = 62 + zeros - __builtin_clzll(five);
    const wide dividend = (wide)digits << shift;
    const uint64_t quotient = (uint64_t)(dividend / five);
    const bool inexact = (wide)quotient * five != dividend;
    return (double)(int64_t)(quotient | inexact) * power_of_two(exponent - shift);
}

static bool parse_slowly(span text, const char *mark, double *value) {
    char copy[LONGEST_NUMBER + 1];
    if (span_length(text) > LONGEST_NUMBER) {
        return false;
    }
    memcpy(copy, text.start, span_length(text));
    copy[span_length(text)] = '\0';
    if (mark) {
        copy[mark - text.start] = '.';
    }
    *value = strtod(copy, NULL);
    return isfinite(*value);
}

static const char *take_digits(const char *at, const char *end, uint64_t *digits) {
    uint64_t sum = *digits;
    for (; at < end && is_digit(*at); at++) {
        sum = sum * 10 + (uint64_t)(*at - '0');
    }
    *digits = sum;
    return at;
}

// Appends the last `count` of eight bytes to the digits, if they are digits.
static inline bool take_word(const char *bytes, ptrdiff_t count, uint64_t *digits) {
    uint64_t word = 0;
    memcpy(&word, bytes, sizeof word);
    word = (le64toh(word) ^ ASCII_ZEROS) & UINT64_MAX << (64 - 8 * count);
    if ((word | (word + 0x7676767676767676)) & 0x8080808080808080) {  // a byte is above 9
        return false;
    }
    const uint64_t twos = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
    const uint64_t fours = (twos * 100 + (twos >> 16)) & 0x0000ffff0000ffff;
    *digits = *digits * (fives[count] << count) + (uint32_t)(fours * 10000 + (fours >> 32));
    return true;
}

// Long runs of digits come after the mark, and are taken a word at a time. The last word overlaps,
// since a loop over what is left would end at an unpredictable place.
static const char *take_decimals(const char *at, span text, uint64_t *digits) {
    while (text.end - at > 8 && take_word(at, 8, digits)) {
        at += 8;
    }
    const ptrdiff_t left = text.end - at;
    return left > 0 && left <= 8 && span_length(text) >= 8 && take_word(text.end - 8, left, digits)
               ? text.end
               : take_digits(at, text.end, digits);
}

static const char *skip_sign(const char *at, const char *end) {
    return at + (at < end && (*at == '-' || *at == '+'));
}

static bool parse_exponent(const char *at, const char *end, ptrdiff_t *exponent) {
    const char *first = skip_sign(at + 1, end);
    uint64_t size = 0;
    if ((*at | ' ') != 'e' || first == end || end - first > 9 ||
        take_digits(first, end, &size) != end) {
        return false;
    }
    *exponent += at[1] == '-' ? -(ptrdiff_t)size : (ptrdiff_t)size;
    return true;
}

bool parse_decimal(span text, double *value, const char **mark) {
    const char *first = skip_sign(text.start, text.end);
    uint64_t digits = 0;
    const char *at = take_digits(first, text.end, &digits);
    ptrdiff_t count = at - first;
    ptrdiff_t exponent = 0;
    *mark = NULL;
    if (at < text.end && (*at == '.' || *at == ',')) {
        *mark = at;
        at = take_decimals(at + 1, text, &digits);
        exponent = *mark + 1 - at;
        count -= exponent;
    }
    if (count == 0 || (at < text.end && !parse_exponent(at, text.end, &exponent))) {
        return false;
    }
    for (; count > MOST_DIGITS && (*first == '0' || first == *mark); first++) {
        count -= *first == '0';
    }
    if (count > MOST_DIGITS || exponent < -LARGEST_POWER || exponent > LARGEST_POWER) {
        return parse_slowly(text, *mark, value);
    }
    const double size = scale_by_ten(digits, (int)exponent);
    static const double signs[] = {1, -1};  // a branch on the sign is often mispredicted
    *value = size * signs[*text.start == '-'];
    return true;
}

bool parse_number(span text, double *value) {
    const char *mark = NULL;
    return parse_decimal(text, value, &mark) && (!mark || *mark == '.');
}

static size_t format_slowly(double value, char text[NUMBER_SIZE]) {
    int length = 0;
    for (int digits = 15; digits <= 17; digits++) {
        length = snprintf(text, NUMBER_SIZE, "%.*g", digits, value);
        if (strtod(text, NULL) == value) {
            break;
        }
    }
    return (size_t)length;
}

// Rounds exact / 2^shift to a multiple of `unit`, if that moves it by less than half of `gap`.
static inline __attribute__((always_inline)) bool round_within(wide exact, int shift, uint64_t unit,
                                                               uint64_t gap, uint64_t *rounded) {
    const uint64_t doubled = (uint64_t)((2 * exact) >> shift);
    *rounded = (doubled + unit) / (2 * unit) * unit;
    const wide back = (wide)*rounded << shift;
    return 2 * (back > exact ? back - exact : exact - back) < gap;
}

// Finds digits such that digits / 10^decimals reads back as the positive value.
static bool find_digits(double value, uint64_t *digits, int *decimals) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    const uint64_t mantissa = bits << 12 >> 12 | 1ULL << 52;
    const int exponent = (int)(bits >> 52) - 1022;    // as frexp gives it
    *decimals = 16 - ((exponent - 1) * 78913 >> 18);  // 78913 / 2^18 is log10(2)
    const int shift = 53 - exponent - *decimals;
    if (*decimals < 1 || *decimals > LARGEST_POWER || shift < 0) {
        return false;
    }

    // value x 10^decimals is exact / 2^shift, and has 17 or 18 digits before the point
    const wide exact = (wide)mantissa * fives[*decimals];
    const uint64_t gap = fives[*decimals] / (mantissa == 1ULL << 52 ? 2 : 1);
    if (exact >> shift >= fives[17] << 17) {
        return round_within(exact, shift, 1000, gap, digits) ||
               round_within(exact, shift, 100, gap, digits) ||
               round_within(exact, shift, 10, gap, digits);
    }
    return round_within(exact, shift, 100, gap, digits) ||
           round_within(exact, shift, 10, gap, digits) ||
           round_within(exact, shift, 1, gap, digits);
}

// Writes a number below 10^8 as eight digits, halving all its parts at once within one word.
static void write_eight_digits(uint64_t number, char *text) {
    const uint64_t fours = number / 10000 | number % 10000 << 32;
    const uint64_t hundreds = fours * 10486 >> 20 & 0x7f0000007f;
    const uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    const uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000f;
    const uint64_t digits = htole64(tens | (twos - 10 * tens) << 8 | ASCII_ZEROS);
    memcpy(text, &digits, sizeof digits);
}

size_t format_number(double value, char text[NUMBER_SIZE]) {
    uint64_t digits = 0;
    int decimals = 0;
    if (value == 0) {
        text[0] = '0';
        return 1;
    }
    if (!isfinite(value) || !find_digits(fabs(value), &digits, &decimals)) {
        return format_slowly(value, text);
    }

    // the digits end at PADDED_DIGITS, with zeros before them and room to copy fixed sizes after
    char padded[2 * PADDED_DIGITS];
    memset(padded, '0', sizeof padded);
    char *end = padded + PADDED_DIGITS;
    write_eight_digits(digits / 10000000000000000, end - 24);
    write_eight_digits(digits / 100000000 % 100000000, end - 16);
    write_eight_digits(digits % 100000000, end - 8);
    const char *point = end - decimals;
    const char *start = end - 17 - (digits >= 100000000000000000) - (digits >= 1000000000000000000);
    start = start < point ? start : point - 1;
    while (end > point && end[-1] == '0') {
        end--;
    }

    text[0] = '-';
    char *at = text + (value < 0);
    memcpy(at, start, MOST_DIGITS);
    at += point - start;
    *at = '.';
    memcpy(at + 1, point, LARGEST_POWER);
    return (size_t)(at - text + (end > point) + (end - point));
}
