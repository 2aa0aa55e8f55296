#include "worker/errors.h"

/* Newer than the headers of CUDA 12. */
enum { INSUFFICIENT_LOADER_VERSION = 227, FABRIC_NOT_READY = 919 };

struct diagnosis diagnose_cuda(cudaError_t status)
{
    switch ((int)status) {
    case cudaErrorSystemNotReady:
    case FABRIC_NOT_READY:
        return (struct diagnosis){CAUSE_SETUP, "; see that the fabric manager is running"};
    case cudaErrorSystemDriverMismatch:
    case cudaErrorCompatNotSupportedOnDevice:
        return (struct diagnosis){CAUSE_SETUP, "; libcuda does not match the kernel's driver"};
    case cudaErrorStubLibrary:
        return (struct diagnosis){CAUSE_SETUP, "; take CUDA's stubs out of LD_LIBRARY_PATH"};
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorUnsupportedPtxVersion:
    case cudaErrorJitCompilerNotFound:
    case cudaErrorJitCompilationDisabled:
    case INSUFFICIENT_LOADER_VERSION:
    case cudaErrorCallRequiresNewerDriver:
    case cudaErrorSoftwareValidityNotEstablished:
    case cudaErrorDeviceNotLicensed:
    case cudaErrorOperatingSystem:
    case cudaErrorNotPermitted:
    case cudaErrorNotSupported:
    case cudaErrorMpsConnectionFailed:
    case cudaErrorMpsRpcFailure:
    case cudaErrorMpsServerNotReady:
    case cudaErrorMpsClientTerminated:
        return (struct diagnosis){CAUSE_SETUP, ""};
    case cudaErrorDevicesUnavailable:
    case cudaErrorMpsMaxClientsReached:
    case cudaErrorMpsMaxConnectionsReached:
        return (struct diagnosis){CAUSE_BUSY, ""};
    default:
        return (struct diagnosis){CAUSE_NONE, ""};
    }
}

enum cause cause_in_cublas(cublasStatus_t status)
{
    return status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_ARCH_MISMATCH
               ? CAUSE_SETUP
               : CAUSE_NONE;
}
