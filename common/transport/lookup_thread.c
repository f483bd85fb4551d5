#include "common/transport/lookup_thread.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>

_Static_assert(sizeof(pthread_t) <= sizeof(uintptr_t), "a handle holds a pthread_t");

/* The thread blocks every signal, so that it never takes one that the program waits for. */
bool cairn_lookup_thread_start(cairn_lookup_thread *thread)
{
    sigset_t all;
    sigset_t before;
    pthread_t made = 0;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const bool has_started = pthread_create(&made, NULL, thread->run, thread->argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    thread->handle = (uintptr_t)made;
    return has_started;
}

void cairn_lookup_thread_join(const cairn_lookup_thread *thread)
{
    pthread_join((pthread_t)thread->handle, NULL);
}

/* Keeps dlclose from unmapping the shared object that holds this code, which may be a plug-in that
 * links the archive. A main program is not found, and is never unloaded anyway. */
static void pin_own_code(void)
{
    static const char inside = 0;
    Dl_info own;
    if (dladdr(&inside, &own) != 0) {
        dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    }
}

void cairn_lookup_thread_abandon(const cairn_lookup_thread *thread)
{
    pin_own_code();
    pthread_detach((pthread_t)thread->handle);
}
