#include "judge/culprits.h"

#include "judge/blame.h"
#include "judge/rules.h"

#include <stdlib.h>

struct inquest {
    struct list open;                   /* verdicts that nothing else accounts for */
    const struct outcome **newest_good; /* link of each device */
    bool *guilty_in_run;                /* for each rank of each run */
};

static bool is_group(const struct outcome *link)
{
    return field(link->record, "ranks") != nullptr;
}

bool link_crosses_nodes(const struct outcome *link)
{
    const struct device *own = link->rank->device,
                        *other = link->partner ? link->partner->device : nullptr;
    return own && other && own->node != other->node;
}

static struct finding *fault_of_member(const struct device *device, bool broken, bool whole_node)
{
    static const char *const parts[] = {PART_GPU_LINKS, PART_NETWORK, PART_DATA, PART_OPERATION};
    for (size_t i = 0; device && i < (broken ? 4 : 2); i++) {
        struct finding *known =
            failure_of(whole_node ? &device->node->findings : &device->findings, parts[i]);
        if (known && (!known->other || whole_node))
            return known;
    }
    return nullptr;
}

/* A link is no news if one of its members is already known to be bad, or was lost. */
static bool is_explained(struct judgement *judgement, const struct verdict *verdict)
{
    const struct outcome *link = verdict->link;
    bool broken = !verdict->finding.metric;
    const struct rank *rank;
    for (size_t i = 0; (rank = link_member(link, i)); i++) {
        if (rank->lost && broken && link->status != STATUS_CORRUPT)
            return true;
        const struct finding *cause = fault_of_member(rank->device, broken, is_group(link));
        if (!cause || (link->status == STATUS_CORRUPT && !text_is(cause->part, PART_DATA)))
            continue;
        struct finding symptom = verdict->finding;
        symptom.part = cause->part;
        symptom.node = cause->node;
        symptom.device = cause->device;
        symptom.other = cause->other;
        symptom.of_node = cause->of_node;
        add_finding(judgement, symptom, "%s", verdict->finding.message);
        return true;
    }
    return false;
}

static bool all_are_guilty(const struct node *node, const bool *guilty)
{
    list_foreach(const struct device, device, &node->devices)
        if (!guilty[device->index])
            return false;
    return true;
}

static void blame_end(struct judgement *judgement, const struct verdict *verdict,
                      struct device *end, const struct device *partner, const bool *guilty)
{
    struct finding finding = verdict->finding;
    finding.device = end;
    finding.of_node = is_group(verdict->link) ||
                      (link_crosses_nodes(verdict->link) && all_are_guilty(end->node, guilty));
    const char *name = is_group(verdict->link) ? partner->node->host : partner->name;
    /* Naming the partner here would put a sound node's name in a failure. */
    if (!failure_of(finding.of_node ? &end->node->findings : &end->findings, finding.part))
        add_finding(judgement, finding, "%s with every partner: %s",
                    finding.metric ? "slow" : "broken", finding.message);
    else
        add_finding(judgement, finding, "with %s: %s", name, finding.message);
}

static void blame_link(struct judgement *judgement, const struct verdict *verdict,
                       bool is_only_partner)
{
    const struct outcome *link = verdict->link;
    struct finding finding = verdict->finding;
    finding.device = link->rank->device;
    finding.other = link->partner ? link->partner->device : nullptr;
    finding.of_node = is_group(link);
    if (field_is(link->record, "group", "all"))
        finding.device = nullptr;
    bool may_be_traffic = finding.metric && link_crosses_nodes(link) &&
                          !text_is(finding.rule, "limit") && !judgement->criteria->quiet_fabric &&
                          !field_flag(link->rank->run->header, "quiet_fabric");
    if (may_be_traffic && finding.grade == GRADE_FAIL) {
        finding.grade = GRADE_WARN;
        finding.advice = "rerun when the fabric is idle, with --quiet-fabric; then check the "
                         "switches between the two";
    }
    add_finding(judgement, finding, "%s%s",
                !finding.other || finding.grade == GRADE_INCOMPLETE ? ""
                : is_only_partner
                    ? "with only these two ends, the test cannot tell which is at fault: "
                    : "this link is bad, though both ends do well with others: ",
                finding.message);
}

static bool is_bad(const struct verdict *verdict)
{
    return verdict->finding.grade != GRADE_PASS;
}

static size_t end_in_its_run(const struct rank *rank)
{
    return rank->run->ranks_before + (size_t)rank->number;
}

static size_t end_over_all_runs(const struct rank *rank)
{
    return rank->device->index;
}

static bool *find_guilty(const struct inquest *inquest, size_t (*end_of)(const struct rank *),
                         size_t end_count)
{
    struct edge *edges = allocate(inquest->open.count, sizeof *edges), *next = edges;
    list_foreach(const struct verdict, verdict, &inquest->open)
        if (verdict->link->partner && verdict->finding.grade != GRADE_INCOMPLETE)
            *next++ = (struct edge){{end_of(verdict->link->rank), end_of(verdict->link->partner)},
                                    is_bad(verdict)};
    bool *guilty = blame_ends(edges, (size_t)(next - edges), end_count);
    free(edges);
    return guilty;
}

