/* Pictures saved as PNG files. */
#pragma once

#include "client/view/app/settings.h"
#include "client/view/app/window.h"

/* Draws the session as it is now. */
bool cairn_screenshot_save(cairn_view_window *window, cairn_view_session *session,
                           cairn_quality quality, const char *path, cairn_error *error);

/* Follows the world without drawing it for as long as the settings say, then saves one picture. */
bool cairn_screenshot_run(cairn_view_window *window, cairn_view_session *session,
                          const cairn_view_settings *settings, cairn_error *error);
