#include "common/fields.h"

#include <math.h>
#include <stdlib.h>

/* Finer than any measurement, and enough for a tenth of a second in a year. */
#define SIGNIFICANT_DIGITS 9

json_t *json_quantity(double number)
{
    bool is_whole = number == floor(number) && fabs(number) < 0x1p53;
    return is_whole ? json_integer((json_int_t)number) : json_real(number);
}

json_t *json_text(const char *text)
{
    json_t *string = json_string(text);
    if (string)
        return string;
    char *ascii = text_format("%s", text);
    for (char *at = ascii; *at; at++)
        if (*at & 0x80)
            *at = '?';
    string = json_string(ascii);
    free(ascii);
    return or_die(string);
}

void set_text(json_t *object, const char *key, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    json_object_set_new(object, key, json_text(text));
    free(text);
}

json_t *object_at(json_t *object, const char *key)
{
    if (!field(object, key))
        json_object_set_new(object, key, json_object());
    return field(object, key);
}

json_t *array_at(json_t *object, const char *key)
{
    if (!field(object, key))
        json_object_set_new(object, key, json_array());
    return field(object, key);
}

bool array_has(const json_t *texts, const char *text)
{
    for (size_t i = 0; i < json_array_size(texts); i++)
        if (text_is(text_of(json_array_get(texts, i)), text))
            return true;
    return false;
}

char *array_join(const json_t *values, const char *separator)
{
    struct draft joined;
    FILE *out = draft_open(&joined);
    for (size_t i = 0; i < json_array_size(values); i++) {
        const json_t *value = json_array_get(values, i);
        fputs(i ? separator : "", out);
        if (json_is_string(value))
            fputs(text_of(value), out);
        else
            json_dumpf(value, out, JSON_ENCODE_ANY | JSON_COMPACT);
    }
    return draft_close(&joined);
}

char *json_line(const json_t *value)
{
    return or_die(json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(SIGNIFICANT_DIGITS)));
}
