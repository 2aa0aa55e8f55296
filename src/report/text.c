/* The report for people: the verdict, the findings, then the figures. */
#include "common/units.h"
#include "report/formats.h"
#include "report/parts.h"
#include "report/table.h"

#include <stdlib.h>

/* Without -v, so that a report on a thousand bad GPUs still fits a screen or two. */
#define SHOWN_FINDINGS 20
#define SHOWN_SYMPTOMS 2
#define SHOWN_CHANGES 10

static const char *const labels[] = {"PASS", "WARN", "INCOMPLETE", "FAIL"};

static void write_identity(FILE *out, const struct device *device)
{
    if (device && device->gpu)
        write_line(out, "    GPU: %s, %s, serial %s, rank %d", device_fact(device, "model"),
                   device_fact(device, "uuid"),
                   *device_fact(device, "serial") ? device_fact(device, "serial") : "unknown",
                   device->rank->number);
}

static void write_finding(FILE *out, const struct finding *finding, bool verbose)
{
    char *subject = finding_subject(finding);
    fputc('\n', out);
    write_line(out, "%s %s: %s [%s]", labels[finding->grade], subject, finding->message,
               finding->rule);
    free(subject);
    size_t count = finding->symptoms.count,
           shown = verbose || count <= SHOWN_SYMPTOMS + 1 ? count : SHOWN_SYMPTOMS;
    for (size_t i = 0; i < shown; i++)
        write_line(out, "    also: %s",
                   ((const struct finding *)finding->symptoms.items[i])->message);
    if (shown < count)
        write_line(out, "    and %zu more symptoms", count - shown);
    if (!finding->of_node) {
        write_identity(out, finding->device);
        write_identity(out, finding->other);
    }
    write_line(out, "    next: %s", finding->advice);
}

static void write_findings(FILE *out, const struct judgement *judgement, bool verbose)
{
    size_t count = judgement->findings.count,
           shown = verbose || count < SHOWN_FINDINGS ? count : SHOWN_FINDINGS;
    for (size_t i = 0; i < shown; i++)
        write_finding(out, judgement->findings.items[i], verbose);
    if (shown < count)
        fprintf(out, "\n%zu more findings: see them with -v, or in a .json or .html report.\n",
                count - shown);
    if (judgement->notes.count)
        fputc('\n', out);
    list_foreach(const char, note, &judgement->notes)
        write_line(out, "%s", note);
}

static void add_sample_name(struct table *table, const struct sample *sample)
{
    bool of_nodes = field(sample->outcome->record, "ranks") != nullptr;
    char *name = finding_subject(&(struct finding){.node = sample_device(sample)->node,
                                                   .device = sample_device(sample),
                                                   .other = sample_partner(sample),
                                                   .of_node = of_nodes});
    table_text(table, name);
    free(name);
}

static void add_metric_name(struct table *table, const struct cohort *cohort)
{
    const char *detail = cohort->group->detail;
    if (*detail && cohort->group->has_siblings)
        table_cell(table, "%s (%s)", cohort_metric(cohort)->name, detail);
    else
        table_text(table, cohort_metric(cohort)->name);
}

static void add_percentage(struct table *table, bool with_sign, double part, double whole)
{
    if (whole == 0)
        table_text(table, "");
    else
        table_cell(table, with_sign ? "%+.1f%%" : "%.1f%%", 100 * part / whole);
}

static void add_statistics(struct table *table, const struct cohort *cohort)
{
    const struct metric *metric = cohort_metric(cohort);
    add_metric_name(table, cohort);
    table_text(table, metric->unit);
    double figures[] = {cohort->min, cohort->median, cohort->mean, cohort->max};
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        table_text(table, figure_phrase(figures[i]).text);
    table_cell(table, "%.1f%%", 100 * cohort->spread);
    add_percentage(table, false, cohort->median, cohort->peak);
    table_text(table, metric->sums ? figure_phrase(cohort->sum).text : "");
    if (metric->better == NEITHER)
        table_text(table, "");
    else
        add_sample_name(table, cohort->worst);
}

static void describe_kind(FILE *out, const char *kind, const json_t *gpu)
{
    fputc('\n', out);
    if (field(field(gpu, "peaks"), "memory"))
        write_line(
            out,
            "%s: %d SMs, compute capability %s, %s at %d MHz x %d bits = %.0f GB/s peak, ECC %s",
            kind, field_int(gpu, "multiprocessors"), field_text(gpu, "capability"),
            bytes_phrase(field_number(gpu, "memory")).text, field_int(gpu, "memory_mhz"),
            field_int(gpu, "bus_bits"), field_number(field(gpu, "peaks"), "memory"),
            field_flag(gpu, "ecc") ? "on" : "off");
    else
        write_line(out, "%s:", kind);
}

static void add_group(struct table *table, const struct group *group, bool verbose)
{
    bool has_headline = false;
    list_foreach(const struct cohort, cohort, &group->cohorts)
        has_headline |= cohort_metric(cohort)->headline;
    list_foreach(const struct cohort, cohort, &group->cohorts)
        if (verbose || cohort_metric(cohort)->headline || (!has_headline && cohort_index == 0))
            add_statistics(table, cohort);
}

