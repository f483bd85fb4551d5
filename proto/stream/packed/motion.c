#include "proto/stream/packed/motion.h"

#include "proto/stream/packed/id_list.h"
#include "proto/stream/packed/quick_predictor.h"

enum {
    ROW_FLAGS = CAIRN_ROW_ASLEEP | CAIRN_ROW_TELEPORTED,
    NEW_SPIN = 4, /* a third flag of a move in format 2 */
};

cairn_motion_model *cairn_motion_create(void)
{
    return calloc(1, sizeof(cairn_motion_model));
}

cairn_motion_model *cairn_motion_clone(const cairn_motion_model *motion)
{
    cairn_motion_model *clone = malloc(sizeof *clone);
    cairn_track *tracks = malloc((motion->tracks.count + 1) * sizeof *tracks);
    if (!clone || !tracks) {
        free(clone);
        free(tracks);
        return NULL;
    }
    for (uint32_t i = 0; i < motion->tracks.count; i++) {
        tracks[i] = motion->tracks.items[i];
    }
    *clone = *motion;
    clone->tracks.items = tracks;
    clone->tracks.capacity = motion->tracks.count;
    clone->templates = cairn_template_cache_copy(&motion->templates);
    return clone;
}

void cairn_motion_reset(cairn_motion_model *motion)
{
    cairn_array_free(&motion->tracks);
    cairn_template_cache_keep(&motion->templates, 0);
    memset(motion, 0, sizeof *motion);
}

void cairn_motion_destroy(cairn_motion_model *motion)
{
    if (motion) {
        cairn_array_free(&motion->tracks);
        cairn_template_cache_keep(&motion->templates, 0);
        free(motion);
    }
}

size_t cairn_motion_size(const cairn_motion_model *motion)
{
    return motion ? sizeof *motion + motion->tracks.count * sizeof(cairn_track) +
                        motion->templates.size
                  : 0;
}

static void drop_tracks(cairn_motion_model *motion)
{
    cairn_track *tracks = motion->tracks.items;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < motion->tracks.count; i++) {
        if (tracks[i].listed != 0 && kept++ != i) {
            tracks[kept - 1] = tracks[i];
        }
    }
    motion->tracks.count = kept;
}

void cairn_motion_stop_tracks(cairn_motion_model *motion, const cairn_id_array *ids)
{
    if (ids->count == 0 || !motion) {
        return;
    }
    uint32_t next = 0;
    for (uint32_t i = 0; i < motion->tracks.count; i++) {
        cairn_track *track = &motion->tracks.items[i];
        while (next + 1 < ids->count && ids->items[next] < track->id) {
            next++;
        }
        track->listed = ids->items[next] == track->id ? 0 : track->listed;
    }
    drop_tracks(motion);
}

bool cairn_motion_start_tracks(cairn_motion_model *motion, const cairn_id_array *ids)
{
    uint32_t old = motion->tracks.count;
    if (!cairn_array_try_reserve(&motion->tracks, (size_t)old + ids->count)) {
        return false;
    }
    motion->tracks.count += ids->count;
    cairn_track *tracks = motion->tracks.items;
    bool are_new = true;
    for (uint32_t left = ids->count; left > 0; left--) {
        const cairn_id id = ids->items[left - 1];
        for (; old > 0 && tracks[old - 1].id >= id; old--) {
            are_new = are_new && tracks[old - 1].id != id;
            tracks[old - 1 + left] = tracks[old - 1];
        }
        tracks[old + left - 1] = (cairn_track){.id = id};
    }
    return are_new;
}

cairn_motion_pass cairn_motion_begin(cairn_motion_model *motion, cairn_coder *coder,
                                     cairn_precision precision, bool is_chunked, uint64_t span)
{
    span = span < CAIRN_MOTION_MAX_SPAN ? span : CAIRN_MOTION_MAX_SPAN;
    if (cairn_code_raw(coder, 1, span != motion->span)) {
        const uint32_t old_span = motion->span;
        motion->span = (uint32_t)cairn_code_bounded(coder, &(cairn_number_model){0}, span,
                                                    CAIRN_MOTION_MAX_SPAN);
        for (uint32_t i = 0; i < motion->tracks.count && old_span > 0; i++) {
            cairn_track_history_rescale(&motion->tracks.items[i].history, old_span, motion->span);
        }
    }
    return (cairn_motion_pass){motion, coder, precision, is_chunked};
}

bool cairn_motion_code_listed(cairn_motion_pass *pass, cairn_track *track, bool is_listed)
{
    if (track->listed == 0) {
        is_listed = true;
    } else {
        const uint32_t recent = (track->listed & 3U) << 1 | pass->last_was_listed;
        const uint32_t context =
            recent * CAIRN_HISTORY_ACTIVITIES + cairn_track_history_activity(&track->history);
        is_listed = cairn_code_bit(pass->coder, &pass->motion->is_listed[context], is_listed);
    }
    track->listed = (uint8_t)(track->listed << 1 | is_listed);
    pass->last_was_listed = is_listed;
    if (!is_listed) {
        cairn_track_history_hold(&track->history);
        pass->drops_tracks |= track->listed == 0;
    }
    return is_listed;
}

