#include "judge/fleet.h"

#include <stdlib.h>

struct builder {
    struct fleet *fleet;
    struct map devices; /* by UUID, or by host for ranks without a GPU */
    json_t *taken;      /* how many ranks of this run had each such key */
};

/* By start, and where that does not tell, as they were given. */
static int by_start(const void *left, const void *right)
{
    const struct run *a = *(struct run *const *)left, *b = *(struct run *const *)right;
    int order = strcmp(field_text(a->header, "started"), field_text(b->header, "started"));
    return order ? order : (a->position > b->position) - (a->position < b->position);
}

static void merge_outcome(struct fleet *fleet, struct device *device, struct outcome *newer)
{
    for (size_t i = 0; i < device->outcomes.count; i++) {
        const struct outcome *older = device->outcomes.items[i];
        if (!outcome_repeats(newer, older))
            continue;
        if (outcome_says_nothing(newer) && !outcome_says_nothing(older))
            return;
        if (outcome_wrong_data(older))
            list_add(&device->wrong_before, (void *)outcome_wrong_data(older));
        else if (field(older->record, "checksums"))
            list_add(&device->vouched_before, (void *)older);
        device->outcomes.items[i] = newer;
        fleet->superseded++;
        return;
    }
    list_add(&device->outcomes, newer);
}

static struct node *node_in_run(struct fleet *fleet, const char *host, const struct run *run)
{
    struct node *node = map_find(&fleet->nodes, host);
    if (!node) {
        node = map_put(&fleet->nodes, host, allocate(1, sizeof *node));
        node->host = node->slurm_name = host;
    }
    if (node->run == run || (node->run && run_skips_gpus(run) && !run_skips_gpus(node->run)))
        return node;
    node->census = nullptr;
    node->run = run;
    if (field(run->header, "expect_gpus"))
        node->expect_gpus = field_int(run->header, "expect_gpus");
    return node;
}

static struct device *device_for(struct builder *builder, const char *identity)
{
    int before = field_int(builder->taken, identity);
    set_integer(builder->taken, identity, before + 1);
    char *key = text_format("%s\n%d", identity, before);
    struct device *device = map_find(&builder->devices, key);
    if (!device)
        device = map_put(&builder->devices, key, allocate(1, sizeof *device));
    free(key);
    return device;
}

static void add_rank(struct builder *builder, struct rank *rank, const char *host,
                     const char *slurm_name)
{
    struct node *node = node_in_run(builder->fleet, host, rank->run);
    if (*slurm_name)
        node->slurm_name = slurm_name;
    if (field(rank->record, "node"))
        node->census = field(rank->record, "node");

    const json_t *gpu = field(rank->record, "gpu");
    gpu = json_is_object(gpu) ? gpu : nullptr;
    /* A shared GPU's speed is not judged, so its figures must not replace those that were. */
    char *identity =
        *field_text(gpu, "uuid")
            ? text_format("%s %d", field_text(gpu, "uuid"), field_int(gpu, "sharing") > 1)
            : text_format("%s %s %d", host, field_text(gpu, "pci"), run_skips_gpus(rank->run));
    struct device *device = device_for(builder, identity);
    free(identity);
    device->node = node;
    device->rank = rank;
    /* A run that could not open the GPU knows less of it than one that did. */
    if (!device->gpu || record_status(rank->record) == STATUS_OK)
        device->gpu = gpu;
    rank->device = device;
    rank->is_placed = true;
    list_add(&device->ranks, rank);
    list_foreach(struct outcome, outcome, &rank->outcomes)
        merge_outcome(builder->fleet, device, outcome);
}

static void add_run(struct builder *builder, struct run *run)
{
    json_object_clear(builder->taken);
    for (struct rank *rank = run->ranks; rank < run->ranks + run->rank_count; rank++) {
        rank->device = nullptr;
        if (rank->record)
            add_rank(builder, rank, field_text(rank->record, "host"),
                     field_text(rank->record, "slurm_node"));
    }
    /* The run record knows where the ranks were that never reported. */
    size_t i, k;
    json_t *node, *number;
    json_array_foreach(field(run->header, "nodes"), i, node) {
        json_array_foreach(field(node, "ranks"), k, number) {
            json_int_t at = json_integer_value(number);
            if (at >= 0 && at < run->rank_count && !run->ranks[at].device &&
                *field_text(node, "host"))
                add_rank(builder, &run->ranks[at], field_text(node, "host"),
                         field_text(node, "slurm_node"));
        }
    }
}

static bool is_current(const struct device *device)
{
    return device->rank->run == device->node->run;
}

static bool took_slot(const struct device *newer, const struct device *older)
{
    return !field(newer->gpu, "mig_of") && !field(older->gpu, "mig_of") &&
           text_is(device_fact(newer, "pci"), device_fact(older, "pci")) &&
           !text_is(device_fact(newer, "uuid"), device_fact(older, "uuid"));
}

/* True if a newer run found another GPU in its place, or looked again where this rank had none.
 * What was asked of it is then asked of its successors. */
