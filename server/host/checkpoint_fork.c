#include "server/host/checkpoint_fork.h"

#include "common/os/file.h"
#include "server/world/checkpoint.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* A sanitizer's malloc is not fork-safe: the child may inherit its lock held. */
#ifdef CAIRN_SANITIZED
static const bool MAY_FORK = false;
#else
static const bool MAY_FORK = true;
#endif

/* If memory runs out, the kernel should kill this child rather than the server. */
static void volunteer_for_oom_kill(void)
{
    static const char HIGHEST[] = "1000";
    const int file = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    if (file >= 0) {
        cairn_write_all(file, HIGHEST, sizeof HIGHEST - 1);
        close(file);
    }
}

/* Runs in the child, where the other threads are gone, so it may take no lock but malloc's. */
static _Noreturn void save_and_exit(pid_t parent, const cairn_world *world, const char *path,
                                    cairn_error *outcome)
{
    closefrom(STDERR_FILENO + 1); /* or a connection that the server closes would stay open */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    volunteer_for_oom_kill();
    if (getppid() == parent) {
        cairn_checkpoint *checkpoint = cairn_checkpoint_capture(world, CAIRN_CHECKPOINT_RUNNING);
        if (cairn_checkpoint_write(checkpoint, path, outcome)) {
            outcome->code = CAIRN_ERROR_NONE;
        }
    }
    _exit(EXIT_SUCCESS);
}

bool cairn_checkpoint_fork_start(cairn_checkpoint_fork *save, const cairn_world *world,
                                 const char *path)
{
    if (!MAY_FORK) {
        return false;
    }
    cairn_error *outcome =
        mmap(NULL, sizeof *outcome, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (outcome == MAP_FAILED) {
        return false;
    }
    cairn_error_set(outcome, CAIRN_ERROR_IO, "the process that was writing %s was killed", path);
    const pid_t parent = getpid();
    const pid_t child = fork();
    if (child == 0) {
        save_and_exit(parent, world, path, outcome);
    }
    if (child < 0) {
        munmap(outcome, sizeof *outcome);
        return false;
    }
    *save = (cairn_checkpoint_fork){child, outcome};
    return true;
}

bool cairn_checkpoint_fork_finish(cairn_checkpoint_fork *save, cairn_error *error)
{
    while (waitpid(save->child, NULL, 0) < 0 && errno == EINTR) {
    }
    *error = *save->outcome;
    munmap(save->outcome, sizeof *save->outcome);
    *save = (cairn_checkpoint_fork){0};
    return error->code == CAIRN_ERROR_NONE;
}
