#include "report/outputs.h"

#include "report/formats.h"
#include "report/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct target {
    const char *path; /* nullptr for standard output */
    const struct format *format;
    bool is_special; /* a device or a pipe, which holds nothing to lose */
    struct spool *spool;
};

void reserve_standard_streams(void)
{
    /* Read-only, so that writing to it still fails. */
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
}

static bool is_same_file(const char *path, const char *other)
{
    struct stat a, b;
    return other && (text_is(path, other) ||
                     (stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
                      a.st_ino == b.st_ino && S_ISREG(a.st_mode)));
}

static bool check_unused(const struct outputs *outputs, const struct options *options,
                         const char *path, struct problem *problem)
{
    bool is_input = is_same_file(path, option_text(options, "baseline")) ||
                    is_same_file(path, option_text(options, "config")) ||
                    is_same_file(path, option_text(options, "expect-nodes"));
    size_t i;
    json_t *file;
    json_array_foreach(options->files, i, file)
        is_input |= is_same_file(path, text_of(file));
    list_foreach(const struct target, target, &outputs->targets)
        if (is_same_file(path, target->path))
            return refuse(problem, "-o %s is given twice", path);
    return !is_input || refuse(problem, "-o %s would overwrite one of this command's inputs", path);
}

/* By trying, since access() knows nothing of full disks, quotas or /proc. */
static bool can_create_beside(const char *path)
{
    char *draft = text_format("%s.XXXXXX", path);
    int descriptor = mkstemp(draft), error = errno;
    if (descriptor >= 0) {
        close(descriptor);
        unlink(draft);
    }
    free(draft);
    errno = error;
    return descriptor >= 0;
}

static bool check_writable(const struct outputs *outputs, struct target *target,
                           struct problem *problem)
{
    const char *path = target->path;
    struct stat status;
    bool exists = stat(path, &status) == 0;
    target->is_special = exists && !S_ISREG(status.st_mode);
    bool in_place = target->is_special || (exists && !target->format->write);
    if (exists && S_ISDIR(status.st_mode))
        return refuse(problem, "cannot write %s: %s", path, strerror(EISDIR));
    if (exists && S_ISREG(status.st_mode) && !target->format->write && !outputs->force)
        return refuse(problem, "%s exists; choose another name, or overwrite it with --force",
                      path);
    if ((exists && access(path, W_OK) != 0) || (!in_place && !can_create_beside(path)))
        return refuse(problem, "cannot write %s: %s", path, strerror(errno));
    return true;
}

static bool add_target(struct outputs *outputs, const char *path, const struct format *format,
                       const char *typed, enum program program, struct problem *problem)
{
    if (!format || (!format->write && program == REPORTING)) {
        char *known = format_list(path != nullptr, program == MEASURING);
        problem_set(problem, "%s %s: the %s must be one of: %s", path ? "-o" : "--format", typed,
                    path ? "extension" : "format", known);
        free(known);
        return false;
    }
    struct target *target = list_add(&outputs->targets, allocate(1, sizeof *target));
    *target = (struct target){path, format};
    return !path || check_writable(outputs, target, problem);
}

bool outputs_check(struct outputs *outputs, const struct options *options, enum program program,
                   struct problem *problem)
{
    *outputs = (struct outputs){.verbose = option_flag(options, "verbose"),
                                .force = option_flag(options, "force")};
    const char *name = option_text(options, "format");
    if (!add_target(outputs, nullptr, format_called(name), name, program, problem))
        return false;
    size_t i;
    json_t *entry;
    json_array_foreach(field(options->values, "output"), i, entry) {
        const char *path = text_of(entry);
        if (!check_unused(outputs, options, path, problem) ||
            !add_target(outputs, path, format_of_path(path), path, program, problem))
            return false;
    }
    return true;
}

static struct spool *spool_of(const struct outputs *outputs, struct target *target)
{
    if (target->spool)
        return target->spool;
    if (!target->path)
        return target->spool = spool_to_descriptor("standard output", STDOUT_FILENO);
    if (target->format->write)
        return target->spool = spool_to_path(target->path, SPOOL_REPLACE);
    return target->spool = spool_to_path(
               target->path, outputs->force || target->is_special ? SPOOL_OVERWRITE : SPOOL_CREATE);
}

void outputs_append(struct outputs *outputs, const json_t *record)
{
    list_foreach(struct target, target, &outputs->targets) {
        if (target->format->write)
            continue;
        char *line = json_line(record);
        text_append(&line, "", "\n");
        spool_write(spool_of(outputs, target), line);
    }
}

void outputs_tell(struct outputs *outputs, char *text)
{
    if (!outputs->messages)
        outputs->messages = spool_to_descriptor("standard error", STDERR_FILENO);
    spool_write(outputs->messages, text);
}

enum exit_status outputs_close(struct outputs *outputs, const struct judgement *judgement,
                               double patience)
{
    list_foreach(struct target, target, &outputs->targets) {
        if (judgement && target->format->write) {
            FILE *out = spool_stream(spool_of(outputs, target));
            target->format->write(out, judgement, outputs->verbose);
            fclose(out);
        }
        if (target->spool)
            spool_finish(target->spool);
    }
    enum exit_status status = judgement ? verdict_status(judgement->grade) : EXIT_USAGE;
    struct problem problem;
    list_foreach(const struct target, target, &outputs->targets) {
        if (target->spool && !spool_close(target->spool, patience, &problem)) {
            outputs_tell(outputs, problem_line(problem.text));
            status = status == EXIT_PASS ? EXIT_INCOMPLETE : status;
        }
    }
    if (outputs->messages)
        spool_close(outputs->messages, patience, &problem);
    list_clear(&outputs->targets, free);
    return status;
}
