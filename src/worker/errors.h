/* Tells the errors that a GPU can cause from those of the node's software. */
#ifndef GPUPERF_ERRORS_H
#define GPUPERF_ERRORS_H

#include "results/record.h"

#include <cublas_v2.h>

struct diagnosis {
    enum cause cause;
    const char *hint; /* ends the message; may be empty */
};

struct diagnosis diagnose_cuda(cudaError_t status);
enum cause cause_in_cublas(cublasStatus_t status);

#endif
