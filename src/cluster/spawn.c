#include "cluster/spawn.h"

#include "common/list.h"
#include "worker/protocol.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#define VISIBLE "CUDA_VISIBLE_DEVICES="

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* A login shell may set these for other work. They would change what a test measures. */
static bool is_withheld(const char *entry)
{
    static const char *const starts[] = {
        /* The rank's binding, and its number of threads. */
        "OMP_", "GOMP_",
        /* Copies and kernels would take turns. */
        "CUDA_LAUNCH_BLOCKING=", "CUDA_DEVICE_MAX_CONNECTIONS=",
        "CUDA_DEVICE_MAX_COPY_CONNECTIONS=",
        /* A product would run on other units than those of its precision. */
        "NVIDIA_TF32_OVERRIDE=", "CUBLAS_EMULATE_",
        /* NVML would show neither health nor other jobs. */
        "NVML_MPS_DEVICE_ENUMERATION="};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (starts_with(entry, starts[i]))
            return true;
    return false;
}

static struct list worker_environment(char *visible)
{
    struct list environment = {};
    for (char **entry = environ; *entry; entry++)
        if (!is_withheld(*entry) && !(visible && starts_with(*entry, VISIBLE)))
            list_add(&environment, *entry);
    list_add(&environment, visible);
    list_add(&environment, nullptr);
    return environment;
}

static int spawn_on(int socket, char *const *arguments, char *const *environment, pid_t *worker)
{
    /* A child that kept the launcher's streams would keep the launcher waiting. */
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        posix_spawn_file_actions_adddup2(&actions, socket, stream);
    /* In a group of its own, so that a terminal's Ctrl-C reaches only the rank. */
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    int error =
        posix_spawn(worker, "/proc/self/exe", &actions, &attributes, arguments, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

bool spawn_worker(bool no_gpu, const char *visible, pid_t *worker, int *socket,
                  struct problem *problem)
{
    int ends[2];
    *worker = 0;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return refuse(problem, "cannot start a worker: %s", strerror(errno));
    signal(SIGCHLD, SIG_DFL);

    char *parent = text_format("%d", getpid()),
         *setting = visible ? text_format(VISIBLE "%s", visible) : nullptr;
    char *arguments[] = {program_invocation_name, WORKER_ARGUMENT, parent,
                         no_gpu ? WORKER_NO_GPU_ARGUMENT : nullptr, nullptr};
    struct list environment = worker_environment(setting);
    int error = spawn_on(ends[1], arguments, (char *const *)environment.items, worker);
    list_clear(&environment, nullptr);
    free(setting);
    free(parent);
    close(ends[1]);
    *socket = ends[0];
    if (!error)
        return true;
    close(ends[0]);
    *worker = 0;
    return refuse(problem, "cannot start a worker: %s", strerror(error));
}

long count_oom_kills(void)
{
    FILE *file = fopen("/proc/vmstat", "r");
    long kills = 0;
    for (char line[128]; file && fgets(line, sizeof line, file);)
        if (starts_with(line, "oom_kill "))
            kills = strtol(line + strlen("oom_kill "), nullptr, 10);
    if (file)
        fclose(file);
    return kills;
}
