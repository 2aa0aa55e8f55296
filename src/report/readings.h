/* Every figure of a judgement, in one walk, for the formats that list them. */
#ifndef GPUPERF_READINGS_H
#define GPUPERF_READINGS_H

#include "judge/judgement.h"

struct reading {
    const struct cohort *cohort;
    const struct sample *sample;
    const struct metric *metric;
    const struct device *device;
    const char *facts;   /* what the format's facts_writer wrote of the device */
    const char *partner; /* the name of a link's far end; otherwise empty */
    double peak;         /* 0 if there is none */
    bool is_newest;      /* no later run, with other settings, has this metric here */
};

/* Called by several threads at once. */
typedef void reading_writer(FILE *out, const struct judgement *judgement,
                            const struct reading *reading);

/* Called once for each device: looking its facts up for every reading doubles a report's time. */
typedef void facts_writer(FILE *out, const struct device *device);

/* By kind of GPU, then by metric, then in the fleet's order. `write_facts` may be nullptr. */
void write_readings(FILE *out, const struct judgement *judgement, facts_writer *write_facts,
                    reading_writer *write);

#endif
