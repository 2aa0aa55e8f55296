/* One fault gives one finding. */
#include "judge/rules.h"

#include <stdlib.h>

static bool belong_together(const struct finding *known, const struct finding *new)
{
    if (known->other != new->other)
        return false;
    return text_is(known->part, new->part) ||
           (known->explains_speed && new->metric && !new->of_node && known->grade >= new->grade &&
            new->grade != GRADE_INCOMPLETE);
}

static struct finding *find_relative(const struct finding *new)
{
    if (!new->node)
        return nullptr;
    bool by_node = new->of_node || !new->device;
    list_foreach(struct finding, known, by_node ? &new->node->findings : &new->device->findings)
        if (belong_together(known, new) && (!by_node || new->of_node || !known->device))
            return known;
    return nullptr;
}

static void join(struct finding *lead, struct finding *new)
{
    if (new->grade > lead->grade) {
        struct finding worse = *new;
        *new = *lead;
        *lead = worse;
        lead->symptoms = new->symptoms;
        new->symptoms = (struct list){};
    }
    /* A cause, such as a narrow link, shows the first figure that it spoilt. */
    if (!lead->metric && new->metric && !text_is(lead->rule, "correctness")) {
        lead->metric = new->metric;
        lead->value = new->value;
        lead->reference = new->reference;
    }
    list_add(&lead->symptoms, new);
}

static void raise_grade(enum grade *grade, enum grade least)
{
    *grade = least > *grade ? least : *grade;
}

void add_finding(struct judgement *judgement, struct finding finding, const char *format, ...)
{
    struct finding *new = allocate(1, sizeof *new);
    *new = finding;
    va_list arguments;
    va_start(arguments, format);
    new->message = text_vformat(format, arguments);
    va_end(arguments);

    raise_grade(&judgement->grade, new->grade);
    /* Neither end of a bad link is cleared, so both are named. */
    struct device *ends[] = {new->device, new->other};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        if (ends[i]) {
            raise_grade(&ends[i]->grade, new->grade);
            raise_grade(&ends[i]->node->grade, new->grade);
        }
    }
    if (new->device)
        new->node = new->device->node;
    if (new->node)
        raise_grade(&new->node->grade, new->grade);

    struct finding *lead = find_relative(new);
    if (lead) {
        join(lead, new);
        return;
    }
    list_add(&judgement->findings, new);
    if (new->node)
        list_add(&new->node->findings, new);
    if (new->device)
        list_add(&new->device->findings, new);
}

void add_note(struct judgement *judgement, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    list_add(&judgement->notes, text_vformat(format, arguments));
    va_end(arguments);
}

struct finding *failure_of(const struct list *findings, const char *part)
{
    list_foreach(struct finding, finding, findings)
        if (finding->grade == GRADE_FAIL && text_is(finding->part, part))
            return finding;
    return nullptr;
}

void free_finding(void *item)
{
    struct finding *finding = item;
    list_clear(&finding->symptoms, free_finding);
    free(finding->message);
    free(finding);
}

char *finding_subject(const struct finding *finding)
{
    if (!finding->node)
        return text_format("%s", finding->absent_host ? finding->absent_host : "cluster");
    const char *near =
        finding->device && !finding->of_node ? finding->device->name : finding->node->host;
    if (!finding->other)
        return or_die(strdup(near));
    return text_format("%s <-> %s", near,
                       finding->of_node ? finding->other->node->host : finding->other->name);
}
