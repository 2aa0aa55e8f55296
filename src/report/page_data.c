/* The page of a large cluster stays small in three ways: what many GPUs have in common is stored
 * once, figures are small whole numbers, and only the first of many faults keep every detail. */
#include "report/page_data.h"

#include "report/json.h"

#include <math.h>
#include <stdlib.h>

#define DIGITS 5
#define DETAILED_FAULTS 500
#define WORDED_FINDINGS 10000
#define LISTED_CHANGES 2000 /* of each kind */
#define CURVE_POINTS 200000 /* of all GPUs together */
#define LEAST_CURVE_POINTS 8

struct page {
    const struct judgement *judgement;
    json_t *data;
    json_t *positions; /* in data.shared, by their text */
    size_t detailed_devices;
};

/* Takes `value`, and returns its position in the list of shared values. */
static json_t *share(struct page *page, json_t *value)
{
    json_t *shared = array_at(page->data, "shared");
    char *key = json_line(value);
    if (!field(page->positions, key)) {
        set_integer(page->positions, key, (long long)json_array_size(shared));
        json_array_append(shared, value);
    }
    json_t *position = json_incref(field(page->positions, key));
    free(key);
    json_decref(value);
    return position;
}

static void add_to(struct page *page, const char *list, json_t *entry)
{
    json_array_append_new(array_at(page->data, list), entry);
}

static json_t *index_of(const struct device *device)
{
    return device ? json_integer((json_int_t)device->index) : json_null();
}

/* Each value is (base + offset) * step. */
static json_t *pack_numbers(const double *values, size_t count)
{
    double least = INFINITY, most = 0;
    for (size_t i = 0; i < count; i++) {
        least = values[i] == 0 ? least : fmin(least, fabs(values[i]));
        most = fmax(most, fabs(values[i]));
    }
    double finest = fmax(least, fmax(most * 1e-6, 1e-100));
    double step = most > 0 ? pow(10, floor(log10(finest)) + 1 - DIGITS) : 1;
    json_int_t base = count ? llrint(values[count / 2] / step) : 0;
    json_t *offsets = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(offsets, json_integer(llrint(values[i] / step) - base));
    return json_pack("[fIo]", step, base, offsets);
}

static json_t *pack_finding(struct page *page, const struct finding *finding, size_t position)
{
    json_t *marks = json_object(), *symptoms = json_array();
    list_foreach(const struct finding, symptom, &finding->symptoms) {
        if (symptom->metric && !field_is(marks, symptom->metric->name, grade_name(GRADE_FAIL)))
            set_text(marks, symptom->metric->name, "%s", grade_name(symptom->grade));
        if (position < DETAILED_FAULTS)
            json_array_append_new(symptoms, json_text(symptom->message));
    }
    if (finding->metric)
        set_text(marks, finding->metric->name, "%s", grade_name(finding->grade));
    json_t *kind =
        json_pack("{ss ss so so sb so sI}", "grade", grade_name(finding->grade), "rule",
                  finding->rule, "part", json_text(finding->part), "advice",
                  json_text(finding->advice), "ofNode", finding->of_node || !finding->device,
                  "marks", marks, "symptomCount", (json_int_t)finding->symptoms.count);
    char *subject = finding_subject(finding);
    json_t *packed = json_pack("[oooooo]", share(page, kind), json_text(subject),
                               json_text(position < WORDED_FINDINGS ? finding->message : ""),
                               index_of(finding->device), index_of(finding->other), symptoms);
    free(subject);
    return packed;
}

static json_t *describe_outcome(const struct outcome *outcome, bool with_load)
{
    const json_t *record = outcome->record;
    return json_pack("{ss ss sO* sO*}", "test", outcome->test, "status",
                     status_names[outcome->status], "message", field(record, "message"), "load",
                     with_load ? field(record, "load") : nullptr);
}

