#include "server/host/cluster/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define FIELD(member) CAIRN_FIELD(cairn_cluster_settings, member)
#define PASSWORD_VARIABLE "CAIRN_CLUSTER_PASSWORD"
#define SCHEME "redis://"
#define DEFAULT_PORT ":6379"

const cairn_option CAIRN_CLUSTER_OPTIONS[] = {
    {"cluster", "URL",
     "Share worlds with the other servers that use this Valkey or Redis, redis://HOST:PORT, and "
     "the same --state-dir.",
     FIELD(url)},
    {"advertise", "HOST:PORT", "Where clients are sent for this server's worlds.", FIELD(advertise),
     .default_help = "the address that it listens on"},
    {"cluster-password-file", "FILE",
     "Valkey's password. Without it, the variable " PASSWORD_VARIABLE " is read.",
     FIELD(password_file)},
    {"lease", "SECONDS", "How long this server may be silent before the others take its worlds.",
     FIELD(lease), .min = 1, .max = 3600},
    {0},
};

static bool parse_url(const char *url, cairn_address *address)
{
    if (strncasecmp(url, SCHEME, strlen(SCHEME)) != 0) {
        return false;
    }
    const char *host = url + strlen(SCHEME);
    const size_t size = strcspn(host, "/?#");
    if (size == 0 || size > CAIRN_HOST_SIZE || (host[size] && strcmp(host + size, "/") != 0)) {
        return false;
    }
    const bool has_port = memchr(host, ':', size) && host[size - 1] != ']';
    cairn_address_text text;
    snprintf(text.text, sizeof text.text, "%.*s%s", (int)size, host, has_port ? "" : DEFAULT_PORT);
    cairn_error ignored;
    return cairn_address_parse(text.text, address, &ignored) && address->port != 0;
}

bool cairn_cluster_settings_resolve(cairn_cluster_settings *settings, cairn_error *error)
{
    const char *fault = NULL;
    if (!settings->url) {
        fault = settings->advertise.host[0] || settings->password_file
                    ? "--advertise and --cluster-password-file need --cluster"
                    : NULL;
    } else if (strchr(settings->url, '@')) {
        fault = "--cluster takes no user or password, since others can read a command line: use "
                "--cluster-password-file or " PASSWORD_VARIABLE;
    } else if (!parse_url(settings->url, &settings->valkey)) {
        fault = "--cluster must be redis://HOST:PORT, with no TLS and no database number";
    } else if (settings->advertise.host[0] && settings->advertise.port == 0) {
        fault = "--advertise needs the port that clients connect to, which cannot be 0";
    }
    return !fault || cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "%s", fault);
}

bool cairn_cluster_read_password(const cairn_cluster_settings *settings, cairn_token *password,
                                 cairn_error *error)
{
    return cairn_token_from(settings->password_file, PASSWORD_VARIABLE, password, error);
}
