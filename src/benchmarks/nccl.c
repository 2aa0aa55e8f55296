/* All-reduce through NCCL, among whichever ranks the order names. */
#include "config.h"

#include "benchmarks/handles.h"
#include "worker/buffers.h"
#include "worker/harness.h"
#include "worker/library.h"
#include "worker/protocol.h"
#include "worker/verify.h"

#include <stdlib.h>
#include <unistd.h>

static const struct setting settings[] = {
    {"size", SETTING_BYTES, AUTO, "bytes to reduce; auto is 1 GiB", 16, LARGEST_SIZE},
    {"samples", SETTING_COUNT, "5", "timed all-reduces in each group", 1, 1e4},
    {},
};

static const struct metric metrics[] = {
    {"node", "GB/s", HIGHER, "bus bandwidth among a node's GPUs", PART_GPU_LINKS, .tolerance = 0.2,
     .scope = OF_LINK, .headline = true},
    {"pair", "GB/s", HIGHER, "bus bandwidth among the GPUs of two nodes", PART_NETWORK,
     .tolerance = 0.3, .scope = OF_LINK},
    {"all", "GB/s", HIGHER, "bus bandwidth among all GPUs that still work", PART_NETWORK,
     .scope = OF_LINK, .headline = true},
    {},
};

static size_t demand(const json_t *values, struct capacity gpu)
{
    return 2 * whole_vectors(size_or(values, "size", scaled(gpu, GIB)));
}

#ifdef HAVE_NCCL_H
#include <nccl.h>

#define NCCL_FUNCTIONS(X)                                                                          \
    X(ncclGetUniqueId)                                                                             \
    X(ncclCommInitRank)                                                                            \
    X(ncclAllReduce)                                                                               \
    X(ncclCommDestroy)                                                                             \
    X(ncclGetErrorString)                                                                          \
    X(ncclGetLastError)
static struct {
    NCCL_FUNCTIONS(LIBRARY_POINTER)
} nccl;

#define NCCL(trial, function, ...)                                                                 \
    nccl_succeeded(trial, trial_ok(trial) ? nccl.function(__VA_ARGS__) : ncclSuccess, #function)

struct reduction {
    ncclComm_t group;
    void *in, *out;
    size_t bytes;
};

/* NCCL has one code for every CUDA error, such as a driver that is too old for it. Those that a
 * GPU causes stick to its context, and this call shows them without waiting. */
static enum cause cause_of(ncclResult_t status)
{
    cudaError_t context = cudaStreamQuery(nullptr);
    bool gpu_works = context == cudaSuccess || context == cudaErrorNotReady;
    return gpu_works && status != ncclRemoteError ? CAUSE_SETUP : CAUSE_NONE;
}

static bool nccl_succeeded(struct trial *trial, ncclResult_t status, const char *call)
{
    if (status != ncclSuccess) {
        const char *detail = nccl.ncclGetLastError(nullptr);
        trial_fail(trial, STATUS_ERROR, cause_of(status), "%s: %s%s%s", call,
                   nccl.ncclGetErrorString(status), *detail ? ": " : "", detail);
    }
    return trial_ok(trial);
}

static void reduce(struct trial *trial, void *state)
{
    const struct reduction *r = state;
    NCCL(trial, ncclAllReduce, r->in, r->out, r->bytes / sizeof(float), ncclFloat, ncclSum,
         r->group, nullptr);
}

static void destroy_group(void *group)
{
    nccl.ncclCommDestroy(group);
}

static uint64_t weight(int member)
{
    return (uint64_t)member % 8 + 1;
}

static void connect(struct trial *trial)
{
    const json_t *offer = field(trial->order, "offer");
    int members = field_int(trial->order, "members"), member = field_int(trial->order, "member");
    struct reduction r = {.bytes = field_size(offer, "bytes")};
    r.in = device_buffer(trial, r.bytes);
    r.out = device_buffer(trial, r.bytes);
    struct recipe data = {RECIPE_WHOLE, ELEMENT_BITS, 18, .multiplier = weight(member)};
    fill(trial, r.in, r.bytes, &data);
    poison(trial, r.out, r.bytes);

    ncclUniqueId id = {};
    handle_from_json(field(offer, "handle"), &id, sizeof id);
    if (NCCL(trial, ncclCommInitRank, &r.group, members, id, member))
        trial_defer(trial, destroy_group, r.group);
    /* With no time to fill, every member takes the same number of samples, as it must. */
    struct work work = {
        .run = reduce, .state = &r, .best = true, .least = field_int(trial->settings, "samples")};
    struct figure rate =
        measure_bandwidth(trial, &work, (double)r.bytes * 2 * (members - 1) / members);

    data.multiplier = 0;
    for (int i = 0; i < members; i++)
        data.multiplier += weight(i);
    verify(trial, "the all-reduce", r.out, r.bytes, &data);
    set_text(trial->record, "path", "%d GPUs", members);
    trial_record(trial, rate, "%s", field_text(trial->order, "group"));
}

static void offer(struct trial *trial)
{
    ncclUniqueId id = {};
    if (field_flag(trial->order, "leads") && NCCL(trial, ncclGetUniqueId, &id))
        json_object_set_new(
            trial->record, "offer",
            json_pack("{so sI}", "handle", handle_to_json(&id, sizeof id), "bytes",
                      (json_int_t)demand(trial->settings, trial->station->capacity) / 2));
}

/* NCCL refuses two ranks on one GPU, unless it takes them for different hosts. */
static void pose_as_own_host(void)
{
    char *name = text_format("gpuperf-%ld-%d", gethostid(), getpid());
    setenv("NCCL_HOSTID", name, 0);
    free(name);
}

static void run(struct trial *trial)
{
    struct problem problem;
    if (trial->station->sharing > 1)
        pose_as_own_host();
    if (!LIBRARY_LOAD("libnccl.so.2", NCCL_FUNCTIONS, &nccl, &problem)) {
        trial_fail(trial, STATUS_SKIPPED, CAUSE_UNAVAILABLE, "NCCL cannot be loaded: %s",
                   problem.text);
    } else if (trial_step_is(trial, STEP_CONNECT)) {
        connect(trial);
    } else {
        verify_alive(trial);
        if (trial_step_is(trial, STEP_OFFER))
            offer(trial);
    }
}
#else
static void run(struct trial *trial)
{
    trial_fail(trial, STATUS_SKIPPED, CAUSE_UNAVAILABLE,
               "this build has no NCCL; configure --with-nccl=DIR");
}
#endif

const struct benchmark nccl_benchmark = {"nccl",
                                         "all-reduce in each node, in pairs of nodes and over all",
                                         settings,
                                         metrics,
                                         LAYOUT_COLLECTIVE,
                                         .demand = demand,
                                         .run = run};
