/* The cluster as it now stands, from the results of any number of runs. */
#ifndef GPUPERF_FLEET_H
#define GPUPERF_FLEET_H

#include "results/results.h"

/* From best to worst. */
enum grade { GRADE_PASS, GRADE_WARN, GRADE_INCOMPLETE, GRADE_FAIL };

struct node {
    const char *host;
    const char *slurm_name; /* the host, unless Slurm calls it something else */
    struct list devices;
    const struct run *run; /* the newest that it took part in; one with --no-gpu ranks last */
    const json_t *census;  /* its GPUs, as that run counted them; may be nullptr */
    int expect_gpus;       /* by the newest run that said */

    /* Left by the judge. */
    struct list findings; /* its own and its devices' */
    enum grade grade;
};

/* A GPU, or one rank's share of one, or a rank that has none. */
struct device {
    struct node *node;
    char *name;                  /* "n01 0000:18:00.0", or "n01 rank 3" where that would not tell */
    size_t index;                /* in fleet.devices */
    const struct rank *rank;     /* in the newest run */
    const json_t *gpu;           /* its facts; nullptr if there is no GPU */
    struct list ranks;           /* in each run, oldest first */
    struct list outcomes;        /* the newest for each test and settings */
    struct list wrong_before;    /* older outcomes with wrong data */
    struct list vouched_before;  /* and those with checksums, which may yet prove wrong */
    const struct run *inherited; /* the run of the device that it replaced, whose tests it owes */

    /* Left by the judge. */
    struct list findings;
    enum grade grade;
};

struct fleet {
    const struct results *results;
    struct list runs;    /* oldest first */
    struct map nodes;    /* by host, in natural order */
    struct list devices; /* by node, then by address */
    struct list links;   /* struct outcome */
    struct list retired; /* devices that newer runs found replaced */
    size_t superseded;   /* outcomes that newer ones replaced */
};

void fleet_build(struct fleet *fleet, const struct results *results);
void fleet_clear(struct fleet *fleet);

/* The last step of fleet_build(). */
void fleet_add_links(struct fleet *fleet);

static inline const char *device_fact(const struct device *device, const char *key)
{
    return field_text(device->gpu, key);
}

static inline bool device_is_shared(const struct device *device)
{
    return field_int(device->gpu, "sharing") > 1;
}

/* The job was denied the CPUs or the memory near the rank's GPU. */
static inline bool rank_is_kept_far(const struct rank *rank)
{
    return field_is(field(rank->record, "binding"), "locality", "not-allowed");
}

/* The model, with all that sets it apart from others of that name. The caller frees it. */
char *device_kind(const struct device *device);

/* Its newest outcome of a test, whatever the settings; nullptr if it has none. */
const struct outcome *device_outcome(const struct device *device, const char *test);

/* Whether no later run has replaced all that this rank found. */
bool rank_stands(const struct rank *rank);

static inline bool run_skips_gpus(const struct run *run)
{
    return field_flag(run->header, "no_gpu");
}

#endif
