#include "base/c_locale.h"

#include <pthread.h>

static locale_t c_locale;

// glibc and musl allocate nothing for this one
static void find(void) {
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

locale_t mere_enter_c_locale(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find);
    return uselocale(c_locale);
}

void mere_leave_c_locale(const locale_t *earlier) {
    uselocale(*earlier);
}
