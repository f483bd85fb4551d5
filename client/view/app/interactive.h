/* The window's loop: read input, advance, draw, and wait for the next frame. */
#pragma once

#include "client/view/app/settings.h"
#include "client/view/app/window.h"

/* Until the user quits or the settings' time is up. False if drawing fails. */
bool cairn_interactive_run(cairn_view_window *window, cairn_view_session *session,
                           const cairn_view_settings *settings, cairn_error *error);
