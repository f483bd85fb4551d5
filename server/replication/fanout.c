#include "server/replication/fanout.h"

void cairn_fanout_init(cairn_fanout *fanout, cairn_world_stream *stream)
{
    *fanout = (cairn_fanout){.stream = stream};
    for (uint32_t i = 0; i < CAIRN_CHANNELS; i++) {
        cairn_list_init(&fanout->channels[i].members);
    }
}

void cairn_fanout_clear(cairn_fanout *fanout)
{
    for (uint32_t i = 0; i < CAIRN_CHANNELS; i++) {
        cairn_channel_clear(&fanout->channels[i]);
    }
}

void cairn_fanout_apply(cairn_fanout *fanout, const cairn_stream_update *update, double now)
{
    cairn_channel *channel = &fanout->channels[update->channel];
    switch (update->kind) {
    case CAIRN_UPDATE_STATE:
        cairn_channel_add_state(channel, update->state, now);
        break;
    case CAIRN_UPDATE_KEYFRAME:
        cairn_channel_add_keyframe(channel, update->keyframe, now);
        break;
    case CAIRN_UPDATE_CHANNEL_ENDED: /* a viewer that joined meanwhile needs a new keyframe */
        cairn_channel_clear(channel);
        channel->history.end++;
        channel->unvisited = channel->member_count;
        break;
    case CAIRN_UPDATE_VIEWS:
        channel->unvisited = channel->member_count;
        break;
    case CAIRN_UPDATE_RATES:
        fanout->rates = update->rates;
        break;
    }
}
