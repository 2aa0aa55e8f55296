#include "worker/health.h"

#include "common/clock.h"
#include "results/record.h"
#include "worker/management.h"

#include <math.h>

#define SAMPLE_SECONDS 0.2
#define CLOCK_CHANGE_SECONDS 0.02
#define MOST_XIDS 16

static nvmlDevice_t device;
static nvmlEventSet_t events;
static json_t *load, *latest;
static double sampled_at;

static const struct {
    unsigned long long bit;
    const char *name;
} reasons[] = {
    {nvmlClocksThrottleReasonApplicationsClocksSetting, "application-clocks"},
    {nvmlClocksThrottleReasonSwPowerCap, "power-cap"},
    {nvmlClocksThrottleReasonHwSlowdown, "hardware-slowdown"},
    {nvmlClocksThrottleReasonSyncBoost, "sync-boost"},
    {nvmlClocksThrottleReasonSwThermalSlowdown, "thermal-slowdown"},
    {nvmlClocksThrottleReasonHwThermalSlowdown, "hardware-thermal-slowdown"},
    {nvmlClocksThrottleReasonHwPowerBrakeSlowdown, "power-brake"},
    /* Newer than most headers. */
    {0x200, "board-limit"},
    {0x400, "reliability"},
};

/* Sets `key` to what a call leaves in its last argument, over `unit`, if the call succeeds. */
#define READ(object, key, type, unit, function, ...)                                               \
    do {                                                                                           \
        type answer;                                                                               \
        if (NVML(function, __VA_ARGS__, &answer))                                                  \
            set_integer(object, key, (long long)(answer / (unit)));                                \
    } while (0)

static void add_identity(json_t *gpu)
{
    char text[NVML_SYSTEM_DRIVER_VERSION_BUFFER_SIZE];
    if (NVML(nvmlDeviceGetSerial, device, text, sizeof text))
        set_text(gpu, "serial", "%s", text);
    if (NVML(nvmlDeviceGetVbiosVersion, device, text, sizeof text))
        set_text(gpu, "vbios", "%s", text);
    if (NVML(nvmlSystemGetDriverVersion, text, sizeof text))
        set_text(gpu, "driver", "%s", text);
}

bool health_start(const char *uuid, json_t *gpu)
{
    if (!NVML(nvmlDeviceGetHandleByUUID, uuid, &device)) {
        device = nullptr;
        return false;
    }
    if (!NVML(nvmlEventSetCreate, &events) ||
        !NVML(nvmlDeviceRegisterEvents, device, nvmlEventTypeXidCriticalError, events))
        events = nullptr;

    add_identity(gpu);
    READ(gpu, "power_limit", unsigned, 1000, nvmlDeviceGetEnforcedPowerLimit, device);
    READ(gpu, "memory_mhz", unsigned, 1, nvmlDeviceGetMaxClockInfo, device, NVML_CLOCK_MEM);
    READ(gpu, "sm_mhz", unsigned, 1, nvmlDeviceGetMaxClockInfo, device, NVML_CLOCK_SM);
    /* Grace's GPUs show a token PCIe link, which their copies do not use. */
    if (management_field(device, NVML_FI_DEV_C2C_LINK_COUNT) > 0) {
        set_text(gpu, "host_link", "c2c");
    } else {
        READ(gpu, "pcie_generation", unsigned, 1, nvmlDeviceGetMaxPcieLinkGeneration, device);
        READ(gpu, "pcie_width", unsigned, 1, nvmlDeviceGetMaxPcieLinkWidth, device);
    }
    return true;
}

static void add_nvlinks(json_t *counters)
{
    int up = 0, down = 0;
    for (unsigned link = 0; link < MOST_NVLINKS; link++) {
        nvmlEnableState_t state;
        if (NVML(nvmlDeviceGetNvLinkState, device, link, &state))
            ++*(state == NVML_FEATURE_ENABLED ? &up : &down);
    }
    set_integer(counters, "nvlinks_up", up);
    set_integer(counters, "nvlinks_down", down);
}

