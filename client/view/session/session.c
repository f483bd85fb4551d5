#include "client/view/session/session.h"

#include "client/view/scene/convert.h"
#include "client/view/scene/framing.h"
#include "common/os/clock.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#define NOTICE_SECONDS 3.0
#define NOTICE_FADE_SECONDS 0.4

cairn_session cairn_session_make(cairn_client *client, cairn_log *log, cairn_camera_wish wish,
                                 cairn_point window)
{
    cairn_session session = {.client = client,
                             .log = log,
                             .frame = cairn_client_sample(client),
                             .stage = cairn_stage_make(),
                             .camera = cairn_camera_default(),
                             .wish = wish,
                             .interpolating = true,
                             .joints = true,
                             .panels = true};
    session.camera.angles = wish.angles;
    session.viewpoint = cairn_camera_viewpoint(&session.camera, window);
    return session;
}

void cairn_session_free(cairn_session *session)
{
    cairn_stage_free(&session->stage);
    cairn_joint_watch_clear(&session->joint_watch);
}

void cairn_session_notify(cairn_session *session, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(session->notice, sizeof session->notice, format, arguments);
    va_end(arguments);
    session->notice_until = session->frame->wall + NOTICE_SECONDS;
    cairn_log_debug(session->log, "%s", session->notice);
}

void cairn_session_select(cairn_session *session, cairn_id id)
{
    const cairn_client_body *body = cairn_client_find(session->client, id);
    if (body) {
        const char *name = body->definition->name;
        cairn_log_debug(session->log, "selected body %" PRIu64 " %s", id, name ? name : "");
    }
    if (body && session->following) {
        cairn_camera_glide_to(&session->camera, position_from_client(body->position));
    }
    session->following &= body != NULL;
    session->wanted_name = NULL;
    cairn_stage_select(&session->stage, body ? id : CAIRN_NO_ID);
}

void cairn_session_take_camera(cairn_session *session)
{
    session->director.active = false;
    if (session->framed == CAIRN_FRAMED_SCENERY) {
        session->framed = CAIRN_FRAMED_ALL;
    }
}

void cairn_session_frame(cairn_session *session)
{
    cairn_camera *camera = &session->camera;
    const cairn_point window = session->viewpoint.window;
    const cairn_actor *selected = cairn_stage_find(&session->stage, session->stage.selected);
    cairn_bounds bounds;
    if (cairn_stage_subject(&session->stage, &bounds)) {
        cairn_camera_frame(camera, bounds, window);
        session->framed = session->frame->awake_count + session->frame->asleep_count > 0
                              ? CAIRN_FRAMED_ALL
                              : CAIRN_FRAMED_SCENERY;
        session->director = cairn_director_make(bounds);
        session->director.active =
            !session->following && !session->wish.aimed && session->wish.distance == 0;
    }
    if (selected && session->following) {
        camera->target = selected->pose.position;
    } else if (session->wish.aimed) {
        camera->target = session->wish.target;
    }
    if (session->wish.distance > 0) {
        camera->goal_distance = session->wish.distance;
    }
    cairn_camera_settle(camera);
    session->viewpoint = cairn_camera_viewpoint(camera, window);
    cairn_stage_clear_the_view(&session->stage, &session->viewpoint);
}

static void log_state(const cairn_session *session, const cairn_client_info *info)
{
    if (info->state == CAIRN_CLIENT_CONNECTED) {
        cairn_log_info(session->log, "connected to %s%s", info->source,
                       info->can_command ? "" : ", view only");
    } else if (info->state == CAIRN_CLIENT_RECONNECTING) {
        cairn_log_warn(session->log, "%s; trying again", info->reason);
    } else if (info->state == CAIRN_CLIENT_REFUSED || info->state == CAIRN_CLIENT_FAILED) {
        cairn_log_error(session->log, "%s", info->reason);
    } else if (info->truncated) {
        cairn_log_warn(session->log, "%s is cut off; it plays up to the cut", info->source);
    }
}

