#include "benchmarks/multiplier.h"

#include "worker/buffers.h"
#include "worker/errors.h"
#include "worker/library.h"
#include "worker/verify.h"

#include <cublasLt.h>
#include <inttypes.h>

#define WORKSPACE (32 * MIB)
#define SEED 9

#define LT_FUNCTIONS(X)                                                                            \
    X(cublasLtCreate)                                                                              \
    X(cublasLtGetVersion)                                                                          \
    X(cublasLtGetStatusString)                                                                     \
    X(cublasLtMatmulDescCreate)                                                                    \
    X(cublasLtMatmulDescDestroy)                                                                   \
    X(cublasLtMatmulDescSetAttribute)                                                              \
    X(cublasLtMatrixLayoutCreate)                                                                  \
    X(cublasLtMatrixLayoutDestroy)                                                                 \
    X(cublasLtMatmulPreferenceCreate)                                                              \
    X(cublasLtMatmulPreferenceDestroy)                                                             \
    X(cublasLtMatmulPreferenceSetAttribute)                                                        \
    X(cublasLtMatmulAlgoGetHeuristic)                                                              \
    X(cublasLtMatmul)
static struct {
    LT_FUNCTIONS(LIBRARY_POINTER)
} lt;
static struct problem load_problem;
static cublasLtHandle_t handle;

