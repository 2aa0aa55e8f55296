/* NCCL's all-reduce, among processes of one machine. As with the real one, members wait for ever
 * for one that has hung or died. */
#include "config.h"

#include "ending.h"
#include "launch.h"
#include "sharing.h"
#include "speeds.h"

#ifdef HAVE_NCCL_H
#include <nccl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define BUS_RATE 470 /* GB/s */
#define PIECE_FLOATS MIB

/* Shared by the members of a group. */
struct table {
    pthread_mutex_t lock;
    pthread_cond_t all_arrived;
    int arrived;
    unsigned meeting;
    double speed; /* the slowest member's */
    float sums[PIECE_FLOATS];
};

struct ncclComm {
    struct table *table;
    int members;
};

const char *ncclGetErrorString(ncclResult_t status)
{
    switch (status) {
    case ncclSuccess:
        return "no error";
    case ncclUnhandledCudaError:
        return "unhandled cuda error";
    case ncclInvalidArgument:
        return "invalid argument";
    case ncclRemoteError:
        return "a remote process has gone";
    default:
        return "internal error";
    }
}

const char *ncclGetLastError(ncclComm_t group)
{
    return fault_is_set(FAULT_NCCL_ERROR) ? "the simulator refused the group" : "";
}

static void lay_table(struct table *table)
{
    pthread_mutexattr_t for_lock;
    pthread_mutexattr_init(&for_lock);
    pthread_mutexattr_setpshared(&for_lock, PTHREAD_PROCESS_SHARED);
    pthread_mutex_init(&table->lock, &for_lock);
    pthread_condattr_t for_condition;
    pthread_condattr_init(&for_condition);
    pthread_condattr_setpshared(&for_condition, PTHREAD_PROCESS_SHARED);
    pthread_cond_init(&table->all_arrived, &for_condition);
    table->speed = INFINITY;
}

ncclResult_t ncclGetUniqueId(ncclUniqueId *id)
{
    struct ticket ticket = sharing_ticket(sharing_create(sizeof(struct table)));
    struct table *table = or_die(sharing_map(ticket, nullptr));
    lay_table(table);
    munmap(table, sizeof *table);
    *id = (ncclUniqueId){};
    memcpy(id, &ticket, sizeof ticket);
    return ncclSuccess;
}

/* Sleeps until all members have come. The caller holds the table's lock. */
static void meet(const struct ncclComm *group)
{
    struct table *table = group->table;
    unsigned meeting = table->meeting;
    if (++table->arrived == group->members) {
        table->arrived = 0;
        table->meeting++;
        pthread_cond_broadcast(&table->all_arrived);
    }
    while (table->meeting == meeting)
        pthread_cond_wait(&table->all_arrived, &table->lock);
}

ncclResult_t ncclCommInitRank(ncclComm_t *group, int members, ncclUniqueId id, int member)
{
    if (member < 0 || member >= members)
        return ncclInvalidArgument;
    if (cudaFree(nullptr) != cudaSuccess)
        return ncclUnhandledCudaError;
    if (fault_is_set(FAULT_NCCL_ERROR))
        return (ncclResult_t)fault_number(FAULT_NCCL_ERROR, 0);
    struct ticket ticket;
    memcpy(&ticket, &id, sizeof ticket);
    struct table *table = sharing_map(ticket, nullptr);
    if (!table)
        return ncclRemoteError;
    *group = allocate(1, sizeof **group);
    **group = (struct ncclComm){table, members};

    pthread_mutex_lock(&table->lock);
    table->speed = fmin(table->speed, fault_number(FAULT_SLOW_NCCL, 1));
    meet(*group);
    pthread_mutex_unlock(&table->lock);
    if (ticket.owner == getpid())
        close(ticket.file);
    return ncclSuccess;
}

ncclResult_t ncclCommDestroy(ncclComm_t group)
{
    munmap(group->table, sizeof *group->table);
    free(group);
    return ncclSuccess;
}

static void reduce_piece(const struct ncclComm *group, const float *in, float *out, size_t count)
{
    struct table *table = group->table;
    pthread_mutex_lock(&table->lock);
    if (table->arrived == 0)
        memset(table->sums, 0, count * sizeof *out);
    for (size_t i = 0; i < count; i++)
        table->sums[i] += in[i];
    meet(group);
    memcpy(out, table->sums, count * sizeof *out);
    meet(group);
    pthread_mutex_unlock(&table->lock);
}

static cudaError_t reduce(const struct ncclComm *group, const float *in, float *out, size_t count,
                          cudaStream_t stream)
{
    ENTER_KERNEL(FAMILY_NCCL);
    size_t bytes = count * sizeof *out;
    double locally = kernel_access(in, bytes, sizeof *in, READ_RATE) +
                     kernel_access(out, bytes, sizeof *out, WRITE_RATE);
    double on_bus = seconds_to_move(2 * bytes, BUS_RATE * group->table->speed) *
                    (group->members - 1) / group->members;
    timeline_book(stream, ENGINE_COMPUTE, fmax(locally, on_bus));
    for (size_t at = 0; at < count; at += PIECE_FLOATS)
        reduce_piece(group, in + at, out + at,
                     count - at < PIECE_FLOATS ? count - at : PIECE_FLOATS);
    spoil_if_corrupt(FAMILY_NCCL, out, bytes);
    return cudaSuccess;
}

ncclResult_t ncclAllReduce(const void *in, void *out, size_t count, ncclDataType_t type,
                           ncclRedOp_t operation, ncclComm_t group, cudaStream_t stream)
{
    if (type != ncclFloat || operation != ncclSum)
        end_with_misuse("ncclAllReduce is simulated only as a sum of floats");
    return reduce(group, in, out, count, stream) ? ncclUnhandledCudaError : ncclSuccess;
}
#endif
