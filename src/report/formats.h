/* The views of a judgement. */
#ifndef GPUPERF_FORMATS_H
#define GPUPERF_FORMATS_H

#include "judge/judgement.h"

typedef void format_writer(FILE *out, const struct judgement *judgement, bool verbose);

struct format {
    const char *name;
    const char *extension; /* nullptr if it is only for standard output */
    format_writer *write; /* nullptr for the results themselves, which are written as they arrive */
};

/* nullptr if there is none. */
const struct format *format_called(const char *name);
const struct format *format_of_path(const char *path);

/* Their names, or their extensions, with spaces between. The caller frees it. */
char *format_list(bool extensions, bool with_results);

format_writer write_text, write_json, write_html, write_csv, write_prometheus, write_junit,
    write_nodes, write_superbench;

#endif
