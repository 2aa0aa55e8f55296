/* Text that is made in memory, and in parts side by side: printing numbers is most of a large
 * report's time. */
#ifndef GPUPERF_PARTS_H
#define GPUPERF_PARTS_H

#include "judge/judgement.h"

/* A stream in memory, for one thread. It must not move while it is open. */
struct draft {
    FILE *out;
    char *text;
    size_t length;
};

FILE *draft_open(struct draft *draft);

/* Returns the text, which the caller frees. */
char *draft_close(struct draft *draft);

/* May run beside the other parts' calls, so it changes nothing that they share. */
typedef void part_writer(FILE *out, size_t part, const void *context);

/* Writes parts 0 to `count` - 1 of a report on `judgement`, in that order. */
void write_parts(FILE *out, const struct judgement *judgement, size_t count, part_writer *write,
                 const void *context);

#endif
