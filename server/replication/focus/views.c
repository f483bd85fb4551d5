#include "server/replication/focus/views.h"

#include "proto/stream/model/schedule.h"
#include "server/replication/focus/view.h"

#define NOTHING_CHANGED UINT64_MAX

enum {
    STALE_INTERVALS = 2,                /* behind the world, at which a frame is left out */
    INDEX_SECONDS = 30,                 /* for which the index outlasts its last viewer */
    KEPT_CONTENT_CAPACITY = 1024 * 1024 /* bytes that are not worth giving back after a burst */
};

/* The viewers of one tier that do, or do not, share chunks. */
typedef struct view_group {
    cairn_cell_tier cells;
    cairn_send_schedule schedule;
    uint64_t since; /* the tick before the first change since its last frame, or NOTHING_CHANGED */
    cairn_revision revision; /* the world's, at that frame */
    bool is_started;
    bool has_joiners;
    CAIRN_ARRAY(cairn_view *) views;
} view_group;

struct cairn_views {
    cairn_world_stream *stream;
    const cairn_encoder *encoder;
    const cairn_quantised_world *world;
    uint64_t tick; /* of the last changes */
    double watched_at;
    bool is_indexed;
    cairn_body_index index;
    cairn_chunk_scratch scratch;
    cairn_buffer content;
    view_group groups[2 * CAIRN_MAX_TIERS];
};

cairn_views *cairn_views_create(cairn_world_stream *stream, const cairn_encoder *encoder)
{
    cairn_views *views = cairn_allocate(1, sizeof *views);
    views->stream = stream;
    views->encoder = encoder;
    views->world = cairn_encoder_world(encoder);
    for (uint32_t i = 0; i < CAIRN_COUNT_OF(views->groups); i++) {
        cairn_cell_tier *cells = &views->groups[i].cells;
        *cells = (cairn_cell_tier){&views->index, &views->scratch, .is_chunked = i % 2};
        cairn_list_init(&cells->channels);
    }
    return views;
}

static void drop_index(cairn_views *views)
{
    if (views->is_indexed) {
        cairn_body_index_free(&views->index);
        views->is_indexed = false;
    }
}

void cairn_views_destroy(cairn_views *views)
{
    if (!views) {
        return;
    }
    for (uint32_t i = 0; i < CAIRN_COUNT_OF(views->groups); i++) {
        view_group *group = &views->groups[i];
        for (uint32_t k = 0; k < group->views.count; k++) {
            views->stream->view_counts[i / 2]--;
            cairn_view_destroy(group->views.items[k]);
        }
        cairn_array_free(&group->views);
    }
    drop_index(views);
    cairn_chunk_scratch_free(&views->scratch);
    cairn_buffer_free(&views->content);
    free(views);
}

static void start_over(cairn_views *views)
{
    for (uint32_t i = 0; i < CAIRN_COUNT_OF(views->groups); i++) {
        view_group *group = &views->groups[i];
        for (uint32_t k = 0; k < group->views.count; k++) {
            cairn_view_restart(group->views.items[k], &group->cells, true);
        }
        group->is_started = false;
    }
    drop_index(views);
}

void cairn_views_apply(cairn_views *views, const cairn_changes *changes)
{
    const uint64_t since = changes->since > views->tick ? changes->since : views->tick;
    views->tick = changes->tick;
    if (changes->full) {
        start_over(views);
    } else if (views->is_indexed && cairn_body_index_apply(&views->index, changes)) {
        for (uint32_t i = 0; i < CAIRN_COUNT_OF(views->groups); i++) {
            view_group *group = &views->groups[i];
            group->since = since < group->since ? since : group->since;
        }
    }
}

static void join(cairn_views *views, cairn_view *view, uint8_t tier)
{
    view_group *group =
        &views->groups[2 * tier + (view->link->request.format == CAIRN_VIEW_CHUNKED)];
    cairn_view_restart(view, &group->cells, false);
    cairn_array_push(&group->views, view);
    group->has_joiners = true;
    view->link->tier = tier;
    views->stream->view_counts[tier]++;
}

static void take_up_newcomers(cairn_views *views, const cairn_rate_ladder *ladder, double now)
{
    cairn_view_link *link = atomic_exchange(&views->stream->new_views, NULL);
    while (link) {
        cairn_view_link *next = link->next;
        cairn_view *view =
            cairn_view_create(link, views->stream, cairn_encoder_last_seq(views->encoder), now);
        join(views, view, cairn_view_pick_tier(view, ladder, now));
        link = next;
    }
}

