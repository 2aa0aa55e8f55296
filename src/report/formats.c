#include "report/formats.h"

#include <strings.h>

static const struct format formats[] = {
    {"text", ".txt", write_text},
    {"json", ".json", write_json},
    {"html", ".html", write_html},
    {"csv", ".csv", write_csv},
    {"prometheus", ".prom", write_prometheus},
    {"junit", ".xml", write_junit},
    {"nodes", ".nodes", write_nodes},
    {"superbench", nullptr, write_superbench},
    {"jsonl", ".jsonl", nullptr},
};

const struct format *format_called(const char *name)
{
    for (const struct format *format = formats; format < formats + COUNT_OF(formats); format++)
        if (strcasecmp(name, format->name) == 0 ||
            (format->extension && strcasecmp(name, format->extension + 1) == 0))
            return format;
    return nullptr;
}

const struct format *format_of_path(const char *path)
{
    const char *dot = strrchr(path, '.');
    for (const struct format *format = formats; dot && format < formats + COUNT_OF(formats);
         format++)
        if (format->extension && strcasecmp(dot, format->extension) == 0)
            return format;
    return nullptr;
}

char *format_list(bool extensions, bool with_results)
{
    char *list = nullptr;
    for (const struct format *format = formats; format < formats + COUNT_OF(formats); format++)
        if ((format->write || with_results) && (format->extension || !extensions))
            text_append(&list, " ", "%s", extensions ? format->extension : format->name);
    return list;
}
