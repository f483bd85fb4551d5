/* Turns a scene and a canvas into pixels, with OpenGL 3.3. The scene is drawn into a picture that
 * is kept, so showing it again under a new overlay costs almost nothing. Every call needs the
 * context that was current when the renderer was made. */
#pragma once

#include "client/view/overlay/canvas.h"
#include "client/view/render/quality.h"
#include "client/view/render/targets.h"
#include "client/view/scene/scene.h"

typedef struct cairn_renderer cairn_renderer;

cairn_renderer *cairn_renderer_create(void);
void cairn_renderer_destroy(cairn_renderer *renderer);

void cairn_renderer_draw(cairn_renderer *renderer, const cairn_view_scene *scene,
                         const cairn_viewpoint *viewpoint, cairn_pixels size,
                         cairn_quality quality);

/* These put the canvas over the last picture drawn: in the window, or into rows of red, green and
 * blue bytes from the top down, which the caller frees. */
void cairn_renderer_show(cairn_renderer *renderer, const cairn_canvas *canvas, cairn_pixels size);
uint8_t *cairn_renderer_capture(cairn_renderer *renderer, const cairn_canvas *canvas,
                                cairn_pixels size);

/* False if the driver has refused a shader or run out of memory. */
bool cairn_renderer_check(const cairn_renderer *renderer, cairn_error *error);
