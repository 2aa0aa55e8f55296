/* GPUPERF_SIM_FAULT: what ails the GPU of this process. README.md describes each fault. */
#ifndef GPUPERF_SIM_FAULTS_H
#define GPUPERF_SIM_FAULTS_H

#include "common/text.h"

#include <stdint.h>

/* X(enumerator, name, what follows its '=') */
#define FAULTS(X)                                                                                  \
    X(CORRUPT, "corrupt", FAMILY)                                                                  \
    X(HANG, "hang", FAMILY)                                                                        \
    X(CRASH, "crash", FAMILY)                                                                      \
    X(STICKY_ERROR, "sticky-error", FAMILY)                                                        \
    X(UNKILLABLE, "unkillable", FAMILY)                                                            \
    X(DAWDLE, "dawdle", NUMBER)                                                                    \
    X(HANG_AT_START, "hang-at-start", NOTHING)                                                     \
    X(HANG_AT_OPEN, "hang-at-open", NOTHING)                                                       \
    X(CRASH_AT_START, "crash-at-start", NOTHING)                                                   \
    X(NO_DRIVER, "no-driver", NOTHING)                                                             \
    X(OLD_DRIVER, "old-driver", NOTHING)                                                           \
    X(START_ERROR, "start-error", NUMBER)                                                          \
    X(NO_KERNEL_IMAGE, "no-kernel-image", NOTHING)                                                 \
    X(NO_MEMORY, "no-memory", NOTHING)                                                             \
    X(NO_PINNING, "no-pinning", NOTHING)                                                           \
    X(LOW_MEMORY, "low-memory", NUMBER)                                                            \
    X(NO_NVML, "no-nvml", NOTHING)                                                                 \
    X(NO_NCCL, "no-nccl", NOTHING)                                                                 \
    X(BUSY, "busy", NOTHING)                                                                       \
    X(EXCLUSIVE, "exclusive", NOTHING)                                                             \
    X(SLOW_MEMORY, "slow-memory", NUMBER)                                                          \
    X(SLOW_LINK, "slow-link", NUMBER)                                                              \
    X(SLOW_COMPUTE, "slow-compute", NUMBER)                                                        \
    X(SLOW_HOST_MEMORY, "slow-host-memory", NUMBER)                                                \
    X(SLOW_ONCE, "slow-once", NUMBER)                                                              \
    X(SLOW_BESIDE_OTHERS, "slow-beside-others", NUMBER)                                            \
    X(STUCK_MEMORY_CLOCK, "stuck-memory-clock", NUMBER)                                            \
    X(FADE, "fade", NUMBER)                                                                        \
    X(NARROW_LINK, "narrow-link", NOTHING)                                                         \
    X(OLD_LINK, "old-link", NOTHING)                                                               \
    X(REPLAYS, "replays", NOTHING)                                                                 \
    X(THERMAL, "thermal", NOTHING)                                                                 \
    X(POWER_BRAKE, "power-brake", NOTHING)                                                         \
    X(HARDWARE_SLOWDOWN, "hardware-slowdown", NOTHING)                                             \
    X(POWER_LIMIT, "power-limit", NUMBER)                                                          \
    X(VBIOS, "vbios", TEXT)                                                                        \
    X(ECC_OFF, "ecc-off", NOTHING)                                                                 \
    X(ECC_ERRORS, "ecc-errors", NOTHING)                                                           \
    X(REMAP_PENDING, "remap-pending", NOTHING)                                                     \
    X(REMAP_FAILED, "remap-failed", NOTHING)                                                       \
    X(NVLINKS, "nvlinks", NUMBER)                                                                  \
    X(DEAD_NVLINK, "dead-nvlink", NOTHING)                                                         \
    X(XID, "xid", NUMBER)                                                                          \
    X(BAD_CELL, "bad-cell", NOTHING)                                                               \
    X(WRONG_PRODUCT, "wrong-product", NOTHING)                                                     \
    X(WRONG_ALWAYS, "wrong-always", NOTHING)                                                       \
    X(SLOW_PEER, "slow-peer", NUMBER)                                                              \
    X(SLOW_PAIR, "slow-pair", NUMBER_AT_ADDRESS)                                                   \
    X(NO_PEER_ACCESS, "no-peer-access", NOTHING)                                                   \
    X(NCCL_ERROR, "nccl-error", NUMBER)                                                            \
    X(SLOW_NCCL, "slow-nccl", NUMBER)

#define FAULT_ENUMERATOR(fault, name, argument) FAULT_##fault,
enum fault { FAULTS(FAULT_ENUMERATOR) FAULT_COUNT };

/* The kinds of work that a fault can be limited to. */
enum family {
    FAMILY_STREAM,
    FAMILY_READ,
    FAMILY_DOT,
    FAMILY_ALIGNMENT,
    FAMILY_STEPS,
    FAMILY_GEMV,
    FAMILY_GEMM,
    FAMILY_PATTERN,
    FAMILY_COPY,
    FAMILY_MIGRATION,
    FAMILY_PEER,
    FAMILY_NCCL,
    FAMILY_SUPPORT /* fills and checks, which are not under test and have no name */
};

bool fault_is_set(enum fault fault);
bool fault_strikes(enum fault fault, enum family family);
double fault_number(enum fault fault, double otherwise);
const char *fault_text(enum fault fault, const char *otherwise);
uint64_t fault_address(enum fault fault);

#endif
