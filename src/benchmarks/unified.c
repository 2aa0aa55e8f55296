/* Matrix-vector products in managed memory, shared between the host and the GPU. */
#include "benchmarks/managed.h"
#include "worker/buffers.h"
#include "worker/errors.h"
#include "worker/harness.h"
#include "worker/library.h"
#include "worker/verify.h"

#include <cublas_v2.h>
#include <stdatomic.h>

#define SMALLEST_ORDER 64
#define MOST_SHARE 0.25
#define ALIGNMENT 256
#define PREFETCHES 4
#define TOLERANCE 1e-12

static const double alpha = 1.5, beta = 0;

static const struct setting settings[] = {
    {"tasks", SETTING_COUNT, AUTO, "products; auto is 40", 1, 100000},
    {"threads", SETTING_COUNT, "4", "host threads, each with a stream and a cuBLAS handle", 1, 64},
    {"order", SETTING_COUNT, AUTO, "the largest order; auto is 999", SMALLEST_ORDER, 100000},
    {"threshold", SETTING_COUNT, "100", "orders below this run on the host", 0, 1e6},
    {"seed", SETTING_COUNT, "1", "chooses the orders and the data", 0, 4e9},
    {"migration", SETTING_BYTES, AUTO, "bytes to migrate; auto is 32 MiB", 4096, LARGEST_SIZE},
    SAMPLING_SETTINGS,
    {},
};

/* Page migration is the driver's work on the CPU as much as the link's, so none of these fails. */
static const struct metric metrics[] = {
    {"tuned", "ms", LOWER, "all products, from one prefetched pool", .headline = true},
    {"original", "ms", LOWER, "all products, each array attached and faulted in by itself"},
    {"speedup", "x", HIGHER, "original / tuned"},
    {"prefetch_up", "GB/s", HIGHER, "migration to the GPU by prefetch"},
    {"prefetch_down", "GB/s", HIGHER, "migration to the host by prefetch"},
    {"fault_up", "GB/s", HIGHER, "migration to the GPU by page faults"},
    {"fault_down", "GB/s", HIGHER, "migration to the host by page faults"},
    {},
};

#define CUBLAS_FUNCTIONS(X)                                                                        \
    X(cublasCreate) X(cublasDestroy) X(cublasSetStream) X(cublasDgemv) X(cublasGetStatusString)
static struct {
    CUBLAS_FUNCTIONS(LIBRARY_POINTER)
} cublas;
static struct problem load_problem;

enum array { MATRIX, VECTOR, RESULT, ARRAYS };

struct task {
    size_t order;
    bool on_host;
    double *arrays[ARRAYS];
    double *expected;
};

/* A thread's own. Its first failure waits here until the threads have joined. */
struct lane {
    cudaStream_t stream;
    cublasHandle_t handle;
    cudaError_t cuda;
    cublasStatus_t blas;
};

struct batch {
    struct task *tasks;
    size_t count;
    struct lane *lanes;
    size_t threads;
    uint64_t seed;
    char *pool; /* nullptr when each array is an allocation of its own */
    size_t pool_bytes;
    size_t device_bytes; /* the GPU's tasks come first in the pool */
    bool has_run;
};

static void preload(void)
{
    LIBRARY_LOAD("libcublas.so." EXPANDED_STRING_OF(CUBLAS_VER_MAJOR), CUBLAS_FUNCTIONS, &cublas,
                 &load_problem);
}

static size_t task_count(const json_t *values, struct capacity gpu)
{
    return size_or(values, "tasks", scaled(gpu, 1280) < 40 ? 8 : 40);
}

static size_t task_order(const json_t *values, struct capacity gpu, size_t task)
{
    size_t largest = size_or(values, "order", (size_t)fmax(160, (double)scaled(gpu, 999)));
    size_t order = random_word(ELEMENT_BITS, field_size(values, "seed"), task) % (largest + 1);
    return order > SMALLEST_ORDER ? order : SMALLEST_ORDER;
}

static size_t array_bytes(size_t order, enum array array)
{
    return (array == MATRIX ? order : 1) * order * sizeof(double);
}

