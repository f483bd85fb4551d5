/* cairn-relay: its command line, and the order in which its parts start and stop. */
#include "server/net/daemon.h"
#include "server/relay/relay.h"

#include <string.h>

typedef struct relay_settings {
    cairn_url server;
    const char *ca_file;
    const char *token_file;
    const char *world;
    double rate;
    double server_timeout;
    cairn_forward_limits forward_limits;
    cairn_service_settings service;
    cairn_log_settings log;
} relay_settings;

#define FIELD(member) CAIRN_FIELD(relay_settings, member)

static const cairn_option UPSTREAM_OPTIONS[] = {
    {"server", "HOST:PORT", "The server, or another relay. For TLS, write tls://HOST:PORT.",
     FIELD(server), .environment = "CAIRN_SERVER"},
    {"world", "NAME", "The world to serve, rather than the default one.", FIELD(world)},
    {"ca-file", "FILE", "Trust the certificates in this PEM file, rather than the system's.",
     FIELD(ca_file)},
    {"token-file", "FILE", "Present this token to it, rather than the one in CAIRN_TOKEN.",
     FIELD(token_file)},
    {"rate", "HZ", "States a second to ask for, and so the most that viewers get.", FIELD(rate),
     .above_min = true, .default_help = "the server's send rate"},
    {"server-timeout", "SECONDS", "Connect again when the server is silent for so long.",
     FIELD(server_timeout), .min = 0.2, .max = 3600},
    {"max-forwarded", "N", "Queries of one viewer that may be at the server at once.",
     FIELD(forward_limits.per_viewer), .min = 1, .max = CAIRN_MAX_FORWARDED},
    {"max-forwarded-costly", "N",
     "Viewers that may each have one costly query, such as an export, at the server.",
     FIELD(forward_limits.costly), .min = 1, .max = CAIRN_MAX_FORWARDED},
    {0},
};

static const cairn_option_group GROUPS[] = {
    {"Upstream", UPSTREAM_OPTIONS, 0},
    {"Serving", CAIRN_SERVICE_OPTIONS, offsetof(relay_settings, service)},
    {"Limits", CAIRN_SERVICE_LIMIT_OPTIONS, offsetof(relay_settings, service)},
    {"Logging", CAIRN_LOG_OPTIONS, offsetof(relay_settings, log)},
    {0},
};

static const cairn_help_section SECTIONS[] = {
    {"Examples", "cairn-relay --server 127.0.0.1:7447 --listen 127.0.0.1:7448\n"
                 "cairn-relay --server world:7447 --listen [::]:7447 --http [::]:9447"},
    {0},
};

static const cairn_program PROGRAM = {
    .name = "cairn-relay",
    .summary = "serve another server's stream to more viewers",
    .description =
        "A relay is one client of its server, however many viewers it has. They may "
        "view and query the world, but not play in it or command it. While the server is away they "
        "see the world paused, and the relay keeps trying to connect. SIGHUP makes it "
        "read its token files and certificates again.",
    .groups = GROUPS,
    .sections = SECTIONS,
};

typedef struct process {
    const relay_settings *settings;
    cairn_token token; /* for the server */
    cairn_access access;
    cairn_log *log;
    cairn_listener listener; /* until the service takes it */
    cairn_relay *relay;
    cairn_service *service;
    cairn_monitor *monitor;
} process;

static void collect_metrics(void *context, cairn_buffer *page)
{
    const process *own = context;
    cairn_relay_write_metrics(own->relay, page);
    cairn_service_write_metrics(own->service, page);
}

/* A restart would not bring the server back, and would cost every viewer its connection. */
static const char *why_unhealthy(void *context)
{
    (void)context;
    return NULL;
}

static const char *why_unready(void *context)
{
    const process *own = context;
    return cairn_relay_why_unready(own->relay);
}

static bool start_monitor(process *own, const cairn_address *address, cairn_error *error)
{
    const cairn_monitor_source source = {collect_metrics, why_unhealthy, why_unready, own};
    return !address->host[0] ||
           (own->monitor = cairn_monitor_start(address, source, own->log, error));
}

static cairn_access_files access_files(const relay_settings *settings)
{
    return (cairn_access_files){.view = settings->service.view_token_file,
                                .key = settings->service.token_key_file};
}

