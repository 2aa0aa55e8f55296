/* Allocation that cannot fail, and text built on it. */
#ifndef GPUPERF_TEXT_H
#define GPUPERF_TEXT_H

#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#define PRINTF_LIKE(position) [[gnu::format(printf, position, (position) + 1)]]
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Returns `memory`. Without it, ends the process as an incomplete run. */
[[gnu::returns_nonnull]] void *or_die(void *memory);

/* Zeroed. */
[[gnu::returns_nonnull]] void *allocate(size_t count, size_t size);

/* The caller frees the result. */
PRINTF_LIKE(1) char *text_format(const char *format, ...);
char *text_vformat(const char *format, va_list arguments);

/* Extends `*text`, which may be nullptr. `separator` goes before all but the first piece. */
PRINTF_LIKE(3) void text_append(char **text, const char *separator, const char *format, ...);

/* A stream in memory, for one thread. It must not move while it is open. */
struct draft {
    FILE *out;
    char *text;
    size_t length;
};

FILE *draft_open(struct draft *draft);

/* Returns the text, which the caller frees. */
char *draft_close(struct draft *draft);

/* Cuts white space from both ends, in place. */
char *text_trim(char *text);

/* Replaces, in place, each character that a terminal would obey. */
char *text_disarm(char *text);

/* The position of `word` in a null-terminated list, whatever its case; -1 if absent. */
int text_position(const char *const *words, const char *word);

static inline bool text_is(const char *text, const char *other)
{
    return strcmp(text, other) == 0;
}

static inline const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

#endif
