#include "client/view/render/renderer.h"

#include "client/view/render/batches.h"
#include "client/view/render/sprites.h"
#include "client/view/render/uniforms.h"

struct cairn_renderer {
    cairn_programs programs;
    cairn_targets targets;
    cairn_batcher batcher;
    cairn_sprite_renderer sprite_renderer;
    cairn_draw_list list;
    GLuint uniforms;
    GLuint empty_layout; /* for the triangle that covers the picture */
};

typedef struct preset {
    float max_pixels; /* a larger picture is drawn smaller and stretched */
    int shadow_texels;
    uint8_t shadow_taps;
    bool high_quality; /* ambient occlusion, and multisampling where the driver has it */
} preset;

static const preset presets[] = {
    [CAIRN_QUALITY_LOW] = {960 * 540, 1024, 1, false},
    [CAIRN_QUALITY_MEDIUM] = {INFINITY, 1536, 2, false},
    [CAIRN_QUALITY_HIGH] = {INFINITY, 2048, 4, true},
};

/* The state of one frame that is being rendered. */
typedef struct frame_state {
    const cairn_view_scene *scene;
    const cairn_viewpoint *viewpoint;
    preset preset;
    bool multisampled;
    cairn_pixels size;
    cairn_cascade cascades[CAIRN_CASCADE_COUNT];
} frame_state;

cairn_renderer *cairn_renderer_create(void)
{
    cairn_renderer *renderer = cairn_allocate(1, sizeof *renderer);
    renderer->sprite_renderer = cairn_sprite_renderer_make();
    glGenVertexArrays(1, &renderer->empty_layout);
    glGenBuffers(1, &renderer->uniforms);
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, renderer->uniforms);
    glDepthFunc(GL_LEQUAL);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    return renderer;
}

void cairn_renderer_destroy(cairn_renderer *renderer)
{
    if (!renderer) {
        return;
    }
    cairn_programs_free(&renderer->programs);
    cairn_targets_free(&renderer->targets);
    cairn_batcher_free(&renderer->batcher);
    cairn_sprite_renderer_free(&renderer->sprite_renderer);
    cairn_draw_list_free(&renderer->list);
    glDeleteBuffers(1, &renderer->uniforms);
    glDeleteVertexArrays(1, &renderer->empty_layout);
    free(renderer);
}

static void draw_list_with(cairn_renderer *renderer, const frame_state *state, cairn_shader shader)
{
    const cairn_shader_variant variant = {shader, .shadow_taps = state->preset.shadow_taps};
    cairn_batcher_draw(&renderer->batcher, &renderer->list, &renderer->programs, variant);
}