static bool hand_over(const struct device *device)
{
    if (is_current(device) || run_skips_gpus(device->rank->run))
        return false;
    bool is_replaced = !device->gpu;
    list_foreach(struct device, other, &device->node->devices) {
        if (is_current(other) && (!device->gpu || took_slot(other, device))) {
            other->inherited = device->rank->run;
            is_replaced = true;
        }
    }
    return is_replaced;
}

static int by_host(const void *left, const void *right)
{
    return strverscmp((*(struct node *const *)left)->host, (*(struct node *const *)right)->host);
}

static int by_address(const void *left, const void *right)
{
    const struct device *a = *(struct device *const *)left, *b = *(struct device *const *)right;
    int order = !a->gpu != !b->gpu ? !a->gpu - !b->gpu
                                   : strcmp(device_fact(a, "pci"), device_fact(b, "pci"));
    return order ? order : a->rank->number - b->rank->number;
}

static void settle_node(struct fleet *fleet, struct node *node)
{
    struct list standing = {};
    list_foreach(struct device, device, &node->devices)
        list_add(hand_over(device) ? &fleet->retired : &standing, device);
    list_clear(&node->devices, nullptr);
    node->devices = standing;
    list_sort(&node->devices, by_address);
    list_foreach(struct device, device, &node->devices) {
        device->index = fleet->devices.count;
        list_add(&fleet->devices, device);
    }
}

static char *name_of(const struct device *device)
{
    char *name = text_format("%s", device->node->host);
    if (*device_fact(device, "pci"))
        text_append(&name, " ", "%s", device_fact(device, "pci"));
    if (!*device_fact(device, "pci") || device_is_shared(device) || field(device->gpu, "mig_of"))
        text_append(&name, " ", "rank %d", device->rank->number);
    return name;
}

static void settle_nodes(struct fleet *fleet, const struct list *devices)
{
    list_foreach(struct device, device, devices) {
        device->name = name_of(device);
        list_add(&device->node->devices, device);
    }
    struct map unsorted = fleet->nodes;
    fleet->nodes = (struct map){};
    list_sort(&unsorted.list, by_host);
    list_foreach(struct node, node, &unsorted.list)
        settle_node(fleet, map_put(&fleet->nodes, node->host, node));
    map_clear(&unsorted, nullptr);
    list_foreach(struct device, device, &fleet->retired)
        list_foreach(struct rank, rank, &device->ranks)
            rank->device = nullptr;
}

void fleet_build(struct fleet *fleet, const struct results *results)
{
    *fleet = (struct fleet){results};
    struct builder builder = {fleet, .taken = json_object()};
    list_foreach(struct run, run, &results->runs)
        list_add(&fleet->runs, run);
    list_sort(&fleet->runs, by_start);
    list_foreach(struct run, run, &fleet->runs) {
        run->position = run_index;
        add_run(&builder, run);
    }
    settle_nodes(fleet, &builder.devices.list);
    fleet_add_links(fleet);
    map_clear(&builder.devices, nullptr);
    json_decref(builder.taken);
}

static void free_device(void *item)
{
    struct device *device = item;
    list_clear(&device->ranks, nullptr);
    list_clear(&device->outcomes, nullptr);
    list_clear(&device->wrong_before, nullptr);
    list_clear(&device->vouched_before, nullptr);
    list_clear(&device->findings, nullptr);
    free(device->name);
    free(device);
}

static void free_node(void *item)
{
    struct node *node = item;
    list_clear(&node->devices, nullptr);
    list_clear(&node->findings, nullptr);
    free(node);
}

void fleet_clear(struct fleet *fleet)
{
    list_clear(&fleet->runs, nullptr);
    list_clear(&fleet->devices, free_device);
    list_clear(&fleet->retired, free_device);
    list_clear(&fleet->links, nullptr);
    map_clear(&fleet->nodes, free_node);
}

char *device_kind(const struct device *device)
{
    if (!device->gpu)
        return text_format("hosts");
    const char *model = device_fact(device, "model");
    char *kind = text_format("%s", model);
    if (field(device->gpu, "mig_of"))
        text_append(&kind, ", ", "MIG instance of %d SMs",
                    field_int(device->gpu, "multiprocessors"));
    if (json_is_false(field(device->gpu, "ecc")))
        text_append(&kind, ", ", "ECC off");
    if (device_is_shared(device))
        text_append(&kind, ", ", "shared by %d ranks", field_int(device->gpu, "sharing"));
    return kind;
}

bool rank_stands(const struct rank *rank)
{
    list_foreach(const struct outcome, outcome, &rank->device->outcomes)
        if (outcome->rank == rank && !outcome_says_nothing(outcome))
            return true;
    return rank == rank->device->rank;
}

const struct outcome *device_outcome(const struct device *device, const char *test)
{
    const struct outcome *newest = nullptr;
    list_foreach(const struct outcome, outcome, &device->outcomes)
        if (text_is(outcome->test, test) &&
            (!newest || outcome->rank->run->position > newest->rank->run->position))
            newest = outcome;
    return newest;
}