static size_t padded_bytes(size_t order, enum array array)
{
    return divide_up(array_bytes(order, array), ALIGNMENT) * ALIGNMENT;
}

static size_t migration_bytes(const json_t *values, struct capacity gpu)
{
    return whole_vectors(size_or(values, "migration", scaled(gpu, 32 * MIB)));
}

/* The two patterns and the migration each free their memory before the next starts. */
static size_t demand(const json_t *values, struct capacity gpu)
{
    size_t bytes = 0, migration = migration_bytes(values, gpu);
    for (size_t task = 0; task < task_count(values, gpu); task++)
        for (enum array array = 0; array < ARRAYS; array++)
            bytes += padded_bytes(task_order(values, gpu, task), array);
    return bytes > migration ? bytes : migration;
}

static struct recipe input(const struct batch *batch, size_t task, enum array array)
{
    return (struct recipe){RECIPE_RANDOM, ELEMENT_DOUBLE, batch->seed + ARRAYS * task + array};
}

/* From the recipes, not from the memory under test. */
static void work_out_expected(const struct batch *batch)
{
#pragma omp parallel for num_threads(batch->threads) schedule(dynamic)
    for (size_t i = 0; i < batch->count; i++) {
        const struct task *task = &batch->tasks[i];
        struct recipe matrix = input(batch, i, MATRIX), vector = input(batch, i, VECTOR);
        for (size_t column = 0; column < task->order; column++) {
            double factor = alpha * word_to_double(recipe_word(&vector, column));
            for (size_t row = 0; row < task->order; row++)
                task->expected[row] +=
                    factor * word_to_double(recipe_word(&matrix, column * task->order + row));
        }
    }
}

/* Column-major, as on the GPU. */
static void multiply_on_host(const struct task *task)
{
    double *restrict result = task->arrays[RESULT];
    memset(result, 0, array_bytes(task->order, RESULT));
    for (size_t column = 0; column < task->order; column++) {
        const double *entries = task->arrays[MATRIX] + column * task->order;
        double factor = alpha * task->arrays[VECTOR][column];
        for (size_t row = 0; row < task->order; row++)
            result[row] += factor * entries[row];
    }
}

static void multiply(struct lane *lane, const struct task *task)
{
    int order = (int)task->order;
    if (lane->cuda || lane->blas)
        return;
    if (task->on_host)
        multiply_on_host(task);
    else
        lane->blas = cublas.cublasDgemv(lane->handle, CUBLAS_OP_N, order, order, &alpha,
                                        task->arrays[MATRIX], order, task->arrays[VECTOR], 1, &beta,
                                        task->arrays[RESULT], 1);
}

static void attach_and_multiply(struct lane *lane, const struct task *task)
{
    for (enum array array = 0; array < ARRAYS && !lane->cuda; array++)
        lane->cuda =
            cudaStreamAttachMemAsync(lane->stream, task->arrays[array], 0,
                                     task->on_host ? cudaMemAttachHost : cudaMemAttachSingle);
    if (task->on_host && !lane->cuda)
        lane->cuda = cudaStreamSynchronize(lane->stream);
    multiply(lane, task);
}

static void blas_succeeded(struct trial *trial, cublasStatus_t status)
{
    if (status != CUBLAS_STATUS_SUCCESS)
        trial_fail(trial, STATUS_ERROR, cause_in_cublas(status), "cuBLAS: %s",
                   cublas.cublasGetStatusString(status));
}

static void finish(struct trial *trial, struct batch *batch)
{
    for (size_t i = 0; i < batch->threads; i++) {
        cuda_succeeded(trial->record, batch->lanes[i].cuda, "moving managed memory");
        blas_succeeded(trial, batch->lanes[i].blas);
    }
    CUDA(trial, cudaDeviceSynchronize());
    batch->has_run = true;
}

static void run_original(struct trial *trial, void *state)
{
    struct batch *batch = state;
    atomic_size_t next = 0;
#pragma omp parallel for num_threads(batch->threads) schedule(static, 1)
    for (size_t i = 0; i < batch->threads; i++) {
        struct lane *lane = &batch->lanes[i];
        lane->cuda = cudaSetDevice(trial->station->device);
        for (size_t task; (task = atomic_fetch_add(&next, 1)) < batch->count;)
            attach_and_multiply(lane, &batch->tasks[task]);
    }
    finish(trial, batch);
}

