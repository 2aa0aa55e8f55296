/* NVML, if this node has it. It answers "not supported" freely, so every call may fail. */
#ifndef GPUPERF_MANAGEMENT_H
#define GPUPERF_MANAGEMENT_H

#include "worker/library.h"

/* The calls that CUDA 13 deprecates are the only ones that older drivers have. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#include <nvml.h>

/* Newer than the header of CUDA 12.0, though not than its drivers. */
#ifndef NVML_FI_DEV_C2C_LINK_COUNT
#define NVML_FI_DEV_C2C_LINK_COUNT 170
#endif

/* Not NVML_NVLINK_MAX_LINKS: older headers say 18, and a GPU may be newer than the build. */
#define MOST_NVLINKS 64

#define NVML_FUNCTIONS(X)                                                                          \
    X(nvmlInit)                                                                                    \
    X(nvmlSystemGetDriverVersion)                                                                  \
    X(nvmlDeviceGetCount)                                                                          \
    X(nvmlDeviceGetHandleByIndex)                                                                  \
    X(nvmlDeviceGetHandleByPciBusId)                                                               \
    X(nvmlDeviceGetHandleByUUID)                                                                   \
    X(nvmlDeviceGetUUID)                                                                           \
    X(nvmlDeviceGetName)                                                                           \
    X(nvmlDeviceGetPciInfo)                                                                        \
    X(nvmlDeviceGetMemoryInfo)                                                                     \
    X(nvmlDeviceGetSerial)                                                                         \
    X(nvmlDeviceGetVbiosVersion)                                                                   \
    X(nvmlDeviceGetComputeRunningProcesses)                                                        \
    X(nvmlDeviceGetMigMode)                                                                        \
    X(nvmlDeviceGetMaxMigDeviceCount)                                                              \
    X(nvmlDeviceGetMigDeviceHandleByIndex)                                                         \
    X(nvmlDeviceGetMaxClockInfo)                                                                   \
    X(nvmlDeviceGetClockInfo)                                                                      \
    X(nvmlDeviceGetCurrentClocksThrottleReasons)                                                   \
    X(nvmlDeviceGetTemperature)                                                                    \
    X(nvmlDeviceGetPowerUsage)                                                                     \
    X(nvmlDeviceGetEnforcedPowerLimit)                                                             \
    X(nvmlDeviceGetMaxPcieLinkGeneration)                                                          \
    X(nvmlDeviceGetMaxPcieLinkWidth)                                                               \
    X(nvmlDeviceGetCurrPcieLinkGeneration)                                                         \
    X(nvmlDeviceGetCurrPcieLinkWidth)                                                              \
    X(nvmlDeviceGetPcieReplayCounter)                                                              \
    X(nvmlDeviceGetTotalEccErrors)                                                                 \
    X(nvmlDeviceGetRemappedRows)                                                                   \
    X(nvmlDeviceGetFieldValues)                                                                    \
    X(nvmlDeviceGetNvLinkState)                                                                    \
    X(nvmlDeviceGetNvLinkRemotePciInfo)                                                            \
    X(nvmlDeviceGetNvLinkRemoteDeviceType)                                                         \
    X(nvmlDeviceGetP2PStatus)                                                                      \
    X(nvmlDeviceGetTopologyCommonAncestor)                                                         \
    X(nvmlEventSetCreate)                                                                          \
    X(nvmlDeviceRegisterEvents)                                                                    \
    X(nvmlEventSetWait)

struct nvml_api {
    NVML_FUNCTIONS(LIBRARY_POINTER)
};
#pragma GCC diagnostic pop

/* Empty unless management_start() succeeded. */
extern struct nvml_api nvml;

/* True if the call exists and succeeds. */
#define NVML(function, ...) (nvml.function && nvml.function(__VA_ARGS__) == NVML_SUCCESS)

void management_start(void);

/* One of the NVML_FI_ fields; 0 if it is not supported. */
double management_field(nvmlDevice_t device, unsigned field);

struct pci_address {
    char text[20];
};

/* CUDA, NVML and hwloc differ in the case and width of an address. This is hwloc's form. */
struct pci_address pci_address(const char *text);

#endif