static bool start(process *own, const relay_settings *settings, cairn_error *error)
{
    cairn_relay_config relay = {.server = settings->server,
                                .ca_file = settings->ca_file,
                                .world = settings->world,
                                .rate = settings->rate,
                                .timeout = settings->server_timeout,
                                .forward_limits = settings->forward_limits};
    cairn_service_config service = {.settings = settings->service,
                                    .access.admits_guests = settings->service.guests,
                                    .assets = CAIRN_WEB_ASSETS,
                                    .find_route = cairn_relay_find_route,
                                    .default_world = cairn_relay_world(&relay),
                                    .features = CAIRN_FEATURE_COMMANDS | CAIRN_FEATURE_RELAY |
                                                CAIRN_FEATURE_WORLDS};
    if (!(own->log = relay.log = service.log = cairn_log_create(settings->log, error)) ||
        !cairn_token_for_client(settings->token_file, &relay.token, error) ||
        !cairn_access_load(&service.access, access_files(settings), error) ||
        !cairn_listener_open(&own->listener, &settings->service.listen, error) ||
        !(own->relay = cairn_relay_create(&relay, error))) {
        return false;
    }
    if (relay.token.size > 0 && service.access.view.size == 0 && service.access.key.size == 0) {
        cairn_log_warn(own->log, "the relay has a token for its server but no --view-token-file, "
                                 "so whoever reaches the relay may view the world");
    }
    own->token = relay.token;
    own->access = service.access;
    service.context = own->relay;
    return (own->service = cairn_service_start(&own->listener, &service, error)) &&
           start_monitor(own, &settings->service.http, error) &&
           cairn_relay_start(own->relay, own->service, error);
}

static bool reload(void *context, cairn_error *error)
{
    process *own = context;
    cairn_token token = own->token;
    cairn_tls_context *tls = NULL;
    cairn_access access = own->access;
    if (!cairn_token_reload(own->settings->token_file, &token, error) ||
        !cairn_access_reload(&access, access_files(own->settings), error) ||
        !cairn_tls_client_context(&own->settings->server, own->settings->ca_file, &tls, error) ||
        !cairn_service_renew_certificate(own->service, error)) {
        cairn_tls_context_release(tls);
        return false;
    }
    own->token = token;
    own->access = access;
    cairn_relay_set_tls(own->relay, tls);
    cairn_relay_set_token(own->relay, &token);
    cairn_service_set_access(own->service, &own->access);
    return true;
}

static bool serve_until_stopped(process *own, cairn_error *error)
{
    cairn_daemon_announce(own->monitor, &own->listener.address, own->log);
    const char *signal_name = cairn_daemon_run(reload, own, own->log);
    cairn_loop_thread_stop(cairn_relay_thread(own->relay));
    const cairn_error *failure = cairn_relay_failure(own->relay);
    if (failure) {
        *error = *failure;
        return false;
    }
    cairn_log_info(own->log, "stopping on %s", signal_name);
    return true;
}

int main(int argc, char *argv[])
{
    relay_settings settings = {.server = CAIRN_DEFAULT_URL,
                               .server_timeout = 10,
                               .forward_limits = {.per_viewer = 32, .costly = 4},
                               .service = cairn_service_default_settings(),
                               .log = CAIRN_LOG_DEFAULTS};
    cairn_arguments arguments;
    if (!cairn_options_parse(&PROGRAM, argc, argv, &settings, &arguments)) {
        return arguments.exit_status;
    }
    if (settings.server.address.port == settings.service.listen.port &&
        strcmp(settings.server.address.host, settings.service.listen.host) == 0) {
        return cairn_usage_error(&PROGRAM, "--server and --listen are both %s: change one of them",
                                 cairn_address_format(&settings.server.address).text);
    }
    cairn_error error;
    if (settings.world && !cairn_world_name_check(cairn_text_of(settings.world), &error)) {
        return cairn_usage_error(&PROGRAM, "--world: %s", error.message);
    }
    const char *fault = cairn_service_settings_fault(&settings.service);
    if (fault) {
        return cairn_usage_error(&PROGRAM, "%s", fault);
    }
    settings.log.never_block = true;
    cairn_daemon_prepare();

    process own = {.settings = &settings};
    const bool has_succeeded = start(&own, &settings, &error) && serve_until_stopped(&own, &error);
    cairn_monitor_stop(own.monitor);
    cairn_service_destroy(own.service);
    cairn_relay_destroy(own.relay);
    cairn_listener_close(&own.listener);
    cairn_log_destroy(own.log);
    return has_succeeded ? EXIT_SUCCESS : cairn_program_fail(&PROGRAM, &error);
}