/* Lets go of the viewers that have left, and of those that now belong in another tier. */
static void review(cairn_views *views, view_group *group, const cairn_rate_ladder *ladder,
                   double now)
{
    for (uint32_t i = group->views.count; i-- > 0;) {
        cairn_view *view = group->views.items[i];
        const uint8_t tier = view->link->tier;
        const bool has_left = cairn_view_link_is_abandoned(view->link);
        const uint8_t next = has_left ? tier : cairn_view_pick_tier(view, ladder, now);
        if (!has_left && next == tier) {
            continue;
        }
        cairn_array_swap_remove(&group->views, i);
        views->stream->view_counts[tier]--;
        if (has_left) {
            cairn_view_destroy(view);
        } else {
            *(next > tier ? &views->stream->demotions : &views->stream->promotions) += 1;
            join(views, view, next);
        }
    }
}

/* An overloaded thread would otherwise make every frame, each later than the last. It still makes
 * one a second. */
static bool is_stale(cairn_views *views, const view_group *group, double now)
{
    cairn_world_stream *stream = views->stream;
    const double ticks_behind = (double)stream->tick - (double)views->world->tick;
    if (ticks_behind * group->cells.rate <= STALE_INTERVALS * views->world->format.tick_rate ||
        views->world->paused || now - group->schedule.sent_at >= 1) {
        return false;
    }
    stream->view_deferrals++;
    cairn_log_limited(stream->log, &stream->deferral_lines, now, CAIRN_LOG_WARN,
                      "the encoder is %.0f ticks behind, so viewers with a focus get fewer states",
                      ticks_behind);
    return true;
}

/* A frame is due at every interval. Each viewer is then sent a state only if it needs one. */
static bool begin_frame(cairn_views *views, view_group *group, double rate, double now)
{
    const cairn_quantised_world *world = views->world;
    if (!views->is_indexed) {
        const double margin = views->stream->focus_margin;
        cairn_body_index_init(&views->index, world,
                              margin > 0 ? margin : CAIRN_DEFAULT_FOCUS_MARGIN);
        views->is_indexed = true;
    }
    if (!group->is_started) {
        group->is_started = true;
        group->cells.rate = rate;
        group->since = NOTHING_CHANGED;
        group->revision = world->revision;
    } else if (is_stale(views, group, now) ||
               !cairn_send_schedule_poll(&group->schedule, world, true, now)) {
        return false;
    }
    group->schedule = cairn_send_schedule_start(rate, world, now);
    group->cells.since = group->since < world->tick ? group->since : world->tick;
    group->cells.previous = group->revision;
    group->since = NOTHING_CHANGED;
    group->revision = world->revision;
    cairn_cell_tier_advance(&group->cells);
    return true;
}

static bool serve(cairn_views *views, view_group *group, bool only_joiners, double now)
{
    bool has_sent = false;
    for (uint32_t i = 0; i < group->views.count; i++) {
        cairn_view *view = group->views.items[i];
        if (!only_joiners || view->needs_full) {
            has_sent |= cairn_view_serve(view, &views->content, now);
        }
    }
    group->has_joiners = false;
    if (views->content.capacity > KEPT_CONTENT_CAPACITY) {
        cairn_buffer_free(&views->content);
    }
    return has_sent;
}

static bool advance_group(cairn_views *views, uint32_t index, const cairn_rate_ladder *ladder,
                          double now)
{
    view_group *group = &views->groups[index];
    const uint32_t tier = index / 2 < ladder->count ? index / 2 : ladder->count - 1;
    bool has_sent = false;
    if (begin_frame(views, group, ladder->rates[tier], now)) {
        review(views, group, ladder, now);
        has_sent = serve(views, group, false, now);
    } else if (group->has_joiners && group->since == NOTHING_CHANGED) {
        /* The channels are as the world is, so nobody need wait for a frame. */
        cairn_send_schedule_join(&group->schedule, views->world);
        has_sent = serve(views, group, true, now);
    }
    group->is_started = group->views.count > 0;
    return has_sent;
}

bool cairn_views_advance(cairn_views *views, const cairn_rate_ladder *ladder, double now)
{
    bool has_sent = false;
    take_up_newcomers(views, ladder, now);
    for (uint32_t i = 0; i < CAIRN_COUNT_OF(views->groups); i++) {
        if (views->groups[i].views.count > 0) {
            has_sent |= advance_group(views, i, ladder, now);
            views->watched_at = now;
        }
    }
    if (now - views->watched_at > INDEX_SECONDS) {
        drop_index(views);
    }
    views->stream->chunks_encoded += views->scratch.chunks;
    views->stream->keys_encoded += views->scratch.keys;
    views->scratch.chunks = views->scratch.keys = 0;
    return has_sent;
}
