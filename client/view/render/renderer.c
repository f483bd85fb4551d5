#include "client/view/render/renderer.h"

#include "client/view/render/batches.h"
#include "client/view/render/marks.h"
#include "client/view/render/uniforms.h"

struct cairn_renderer {
    cairn_programs programs;
    cairn_targets targets;
    cairn_batcher batcher;
    cairn_mark_painter painter;
    cairn_draw_list list;
    GLuint uniforms;
    GLuint empty_layout; /* for the triangle that covers the picture */
};

typedef struct effort {
    float max_pixels; /* a larger picture is drawn smaller and stretched */
    int shadow_texels;
    uint8_t shadow_taps;
    bool polished; /* multisampled, with ambient occlusion */
} effort;

static const effort efforts[] = {
    [CAIRN_QUALITY_LOW] = {960 * 540, 1024, 1, false},
    [CAIRN_QUALITY_MEDIUM] = {INFINITY, 1536, 2, false},
    [CAIRN_QUALITY_HIGH] = {INFINITY, 2048, 4, true},
};

/* One picture in the making. */
typedef struct job {
    const cairn_stage *stage;
    const cairn_viewpoint *viewpoint;
    effort effort;
    cairn_pixels size;
    cairn_cascade cascades[CAIRN_CASCADE_COUNT];
} job;

cairn_renderer *cairn_renderer_create(void)
{
    cairn_renderer *renderer = cairn_allocate(1, sizeof *renderer);
    renderer->painter = cairn_mark_painter_make();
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
    cairn_mark_painter_free(&renderer->painter);
    cairn_draw_list_free(&renderer->list);
    glDeleteBuffers(1, &renderer->uniforms);
    glDeleteVertexArrays(1, &renderer->empty_layout);
    free(renderer);
}

static void draw_list_with(cairn_renderer *renderer, const job *work, cairn_shader shader)
{
    const cairn_shader_variant variant = {shader, .shadow_taps = work->effort.shadow_taps};
    cairn_batcher_draw(&renderer->batcher, &renderer->list, &renderer->programs, variant);
}

static void cover_with(cairn_renderer *renderer, cairn_shader shader)
{
    cairn_programs_use(&renderer->programs, (cairn_shader_variant){.shader = shader});
    glBindVertexArray(renderer->empty_layout);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

static void draw_shadows(cairn_renderer *renderer, const job *work)
{
    const int texels = work->effort.shadow_texels;
    const cairn_target_image *maps = cairn_targets_bind(&renderer->targets, CAIRN_TARGET_SHADOWS,
                                                        (cairn_pixels){texels, texels});
    const GLuint program = cairn_programs_use(
        &renderer->programs, (cairn_shader_variant){.shader = CAIRN_SHADER_CASTER});
    glEnable(GL_DEPTH_CLAMP); /* what is nearer the sun than the cascade reaches still casts */
    for (int i = 0; i < CAIRN_CASCADE_COUNT; i++) {
        glFramebufferTextureLayer(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, maps->depth, 0, i);
        glClear(GL_DEPTH_BUFFER_BIT);
        glUniform1i(glGetUniformLocation(program, "cascade"), i);
        cairn_draw_list_casters(&renderer->list, work->stage, work->viewpoint, &work->cascades[i],
                                texels);
        draw_list_with(renderer, work, CAIRN_SHADER_CASTER);
    }
    glDisable(GL_DEPTH_CLAMP);
}

static void draw_bodies(cairn_renderer *renderer, const job *work)
{
    glClear(GL_DEPTH_BUFFER_BIT);
    cairn_draw_list_solids(&renderer->list, work->stage, work->viewpoint, work->size.height);
    draw_list_with(renderer, work, CAIRN_SHADER_SOLID);

    glDepthMask(GL_FALSE);
    cover_with(renderer, work->stage->has_ground ? CAIRN_SHADER_SKY : CAIRN_SHADER_SKY_AND_FLOOR);
    glEnable(GL_BLEND);
    cairn_draw_list_glass(&renderer->list, work->stage, work->viewpoint, work->size.height);
    draw_list_with(renderer, work, CAIRN_SHADER_GLASS);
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

static void finish_picture(cairn_renderer *renderer, const job *work)
{
    cairn_targets *targets = &renderer->targets;
    if (work->effort.polished) {
        cairn_targets_bind(targets, CAIRN_TARGET_LIT, work->size);
        copy_from(&targets->images[CAIRN_TARGET_MULTISAMPLED], work->size,
                  GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        cairn_targets_bind(targets, CAIRN_TARGET_OCCLUSION, work->size);
        cover_with(renderer, CAIRN_SHADER_OCCLUSION);
    }
    cairn_targets_bind(targets, CAIRN_TARGET_PICTURE, work->size);
    cover_with(renderer, work->effort.polished ? CAIRN_SHADER_DEVELOP : CAIRN_SHADER_SMOOTH);
}

static cairn_pixels shrunk_to(cairn_pixels size, float max_pixels)
{
    const float scale = cairn_min(sqrtf(max_pixels / ((float)size.width * (float)size.height)), 1);
    return (cairn_pixels){(int)ceilf((float)size.width * scale),
                          (int)ceilf((float)size.height * scale)};
}

void cairn_renderer_draw(cairn_renderer *renderer, const cairn_stage *stage,
                         const cairn_viewpoint *viewpoint, cairn_pixels size, cairn_quality quality)
{
    job work = {stage, viewpoint, efforts[quality],
                .size = shrunk_to(size, efforts[quality].max_pixels)};
    for (unsigned i = 0; i < CAIRN_CASCADE_COUNT; i++) {
        work.cascades[i] = cairn_sun_cascade(viewpoint, i, work.effort.shadow_texels);
    }
    const cairn_frame_uniforms frame =
        cairn_frame_uniforms_make(viewpoint, work.cascades, work.effort.shadow_texels,
                                  (cairn_point){(float)work.size.width, (float)work.size.height});
    glBufferData(GL_UNIFORM_BUFFER, sizeof frame, &frame, GL_STREAM_DRAW);
    cairn_batcher_sync(&renderer->batcher, &stage->models);

    glEnable(GL_DEPTH_TEST);
    draw_shadows(renderer, &work);
    cairn_targets_bind(&renderer->targets,
                       work.effort.polished ? CAIRN_TARGET_MULTISAMPLED : CAIRN_TARGET_LIT,
                       work.size);
    draw_bodies(renderer, &work);
    glDisable(GL_DEPTH_TEST);
    finish_picture(renderer, &work);
}

static void compose(cairn_renderer *renderer, const cairn_canvas *canvas, cairn_pixels size)
{
    copy_from(&renderer->targets.images[CAIRN_TARGET_PICTURE], size, GL_COLOR_BUFFER_BIT);
    cairn_mark_painter_draw(&renderer->painter, &renderer->programs, canvas, size);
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