/* Ids, grabs and requests mean nothing in another connection or epoch. */
static void follow_connection(cairn_session *session)
{
    const cairn_client_info before = session->info;
    session->info = *cairn_client_get_info(session->client);
    const cairn_client_info *info = &session->info;
    const bool restarted = info->restarts != before.restarts;
    if (info->state != before.state) {
        log_state(session, info);
    }
    if (info->state != before.state || info->reconnects != before.reconnects || restarted) {
        session->hand = (cairn_hand){0};
        session->probe = (cairn_probe){0};
        cairn_joint_watch_clear(&session->joint_watch);
        if (info->state == CAIRN_CLIENT_CONNECTED && info->can_command) {
            uint64_t request = 0;
            cairn_client_status(session->client, &request); /* for the gravity */
        }
    }
}

static void take_gravity(cairn_session *session, cairn_client_value status)
{
    const cairn_client_value list = cairn_client_value_get(status, "gravity");
    const cairn_vec3 gravity = vec3_from_client(
        (cairn_client_vector){cairn_client_value_number(cairn_client_value_at(list, 0), 0),
                              cairn_client_value_number(cairn_client_value_at(list, 1), 0),
                              cairn_client_value_number(cairn_client_value_at(list, 2), 0)});
    session->gravity = vec3_is_finite(gravity) ? gravity : (cairn_vec3){0};
}

static void take_reply(cairn_session *session, const cairn_client_reply *reply)
{
    if (cairn_joint_watch_take(&session->joint_watch, reply) ||
        cairn_probe_take(&session->probe, reply)) {
        return;
    }
    if (reply->status) {
        take_gravity(session, reply->result);
    } else if (reply->id_count == 1) {
        cairn_hand_count_shot(&session->hand, session->client, reply->ids[0]);
    } else if (reply->code != CAIRN_CLIENT_OK && reply->code != CAIRN_CLIENT_NOT_FOUND &&
               reply->code != CAIRN_CLIENT_DISCONNECTED) {
        /* The picture itself shows that a body has gone or the link is down. */
        cairn_session_notify(session, "Refused: %s", reply->message);
    }
}

static void ask_server(cairn_session *session, double now)
{
    if (session->joints) {
        cairn_joint_watch_poll(&session->joint_watch, session->client, now);
    }
    cairn_probe_poll(&session->probe, session->client,
                     cairn_client_find(session->client, session->stage.selected), now);
    cairn_hand_pull(&session->hand, session->client, &session->stage, &session->viewpoint,
                    session->pointer);
}

static void keep_selection(cairn_session *session)
{
    const cairn_id selected = session->stage.selected;
    if (session->wanted_name) {
        const cairn_client_body *body =
            cairn_client_find_named(session->client, session->wanted_name);
        if (body) {
            cairn_session_select(session, body->id);
        }
    } else if (selected != CAIRN_NO_ID && !cairn_stage_find(&session->stage, selected)) {
        cairn_session_select(session, CAIRN_NO_ID);
    }
}

static void move_camera(cairn_session *session, cairn_point window, cairn_vec3 push, float seconds)
{
    cairn_camera *camera = &session->camera;
    const cairn_actor *selected = cairn_stage_find(&session->stage, session->stage.selected);
    if (!vec3_is_zero(push)) {
        session->following = false;
        cairn_session_take_camera(session);
        cairn_camera_move(camera, push, seconds);
    } else if (selected && session->following) {
        camera->target = selected->pose.position;
    }
    cairn_director_advance(&session->director, &session->stage, camera, window, seconds);
    cairn_camera_advance(camera, seconds);
    session->viewpoint = cairn_camera_viewpoint(camera, window);
    cairn_stage_clear_the_view(&session->stage, &session->viewpoint);
}