static uint32_t code_flags(cairn_motion_pass *pass, uint32_t flags)
{
    cairn_bit_model *model = &pass->motion->has_flags[pass->last_had_flags];
    pass->last_had_flags = cairn_code_bit(pass->coder, model, flags != 0);
    const uint32_t count = pass->is_chunked ? 3 : 2;
    return pass->last_had_flags ? (uint32_t)cairn_code_raw(pass->coder, count, flags) : 0;
}

static void code_flags_and_spin(cairn_motion_pass *pass, cairn_track *track, cairn_move *move)
{
    const bool is_new = !cairn_grid_spin_equal(move->spin, track->spin);
    const uint32_t flags = code_flags(pass, move->flags | (is_new ? NEW_SPIN : 0U));
    if (flags & NEW_SPIN) {
        track->spin = move->spin;
        cairn_code_spin(pass->coder, &pass->spin_model, &track->spin);
    }
    move->flags = flags & ROW_FLAGS;
    move->spin = track->spin;
}

/* A pole changes only where another component has caught up with it: from 0.41 of the reach in
 * the middle of a face, down to 0.33 in a corner. */
static bool is_near_another_pole(const cairn_grid_pose *pose, cairn_precision precision)
{
    const int32_t near = 5 << precision.rotation_bits >> 4;
    const int32_t *turns = pose->axes + CAIRN_GRID_FIRST_TURN;
    return abs(turns[0]) > near || abs(turns[1]) > near || abs(turns[2]) > near;
}

void cairn_motion_code_move(cairn_motion_pass *pass, cairn_track *track,
                            const cairn_grid_pose *held, cairn_move *move)
{
    cairn_motion_model *motion = pass->motion;
    cairn_grid_pose from = *held;
    code_flags_and_spin(pass, track, move);
    cairn_bit_model *model = &motion->changes_pole[is_near_another_pole(held, pass->precision)];
    if (cairn_code_bit(pass->coder, model, move->pose.pole != held->pole)) {
        const uint32_t pole = (uint32_t)cairn_code_raw(pass->coder, 2, move->pose.pole);
        cairn_track_history_change_pole(&track->history, &from, pole, pass->precision);
    }
    move->pose.pole = from.pole;
    (pass->is_chunked ? cairn_quick_predictor_code : cairn_predictor_code)(
        &motion->predictor, pass->coder, pass->precision, &track->history, &pass->neighbour, &from,
        &move->pose);
    if (move->flags != 0) {
        track->listed = 0; /* drop the history after a sleep or a teleport */
        pass->drops_tracks = true;
    }
}

void cairn_motion_end(const cairn_motion_pass *pass)
{
    if (pass->drops_tracks) {
        drop_tracks(pass->motion);
    }
}

static void code_tracks(cairn_motion_model *motion, cairn_coder *coder, uint32_t most_tracks)
{
    cairn_id_array ids = {0};
    for (uint32_t i = 0; i < motion->tracks.count; i++) {
        coder->failed |= !cairn_array_try_push(&ids, motion->tracks.items[i].id);
    }
    cairn_code_id_list(coder, &ids, most_tracks);
    if (cairn_coder_is_reading(coder) && !coder->failed) {
        coder->failed = !cairn_motion_start_tracks(motion, &ids);
    }
    cairn_array_free(&ids);
    cairn_number_model listed_model = {0};
    cairn_track_history_models models = {0};
    for (uint32_t i = 0; i < motion->tracks.count && !coder->failed; i++) {
        cairn_track *track = &motion->tracks.items[i];
        const uint64_t unlisted = UINT8_MAX - track->listed;
        track->listed = (uint8_t)(UINT8_MAX - cairn_code_bounded(coder, &listed_model, unlisted,
                                                                 UINT8_MAX - 1));
        cairn_track_history_code(&track->history, coder, &models);
    }
}

void cairn_motion_code_exact_models(cairn_motion_model *motion, cairn_coder *coder)
{
    cairn_number_model model = {0};
    cairn_code_models(coder, &model, motion->is_listed, CAIRN_COUNT_OF(motion->is_listed));
    cairn_code_models(coder, &model, motion->has_flags, CAIRN_COUNT_OF(motion->has_flags));
    cairn_code_models(coder, &model, motion->changes_pole, CAIRN_COUNT_OF(motion->changes_pole));
    cairn_predictor_code_models(&motion->predictor, coder, &model);
}

void cairn_motion_code_all(cairn_motion_model *motion, cairn_coder *coder,
                           cairn_odds_coder *code_odds, uint32_t most_tracks)
{
    motion->span = (uint32_t)cairn_code_bounded(coder, &(cairn_number_model){0}, motion->span,
                                                CAIRN_MOTION_MAX_SPAN);
    code_odds(motion, coder);
    cairn_predictor_code_weights(&motion->predictor, coder);
    code_tracks(motion, coder, most_tracks);
}

void cairn_motion_code_spins(cairn_motion_model *motion, cairn_coder *coder)
{
    cairn_spin_model model = {0};
    for (uint32_t i = 0; i < motion->tracks.count && !coder->failed; i++) {
        cairn_code_spin(coder, &model, &motion->tracks.items[i].spin);
    }
}
