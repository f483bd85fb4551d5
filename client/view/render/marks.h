/* Draws a canvas, in one instanced call. */
#pragma once

#include "client/view/overlay/canvas.h"
#include "client/view/render/targets.h"

typedef struct cairn_mark_painter {
    GLuint layout, marks, atlas;
    uint64_t atlas_revision;
} cairn_mark_painter;

cairn_mark_painter cairn_mark_painter_make(void);
void cairn_mark_painter_free(cairn_mark_painter *painter);

/* Over whatever the bound framebuffer holds. */
void cairn_mark_painter_draw(cairn_mark_painter *painter, cairn_programs *programs,
                             const cairn_canvas *canvas, cairn_pixels size);
