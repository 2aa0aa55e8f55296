#include "worker/trial.h"

#include "common/clock.h"
#include "worker/errors.h"
#include "worker/health.h"

#include <math.h>
#include <stdlib.h>

struct cleanup {
    void (*release)(void *);
    void *resource;
};

bool cuda_succeeded(json_t *record, cudaError_t status, const char *call)
{
    if (status != cudaSuccess && is_unblemished(record)) {
        struct diagnosis diagnosis = diagnose_cuda(status);
        record_fail(record, STATUS_ERROR, diagnosis.cause, "%.*s: %s (%s)%s",
                    (int)strcspn(call, "("), call, cudaGetErrorString(status),
                    cudaGetErrorName(status), diagnosis.hint);
    }
    return is_unblemished(record);
}

int trial_attribute(struct trial *trial, enum cudaDeviceAttr attribute)
{
    int value = 0;
    CUDA(trial, cudaDeviceGetAttribute(&value, attribute, trial->station->device));
    return value;
}

void trial_defer(struct trial *trial, void (*release)(void *), void *resource)
{
    struct cleanup *cleanup = list_add(&trial->cleanups, allocate(1, sizeof *cleanup));
    *cleanup = (struct cleanup){release, resource};
}

void trial_release(struct trial *trial, size_t mark)
{
    while (trial->cleanups.count > mark) {
        struct cleanup *cleanup = trial->cleanups.items[--trial->cleanups.count];
        /* After an error a call may hang, and the worker's exit frees everything anyway. */
        if (record_status(trial->record) != STATUS_ERROR)
            cleanup->release(cleanup->resource);
        free(cleanup);
    }
}

void trial_record(struct trial *trial, struct figure figure, const char *name, ...)
{
    va_list arguments;
    va_start(arguments, name);
    char *own = text_vformat(name, arguments);
    va_end(arguments);

    char *metric = text_format("%s.%s", trial->test->name, own);
    if (trial_ok(trial) && !record_add_figure(trial->record, metric, figure))
        trial_fail(trial, STATUS_ERROR, CAUSE_SETUP, "%s was too short to time", metric);
    free(metric);
    free(own);
}

void trial_used(struct trial *trial, const char *key, size_t value)
{
    set_integer(object_at(trial->record, "used"), key, (long long)value);
}

void trial_unrated(struct trial *trial)
{
    set_flag(trial->record, "rated", false);
}

json_t *trial_run(const struct station *station, const json_t *order)
{
    struct trial trial = {.test = benchmark_find(field_text(order, "test")),
                          .station = station,
                          .order = order,
                          .settings = field(order, "settings"),
                          .record = record_new("result")};
    double start = clock_seconds();
    trial.test->run(&trial);
    if (!trial.test->needs_no_gpu)
        CUDA(&trial, cudaDeviceSynchronize());
    trial_release(&trial, 0);
    list_clear(&trial.cleanups, nullptr);
    health_report_load(trial.record);
    set_number(trial.record, "seconds", round(1e3 * (clock_seconds() - start)) / 1e3);
    return trial.record;
}
