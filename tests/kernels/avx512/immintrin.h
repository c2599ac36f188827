// Stands in for the compiler's header under MERE_EMULATE_AVX512. The AVX-512 kernels keep their
// source and their 64-byte vectors, and SIMDe gives their intrinsics in portable C.
#define SIMDE_NO_NATIVE
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512/cmp.h>
#include <simde/x86/avx512/madd.h>
#include <simde/x86/avx512/max.h>
#include <simde/x86/avx512/min.h>

// SIMDe 0.7 gives this alias the arguments of the masked form.
#undef _mm512_madd_epi16
#define _mm512_madd_epi16 simde_mm512_madd_epi16
