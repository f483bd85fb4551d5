#include "client/view/render/marks.h"

#include "client/view/render/batches.h"

cairn_mark_painter cairn_mark_painter_make(void)
{
    cairn_mark_painter painter = {0};
    glGenVertexArrays(1, &painter.layout);
    glBindVertexArray(painter.layout);
    glGenBuffers(1, &painter.marks);
    glBindBuffer(GL_ARRAY_BUFFER, painter.marks);
    cairn_bind_floats(0, 4, sizeof(cairn_mark), offsetof(cairn_mark, centre), 1);
    cairn_bind_floats(1, 4, sizeof(cairn_mark), offsetof(cairn_mark, axis), 1);
    cairn_bind_floats(2, 1, sizeof(cairn_mark), offsetof(cairn_mark, radius), 1);
    glEnableVertexAttribArray(3);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes the offset as a pointer */
    const void *ink = (const void *)offsetof(cairn_mark, ink);
    glVertexAttribIPointer(3, 1, GL_UNSIGNED_INT, sizeof(cairn_mark), ink);
    glVertexAttribDivisor(3, 1);

    glGenTextures(1, &painter.atlas);
    glActiveTexture(GL_TEXTURE0 + CAIRN_UNIT_ATLAS);
    glBindTexture(GL_TEXTURE_2D, painter.atlas);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    return painter;
}

void cairn_mark_painter_free(cairn_mark_painter *painter)
{
    glDeleteVertexArrays(1, &painter->layout);
    glDeleteBuffers(1, &painter->marks);
    glDeleteTextures(1, &painter->atlas);
}

static void copy_atlas(cairn_mark_painter *painter, cairn_atlas atlas)
{
    if (atlas.revision != painter->atlas_revision) {
        painter->atlas_revision = atlas.revision;
        glActiveTexture(GL_TEXTURE0 + CAIRN_UNIT_ATLAS);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, CAIRN_ATLAS_SIZE, CAIRN_ATLAS_SIZE, 0, GL_RED,
                     GL_UNSIGNED_BYTE, atlas.coverage);
    }
}

void cairn_mark_painter_draw(cairn_mark_painter *painter, cairn_programs *programs,
                             const cairn_canvas *canvas, cairn_pixels size)
{
    if (canvas->font) {
        copy_atlas(painter, cairn_font_atlas(canvas->font));
    }
    const GLuint program =
        cairn_programs_use(programs, (cairn_shader_variant){.shader = CAIRN_SHADER_OVERLAY});
    glUniform2f(glGetUniformLocation(program, "window"), (float)size.width, (float)size.height);
    glBindVertexArray(painter->layout);
    glBindBuffer(GL_ARRAY_BUFFER, painter->marks);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(canvas->marks.count * sizeof(cairn_mark)),
                 canvas->marks.items, GL_STREAM_DRAW);
    glEnable(GL_BLEND);
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, (GLsizei)canvas->marks.count);
    glDisable(GL_BLEND);
}
