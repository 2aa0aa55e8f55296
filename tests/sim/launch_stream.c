/* Stands in for kernels/stream.cu. */
#include "common/host_data.h"
#include "launch.h"

#define SPAN_WORDS ((size_t)2 * STREAM_SPAN_VECTORS)
#define BEST_THREADS 256
#define FEWEST_GOOD_THREADS 128
#define SPARSE_GAINS_FROM (64 << 10)

/* GB/s. */
static const double rates[STREAM_OPS] = {[STREAM_TRIAD] = 4390,     [STREAM_COPY] = 4290,
                                         [STREAM_SCALE] = 4290,     [STREAM_ADD] = 4390,
                                         [STREAM_READ] = READ_RATE, [STREAM_WRITE] = WRITE_RATE,
                                         [STREAM_DOT] = 4520};

static enum family family_of(enum stream_op op)
{
    return op == STREAM_READ ? FAMILY_READ : op == STREAM_DOT ? FAMILY_DOT : FAMILY_STREAM;
}

static int input_count(enum stream_op op)
{
    return stream_arrays(op) - !stream_reduces(op);
}

static size_t span_count(const struct stream_launch *launch)
{
    return divide_up(launch->vectors, STREAM_SPAN_VECTORS);
}

static size_t output_bytes(const struct stream_launch *launch)
{
    return stream_reduces(launch->op) ? span_count(launch) * sizeof(uint64_t)
                                      : launch->vectors * VECTOR_BYTES;
}

static size_t span_words(const struct stream_launch *launch, size_t span)
{
    size_t left = 2 * launch->vectors - span * SPAN_WORDS;
    return left < SPAN_WORDS ? left : SPAN_WORDS;
}

/* Of the words at `a` and, for a dot product, at `b`. */
static uint64_t sum_span(const struct stream_launch *launch, const uint64_t *a, const uint64_t *b,
                         size_t words)
{
    uint64_t sum = 0;
    double product = 0;
    for (size_t word = 0; launch->op == STREAM_READ && word < words; word++)
        sum += a[word];
    for (size_t word = 0; launch->op == STREAM_DOT && word < words; word++)
        product += multiply_words(launch->element, a[word], b[word]);
    return launch->op == STREAM_DOT ? double_to_word(product) : sum;
}

static void compute(const struct stream_launch *launch)
{
    uint64_t *out = launch->out;
    const uint64_t *a = launch->a, *b = input_count(launch->op) == 2 ? launch->b : a;
    enum recipe_kind result = stream_result(launch->op);
    if (stream_reduces(launch->op))
        for (size_t span = 0; span < span_count(launch); span++)
            out[span] = sum_span(launch, a + span * SPAN_WORDS, b + span * SPAN_WORDS,
                                 span_words(launch, span));
    else if (launch->op == STREAM_WRITE)
        host_fill(out, output_bytes(launch), &(struct recipe){result, .seed = launch->seed});
    else if (launch->op == STREAM_COPY)
        memcpy(out, a, output_bytes(launch));
    else
        for (size_t word = 0, words = 2 * launch->vectors; word < words; word++)
            out[word] = combine_words(result, launch->element, a[word], b[word]);
}

/* A launch straight after its twin would only write the same again. */
static bool repeats_last_work(const struct stream_launch *launch)
{
    static struct stream_launch last;
    static uint64_t last_count;
    bool same = context_work_count() == last_count + 1 && launch->op == last.op &&
                launch->element == last.element && launch->out == last.out && launch->a == last.a &&
                launch->b == last.b && launch->seed == last.seed && launch->vectors == last.vectors;
    last = *launch;
    last_count = context_work_count();
    return same;
}

/* Only the stream test launches in the default stream, and each run of it has new arrays. */
static double passing_slowness(const struct stream_launch *launch, cudaStream_t stream)
{
    static uint64_t arrays;
    static int runs;
    if (stream)
        return 1;
    uint64_t serial = region_reached(launch->out, 0)->serial;
    runs += serial != arrays;
    arrays = serial;
    return (runs <= 1 ? fault_number(FAULT_SLOW_ONCE, 1) : 1) *
           (runs <= 2 ? fault_number(FAULT_SLOW_BESIDE_OTHERS, 1) : 1);
}

static double block_speed(unsigned threads)
{
    return threads < FEWEST_GOOD_THREADS ? (double)threads / FEWEST_GOOD_THREADS
                                         : 1 - 0.004 * fabs(log2((double)threads / BEST_THREADS));
}

/* Sparse blocks gain where the memory sets the pace, and lose where a launch's latency does. */
static double sparse_speed(const struct stream_launch *launch)
{
    return !launch->sparse ? 1 : output_bytes(launch) >= SPARSE_GAINS_FROM ? 1.014 : 0.8;
}

static double pass_seconds(const struct stream_launch *launch, double rate)
{
    const void *inputs[] = {launch->a, launch->b};
    double seconds = kernel_access(launch->out, output_bytes(launch), VECTOR_BYTES, rate);
    for (int i = 0; i < input_count(launch->op); i++)
        seconds += kernel_access(inputs[i], launch->vectors * VECTOR_BYTES, VECTOR_BYTES, rate);
    return seconds;
}

cudaError_t launch_stream(const struct stream_launch *launch, cudaStream_t stream)
{
    bool whole_warps =
        launch->threads >= 32 && launch->threads <= 1024 && launch->threads % 32 == 0;
    ENTER_LAUNCHER(family_of(launch->op),
                   launch->vectors > 0 && whole_warps && passes_are_valid(launch->passes));
    double rate = rates[launch->op] * block_speed(launch->threads) * sparse_speed(launch) *
                  passing_slowness(launch, stream);
    timeline_book(stream, ENGINE_COMPUTE, launch->passes * pass_seconds(launch, rate));
    if (!repeats_last_work(launch)) {
        compute(launch);
        spoil_if_corrupt(family_of(launch->op), launch->out, output_bytes(launch));
    }
    return cudaSuccess;
}

static uint64_t expected_sum(const struct stream_launch *launch, size_t span)
{
    static uint64_t inputs[2][SPAN_WORDS];
    size_t words = span_words(launch, span);
    for (int i = 0; i < input_count(launch->op); i++)
        host_fill(
            inputs[i], words * sizeof(uint64_t),
            &(struct recipe){RECIPE_RANDOM, launch->element, launch->seed + i, span * SPAN_WORDS});
    return sum_span(launch, inputs[0], inputs[1], words);
}

/* The order of summation is the launch's own here, so even a dot product matches bit for bit. */
cudaError_t launch_check_sums(const struct stream_launch *launch, struct mismatches *log)
{
    ENTER_LAUNCHER(FAMILY_SUPPORT, launch->vectors > 0);
    book_check(launch->out, output_bytes(launch), log);
    const uint64_t *sums = launch->out;
    for (size_t span = 0; span < span_count(launch); span++) {
        struct mismatch sum = {span * sizeof *sums, expected_sum(launch, span), sums[span]};
        if (sum.expected != sum.found)
            mismatch_count(log, sum);
    }
    return cudaSuccess;
}
