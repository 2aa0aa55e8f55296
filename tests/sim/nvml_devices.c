/* NVML: which GPUs there are, and how they are connected. A handle is a `struct gpu *`. */
#include "address.h"
#include "faults.h"
#include "machine.h"
#include "speeds.h"
#include "worker/management.h"

#include <inttypes.h>

#define NVLINK_MEGABYTES_PER_SECOND 26562
#define FOREIGN_PROCESS 4242

static const struct gpu *gpu_of(nvmlDevice_t device)
{
    return (const void *)device;
}

static nvmlReturn_t give_text(char *text, unsigned room, const char *answer)
{
    return snprintf(text, room, "%s", answer) < (int)room ? NVML_SUCCESS
                                                          : NVML_ERROR_INSUFFICIENT_SIZE;
}

static nvmlReturn_t give_handle(nvmlDevice_t *device, const struct list *gpus, size_t index)
{
    if (index >= gpus->count)
        return NVML_ERROR_NOT_FOUND;
    *device = gpus->items[index];
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlInit(void)
{
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlSystemGetDriverVersion(char *text, unsigned room)
{
    return give_text(text, room, fault_is_set(FAULT_OLD_DRIVER) ? "470.0.0" : "580.0.0");
}

nvmlReturn_t nvmlDeviceGetCount(unsigned *count)
{
    *count = (unsigned)machine()->installed.count;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByIndex(unsigned index, nvmlDevice_t *device)
{
    return give_handle(device, &machine()->installed, index);
}

nvmlReturn_t nvmlDeviceGetHandleByPciBusId(const char *text, nvmlDevice_t *device)
{
    uint64_t address;
    if (!address_parse(text, &address))
        return NVML_ERROR_INVALID_ARGUMENT;
    const struct list *gpus = &machine()->installed;
    size_t index = 0;
    while (index < gpus->count && gpu_of(gpus->items[index])->address != address)
        index++;
    return give_handle(device, gpus, index);
}

nvmlReturn_t nvmlDeviceGetHandleByUUID(const char *uuid, nvmlDevice_t *device)
{
    *device = (void *)machine_find(uuid);
    return *device ? NVML_SUCCESS : NVML_ERROR_NOT_FOUND;
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char *text, unsigned room)
{
    return give_text(text, room, gpu_of(device)->uuid);
}

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char *text, unsigned room)
{
    return give_text(text, room, gpu_of(device)->model);
}

nvmlReturn_t nvmlDeviceGetSerial(nvmlDevice_t device, char *text, unsigned room)
{
    char serial[24];
    snprintf(serial, sizeof serial, "SIM%010" PRIu64, gpu_of(device)->seed % 10000000000);
    return give_text(text, room, serial);
}

nvmlReturn_t nvmlDeviceGetVbiosVersion(nvmlDevice_t device, char *text, unsigned room)
{
    return give_text(text, room, fault_text(FAULT_VBIOS, "96.00.00.00.01"));
}

nvmlReturn_t nvmlDeviceGetPciInfo(nvmlDevice_t device, nvmlPciInfo_t *place)
{
    *place = (nvmlPciInfo_t){};
    address_write(gpu_of(device)->address, 8, place->busId, sizeof place->busId);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t device, nvmlMemory_t *memory)
{
    *memory = (nvmlMemory_t){.total = gpu_of(device)->memory, .free = gpu_of(device)->memory};
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses(nvmlDevice_t device, unsigned *count,
                                                  nvmlProcessInfo_t *processes)
{
    unsigned room = *count;
    *count = fault_is_set(FAULT_BUSY);
    if (*count > room)
        return NVML_ERROR_INSUFFICIENT_SIZE;
    if (*count)
        processes[0] = (nvmlProcessInfo_t){.pid = FOREIGN_PROCESS};
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMigMode(nvmlDevice_t device, unsigned *current, unsigned *pending)
{
    *current = *pending =
        gpu_of(device)->instances.count ? NVML_DEVICE_MIG_ENABLE : NVML_DEVICE_MIG_DISABLE;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMaxMigDeviceCount(nvmlDevice_t device, unsigned *count)
{
    *count = GPU_MOST_INSTANCES;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMigDeviceHandleByIndex(nvmlDevice_t device, unsigned index,
                                                 nvmlDevice_t *instance)
{
    return give_handle(instance, &gpu_of(device)->instances, index);
}

nvmlReturn_t nvmlDeviceGetFieldValues(nvmlDevice_t device, int count, nvmlFieldValue_t *values)
{
    for (nvmlFieldValue_t *value = values; value < values + count; value++) {
        bool known = value->fieldId == NVML_FI_DEV_NVLINK_SPEED_MBPS_COMMON;
        value->nvmlReturn = known ? NVML_SUCCESS : NVML_ERROR_NOT_SUPPORTED;
        value->valueType = NVML_VALUE_TYPE_UNSIGNED_INT;
        value->value.uiVal = known ? NVLINK_MEGABYTES_PER_SECOND : 0;
    }
    return NVML_SUCCESS;
}

/* MIG turns NVLink off. */
nvmlReturn_t nvmlDeviceGetNvLinkState(nvmlDevice_t device, unsigned link, nvmlEnableState_t *state)
{
    if (link >= nvlinks_fitted() || gpu_of(device)->instances.count)
        return NVML_ERROR_NOT_SUPPORTED;
    *state = link < nvlinks_up() ? NVML_FEATURE_ENABLED : NVML_FEATURE_DISABLED;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetNvLinkRemoteDeviceType(nvmlDevice_t device, unsigned link,
                                                 nvmlIntNvLinkDeviceType_t *type)
{
    *type = NVML_NVLINK_DEVICE_TYPE_SWITCH;
    return link < nvlinks_up() ? NVML_SUCCESS : NVML_ERROR_NOT_SUPPORTED;
}

/* The switch has no PCI address. */
nvmlReturn_t nvmlDeviceGetNvLinkRemotePciInfo(nvmlDevice_t device, unsigned link,
                                              nvmlPciInfo_t *place)
{
    return NVML_ERROR_NOT_SUPPORTED;
}

nvmlReturn_t nvmlDeviceGetP2PStatus(nvmlDevice_t device, nvmlDevice_t other,
                                    nvmlGpuP2PCapsIndex_t capability, nvmlGpuP2PStatus_t *status)
{
    *status =
        fault_is_set(FAULT_NO_PEER_ACCESS) ? NVML_P2P_STATUS_NOT_SUPPORTED : NVML_P2P_STATUS_OK;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetTopologyCommonAncestor(nvmlDevice_t device, nvmlDevice_t other,
                                                 nvmlGpuTopologyLevel_t *level)
{
    *level = NVML_TOPOLOGY_NODE;
    return NVML_SUCCESS;
}
