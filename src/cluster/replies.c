#include "cluster/replies.h"

#include "cluster/orders.h"
#include "worker/protocol.h"

/* One link that hangs may be the other end's fault. A second is not worth a third deadline. */
#define MOST_STALLS 2

static json_t *summary_of(struct player *player)
{
    if (!player->summary)
        player->summary = record_new("result");
    return player->summary;
}

/* What NVML saw in any step belongs to that GPU, even if the step's result is a link's. */
static void move_health(json_t *summary, json_t *reply)
{
    if (field(reply, "xids"))
        json_array_extend(array_at(summary, "xids"), field(reply, "xids"));
    if (field(summary, "load"))
        load_extend(field(summary, "load"), field(reply, "load"));
    else if (field(reply, "load"))
        json_object_set(summary, "load", field(reply, "load"));
    json_object_del(reply, "xids");
    json_object_del(reply, "load");
}

static void merge(json_t *summary, json_t *reply)
{
    record_keep_worse(summary, reply);
    if (field(reply, "metrics"))
        json_object_update(object_at(summary, "metrics"), field(reply, "metrics"));
    if (field(summary, "seconds"))
        set_number(summary, "seconds",
                   field_number(summary, "seconds") + field_number(reply, "seconds"));
    json_object_del(reply, "offer");
    json_object_update_missing(summary, reply);
}

static void settle(struct roster *roster, struct player *player, struct batch batch)
{
    json_t *record = summary_of(player);
    player->summary = nullptr;
    player->has_linked = false;
    player->settled = batch.number;
    if (batch.test)
        set_text(record, "test", "%s", batch.test->name);
    if (batch.how)
        set_text(record, "how", "%s", batch.how);
    /* A retest or a health check that did not run has nothing to say. */
    if ((batch.how || !batch.test) && record_status(record) == STATUS_SKIPPED &&
        !field(record, "xids"))
        json_decref(record);
    else
        roster_record(roster,
                      !batch.test ? "health"
                      : batch.how ? "retest"
                                  : "result",
                      player, record);
}

void record_skip(struct roster *roster, struct player *player, struct batch batch, enum cause cause,
                 const char *why)
{
    if (record_status(summary_of(player)) == STATUS_OK)
        record_fail(player->summary, STATUS_SKIPPED, cause, "%s", why);
    settle(roster, player, batch);
}

bool member_is_fit(struct roster *roster, const struct member *member)
{
    struct player *player = member->player;
    struct batch batch = member->task->batch;
    if (player->is_lost || player->settled == batch.number)
        return false;
    /* One bad member would spoil a whole collective. */
    if (player->is_retired || (member->task->group && player->has_failed))
        record_skip(roster, player, batch, CAUSE_EARLIER_FAILURE,
                    player->is_retired ? "its GPU hung earlier" : "its GPU failed an earlier test");
    return player->settled != batch.number &&
           !(task_step_is(member->task, STEP_OFFER) && player->stalls >= MOST_STALLS);
}

static void take_own_result(struct roster *roster, const struct member *member, json_t *reply)
{
    struct player *player = member->player;
    const struct task *task = member->task;
    enum status status = record_status(reply);
    player->has_failed |= status > STATUS_SKIPPED && record_cause(reply) == CAUSE_NONE;
    player->is_retired |= status == STATUS_TIMEOUT || field_flag(reply, "abandoned");
    if (task_step_is(task, STEP_TOGETHER))
        set_integer(reply, "together", (long long)task->count);
    merge(summary_of(player), reply);
    json_decref(reply);

    if (task_step_is(task, STEP_CLOSE) && !player->has_linked)
        record_skip(roster, player, task->batch, CAUSE_NOT_APPLICABLE,
                    "it has no working partner, or no path to one");
    else if (task->is_last || status != STATUS_OK)
        settle(roster, player, task->batch);
}

void take_reply(struct roster *roster, struct member *member, json_t *reply)
{
    const struct task *task = member->task;
    if (reply)
        move_health(summary_of(member->player), reply);
    /* A failure while connected may be the other's fault. The next step alone will tell. */
    bool is_of_link = task_step_is(task, STEP_CONNECT) ||
                      (task_step_is(task, STEP_OFFER) && record_status(reply) == STATUS_OK);
    if (is_of_link) {
        json_decref(member->reply);
        member->reply = json_incref(reply);
    }
    if (reply && (!is_of_link || field_flag(reply, "abandoned")))
        take_own_result(roster, member, json_deep_copy(reply));
    json_decref(reply);
}

