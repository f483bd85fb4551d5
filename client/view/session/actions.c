/* What each of the user's actions does to a session. */
#include "client/view/scene/framing.h"
#include "client/view/session/session.h"

#define PAUSE_PENDING_SECONDS 1.0 /* longer than the stream takes to show a pause */
#define SLOWEST_PLAYBACK (1.0 / 16)
#define FASTEST_PLAYBACK 16.0

static bool is_recording(const cairn_view_session *session)
{
    return session->info.state == CAIRN_CLIENT_PLAYING;
}

static bool can_command(const cairn_view_session *session)
{
    return session->info.state == CAIRN_CLIENT_CONNECTED && session->info.can_command;
}

/* Says why not, if not. */
static bool may_command(cairn_view_session *session)
{
    if (is_recording(session)) {
        cairn_session_notify(session, "A recording cannot be changed");
    } else if (*cairn_client_get_info(session->client)->player) {
        cairn_session_notify(session, "A player cannot do that: open a viewer without --player");
    } else if (session->info.state == CAIRN_CLIENT_CONNECTED && !session->info.can_command) {
        cairn_session_notify(session, "View only: changing this world needs its control token");
    }
    return can_command(session);
}

static cairn_pick pick_at(const cairn_view_session *session, cairn_point point,
                          bool with_transparent)
{
    const cairn_ray ray = {session->viewpoint.eye, cairn_viewpoint_ray(&session->viewpoint, point),
                           INFINITY};
    return cairn_view_scene_pick(&session->scene, ray, with_transparent);
}

static void scrub(cairn_view_session *session, cairn_point pointer)
{
    const float share = cairn_timeline_share_at(session->viewpoint.window, pointer);
    cairn_client_seek(session->client, share * session->info.duration);
}

static void select_body(cairn_view_session *session, cairn_action action)
{
    const cairn_view_object *object = pick_at(session, action.pointer, true).object;
    cairn_session_select(session, object && object->role != CAIRN_ROLE_GROUND ? object->id : 0);
}

static void rotate(cairn_view_session *session, cairn_action action)
{
    cairn_session_take_camera(session);
    cairn_camera_rotate(&session->camera, action.drag);
}

static void pan(cairn_view_session *session, cairn_action action)
{
    session->following = false;
    cairn_session_take_camera(session);
    cairn_camera_pan(&session->camera, action.drag, session->viewpoint.window);
}

static void zoom(cairn_view_session *session, cairn_action action)
{
    if (session->tools.holding) {
        cairn_tools_change_depth(&session->tools, action.amount);
    } else {
        cairn_session_take_camera(session);
        cairn_camera_zoom(&session->camera, action.amount);
    }
}

static void press(cairn_view_session *session, cairn_action action)
{
    const cairn_rect timeline = cairn_timeline_rect(session->viewpoint.window);
    session->drag = CAIRN_DRAG_UNDECIDED;
    if (is_recording(session) && session->panels && !session->help &&
        cairn_rect_contains(timeline, action.pointer)) {
        session->drag = CAIRN_DRAG_SCRUB;
        scrub(session, action.pointer);
    } else {
        session->auto_frame.active = false; /* or it would move what the user is aiming at */
    }
    cairn_tools_press(&session->tools, &session->viewpoint,
                      pick_at(session, action.pointer, false));
}

static void click(cairn_view_session *session, cairn_action action)
{
    if (session->drag == CAIRN_DRAG_SCRUB) {
        return;
    }
    if (session->help) {
        session->help = false;
    } else if (is_recording(session)) {
        select_body(session, action);
    } else if (may_command(session)) {
        cairn_tools_shoot(session->client, cairn_aim_shot(&session->scene, &session->viewpoint,
                                                          action.pointer, session->gravity));
        uint64_t request = 0;
        cairn_client_status(session->client, &request); /* the gravity may have been changed */
    }
}

static void drag(cairn_view_session *session, cairn_action action)
{
    if (session->drag == CAIRN_DRAG_UNDECIDED) {
        const bool grabbed = can_command(session) &&
                             cairn_tools_grab(&session->tools, session->client, &session->scene);
        session->drag = grabbed ? CAIRN_DRAG_GRAB : CAIRN_DRAG_ROTATE;
        /* Following a body that follows the camera would run away. */
        session->following &= !grabbed || session->tools.body != session->scene.selected;
    }
    if (session->drag == CAIRN_DRAG_ROTATE) {
        rotate(session, action);
    } else if (session->drag == CAIRN_DRAG_SCRUB) {
        scrub(session, action.pointer);
    }
}

static void seek(cairn_view_session *session, cairn_action action)
{
    const double position = cairn_client_get_info(session->client)->position;
    cairn_client_seek(session->client, position + action.amount);
}

