/* The viewer's whole state, apart from the window: what it follows, how it looks at that, and what
 * the user is doing to it. It needs no display, and takes its time from the client's clock. */
#pragma once

#include "client/view/input/controls.h"
#include "client/view/overlay/overlay.h"
#include "client/view/scene/auto_frame.h"
#include "client/view/session/avatar.h"
#include "client/view/session/body_details.h"
#include "client/view/session/camera_focus.h"
#include "client/view/session/contact_watch.h"
#include "client/view/session/joint_watch.h"
#include "client/view/session/tools.h"
#include "common/log/log.h"

/* What a drag with the left button has turned out to be. */
typedef enum cairn_drag_kind {
    CAIRN_DRAG_UNDECIDED,
    CAIRN_DRAG_ROTATE,
    CAIRN_DRAG_GRAB,
    CAIRN_DRAG_SCRUB,
} cairn_drag_kind;

/* How much of a world the camera has been pointed at. */
typedef enum cairn_framed {
    CAIRN_FRAMED_NOTHING,
    CAIRN_FRAMED_SCENERY, /* it frames again when the first dynamic body comes */
    CAIRN_FRAMED_ALL,     /* or the user has taken over */
} cairn_framed;

/* Where the user asked the camera to start. */
typedef struct cairn_camera_request {
    cairn_camera_angles angles;
    float distance; /* zero to fit the scene */
    bool aimed;     /* at `target`, rather than at the scene */
    cairn_position target;
    bool has_yaw; /* otherwise a player starts by facing the world's origin */
} cairn_camera_request;

typedef struct cairn_view_session {
    cairn_client *client;       /* borrowed */
    cairn_log *log;             /* borrowed; may be NULL */
    const cairn_keymap *keymap; /* borrowed; may be NULL */
    cairn_client_info info;     /* as of the last advance; ask the client for its texts */
    const cairn_client_frame *frame;
    cairn_graph_history history;
    cairn_view_scene scene;
    cairn_joint_watch joint_watch;
    cairn_contact_watch contact_watch;
    uint32_t subscribed; /* the types of event that were asked for */
    cairn_avatar_view avatar;

    cairn_camera camera;
    cairn_camera_request requested;
    cairn_camera_focus focus;
    cairn_viewpoint viewpoint;
    cairn_framed framed;
    cairn_auto_frame auto_frame;
    uint32_t reconnects_in_epoch; /* the count when the epoch on show began */
    bool following;

    const char *wanted_name; /* of a body to select once it is there; borrowed; may be NULL */
    cairn_body_details details;

    cairn_tools tools;
    cairn_drag_kind drag;
    cairn_point pointer;
    cairn_vec3 gravity;
    bool
        requested_paused; /* the stream shows a pause late, and a quick second press must undo it */
    double pause_pending_until;

    cairn_label_choice labels;
    bool contacts, true_pose;
    bool pointer_locked;
    bool interpolating, joints, panels, hints, help;
    char notice[CAIRN_ERROR_MESSAGE_SIZE];
    double notice_until;
} cairn_view_session;

/* Release with cairn_session_free. */
cairn_view_session cairn_session_make(cairn_client *client, cairn_log *log,
                                      cairn_camera_request requested, cairn_point window);
void cairn_session_free(cairn_view_session *session);

/* Goes on to the present. `push` moves the avatar, or else the camera: see cairn_camera_move. */
void cairn_session_advance(cairn_view_session *session, cairn_point window, cairn_vec3 push);

/* From the first frame with the player's body, and through any gap before it gets another. */
static inline bool cairn_session_is_playing(const cairn_view_session *session)
{
    return session->camera.mode == CAIRN_CAMERA_CHASE;
}

/* Blocks until that time on the monotonic clock, while the client times what arrives. */
void cairn_session_wait_until(cairn_view_session *session, double deadline);

/* Ignores the actions that are for the window. */
void cairn_session_act(cairn_view_session *session, cairn_action action);

/* Points the camera at the scene at once, as far as the user's request leaves that open. */
void cairn_session_frame(cairn_view_session *session);

/* From now on, only the user moves the camera. */
void cairn_session_take_camera(cairn_view_session *session);

/* Takes CAIRN_NO_ID. */
void cairn_session_select(cairn_view_session *session, cairn_id id);

/* Shows one line for a few seconds. */
void cairn_session_notify(cairn_view_session *session, const char *format, ...) CAIRN_PRINTF(2, 3);

/* Valid until the next call on the session or its client. */
cairn_overlay cairn_session_overlay(cairn_view_session *session);
