/* Draws a canvas, in one instanced call. */
#pragma once

#include "client/view/overlay/canvas.h"
#include "client/view/render/targets.h"

typedef struct cairn_sprite_renderer {
    GLuint layout, sprites, atlas;
    uint64_t atlas_revision;
} cairn_sprite_renderer;

cairn_sprite_renderer cairn_sprite_renderer_make(void);
void cairn_sprite_renderer_free(cairn_sprite_renderer *sprite_renderer);

/* Over whatever the bound framebuffer holds. */
void cairn_sprite_renderer_draw(cairn_sprite_renderer *sprite_renderer, cairn_programs *programs,
                                const cairn_canvas *canvas, cairn_pixels size);
