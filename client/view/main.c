/* cairn-view: shows a live world or a recording. */
#include "client/cli/output.h"
#include "client/cli/stop.h"
#include "client/view/app/interactive.h"
#include "client/view/app/screenshot.h"

#include <stdio.h>

/* NULL on failure. A server that is absent or refuses is no failure yet: the window shows that. */
static cairn_client *open_client(const cairn_view_settings *settings, const cairn_token *token,
                                 cairn_error *error)
{
    const cairn_address_text server = cairn_url_format(&settings->target.server);
    cairn_client_options options = CAIRN_CLIENT_OPTIONS_INIT;
    options.server = server.text;
    options.world = settings->target.world;
    options.player = settings->target.player;
    options.predict = true;
    options.focus = settings->focus.radius > 0 ? &settings->focus : NULL;
    options.budget = (double)settings->focus_flags.budget;
    options.token = token->size > 0 ? token->text : NULL;
    cairn_client *client = settings->recording ? cairn_client_open(settings->recording, NULL)
                                               : cairn_client_connect(&options);
    if (!client) {
        cairn_out_of_memory();
    }
    if (!settings->recording && settings->target.ca_file) {
        cairn_client_set_ca_file(client, settings->target.ca_file);
    }
    const cairn_client_info *info = cairn_client_get_info(client);
    if (info->state == CAIRN_CLIENT_FAILED) {
        cairn_error_set(error, CAIRN_ERROR_IO, "%s", info->reason);
        cairn_client_destroy(client);
        return NULL;
    }
    return client;
}

/* Whether the window had a world to show, and was not turned away from it. */
static bool check_outcome(cairn_view_session *session, cairn_error *error)
{
    const cairn_client_info *info = cairn_client_get_info(session->client);
    const bool retrying = info->state == CAIRN_CLIENT_RECONNECTING && session->frame->ready;
    return info->code == CAIRN_CLIENT_OK || retrying ||
           cairn_fail(error, CAIRN_ERROR_IO, "%s", info->reason);
}

static bool show(cairn_view_window *window, cairn_client *client,
                 const cairn_view_settings *settings, cairn_log *log, cairn_error *error)
{
    /* A screenshot's one line of failure says all that the session would log. */
    cairn_view_session session =
        cairn_session_make(client, settings->screenshot ? NULL : log, settings->requested,
                           cairn_window_measure(window).points);
    session.wanted_name = settings->follow ? settings->follow : settings->select;
    if (!settings->focus_flags.centre) {
        session.focus =
            (cairn_camera_focus){settings->focus.radius, .position = settings->requested.target};
    }
    session.following = settings->follow != NULL;
    session.panels = settings->overlay != CAIRN_OVERLAY_NONE;
    session.help = settings->overlay == CAIRN_OVERLAY_HELP;
    session.labels = settings->labels;
    session.contacts = settings->contacts;
    session.true_pose = settings->true_pose;
    session.keymap = &window->keymap;
    session.hints = !settings->screenshot;
    const bool shown = settings->screenshot
                           ? cairn_screenshot_run(window, &session, settings, error)
                           : cairn_interactive_run(window, &session, settings, error) &&
                                 check_outcome(&session, error);
    cairn_session_free(&session);
    return shown;
}

static bool run(const cairn_view_settings *settings, cairn_log *log, cairn_error *error)
{
    cairn_token token = {0};
    if (!settings->recording && !cairn_target_token(&settings->target, &token, error)) {
        return false;
    }
    cairn_client *client = open_client(settings, &token, error);
    if (!client) {
        return false;
    }
    char title[256];
    snprintf(title, sizeof title, "Cairn: %s", cairn_client_get_info(client)->source);
    const cairn_window_request request = {title, settings->size, (float)settings->scale,
                                          .visible = !settings->screenshot};
    cairn_view_window window;
    const bool shown = cairn_window_open(&window, request, log, error) &&
                       show(&window, client, settings, log, error);
    cairn_window_close(&window);
    cairn_client_destroy(client);
    return shown;
}

int main(int argc, char *argv[])
{
    cairn_output_prepare();
    cairn_view_settings settings;
    int status = EXIT_SUCCESS;
    if (!cairn_view_settings_parse(argc, argv, &settings, &status)) {
        return status;
    }
    cairn_stop_catch_signals();
    cairn_error error;
    cairn_log *log = cairn_log_create(settings.log, &error);
    const bool done = log && run(&settings, log, &error);
    cairn_log_destroy(log);
    return done ? EXIT_SUCCESS : cairn_program_fail(&CAIRN_VIEW_PROGRAM, &error);
}
