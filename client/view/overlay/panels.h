/* The parts of the overlay, for overlay.c. */
#pragma once

#include "client/view/overlay/overlay.h"
#include "client/view/overlay/theme.h"

void cairn_draw_markers(cairn_canvas *canvas, const cairn_overlay *overlay);
void cairn_draw_statistics(cairn_canvas *canvas, const cairn_overlay *overlay);
void cairn_draw_inspector(cairn_canvas *canvas, const cairn_overlay *overlay);
void cairn_draw_timeline(cairn_canvas *canvas, const cairn_client_info *info);
void cairn_draw_connection(cairn_canvas *canvas, const cairn_overlay *overlay);
void cairn_draw_help(cairn_canvas *canvas, const cairn_overlay *overlay);
void cairn_draw_hints(cairn_canvas *canvas, const cairn_overlay *overlay);
