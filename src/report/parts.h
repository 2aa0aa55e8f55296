/* A report's parts, written side by side: printing numbers is most of a large one's time. */
#ifndef GPUPERF_PARTS_H
#define GPUPERF_PARTS_H

#include "judge/judgement.h"

/* May run beside the other parts' calls, so it changes nothing that they share. */
typedef void part_writer(FILE *out, size_t part, const void *context);

/* Writes parts 0 to `count` - 1 of a report on `judgement`, in that order. */
void write_parts(FILE *out, const struct judgement *judgement, size_t count, part_writer *write,
                 const void *context);

#endif
