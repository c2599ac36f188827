#include "commands/commands.h"

#include "support/memory.h"

#define LIST_COMMAND(name) &name##_command,
static const command *const commands[] = {EACH_COMMAND(LIST_COMMAND)};

const command *find_command(const char *name, name_guess *guess) {
    for (size_t i = 0; i < LENGTH(commands); i++) {
        if (strcmp(commands[i]->name, name) == 0) {
            return commands[i];
        }
        offer_name(guess, "", commands[i]->name);
    }
    return NULL;
}

void print_overview(FILE *stream) {
    fputs("mere trains recurrent networks on time series, shrinks them and exports them as C.\n\n"
          "usage: mere COMMAND ...\n\n",
          stream);
    for (size_t i = 0; i < LENGTH(commands); i++) {
        fprintf(stream, "  %-14s%s\n", commands[i]->name, commands[i]->summary);
    }
    fputs("\nTo try it:\n"
          "  mere data mackey-glass --steps 3000 > series.csv\n"
          "  mere fit series.csv -o series.mere\n"
          "  mere forecast series.mere series.csv --steps 100\n",
          stream);
}