/* Where two ends report one metric, as each does its own direction, the lower stands. */
static void add_end(json_t *link, const struct member *member)
{
    json_t *reply = member->reply, *figure;
    if (!reply) {
        reply = record_new("result");
        record_fail(reply, STATUS_TIMEOUT, CAUSE_NONE, "it was lost");
    } else {
        json_incref(reply);
    }
    if (record_status(reply) > STATUS_SKIPPED)
        set_text(reply, "message", "at rank %d, %s", member->player->rank,
                 field_text(reply, "message"));
    record_keep_worse(link, reply);
    const char *name;
    json_object_foreach(field(reply, "metrics"), name, figure) {
        const json_t *other = field(field(link, "metrics"), name);
        if (!other || field_number(figure, "value") < field_number(other, "value"))
            json_object_set(object_at(link, "metrics"), name, figure);
    }
    json_object_update_missing(link, reply);
    json_decref(reply);
}

static void note_link(struct player *player, const json_t *link)
{
    if (record_cause(link) == CAUSE_UNAVAILABLE)
        record_keep_worse(summary_of(player), link);
    player->has_linked |= record_status(link) != STATUS_SKIPPED;
}

/* Whether any of these members ended so, and not just because one was lost. */
static bool have_ended_in(enum status status, const struct member *members, size_t count)
{
    bool ended = false;
    for (const struct member *member = members; member < members + count; member++) {
        if (member->acts && member->player->is_lost)
            return false;
        ended |= member->acts && record_status(member->reply) == status;
    }
    return ended;
}

/* A node whose own GPUs cannot work together would only hang every larger group too. */
static void count_stalls(const struct member *members, size_t count)
{
    bool is_node = members->task->group && text_is(members->task->group, "node");
    if (have_ended_in(STATUS_TIMEOUT, members, count) ||
        (is_node && have_ended_in(STATUS_ERROR, members, count)))
        for (const struct member *member = members; member < members + count; member++)
            member->player->stalls += !member->acts ? 0 : is_node ? MOST_STALLS : 1;
}

static void record_link(struct roster *roster, json_t *link, const struct member *lead,
                        const struct member *partner)
{
    const struct batch *batch = &lead->task->batch;
    set_text(link, "test", "%s", batch->test->name);
    if (partner)
        set_integer(link, "partner", partner->player->rank);
    if (batch->how)
        set_text(link, "how", "%s", batch->how);
    if (record_status(link) != STATUS_OK)
        json_object_del(link, "metrics");
    if (record_cause(link) == CAUSE_UNAVAILABLE)
        json_decref(link);
    else
        roster_record(roster, "link", lead->player, link);
}

static void record_group(struct roster *roster, const struct task *task)
{
    const struct member *first = nullptr, *stranger = nullptr;
    json_t *link =
        json_pack("{ss ss s[]}", "status", status_names[STATUS_OK], "group", task->group, "ranks");
    for (const struct member *member = task->members; member < task->members + task->count;
         member++) {
        if (!member->acts)
            continue;
        first = first ? first : member;
        if (!stranger && member->player->host != first->player->host)
            stranger = member;
        add_end(link, member);
        json_array_append_new(field(link, "ranks"), json_integer(member->player->rank));
        member->player->has_linked = true;
    }
    if (!first) {
        json_decref(link);
        return;
    }
    count_stalls(task->members, task->count);
    record_link(roster, link, first, text_is(task->group, "pair") ? stranger : nullptr);
}

void record_links(struct roster *roster, struct task *task)
{
    if (task->group) {
        record_group(roster, task);
        return;
    }
    int at_once = task_company(task).count / 2;
    for (const struct member *member = task->members; member < task->members + task->count;
         member++) {
        if (!member->acts || member->partner < member)
            continue;
        json_t *link = record_new("link");
        add_end(link, member);
        add_end(link, member->partner);
        /* Ranks that share an adapter share its bandwidth, so only equal numbers compare. */
        if (member->player->host != member->partner->player->host) {
            set_text(link, "path", "%d at once", at_once);
            set_integer(link, "at_once", at_once);
        }
        count_stalls(member, 2);
        note_link(member->player, link);
        note_link(member->partner->player, link);
        record_link(roster, link, member, member->partner);
    }
}
