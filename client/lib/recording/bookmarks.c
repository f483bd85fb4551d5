#include "client/lib/recording/bookmarks.h"

#include "client/lib/messages/values.h"

#include <string.h>

/* Bytes of the recording between bookmarks: about a frame's time of decoding. */
#define FIRST_SPACING ((uint64_t)128 * 1024)

static void free_bookmark(cairn_bookmark *bookmark)
{
    cairn_decoder_destroy(bookmark->decoder);
    cairn_changes_free(&bookmark->world);
}

static bool copy_world(const cairn_feed *feed, cairn_changes *world)
{
    const cairn_timeline *timeline = &feed->playout.timeline;
    *world = (cairn_changes){
        .epoch = timeline->timebase.epoch,
        .tick = timeline->timebase.tick,
        .paused = timeline->replica.newest.paused,
        .full = true,
    };
    for (uint32_t i = 0; i < timeline->replica.bodies.count; i++) {
        const cairn_known_body *body = &timeline->replica.bodies.items[i];
        const cairn_row row = {body->id, body->pose, body->asleep ? CAIRN_ROW_ASLEEP : 0};
        if (!cairn_changes_add(world, body->id, cairn_bytes_of_value(body->definition->encoded)) ||
            !cairn_array_try_push(&world->rows, row)) {
            return false;
        }
    }
    return true;
}

static bool make_bookmark(const cairn_feed *feed, uint64_t offset, cairn_bookmark *bookmark)
{
    const cairn_timeline *timeline = &feed->playout.timeline;
    *bookmark = (cairn_bookmark){
        .mark = {offset, timeline->replica.newest.at, feed->position, timeline->timebase},
        .decoder = cairn_decoder_clone(feed->decoder),
    };
    const cairn_changes *world = &bookmark->world;
    if (!bookmark->decoder || !copy_world(feed, &bookmark->world)) {
        return false;
    }
    bookmark->size = cairn_decoder_size(feed->decoder) + world->definitions.capacity +
                     world->rows.capacity * (sizeof(cairn_row) + sizeof(cairn_added));
    return true;
}

static void thin_out(cairn_bookmarks *bookmarks)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < bookmarks->list.count; i++) {
        cairn_bookmark *bookmark = &bookmarks->list.items[i];
        if (i % 2 == 1) {
            bookmarks->list.items[kept++] = *bookmark;
        } else {
            bookmarks->size -= bookmark->size;
            free_bookmark(bookmark);
        }
    }
    bookmarks->list.count = kept;
    bookmarks->thinnings++;
}

/* One bookmark at most falls in each stretch of the file, and none in the first. */
void cairn_bookmarks_note(cairn_bookmarks *bookmarks, const cairn_feed *feed, uint64_t offset)
{
    const uint64_t spacing = FIRST_SPACING << bookmarks->thinnings;
    uint32_t index = bookmarks->list.count;
    while (index > 0 && bookmarks->list.items[index - 1].mark.offset > offset) {
        index--;
    }
    const uint64_t before = index > 0 ? bookmarks->list.items[index - 1].mark.offset : 0;
    if (offset / spacing == before / spacing ||
        !cairn_array_try_reserve(&bookmarks->list, (size_t)bookmarks->list.count + 1)) {
        return;
    }
    cairn_bookmark made;
    if (!make_bookmark(feed, offset, &made)) {
        free_bookmark(&made);
        return;
    }
    cairn_bookmark *place = &bookmarks->list.items[index];
    memmove(place + 1, place, (bookmarks->list.count++ - index) * sizeof *place);
    *place = made;
    bookmarks->size += made.size;
    if (bookmarks->size > feed->budget.backlog) {
        thin_out(bookmarks);
    }
}

const cairn_bookmark *cairn_bookmarks_find(const cairn_bookmarks *bookmarks, double at)
{
    uint32_t index = bookmarks->list.count;
    while (index > 0 && bookmarks->list.items[index - 1].mark.at >= at) {
        index--;
    }
    return index > 0 ? &bookmarks->list.items[index - 1] : NULL;
}

bool cairn_bookmark_restore(const cairn_bookmark *bookmark, cairn_feed *feed)
{
    cairn_decoder *decoder = cairn_decoder_clone(bookmark->decoder);
    if (!decoder) {
        return false;
    }
    cairn_decoder_destroy(feed->decoder);
    feed->decoder = decoder;
    cairn_error error;
    return cairn_playout_add(&feed->playout, &bookmark->world,
                             cairn_stream_position_rates(&feed->position), (cairn_arrival){0},
                             &error);
}

void cairn_bookmarks_free(cairn_bookmarks *bookmarks)
{
    for (uint32_t i = 0; i < bookmarks->list.count; i++) {
        free_bookmark(&bookmarks->list.items[i]);
    }
    cairn_array_free(&bookmarks->list);
}