/* The pool goes up in a few pieces, so that one piece's products run while the next travels. */
static void run_tuned(struct trial *trial, void *state)
{
    struct batch *batch = state;
    size_t piece = divide_up(batch->device_bytes, MIB * 2 * PREFETCHES) * 2 * MIB, sent = 0,
           turn = 0;
    struct lane *lane = &batch->lanes[0];
    for (size_t i = 0; i < batch->count; i++) {
        const struct task *task = &batch->tasks[i];
        if (task->on_host)
            continue;
        size_t end =
            (size_t)((char *)task->arrays[RESULT] - batch->pool) + array_bytes(task->order, RESULT);
        if (end > sent) {
            size_t goal =
                (size_t)fmin((double)batch->device_bytes, (double)(divide_up(end, piece) * piece));
            lane = &batch->lanes[turn++ % batch->threads];
            CUDA(trial,
                 managed_prefetch(trial, batch->pool + sent, goal - sent, ON_DEVICE, lane->stream));
            sent = goal;
        }
        multiply(lane, task);
    }
    for (size_t i = 0; i < batch->count; i++)
        if (batch->tasks[i].on_host)
            multiply(lane, &batch->tasks[i]);
    finish(trial, batch);
}

static void move_all(struct trial *trial, const struct batch *batch, enum side side)
{
    if (batch->pool)
        CUDA(trial, managed_prefetch(trial, batch->pool, batch->pool_bytes, side, nullptr));
    for (size_t i = 0; !batch->pool && i < batch->count; i++)
        for (enum array array = 0; array < ARRAYS; array++)
            CUDA(trial, managed_prefetch(trial, batch->tasks[i].arrays[array],
                                         array_bytes(batch->tasks[i].order, array), side, nullptr));
    CUDA(trial, cudaDeviceSynchronize());
}

static void check_result(struct trial *trial, const struct task *task, size_t number)
{
    struct mismatches log = {};
    for (size_t row = 0; row < task->order; row++) {
        double expected = task->expected[row], found = task->arrays[RESULT][row];
        if (relative_error(expected, found) > TOLERANCE)
            mismatch_count(&log, (struct mismatch){row * sizeof found, double_to_word(expected),
                                                   double_to_word(found)});
    }
    char what[48];
    snprintf(what, sizeof what, "product %zu", number);
    verify_host_log(trial, what, ELEMENT_DOUBLE, &log);
}

/* Every sample starts with the data on the host, and ends with its results checked there. */
static void collect(struct trial *trial, void *state)
{
    struct batch *batch = state;
    move_all(trial, batch, ON_HOST);
    for (size_t i = 0; i < batch->count && trial_ok(trial); i++) {
        if (batch->has_run)
            check_result(trial, &batch->tasks[i], i);
        memset(batch->tasks[i].arrays[RESULT], 0xff, array_bytes(batch->tasks[i].order, RESULT));
    }
    batch->has_run = false;
}

static void lay_out_pool(struct trial *trial, struct batch *batch)
{
    size_t bytes[2] = {};
    for (size_t i = 0; i < batch->count; i++)
        for (enum array array = 0; array < ARRAYS; array++)
            bytes[batch->tasks[i].on_host] += padded_bytes(batch->tasks[i].order, array);
    batch->device_bytes = bytes[0];
    /* The host's tasks share no page with the GPU's. */
    size_t next[2] = {0, divide_up(bytes[0], 64 * KIB) * 64 * KIB};
    batch->pool_bytes = next[1] + bytes[1];
    batch->pool = managed_buffer(trial, batch->pool_bytes);
    for (size_t i = 0; i < batch->count; i++) {
        struct task *task = &batch->tasks[i];
        for (enum array array = 0; array < ARRAYS; array++) {
            task->arrays[array] = offset_by(batch->pool, next[task->on_host]);
            next[task->on_host] += padded_bytes(task->order, array);
        }
    }
}

