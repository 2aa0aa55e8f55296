#include "context.h"

#include "common/clock.h"
#include "ending.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static const struct gpu *opened;
static cudaError_t sticky_error;
static _Atomic uint64_t work_count;
static thread_local int current_device;
static thread_local cudaError_t last_error;

void context_lock(void)
{
    pthread_mutex_lock(&lock);
}

void context_unlock(const cudaError_t *unused)
{
    pthread_mutex_unlock(&lock);
}

const struct gpu *context_gpu(void)
{
    return opened;
}

uint64_t context_work_count(void)
{
    return work_count;
}

cudaError_t context_fail(cudaError_t error)
{
    return last_error = error;
}

cudaError_t cudaGetLastError(void)
{
    cudaError_t error = last_error;
    last_error = cudaSuccess;
    return sticky_error ? sticky_error : error;
}

cudaError_t device_status(int device)
{
    if (fault_is_set(FAULT_HANG_AT_START))
        end_with_hang();
    if (fault_is_set(FAULT_CRASH_AT_START))
        end_with_crash();
    if (fault_is_set(FAULT_NO_DRIVER) || fault_is_set(FAULT_OLD_DRIVER))
        return context_fail(cudaErrorInsufficientDriver);
    if (fault_is_set(FAULT_START_ERROR))
        return context_fail((cudaError_t)fault_number(FAULT_START_ERROR, 0));
    if (machine()->visible.count == 0)
        return context_fail(cudaErrorNoDevice);
    return (size_t)device < machine()->visible.count ? cudaSuccess
                                                     : context_fail(cudaErrorInvalidDevice);
}

cudaError_t context_open(void)
{
    cudaError_t status = sticky_error ? sticky_error : device_status(current_device);
    if (status != cudaSuccess)
        return status;
    if (fault_is_set(FAULT_HANG_AT_OPEN))
        end_with_hang();
    if (fault_is_set(FAULT_EXCLUSIVE))
        return context_fail(cudaErrorDevicesUnavailable);
    const struct gpu *gpu = machine()->visible.items[current_device];
    if (opened && opened != gpu)
        end_with_misuse("a second context, on device %d, beside the one on %s", current_device,
                        opened->uuid);
    opened = gpu;
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device)
{
    ENTER_WITH(device_status(device));
    current_device = device;
    return context_open();
}

cudaError_t cudaSetDeviceFlags(unsigned flags)
{
    ENTER();
    return cudaSuccess;
}

cudaError_t context_start_work(enum family family)
{
    ENTER();
    work_count++;
    if (fault_strikes(FAULT_UNKILLABLE, family))
        end_unkillable();
    if (fault_strikes(FAULT_HANG, family))
        end_with_hang();
    if (fault_strikes(FAULT_CRASH, family))
        end_with_crash();
    if (fault_strikes(FAULT_STICKY_ERROR, family))
        sticky_error = cudaErrorLaunchFailure;
    return sticky_error;
}

cudaError_t context_start_kernel(enum family family)
{
    ENTER_WORK(family);
    if (fault_is_set(FAULT_DAWDLE))
        clock_sleep(fault_number(FAULT_DAWDLE, 0));
    return cudaSuccess;
}

void spoil(void *data, size_t bytes)
{
    /* The sixth byte of a vector is never padding, and lies high in a double's fraction. */
    size_t at = bytes / 32 * 16 + 5;
    if (bytes)
        ((unsigned char *)data)[at < bytes ? at : bytes - 1]++;
}

void spoil_if_corrupt(enum family family, void *data, size_t bytes)
{
    if (family != FAMILY_SUPPORT && fault_strikes(FAULT_CORRUPT, family))
        spoil(data, bytes);
}