static void change_speed(cairn_view_session *session, cairn_action action)
{
    const double speed = cairn_client_get_info(session->client)->speed * action.amount;
    cairn_client_set_playback_speed(session->client,
                                    fmin(fmax(speed, SLOWEST_PLAYBACK), FASTEST_PLAYBACK));
}

static void explode(cairn_view_session *session, cairn_action action)
{
    const cairn_pick pick = pick_at(session, action.pointer, false);
    if (may_command(session) && pick.object) {
        cairn_tools_explode(session->client, pick.point, session->viewpoint.focus);
    }
}

static void frame_scene(cairn_view_session *session)
{
    cairn_view_bounds bounds;
    if (cairn_view_scene_bounds_of_interest(&session->scene, &bounds)) {
        session->following = false;
        session->auto_frame = cairn_auto_frame_make(bounds);
        cairn_camera_frame(&session->camera, bounds, session->viewpoint.window);
    }
}

static void toggle_following(cairn_view_session *session)
{
    const cairn_view_object *object =
        cairn_view_scene_find(&session->scene, session->scene.selected);
    if (!object) {
        cairn_session_notify(session, "Right-click a body first");
        return;
    }
    session->following = !session->following;
    if (session->following) {
        cairn_session_take_camera(session);
        session->camera.mode = CAIRN_CAMERA_ORBIT;
        cairn_camera_glide_to(&session->camera, object->pose.position);
    }
}

static void switch_camera(cairn_view_session *session)
{
    const bool flying = session->camera.mode == CAIRN_CAMERA_FLY;
    session->camera.mode = flying ? CAIRN_CAMERA_ORBIT : CAIRN_CAMERA_FLY;
    cairn_session_take_camera(session);
    session->following = false;
}

static void set_paused(cairn_view_session *session, bool paused)
{
    session->requested_paused = paused;
    session->pause_pending_until = session->frame->wall + PAUSE_PENDING_SECONDS;
    (paused ? cairn_client_pause : cairn_client_resume)(session->client, NULL);
}

static void toggle_pause(cairn_view_session *session)
{
    if (is_recording(session)) {
        const cairn_client_info info = *cairn_client_get_info(session->client);
        const bool ended = info.position >= info.duration;
        if (ended) {
            cairn_client_seek(session->client, 0);
        }
        cairn_client_set_playback_paused(session->client, !ended && !info.playback_paused);
    } else if (may_command(session)) {
        const bool pending = session->frame->wall < session->pause_pending_until;
        set_paused(session, !(pending ? session->requested_paused : session->frame->paused));
    }
}

static void step(cairn_view_session *session)
{
    if (is_recording(session)) {
        const cairn_client_info info = *cairn_client_get_info(session->client);
        cairn_client_set_playback_paused(session->client, true);
        cairn_client_seek(session->client, info.position + 1 / info.tick_rate);
    } else if (may_command(session)) {
        set_paused(session, true);
        cairn_client_step(session->client, 1, NULL);
    }
}

static void reset(cairn_view_session *session)
{
    if (is_recording(session)) {
        cairn_client_seek(session->client, 0);
    } else if (may_command(session)) {
        cairn_client_reset(session->client, NULL);
    }
}

static void remove_selected(cairn_view_session *session)
{
    if (session->scene.selected != CAIRN_NO_ID && may_command(session)) {
        cairn_client_remove(session->client, session->scene.selected, NULL);
    }
}

static void end_drag(cairn_view_session *session)
{
    /* The last of a quick drag may not have been sent yet. */
    cairn_tools_drag(&session->tools, session->client, &session->scene, &session->viewpoint,
                     session->pointer);
    cairn_tools_release(&session->tools, session->client);
}

static void toggle_interpolation(cairn_view_session *session)
{
    session->interpolating = !session->interpolating;
    cairn_client_set_interpolation(session->client, session->interpolating ? CAIRN_CLIENT_CUBIC
                                                                           : CAIRN_CLIENT_NEWEST);
    cairn_log_debug(session->log, "interpolation %s", session->interpolating ? "on" : "off");
}

static void toggle_joints(cairn_view_session *session)
{
    session->joints = !session->joints;
    cairn_session_notify(session, "Joints %s", session->joints ? "shown" : "hidden");
}

static void cycle_tint(cairn_view_session *session)
{
    static const char *const notices[CAIRN_TINT_COUNT] = {
        [CAIRN_TINT_UNCOLORED] = "Sleepers are blue, unless they have a colour",
        [CAIRN_TINT_NONE] = "No sleepers are blue",
        [CAIRN_TINT_ALL] = "All sleepers are blue"};
    session->scene.tinting = (session->scene.tinting + 1) % CAIRN_TINT_COUNT;
    cairn_session_notify(session, "%s", notices[session->scene.tinting]);
}

