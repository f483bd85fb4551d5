/* The templates that a slot of format 2 keeps from chunk to chunk, so that each is sent once. The
 * writer says where each goes, and refers only to those that every reader has. So it may drop one
 * without a word, as it does with any that a key does not hand to a joiner. */
#pragma once

#include "proto/stream/model/templates.h"

enum {
    CAIRN_CACHED_TEMPLATES = 64,
    CAIRN_LARGEST_CACHED_TEMPLATE = 16 * 1024, /* bytes, so a full cache is 1 MiB at most */
};

/* A zeroed one is empty. Entries are numbered from 1, and 0 stands for none. */
typedef struct cairn_template_cache {
    cairn_template *entries[CAIRN_CACHED_TEMPLATES]; /* each a reference, or NULL */
    size_t size;                                     /* bytes of them all */
    uint32_t newest; /* the entry last filled, which its user sets */
} cairn_template_cache;

/* The entry with the same bytes, or 0. */
uint32_t cairn_template_cache_find(const cairn_template_cache *cache,
                                   const cairn_template *template);

/* An empty entry, or else the one after the newest. */
uint32_t cairn_template_cache_vacancy(const cairn_template_cache *cache);

/* Takes a reference of its own. NULL empties the entry. */
void cairn_template_cache_put(cairn_template_cache *cache, uint32_t number,
                              cairn_template *template);

/* Keeps a copy of the bytes. False if memory ran out. */
bool cairn_template_cache_put_bytes(cairn_template_cache *cache, uint32_t number,
                                    cairn_bytes bytes);

/* Keeps only the entries whose bits are set, with entry 1 lowest. */
void cairn_template_cache_keep(cairn_template_cache *cache, uint64_t entries);

/* Keeps only the templates that some body has. */
void cairn_template_cache_keep_used(cairn_template_cache *cache);

cairn_template_cache cairn_template_cache_copy(const cairn_template_cache *cache);
