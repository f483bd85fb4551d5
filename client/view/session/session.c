#include "client/view/session/session.h"

#include "client/view/scene/convert.h"
#include "client/view/scene/framing.h"
#include "common/os/clock.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define NOTICE_SECONDS 3.0
#define NOTICE_FADE_SECONDS 0.4
#define CHASE_DISTANCE 5.0f /* half heights of the avatar */

cairn_view_session cairn_session_make(cairn_client *client, cairn_log *log,
                                      cairn_camera_request requested, cairn_point window)
{
    cairn_view_session session = {.client = client,
                                  .log = log,
                                  .frame = cairn_client_sample(client),
                                  .scene = cairn_view_scene_make(),
                                  .camera = cairn_camera_default(),
                                  .requested = requested,
                                  .interpolating = true,
                                  .joints = true,
                                  .panels = true};
    session.camera.angles = requested.angles;
    session.viewpoint = cairn_camera_viewpoint(&session.camera, window);
    return session;
}

void cairn_session_free(cairn_view_session *session)
{
    cairn_view_scene_free(&session->scene);
    cairn_joint_watch_clear(&session->joint_watch);
}

void cairn_session_notify(cairn_view_session *session, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(session->notice, sizeof session->notice, format, arguments);
    va_end(arguments);
    session->notice_until = session->frame->wall + NOTICE_SECONDS;
    cairn_log_debug(session->log, "%s", session->notice);
}

void cairn_session_select(cairn_view_session *session, cairn_id id)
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
    cairn_view_scene_select(&session->scene, body ? id : CAIRN_NO_ID);
}

void cairn_session_take_camera(cairn_view_session *session)
{
    session->auto_frame.active = false;
    if (session->framed == CAIRN_FRAMED_SCENERY) {
        session->framed = CAIRN_FRAMED_ALL;
    }
}

void cairn_session_frame(cairn_view_session *session)
{
    if (cairn_session_is_playing(session)) {
        return;
    }
    cairn_camera *camera = &session->camera;
    const cairn_point window = session->viewpoint.window;
    const cairn_view_object *selected =
        cairn_view_scene_find(&session->scene, session->scene.selected);
    cairn_view_bounds bounds;
    if (cairn_view_scene_bounds_of_interest(&session->scene, &bounds)) {
        cairn_camera_frame(camera, bounds, window);
        session->framed = session->frame->awake_count + session->frame->asleep_count > 0
                              ? CAIRN_FRAMED_ALL
                              : CAIRN_FRAMED_SCENERY;
        session->auto_frame = cairn_auto_frame_make(bounds);
        session->auto_frame.active =
            !session->following && !session->requested.aimed && session->requested.distance == 0;
    }
    if (selected && session->following) {
        camera->target = selected->pose.position;
    } else if (session->requested.aimed) {
        camera->target = session->requested.target;
    }
    if (session->requested.distance > 0) {
        camera->goal_distance = session->requested.distance;
    }
    cairn_camera_settle(camera);
    session->viewpoint = cairn_camera_viewpoint(camera, window);
    cairn_view_scene_fade_occluders(&session->scene, &session->viewpoint);
}

