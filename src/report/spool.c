#include "report/spool.h"

#include "common/clock.h"
#include "common/list.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define PIECE 65536

struct spool {
    char *name;
    enum spool_mode mode;
    int descriptor; /* -1 until a path is opened */
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    struct list texts;
    bool finished;
    _Atomic double moved_at; /* or finished, if that was later */
    int error;               /* the thread's, until it is joined */
};

static void note_failure(struct spool *spool, bool failed)
{
    if (failed && !spool->error)
        spool->error = errno;
}

static void write_all(struct spool *spool, const char *text)
{
    for (size_t left = strlen(text); left > 0 && !spool->error;) {
        ssize_t written = write(spool->descriptor, text, left < PIECE ? left : PIECE);
        if (written < 0 && errno == EAGAIN) {
            clock_sleep(0.001);
        } else if (written < 0) {
            note_failure(spool, errno != EINTR);
        } else {
            text += written;
            left -= (size_t)written;
            spool->moved_at = clock_seconds();
        }
    }
}

static void drain(struct spool *spool)
{
    for (bool finished = false; !finished;) {
        pthread_mutex_lock(&spool->lock);
        while (spool->texts.count == 0 && !spool->finished)
            pthread_cond_wait(&spool->wake, &spool->lock);
        struct list texts = spool->texts;
        spool->texts = (struct list){};
        finished = spool->finished;
        pthread_mutex_unlock(&spool->lock);

        list_foreach(const char, text, &texts)
            write_all(spool, text);
        list_clear(&texts, free);
    }
}

static void write_file(struct spool *spool, const char *path, int flags, const struct stat *like)
{
    spool->descriptor =
        open(path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, like ? like->st_mode & 0777 : 0666);
    note_failure(spool, spool->descriptor < 0);
    if (like && !spool->error)
        fchmod(spool->descriptor, like->st_mode & 0777);
    drain(spool);
    if (spool->descriptor >= 0)
        note_failure(spool, close(spool->descriptor) != 0);
}

/* A link stays a link, and a device or pipe is written in place. */
static void replace_file(struct spool *spool)
{
    struct stat status;
    bool exists = stat(spool->name, &status) == 0;
    if (exists && !S_ISREG(status.st_mode)) {
        write_file(spool, spool->name, 0, nullptr);
        return;
    }
    char *target = realpath(spool->name, nullptr);
    char *draft = text_format("%s.%d.part", target ? target : spool->name, getpid());
    unlink(draft);
    write_file(spool, draft, O_EXCL, exists ? &status : nullptr);
    if (!spool->error)
        note_failure(spool, rename(draft, target ? target : spool->name) != 0);
    if (spool->error)
        unlink(draft);
    free(draft);
    free(target);
}

static void *run(void *argument)
{
    struct spool *spool = argument;
    /* Signals are the main thread's. SIGPIPE and SIGXFSZ become errors of write(). */
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    if (spool->descriptor >= 0)
        drain(spool);
    else if (spool->mode == SPOOL_REPLACE)
        replace_file(spool);
    else
        write_file(spool, spool->name, spool->mode == SPOOL_CREATE ? O_EXCL : O_TRUNC, nullptr);
    return nullptr;
}

static struct spool *start(const char *name, enum spool_mode mode, int descriptor)
{
    struct spool *spool = allocate(1, sizeof *spool);
    *spool = (struct spool){text_format("%s", name), mode, descriptor,
                            .lock = PTHREAD_MUTEX_INITIALIZER, .wake = PTHREAD_COND_INITIALIZER};
    return or_die(pthread_create(&spool->thread, nullptr, run, spool) == 0 ? spool : nullptr);
}

struct spool *spool_to_path(const char *path, enum spool_mode mode)
{
    return start(path, mode, -1);
}

struct spool *spool_to_descriptor(const char *name, int descriptor)
{
    return start(name, SPOOL_OVERWRITE, descriptor);
}

void spool_write(struct spool *spool, char *text)
{
    pthread_mutex_lock(&spool->lock);
    list_add(&spool->texts, text);
    pthread_cond_signal(&spool->wake);
    pthread_mutex_unlock(&spool->lock);
}

static ssize_t take_from_stream(void *spool, const char *text, size_t length)
{
    spool_write(spool, or_die(strndup(text, length)));
    return (ssize_t)length;
}

FILE *spool_stream(struct spool *spool)
{
    FILE *out = or_die(fopencookie(spool, "w", (cookie_io_functions_t){.write = take_from_stream}));
    __fsetlocking(out, FSETLOCKING_BYCALLER);
    return out;
}

void spool_finish(struct spool *spool)
{
    pthread_mutex_lock(&spool->lock);
    if (!spool->finished)
        spool->moved_at = clock_seconds();
    spool->finished = true;
    pthread_cond_signal(&spool->wake);
    pthread_mutex_unlock(&spool->lock);
}

static bool join_within(struct spool *spool, double patience)
{
    if (isinf(patience))
        return pthread_join(spool->thread, nullptr) == 0;
    for (;;) {
        double left = spool->moved_at + patience - clock_seconds();
        struct timespec end = clock_span(clock_read(CLOCK_REALTIME) + fmax(left, 0));
        if (pthread_timedjoin_np(spool->thread, nullptr, &end) == 0)
            return true;
        if (left <= 0)
            return false;
    }
}

bool spool_close(struct spool *spool, double patience, struct problem *problem)
{
    spool_finish(spool);
    /* A stalled thread keeps the spool until the process ends. */
    if (!join_within(spool, patience))
        return refuse(problem, "cannot write %s: it has stalled", spool->name);
    bool good = !spool->error ||
                refuse(problem, "cannot write %s: %s", spool->name, strerror(spool->error));
    free(spool->name);
    free(spool);
    return good;
}
