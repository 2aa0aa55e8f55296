#include "judge/bounds.h"

#include "common/units.h"
#include "judge/baseline.h"
#include "judge/rules.h"

#include <math.h>
#include <stdlib.h>

/* A noisy group widens the tolerance to this many sigmas, but never beyond this many times. */
#define SIGMAS 5
#define WIDEST 2.5
/* Clocks are rounded, and a little of any array stays in the L2. */
#define ABOVE_PEAK 1.03
#define NARROWEST_HBM_BUS 1024

/* The least share of the rated peak that triad reaches on a healthy GPU of this family, by
 * published measurements; 0 where there are none. */
static double healthy_memory_share(const json_t *gpu)
{
    static const struct {
        const char *capability;
        double share;
    } families[] = {{"7.0", 0.88}, {"8.0", 0.83}, {"9.0", 0.89}, {"10.0", 0.90}, {"10.3", 0.90}};
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (field_is(gpu, "capability", families[i].capability) &&
            field_int(gpu, "bus_bits") >= NARROWEST_HBM_BUS)
            return families[i].share;
    return 0;
}

static double worse_by(double reference, double share, const struct metric *metric)
{
    return share > 0 ? reference - metric->better * share * fabs(reference) : NAN;
}

static struct bound tolerant_bound(const char *rule, const char *what, double reference,
                                   const struct metric *metric, double widening)
{
    return (struct bound){rule, what, reference,
                          worse_by(reference, widening * metric->tolerance, metric),
                          worse_by(reference, widening * metric->warning, metric)};
}

static struct bound peer_bound(const struct metric *metric, double *values, size_t count)
{
    sort_values(values, count);
    /* One bad end among three slows two links in three, so links are held to the better quarter. */
    if (metric->scope == OF_LINK)
        return tolerant_bound(
            "peers", "the upper quartile of like links",
            values[metric->better == LOWER ? (count - 1) / 4 : count - 1 - (count - 1) / 4], metric,
            1);
    struct norm norm = sorted_norm(values, count, metric->better);
    double least = fmax(metric->tolerance, metric->warning) * fabs(norm.centre);
    double widening = fmin(WIDEST, fmax(1, SIGMAS * norm.sigma / least));
    /* A metric that warns first has its lasting spread built into its two thresholds. */
    return tolerant_bound(
        "peers", metric->scope == OF_NODE ? "the median of like nodes" : "the median of like GPUs",
        norm.centre, metric, metric->warning > 0 ? 1 : widening);
}

/* The one whose model is spelt out most fully. */
static const struct limit *find_limit(const struct judgement *judgement,
                                      const struct cohort *cohort)
{
    const struct limit *best = nullptr;
    list_foreach(const struct limit, limit, &judgement->criteria->limits)
        if (text_is(limit->metric, cohort_metric(cohort)->name) &&
            limit_applies(limit, device_fact(sample_device(cohort->samples), "model")) &&
            (!best || strlen(limit->model) >= strlen(best->model)))
            best = limit;
    return best;
}

struct yardstick yardstick_for(struct judgement *judgement, struct cohort *cohort, double *values,
                               size_t count)
{
    const struct metric *metric = cohort_metric(cohort);
    struct yardstick yardstick = {judgement, cohort, find_limit(judgement, cohort)};
    if (count > 1 && metric->better != NEITHER && (metric->tolerance > 0 || metric->warning > 0)) {
        yardstick.peers = peer_bound(metric, values, count);
        cohort->peer_limit = yardstick.peers.fails_beyond;
    }
    return yardstick;
}

static struct bound physics_bound(const struct metric *metric, const struct sample *sample,
                                  double peak)
{
    static const double unknown_family_share = 0.75;
    double share =
        text_is(metric->peak, "memory") ? healthy_memory_share(sample_device(sample)->gpu) : 1;
    if (share > 0)
        return (struct bound){"physics", "the rated peak", peak, peak * share * metric->floor, NAN};
    return (struct bound){"physics", "the rated peak", peak, NAN,
                          peak * unknown_family_share * metric->floor};
}

struct bounds bounds_for(const struct yardstick *yardstick, const struct sample *sample)
{
    struct judgement *judgement = yardstick->judgement;
    struct cohort *cohort = yardstick->cohort;
    const struct metric *metric = cohort_metric(cohort);
    const struct limit *limit = yardstick->limit;
    struct bounds bounds = {};
    double peak = metric->floor > 0 || limit ? sample_peak(sample, metric) : 0, earlier;

