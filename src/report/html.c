/* The report as one self-contained web page: page/page.html, with its slots filled. */
#include "report/escape.h"
#include "report/formats.h"
#include "report/page_data.h"

#include <stdlib.h>

static const unsigned char page_markup[] = {
#embed "page/page.html" suffix(, )
    0};

static const unsigned char page_style[] = {
#embed "page/page.css" suffix(, )
    0};

/* They share one scope. Only the last does anything as it loads. */
static const unsigned char page_script[] = {
#embed "page/widgets.js" suffix(, )
#embed "page/model.js" suffix(, )
#embed "page/charts.js" suffix(, )
#embed "page/heatmap.js" suffix(, )
#embed "page/links.js" suffix(, )
#embed "page/gpus.js" suffix(, )
#embed "page/summary.js" suffix(, )
#embed "page/page.js" suffix(, )
    0};

static void write_title(FILE *out, const struct judgement *judgement)
{
    fprintf(out, "gpuperf: %s%s", verdict_name(judgement->grade),
            judgement->simulated ? " (simulated)" : "");
}

/* For viewers that run no script, as those of mail and ticket systems do not. */
static void write_plain_report(FILE *out, const struct judgement *judgement)
{
    struct draft draft;
    write_text(draft_open(&draft), judgement, false);
    char *text = draft_close(&draft), *rest = text;
    for (const char *line; (line = strsep(&rest, "\n"));) {
        write_markup_text(out, line);
        fputc('\n', out);
    }
    free(text);
}

static void write_data(FILE *out, const struct judgement *judgement)
{
    /* Without this sign, no text can end the script element. */
    static const struct escape escapes[] = {{"<", "\\u003c"}, {}};
    json_t *data = page_data(judgement);
    char *line = json_line(data);
    json_decref(data);
    write_escaped(out, line, escapes);
    free(line);
}

/* Copies the markup up to a slot, and returns what follows the slot. */
static const char *write_until(FILE *out, const char *markup, const char *slot)
{
    const char *at = strstr(markup, slot);
    fwrite(markup, 1, (size_t)(at - markup), out);
    return at + strlen(slot);
}

void write_html(FILE *out, const struct judgement *judgement, bool verbose)
{
    const char *rest = write_until(out, (const char *)page_markup, "@TITLE@");
    write_title(out, judgement);
    rest = write_until(out, rest, "@STYLE@");
    fputs((const char *)page_style, out);
    rest = write_until(out, rest, "@TEXT@");
    write_plain_report(out, judgement);
    rest = write_until(out, rest, "@DATA@");
    write_data(out, judgement);
    rest = write_until(out, rest, "@SCRIPT@");
    fputs((const char *)page_script, out);
    fputs(rest, out);
}
