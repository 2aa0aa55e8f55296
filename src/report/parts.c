#include "report/parts.h"

#include <stdlib.h>

#define LANES 4
#define LEAST_PARALLEL_DEVICES 256

void write_parts(FILE *out, const struct judgement *judgement, size_t count, part_writer *write,
                 const void *context)
{
#pragma omp parallel for ordered schedule(dynamic)                                                 \
    num_threads(judgement -> fleet.devices.count < LEAST_PARALLEL_DEVICES ? 1 : LANES)
    for (size_t part = 0; part < count; part++) {
        struct draft draft;
        write(draft_open(&draft), part, context);
        char *text = draft_close(&draft);
#pragma omp ordered
        fwrite(text, 1, draft.length, out);
        free(text);
    }
}
