// The memory bandwidth kernels. The grid's second dimension counts passes: blocks start in order,
// so a pass follows the one before without the gap that separates two launches.
#include "device.cuh"

// Cached in the L2 only, so that a later pass can never be served from the L1.
static __device__ __forceinline__ ulonglong2 load(const void *array, size_t vector)
{
    return __ldcg((const ulonglong2 *)array + vector);
}

// First to be evicted, since nothing reads it back.
static __device__ __forceinline__ void store(ulonglong2 *place, ulonglong2 value)
{
    __stcs(place, value);
}

// SPARSE only makes a second kernel, whose attributes do not touch the first.
template <stream_op OP, element ELEMENT, bool SPARSE = false>
static __global__ void transform(stream_launch launch)
{
    size_t vector = thread_index();
    if (vector >= launch.vectors)
        return;
    ulonglong2 *out = (ulonglong2 *)launch.out + vector;
    if constexpr (OP == STREAM_WRITE) {
        *out = {address_word(launch.seed, 2 * vector), address_word(launch.seed, 2 * vector + 1)};
    } else if constexpr (OP == STREAM_COPY) {
        store(out, load(launch.a, vector));
    } else {
        ulonglong2 a = load(launch.a, vector);
        ulonglong2 b = OP == STREAM_SCALE ? a : load(launch.b, vector);
        store(out, {combine_words(stream_result(OP), ELEMENT, a.x, b.x),
                    combine_words(stream_result(OP), ELEMENT, a.y, b.y)});
    }
}

template <stream_op OP> using sum_of = std::conditional_t<OP == STREAM_DOT, double, uint64_t>;

template <stream_op OP>
static __device__ __forceinline__ sum_of<OP> term(element type, uint64_t a, uint64_t b)
{
    if constexpr (OP == STREAM_DOT)
        return multiply_words(type, a, b);
    else
        return a;
}

template <stream_op OP, element ELEMENT> static __global__ void reduce(stream_launch launch)
{
    constexpr unsigned IN_FLIGHT = OP == STREAM_DOT ? 2 : 4;
    size_t start = (size_t)blockIdx.x * STREAM_SPAN_VECTORS;
    unsigned span = min(launch.vectors - start, (size_t)STREAM_SPAN_VECTORS);
    sum_of<OP> sum = 0;
    for (unsigned at = threadIdx.x; at < span; at += IN_FLIGHT * blockDim.x) {
        ulonglong2 a[IN_FLIGHT] = {}, b[IN_FLIGHT] = {};
#pragma unroll
        for (unsigned i = 0; i < IN_FLIGHT; i++) {
            if (at + i * blockDim.x < span) {
                a[i] = load(launch.a, start + at + i * blockDim.x);
                if (OP == STREAM_DOT)
                    b[i] = load(launch.b, start + at + i * blockDim.x);
            }
        }
#pragma unroll
        for (unsigned i = 0; i < IN_FLIGHT; i++)
            sum += term<OP>(ELEMENT, a[i].x, b[i].x) + term<OP>(ELEMENT, a[i].y, b[i].y);
    }
    sum = block_sum(sum);
    if (threadIdx.x == 0)
        ((sum_of<OP> *)launch.out)[blockIdx.x] = sum;
}

// Shares no indexing with reduce(), so that a word which that one skips cannot go unnoticed.
template <stream_op OP> static __global__ void check_sums(stream_launch launch, mismatches *log)
{
    size_t end = 2 * min(((size_t)blockIdx.x + 1) * STREAM_SPAN_VECTORS, launch.vectors);
    sum_of<OP> expected = 0;
    for (size_t word = (size_t)blockIdx.x * 2 * STREAM_SPAN_VECTORS + threadIdx.x; word < end;
         word += BLOCK)
        expected += term<OP>(launch.element, random_word(launch.element, launch.seed, word),
                             random_word(launch.element, launch.seed + 1, word));
    expected = block_sum(expected);
    if (threadIdx.x != 0)
        return;

    mismatch wrong = {blockIdx.x * sizeof expected, 0, ((uint64_t *)launch.out)[blockIdx.x]};
    memcpy(&wrong.expected, &expected, sizeof expected);
    if (OP == STREAM_DOT
            ? relative_error(expected, word_to_double(wrong.found)) > STREAM_DOT_TOLERANCE
            : wrong.expected != wrong.found) {
        atomicAdd(&log->count, 1);
        log_mismatch(log, wrong);
    }
}

// Each block takes shared memory that it never uses, so that a fourth does not fit on the SM.
static void start_sparse(void (*kernel)(stream_launch), dim3 grid, const stream_launch &launch,
                         cudaStream_t stream)
{
    constexpr int BLOCK_BYTES = 32 << 10, SM_BYTES = 100 << 10;
    int device = 0, most = SM_BYTES;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerMultiprocessor, device);
    cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout,
                         min(100, 100 * SM_BYTES / most));
    kernel<<<grid, launch.threads, BLOCK_BYTES, stream>>>(launch);
}

template <stream_op OP, element ELEMENT>
static void start(const stream_launch &launch, cudaStream_t stream)
{
    if constexpr (OP == STREAM_READ || OP == STREAM_DOT) {
        dim3 grid(divide_up(launch.vectors, STREAM_SPAN_VECTORS), launch.passes);
        reduce<OP, ELEMENT><<<grid, launch.threads, 0, stream>>>(launch);
    } else {
        dim3 grid(divide_up(launch.vectors, launch.threads), launch.passes);
        if (launch.sparse)
            start_sparse(transform<OP, ELEMENT, true>, grid, launch, stream);
        else
            transform<OP, ELEMENT><<<grid, launch.threads, 0, stream>>>(launch);
    }
}

cudaError_t launch_stream(const stream_launch *launch, cudaStream_t stream)
{
    with_constant<STREAM_OPS>(launch->op, [&](auto op) {
        constexpr stream_op OP = (stream_op) decltype(op)::value;
        if (launch->element == ELEMENT_FLOAT)
            start<OP, ELEMENT_FLOAT>(*launch, stream);
        else
            start<OP, ELEMENT_DOUBLE>(*launch, stream);
    });
    return cudaGetLastError();
}

cudaError_t launch_check_sums(const stream_launch *launch, mismatches *log)
{
    size_t spans = divide_up(launch->vectors, STREAM_SPAN_VECTORS);
    if (launch->op == STREAM_DOT)
        check_sums<STREAM_DOT><<<spans, BLOCK>>>(*launch, log);
    else
        check_sums<STREAM_READ><<<spans, BLOCK>>>(*launch, log);
    return cudaGetLastError();
}
