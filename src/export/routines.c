// Picks out of the routines' source the paragraphs that some code needs.
#include "export/routines.h"

#include <routine_sources.h>
#include <stdio.h>
#include <string.h>

enum { MOST_PARAGRAPHS = 96 };

static const char name_letters[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

static bool mentions(const char *code, const char *end, const char *name, size_t length) {
    for (const char *at = code; at < end;) {
        const size_t word = strspn(at, name_letters);
        if (word == length && strncmp(at, name, length) == 0) {
            return true;
        }
        at += at[0] == '/' && at[1] == '/' ? strcspn(at, "\n") : mere_max(word, 1);
    }
    return false;
}

typedef struct {
    const char *start, *end, *name;
    size_t name_length;
    bool needed;
} paragraph;

static size_t find_paragraphs(const char *source, paragraph *found, size_t count) {
    // the first paragraph speaks of the file
    for (const char *gap = strstr(source, "\n\n"); gap && count < MOST_PARAGRAPHS; count++) {
        const char *start = gap + 2;
        const char *bracket = strchr(strstr(gap + 1, "\nstatic "), '(');
        const char *name = bracket;
        while (name[-1] != ' ') {
            name--;
        }
        gap = strstr(start, "\n\n");
        found[count] = (paragraph){start, gap ? gap + 1 : start + strlen(start), name,
                                   (size_t)(bracket - name), false};
    }
    return count;
}

void mere_add_routines(mere_text *to, const char *code, bool integers) {
    paragraph all[MOST_PARAGRAPHS];
    size_t count = find_paragraphs(shared_source, all, 0);
    count = find_paragraphs(integers ? integer_source : real_source, all, count);
    count = find_paragraphs(stream_source, all, count);
    const char *end = code + strlen(code);
    for (size_t k = count; k-- > 0;) {
        paragraph *own = &all[k];
        own->needed = mentions(code, end, own->name, own->name_length);
        for (const paragraph *later = own + 1; !own->needed && later < all + count; later++) {
            own->needed =
                later->needed && mentions(later->start, later->end, own->name, own->name_length);
        }
    }
    for (const paragraph *own = all; own < all + count; own++) {
        if (own->needed) {
            mere_text_add(to, "%.*s\n", (int)(own->end - own->start), own->start);
        }
    }
}
