#include "tests/bench/codec/trial.h"

#include "proto/stream/decoder.h"
#include "proto/stream/encoder.h"
#include "proto/stream/frame.h"

#include <time.h>

enum {
    RUNS = 5
};

typedef struct sender {
    cairn_encoder *encoder;
    cairn_tier *tier;
    cairn_buffer frames;
    size_t start;        /* of the frames after the first full state */
    bool measures_joins; /* in format 2, a join changes the stream */
    bench_tally tally;
} sender;

static double cpu_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static bool measure_join(sender *out, cairn_error *error)
{
    cairn_buffer full = {0};
    const bool ok = cairn_tier_encode_full(out->tier, &full, &(cairn_encoded_state){0}, error);
    out->tally.join_bytes = full.size;
    cairn_buffer_free(&full);
    return ok;
}

static bool send_tick(sender *out, const bench_film *film, uint32_t tick, cairn_error *error)
{
    const size_t size_before = out->frames.size;
    const double began = cpu_seconds();
    cairn_encoded_state state;
    if (!cairn_encoder_apply(out->encoder, &film->items[tick], error) ||
        !cairn_tier_advance(out->tier, (double)tick / FILM_TICK_RATE, &out->frames, &state,
                            error)) {
        return false;
    }
    if (tick == 0) {
        out->tally.join_bytes = out->start = out->frames.size;
        return true;
    }
    out->tally.encode_seconds += cpu_seconds() - began;
    out->tally.states += state.parts > 0;
    out->tally.rows += state.rows;
    out->tally.bytes += out->frames.size - size_before;
    if (state.rows <= out->tally.most_rows) {
        return true;
    }
    out->tally.most_rows = state.rows;
    return !out->measures_joins || measure_join(out, error);
}

static bool receive_payload(cairn_decoder *decoder, cairn_bytes payload, cairn_error *error)
{
    cairn_message message;
    if (!cairn_message_parse(payload, CAIRN_SERVER_MESSAGE_LIMITS, &message, error)) {
        return false;
    }
    cairn_decoded_state state;
    const bool is_read = cairn_decoder_read(decoder, &message, &state, error);
    cairn_message_free(&message);
    return is_read && (state.hash != CAIRN_HASH_MISMATCH ||
                       cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "a hash did not match"));
}

static bool receive(cairn_decoder *decoder, cairn_bytes frames, cairn_error *error)
{
    cairn_frame_reader reader = {0};
    bool ok = true;
    while (ok && frames.size > 0) {
        cairn_bytes payload;
        ok = cairn_frame_next(&reader, &frames, SIZE_MAX, &payload, error) == CAIRN_FRAME_READY &&
             receive_payload(decoder, payload, error);
    }
    cairn_frame_reader_free(&reader);
    return ok;
}

static bool run_once(const bench_film *film, bench_stream stream, bench_format format,
                     bool measures_joins, bench_tally *tally, cairn_error *error)
{
    const cairn_encoding encoding =
        format == BENCH_PLAIN ? CAIRN_ENCODING_PLAIN : CAIRN_ENCODING_PACKED;
    sender out = {cairn_encoder_create((cairn_stream_format){FILM_TICK_RATE, stream.precision})};
    out.measures_joins = measures_joins;
    out.tier = out.encoder ? cairn_tier_create(out.encoder, stream.rate, encoding, 0) : NULL;
    cairn_decoder *decoder = cairn_decoder_create(CAIRN_DEFAULT_DECODER_LIMITS);
    if (!out.tier || !decoder) {
        cairn_out_of_memory();
    }
    if (format == BENCH_PACKED_2) {
        cairn_tier_use_format_2(out.tier);
    }
    bool ok = true;
    for (uint32_t tick = 0; ok && tick < film->count; tick++) {
        ok = send_tick(&out, film, tick, error);
    }
    ok = ok && receive(decoder, (cairn_bytes){out.frames.data, out.start}, error);
    const double began = cpu_seconds();
    ok = ok && receive(decoder, (cairn_bytes){out.frames.data + out.start, out.tally.bytes}, error);
    out.tally.decode_seconds = cpu_seconds() - began;

    *tally = out.tally;
    cairn_decoder_destroy(decoder);
    cairn_encoder_destroy(out.encoder);
    cairn_buffer_free(&out.frames);
    return ok;
}

bool bench_trial_run(const bench_film *film, bench_stream stream, bench_format format,
                     bench_tally *tally, cairn_error *error)
{
    *tally = (bench_tally){.encode_seconds = INFINITY, .decode_seconds = INFINITY};
    for (int run = 0; run < RUNS; run++) {
        const bench_tally best = *tally;
        if (!run_once(film, stream, format, false, tally, error)) {
            return false;
        }
        tally->encode_seconds = fmin(tally->encode_seconds, best.encode_seconds);
        tally->decode_seconds = fmin(tally->decode_seconds, best.decode_seconds);
    }
    bench_tally joined;
    if (!run_once(film, stream, format, true, &joined, error)) {
        return false;
    }
    tally->join_bytes = joined.join_bytes;
    return true;
}
