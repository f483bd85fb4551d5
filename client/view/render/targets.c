#include "client/view/render/targets.h"

#include "client/view/scene/sun.h"

enum {
    WANTED_SAMPLES = 4,
    SPARE_UNIT = CAIRN_UNIT_COUNT /* for textures that no shader reads */
};

static GLuint new_texture(GLenum type, unsigned unit)
{
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(type, texture);
    return texture;
}

static void set_sampling(GLenum type, GLint filter)
{
    glTexParameteri(type, GL_TEXTURE_MIN_FILTER, filter);
    glTexParameteri(type, GL_TEXTURE_MAG_FILTER, filter);
    glTexParameteri(type, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(type, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
}

static GLuint attach_plain(GLint format, unsigned unit, cairn_pixels size)
{
    const bool depth = format == GL_DEPTH_COMPONENT32F;
    const GLuint texture = new_texture(GL_TEXTURE_2D, unit);
    glTexImage2D(GL_TEXTURE_2D, 0, format, size.width, size.height, 0,
                 depth ? GL_DEPTH_COMPONENT : GL_RGBA, GL_FLOAT, NULL);
    set_sampling(GL_TEXTURE_2D, unit == CAIRN_UNIT_COLORS ? GL_LINEAR : GL_NEAREST);
    glFramebufferTexture(GL_FRAMEBUFFER, depth ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0,
                         texture, 0);
    return texture;
}

int cairn_targets_samples(void)
{
    GLint color = 0;
    GLint depth = 0;
    glGetIntegerv(GL_MAX_COLOR_TEXTURE_SAMPLES, &color);
    glGetIntegerv(GL_MAX_DEPTH_TEXTURE_SAMPLES, &depth);
    const GLint most = color < depth ? color : depth;
    return most < WANTED_SAMPLES ? most : WANTED_SAMPLES;
}

static GLuint attach_multisampled(GLenum format, GLenum attachment, cairn_pixels size)
{
    const GLuint texture = new_texture(GL_TEXTURE_2D_MULTISAMPLE, SPARE_UNIT);
    glTexImage2DMultisample(GL_TEXTURE_2D_MULTISAMPLE, cairn_targets_samples(), format, size.width,
                            size.height, GL_TRUE);
    glFramebufferTexture(GL_FRAMEBUFFER, attachment, texture, 0);
    return texture;
}

/* The shadow pass attaches one layer at a time. */
static GLuint new_shadow_maps(cairn_pixels size)
{
    const GLuint texture = new_texture(GL_TEXTURE_2D_ARRAY, CAIRN_UNIT_SHADOWS);
    glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_DEPTH_COMPONENT32F, size.width, size.height,
                 CAIRN_CASCADE_COUNT, 0, GL_DEPTH_COMPONENT, GL_FLOAT, NULL);
    set_sampling(GL_TEXTURE_2D_ARRAY, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    glDrawBuffer(GL_NONE);
    glReadBuffer(GL_NONE);
    return texture;
}

static cairn_target_image make_image(cairn_target_kind kind, cairn_pixels size)
{
    cairn_target_image image = {.size = size};
    glGenFramebuffers(1, &image.framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, image.framebuffer);
    switch (kind) {
    case CAIRN_TARGET_MULTISAMPLED:
        image.color = attach_multisampled(GL_RGBA8, GL_COLOR_ATTACHMENT0, size);
        image.depth = attach_multisampled(GL_DEPTH_COMPONENT32F, GL_DEPTH_ATTACHMENT, size);
        break;
    case CAIRN_TARGET_LIT:
        image.color = attach_plain(GL_RGBA8, CAIRN_UNIT_COLORS, size);
        image.depth = attach_plain(GL_DEPTH_COMPONENT32F, CAIRN_UNIT_DEPTHS, size);
        break;
    case CAIRN_TARGET_OCCLUSION:
        image.color = attach_plain(GL_RG32F, CAIRN_UNIT_OCCLUSION, size);
        break;
    case CAIRN_TARGET_SHADOWS:
        image.depth = new_shadow_maps(size);
        break;
    default:
        image.color = attach_plain(GL_RGBA8, SPARE_UNIT, size);
        break;
    }
    return image;
}

static void free_image(cairn_target_image *image)
{
    glDeleteFramebuffers(1, &image->framebuffer);
    glDeleteTextures(1, &image->color);
    glDeleteTextures(1, &image->depth);
}

const cairn_target_image *cairn_targets_bind(cairn_targets *targets, cairn_target_kind kind,
                                             cairn_pixels size)
{
    cairn_target_image *image = &targets->images[kind];
    if (image->size.width != size.width || image->size.height != size.height) {
        free_image(image);
        *image = make_image(kind, size);
    }
    glBindFramebuffer(GL_FRAMEBUFFER, image->framebuffer);
    glViewport(0, 0, size.width, size.height);
    return image;
}

void cairn_targets_free(cairn_targets *targets)
{
    for (size_t i = 0; i < CAIRN_TARGET_COUNT; i++) {
        free_image(&targets->images[i]);
    }
}
