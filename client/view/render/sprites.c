#include "client/view/render/sprites.h"

#include "client/view/render/batches.h"

cairn_sprite_renderer cairn_sprite_renderer_make(void)
{
    cairn_sprite_renderer sprite_renderer = {0};
    glGenVertexArrays(1, &sprite_renderer.layout);
    glBindVertexArray(sprite_renderer.layout);
    glGenBuffers(1, &sprite_renderer.sprites);
    glBindBuffer(GL_ARRAY_BUFFER, sprite_renderer.sprites);
    cairn_bind_floats(0, 4, sizeof(cairn_sprite), offsetof(cairn_sprite, centre), 1);
    cairn_bind_floats(1, 4, sizeof(cairn_sprite), offsetof(cairn_sprite, axis), 1);
    cairn_bind_floats(2, 1, sizeof(cairn_sprite), offsetof(cairn_sprite, radius), 1);
    glEnableVertexAttribArray(3);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes the offset as a pointer */
    const void *color = (const void *)offsetof(cairn_sprite, color);
    glVertexAttribIPointer(3, 1, GL_UNSIGNED_INT, sizeof(cairn_sprite), color);
    glVertexAttribDivisor(3, 1);

    glGenTextures(1, &sprite_renderer.atlas);
    glActiveTexture(GL_TEXTURE0 + CAIRN_UNIT_ATLAS);
    glBindTexture(GL_TEXTURE_2D, sprite_renderer.atlas);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    return sprite_renderer;
}

void cairn_sprite_renderer_free(cairn_sprite_renderer *sprite_renderer)
{
    glDeleteVertexArrays(1, &sprite_renderer->layout);
    glDeleteBuffers(1, &sprite_renderer->sprites);
    glDeleteTextures(1, &sprite_renderer->atlas);
}

static void copy_atlas(cairn_sprite_renderer *sprite_renderer, cairn_atlas atlas)
{
    if (atlas.revision != sprite_renderer->atlas_revision) {
        sprite_renderer->atlas_revision = atlas.revision;
        glActiveTexture(GL_TEXTURE0 + CAIRN_UNIT_ATLAS);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, CAIRN_ATLAS_SIZE, CAIRN_ATLAS_SIZE, 0, GL_RED,
                     GL_UNSIGNED_BYTE, atlas.coverage);
    }
}

void cairn_sprite_renderer_draw(cairn_sprite_renderer *sprite_renderer, cairn_programs *programs,
                                const cairn_canvas *canvas, cairn_pixels size)
{
    if (canvas->font) {
        copy_atlas(sprite_renderer, cairn_font_atlas(canvas->font));
    }
    const GLuint program =
        cairn_programs_use(programs, (cairn_shader_variant){.shader = CAIRN_SHADER_OVERLAY});
    glUniform2f(glGetUniformLocation(program, "window"), (float)size.width, (float)size.height);
    glBindVertexArray(sprite_renderer->layout);
    glBindBuffer(GL_ARRAY_BUFFER, sprite_renderer->sprites);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(canvas->sprites.count * sizeof(cairn_sprite)),
                 canvas->sprites.items, GL_STREAM_DRAW);
    glEnable(GL_BLEND);
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, (GLsizei)canvas->sprites.count);
    glDisable(GL_BLEND);
}
