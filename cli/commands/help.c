// Help for commands comes from their tables, and help for layers from the library's.
#include "commands/commands.h"
#include "support/failure.h"
#include "support/memory.h"

enum { NAME_COLUMN = 22 };

static void print_entry(const char *name, const char *text) {
    if (printf("  %s", name) >= NAME_COLUMN) {
        printf("\n%*s", NAME_COLUMN, "");
    } else {
        printf("%*s", NAME_COLUMN - 2 - (int)strlen(name), "");
    }
    print_wrapped(text, NAME_COLUMN);
}

typedef const mere_kind *kind_list(size_t index);

static void list_family(kind_list *kind_at, mere_family family, const char *heading) {
    printf("%s\n", heading);
    const mere_kind *kind = NULL;
    for (size_t i = 0; (kind = kind_at(i)); i++) {
        if (kind->family == family) {
            print_entry(kind->name, kind->help);
        }
    }
}

static char *describe_type(const mere_option *entry) {
    static const char *const names[] = {
        [MERE_FLAG] = "true or false",
        [MERE_COUNT] = "a whole number",
        [MERE_REAL] = "a number",
        [MERE_TEXT] = "text",
        [MERE_TEXTS] = "a list of texts",
        [MERE_WEIGHTS] = "a number, an array or an initialiser",
        [MERE_LAYER] = "a layer",
        [MERE_LAYERS] = "a list of layers",
        [MERE_POINTER] = "a pointer, from C only",
    };
    if (entry->type != MERE_CHOICE) {
        return format_text("%s", names[entry->type]);
    }
    size_t count = 0;
    while (entry->choices[count]) {
        count++;
    }
    char *choices = list_names(entry->choices, count);
    char *text = format_text("one of %s", choices);
    free(choices);
    return text;
}

static char *describe_range(const mere_option *entry) {
    if (entry->min == 0 && entry->max == 0) {
        return format_text("%s", "");
    }
    if (entry->max >= 1e15) {
        return format_text(entry->above_min ? ", above %.10g" : ", %.10g or more", entry->min);
    }
    return format_text(entry->above_min ? ", above %.10g and up to %.10g" : ", from %.10g to %.10g",
                       entry->min, entry->max);
}

static char *describe_default_spec(mere_spec *spec) {
    char *json = NULL;
    if (mere_spec_print(spec, &json) != MERE_OK) {
        out_of_memory(BUFSIZ);
    }
    mere_spec_free(spec);
    size_t length = 0;
    for (const char *at = json; *at; at++) {
        if (*at != '\n' && (*at != ' ' || (length > 0 && strchr(",:", json[length - 1])))) {
            json[length++] = *at;
        }
    }
    char *text = format_text("; default %.*s", (int)length, json);
    free(json);
    return text;
}

static char *describe_default(const mere_option *entry) {
    if (entry->fallback_spec) {
        return describe_default_spec(entry->fallback_spec());
    }
    if (entry->required || entry->optional || entry->type > MERE_CHOICE) {
        return format_text("%s", entry->required ? "; required" : "");
    }
    if (entry->type == MERE_CHOICE) {
        return format_text("; default %s", entry->choices[(size_t)entry->fallback]);
    }
    return entry->type == MERE_FLAG
               ? format_text("; default %s", entry->fallback != 0 ? "true" : "false")
               : format_text("; default %.10g", entry->fallback);
}

static void print_kind(const mere_kind *kind) {
    print_wrapped(kind->help, 0);
    for (const mere_option *entry = kind->options; entry && entry->name; entry++) {
        char *parts[] = {describe_type(entry), describe_range(entry), describe_default(entry)};
        char *text = format_text("%s (%s%s%s)", entry->help, parts[0], parts[1], parts[2]);
        fputs(entry == kind->options ? "\n" : "", stdout);
        print_entry(entry->name, text);
        free(text);
        for (size_t i = 0; i < LENGTH(parts); i++) {
            free(parts[i]);
        }
    }
}

static const mere_kind *find_kind(kind_list *kind_at, name_guess *guess) {
    const mere_kind *kind = NULL;
    for (size_t i = 0; (kind = kind_at(i)) && !similar_names(kind->name, guess->typed); i++) {
        offer_name(guess, "", kind->name);
    }
    return kind;
}

static bool explain(const char *topic) {
    name_guess guess = {.typed = topic};
    const command *chosen = find_command(topic, &guess);
    const mere_kind *part = find_kind(mere_kind_at, &guess);
    const mere_kind *generator = find_kind(mere_generator_at, &guess);
    if (chosen) {
        print_command_help(chosen);
    } else if (part) {
        printf("{\"type\": \"%s\"%s}\n\n", part->name, part->options ? ", ..." : "");
        print_kind(part);
    } else if (generator) {
        printf("mere data %s --steps N [--set NAME=VALUE,...]\n\n", generator->name);
        print_kind(generator);
    } else {
        offer_name(&guess, "", "layers");
        offer_name(&guess, "", "systems");
        return misuse("there is no command, layer, initialiser or system \"%s\"%s", topic,
                      guess.hint);
    }
    return true;
}

static bool run(const arguments *given) {
    const char *topic = given->operands[0];
    if (!topic) {
        print_overview(stdout);
        puts("\nmere help COMMAND gives a command's options. mere help layers lists what a model\n"
             "can be made of, and mere help LAYER gives the options of one.");
    } else if (strcmp(topic, "layers") == 0) {
        list_family(mere_kind_at, MERE_FAMILY_LAYER, "Layers:");
        list_family(mere_kind_at, MERE_FAMILY_WEIGHTS, "\nInitialisers:");
        puts("\nmere help network gives the options of a description as a whole.");
    } else if (strcmp(topic, "systems") == 0) {
        list_family(mere_generator_at, MERE_FAMILY_OTHER, "Systems:");
    } else {
        return explain(topic);
    }
    return true;
}

const command help_command = {
    .name = "help",
    .summary = "explain a command, a layer or a system",
    .details =
        "TOPIC is a command, a type that a description may hold (such as esn, sparse or "
        "network), or a system that mere data generates. The topics layers and systems list those.",
    .operands = {"[TOPIC]"},
    .run = run,
};
