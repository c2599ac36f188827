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
        for (size_t k = start, end = row_start(matrix, row + 1); k < end; k++) {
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

static inline void put(mere_target target, const mere_term *term, const mere_array *matrix,
                       size_t entry, size_t column, size_t place) {
    if (term->wide) {
        ((uint32_t *)term->columns)[place] = (uint32_t)column;
    } else {
        ((uint16_t *)term->columns)[place] = (uint16_t)column;
    }
    mere_real_set(target, term->values, place, matrix->values[entry]);
    if (term->places) {
        term->places[entry] = place;
    }
}

static void pack_row(mere_target target, const mere_affine *affine, const mere_array *matrix,
                     size_t packed, const mere_term *term) {
    const size_t row = source_row(affine, packed);
    const size_t start = row_start(matrix, row);
    size_t place = term->starts[packed / MERE_SLICE] + packed % MERE_SLICE;
    for (size_t k = start, end = row_start(matrix, row + 1); k < end; k++) {
        if (matrix->values[k] != 0) {
            put(target, term, matrix, k, column_of(matrix, start, k), place);
            place += MERE_SLICE;
        }
    }
}

// A counting sort of the entries by the part of the operand that they read, which then fill the
// bands in turn.
static void pack_banded_row(mere_target target, const mere_affine *affine, const mere_array *matrix,
                            size_t packed, const mere_term *term) {
    const size_t row = source_row(affine, packed);
    const size_t start = row_start(matrix, row);
    const size_t end = row_start(matrix, row + 1);
    const uint64_t per_column = ((uint64_t)PARTS << 32) / term->cols;
    uint32_t ranks[PARTS + 1] = {0};
    for (size_t k = start; k < end; k++) {
        ranks[(column_of(matrix, start, k) * per_column >> 32) + 1] += matrix->values[k] != 0;
    }
    for (size_t part = 1; part < PARTS; part++) {
        ranks[part] += ranks[part - 1];
    }
    for (size_t k = start; k < end; k++) {
        if (matrix->values[k] == 0) {
            continue;
        }
        const size_t column = column_of(matrix, start, k);
        const size_t *slice = term->starts + packed / MERE_SLICE;
        size_t place = slice[0] + (size_t)ranks[column * per_column >> 32]++ * MERE_SLICE;
        for (size_t band = 1; band < term->bands; band++, slice += affine->slices) {
            place += (place >= slice[1]) * (slice[affine->slices] - slice[1]);
        }
        put(target, term, matrix, k, column, place + packed % MERE_SLICE);
    }
}

static void fill_sparse(mere_target target, const mere_affine *affine, const mere_array *matrix,
                        const mere_term *term) {
    for (size_t packed = 0; packed < affine->rows; packed++) {
        (term->bands > 1 ? pack_banded_row : pack_row)(target, affine, matrix, packed, term);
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

// Each band should read half of a small first-level cache, and is of no use if it reads more than
// all of it. It must also repay its pass over the sums.
static size_t bands_for(mere_target target, const mere_array *matrix, size_t non_zeros) {
    const size_t band_bytes = 16 << 10;
    const size_t least_entries = 5;
    const size_t wanted = (matrix->cols * mere_real_size(target) + band_bytes / 2) / band_bytes;
    const size_t bands = mere_min(mere_min(wanted, MOST_BANDS),
                                  non_zeros / mere_max(matrix->rows, 1) / least_entries);
    return bands > 0 && 2 * bands >= wanted ? bands : 1;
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

mere_status mere_affine_unlock(mere_target target, mere_affine *affine, mere_array matrix) {
    mere_term *term = &affine->terms[0];
    if (!term->starts || term->places) {
        return MERE_OK;
    }
    const size_t entries = row_start(&matrix, matrix.rows);
    if (!(term->places = mere_alloc_aligned(entries, sizeof *term->places))) {
        return MERE_ENOMEM;
    }
    memset(term->places, 0xff, entries * sizeof *term->places);
    fill_sparse(target, affine, &matrix, term);
    return MERE_OK;
}

void mere_affine_reload(mere_target target, mere_affine *affine, mere_array matrix,
                        const double *bias) {
    mere_term *term = &affine->terms[0];
    if (!term->starts) {
        fill_dense(target, affine, &matrix, term);
    }
    const size_t *places = term->places;
    void *values = term->values;
    for (size_t k = 0, end = places ? row_start(&matrix, matrix.rows) : 0; k < end; k++) {
        if (places[k] != SIZE_MAX) {
            mere_real_set(target, values, places[k], matrix.values[k]);
        }
    }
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
        free(affine->terms[t].places);
    }
    free(affine->bias);
    free(affine->order);
    free(affine);
}
