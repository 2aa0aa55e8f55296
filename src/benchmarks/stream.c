/* Device memory bandwidth: seven operations, each at its best block size. */
#include "worker/buffers.h"
#include "worker/harness.h"
#include "worker/verify.h"

#include <stdlib.h>

#define SEED 1
/* In blocks of 1024, add and triad move between two rates this far apart, so a smaller lead is
 * chance, and a steadier size is the better one. */
#define WANDER 0.005
/* Full SMs can ask the memory for more at once than it serves best. Sparse blocks of this size
 * ask for a quarter less. */
#define SPARSE_THREADS 512

static const char *const operations[] = {"triad", "copy",  "scale", "add",
                                         "read",  "write", "dot",   nullptr};

static const struct setting settings[] = {
    {"size", SETTING_BYTES, AUTO, "bytes in each array; auto is 1 GiB, or 8 times the L2 if more",
     1, LARGEST_SIZE},
    {"type", SETTING_CHOICE, "double", "the elements' type",
     .choices = (const char *const[]){"double", "float", nullptr}},
    {"blocks", SETTING_CHOICES, "128,256,512,1024", "threads per block to sweep",
     .choices = (const char *const[]){"32", "64", "128", "256", "512", "1024", nullptr}},
    {"operations", SETTING_CHOICES, "triad,copy,scale,add,read,write,dot", "what to measure",
     .choices = operations},
    SAMPLING_SETTINGS,
    {},
};

/* Healthy H200s differ by up to 2.1% in what only reads, and by under 1% in the rest. */
#define READING_TOLERANCE 0.04

#define BANDWIDTH(name, about, floor_share, tolerated, ...)                                        \
    {name,                                                                                         \
     "GB/s",                                                                                       \
     HIGHER,                                                                                       \
     about,                                                                                        \
     PART_MEMORY,                                                                                  \
     .tolerance = (tolerated),                                                                     \
     .peak = "memory",                                                                             \
     .floor = (floor_share),                                                                       \
     .sums = true,                                                                                 \
     __VA_ARGS__}

static const struct metric metrics[] = {
    BANDWIDTH("triad", "a + 3b: two arrays read, one written", 0.93, 0.02, .headline = true),
    BANDWIDTH("copy", "one array read, one written", 0.88, 0.02, .headline = true),
    BANDWIDTH("scale", "3a: one array read, one written", 0.88, 0.02),
    BANDWIDTH("add", "a + b: two arrays read, one written", 0.93, 0.02),
    BANDWIDTH("read", "one array read", 0.85, READING_TOLERANCE),
    BANDWIDTH("write", "one array written", 0.80, 0.02),
    BANDWIDTH("dot", "two arrays read", 0.85, READING_TOLERANCE),
    {},
};

static size_t array_bytes(const json_t *values, struct capacity gpu)
{
    size_t usual = scaled(gpu, GIB), least = CACHE_MULTIPLE * gpu.cache;
    return whole_vectors(size_or(values, "size", usual > least ? usual : least));
}

static size_t demand(const json_t *values, struct capacity gpu)
{
    return 3 * array_bytes(values, gpu);
}

static void launch(struct trial *trial, void *state)
{
    CUDA(trial, launch_stream(state, nullptr));
}

static void check(struct trial *trial, const struct stream_launch *work)
{
    const char *name = operations[work->op];
    if (stream_reduces(work->op)) {
        struct mismatches *log = device_log(trial);
        CUDA(trial, launch_check_sums(work, log));
        verify_log(trial, name, work->op == STREAM_DOT ? ELEMENT_DOUBLE : ELEMENT_BITS);
    } else {
        struct recipe result = {stream_result(work->op), work->element, work->seed};
        verify(trial, name, work->out, work->vectors * VECTOR_BYTES, &result);
    }
}

static struct figure time_and_check(struct trial *trial, struct stream_launch *work, bool sweeping)
{
    size_t bytes = work->vectors * VECTOR_BYTES, moved = bytes * (size_t)stream_arrays(work->op);
    /* The sweep only has to rank the block sizes, so its launches are shorter. */
    work->passes = passes_over(trial, sweeping ? 4 * moved : moved);
    struct work timed = {.run = launch,
                         .state = work,
                         .repeats = work->passes,
                         .least = sweeping ? 4 : 7,
                         .steady = 0.0003,
                         .seconds = sweeping ? 0 : 0.04};

    size_t sums = divide_up(work->vectors, STREAM_SPAN_VECTORS) * sizeof(uint64_t);
    poison(trial, work->out, stream_reduces(work->op) ? sums : bytes);
    struct figure rate = measure_bandwidth(trial, &timed, (double)moved);
    check(trial, work);
    return rate;
}

/* Leaves `work` sparse if that is the faster. With one input, even full SMs ask for too little. */
static struct figure time_block_size(struct trial *trial, struct stream_launch *work)
{
    work->sparse = false;
    struct figure full = time_and_check(trial, work, true);
    if (work->threads != SPARSE_THREADS || stream_arrays(work->op) < 3)
        return full;
    work->sparse = true;
    struct figure sparse = time_and_check(trial, work, true);
    work->sparse = sparse.value > full.value;
    return work->sparse ? sparse : full;
}

static void sweep_and_measure(struct trial *trial, struct stream_launch *work)
{
    const char *name = operations[work->op];
    struct stream_launch best = {};
    double best_rate = 0;
    size_t i;
    json_t *block;
    json_array_foreach(field(trial->settings, "blocks"), i, block) {
        work->threads = (unsigned)strtoul(text_of(block), nullptr, 10);
        struct figure rate = time_block_size(trial, work);
        trial_record(trial, rate, "%s.block_%u", name, work->threads);
        if (i == 0 || rate.value > best_rate * (work->threads == 1024 ? 1 + WANDER : 1)) {
            best = *work;
            best_rate = rate.value;
        }
    }
    char key[32];
    snprintf(key, sizeof key, "%s_block", name);
    trial_used(trial, key, best.threads);
    /* Afresh, since the best of several noisy figures flatters. */
    trial_record(trial, time_and_check(trial, &best, false), "%s", name);
}

static void run(struct trial *trial)
{
    struct capacity gpu = trial->station->capacity;
    size_t bytes = array_bytes(trial->settings, gpu);
    trial_used(trial, "size", bytes);
    /* Blocks of any other size may fall short of the peak on a healthy GPU. */
    if (bytes < CACHE_MULTIPLE * gpu.cache || bytes < scaled(gpu, 256 * MIB) ||
        !array_has(field(trial->settings, "blocks"), "256"))
        trial_unrated(trial);

    enum element element =
        field_is(trial->settings, "type", "float") ? ELEMENT_FLOAT : ELEMENT_DOUBLE;
    void *a = device_buffer(trial, bytes), *b = device_buffer(trial, bytes);
    fill(trial, a, bytes, &(struct recipe){RECIPE_RANDOM, element, SEED});
    fill(trial, b, bytes, &(struct recipe){RECIPE_RANDOM, element, SEED + 1});
    struct stream_launch work = {.element = element,
                                 .out = device_buffer(trial, bytes),
                                 .a = a,
                                 .b = b,
                                 .seed = SEED,
                                 .vectors = bytes / VECTOR_BYTES};
    for (work.op = 0; work.op < STREAM_OPS; work.op++)
        if (array_has(field(trial->settings, "operations"), operations[work.op]))
            sweep_and_measure(trial, &work);
}

const struct benchmark stream_benchmark = {"stream", "device memory bandwidth", settings,
                                           metrics,  .demand = demand,          .run = run};
