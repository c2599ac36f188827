// Packs matrices into the layout that affine.kernel.c reads.
#include "kernels/affine.h"

#include "base/memory.h"

#include <string.h>

// above this share of non-zeros, reading zeros is cheaper than reading indices
static const double dense_from = 0.4;

enum { MOST_BANDS = 8, PARTS = 16 };

static size_t row_start(const mere_array *matrix, size_t row) {
    return matrix->starts ? matrix->starts[row] : row * matrix->cols;
}

static size_t column_of(const mere_array *matrix, size_t row_start, size_t entry) {
    return matrix->starts ? matrix->columns[entry] : entry - row_start;
}

static size_t row_length(const mere_array *matrix, size_t row) {
    size_t length = 0;
    for (size_t k = row_start(matrix, row); k < row_start(matrix, row + 1); k++) {
        length += matrix->values[k] != 0;
    }
    return length;
}

static size_t source_row(const mere_affine *affine, size_t packed) {
    return affine->order ? packed - packed % MERE_WINDOW + affine->order[packed] : packed;
}

static int compare_keys(const void *a, const void *b) {
    const uint64_t left = *(const uint64_t *)a;
    const uint64_t right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static size_t slice_length(const mere_affine *affine, const mere_array *matrix, size_t slice) {
    size_t longest = 0;
    for (size_t packed = slice * MERE_SLICE;
         packed < mere_min((slice + 1) * MERE_SLICE, affine->rows); packed++) {
        longest = mere_max(longest, row_length(matrix, source_row(affine, packed)));
    }
    return longest;
}

// Sorts each window's rows by length, unless slices need little padding as they are.
static mere_status order_rows(mere_affine *affine, const mere_array *matrix, size_t non_zeros) {
    size_t padded = 0;
    for (size_t slice = 0; slice < affine->slices; slice++) {
        padded += slice_length(affine, matrix, slice) *
                  mere_min(MERE_SLICE, affine->rows - slice * MERE_SLICE);
    }
    if (padded <= non_zeros + affine->rows) {
        return MERE_OK;
    }
    affine->order = mere_alloc(affine->rows, sizeof *affine->order);
    if (!affine->order) {
        return MERE_ENOMEM;
    }
    for (size_t first = 0; first < affine->rows; first += MERE_WINDOW) {
        const size_t count = mere_min(MERE_WINDOW, affine->rows - first);
        uint64_t keys[MERE_WINDOW];
        for (size_t i = 0; i < count; i++) {
            keys[i] = row_length(matrix, first + i) * MERE_WINDOW + i;
        }
        qsort(keys, count, sizeof *keys, compare_keys);
        for (size_t i = 0; i < count; i++) {
            affine->order[first + i] = keys[i] % MERE_WINDOW;
        }
    }
    return MERE_OK;
}

static void *zero_reals(mere_target target, size_t count) {
    void *reals = mere_alloc_aligned(count, mere_real_size(target));
    return reals ? memset(reals, 0, count * mere_real_size(target)) : NULL;
}

static void fill_dense(mere_target target, const mere_affine *affine, const mere_array *matrix,
                       mere_term *term) {
    const size_t height = affine->thin ? 1 : MERE_SLICE;
    for (size_t packed = 0; packed < affine->rows; packed++) {
        const size_t row = source_row(affine, packed);
        const size_t base = (packed - packed % height) * term->cols + packed % height;
        const size_t start = row_start(matrix, row);
        for (size_t k = start; k < row_start(matrix, row + 1); k++) {
            mere_real_set(target, term->values, base + column_of(matrix, start, k) * height,
                          matrix->values[k]);
        }
    }
}

static mere_status pack_dense(mere_target target, const mere_affine *affine,
                              const mere_array *matrix, mere_term *term) {
    const size_t height = affine->thin ? 1 : MERE_SLICE;
    term->values = zero_reals(target, mere_times(mere_round_up(affine->rows, height), term->cols));
    if (!term->values) {
        return MERE_ENOMEM;
    }
    fill_dense(target, affine, matrix, term);
    return MERE_OK;
}

// Where a packed row's entry of that rank goes.
static size_t place_of(const mere_affine *affine, const mere_term *term, size_t packed,
                       size_t rank) {
    const size_t *start = term->starts + packed / MERE_SLICE;
    size_t offset = rank * MERE_SLICE;
    for (; offset >= start[1] - start[0]; start += affine->slices) {
        offset -= start[1] - start[0];
    }
    return start[0] + offset + packed % MERE_SLICE;
}

static void pack_sparse_row(mere_target target, const mere_affine *affine, const mere_array *matrix,
                            size_t packed, mere_term *term) {
    const size_t row = source_row(affine, packed);
    const size_t start = row_start(matrix, row);
    const size_t end = row_start(matrix, row + 1);
    // a counting sort of the entries, by the part of the operand that they read
    const uint64_t parts = term->bands > 1 ? ((uint64_t)PARTS << 32) / term->cols : 0;
    size_t ranks[PARTS + 1] = {0};
    for (size_t k = start; parts && k < end; k++) {
        ranks[(column_of(matrix, start, k) * parts >> 32) + 1] += matrix->values[k] != 0;
    }
    for (size_t part = 1; parts && part < PARTS; part++) {
        ranks[part] += ranks[part - 1];
    }
    for (size_t k = start; k < end; k++) {
        if (matrix->values[k] == 0) {
            continue;
        }
        const size_t column = column_of(matrix, start, k);
        const size_t place = place_of(affine, term, packed, ranks[column * parts >> 32]++);
        if (term->wide) {
            ((uint32_t *)term->columns)[place] = (uint32_t)column;
        } else {
            ((uint16_t *)term->columns)[place] = (uint16_t)column;
        }
        mere_real_set(target, term->values, place, matrix->values[k]);
    }
}

static void fill_sparse(mere_target target, const mere_affine *affine, const mere_array *matrix,
                        mere_term *term) {
    for (size_t packed = 0; packed < affine->rows; packed++) {
        pack_sparse_row(target, affine, matrix, packed, term);
    }
}

static void fill_bias(mere_target target, mere_affine *affine, const double *bias) {
    for (size_t packed = 0; affine->bias && bias && packed < affine->rows; packed++) {
        mere_real_set(target, affine->bias, packed, bias[source_row(affine, packed)]);
    }
}

static mere_status pack_sparse(mere_target target, const mere_affine *affine,
                               const mere_array *matrix, mere_term *term) {
    const size_t slices = affine->slices * term->bands;
    term->starts = mere_alloc(slices + 1, sizeof *term->starts);
    if (!term->starts) {
        return MERE_ENOMEM;
    }
    size_t *lengths = term->starts + 1;
    for (size_t slice = 0; slice < affine->slices; slice++) {
        const size_t longest = slice_length(affine, matrix, slice);
        for (size_t band = 0; band < term->bands; band++) {
            lengths[band * affine->slices + slice] = (longest + band) / term->bands * MERE_SLICE;
        }
    }
    for (size_t slice = 0; slice < slices; slice++) {
        term->starts[slice + 1] += term->starts[slice];
    }
    term->wide = term->cols > UINT16_MAX;
    term->values = zero_reals(target, term->starts[slices]);
    term->columns =
        mere_alloc(term->starts[slices], term->wide ? sizeof(uint32_t) : sizeof(uint16_t));
    if (!term->values || !term->columns) {
        return MERE_ENOMEM;
    }
    fill_sparse(target, affine, matrix, term);
    return MERE_OK;
}

// Each band reads about half of a small first-level cache, but must repay its pass over the sums.
static size_t bands_for(mere_target target, const mere_array *matrix, size_t non_zeros) {
    const size_t band_bytes = 16 << 10;
    const size_t least_entries = 5;
    const size_t wanted = (matrix->cols * mere_real_size(target) + band_bytes / 2) / band_bytes;
    const size_t bands = mere_min(wanted, non_zeros / matrix->rows / least_entries);
    return mere_min(mere_max(bands, 1), MOST_BANDS);
}

static mere_status pack(mere_target target, mere_affine *affine, const mere_array *matrices,
                        const double *bias) {
    bool sparse[MERE_MOST_TERMS] = {false};
    size_t heaviest = 0;
    size_t most_non_zeros = 0;
    for (size_t t = 0; t < affine->term_count; t++) {
        size_t non_zeros = 0;
        for (size_t row = 0; row < affine->rows; row++) {
            non_zeros += row_length(&matrices[t], row);
        }
        affine->multiply_adds += non_zeros;
        sparse[t] = !affine->thin &&
                    (double)non_zeros < dense_from * (double)(affine->rows * matrices[t].cols);
        affine->terms[t].bands = sparse[t] ? bands_for(target, &matrices[t], non_zeros) : 1;
        affine->banded |= affine->terms[t].bands > 1;
        if (sparse[t] && non_zeros > most_non_zeros) {
            heaviest = t;
            most_non_zeros = non_zeros;
        }
    }
    if (most_non_zeros > 0) {
        MERE_TRY(order_rows(affine, &matrices[heaviest], most_non_zeros));
    }
    for (size_t t = 0; t < affine->term_count; t++) {
        affine->terms[t].cols = matrices[t].cols;
        MERE_TRY((sparse[t] ? pack_sparse : pack_dense)(target, affine, &matrices[t],
                                                        &affine->terms[t]));
    }
    affine->bias = zero_reals(target, mere_round_up(affine->rows, MERE_SLICE));
    fill_bias(target, affine, bias);
    return affine->bias ? MERE_OK : MERE_ENOMEM;
}

mere_status mere_affine_new(mere_target target, const mere_array *matrices, size_t count,
                            const double *bias, mere_affine **affine) {
    *affine = mere_alloc(1, sizeof **affine);
    if (!*affine) {
        return MERE_ENOMEM;
    }
    (*affine)->rows = matrices[0].rows;
    (*affine)->slices = mere_divide_up(matrices[0].rows, MERE_SLICE);
    (*affine)->term_count = count;
    (*affine)->thin = matrices[0].rows < MERE_SLICE && matrices[0].cols >= (size_t)2 * MERE_SLICE;
    const mere_status status = pack(target, *affine, matrices, bias);
    if (status != MERE_OK) {
        mere_affine_free(*affine);
        *affine = NULL;
    }
    return status;
}

void mere_affine_reload(mere_target target, mere_affine *affine, mere_array matrix,
                        const double *bias) {
    mere_term *term = &affine->terms[0];
    if (term->starts) {
        // a row that has lost an entry is shorter now
        const size_t entries = term->starts[affine->slices * term->bands];
        memset(term->values, 0, entries * mere_real_size(target));
    }
    (term->starts ? fill_sparse : fill_dense)(target, affine, &matrix, term);
    fill_bias(target, affine, bias);
}

void mere_affine_free(mere_affine *affine) {
    if (!affine) {
        return;
    }
    for (size_t t = 0; t < affine->term_count; t++) {
        free(affine->terms[t].values);
        free(affine->terms[t].starts);
        free(affine->terms[t].columns);
    }
    free(affine->bias);
    free(affine->order);
    free(affine);
}
