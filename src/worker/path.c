#include "worker/path.h"

#include "common/fields.h"
#include "worker/management.h"

/* Links to a switch reach every GPU. Others reach only the one at their far end. */
static int nvlinks_between(nvmlDevice_t own, nvmlDevice_t other)
{
    nvmlPciInfo_t target, remote;
    if (!NVML(nvmlDeviceGetPciInfo, other, &target))
        return 0;
    int links = 0;
    for (unsigned link = 0; link < MOST_NVLINKS; link++) {
        nvmlEnableState_t state;
        nvmlIntNvLinkDeviceType_t type;
        if (!NVML(nvmlDeviceGetNvLinkState, own, link, &state) || state != NVML_FEATURE_ENABLED)
            continue;
        links += (NVML(nvmlDeviceGetNvLinkRemoteDeviceType, own, link, &type) &&
                  type == NVML_NVLINK_DEVICE_TYPE_SWITCH) ||
                 (NVML(nvmlDeviceGetNvLinkRemotePciInfo, own, link, &remote) &&
                  text_is(pci_address(remote.busId).text, pci_address(target.busId).text));
    }
    return links;
}

static double nvlink_megabytes_per_second(nvmlDevice_t device)
{
    double speed = management_field(device, NVML_FI_DEV_NVLINK_SPEED_MBPS_COMMON);
#ifdef NVML_FI_DEV_NVLINK_GET_SPEED
    /* Blackwell answers only to this one. */
    if (speed == 0)
        speed = management_field(device, NVML_FI_DEV_NVLINK_GET_SPEED);
#endif
    return speed;
}

static const char *pcie_path(nvmlDevice_t own, nvmlDevice_t other)
{
    nvmlGpuTopologyLevel_t level;
    if (!NVML(nvmlDeviceGetTopologyCommonAncestor, own, other, &level))
        return "unknown";
    return level <= NVML_TOPOLOGY_MULTIPLE ? "PCIe switch"
           : level <= NVML_TOPOLOGY_NODE   ? "root complex"
                                           : "across sockets";
}

void path_describe(json_t *record, const char *own_uuid, const char *other_uuid)
{
    bool same = text_is(own_uuid, other_uuid);
    nvmlDevice_t own, other;
    if (same || !NVML(nvmlDeviceGetHandleByUUID, own_uuid, &own) ||
        !NVML(nvmlDeviceGetHandleByUUID, other_uuid, &other)) {
        set_text(record, "path", same ? "same GPU" : "unknown");
        return;
    }
    nvmlGpuP2PStatus_t status;
    int links = nvlinks_between(own, other);
    if (!links || (NVML(nvmlDeviceGetP2PStatus, own, other, NVML_P2P_CAPS_INDEX_NVLINK, &status) &&
                   status != NVML_P2P_STATUS_OK)) {
        set_text(record, "path", "%s", pcie_path(own, other));
        return;
    }
    set_text(record, "path", "NVLink x%d", links);
    double rated = 1e-3 * links * nvlink_megabytes_per_second(own);
    if (rated > 0)
        set_number(object_at(record, "peaks"), "nvlink", rated);
}
