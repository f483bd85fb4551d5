#include "client/cli/stop.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

/* NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): all a handler can reach */
static atomic_bool requested;

static void request(int signal_number)
{
    (void)signal_number;
    atomic_store(&requested, true);
}

void cairn_stop_catch_signals(void)
{
    const struct sigaction once = {.sa_handler = request, .sa_flags = (int)SA_RESETHAND};
    sigaction(SIGINT, &once, NULL);
    sigaction(SIGTERM, &once, NULL);
}

bool cairn_stop_requested(void)
{
    return atomic_load(&requested);
}