json_t *health_counters(void)
{
    if (!device)
        return nullptr;
    json_t *counters = json_object();
    READ(counters, "celsius", unsigned, 1, nvmlDeviceGetTemperature, device, NVML_TEMPERATURE_GPU);
    READ(counters, "pcie_replays", unsigned, 1, nvmlDeviceGetPcieReplayCounter, device);
    /* Since the driver was loaded: a healthy GPU may have old errors in its lifetime counts. */
    READ(counters, "ecc_corrected", unsigned long long, 1, nvmlDeviceGetTotalEccErrors, device,
         NVML_MEMORY_ERROR_TYPE_CORRECTED, NVML_VOLATILE_ECC);
    READ(counters, "ecc_uncorrected", unsigned long long, 1, nvmlDeviceGetTotalEccErrors, device,
         NVML_MEMORY_ERROR_TYPE_UNCORRECTED, NVML_VOLATILE_ECC);
    unsigned corrected, uncorrected, pending, failed;
    if (NVML(nvmlDeviceGetRemappedRows, device, &corrected, &uncorrected, &pending, &failed)) {
        set_integer(counters, "remapped_rows", (long long)corrected + uncorrected);
        set_flag(counters, "remap_pending", pending);
        set_flag(counters, "remap_failed", failed);
    }
    add_nvlinks(counters);
    return counters;
}

static void sample_reasons(void)
{
    unsigned long long bits, again;
    if (!NVML(nvmlDeviceGetCurrentClocksThrottleReasons, device, &bits))
        return;
    /* NVML also raises this one for a moment whenever the clock changes. */
    if (bits & nvmlClocksThrottleReasonHwSlowdown) {
        clock_sleep(CLOCK_CHANGE_SECONDS);
        if (NVML(nvmlDeviceGetCurrentClocksThrottleReasons, device, &again))
            bits &= again | ~nvmlClocksThrottleReasonHwSlowdown;
    }
    json_t *seen = array_at(load, "reasons");
    for (size_t i = 0; i < COUNT_OF(reasons); i++)
        if (bits & reasons[i].bit && !array_has(seen, reasons[i].name))
            json_array_append_new(seen, json_string(reasons[i].name));
}

void health_sample(void)
{
    if (!device || (load && clock_seconds() < sampled_at + SAMPLE_SECONDS))
        return;
    if (!load)
        load = json_object();
    json_decref(latest);
    latest = json_object();
    READ(latest, "sm_mhz", unsigned, 1, nvmlDeviceGetClockInfo, device, NVML_CLOCK_SM);
    READ(latest, "memory_mhz", unsigned, 1, nvmlDeviceGetClockInfo, device, NVML_CLOCK_MEM);
    READ(latest, "celsius", unsigned, 1, nvmlDeviceGetTemperature, device, NVML_TEMPERATURE_GPU);
    READ(latest, "watts", unsigned, 1000, nvmlDeviceGetPowerUsage, device);
    READ(latest, "pcie_generation", unsigned, 1, nvmlDeviceGetCurrPcieLinkGeneration, device);
    READ(latest, "pcie_width", unsigned, 1, nvmlDeviceGetCurrPcieLinkWidth, device);
    sample_reasons();
    load_extend(load, latest);
    sampled_at = clock_seconds();
}

void health_latest(json_t *record)
{
    static const char *const keys[] = {"sm_mhz", "celsius", "watts"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (field(latest, keys[i]))
            json_object_set(record, keys[i], field(latest, keys[i]));
}

void health_report_load(json_t *record)
{
    if (load)
        json_object_set_new(record, "load", load);
    load = nullptr;
    nvmlEventData_t event;
    for (int i = 0; events && i < MOST_XIDS && NVML(nvmlEventSetWait, events, &event, 0); i++)
        json_array_append_new(array_at(record, "xids"), json_integer((json_int_t)event.eventData));
}
