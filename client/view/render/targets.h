/* The images that passes draw into. Each texture stays bound to its own unit. */
#pragma once

#include "client/view/render/programs.h"

typedef struct cairn_pixels {
    int width, height;
} cairn_pixels;

/* A framebuffer and the textures that it owns. A zeroed one has none yet. */
typedef struct cairn_target_image {
    GLuint framebuffer;
    GLuint color, depth;
    cairn_pixels size;
} cairn_target_image;

typedef enum cairn_target_kind {
    CAIRN_TARGET_MULTISAMPLED, /* colour and depth, to be resolved into the next */
    CAIRN_TARGET_LIT,          /* colour and depth */
    CAIRN_TARGET_OCCLUSION,
    CAIRN_TARGET_PICTURE, /* the finished scene */
    CAIRN_TARGET_CAPTURE, /* the scene and the overlay, to be read back */
    CAIRN_TARGET_SHADOWS, /* a layer of depth for each cascade */
    CAIRN_TARGET_COUNT
} cairn_target_kind;

typedef struct cairn_targets {
    cairn_target_image images[CAIRN_TARGET_COUNT];
} cairn_targets;

/* Samples a pixel in the multisampled target. OpenGL promises only one, and then it is of no use.
 */
int cairn_targets_samples(void);

/* Directs drawing to all of one target, which is made anew if its size has changed. */
const cairn_target_image *cairn_targets_bind(cairn_targets *targets, cairn_target_kind kind,
                                             cairn_pixels size);

void cairn_targets_free(cairn_targets *targets);
