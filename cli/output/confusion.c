#include "output/confusion.h"

#include "output/file.h"
#include "output/plot.h"
#include "support/memory.h"
#include "support/text.h"

#include <math.h>

enum { TOP = 62, RIGHT = 76, LETTER = 7, LINE = 14, LONGEST_LABEL = 24, LARGEST_GRID = 900 };

typedef struct {
    FILE *stream;
    size_t count;
    double cell, left;  // pixels
    bool roomy;         // a cell can hold its count
} grid;

// A label as it is shown, cut short at a whole character. *length counts those.
static char *shown_label(const char *label, size_t *length) {
    char *text = printable_copy(span_of(label));
    *length = 0;
    for (char *at = text; *at; at++) {
        if ((*at & 0xc0) != 0x80 && ++*length > LONGEST_LABEL) {
            char *cut = format_text("%.*s\u2026", (int)(at - text), text);
            free(text);
            return cut;
        }
    }
    return text;
}

// Shades go by the share of the true class, so that a rare class shows as clearly as a common one.
static void draw_row(const grid *on, size_t truth, const size_t *counts, bool named) {
    size_t total = 0;
    for (size_t c = 0; c < on->count; c++) {
        total += counts[c];
    }
    const double y = TOP + (double)truth * on->cell;
    char text[32];
    for (size_t c = 0; c < on->count; c++) {
        if (counts[c] == 0) {
            continue;
        }
        const double x = on->left + (double)c * on->cell;
        const double share = (double)counts[c] / (double)total;
        fprintf(on->stream,
                "<rect x='%.2f' y='%.2f' width='%.2f' height='%.2f' fill='%s' "
                "fill-opacity='%.2f'/>",
                x, y, on->cell, on->cell, c == truth ? "#0072b2" : "#d55e00", 0.15 + 0.85 * share);
        snprintf(text, sizeof text, "%zu", counts[c]);
        draw_text(on->stream, x + on->cell / 2, y + on->cell / 2 + 4,
                  share > 0.6 ? "text-anchor='middle' fill='white'" : "text-anchor='middle'",
                  on->roomy ? text : NULL);
    }
    if (named && total > 0) {
        snprintf(text, sizeof text, "%.3f", (double)counts[truth] / (double)total);
        draw_text(on->stream, on->left + (double)on->count * on->cell + 10, y + on->cell / 2 + 4,
                  "", text);
    }
}

static void draw_label(const grid *on, size_t index, const char *label, bool upright) {
    const double middle = ((double)index + 0.5) * on->cell;
    const double bottom = TOP + (double)on->count * on->cell;
    size_t length = 0;
    char *text = shown_label(label, &length);
    draw_text(on->stream, on->left - 7, TOP + middle + 4, "text-anchor='end'", text);
    if (upright) {
        draw_text(on->stream, on->left + middle, bottom + 17, "text-anchor='middle'", text);
    } else {
        draw_text(on->stream, -(bottom + 7), on->left + middle + 4,
                  "text-anchor='end' transform='rotate(-90)'", text);
    }
    free(text);
}

bool write_confusion(const char *path, const char *title, const char *const *classes, size_t count,
                     const size_t *counts) {
    size_t longest = 1;
    size_t most = 0;
    for (size_t c = 0; c < count; c++) {
        size_t length = 0;
        free(shown_label(classes[c], &length));
        longest = larger(longest, length);
    }
    for (size_t k = 0; k < count * count; k++) {
        most = larger(most, counts[k]);
    }
    mere_output file;
    if (!output_open(path, &file)) {
        return false;
    }
    const double margin = LETTER * (double)longest;
    const double needed = LETTER * snprintf(NULL, 0, "%zu", most) + 8;
    const double cell = fmin(fmax(360 / (double)count, needed + 4), LARGEST_GRID / (double)count);
    const grid on = {file.stream, count, cell, margin + 44, cell >= needed};
    const double side = (double)count * cell;
    const bool upright = margin + 4 <= cell;
    const double height = TOP + side + (upright ? LINE : margin) + 42;
    begin_svg(on.stream, (size_t)(on.left + side + RIGHT), (size_t)height);
    const size_t every = (size_t)ceil(LINE / cell);
    for (size_t c = 0; c < count; c++) {
        draw_row(&on, c, counts + c * count, c % every == 0);
        if (c % every == 0) {
            draw_label(&on, c, classes[c], upright);
        }
    }
    fprintf(on.stream,
            "<rect x='%.2f' y='%d' width='%.2f' height='%.2f' fill='none' stroke='#888'/>\n",
            on.left, TOP, side, side);
    draw_text(on.stream, on.left, 28, "font-size='14' font-weight='bold'", title);
    draw_text(on.stream, on.left + side + 10, TOP - 8, "", "recall");
    draw_text(on.stream, on.left + side / 2, height - 12, "text-anchor='middle'",
              "predicted class");
    draw_text(on.stream, -(TOP + side / 2), 18, "text-anchor='middle' transform='rotate(-90)'",
              "true class");
    fputs("</svg>\n", on.stream);
    return output_close(&file);
}
