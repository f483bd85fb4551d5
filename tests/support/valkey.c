#include "tests/support/valkey.h"

#include "common/transport/listener.h"
#include "tests/support/wait.h"

#include <stdio.h>

enum {
    MAX_ATTEMPTS = 20 /* another program may take the port first */
};

static uint16_t find_free_port(void)
{
    cairn_listener listener = {0};
    cairn_error error;
    if (!cairn_listener_open(&listener, &(cairn_address){"127.0.0.1", 0}, &error)) {
        cairn_test_abort("%s", error.message);
    }
    const uint16_t port = listener.address.port;
    cairn_listener_close(&listener);
    return port;
}

void cairn_test_valkey_start(cairn_test_valkey *valkey)
{
    const bool is_new = valkey->port == 0;
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        valkey->port = is_new ? find_free_port() : valkey->port;
        char port[sizeof "65535"];
        snprintf(port, sizeof port, "%u", valkey->port);
        snprintf(valkey->url, sizeof valkey->url, "redis://127.0.0.1:%s", port);
        valkey->process = cairn_test_start(CAIRN_ARGV(CAIRN_VALKEY, "--bind", "127.0.0.1", "--port",
                                                      port, "--save", "", "--requirepass",
                                                      valkey->password ? valkey->password : ""));
        if (cairn_test_await_output(&valkey->process, "Ready to accept connections")) {
            return;
        }
        fputs(valkey->process.out, stderr);
        cairn_test_process_free(&valkey->process);
        cairn_sleep_seconds(0.1);
    }
    cairn_test_abort("%s does not start: ./run setup test installs it", CAIRN_VALKEY);
}

void cairn_test_valkey_kill(cairn_test_valkey *valkey)
{
    cairn_test_process_free(&valkey->process);
}