#define LT(trial, function, ...)                                                                   \
    lt_succeeded(trial, trial_ok(trial) ? lt.function(__VA_ARGS__) : CUBLAS_STATUS_SUCCESS,        \
                 #function)

const char *const precision_names[] = {"fp64", "fp32", "tf32", "fp16", "bf16", "fp8", nullptr};

/* Inputs have a random sign and fraction, and lie between 1/8 and 2 in size: `exponent` is that
 * of 1/8, and `fixed` covers all but the exponent's two lowest bits. */
static const struct precision {
    enum real input, output;
    cublasComputeType_t compute;
    int capability;
    double tolerance;
    uint64_t fixed, exponent;
} precisions[] = {
    {REAL_64, REAL_64, CUBLAS_COMPUTE_64F, 0, 1e-12, 0x7fc0000000000000, 0x3fc0000000000000},
    {REAL_32, REAL_32, CUBLAS_COMPUTE_32F, 0, 1e-4, 0x7e0000007e000000, 0x3e0000003e000000},
    {REAL_32, REAL_32, CUBLAS_COMPUTE_32F_FAST_TF32, 80, 5e-3, 0x7e0000007e000000,
     0x3e0000003e000000},
    {REAL_16, REAL_16, CUBLAS_COMPUTE_32F, 0, 5e-3, 0x7000700070007000, 0x3000300030003000},
    {REAL_BRAIN_16, REAL_BRAIN_16, CUBLAS_COMPUTE_32F, 80, 2e-2, 0x7e007e007e007e00,
     0x3e003e003e003e00},
    {REAL_8, REAL_BRAIN_16, CUBLAS_COMPUTE_32F, 89, 2e-2, 0x6060606060606060, 0x2020202020202020},
};

static const cudaDataType_t data_types[] = {CUDA_R_64F, CUDA_R_32F, CUDA_R_16F, CUDA_R_16BF,
                                            CUDA_R_8F_E4M3};

struct multiplier {
    const char *name;
    const struct precision *precision;
    size_t input_bytes, output_bytes, workspace_bytes;
    void *inputs[2], *first, *latest, *workspace;
    bool uncompared;
    cublasLtMatmulDesc_t operation;
    cublasLtMatrixLayout_t input_layout, output_layout;
    cublasLtMatmulPreference_t preference;
    cublasLtMatmulHeuristicResult_t choice;
};

void multiplier_preload(void)
{
    LIBRARY_LOAD("libcublasLt.so." EXPANDED_STRING_OF(CUBLAS_VER_MAJOR), LT_FUNCTIONS, &lt,
                 &load_problem);
}

static void lt_succeeded(struct trial *trial, cublasStatus_t status, const char *call)
{
    if (status != CUBLAS_STATUS_SUCCESS)
        trial_fail(trial, STATUS_ERROR, cause_in_cublas(status), "%s: %s", call,
                   lt.cublasLtGetStatusString(status));
}

size_t multiplier_order(const json_t *settings, struct capacity gpu)
{
    return divide_up(size_or(settings, "order", scaled(gpu, 8192)), 16) * 16;
}

size_t multiplier_demand(const json_t *settings, struct capacity gpu)
{
    size_t order = multiplier_order(settings, gpu);
    return 4 * order * order * sizeof(double) + scaled(gpu, WORKSPACE);
}

bool precision_is_supported(struct trial *trial, const char *precision)
{
    return 10 * trial_attribute(trial, cudaDevAttrComputeCapabilityMajor) +
               trial_attribute(trial, cudaDevAttrComputeCapabilityMinor) >=
           precisions[text_position(precision_names, precision)].capability;
}

static struct recipe input_recipe(const struct multiplier *multiplier, size_t which)
{
    return (struct recipe){.seed = SEED + which,
                           .cleared = multiplier->precision->fixed,
                           .flipped = multiplier->precision->exponent};
}

static void destroy_descriptions(void *state)
{
    const struct multiplier *multiplier = state;
    lt.cublasLtMatmulPreferenceDestroy(multiplier->preference);
    lt.cublasLtMatrixLayoutDestroy(multiplier->input_layout);
    lt.cublasLtMatrixLayoutDestroy(multiplier->output_layout);
    lt.cublasLtMatmulDescDestroy(multiplier->operation);
}

/* The library's first choice, never a timed one: like GPUs must make the same bits. */
static void choose_algorithm(struct trial *trial, struct multiplier *m, size_t order)
{
    static const cublasOperation_t transposed = CUBLAS_OP_T;
    const struct precision *precision = m->precision;
    if (!handle)
        LT(trial, cublasLtCreate, &handle);
    LT(trial, cublasLtMatmulDescCreate, &m->operation, precision->compute,
       precision->input == REAL_64 ? CUDA_R_64F : CUDA_R_32F);
    LT(trial, cublasLtMatmulDescSetAttribute, m->operation, CUBLASLT_MATMUL_DESC_TRANSA,
       &transposed, sizeof transposed);
    LT(trial, cublasLtMatrixLayoutCreate, &m->input_layout, data_types[precision->input], order,
       order, (int64_t)order);
    LT(trial, cublasLtMatrixLayoutCreate, &m->output_layout, data_types[precision->output], order,
       order, (int64_t)order);
    LT(trial, cublasLtMatmulPreferenceCreate, &m->preference);
    LT(trial, cublasLtMatmulPreferenceSetAttribute, m->preference,
       CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &m->workspace_bytes, sizeof m->workspace_bytes);
    int found = 0;
    LT(trial, cublasLtMatmulAlgoGetHeuristic, handle, m->operation, m->input_layout,
       m->input_layout, m->output_layout, m->output_layout, m->preference, 1, &m->choice, &found);
    if (!found)
        trial_fail(trial, STATUS_ERROR, CAUSE_SETUP, "cuBLASLt has no %s kernel for this GPU",
                   m->name);
    if (trial_ok(trial))
        trial_defer(trial, destroy_descriptions, m);
}

static void multiply_into(struct trial *trial, const struct multiplier *m, void *out)
{
    static const double doubles[] = {1, 0};
    static const float floats[] = {1, 0};
    bool wide = m->precision->input == REAL_64;
    LT(trial, cublasLtMatmul, handle, m->operation, wide ? (const void *)doubles : floats,
       m->inputs[0], m->input_layout, m->inputs[1], m->input_layout,
       wide ? (const void *)&doubles[1] : &floats[1], out, m->output_layout, out, m->output_layout,
       &m->choice.algo, m->workspace, m->workspace_bytes, nullptr);
}

static void verify_as(struct trial *trial, const struct multiplier *multiplier, const char *what,
                      enum element element)
{
    char text[96];
    snprintf(text, sizeof text, "%s %s", multiplier->name, what);
    verify_log(trial, text, element);
}

static void check_first(struct trial *trial, const struct multiplier *m, size_t order)
{
    struct product product = {m->inputs[0],           m->inputs[1],         m->first,
                              m->precision->input,    m->precision->output, order,
                              m->precision->tolerance};
    struct mismatches *log = device_log(trial);
    /* The second output is not in use yet, and is large enough for either. */
    CUDA(trial, launch_check_product(&product, m->latest, log));
    verify_as(trial, m, "product against the reference", ELEMENT_DOUBLE);

    uint64_t digest = 0;
    CUDA(trial, cudaMemset(m->latest, 0, sizeof digest));
    CUDA(trial, launch_digest(m->first, m->output_bytes, m->latest));
    if (CUDA(trial, cudaMemcpy(&digest, m->latest, sizeof digest, cudaMemcpyDeviceToHost))) {
        set_text(object_at(trial->record, "checksums"), m->name, "%016" PRIx64, digest);
        set_text(trial->record, "libraries", "cuBLASLt %zu", lt.cublasLtGetVersion());
    }
}

struct multiplier *multiplier_open(struct trial *trial, const char *precision, size_t order)
{
    if (*load_problem.text)
        trial_fail(trial, STATUS_ERROR, CAUSE_SETUP, "%s", load_problem.text);
    struct multiplier *m = trial_array(trial, 1, sizeof *m);
    m->name = precision;
    m->precision = &precisions[text_position(precision_names, precision)];
    m->input_bytes = order * order * real_bytes(m->precision->input);
    m->output_bytes = order * order * real_bytes(m->precision->output);
    m->workspace_bytes = scaled(trial->station->capacity, WORKSPACE);
    m->workspace = device_buffer(trial, m->workspace_bytes);
    m->first = device_buffer(trial, m->output_bytes);
    m->latest = device_buffer(trial, m->output_bytes);
    for (size_t i = 0; i < 2; i++) {
        struct recipe recipe = input_recipe(m, i);
        m->inputs[i] = device_buffer(trial, m->input_bytes);
        fill(trial, m->inputs[i], m->input_bytes, &recipe);
    }
    choose_algorithm(trial, m, order);
    poison(trial, m->first, m->output_bytes);
    multiply_into(trial, m, m->first);
    check_first(trial, m, order);
    poison(trial, m->latest, m->output_bytes);
    return m;
}

void multiplier_run(struct trial *trial, void *multiplier)
{
    struct multiplier *m = multiplier;
    multiply_into(trial, m, m->latest);
    m->uncompared = true;
}

void multiplier_compare(struct trial *trial, void *multiplier)
{
    struct multiplier *m = multiplier;
    struct mismatches *log = device_log(trial);
    if (m->uncompared)
        CUDA(trial, launch_compare_and_poison(m->latest, m->first, m->output_bytes, log));
    m->uncompared = false;
}

void multiplier_verify(struct trial *trial, struct multiplier *multiplier)
{
    multiplier_compare(trial, multiplier);
    verify_as(trial, multiplier, "product against the first", ELEMENT_BITS);
    struct mismatches *log = device_log(trial);
    for (size_t i = 0; i < 2; i++) {
        struct recipe recipe = input_recipe(multiplier, i);
        CUDA(trial, launch_check(multiplier->inputs[i], multiplier->input_bytes, &recipe, log));
    }
    verify_as(trial, multiplier, "input", ELEMENT_BITS);
}
