#include "timeline.h"

#include "common/clock.h"
#include "context.h"
#include "speeds.h"

#include <math.h>
#include <stdlib.h>

#define WAKING_SECONDS 1e-6

/* A small GPU's products shrink with the cube of their order, and its other work only in
 * proportion. That work is hurried beside them, so that they fill a soak as on a real GPU. */
#define HURRY 0x1p-22

/* A soak lasts for real time, most of which the host spends waiting. */
#define SOAK_WAIT_SECONDS 0.01

struct CUstream_st {
    double end;
    bool blocking;
};

struct CUevent_st {
    double time;
    bool recorded;
};

static double host_now, engine_end[ENGINES];
static double default_end;  /* of the default stream's work */
static double blocking_end; /* of that and all the blocking streams' */
static double device_end;
static _Atomic bool loaded;

static double hurried(double seconds)
{
    return is_multiplying() ? HURRY * seconds : seconds;
}

double timeline_advance(double seconds)
{
    return host_now += hurried(seconds);
}

/* The default stream and the blocking streams wait for each other. */
static double ready_time(cudaStream_t stream)
{
    if (!stream)
        return fmax(host_now, blocking_end);
    return fmax(fmax(host_now, stream->end), stream->blocking ? default_end : 0);
}

static double occupy(cudaStream_t stream, double end)
{
    *(stream ? &stream->end : &default_end) = end;
    if (!stream || stream->blocking)
        blocking_end = fmax(blocking_end, end);
    device_end = fmax(device_end, end);
    return end;
}

static double start_time(cudaStream_t stream, enum engine engine)
{
    return fmax(ready_time(stream), engine_end[engine]);
}

static void book(cudaStream_t stream, enum engine engine, double seconds)
{
    engine_end[engine] = occupy(stream, start_time(stream, engine) + seconds * noise());
    loaded = true;
}

void timeline_book(cudaStream_t stream, enum engine engine, double seconds)
{
    book(stream, engine, hurried(seconds));
}

void timeline_book_product(cudaStream_t stream, double seconds)
{
    book(stream, ENGINE_COMPUTE, seconds);
}

bool timeline_overlaps(cudaStream_t stream, enum engine engine, enum engine other)
{
    return engine_end[other] > start_time(stream, engine);
}

bool timeline_is_loaded(void)
{
    return loaded;
}

static cudaError_t wait_until(double time)
{
    host_now = fmax(host_now, time);
    timeline_advance(WAKING_SECONDS);
    return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize(void)
{
    ENTER();
    if (is_multiplying())
        clock_sleep(SOAK_WAIT_SECONDS);
    loaded = false;
    return wait_until(device_end);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags)
{
    ENTER();
    *stream = allocate(1, sizeof **stream);
    (*stream)->blocking = !(flags & cudaStreamNonBlocking);
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    ENTER();
    free(stream);
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    ENTER();
    return wait_until(stream ? stream->end : blocking_end);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags)
{
    ENTER();
    *event = allocate(1, sizeof **event);
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    ENTER();
    free(event);
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    ENTER();
    *event = (struct CUevent_st){occupy(stream, ready_time(stream)), true};
    return cudaSuccess;
}

cudaError_t cudaStreamQuery(cudaStream_t stream)
{
    ENTER();
    return (stream ? stream->end : blocking_end) > host_now ? cudaErrorNotReady : cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    ENTER();
    return wait_until(event->time);
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end)
{
    ENTER();
    if (!start->recorded || !end->recorded)
        return context_fail(cudaErrorInvalidResourceHandle);
    if (fmax(start->time, end->time) > host_now)
        return cudaErrorNotReady;
    *milliseconds = (float)(1e3 * (end->time - start->time));
    return cudaSuccess;
}
