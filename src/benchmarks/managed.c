#include "benchmarks/managed.h"

#include "worker/harness.h"
#include "worker/verify.h"

#define SMALLEST_PAGE 4096

struct migration {
    uint64_t *data;
    size_t bytes;
    enum side to;
    bool by_fault;
    struct recipe recipe;
    struct mismatches seen_on_host;
};

static void free_managed(void *buffer)
{
    cudaFree(buffer);
}

void *managed_buffer(struct trial *trial, size_t bytes)
{
    void *buffer = nullptr;
    if (!CUDA(trial, cudaMallocManaged(&buffer, whole_vectors(bytes), cudaMemAttachGlobal)))
        return nullptr;
    trial_defer(trial, free_managed, buffer);
    return buffer;
}

cudaError_t managed_prefetch(const struct trial *trial, const void *data, size_t bytes,
                             enum side side, cudaStream_t stream)
{
#if CUDART_VERSION >= 13000
    struct cudaMemLocation place = {.type = cudaMemLocationTypeHost};
    if (side == ON_DEVICE)
        place = (struct cudaMemLocation){.type = cudaMemLocationTypeDevice,
                                         .id = trial->station->device};
    return cudaMemPrefetchAsync(data, bytes, place, 0, stream);
#else
    return cudaMemPrefetchAsync(
        data, bytes, side == ON_DEVICE ? trial->station->device : cudaCpuDeviceId, stream);
#endif
}

static void move_to(struct trial *trial, const struct migration *migration, enum side side)
{
    CUDA(trial, managed_prefetch(trial, migration->data, migration->bytes, side, nullptr));
    CUDA(trial, cudaDeviceSynchronize());
}

static void move_away(struct trial *trial, void *state)
{
    const struct migration *migration = state;
    move_to(trial, migration, migration->to == ON_HOST ? ON_DEVICE : ON_HOST);
}

static void migrate(struct trial *trial, void *state)
{
    struct migration *migration = state;
    if (!migration->by_fault) {
        move_to(trial, migration, migration->to);
    } else if (migration->to == ON_DEVICE) {
        verify(trial, "migrated memory", migration->data, migration->bytes, &migration->recipe);
    } else {
        struct mismatch wrong;
        double error;
        for (size_t word = 0; word < migration->bytes / 8; word += SMALLEST_PAGE / 8)
            if (word_is_wrong(&migration->recipe, migration->bytes, word, migration->data[word],
                              &wrong, &error))
                mismatch_count(&migration->seen_on_host, wrong);
    }
}

void measure_migration(struct trial *trial, size_t bytes)
{
    struct migration migration = {managed_buffer(trial, bytes), bytes, .recipe = {.seed = 6}};
    move_to(trial, &migration, ON_DEVICE);
    fill(trial, migration.data, bytes, &migration.recipe);
    struct work work = {.prepare = move_away,
                        .run = migrate,
                        .state = &migration,
                        .on_host = true,
                        .best = true,
                        .least = 2};
    for (int way = 0; way < 4; way++) {
        migration.by_fault = way / 2;
        migration.to = way % 2 ? ON_HOST : ON_DEVICE;
        struct figure rate = measure_bandwidth(trial, &work, (double)bytes);
        verify_host_log(trial, "migrated memory", ELEMENT_BITS, &migration.seen_on_host);
        move_to(trial, &migration, ON_DEVICE);
        verify(trial, "migrated memory", migration.data, bytes, &migration.recipe);
        trial_record(trial, rate, "%s_%s", migration.by_fault ? "fault" : "prefetch",
                     migration.to == ON_HOST ? "down" : "up");
    }
}
