#include "worker/inventory.h"

#include "common/clock.h"
#include "worker/management.h"
#include "worker/trial.h"

#include <pthread.h>
#include <stdlib.h>

/* A job that has just ended holds its GPUs for a moment longer. */
#define BUSY_CHECKS 5
#define BUSY_PAUSE_SECONDS 0.1

static void set_uuid(json_t *gpu, const cudaUUID_t *uuid)
{
    char *text = text_format("GPU-");
    for (int i = 0; i < 16; i++)
        text_append(&text, i == 4 || i == 6 || i == 8 || i == 10 ? "-" : "", "%02x",
                    (unsigned char)uuid->bytes[i]);
    set_text(gpu, "uuid", "%s", text);
    free(text);
}

static bool is_partitioned(nvmlDevice_t whole)
{
    unsigned current, pending;
    return NVML(nvmlDeviceGetMigMode, whole, &current, &pending) &&
           current == NVML_DEVICE_MIG_ENABLE;
}

static void mark_if_busy(json_t *gpu, nvmlDevice_t device, int *checks_left)
{
    if (!nvml.nvmlDeviceGetComputeRunningProcesses)
        return;
    for (;;) {
        unsigned count = 0;
        if (nvml.nvmlDeviceGetComputeRunningProcesses(device, &count, nullptr) !=
            NVML_ERROR_INSUFFICIENT_SIZE)
            return;
        if (--*checks_left <= 0)
            break;
        clock_sleep(BUSY_PAUSE_SECONDS);
    }
    set_flag(gpu, "busy", true);
}

json_t *inventory_find(const json_t *inventory, const char *uuid)
{
    size_t i;
    json_t *gpu;
    json_array_foreach(field(inventory, "gpus"), i, gpu)
        if (field_is(gpu, "uuid", uuid))
            return gpu;
    return nullptr;
}

struct listing {
    json_t *inventory;
    json_t *partitioned; /* what CUDA shows of GPUs in MIG mode, by address */
    int checks_left;
};

static void add_cuda_device(struct listing *listing, int device)
{
    struct cudaDeviceProp properties;
    char address[32];
    if (!cuda_succeeded(listing->inventory, cudaGetDeviceProperties(&properties, device),
                        "cudaGetDeviceProperties") ||
        !cuda_succeeded(listing->inventory, cudaDeviceGetPCIBusId(address, sizeof address, device),
                        "cudaDeviceGetPCIBusId"))
        return;
    json_t *gpu = json_pack("{so ss si sI si}", "model", json_text(properties.name), "pci",
                            pci_address(address).text, "device", device, "memory",
                            (json_int_t)properties.totalGlobalMem, "cache", properties.l2CacheSize);
    nvmlDevice_t whole;
    bool managed = NVML(nvmlDeviceGetHandleByPciBusId, address, &whole);
    if (managed && is_partitioned(whole)) {
        json_object_set_new(listing->partitioned, field_text(gpu, "pci"), gpu);
        return;
    }
    set_uuid(gpu, &properties.uuid);
    if (managed)
        mark_if_busy(gpu, whole, &listing->checks_left);
    json_array_append_new(field(listing->inventory, "gpus"), gpu);
}

/* NVML ignores CUDA_VISIBLE_DEVICES, so an instance is ours only if that names it, or names none
 * and shows its GPU. The runtime does not promise that an instance's properties hold its own UUID,
 * so which one CUDA shows is known only when it is named alone, as a rank does for its worker. */