static void draw_full_screen(cairn_renderer *renderer, cairn_shader shader)
{
    cairn_programs_use(&renderer->programs, (cairn_shader_variant){.shader = shader});
    glBindVertexArray(renderer->empty_layout);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

static void draw_shadows(cairn_renderer *renderer, const frame_state *state)
{
    const int texels = state->preset.shadow_texels;
    const cairn_target_image *maps = cairn_targets_bind(&renderer->targets, CAIRN_TARGET_SHADOWS,
                                                        (cairn_pixels){texels, texels});
    const GLuint program = cairn_programs_use(
        &renderer->programs, (cairn_shader_variant){.shader = CAIRN_SHADER_CASTER});
    glEnable(GL_DEPTH_CLAMP); /* what is nearer the sun than the cascade reaches still casts */
    for (int i = 0; i < CAIRN_CASCADE_COUNT; i++) {
        glFramebufferTextureLayer(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, maps->depth, 0, i);
        glClear(GL_DEPTH_BUFFER_BIT);
        glUniform1i(glGetUniformLocation(program, "cascade"), i);
        cairn_draw_list_casters(&renderer->list, state->scene, state->viewpoint,
                                &state->cascades[i], texels);
        draw_list_with(renderer, state, CAIRN_SHADER_CASTER);
    }
    glDisable(GL_DEPTH_CLAMP);
}

static void draw_bodies(cairn_renderer *renderer, const frame_state *state)
{
    glClear(GL_DEPTH_BUFFER_BIT);
    cairn_draw_list_opaque(&renderer->list, state->scene, state->viewpoint, state->size.height);
    draw_list_with(renderer, state, CAIRN_SHADER_OPAQUE);

    glDepthMask(GL_FALSE);
    draw_full_screen(renderer,
                     state->scene->has_ground ? CAIRN_SHADER_SKY : CAIRN_SHADER_SKY_AND_FLOOR);
    glEnable(GL_BLEND);
    cairn_draw_list_transparent(&renderer->list, state->scene, state->viewpoint,
                                state->size.height);
    draw_list_with(renderer, state, CAIRN_SHADER_TRANSPARENT);
    glDisable(GL_BLEND);
    glDepthMask(GL_TRUE);
}

/* Into the framebuffer that is bound. */
static void copy_from(const cairn_target_image *source, cairn_pixels size, GLbitfield what)
{
    const bool stretched = source->size.width != size.width || source->size.height != size.height;
    glBindFramebuffer(GL_READ_FRAMEBUFFER, source->framebuffer);
    glBlitFramebuffer(0, 0, source->size.width, source->size.height, 0, 0, size.width, size.height,
                      what, stretched ? GL_LINEAR : GL_NEAREST);
}

static void post_process(cairn_renderer *renderer, const frame_state *state)
{
    cairn_targets *targets = &renderer->targets;
    if (state->multisampled) {
        cairn_targets_bind(targets, CAIRN_TARGET_LIT, state->size);
        copy_from(&targets->images[CAIRN_TARGET_MULTISAMPLED], state->size,
                  GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    }
    if (state->preset.high_quality) {
        cairn_targets_bind(targets, CAIRN_TARGET_OCCLUSION, state->size);
        draw_full_screen(renderer, CAIRN_SHADER_OCCLUSION);
    }
    cairn_targets_bind(targets, CAIRN_TARGET_PICTURE, state->size);
    const cairn_shader smoothed =
        state->preset.high_quality ? CAIRN_SHADER_ANTIALIAS_COMPOSITE : CAIRN_SHADER_ANTIALIAS;
    draw_full_screen(renderer, state->multisampled ? CAIRN_SHADER_COMPOSITE : smoothed);
}

static cairn_pixels shrunk_to(cairn_pixels size, float max_pixels)
{
    const float scale = cairn_min(sqrtf(max_pixels / ((float)size.width * (float)size.height)), 1);
    return (cairn_pixels){(int)ceilf((float)size.width * scale),
                          (int)ceilf((float)size.height * scale)};
}

void cairn_renderer_draw(cairn_renderer *renderer, const cairn_view_scene *scene,
                         const cairn_viewpoint *viewpoint, cairn_pixels size, cairn_quality quality)
{
    frame_state state = {scene, viewpoint, presets[quality],
                         .multisampled =
                             presets[quality].high_quality && cairn_targets_samples() > 1,
                         .size = shrunk_to(size, presets[quality].max_pixels)};
    for (unsigned i = 0; i < CAIRN_CASCADE_COUNT; i++) {
        state.cascades[i] = cairn_sun_cascade(viewpoint, i, state.preset.shadow_texels);
    }
    const cairn_frame_uniforms frame =
        cairn_frame_uniforms_make(viewpoint, state.cascades, state.preset.shadow_texels,
                                  (cairn_point){(float)state.size.width, (float)state.size.height});
    glBufferData(GL_UNIFORM_BUFFER, sizeof frame, &frame, GL_STREAM_DRAW);
    cairn_batcher_sync(&renderer->batcher, &scene->models);

    glEnable(GL_DEPTH_TEST);
    draw_shadows(renderer, &state);
    cairn_targets_bind(&renderer->targets,
                       state.multisampled ? CAIRN_TARGET_MULTISAMPLED : CAIRN_TARGET_LIT,
                       state.size);
    draw_bodies(renderer, &state);
    glDisable(GL_DEPTH_TEST);
    post_process(renderer, &state);
}

static void compose(cairn_renderer *renderer, const cairn_canvas *canvas, cairn_pixels size)
{
    copy_from(&renderer->targets.images[CAIRN_TARGET_PICTURE], size, GL_COLOR_BUFFER_BIT);
    cairn_sprite_renderer_draw(&renderer->sprite_renderer, &renderer->programs, canvas, size);
}

void cairn_renderer_show(cairn_renderer *renderer, const cairn_canvas *canvas, cairn_pixels size)
{
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glViewport(0, 0, size.width, size.height);
    compose(renderer, canvas, size);
}

uint8_t *cairn_renderer_capture(cairn_renderer *renderer, const cairn_canvas *canvas,
                                cairn_pixels size)
{
    const cairn_target_image *capture =
        cairn_targets_bind(&renderer->targets, CAIRN_TARGET_CAPTURE, size);
    compose(renderer, canvas, size);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, capture->framebuffer);
    const size_t row_size = 3 * (size_t)size.width;
    uint8_t *rows = cairn_allocate((size_t)size.height, row_size);
    for (int row = 0; row < size.height; row++) {
        glReadPixels(0, size.height - 1 - row, size.width, 1, GL_RGB, GL_UNSIGNED_BYTE,
                     rows + (size_t)row * row_size);
    }
    return rows;
}

bool cairn_renderer_check(const cairn_renderer *renderer, cairn_error *error)
{
    if (renderer->programs.failure.code != CAIRN_ERROR_NONE) {
        *error = renderer->programs.failure;
        return false;
    }
    const GLenum fault = glGetError();
    if (fault == GL_OUT_OF_MEMORY) {
        return cairn_fail(error, CAIRN_ERROR_NO_MEMORY,
                          "the graphics driver ran out of memory; try a smaller --size");
    }
    return fault == GL_NO_ERROR ||
           cairn_fail(error, CAIRN_ERROR_UNSUPPORTED,
                      "the graphics driver cannot draw this picture (OpenGL error 0x%04x)", fault);
}
