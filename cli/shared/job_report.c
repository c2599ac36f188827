#include "shared/job_report.h"

#include "shared/sequence_report.h"
#include "shared/summary.h"

void print_job(const job *work, mere_scored which, size_t first_row, size_t scored) {
    if (takes_sequences(work->model)) {
        print_sequences(&work->sequences);
        print_scored_sequences(which, scored, &work->sequences);
    } else {
        print_data(&work->data, horizon_of(work->model));
        print_scored(which, first_row, &work->data);
    }
}

json_t *job_data_json(const job *work) {
    return takes_sequences(work->model) ? sequences_json(&work->sequences)
                                        : data_json(&work->data, horizon_of(work->model));
}

json_t *job_test_json(const job *work, const mere_score *score, mere_scored which,
                      size_t first_row) {
    return takes_sequences(work->model) ? sequence_test_json(score, which)
                                        : test_json(score, which, first_row, &work->data);
}