/* One table for each kind, whose groups are side by side. */
static void write_statistics(FILE *out, const struct list *groups, bool verbose)
{
    struct table table = {"llrrrrrrrl"};
    const char *kind = nullptr;
    list_foreach(const struct group, group, groups) {
        if (!kind || !text_is(kind, group->kind)) {
            const struct cohort *first = group->cohorts.items[0];
            table_write(&table, out);
            describe_kind(out, kind = group->kind, sample_device(first->samples)->gpu);
            table_heading(&table, "metric|unit|min|median|mean|max|spread|of peak|sum|slowest");
        }
        add_group(&table, group, verbose);
    }
    table_write(&table, out);
}

static void write_changes(FILE *out, const struct comparison *baseline, bool verbose)
{
    size_t counts[CHANGE_GONE + 1] = {};
    struct table table = {"lllrrr"};
    table_heading(&table, "change|GPU|metric|before|after|by");
    list_foreach(const struct change, change, &baseline->changes) {
        if (++counts[change->kind] > SHOWN_CHANGES && !verbose)
            continue;
        table_text(&table, change_names[change->kind]);
        table_text(&table, change->device->name);
        table_text(&table,
                   change->metric ? change->metric->name : device_fact(change->device, "uuid"));
        table_text(&table, change->metric ? figure_phrase(change->before).text : "");
        table_text(&table, change->metric ? figure_phrase(change->after).text : "");
        add_percentage(&table, true, change->after - change->before, change->before);
    }
    fprintf(out,
            "\nAgainst the baseline: %zu figure%s worse, %zu better; %zu GPU%s new, %zu gone\n",
            counts[CHANGE_WORSE], plural(counts[CHANGE_WORSE]), counts[CHANGE_BETTER],
            counts[CHANGE_NEW], plural(counts[CHANGE_NEW]), counts[CHANGE_GONE]);
    table_write(&table, out);
}

static void write_placement(FILE *out, const struct fleet *fleet)
{
    struct table table = {"rlllllllll"};
    table_heading(&table, "rank|host|GPU|verdict|locality|CPUs|NUMA|adapter|model|UUID");
    list_foreach(const struct device, device, &fleet->devices) {
        const json_t *binding = field(device->rank->record, "binding");
        char *numa = array_join(field(binding, "numa"), ",");
        table_cell(&table, "%d", device->rank->number);
        table_text(&table, device->node->host);
        table_text(&table, device_fact(device, "pci"));
        table_text(&table, device->outcomes.count || device->grade > GRADE_WARN
                               ? grade_name(device->grade)
                               : "");
        table_cell(&table, "%s%s", field_text(binding, "locality"),
                   json_is_false(field(binding, "applied")) ? " (not applied)" : "");
        table_text(&table, field_text(binding, "cpus"));
        table_text(&table, *numa || !binding ? numa : "any");
        table_text(&table, field_text(binding, "adapter"));
        table_text(&table, device_fact(device, "model"));
        table_text(&table, device_fact(device, "uuid"));
        free(numa);
    }
    fputs("\nPlacement:\n", out);
    table_write(&table, out);
}

static void write_samples(FILE *out, const struct group *group)
{
    struct table table = {"llrlrrr"};
    table_heading(&table, "metric|where|value|unit|min|max|samples");
    list_foreach(const struct cohort, cohort, &group->cohorts) {
        for (const struct sample *sample = cohort->samples;
             sample < cohort->samples + cohort->count; sample++) {
            table_text(&table, cohort_metric(cohort)->name);
            add_sample_name(&table, sample);
            table_text(&table, figure_phrase(sample->figure->value).text);
            table_text(&table, cohort_metric(cohort)->unit);
            table_text(&table, figure_phrase(sample->figure->min).text);
            table_text(&table, figure_phrase(sample->figure->max).text);
            table_cell(&table, "%d", sample->figure->samples);
        }
    }
    fputc('\n', out);
    write_line(out, "%s on each of %s%s%s:", group->test, group->kind, *group->detail ? ", " : "",
               group->detail);
    table_write(&table, out);
}

/* With -v, each group's samples follow as a part of their own. */
enum { FINDINGS, CHANGES, OVERVIEW, SAMPLES };

struct request {
    const struct judgement *judgement;
    bool verbose;
};

static void write_part(FILE *out, size_t part, const void *context)
{
    const struct judgement *judgement = ((const struct request *)context)->judgement;
    bool verbose = ((const struct request *)context)->verbose;
    if (part == FINDINGS) {
        write_findings(out, judgement, verbose);
    } else if (part == CHANGES) {
        if (judgement->baseline)
            write_changes(out, judgement->baseline, verbose);
    } else if (part == OVERVIEW) {
        write_statistics(out, &judgement->cohorts.groups.list, verbose);
        if (verbose || judgement->planned)
            write_placement(out, &judgement->fleet);
    } else {
        write_samples(out, judgement->cohorts.groups.list.items[part - SAMPLES]);
    }
}

void write_text(FILE *out, const struct judgement *judgement, bool verbose)
{
    enum grade verdict = judgement->grade == GRADE_WARN ? GRADE_PASS : judgement->grade;
    write_line(out, "%s%s: %s",
               judgement->planned && verdict == GRADE_PASS ? "PLAN" : labels[verdict],
               judgement->simulated ? " (simulated)" : "", judgement->summary);
    write_parts(out, judgement, SAMPLES + (verbose ? judgement->cohorts.groups.list.count : 0),
                write_part, &(struct request){judgement, verbose});
}
