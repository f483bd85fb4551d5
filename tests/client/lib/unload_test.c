/* A host that loads the library with dlopen, and whose resolver answers only when it is told to. */
#include <cairn/client.h>
#include <criterion/criterion.h>
#include <dlfcn.h>
#include <netdb.h>
#include <pthread.h>
#include <semaphore.h>

/* Global, since getaddrinfo takes no context. */
static struct {
    sem_t entered, may_answer, thread_ended;
    pthread_key_t key; /* its destructor runs once the thread has left the library's code */
} resolver;            /* NOLINT(cppcoreguidelines-avoid-non-const-global-variables) */

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
__attribute__((visibility("default"))) int getaddrinfo(const char *name, const char *service,
                                                       const struct addrinfo *hints,
                                                       struct addrinfo **result)
{
    (void)name, (void)service, (void)hints, (void)result;
    pthread_setspecific(resolver.key, &resolver.thread_ended);
    sem_post(&resolver.entered);
    sem_wait(&resolver.may_answer);
    return EAI_FAIL;
}

static void post(void *semaphore)
{
    sem_post(semaphore);
}

/* Whether the library is still mapped afterwards. */
static bool unload_after_lookup(bool is_answered_first)
{
    sem_init(&resolver.entered, 0, 0);
    sem_init(&resolver.may_answer, 0, is_answered_first);
    sem_init(&resolver.thread_ended, 0, 0);
    pthread_key_create(&resolver.key, post);
    void *library = dlopen(CAIRN_SHARED_LIBRARY, RTLD_NOW);
    cr_assert_not_null(library, "%s", dlerror());
    cairn_client *(*connect_client)(const cairn_client_options *) = NULL;
    void (*destroy_client)(cairn_client *) = NULL;
    *(void **)&connect_client = dlsym(library, "cairn_client_connect");
    *(void **)&destroy_client = dlsym(library, "cairn_client_destroy");

    cairn_client *client = connect_client(
        &(cairn_client_options){sizeof(cairn_client_options), .server = "slow.invalid:1"});
    sem_wait(is_answered_first ? &resolver.thread_ended : &resolver.entered);
    destroy_client(client);
    cr_assert_eq(dlclose(library), 0);
    if (!is_answered_first) {
        sem_post(&resolver.may_answer);
        sem_wait(&resolver.thread_ended);
    }
    return dlopen(CAIRN_SHARED_LIBRARY, RTLD_NOW | RTLD_NOLOAD) != NULL;
}

Test(unload, a_lookup_that_is_still_running_keeps_the_code_loaded)
{
    cr_assert(unload_after_lookup(false));
}

Test(unload, a_finished_lookup_does_not)
{
    cr_assert_not(unload_after_lookup(true));
}
