/* Everything that is drawn over the scene. */
#pragma once

#include "client/view/input/keymap.h"
#include "client/view/overlay/canvas.h"
#include "client/view/overlay/history.h"

typedef struct cairn_body_material {
    uint64_t id;
    double mass, friction, restitution;
} cairn_body_material;

/* Which bodies have their names over them. */
typedef enum cairn_label_choice {
    CAIRN_LABELS_PLAYERS,
    CAIRN_LABELS_ALL,
    CAIRN_LABELS_NONE,
    CAIRN_LABELS_COUNT
} cairn_label_choice;

typedef struct cairn_shown_contact {
    cairn_position point;
    cairn_vec3 normal;
    double force; /* N */
} cairn_shown_contact;

/* What the overlay shows. All of it is borrowed. */
typedef struct cairn_overlay {
    const cairn_client_info *info;
    const cairn_client_frame *frame;
    const cairn_graph_history *history;
    const cairn_keymap *keymap; /* may be NULL */

    const cairn_client_body *selected; /* may be NULL, as may the next two */
    const cairn_client_motion *motion; /* the selected body's, from the server */
    const cairn_body_material *material;
    bool following;

    const cairn_viewpoint *viewpoint; /* may be NULL, for no labels or contacts */
    cairn_label_choice labels;
    const cairn_shown_contact *contacts;
    size_t contact_count;

    const cairn_client_play *play; /* NULL unless the user plays */
    bool pointer_locked;

    bool flying;
    bool interpolating;
    bool holding; /* a body, by a line from the first of these points to the second */
    cairn_point anchor, pointer;

    const char *notice; /* may be NULL */
    float notice_opacity;

    bool panels; /* without them, only trouble with the connection shows */
    bool hints;
    bool help;
} cairn_overlay;

void cairn_overlay_draw(cairn_canvas *canvas, const cairn_overlay *overlay);

/* The connection in a word or two, such as "View only". */
typedef struct cairn_connection_label {
    const char *title;
    cairn_rgba color;
} cairn_connection_label;

cairn_connection_label cairn_connection_label_of(const cairn_client_info *info,
                                                 const cairn_client_frame *frame);

/* Where a recording's timeline is in a window of this size, and which share of the recording a
 * point stands for, from 0 to 1. */
cairn_rect cairn_timeline_rect(cairn_point window);
float cairn_timeline_share_at(cairn_point window, cairn_point point);