static bool needs_framing(const cairn_session *session)
{
    const cairn_client_frame *frame = session->frame;
    return (session->framed == CAIRN_FRAMED_NOTHING && frame->body_count > 0) ||
           (session->framed == CAIRN_FRAMED_SCENERY &&
            frame->awake_count + frame->asleep_count > 0);
}

/* A reset keeps the view, but a server that comes back with a new world may have another scene. */
static void notice_new_world(cairn_session *session, uint64_t epoch_before)
{
    if (session->frame->epoch != epoch_before) {
        if (session->info.reconnects != session->reconnects_in_epoch) {
            session->framed = CAIRN_FRAMED_NOTHING;
        }
        session->reconnects_in_epoch = session->info.reconnects;
    }
}

void cairn_session_advance(cairn_session *session, cairn_point window, cairn_vec3 push)
{
    const cairn_client_frame before = *session->frame;
    cairn_client_poll(session->client);
    const cairn_client_frame *frame = session->frame = cairn_client_sample(session->client);
    const float seconds =
        (float)cairn_dt_clamp(frame->wall - before.wall, CAIRN_DEFAULT_MAX_DT).used;
    follow_connection(session);
    notice_new_world(session, before.epoch);
    cairn_history_note(&session->history, frame, &session->info);
    for (const cairn_client_reply *reply; (reply = cairn_client_next_reply(session->client));) {
        take_reply(session, reply);
    }

    cairn_stage_update(&session->stage, frame, seconds);
    keep_selection(session);
    move_camera(session, window, push, seconds);
    if (needs_framing(session)) {
        cairn_session_frame(session);
        cairn_log_debug(session->log, "framed %zu bodies", frame->body_count);
    }
    if (session->info.state == CAIRN_CLIENT_CONNECTED) {
        ask_server(session, frame->wall);
    }
    const cairn_shown_joint_array *joints = &session->joint_watch.joints;
    cairn_stage_fit_joints(&session->stage, joints->items, session->joints ? joints->count : 0);
}

void cairn_session_wait_until(cairn_session *session, double deadline)
{
    for (double left; (left = deadline - cairn_monotonic_seconds()) > 0;) {
        const cairn_client_state state = cairn_client_wait(session->client, left);
        if (state == CAIRN_CLIENT_REFUSED || state == CAIRN_CLIENT_FAILED ||
            state == CAIRN_CLIENT_PLAYING) {
            cairn_sleep_seconds(fmax(deadline - cairn_monotonic_seconds(), 0));
        }
    }
}

static bool find_grip(const cairn_session *session, cairn_point *point)
{
    const cairn_actor *held = cairn_stage_find(&session->stage, session->hand.body);
    if (!session->hand.holding || !held) {
        return false;
    }
    const cairn_position grip = pose_place(held->pose, session->hand.grip);
    return cairn_viewpoint_project(&session->viewpoint, position_sub(grip, session->viewpoint.eye),
                                   point);
}

cairn_overlay cairn_session_overlay(cairn_session *session)
{
    const cairn_id selected = session->stage.selected;
    const double notice_left = session->notice_until - session->frame->wall;
    cairn_overlay overlay = {
        .frame = session->frame,
        .history = &session->history,
        .selected = cairn_client_find(session->client, selected),
        .motion = session->probe.motion.id == selected ? &session->probe.motion : NULL,
        .material = session->probe.material.id == selected ? &session->probe.material : NULL,
        .following = session->following,
        .flying = session->camera.mode == CAIRN_CAMERA_FLY,
        .interpolating = session->interpolating,
        .hand = session->pointer,
        .notice = notice_left > 0 ? session->notice : NULL,
        .notice_opacity = (float)(notice_left / NOTICE_FADE_SECONDS),
        .panels = session->panels,
        .hints = session->hints,
        .help = session->help,
    };
    overlay.holding = find_grip(session, &overlay.grip);
    overlay.info = cairn_client_get_info(session->client);
    return overlay;
}
