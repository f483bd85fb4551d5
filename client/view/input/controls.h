/* Turns the window's mouse and key events into what the user means by them. */
#pragma once

#include "client/view/input/keymap.h"
#include "client/view/scene/camera.h"

#include <SDL_events.h>

#define CAIRN_CLICK_SLOP 4.0f /* points that a click may wander before it is a drag */

typedef enum cairn_action_kind {
    CAIRN_ACTION_NONE,
    /* The left button: a press, and then either a click, or drags and a release. */
    CAIRN_ACTION_PRESS,
    CAIRN_ACTION_CLICK,
    CAIRN_ACTION_DRAG,
    CAIRN_ACTION_RELEASE,
    CAIRN_ACTION_SELECT,
    CAIRN_ACTION_ROTATE,
    CAIRN_ACTION_PAN,
    CAIRN_ACTION_ZOOM,
    CAIRN_ACTION_FRAME,
    CAIRN_ACTION_FOLLOW,
    CAIRN_ACTION_SWITCH_CAMERA,
    CAIRN_ACTION_PAUSE,
    CAIRN_ACTION_STEP,
    CAIRN_ACTION_RESET,
    CAIRN_ACTION_EXPLODE,
    CAIRN_ACTION_REMOVE,
    CAIRN_ACTION_SEEK,  /* by `amount` seconds */
    CAIRN_ACTION_SPEED, /* times `amount` */
    CAIRN_ACTION_JUMP,
    CAIRN_ACTION_FIRE, /* a press of the left button while the pointer is locked */
    CAIRN_ACTION_LABELS,
    CAIRN_ACTION_CONTACTS,
    CAIRN_ACTION_TRUE_POSE,
    CAIRN_ACTION_INTERPOLATION,
    CAIRN_ACTION_JOINTS,
    CAIRN_ACTION_TINT,
    CAIRN_ACTION_PANELS,
    CAIRN_ACTION_HELP,
    CAIRN_ACTION_DISMISS,
    /* For the window. */
    CAIRN_ACTION_SCREENSHOT,
    CAIRN_ACTION_FULL_SCREEN,
    CAIRN_ACTION_QUIT,
    CAIRN_ACTION_COUNT
} cairn_action_kind;

typedef struct cairn_action {
    cairn_action_kind kind;
    cairn_point pointer;
    cairn_point drag; /* since the last action of this drag */
    float amount;
} cairn_action;

/* A zeroed one is ready. */
typedef struct cairn_controls {
    const cairn_keymap *keymap; /* borrowed; may be NULL */
    cairn_point pointer;
    cairn_point anchor; /* where the button went down, or the drag was last reported */
    uint8_t button;     /* the one that is held, or zero; others are ignored meanwhile */
    bool shifted;       /* when it went down */
    bool dragging;
    uint32_t held_keys; /* a bit for each key that moves the camera or modifies another */
    bool playing;       /* Space jumps, a click locks the pointer, and Escape frees it */
    bool locked;        /* the pointer is hidden, and every move of it turns the view */
} cairn_controls;

/* `points_per_unit` converts the event's coordinates. */
cairn_action cairn_controls_read(cairn_controls *controls, const SDL_Event *event,
                                 float points_per_unit);

/* The pointer is locked as play begins. */
void cairn_controls_set_playing(cairn_controls *controls, bool playing);

/* How the held keys push the camera: right, up and forward. */
cairn_vec3 cairn_controls_push(const cairn_controls *controls);
