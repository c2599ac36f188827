// What the forecasting predictors share. These files are plain C99 on the type `real`: the library
// compiles them, and export copies them, so both compute the same numbers.
//
// A predictor hears one value of one series and forecasts the next. NaN means that there is no
// news, and the predictor then goes on to the next lead. Its memory is all zeros at rest.
typedef struct {
    const uint32_t *shape;  // sizes, which each predictor names
    const real *constants;
    real *memory, *scratch;
    const real *in;
    real *inner;          // the input of the layers inside it
    const real *results;  // their outputs
    int restart;          // set to put them back at rest after this step
} predictor_call;

#define REAL(number) ((real)(number))
#define MATH(function, x)                                                                          \
    (sizeof(real) > 4 ? (real)function((double)(x)) : (real)function##f((float)(x)))
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#define WITHIN(x, limit) ((x) > (limit) ? (limit) : (x) < -(limit) ? -(limit) : (x))
#define EPSILON (sizeof(real) > 4 ? REAL(2.3e-16) : REAL(1.2e-7))
#define TINY (sizeof(real) > 4 ? (real)1e-150 * (real)1e-150 : REAL(1e-30))

// Counters are reals too. One that comes from a damaged state must still be a safe index.
#define INDEX(counter, count) ((counter) >= 0 && (counter) < (real)(count) ? (size_t)(counter) : 0)