static bool is_newer(const struct outcome *link, const struct outcome *other)
{
    return link->rank->run->position > other->rank->run->position;
}

static void note_good_link(struct inquest *inquest, const struct outcome *link)
{
    const struct rank *ends[] = {link->rank, link->partner};
    for (int side = 0; link->partner && side < 2; side++) {
        const struct outcome **newest = &inquest->newest_good[ends[side]->device->index];
        if (!*newest || is_newer(link, *newest))
            *newest = link;
    }
}

/* It was bad with every partner in the link's run, and has had no good link since. */
static bool is_accused(const struct inquest *inquest, const struct outcome *link,
                       const struct rank *end)
{
    const struct outcome *good = inquest->newest_good[end->device->index];
    return inquest->guilty_in_run[end_in_its_run(end)] &&
           !(good && is_newer(good, link) && outcome_repeats(good, link) &&
             !outcome_wrong_data(link));
}

static bool is_mended(const struct inquest *inquest, const struct outcome *link)
{
    return link->partner &&
           (inquest->guilty_in_run[end_in_its_run(link->rank)] ||
            inquest->guilty_in_run[end_in_its_run(link->partner)]) &&
           !is_accused(inquest, link, link->rank) && !is_accused(inquest, link, link->partner);
}

static void drop_mended(struct judgement *judgement, struct inquest *inquest)
{
    size_t kept = 0, count = inquest->open.count;
    const struct finding *dropped = nullptr;
    list_foreach(struct verdict, verdict, &inquest->open) {
        if (is_bad(verdict) && is_mended(inquest, verdict->link))
            dropped = &verdict->finding;
        else
            inquest->open.items[kept++] = verdict;
    }
    inquest->open.count = kept;
    if (dropped)
        add_note(judgement,
                 "%s: %zu bad link%s of earlier runs no longer count%s, since the end at fault has "
                 "done well in a rerun.",
                 dropped->metric ? dropped->metric->name : dropped->test, count - kept,
                 plural(count - kept), count - kept == 1 ? "s" : "");
}

/* Runs of two nodes each can convict an end together. But an old good link acquits nobody. */
static bool *find_guilty_devices(const struct judgement *judgement, const struct inquest *inquest)
{
    bool *guilty = find_guilty(inquest, end_over_all_runs, judgement->fleet.devices.count);
    list_foreach(const struct verdict, verdict, &inquest->open) {
        const struct rank *ends[] = {verdict->link->rank, verdict->link->partner};
        for (int side = 0; ends[1] && side < 2; side++)
            guilty[ends[side]->device->index] |= is_accused(inquest, verdict->link, ends[side]);
    }
    return guilty;
}

static void report_bad_link(struct judgement *judgement, const struct inquest *inquest,
                            const struct verdict *verdict, const bool *guilty)
{
    const struct outcome *link = verdict->link;
    struct device *ends[] = {link->rank->device, link->partner ? link->partner->device : nullptr};
    bool blamed = false;
    for (int side = 0; ends[1] && side < 2; side++) {
        if (guilty[ends[side]->index]) {
            blame_end(judgement, verdict, ends[side], ends[!side], guilty);
            blamed = true;
        }
    }
    if (!blamed)
        blame_link(judgement, verdict,
                   ends[1] && !(inquest->newest_good[ends[0]->index] &&
                                inquest->newest_good[ends[1]->index]));
    if (verdict->finding.metric && !link->loaded)
        list_add(&judgement->suspects, (void *)link);
}

void assign_blame(struct judgement *judgement, struct verdict *verdicts, size_t count)
{
    struct inquest inquest = {
        .newest_good = allocate(judgement->fleet.devices.count, sizeof(struct outcome *))};
    for (struct verdict *verdict = verdicts; verdict < verdicts + count; verdict++) {
        if (!is_bad(verdict))
            note_good_link(&inquest, verdict->link);
        if (!is_bad(verdict) || !is_explained(judgement, verdict))
            list_add(&inquest.open, verdict);
    }
    inquest.guilty_in_run =
        find_guilty(&inquest, end_in_its_run, judgement->fleet.results->rank_total);
    drop_mended(judgement, &inquest);

    bool *guilty = find_guilty_devices(judgement, &inquest);
    list_foreach(const struct verdict, verdict, &inquest.open)
        if (is_bad(verdict))
            report_bad_link(judgement, &inquest, verdict, guilty);
    for (size_t i = 0; i < count; i++)
        free(verdicts[i].finding.message);
    free(guilty);
    free(inquest.guilty_in_run);
    free(inquest.newest_good);
    list_clear(&inquest.open, nullptr);
}
