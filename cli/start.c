// Settings that OpenBLAS and OpenMP read from the environment as they load, before main. This runs
// earlier still, when the C library has not yet taken the environment, so setenv cannot serve.
#include "support/failure.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    THREAD_MEGABYTES = 280,  // two of OpenBLAS's buffers and a stack
    CODE_MEGABYTES = 90,
    MOST_VARIABLES = 4096,
};

static const char key[] = "OMP_NUM_THREADS=";

static char **find_variable(char **environment, const char *start) {
    while (*environment && strncmp(*environment, start, strlen(start)) != 0) {
        environment++;
    }
    return *environment ? environment : NULL;
}

static rlim_t megabytes_allowed(void) {
    struct rlimit all = {RLIM_INFINITY, RLIM_INFINITY};
    struct rlimit data = all;
    getrlimit(RLIMIT_AS, &all);
    getrlimit(RLIMIT_DATA, &data);
    return (all.rlim_cur < data.rlim_cur ? all.rlim_cur : data.rlim_cur) / 1000000;
}

static void limit_threads(char **words, char **environment, rlim_t most) {
    char setting[sizeof key + 20];
    char *changed[MOST_VARIABLES + 2] = {setting};
    long wanted = 0;
    for (size_t count = 1; *environment && count <= MOST_VARIABLES; environment++) {
        if (strncmp(*environment, key, strlen(key)) == 0) {
            wanted = strtol(*environment + strlen(key), NULL, 10);
        } else {
            changed[count++] = *environment;
        }
    }
    if ((rlim_t)(wanted > 0 ? wanted : sysconf(_SC_NPROCESSORS_CONF)) > most) {
        snprintf(setting, sizeof setting, "%s%lu", key, (unsigned long)most);
        execve("/proc/self/exe", words, changed);
    }
}

// OpenBLAS maps 128 MB for each core, and if a limit such as ulimit -v refuses one it tries for
// ever. So the command starts again, on as many threads as the limit has room for.
static void fit_the_limit(char **words, char **environment) {
    const rlim_t allowed = megabytes_allowed();
    if (allowed < CODE_MEGABYTES + THREAD_MEGABYTES) {
        fprintf(stderr, "mere: starting needs %d MB of memory, and ulimit allows %lu MB\n",
                CODE_MEGABYTES + THREAD_MEGABYTES, (unsigned long)allowed);
        _exit(STATUS_FAILURE);
    }
    // threads beyond the first leave half for the work
    const rlim_t most = allowed / 2 / THREAD_MEGABYTES;
    if (most < 1024) {
        limit_threads(words, environment, most > 1 ? most : 1);
    }
}

// A waiting thread spins for milliseconds by default, on a core that the thread it waits for may
// need, so two commands at once would each take ten times as long. The list of variables cannot
// grow, and the setting takes the place of PATH, which the command has no use for.
static void shorten_spinning(char **environment) {
    static char setting[] = "GOMP_SPINCOUNT=3000";
    char **spare = find_variable(environment, "PATH=");
    if (spare && !find_variable(environment, "GOMP_SPINCOUNT=") &&
        !find_variable(environment, "OMP_WAIT_POLICY=")) {
        *spare = setting;
    }
}

static void prepare(int count, char **words, char **environment) {
    (void)count;
    fit_the_limit(words, environment);
    shorten_spinning(environment);
}

__attribute__((section(".preinit_array"),
               used)) static void (*const before_libraries)(int, char **, char **) = prepare;
