#include "common/text.h"

#include "common/problem.h"

#include <ctype.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <strings.h>

void *or_die(void *memory)
{
    if (!memory) {
        fputs("gpuperf: out of host memory\n", stderr);
        _Exit(EXIT_INCOMPLETE);
    }
    return memory;
}

void *allocate(size_t count, size_t size)
{
    return or_die(calloc(count ? count : 1, size));
}

char *text_vformat(const char *format, va_list arguments)
{
    /* Most texts are short, and vasprintf() would allocate twice for each. */
    char small[256], *text;
    va_list again;
    va_copy(again, arguments); /* NOLINT(*.VAList): it does not know C23's va_start() */
    int length = vsnprintf(small, sizeof small, format, again);
    va_end(again);
    if (length >= 0 && (size_t)length < sizeof small)
        return memcpy(or_die(malloc((size_t)length + 1)), small, (size_t)length + 1);
    return or_die(vasprintf(&text, format, arguments) < 0 ? nullptr : text);
}

char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    return text;
}

void text_append(char **text, const char *separator, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *piece = text_vformat(format, arguments);
    va_end(arguments);

    char *before = *text;
    *text = before ? text_format("%s%s%s", before, separator, piece) : text_format("%s", piece);
    free(before);
    free(piece);
}

FILE *draft_open(struct draft *draft)
{
    draft->out = or_die(open_memstream(&draft->text, &draft->length));
    __fsetlocking(draft->out, FSETLOCKING_BYCALLER);
    return draft->out;
}

char *draft_close(struct draft *draft)
{
    bool failed = ferror(draft->out);
    return or_die(fclose(draft->out) == 0 && !failed ? draft->text : nullptr);
}

char *text_trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (size_t end = strlen(text); end > 0 && isspace((unsigned char)text[end - 1]); end--)
        text[end - 1] = '\0';
    return text;
}

char *text_disarm(char *text)
{
    for (unsigned char *at = (unsigned char *)text; *at; at++) {
        if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] <= 0x9f) /* C1 controls, in UTF-8 */
            at[0] = at[1] = '?';
        else if (iscntrl(*at))
            *at = '?';
    }
    return text;
}

int text_position(const char *const *words, const char *word)
{
    for (int i = 0; words[i]; i++)
        if (strcasecmp(words[i], word) == 0)
            return i;
    return -1;
}