static json_t *pack_device(struct page *page, const struct device *device)
{
    const json_t *record = device->rank->record;
    bool detailed =
        (device->grade > GRADE_PASS || page->judgement->fleet.devices.count <= DETAILED_FAULTS) &&
        page->detailed_devices++ < DETAILED_FAULTS;
    json_t *outcomes = json_array(), *facts = json_object();
    list_foreach(const struct outcome, outcome, &device->outcomes)
        json_array_append_new(outcomes, describe_outcome(outcome, detailed));
    json_object_update(facts, (json_t *)device->gpu);
    json_object_del(facts, "uuid");
    json_object_del(facts, "serial");
    json_t *health = json_pack("{sO* sO*}", "before", field(record, "health"), "after",
                               field(device->rank->health, "health"));
    return json_pack("[sissoooo]", grade_name(device->grade), device->rank->number,
                     device_fact(device, "uuid"), device_fact(device, "serial"), share(page, facts),
                     share(page, json_pack("{sO*}", "binding", field(record, "binding"))),
                     share(page, outcomes), share(page, health));
}

static void add_fleet(struct page *page)
{
    const struct fleet *fleet = &page->judgement->fleet;
    list_foreach(const struct node, node, &fleet->nodes.list)
        add_to(page, "nodes",
               json_pack("[ssI]", node->host, grade_name(node->grade),
                         (json_int_t)node->devices.count));
    list_foreach(const struct device, device, &fleet->devices)
        add_to(page, "devices", pack_device(page, device));
    list_foreach(const struct outcome, link, &fleet->links)
        if (link->status != STATUS_OK)
            add_to(page, "unmeasuredLinks",
                   json_pack("[ooo]", index_of(link->rank->device),
                             index_of(link->partner ? link->partner->device : nullptr),
                             share(page, describe_outcome(link, false))));
}

static void set_if_finite(json_t *object, const char *key, double value)
{
    if (isfinite(value))
        set_number(object, key, value);
}

static double baseline_median(const struct comparison *baseline, const struct cohort *cohort)
{
    const struct group *group =
        baseline ? map_find(&baseline->cohorts.groups, cohort->group->key) : nullptr;
    if (group)
        list_foreach(const struct cohort, earlier, &group->cohorts)
            if (text_is(cohort_metric(earlier)->name, cohort_metric(cohort)->name))
                return earlier->median;
    return NAN;
}

static void add_samples(struct page *page, json_t *packed, const struct cohort *cohort)
{
    double *values = allocate(cohort->count, sizeof *values);
    json_t *devices = json_array(), *partners = json_array();
    for (size_t i = 0; i < cohort->count; i++) {
        const struct sample *sample = &cohort->samples[i];
        values[i] = sample->figure->value;
        json_array_append_new(devices, index_of(sample_device(sample)));
        if (cohort_metric(cohort)->scope == OF_LINK)
            json_array_append_new(partners, index_of(sample_partner(sample)));
    }
    json_object_set_new(packed, "values", pack_numbers(values, cohort->count));
    json_object_set_new(packed, "devices", share(page, devices));
    json_object_set_new(packed, "partners", share(page, partners));
    set_integer(packed, "worst", cohort->worst - cohort->samples);
    free(values);
}

static json_t *pack_cohort(struct page *page, const struct cohort *cohort)
{
    json_t *packed = cohort_to_json(cohort);
    json_object_set_new(packed, "declared", share(page, metric_to_json(cohort_metric(cohort))));
    set_text(packed, "test", "%s", cohort->group->test);
    set_flag(packed, "isDetail", cohort->known->is_detail);
    set_flag(packed, "hasSiblings", cohort->group->has_siblings);
    set_flag(packed, "ofNodes", field(cohort->samples->outcome->record, "ranks"));
    set_if_finite(packed, "peerLimit", cohort->peer_limit);
    set_if_finite(packed, "fixedLimit", cohort->fixed_limit);
    set_if_finite(packed, "baseline", baseline_median(page->judgement->baseline, cohort));
    add_samples(page, packed, cohort);
    return packed;
}

/* The means of `points` equal stretches of the samples. */
static json_t *pack_series(const struct list *samples, const char *key, size_t points)
{
    double *means = allocate(points, sizeof *means);
    for (size_t point = 0; point < points; point++) {
        size_t first = point * samples->count / points, end = (point + 1) * samples->count / points;
        for (size_t i = first; i < end; i++)
            means[point] += field_number(samples->items[i], key) / (double)(end - first);
    }
    json_t *packed = pack_numbers(means, points);
    free(means);
    return packed;
}