static struct figure time_pattern(struct trial *trial, struct batch batch, bool tuned)
{
    size_t mark = trial->cleanups.count;
    if (tuned)
        lay_out_pool(trial, &batch);
    for (size_t i = 0; !tuned && i < batch.count; i++)
        for (enum array array = 0; array < ARRAYS; array++)
            batch.tasks[i].arrays[array] =
                managed_buffer(trial, array_bytes(batch.tasks[i].order, array));

    move_all(trial, &batch, ON_DEVICE);
    for (size_t i = 0; i < batch.count; i++) {
        for (enum array array = MATRIX; array <= VECTOR; array++) {
            struct recipe recipe = input(&batch, i, array);
            fill(trial, batch.tasks[i].arrays[array], array_bytes(batch.tasks[i].order, array),
                 &recipe);
        }
    }
    struct work work = {.prepare = collect,
                        .run = tuned ? run_tuned : run_original,
                        .state = &batch,
                        .on_host = true,
                        .least = 3};
    struct figure seconds = measure(trial, &work);
    collect(trial, &batch);
    trial_release(trial, mark);
    return figure_times(seconds, 1e3);
}

static void destroy_handle(void *handle)
{
    cublas.cublasDestroy(handle);
}

static struct lane *open_lanes(struct trial *trial, size_t count)
{
    struct lane *lanes = trial_array(trial, count, sizeof *lanes);
    cudaStream_t *streams = trial_streams(trial, count, cudaStreamNonBlocking);
    for (size_t i = 0; i < count && trial_ok(trial); i++) {
        lanes[i].stream = streams[i];
        blas_succeeded(trial, cublas.cublasCreate(&lanes[i].handle));
        if (!trial_ok(trial))
            break;
        trial_defer(trial, destroy_handle, lanes[i].handle);
        blas_succeeded(trial, cublas.cublasSetStream(lanes[i].handle, streams[i]));
    }
    return lanes;
}

static bool may_run(struct trial *trial)
{
    size_t wanted = demand(trial->settings, trial->station->capacity), unused = 0, total;
    CUDA(trial, cudaMemGetInfo(&unused, &total));
    if (!trial_attribute(trial, cudaDevAttrConcurrentManagedAccess))
        trial_fail(trial, STATUS_SKIPPED, CAUSE_NOT_APPLICABLE,
                   "this GPU does not migrate pages on demand");
    if (*load_problem.text)
        trial_fail(trial, STATUS_ERROR, CAUSE_SETUP, "%s", load_problem.text);
    if ((double)wanted * trial->station->sharing > MOST_SHARE * (double)unused)
        trial_fail(trial, STATUS_ERROR, CAUSE_SETUP,
                   "%s of managed memory is over a quarter of the GPU's free memory",
                   bytes_phrase((double)wanted * trial->station->sharing).text);
    return trial_ok(trial);
}

static void run(struct trial *trial)
{
    if (!may_run(trial))
        return;
    struct capacity gpu = trial->station->capacity;
    struct batch batch = {.count = task_count(trial->settings, gpu),
                          .threads = field_size(trial->settings, "threads"),
                          .seed = field_size(trial->settings, "seed")};
    batch.tasks = trial_array(trial, batch.count, sizeof *batch.tasks);
    for (size_t i = 0; i < batch.count; i++) {
        size_t order = task_order(trial->settings, gpu, i);
        batch.tasks[i] = (struct task){order, order < field_size(trial->settings, "threshold"),
                                       .expected = trial_array(trial, order, sizeof(double))};
    }
    trial_used(trial, "bytes", demand(trial->settings, gpu));
    work_out_expected(&batch);
    batch.lanes = open_lanes(trial, batch.threads);

    struct figure original = time_pattern(trial, batch, false);
    struct figure tuned = time_pattern(trial, batch, true);
    trial_record(trial, tuned, "tuned");
    trial_record(trial, original, "original");
    trial_record(trial, figure_rate(original.value, tuned), "speedup");
    measure_migration(trial, migration_bytes(trial->settings, gpu));
}

const struct benchmark unified_benchmark = {
    "unified",          "products and page migration in managed memory",
    settings,           metrics,
    .demand = demand,   .most_memory = MOST_SHARE,
    .preload = preload, .run = run};
