/* The C face of the kernels. Each launcher queues work and returns the launch's status.
 * Without a stream argument the work goes to the default stream. */
#ifndef GPUPERF_LAUNCHERS_H
#define GPUPERF_LAUNCHERS_H

#include "alignment_types.h"
#include "matrix.h"
#include "mismatch.h"
#include "recipe.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Fills `bytes`, rounded up to whole vectors. */
cudaError_t launch_fill(void *data, size_t bytes, const struct recipe *recipe);

/* Compares exactly `bytes` with the recipe, and adds what differs to `log` in device memory. */
cudaError_t launch_check(const void *data, size_t bytes, const struct recipe *recipe,
                         struct mismatches *log);

enum stream_op {
    STREAM_TRIAD,
    STREAM_COPY,
    STREAM_SCALE,
    STREAM_ADD,
    STREAM_READ,
    STREAM_WRITE,
    STREAM_DOT,
    STREAM_OPS
};

/* Read and dot leave one 64-bit partial sum in `out` for each span of this many vectors. */
#define STREAM_SPAN_VECTORS 4096
/* The two tolerate different orders of summation within a span, and nothing more. */
#define STREAM_DOT_TOLERANCE 1e-13

struct stream_launch {
    enum stream_op op;
    enum element element;
    void *out;
    const void *a; /* holds RECIPE_RANDOM of `seed` */
    const void *b; /* and of `seed + 1` */
    uint64_t seed;
    size_t vectors;
    unsigned threads; /* per block: a multiple of 32 */
    unsigned passes;  /* over the whole arrays, one after the other, in one launch */
    bool sparse;      /* at most three blocks on an SM at a time; not for reductions */
};

SHARED bool stream_reduces(enum stream_op op)
{
    return op == STREAM_READ || op == STREAM_DOT;
}

/* How many arrays an operation reads or writes. */
SHARED int stream_arrays(enum stream_op op)
{
    if (op == STREAM_ADD || op == STREAM_TRIAD)
        return 3;
    return op == STREAM_READ || op == STREAM_WRITE ? 1 : 2;
}

/* What an operation that does not reduce leaves in `out`. */
SHARED enum recipe_kind stream_result(enum stream_op op)
{
    return op == STREAM_COPY    ? RECIPE_RANDOM
           : op == STREAM_SCALE ? RECIPE_SCALE
           : op == STREAM_ADD   ? RECIPE_ADD
           : op == STREAM_TRIAD ? RECIPE_TRIAD
                                : RECIPE_ADDRESS;
}

cudaError_t launch_stream(const struct stream_launch *launch, cudaStream_t stream);

/* Compares the partial sums of a read or dot with sums over the recipes, which read no array. */
cudaError_t launch_check_sums(const struct stream_launch *launch, struct mismatches *log);

/* Copies `elements` of one type, each at the type's own width and alignment. */
cudaError_t launch_typed_copy(enum alignment_type type, void *out, const void *in, size_t elements,
                              unsigned passes);

/* Applies step_word() `steps` times to each word. */
cudaError_t launch_steps(uint64_t *out, const uint64_t *in, size_t words, unsigned steps,
                         cudaStream_t stream);

/* Checks a product against arithmetic of our own: the sum of each column, and some of its
 * elements one by one. `scratch` holds `order` doubles. */
cudaError_t launch_check_product(const struct product *product, double *scratch,
                                 struct mismatches *log);

/* Compares two buffers of whole vectors bit for bit, and poisons `data` for its next use. */
cudaError_t launch_compare_and_poison(void *data, const void *expected, size_t bytes,
                                      struct mismatches *log);

/* Adds the digest_word() of each word to `*digest`. */
cudaError_t launch_digest(const void *data, size_t bytes, uint64_t *digest);

#ifdef __cplusplus
}
#endif

#endif
