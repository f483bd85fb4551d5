/* cairn-server: starts the parts in order, waits for a signal, and stops them. */
#include "server/host/cluster/cluster.h"
#include "server/net/daemon.h"
#include "server/scenes/builtin.h"
#include "server/serve/settings.h"

#include <string.h>

typedef struct process {
    cairn_server_settings settings;
    cairn_log *log;
    cairn_access access;
    cairn_listener listener; /* until the service takes it */
    cairn_cluster *cluster;  /* NULL for a server on its own */
    cairn_host *host;
    cairn_service *_Atomic service; /* NULL while the worlds load; the monitor's thread reads it */
    cairn_monitor *monitor;
} process;

static void collect_metrics(void *context, cairn_buffer *page)
{
    const process *own = context;
    cairn_host_write_metrics(own->host, page);
    cairn_service_write_metrics(own->service, page);
    if (own->cluster) {
        cairn_cluster_write_metrics(own->cluster, page);
    }
}

static const char *why_unhealthy(void *context)
{
    const process *own = context;
    return cairn_host_is_stuck(own->host) ? "the world has stopped ticking" : NULL;
}

static const char *why_unready(void *context)
{
    const process *own = context;
    if (!cairn_host_is_ticking(own->host)) {
        return "the world is loading";
    }
    return own->cluster && !cairn_cluster_is_member(own->cluster)
               ? "the server is joining or leaving its cluster"
               : why_unhealthy(context);
}

static bool start_monitor(process *own, cairn_error *error)
{
    const cairn_address *address = &own->settings.service.http;
    const cairn_monitor_source source = {collect_metrics, why_unhealthy, why_unready, own};
    return !address->host[0] ||
           (own->monitor = cairn_monitor_start(address, source, own->log, error));
}

static cairn_access_files access_files(const cairn_server_settings *settings)
{
    return (cairn_access_files){settings->control_token_file, settings->service.view_token_file,
                                settings->service.token_key_file};
}

static void warn_about_access(const process *own)
{
    const cairn_access *access = &own->access;
    const bool has_control = access->control.size > 0 || access->key.size > 0;
    if (!has_control && !access->trusts_all) {
        cairn_log_warn(own->log, "%s: %s is not loopback, and there is no --control-token-file",
                       access->admits_guests ? "no client may command" : "view-only",
                       own->listener.address.host);
    } else if (!has_control && access->view.size > 0) {
        cairn_log_warn(own->log, "on loopback with no --control-token-file, the view token "
                                 "also lets a client command");
    } else if (cairn_token_matches(&access->view, access->control.text, access->control.size)) {
        cairn_log_warn(own->log, "the two tokens are the same, so every viewer may command");
    }
}

static bool start_service(process *own, cairn_error *error)
{
    const cairn_server_settings *settings = &own->settings;
    const cairn_world_limits *limits = &settings->host.world_limits;
    const cairn_input_timing inputs = {
        settings->input_buffer, (uint32_t)ceil(settings->input_hold * settings->host.tick_rate)};
    const cairn_service_config config = {
        .settings = settings->service,
        .access = own->access,
        .log = own->log,
        .assets = CAIRN_WEB_ASSETS,
        .find_route = cairn_host_find_route,
        .context = own->host,
        .default_world = CAIRN_DEFAULT_WORLD,
        .has_many_routes = settings->host.max_worlds > 1,
        .open_files = cairn_host_count_journals(own->host),
        .hosts_players = true,
        .input_timing = inputs,
        .max_input_rate = settings->max_input_rate,
        .features = CAIRN_FEATURE_PLAYERS | CAIRN_FEATURE_INPUT | CAIRN_FEATURE_MESSAGES |
                    CAIRN_FEATURE_COMMANDS | CAIRN_FEATURE_EVENTS | CAIRN_FEATURE_DIVERGED |
                    CAIRN_FEATURE_WORLDS | CAIRN_FEATURES_OF_COMMANDS |
                    (settings->host.state || settings->host.state_dir ? CAIRN_FEATURE_JOURNAL : 0) |
                    (own->cluster ? CAIRN_FEATURE_CLUSTER : 0),
        .limits = {{"commands_per_tick", settings->host.max_commands_per_tick},
                   {"work_per_tick", settings->host.max_work_per_tick},
                   {"command_work", limits->command_work},
                   {"bodies", limits->bodies},
                   {"joints", limits->joints},
                   {"hull_points", limits->hull_points},
                   {"mesh_triangles", limits->mesh_triangles},
                   {"compound_children", limits->compound_children},
                   {"data_bytes", limits->data_bytes},
                   {"query_results", limits->query_results},
                   {"step_ticks", limits->step_ticks},
                   {"slots", limits->slots},
                   {"saved_bytes", limits->saved_bytes},
                   {"history_ms", (uint64_t)round(settings->host.history * 1000)},
                   {"input_buffer", inputs.delay},
                   {"input_hold", inputs.hold},
                   {"input_rate", (uint64_t)settings->max_input_rate},
                   {"message_rate", limits->message_rate}},
    };
    cairn_service *service = cairn_service_start(&own->listener, &config, error);
    own->service = service;
    return service != NULL;
}

