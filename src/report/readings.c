#include "report/readings.h"

#include "report/parts.h"

#include <stdlib.h>

struct walk {
    const struct judgement *judgement;
    reading_writer *write;
    struct list cohorts;
    char **facts;      /* by the device's index */
    struct map newest; /* struct sample, by metric and place. Empty if there is only one run */
};

static char *place_of(const struct cohort *cohort, const struct sample *sample)
{
    const struct device *device = sample_device(sample), *partner = sample_partner(sample);
    return text_format("%d %zu %zu", cohort->known->index, device->index,
                       (partner ? partner : device)->index);
}

static void note_newest(struct walk *walk, const struct cohort *cohort, struct sample *sample)
{
    char *place = place_of(cohort, sample);
    const struct sample *known = map_find(&walk->newest, place);
    if (!known || known->outcome->rank->run->position < sample->outcome->rank->run->position)
        map_put(&walk->newest, place, sample);
    free(place);
}

static void write_cohort(FILE *out, size_t part, const void *context)
{
    const struct walk *walk = context;
    const struct cohort *cohort = walk->cohorts.items[part];
    const struct metric *metric = cohort_metric(cohort);
    for (const struct sample *sample = cohort->samples; sample < cohort->samples + cohort->count;
         sample++) {
        const struct device *device = sample_device(sample), *partner = sample_partner(sample);
        char *place = walk->newest.list.count ? place_of(cohort, sample) : nullptr;
        walk->write(out, walk->judgement,
                    &(struct reading){cohort, sample, metric, device, walk->facts[device->index],
                                      partner ? partner->name : "", sample_peak(sample, metric),
                                      !place || map_find(&walk->newest, place) == sample});
        free(place);
    }
}

static char *render_facts(facts_writer *write, const struct device *device)
{
    struct draft draft;
    FILE *out = draft_open(&draft);
    if (write)
        write(out, device);
    return draft_close(&draft);
}

void write_readings(FILE *out, const struct judgement *judgement, facts_writer *write_facts,
                    reading_writer *write)
{
    const struct list *devices = &judgement->fleet.devices;
    struct walk walk = {judgement, write, .facts = allocate(devices->count, sizeof(char *))};
    for (size_t i = 0; i < devices->count; i++)
        walk.facts[i] = render_facts(write_facts, devices->items[i]);
    list_foreach(const struct group, group, &judgement->cohorts.groups.list)
        list_foreach(struct cohort, cohort, &group->cohorts)
            list_add(&walk.cohorts, cohort);
    list_foreach(const struct cohort, cohort, &walk.cohorts)
        for (size_t i = 0; judgement->fleet.runs.count > 1 && i < cohort->count; i++)
            note_newest(&walk, cohort, &cohort->samples[i]);

    write_parts(out, judgement, walk.cohorts.count, write_cohort, &walk);
    list_clear(&walk.cohorts, nullptr);
    map_clear(&walk.newest, nullptr);
    for (size_t i = 0; i < devices->count; i++)
        free(walk.facts[i]);
    free(walk.facts);
}