static void add_curve(struct page *page, const struct device *device)
{
    static const char *const keys[] = {"seconds", "rate", "sm_mhz", "celsius", "watts"};
    const struct list *samples = nullptr;
    list_foreach(const struct rank, rank, &device->ranks)
        samples = rank->samples.count ? &rank->samples : samples;
    if (!samples)
        return;
    size_t points = CURVE_POINTS / page->judgement->fleet.devices.count;
    points = points > LEAST_CURVE_POINTS ? points : LEAST_CURVE_POINTS;
    points = points < samples->count ? points : samples->count;
    json_t *series = json_object();
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (field(samples->items[0], keys[i]))
            json_object_set_new(series, keys[i], pack_series(samples, keys[i], points));
    add_to(page, "curves", json_pack("[oo]", index_of(device), series));
}

static json_t *pack_change(const struct change *change)
{
    json_t *packed = json_pack("{ss so so}", "change", change_names[change->kind], "name",
                               json_text(change->device->name), "device",
                               index_of(change->kind == CHANGE_GONE ? nullptr : change->device));
    set_text(packed, "what", "%s",
             change->metric ? change->metric->name : device_fact(change->device, "uuid"));
    if (change->metric) {
        set_number(packed, "before", change->before);
        set_number(packed, "after", change->after);
    }
    return packed;
}

static json_t *pack_baseline(const struct comparison *baseline)
{
    json_t *packed = json_pack("{sI sI sI s[] s{}}", "byGpu", (json_int_t)baseline->by_gpu,
                               "byModel", (json_int_t)baseline->by_model, "unmatched",
                               (json_int_t)baseline->unmatched, "changes", "counts");
    json_t *counts = field(packed, "counts");
    list_foreach(const struct change, change, &baseline->changes) {
        int earlier = field_int(counts, change_names[change->kind]);
        set_integer(counts, change_names[change->kind], earlier + 1);
        if (earlier < LISTED_CHANGES)
            json_array_append_new(field(packed, "changes"), pack_change(change));
    }
    return packed;
}

/* Not the file's name, so that the page does not depend on which program made it. */
static json_t *pack_run(struct page *page, const struct run *run)
{
    static const char *const apart[] = {"type", "metrics", "nodes", "started", "expect_nodes"};
    json_t *common = json_copy(run->header);
    for (size_t i = 0; i < COUNT_OF(apart); i++)
        json_object_del(common, apart[i]);
    return json_pack("[so]", field_text(run->header, "started"), share(page, common));
}

static void add_context(struct page *page)
{
    const struct judgement *judgement = page->judgement;
    list_foreach(const char, note, &judgement->notes)
        add_to(page, "notes", json_text(note));
    list_foreach(const struct run, run, &judgement->fleet.runs)
        add_to(page, "runs", pack_run(page, run));
    list_foreach(const struct limit, limit, &judgement->criteria->limits)
        add_to(page, "limits",
               json_pack("{so so sf sb}", "metric", json_text(limit->metric), "model",
                         json_text(limit->model), "value", limit->value, "ofPeak", limit->of_peak));
    if (judgement->baseline)
        json_object_set_new(page->data, "baseline", pack_baseline(judgement->baseline));
}

json_t *page_data(const struct judgement *judgement)
{
    struct page page = {judgement,
                        json_pack("{ss sb sb so}", "verdict", verdict_name(judgement->grade),
                                  "simulated", judgement->simulated, "planned", judgement->planned,
                                  "summary", json_text(judgement->summary)),
                        json_object()};
    add_context(&page);
    add_fleet(&page);
    list_foreach(const struct finding, finding, &judgement->findings)
        add_to(&page, "findings", pack_finding(&page, finding, finding_index));
    list_foreach(const struct group, group, &judgement->cohorts.groups.list)
        list_foreach(const struct cohort, cohort, &group->cohorts)
            add_to(&page, "cohorts", pack_cohort(&page, cohort));
    list_foreach(const struct device, device, &judgement->fleet.devices)
        add_curve(&page, device);
    json_decref(page.positions);
    return page.data;
}
