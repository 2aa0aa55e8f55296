#include "report/table.h"

#include <stdlib.h>

void write_line(FILE *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    fprintf(out, "%s\n", text_disarm(text));
    free(text);
}

static FILE *next_cell(struct table *table)
{
    return table->count++ ? table->cells.out : draft_open(&table->cells);
}

void table_text(struct table *table, const char *text)
{
    fwrite(text, 1, strlen(text) + 1, next_cell(table));
}

void table_cell(struct table *table, const char *format, ...)
{
    FILE *out = next_cell(table);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(out, format, arguments); /* NOLINT(*.VAList): it does not know C23's va_start() */
    va_end(arguments);
    fputc('\0', out);
}

void table_heading(struct table *table, const char *names)
{
    for (const char *end = names; *end; names = end + 1) {
        end = strchrnul(names, '|');
        table_cell(table, "%.*s", (int)(end - names), names);
    }
}

/* Returns the next row's first cell. */
static char *write_row(FILE *out, char *cell, const char *alignments, const size_t *widths)
{
    size_t owed = 0;
    for (size_t i = 0, length; alignments[i]; i++, cell += length + 1) {
        length = strlen(cell);
        if (widths[i] == 0)
            continue;
        owed += 2 + (alignments[i] == 'r' ? widths[i] - length : 0);
        for (; length > 0 && owed > 0; owed--)
            fputc_unlocked(' ', out);
        fputs(text_disarm(cell), out);
        owed += alignments[i] == 'r' ? 0 : widths[i] - length;
    }
    fputc('\n', out);
    return cell;
}

/* Returns the cell after them. */
static const char *widen(size_t *widths, const char *cell, size_t columns)
{
    for (size_t i = 0, length; i < columns; i++, cell += length + 1) {
        length = strlen(cell);
        widths[i] = length > widths[i] ? length : widths[i];
    }
    return cell;
}

void table_write(struct table *table, FILE *out)
{
    if (table->count == 0)
        return;
    size_t columns = strlen(table->alignments), rows = table->count / columns;
    size_t *widths = allocate(2 * columns, sizeof *widths), *headings = widths + columns;
    char *cells = draft_close(&table->cells), *cell = cells;
    const char *measured = widen(headings, cells, columns);
    for (size_t row = 1; row < rows; row++)
        measured = widen(widths, measured, columns);
    for (size_t i = 0; i < columns; i++)
        if (widths[i] > 0 && headings[i] > widths[i])
            widths[i] = headings[i];
    for (size_t row = 0; rows > 1 && row < rows; row++)
        cell = write_row(out, cell, table->alignments, widths);
    free(widths);
    free(cells);
    table->count = 0;
}
