/* What the command line asks for. */
#pragma once

#include "client/cli/focus_flags.h"
#include "client/cli/target.h"
#include "client/view/render/quality.h"
#include "client/view/render/targets.h"
#include "client/view/session/session.h"

enum {
    CAIRN_MIN_WINDOW = 64,  /* a side, in points */
    CAIRN_MAX_WINDOW = 8192 /* a side, in pixels: what any graphics card of today can draw */
};

typedef enum cairn_overlay_choice {
    CAIRN_OVERLAY_PANELS,
    CAIRN_OVERLAY_HELP,
    CAIRN_OVERLAY_NONE,
} cairn_overlay_choice;

/* The texts point into the command line, and are NULL if not given. */
typedef struct cairn_view_settings {
    cairn_target target;
    cairn_focus_flags focus_flags;
    cairn_client_focus focus; /* the first; its radius is 0 for none */
    cairn_log_settings log;
    const char *recording;
    const char *screenshot;
    double seconds; /* negative if not given */
    const char *select, *follow;
    cairn_overlay_choice overlay;
    cairn_label_choice labels;
    bool contacts, true_pose;
    cairn_quality quality;
    double scale; /* pixels a point; zero to ask the display */
    cairn_point size;
    cairn_camera_request requested;
} cairn_view_settings;

extern const cairn_program CAIRN_VIEW_PROGRAM;

/* False if the program should end, with `*exit_status`. It has then said why. */
bool cairn_view_settings_parse(int argc, char *const argv[], cairn_view_settings *settings,
                               int *exit_status);
