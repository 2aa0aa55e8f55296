/* Lines and aligned columns for a terminal. Nothing written here can hold an escape code. */
#ifndef GPUPERF_TABLE_H
#define GPUPERF_TABLE_H

#include "common/text.h"

PRINTF_LIKE(2) void write_line(FILE *out, const char *format, ...);

/* `alignments` has an 'l' or an 'r' for each column. Cells fill it row by row. */
struct table {
    const char *alignments;
    struct draft cells; /* each ends in a NUL */
    size_t count;
};

void table_text(struct table *table, const char *text);
PRINTF_LIKE(2) void table_cell(struct table *table, const char *format, ...);

/* Adds a row from names with '|' between them. */
void table_heading(struct table *table, const char *names);

/* Leaves out the columns that have only a heading, and empties the table. */
void table_write(struct table *table, FILE *out);

#endif