    if (limit && (!limit->of_peak || peak > 0)) {
        double value = limit->of_peak ? limit->value * peak : limit->value;
        bounds.items[bounds.count++] =
            (struct bound){"limit", "the contract's limit", value, value, NAN};
        map_put(&judgement->applied_limits, limit->origin, (void *)limit);
    }
    if (metric->floor > 0 && peak > 0)
        bounds.items[bounds.count++] = physics_bound(metric, sample, peak);
    if (metric->ceiling > 0)
        bounds.items[bounds.count++] =
            (struct bound){"physics", "the most allowed", metric->ceiling, metric->ceiling, NAN};
    const char *what = baseline_match(judgement, cohort, sample, &earlier);
    if (what)
        bounds.items[bounds.count++] = tolerant_bound("baseline", what, earlier, metric, 1);

    for (size_t i = 0; sample == cohort->samples && i < bounds.count; i++)
        cohort->fixed_limit = (metric->better == LOWER ? fmin : fmax)(cohort->fixed_limit,
                                                                      bounds.items[i].fails_beyond);
    if (yardstick->peers.rule)
        bounds.items[bounds.count++] = yardstick->peers;
    return bounds;
}

enum grade bound_grade(const struct bound *bound, const struct metric *metric, double value)
{
    if (metric->better * value < metric->better * bound->fails_beyond)
        return GRADE_FAIL;
    return metric->better * value < metric->better * bound->warns_beyond ? GRADE_WARN : GRADE_PASS;
}

char *bound_describe(const struct bound *bound, const struct metric *metric, double value)
{
    double limit =
        bound_grade(bound, metric, value) == GRADE_FAIL ? bound->fails_beyond : bound->warns_beyond;
    char *text = text_format("%s is %s %s", metric->name, figure_phrase(value).text, metric->unit);
    if (bound->reference != 0 && !text_is(metric->unit, "%"))
        text_append(&text, ", ", "%.1f%%", 100 * fabs(value / bound->reference - 1));
    text_append(&text, " ", "%s %s (%s", value < bound->reference ? "below" : "above", bound->what,
                figure_phrase(bound->reference).text);
    if (limit != bound->reference)
        text_append(&text, "; ", "the limit is %s", figure_phrase(limit).text);
    text_append(&text, "", ")");
    return text;
}

static const char *advice_for(const char *part)
{
    static const char *const advice[][2] = {
        {PART_MEMORY,
         "check the GPU's memory clock and temperature; if they are normal, return the GPU"},
        {PART_HOST_LINK,
         "reseat the card; check its riser, its PCIe switch and the rank's NUMA binding"},
        {PART_COMPUTE,
         "check the GPU's power limit, clocks and cooling; if they are normal, return the GPU"},
        {PART_COPY_ENGINES, "reset the GPU and rerun"},
        {PART_HOST_MEMORY, "compare the node's DIMMs and BIOS memory settings with a good node's"},
        {PART_COOLING, "check the node's fans, airflow or coolant, and the GPU's heat sink"},
        {PART_GPU_LINKS, "check nvidia-smi nvlink -s, the fabric manager and PCIe ACS; then reseat "
                         "or return the GPU"},
        {PART_NETWORK, "check the adapter, its cable and its switch port"},
    };
    for (size_t i = 0; i < COUNT_OF(advice); i++)
        if (text_is(part, advice[i][0]))
            return advice[i][1];
    return "compare this node with a good one, and rerun";
}

struct finding bound_finding(const struct bound *bound, const struct metric *metric,
                             const struct sample *sample, double value)
{
    return (struct finding){bound_grade(bound, metric, value),
                            bound->rule,
                            *metric->part ? metric->part : sample->outcome->test,
                            advice_for(metric->part),
                            .test = sample->outcome->test,
                            .metric = metric,
                            .value = value,
                            .reference = bound->reference,
                            .explains_speed = metric_explains_speed(metric)};
}

bool report_if_impossible(struct judgement *judgement, const struct metric *metric,
                          const struct sample *sample)
{
    double peak = metric->floor > 0 ? sample_peak(sample, metric) : 0,
           value = sample->figure->value;
    if (peak == 0 || value <= ABOVE_PEAK * peak)
        return false;
    add_finding(judgement,
                (struct finding){GRADE_INCOMPLETE, "physics", "measurement",
                                 "rerun; if it stays, the driver reports a wrong clock or width, "
                                 "or the GPU's timer is wrong",
                                 .device = sample_device(sample), .test = sample->outcome->test,
                                 .metric = metric, .value = value, .reference = peak},
                "measuring error: %s is %s %s, above the physical limit of %s", metric->name,
                figure_phrase(value).text, metric->unit, figure_phrase(peak).text);
    return true;
}