static bool create_cluster(process *own, cairn_error *error)
{
    const cairn_server_settings *settings = &own->settings;
    cairn_cluster_config config = {settings->cluster, settings->host.state_dir,
                                   settings->host.max_worlds, own->log};
    cairn_address *advertise = &config.settings.advertise;
    *advertise = advertise->host[0] ? *advertise : own->listener.address;
    if (strcmp(advertise->host, "0.0.0.0") == 0 || strcmp(advertise->host, "::") == 0) {
        cairn_log_warn(own->log, "other machines cannot be sent to %s: give --advertise",
                       cairn_address_format(advertise).text);
    }
    return (own->cluster = cairn_cluster_create(&config, error)) != NULL;
}

static bool create_host(process *own, cairn_error *error)
{
    cairn_host_config config = {.settings = own->settings.host, .log = own->log};
    if (own->settings.cluster.url) {
        if (!create_cluster(own, error)) {
            return false;
        }
        config.directory = cairn_cluster_directory(own->cluster);
    }
    own->host = cairn_host_create(&config);
    return true;
}

static bool stop(process *own, const char *cause)
{
    const bool is_saved = cairn_host_stop(own->host, cause);
    if (own->cluster) {
        cairn_cluster_leave(own->cluster);
    }
    return is_saved;
}

static bool join_cluster(process *own, cairn_error *error)
{
    const bool is_in =
        !own->cluster || cairn_cluster_join(own->cluster, own->host, own->service, error);
    if (!is_in) {
        stop(own, "a failure to join the cluster");
    }
    return is_in;
}

/* The ports are taken before the worlds are loaded, so that probes are answered meanwhile. */
static bool start(process *own, cairn_error *error)
{
    const cairn_server_settings *settings = &own->settings;
    if (!(own->log = cairn_log_create(settings->log, error))) {
        return false;
    }
    if (!cairn_access_load(&own->access, access_files(settings), error) ||
        !cairn_listener_open(&own->listener, &settings->service.listen, error) ||
        !create_host(own, error) || !start_monitor(own, error) ||
        !cairn_host_load(own->host, error)) {
        return false;
    }
    own->access.admits_guests = settings->service.guests;
    own->access.trusts_all = own->listener.is_loopback;
    warn_about_access(own);
    return start_service(own, error) && cairn_host_start(own->host, own->service, error) &&
           join_cluster(own, error);
}

static bool reload(void *context, cairn_error *error)
{
    process *own = context;
    const cairn_server_settings *settings = &own->settings;
    cairn_access access = own->access;
    if (!cairn_access_reload(&access, access_files(settings), error) ||
        !cairn_service_renew_certificate(own->service, error)) {
        return false;
    }
    own->access = access;
    cairn_service_set_access(own->service, &access);
    warn_about_access(own);
    return true;
}

static bool serve_until_stopped(process *own)
{
    cairn_daemon_announce(own->monitor, &own->listener.address, own->log);
    const char *signal_name = cairn_daemon_run(reload, own, own->log);
    if (own->cluster) {
        cairn_cluster_hand_over(own->cluster);
    }
    return stop(own, signal_name);
}

static void release(process *own)
{
    cairn_monitor_stop(own->monitor);
    cairn_service_destroy(own->service);
    cairn_host_destroy(own->host);
    cairn_cluster_destroy(own->cluster);
    cairn_listener_close(&own->listener);
    cairn_log_destroy(own->log);
    free(own);
}

int main(int argc, char *argv[])
{
    cairn_server_settings settings;
    int status = EXIT_SUCCESS;
    if (!cairn_server_settings_parse(argc, argv, &settings, &status)) {
        return status;
    }
    if (settings.list_scenes) {
        cairn_builtin_scenes_print(stdout);
        return EXIT_SUCCESS;
    }
    cairn_daemon_prepare();
    process *own = cairn_allocate(1, sizeof *own);
    own->settings = settings;
    cairn_error error;
    const bool is_started = start(own, &error);
    if (is_started && !serve_until_stopped(own)) {
        status = EXIT_FAILURE;
    }
    release(own);
    return is_started ? status : cairn_program_fail(&CAIRN_SERVER_PROGRAM, &error);
}
