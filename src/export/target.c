#include "export/target.h"

// Apart from rounding, these options drop the test for missing inputs, and add up the two parts of
// a large mean before subtracting them. clang has no macro for the second alone.
static const char exact_arithmetic[] =
    "#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(_M_FP_FAST) || \\\n"
    "    (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)\n"
    "#error \"this code needs IEEE arithmetic: compile it with -fno-fast-math, and -O3 for "
    "-Ofast\"\n"
    "#elif defined(__clang__) && __clang_major__ >= 13\n"
    "#pragma clang fp reassociate(off)\n"
    "#endif\n";

static const char ieee_float[] = "#if FLT_RADIX != 2 || FLT_MANT_DIG != 24 || FLT_MAX_EXP != 128\n"
                                 "#error \"this code needs a 32-bit IEEE float\"\n"
                                 "#endif\n";

void mere_add_target_checks(mere_text *to, const mere_code *code) {
    const bool single = code->precision == MERE_F32;
    mere_text_add(to, "%s%s", exact_arithmetic, single ? ieee_float : "");
    // random spikes are drawn in double precision, whatever the model's
    if (!single || mere_code_mentions(&code->helpers, "double")) {
        mere_text_add(to,
                      "#if FLT_RADIX != 2 || DBL_MANT_DIG != 53 || DBL_MAX_EXP != 1024\n"
                      "#error \"this code needs a 64-bit IEEE double%s\"\n"
                      "#endif\n"
                      "typedef char compile_without_single_precision_constants[sizeof 0.1 == "
                      "sizeof(double) ? 1 : -1];\n",
                      single ? ", for its random spikes" : ": export it with --precision f32");
    }
    mere_text_add(to, "\n");
}