static void cycle_labels(cairn_view_session *session)
{
    static const char *const notices[CAIRN_LABELS_COUNT] = {
        [CAIRN_LABELS_PLAYERS] = "Names of players",
        [CAIRN_LABELS_ALL] = "Names of all bodies",
        [CAIRN_LABELS_NONE] = "No names"};
    session->labels = (session->labels + 1) % CAIRN_LABELS_COUNT;
    cairn_session_notify(session, "%s", notices[session->labels]);
}

static void toggle_contacts(cairn_view_session *session)
{
    session->contacts = !session->contacts;
    cairn_session_notify(session, "Contacts %s", session->contacts ? "shown" : "hidden");
}

static void toggle_true_pose(cairn_view_session *session)
{
    session->true_pose = !session->true_pose;
    cairn_session_notify(session, "The server's pose of %s is %s",
                         cairn_session_is_playing(session) ? "your avatar and the selected body"
                                                           : "the selected body",
                         session->true_pose ? "outlined" : "hidden");
}

static void jump(cairn_view_session *session)
{
    session->avatar.jump = true;
}

static void fire(cairn_view_session *session)
{
    cairn_avatar_fire(session->client, &session->viewpoint, session->frame->time);
}

static void toggle_panels(cairn_view_session *session)
{
    session->panels = !session->panels;
}

static void toggle_help(cairn_view_session *session)
{
    session->help = !session->help;
}

static void dismiss(cairn_view_session *session)
{
    if (session->help) {
        session->help = false;
    } else {
        cairn_session_select(session, CAIRN_NO_ID);
    }
}

/* Each action has at most one of the two. */
static const struct {
    void (*with_details)(cairn_view_session *session, cairn_action action);
    void (*plain)(cairn_view_session *session);
} handlers[CAIRN_ACTION_COUNT] = {
    [CAIRN_ACTION_PRESS] = {press, NULL},
    [CAIRN_ACTION_CLICK] = {click, NULL},
    [CAIRN_ACTION_DRAG] = {drag, NULL},
    [CAIRN_ACTION_RELEASE] = {NULL, end_drag},
    [CAIRN_ACTION_SELECT] = {select_body, NULL},
    [CAIRN_ACTION_ROTATE] = {rotate, NULL},
    [CAIRN_ACTION_PAN] = {pan, NULL},
    [CAIRN_ACTION_ZOOM] = {zoom, NULL},
    [CAIRN_ACTION_FRAME] = {NULL, frame_scene},
    [CAIRN_ACTION_FOLLOW] = {NULL, toggle_following},
    [CAIRN_ACTION_SWITCH_CAMERA] = {NULL, switch_camera},
    [CAIRN_ACTION_PAUSE] = {NULL, toggle_pause},
    [CAIRN_ACTION_STEP] = {NULL, step},
    [CAIRN_ACTION_RESET] = {NULL, reset},
    [CAIRN_ACTION_EXPLODE] = {explode, NULL},
    [CAIRN_ACTION_REMOVE] = {NULL, remove_selected},
    [CAIRN_ACTION_SEEK] = {seek, NULL},
    [CAIRN_ACTION_SPEED] = {change_speed, NULL},
    [CAIRN_ACTION_INTERPOLATION] = {NULL, toggle_interpolation},
    [CAIRN_ACTION_JOINTS] = {NULL, toggle_joints},
    [CAIRN_ACTION_TINT] = {NULL, cycle_tint},
    [CAIRN_ACTION_LABELS] = {NULL, cycle_labels},
    [CAIRN_ACTION_CONTACTS] = {NULL, toggle_contacts},
    [CAIRN_ACTION_TRUE_POSE] = {NULL, toggle_true_pose},
    [CAIRN_ACTION_JUMP] = {NULL, jump},
    [CAIRN_ACTION_FIRE] = {NULL, fire},
    [CAIRN_ACTION_PANELS] = {NULL, toggle_panels},
    [CAIRN_ACTION_HELP] = {NULL, toggle_help},
    [CAIRN_ACTION_DISMISS] = {NULL, dismiss},
};

static bool moves_the_target(cairn_action_kind kind)
{
    return kind == CAIRN_ACTION_PAN || kind == CAIRN_ACTION_FRAME || kind == CAIRN_ACTION_FOLLOW ||
           kind == CAIRN_ACTION_SWITCH_CAMERA;
}

void cairn_session_act(cairn_view_session *session, cairn_action action)
{
    if (cairn_session_is_playing(session) && moves_the_target(action.kind)) {
        return;
    }
    if (handlers[action.kind].with_details) {
        session->pointer = action.pointer;
        handlers[action.kind].with_details(session, action);
    } else if (handlers[action.kind].plain) {
        handlers[action.kind].plain(session);
    }
}
