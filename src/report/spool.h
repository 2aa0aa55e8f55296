/* A file that a thread of its own writes, so that a stalled file system or a full pipe cannot keep
 * the program from its deadlines. */
#ifndef GPUPERF_SPOOL_H
#define GPUPERF_SPOOL_H

#include "common/problem.h"

#include <stdio.h>

struct spool;

enum spool_mode {
    SPOOL_CREATE,    /* a new file, written in place */
    SPOOL_OVERWRITE, /* the same, whether or not it exists */
    SPOOL_REPLACE,   /* written beside the path, and renamed over it when whole */
};

struct spool *spool_to_path(const char *path, enum spool_mode mode);
struct spool *spool_to_descriptor(const char *name, int descriptor);

/* Takes `text`. Never waits. */
void spool_write(struct spool *spool, char *text);

/* For one thread at a time to write text to, and to close before spool_finish(). Never waits. */
FILE *spool_stream(struct spool *spool);

/* Says that nothing more will be written. */
void spool_finish(struct spool *spool);

/* Waits until all is written, or nothing has moved for `patience` seconds since spool_finish(), so
 * that spools which stall together cost one wait. Ends the spool. */
bool spool_close(struct spool *spool, double patience, struct problem *problem);

#endif