static void log_state(const cairn_view_session *session, const cairn_client_info *info)
{
    if (info->state == CAIRN_CLIENT_CONNECTED && *info->player) {
        cairn_log_info(session->log, "connected to %s, as the player %s", info->source,
                       info->player);
    } else if (info->state == CAIRN_CLIENT_CONNECTED) {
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
static void follow_connection(cairn_view_session *session)
{
    const cairn_client_info before = session->info;
    session->info = *cairn_client_get_info(session->client);
    const cairn_client_info *info = &session->info;
    const bool restarted = info->restarts != before.restarts;
    if (info->state != before.state) {
        log_state(session, info);
        if (info->state == CAIRN_CLIENT_CONNECTED && *info->player && info->avatar == CAIRN_NO_ID) {
            cairn_session_notify(session, "This scene gives its players no avatar: try playground");
        }
    }
    if (info->state != before.state || info->reconnects != before.reconnects || restarted) {
        session->tools = (cairn_tools){0};
        session->details = (cairn_body_details){0};
        session->contact_watch = (cairn_contact_watch){0};
        session->subscribed = 0;
        cairn_joint_watch_clear(&session->joint_watch);
        if (info->state == CAIRN_CLIENT_CONNECTED && info->can_command) {
            uint64_t request = 0;
            cairn_client_status(session->client, &request); /* for the gravity */
        }
    }
}

static void take_gravity(cairn_view_session *session, cairn_client_value status)
{
    const cairn_client_value list = cairn_client_value_get(status, "gravity");
    const cairn_vec3 gravity = vec3_from_client(
        (cairn_client_vector){cairn_client_value_number(cairn_client_value_at(list, 0), 0),
                              cairn_client_value_number(cairn_client_value_at(list, 1), 0),
                              cairn_client_value_number(cairn_client_value_at(list, 2), 0)});
    session->gravity = vec3_is_finite(gravity) ? gravity : (cairn_vec3){0};
}

static void take_reply(cairn_view_session *session, const cairn_client_reply *reply)
{
    if (cairn_joint_watch_take(&session->joint_watch, reply) ||
        cairn_contact_watch_take(&session->contact_watch, reply) ||
        cairn_body_details_take(&session->details, reply)) {
        return;
    }
    if (reply->status) {
        take_gravity(session, reply->result);
    } else if (reply->id_count == 1) {
        cairn_tools_count_shot(&session->tools, session->client, reply->ids[0]);
    } else if (reply->code != CAIRN_CLIENT_OK && reply->code != CAIRN_CLIENT_NOT_FOUND &&
               reply->code != CAIRN_CLIENT_DISCONNECTED) {
        /* The picture itself shows that a body has gone or the link is down. */
        cairn_session_notify(session, "Refused: %s", reply->message);
    }
}

/* Text from a referee or a script is for the user. Other messages are for programs. */
static void take_event(cairn_view_session *session, const cairn_client_event *event)
{
    size_t size = 0;
    const char *text = cairn_client_value_text(event->data, &size);
    if (event->type == CAIRN_CLIENT_EVENT_JOINT_BROKEN) {
        cairn_joint_watch_drop(&session->joint_watch, event->joint);
    } else if (event->type == CAIRN_CLIENT_EVENT_MESSAGE && text && !*event->player) {
        cairn_session_notify(session, "%.*s", (int)size, text);
    }
}

static bool has_feature(const cairn_client_info *info, const char *word)
{
    const cairn_client_value words = cairn_client_value_get(info->welcome, "features");
    for (size_t i = cairn_client_value_count(words); i-- > 0;) {
        size_t size = 0;
        const char *text = cairn_client_value_text(cairn_client_value_at(words, i), &size);
        if (text && size == strlen(word) && memcmp(text, word, size) == 0) {
            return true;
        }
    }
    return false;
}

/* Each type is asked for by itself, so that messages stay if the server has no room for more. */
static void subscribe(cairn_view_session *session, cairn_client_event_type type)
{
    if (!(session->subscribed & type)) {
        session->subscribed |= type;
        cairn_client_subscribe(session->client, session->subscribed, NULL);
    }
}

static void carry_focus(cairn_view_session *session, double now)
{
    const cairn_id followed = session->following ? session->scene.selected : CAIRN_NO_ID;
    if (!(session->following && session->wanted_name)) { /* the hello has named that body */
        cairn_camera_focus_follow(&session->focus, session->client,
                                  cairn_session_is_playing(session)
                                      ? cairn_client_get_play(session->client)->body
                                      : followed,
                                  session->camera.target, now);
    }
}

static void ask_server(cairn_view_session *session, double now)
{
    carry_focus(session, now);
    if (session->subscribed == 0 &&
        has_feature(cairn_client_get_info(session->client), "messages")) {
        subscribe(session, CAIRN_CLIENT_EVENT_MESSAGE);
    }
    if (session->joint_watch.joints.count > 0) {
        subscribe(session, CAIRN_CLIENT_EVENT_JOINT_BROKEN);
    }
    if (session->contacts) {
        cairn_contact_watch_poll(&session->contact_watch, session->client, session->frame,
                                 session->scene.selected, session->camera.target);
    }
    if (session->joints) {
        cairn_joint_watch_poll(&session->joint_watch, session->client, now);
    }
    cairn_body_details_poll(&session->details, session->client,
                            cairn_client_find(session->client, session->scene.selected), now);
    cairn_tools_drag(&session->tools, session->client, &session->scene, &session->viewpoint,
                     session->pointer);
}

static void keep_selection(cairn_view_session *session)
{
    const cairn_id selected = session->scene.selected;
    if (session->wanted_name) {
        const cairn_client_body *body =
            cairn_client_find_named(session->client, session->wanted_name);
        if (body) {
            cairn_session_select(session, body->id);
        }
    } else if (selected != CAIRN_NO_ID && !cairn_view_scene_find(&session->scene, selected)) {
        cairn_session_select(session, CAIRN_NO_ID);
    }
}

static void move_camera(cairn_view_session *session, cairn_point window, cairn_vec3 push,
                        float seconds)
{
    cairn_camera *camera = &session->camera;
    const cairn_view_object *selected =
        cairn_view_scene_find(&session->scene, session->scene.selected);
    if (!vec3_is_zero(push)) {
        session->following = false;
        cairn_session_take_camera(session);
        cairn_camera_move(camera, push, seconds);
    } else if (selected && session->following) {
        camera->target = selected->pose.position;
    }
    cairn_auto_frame_advance(&session->auto_frame, &session->scene, camera, window, seconds);
    cairn_camera_advance(camera, seconds);
    session->viewpoint = cairn_camera_viewpoint(camera, window);
    cairn_view_scene_fade_occluders(&session->scene, &session->viewpoint);
}

static void begin_playing(cairn_view_session *session, const cairn_client_body *avatar)
{
    const float distance = session->requested.distance > 0
                               ? session->requested.distance
                               : CHASE_DISTANCE * (float)avatar->definition->shape->reach;
    cairn_camera *camera = &session->camera;
    *camera = (cairn_camera){CAIRN_CAMERA_CHASE, .angles = session->requested.angles,
                             .distance = distance, .goal_distance = distance};
    if (!session->requested.has_yaw) {
        camera->angles.yaw = atan2f((float)avatar->position.x, (float)avatar->position.z);
    }
    session->framed = CAIRN_FRAMED_ALL;
    cairn_log_debug(session->log, "playing as body %" PRIu64, avatar->id);
}

static void chase_avatar(cairn_view_session *session, const cairn_client_body *avatar,
                         cairn_point window, float seconds)
{
    cairn_camera_advance(&session->camera, seconds);
    if (avatar) {
        cairn_avatar_chase(&session->avatar, session->client, avatar, &session->camera, seconds);
    }
    session->viewpoint = cairn_camera_viewpoint(&session->camera, window);
}

static void show_true_poses(cairn_view_session *session)
{
    const cairn_client_play *play = cairn_client_get_play(session->client);
    const cairn_client_motion *motion = &session->details.motion;
    const bool has_selected = motion->id == session->scene.selected && motion->id != play->body;
    const cairn_ghost ghosts[] = {
        {play->predicted ? play->body : CAIRN_NO_ID,
         {position_from_client(play->server_position), quat_from_client(play->server_rotation)}},
        {has_selected ? motion->id : CAIRN_NO_ID,
         {position_from_client(motion->position), quat_from_client(motion->rotation)}}};
    cairn_view_scene_set_ghosts(&session->scene, ghosts,
                                session->true_pose ? CAIRN_COUNT_OF(ghosts) : 0);
}

static bool needs_framing(const cairn_view_session *session)
{
    const cairn_client_frame *frame = session->frame;
    if (cairn_session_is_playing(session)) {
        return false;
    }
    return (session->framed == CAIRN_FRAMED_NOTHING && frame->body_count > 0) ||
           (session->framed == CAIRN_FRAMED_SCENERY &&
            frame->awake_count + frame->asleep_count > 0);
}

/* A reset keeps the view, but a server that comes back with a new world may have another scene. */
static void notice_new_world(cairn_view_session *session, uint64_t epoch_before)
{
    if (session->frame->epoch != epoch_before) {
        if (session->info.reconnects != session->reconnects_in_epoch) {
            session->framed = CAIRN_FRAMED_NOTHING;
        }
        session->reconnects_in_epoch = session->info.reconnects;
    }
}

void cairn_session_advance(cairn_view_session *session, cairn_point window, cairn_vec3 push)
{
    const cairn_client_frame before = *session->frame;
    cairn_client_poll(session->client);
    if (cairn_session_is_playing(session)) {
        cairn_avatar_steer(&session->avatar, session->client, &session->camera, push);
    }
    const cairn_client_frame *frame = session->frame = cairn_client_sample(session->client);
    const float seconds =
        (float)cairn_dt_clamp(frame->wall - before.wall, CAIRN_DEFAULT_MAX_DT).used;
    follow_connection(session);
    notice_new_world(session, before.epoch);
    cairn_graph_history_note(&session->history, frame, &session->info);
    for (const cairn_client_reply *reply; (reply = cairn_client_next_reply(session->client));) {
        take_reply(session, reply);
    }
    for (const cairn_client_event *event;
         (event = cairn_client_next_shown_event(session->client));) {
        take_event(session, event);
    }

    cairn_view_scene_update(&session->scene, frame, seconds);
    keep_selection(session);
    const cairn_client_body *avatar =
        cairn_client_find(session->client, cairn_client_get_play(session->client)->body);
    if (avatar && !cairn_session_is_playing(session)) {
        begin_playing(session, avatar);
    }
    if (cairn_session_is_playing(session)) {
        chase_avatar(session, avatar, window, seconds);
    } else {
        move_camera(session, window, push, seconds);
    }
    show_true_poses(session);
    if (needs_framing(session)) {
        cairn_session_frame(session);
        cairn_log_debug(session->log, "framed %zu bodies", frame->body_count);
    }
    if (session->info.state == CAIRN_CLIENT_CONNECTED) {
        ask_server(session, frame->wall);
    }
    const cairn_shown_joint_array *joints = &session->joint_watch.joints;
    cairn_view_scene_set_joints(&session->scene, joints->items,
                                session->joints ? joints->count : 0);
}

void cairn_session_wait_until(cairn_view_session *session, double deadline)
{
    for (double left; (left = deadline - cairn_monotonic_seconds()) > 0;) {
        const cairn_client_state state = cairn_client_wait(session->client, left);
        if (state == CAIRN_CLIENT_REFUSED || state == CAIRN_CLIENT_FAILED ||
            state == CAIRN_CLIENT_PLAYING) {
            cairn_sleep_seconds(fmax(deadline - cairn_monotonic_seconds(), 0));
        }
    }
}

static bool find_anchor(const cairn_view_session *session, cairn_point *point)
{
    const cairn_view_object *held = cairn_view_scene_find(&session->scene, session->tools.body);
    if (!session->tools.holding || !held) {
        return false;
    }
    const cairn_position anchor = pose_place(held->pose, session->tools.anchor);
    return cairn_viewpoint_project(&session->viewpoint,
                                   position_sub(anchor, session->viewpoint.eye), point);
}

cairn_overlay cairn_session_overlay(cairn_view_session *session)
{
    const cairn_id selected = session->scene.selected;
    const double notice_left = session->notice_until - session->frame->wall;
    cairn_overlay overlay = {
        .frame = session->frame,
        .history = &session->history,
        .keymap = session->keymap,
        .selected = cairn_client_find(session->client, selected),
        .motion = session->details.motion.id == selected ? &session->details.motion : NULL,
        .material = session->details.material.id == selected ? &session->details.material : NULL,
        .following = session->following,
        .viewpoint = &session->viewpoint,
        .labels = session->labels,
        .contacts = session->contact_watch.contacts.items,
        .contact_count = session->contacts ? session->contact_watch.contacts.count : 0,
        .play = cairn_session_is_playing(session) ? cairn_client_get_play(session->client) : NULL,
        .pointer_locked = session->pointer_locked,
        .flying = session->camera.mode == CAIRN_CAMERA_FLY,
        .interpolating = session->interpolating,
        .pointer = session->pointer,
        .notice = notice_left > 0 ? session->notice : NULL,
        .notice_opacity = (float)(notice_left / NOTICE_FADE_SECONDS),
        .panels = session->panels,
        .hints = session->hints,
        .help = session->help,
    };
    overlay.holding = find_anchor(session, &overlay.anchor);
    overlay.info = cairn_client_get_info(session->client);
    return overlay;
}