static void add_instance(struct listing *listing, nvmlDevice_t instance, const char *parent,
                         const char *pci)
{
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    char uuid[NVML_DEVICE_UUID_V2_BUFFER_SIZE], model[NVML_DEVICE_NAME_V2_BUFFER_SIZE];
    nvmlMemory_t memory;
    json_t *shown = field(listing->partitioned, pci);
    if (!NVML(nvmlDeviceGetUUID, instance, uuid, sizeof uuid) ||
        !NVML(nvmlDeviceGetName, instance, model, sizeof model) ||
        !NVML(nvmlDeviceGetMemoryInfo, instance, &memory) ||
        (visible &&
         !(strstr(visible, "MIG-") ? strstr(visible, uuid) != nullptr : shown != nullptr)))
        return;
    json_t *gpu = json_pack("{so ss ss sI ss}", "model", json_text(model), "uuid", uuid, "pci", pci,
                            "memory", (json_int_t)memory.total, "mig_of", parent);
    if (shown && visible && text_is(visible, uuid))
        json_object_update_missing(gpu, shown);
    mark_if_busy(gpu, instance, &listing->checks_left);
    json_array_append_new(field(listing->inventory, "gpus"), gpu);
}

/* CUDA shows a process only one MIG instance. */
static void add_instances(struct listing *listing, nvmlDevice_t whole)
{
    unsigned slots;
    nvmlPciInfo_t place;
    char parent[NVML_DEVICE_UUID_V2_BUFFER_SIZE];
    if (!NVML(nvmlDeviceGetMaxMigDeviceCount, whole, &slots) ||
        !NVML(nvmlDeviceGetPciInfo, whole, &place) ||
        !NVML(nvmlDeviceGetUUID, whole, parent, sizeof parent))
        return;
    for (unsigned slot = 0; slot < slots; slot++) {
        nvmlDevice_t instance;
        if (NVML(nvmlDeviceGetMigDeviceHandleByIndex, whole, slot, &instance))
            add_instance(listing, instance, parent, pci_address(place.busId).text);
    }
}

static void count_devices(json_t *inventory, int *count)
{
    cudaError_t status = cudaGetDeviceCount(count);
    int version = 0;
    if (status == cudaSuccess)
        return;
    *count = 0;
    if (status == cudaErrorNoDevice)
        return;
    /* No GPU memory has been asked for yet: the driver maps a wide range of addresses. */
    if (status == cudaErrorMemoryAllocation)
        record_fail(inventory, STATUS_ERROR, CAUSE_SETUP,
                    "CUDA cannot start for lack of host memory; see that ulimit -v is unlimited");
    else if (status != cudaErrorInsufficientDriver)
        cuda_succeeded(inventory, status, "cudaGetDeviceCount");
    else if (cudaDriverGetVersion(&version) != cudaSuccess || version == 0)
        record_fail(inventory, STATUS_ERROR, CAUSE_NONE, "no GPU: no NVIDIA driver is installed");
    else
        record_fail(inventory, STATUS_ERROR, CAUSE_SETUP,
                    "the driver supports CUDA %d.%d, and this build needs CUDA %d", version / 1000,
                    version % 1000 / 10, CUDART_VERSION / 1000);
}

static void *start_management(void *unused)
{
    management_start();
    return unused;
}

json_t *inventory_take(void)
{
    json_t *inventory = record_new("inventory");
    array_at(inventory, "gpus");

    /* Each library takes a tenth of a second or more to start. */
    pthread_t thread;
    bool threaded = pthread_create(&thread, nullptr, start_management, nullptr) == 0;
    int count;
    count_devices(inventory, &count);
    if (threaded)
        pthread_join(thread, nullptr);

    struct listing listing = {inventory, json_object(), BUSY_CHECKS};
    for (int device = 0; device < count; device++)
        add_cuda_device(&listing, device);
    unsigned installed;
    if (!NVML(nvmlDeviceGetCount, &installed))
        installed = 0;
    for (unsigned i = 0; count > 0 && i < installed; i++) {
        nvmlDevice_t whole;
        if (NVML(nvmlDeviceGetHandleByIndex, i, &whole) && is_partitioned(whole))
            add_instances(&listing, whole);
    }
    json_decref(listing.partitioned);
    /* Without this variable, a GPU that NVML counts and CUDA does not show is broken. */
    if (getenv("CUDA_VISIBLE_DEVICES"))
        set_integer(inventory, "installed", installed);
    return inventory;
}
