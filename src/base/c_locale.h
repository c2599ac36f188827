// The library reads and writes text as in the "C" locale, whichever the program has chosen. Each
// call that depends on the locale is redefined here to switch the thread's own while it runs, so
// worker threads are covered, and callbacks keep the program's. error.h includes this.
#ifndef MERE_BASE_C_LOCALE_H
#define MERE_BASE_C_LOCALE_H

#include "base/within.h"

#include <ctype.h>
#include <jansson.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

locale_t mere_enter_c_locale(void);
void mere_leave_c_locale(const locale_t *earlier);

#define MERE_IN_C_LOCALE(function, ...)                                                            \
    MERE_WITHIN(locale_t, mere_enter_c_locale(), mere_leave_c_locale, (function)(__VA_ARGS__))

// the C library may have made macros of these
#undef fprintf
#undef snprintf
#undef isalnum
#undef isalpha
#undef iscntrl
#undef islower
#undef isprint
#undef ispunct
#undef isspace
#undef isupper
#undef tolower
#undef toupper

#define fprintf(...) MERE_IN_C_LOCALE(fprintf, __VA_ARGS__)
#define snprintf(...) MERE_IN_C_LOCALE(snprintf, __VA_ARGS__)
#define vfprintf(...) MERE_IN_C_LOCALE(vfprintf, __VA_ARGS__)
#define vsnprintf(...) MERE_IN_C_LOCALE(vsnprintf, __VA_ARGS__)
#define strtod(...) MERE_IN_C_LOCALE(strtod, __VA_ARGS__)
#define strtof(...) MERE_IN_C_LOCALE(strtof, __VA_ARGS__)
#define strerror(...) MERE_IN_C_LOCALE(strerror, __VA_ARGS__)
#define strftime(...) MERE_IN_C_LOCALE(strftime, __VA_ARGS__)
#define strcasecmp(...) MERE_IN_C_LOCALE(strcasecmp, __VA_ARGS__)
#define strncasecmp(...) MERE_IN_C_LOCALE(strncasecmp, __VA_ARGS__)
#define isalnum(...) MERE_IN_C_LOCALE(isalnum, __VA_ARGS__)
#define isalpha(...) MERE_IN_C_LOCALE(isalpha, __VA_ARGS__)
#define iscntrl(...) MERE_IN_C_LOCALE(iscntrl, __VA_ARGS__)
#define islower(...) MERE_IN_C_LOCALE(islower, __VA_ARGS__)
#define isprint(...) MERE_IN_C_LOCALE(isprint, __VA_ARGS__)
#define ispunct(...) MERE_IN_C_LOCALE(ispunct, __VA_ARGS__)
#define isspace(...) MERE_IN_C_LOCALE(isspace, __VA_ARGS__)
#define isupper(...) MERE_IN_C_LOCALE(isupper, __VA_ARGS__)
#define tolower(...) MERE_IN_C_LOCALE(tolower, __VA_ARGS__)
#define toupper(...) MERE_IN_C_LOCALE(toupper, __VA_ARGS__)
#define json_dumpb(...) MERE_IN_C_LOCALE(json_dumpb, __VA_ARGS__)
#define json_dumps(...) MERE_IN_C_LOCALE(json_dumps, __VA_ARGS__)
#define json_loadb(...) MERE_IN_C_LOCALE(json_loadb, __VA_ARGS__)
#define json_sprintf(...) MERE_IN_C_LOCALE(json_sprintf, __VA_ARGS__)

#endif
