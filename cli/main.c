#include "commands/commands.h"
#include "output/clashes.h"
#include "output/file.h"
#include "support/failure.h"
#include "support/memory.h"
#include "support/terminal.h"

#include <jansson.h>
#include <locale.h>
#include <malloc.h>
#include <string.h>

static bool run_command(const command *chosen, int count, char **words) {
    arguments given;
    if (!parse_arguments(chosen, count, words, &given)) {
        return false;
    }
    if (given.wants_help) {
        print_command_help(chosen);
        return true;
    }
    if (option_given(&given, "threads")) {
        mere_set_threads(option_count(&given, "threads", 0));
    }
    return check_outputs(&given) && chosen->run(&given);
}

static bool dispatch(int count, char **words, const command **chosen) {
    if (count == 0) {
        print_overview(stderr);
        return misuse("name a command");
    }
    if (strcmp(words[0], "--version") == 0) {
        printf("mere %s\n", mere_version());
        return true;
    }
    const bool help = strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0;
    name_guess guess = {.typed = words[0]};
    *chosen = find_command(help ? "help" : words[0], &guess);
    if (!*chosen) {
        return misuse("there is no command \"%s\"%s", words[0],
                      guess.hint[0] ? guess.hint : "; mere help lists them");
    }
    return run_command(*chosen, count - 1, words + 1);
}

// jansson does not survive every failed allocation.
static void *allocate_for_json(size_t size) {
    return resize(NULL, size, 1);
}

int main(int argc, char **argv) {
    setlocale(LC_CTYPE, "C.UTF-8");  // names are UTF-8, and numbers stay in the C locale
#ifdef M_TRIM_THRESHOLD
    // a search frees and takes the same megabytes for each trial, and fresh pages are slow
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
#endif
    json_set_alloc_funcs(allocate_for_json, free);
    terminal_start();
    const command *chosen = NULL;
    mere_output results;
    if (dispatch(argc - 1, argv + 1, &chosen) && output_open(NULL, &results) &&
        output_close(&results)) {
        return 0;
    }
    note("%s", failure_message());
    if (chosen && failure_status() == STATUS_MISUSE) {
        print_usage(stderr, chosen);
        fprintf(stderr, "mere help %s says more\n", chosen->name);
    }
    return failure_status();
}
