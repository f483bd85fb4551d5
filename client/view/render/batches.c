#include "client/view/render/batches.h"

typedef struct cairn_model_copy {
    uint64_t identity;
    cairn_model_material material;
    GLuint layout, vertices, indices;
    GLsizei index_count;
} model_copy;

void cairn_bind_floats(GLuint location, GLint count, size_t stride, size_t offset, GLuint divisor)
{
    glEnableVertexAttribArray(location);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes the offset as a pointer */
    glVertexAttribPointer(location, count, GL_FLOAT, GL_FALSE, (GLsizei)stride, (void *)offset);
    glVertexAttribDivisor(location, divisor);
}

static GLuint new_buffer(GLenum kind, const void *bytes, size_t size)
{
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(kind, buffer);
    glBufferData(kind, (GLsizeiptr)size, bytes, GL_STATIC_DRAW);
    return buffer;
}

static model_copy copy_model(const cairn_stored_model *stored)
{
    const cairn_model *model = &stored->model;
    model_copy copy = {stored->identity, model->material,
                       .index_count = (GLsizei)model->indices.count};
    glGenVertexArrays(1, &copy.layout);
    glBindVertexArray(copy.layout);
    copy.vertices = new_buffer(GL_ARRAY_BUFFER, model->vertices.items,
                               model->vertices.count * sizeof(cairn_vertex));
    copy.indices = new_buffer(GL_ELEMENT_ARRAY_BUFFER, model->indices.items,
                              model->indices.count * sizeof(uint32_t));
    cairn_bind_floats(0, 4, sizeof(cairn_vertex), offsetof(cairn_vertex, position), 0);
    cairn_bind_floats(1, 3, sizeof(cairn_vertex), offsetof(cairn_vertex, normal), 0);
    cairn_bind_floats(2, 3, sizeof(cairn_vertex), offsetof(cairn_vertex, creases), 0);
    return copy;
}

static void free_copy(model_copy *copy)
{
    glDeleteVertexArrays(1, &copy->layout);
    glDeleteBuffers(1, &copy->vertices);
    glDeleteBuffers(1, &copy->indices);
    *copy = (model_copy){0};
}

void cairn_batcher_sync(cairn_batcher *batcher, const cairn_model_store *store)
{
    if (!batcher->instances) {
        glGenBuffers(1, &batcher->instances);
    }
    while (batcher->copies.count < store->slots.count) {
        cairn_array_push(&batcher->copies, (model_copy){0});
    }
    for (uint32_t i = 0; i < store->slots.count; i++) {
        const cairn_stored_model *stored = &store->slots.items[i];
        model_copy *copy = &batcher->copies.items[i];
        if (copy->identity != stored->identity) {
            free_copy(copy);
            if (stored->identity != 0) {
                *copy = copy_model(stored);
            }
        }
    }
}

/* OpenGL 3.3 cannot start from an instance other than the first, so the inputs are moved. */
static void bind_instances(uint32_t first)
{
    const size_t stride = sizeof(cairn_instance);
    const size_t start = first * stride;
    cairn_bind_floats(3, 4, stride, start + offsetof(cairn_instance, position), 1);
    cairn_bind_floats(4, 4, stride, start + offsetof(cairn_instance, rotation), 1);
    cairn_bind_floats(5, 4, stride, start + offsetof(cairn_instance, scale), 1);
    cairn_bind_floats(6, 3, stride, start + offsetof(cairn_instance, color), 1);
}

void cairn_batcher_draw(cairn_batcher *batcher, const cairn_draw_list *list,
                        cairn_programs *programs, cairn_shader_variant variant)
{
    glBindBuffer(GL_ARRAY_BUFFER, batcher->instances);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(list->instances.count * sizeof(cairn_instance)),
                 list->instances.items, GL_STREAM_DRAW);
    for (uint32_t i = 0; i < list->batches.count; i++) {
        const cairn_batch *batch = &list->batches.items[i];
        const model_copy *copy = &batcher->copies.items[batch->model];
        if (variant.shader != CAIRN_SHADER_CASTER) {
            const cairn_shader shader = batch->gridded ? CAIRN_SHADER_GRIDDED : variant.shader;
            cairn_programs_use(programs,
                               (cairn_shader_variant){shader, copy->material, variant.shadow_taps});
        }
        /* A mesh may be open, and a transparent part shows its far side. */
        if (copy->material == CAIRN_MATERIAL_FACETS || variant.shader == CAIRN_SHADER_TRANSPARENT) {
            glDisable(GL_CULL_FACE);
        } else {
            glEnable(GL_CULL_FACE);
        }
        glBindVertexArray(copy->layout);
        bind_instances(batch->first);
        glDrawElementsInstanced(GL_TRIANGLES, copy->index_count, GL_UNSIGNED_INT, NULL,
                                (GLsizei)batch->count);
    }
    glDisable(GL_CULL_FACE);
}

void cairn_batcher_free(cairn_batcher *batcher)
{
    for (uint32_t i = 0; i < batcher->copies.count; i++) {
        free_copy(&batcher->copies.items[i]);
    }
    cairn_array_free(&batcher->copies);
    glDeleteBuffers(1, &batcher->instances);
}
