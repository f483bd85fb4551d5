/* One copy of each distinct template: the part of a definition that bodies can share. */
#pragma once

#include "common/containers/array.h"
#include "common/containers/buffer.h"
#include "common/containers/index_map.h"

#include <stdatomic.h>

typedef struct cairn_template {
    uint64_t key; /* in `index_of_key`, or 0 if another template with that hash came first */
    uint32_t users;
    uint32_t layers;
    atomic_size_t references; /* one for all of its users, and any from other threads */
    size_t size;
    uint8_t bytes[];
} cairn_template;

/* A zeroed one is empty. */
typedef struct cairn_templates {
    CAIRN_ARRAY(cairn_template *) all;
    cairn_index_map index_of_key;
    cairn_template *latest; /* bodies come in runs, so this is usually the next one too */
} cairn_templates;

/* Finds or makes the template, and counts one more user. NULL if memory ran out. */
cairn_template *cairn_templates_acquire(cairn_templates *templates, cairn_bytes bytes);

/* Accepts NULL. */
void cairn_templates_release(cairn_templates *templates, cairn_template *template);

/* Every template must have been released. */
void cairn_templates_free(cairn_templates *templates);

/* One that belongs to no set, with one reference. NULL if memory ran out. */
cairn_template *cairn_template_create(cairn_bytes bytes);

/* Keeps a template's bytes past their last user. Any thread may drop the reference. */
void cairn_template_ref(cairn_template *template);
void cairn_template_unref(cairn_template *template);
