/* The graphics card's copies of the models, and the instanced calls that draw them. */
#pragma once

#include "client/view/render/programs.h"
#include "client/view/scene/draw_list.h"

/* A zeroed one is ready. */
typedef struct cairn_batcher {
    CAIRN_ARRAY(struct cairn_model_copy) copies; /* by slot */
    GLuint instances;
} cairn_batcher;

/* Copies the store's new models, and drops the copies of those that have gone. */
void cairn_batcher_sync(cairn_batcher *batcher, const cairn_model_store *store);

/* A body's shader gets each model's material, and the grid where the batch asks for it. */
void cairn_batcher_draw(cairn_batcher *batcher, const cairn_draw_list *list,
                        cairn_programs *programs, cairn_shader_variant variant);

void cairn_batcher_free(cairn_batcher *batcher);

/* Feeds a shader's input from floats in the bound buffer. With `divisor` 1, once an instance. */
void cairn_bind_floats(GLuint location, GLint count, size_t stride, size_t offset, GLuint divisor);
