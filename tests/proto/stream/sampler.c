/* Prints the states that a client gets who joins a churning world late. */
#include "common/options/options.h"
#include "proto/stream/encoder.h"
#include "proto/value/writer.h"
#include "tests/proto/stream/churn.h"

#include <stdio.h>

enum {
    JOIN_STEP = 100, /* by when the predictor has learnt something to hand over */
    BULKY_STEP = 200,
    LAST_STEP = 900,
};

typedef struct settings {
    bool plain, format_2;
    uint32_t seed, bodies;
    double rate;
    double metres;
    double degrees;
} settings;

static const cairn_option OPTIONS[] = {
    {"plain", NULL, "Use the plain encoding.", CAIRN_FIELD(settings, plain)},
    {"format-2", NULL, "Use packed format 2.", CAIRN_FIELD(settings, format_2)},
    {"bodies", "N", "The most at once.", CAIRN_FIELD(settings, bodies), .min = 1,
     .max = CHURN_SLOTS},
    {"seed", "N", "Picks the world.", CAIRN_FIELD(settings, seed)},
    {"rate", "HZ", "States a second.", CAIRN_FIELD(settings, rate), .min = 1},
    {"metres", "M", "The precision of positions.", CAIRN_FIELD(settings, metres)},
    {"degrees", "D", "The precision of rotations.", CAIRN_FIELD(settings, degrees)},
    {0},
};

static const cairn_option_group GROUPS[] = {{"Options", OPTIONS, 0}, {0}};
static const cairn_program PROGRAM = {"stream_sampler", "print a stream of states",
                                      .groups = GROUPS};

/* Its state needs two parts. */
static void add_bulky_body(cairn_changes *changes)
{
    static const uint8_t data[66000] = {0};
    const size_t offset = changes->definitions.size;
    cairn_write_map(&changes->definitions, 1);
    cairn_write_string(&changes->definitions, "data");
    cairn_write_binary(&changes->definitions, (cairn_bytes){data, sizeof data});
    if (!cairn_changes_add_written(changes, UINT64_MAX, offset)) {
        cairn_out_of_memory();
    }
    cairn_array_push(&changes->rows, (cairn_row){UINT64_MAX, {.rotation = CAIRN_QUAT_IDENTITY}});
}

static bool write_stream(churn *world, cairn_encoder *encoder, cairn_tier *tier, cairn_buffer *out,
                         cairn_error *error)
{
    bool has_joined = false;
    bool ok = true;
    while (ok && world->steps < LAST_STEP) {
        cairn_encoded_state state;
        churn_step(world);
        if (world->steps == BULKY_STEP) {
            add_bulky_body(&world->changes);
        }
        ok = cairn_encoder_apply(encoder, &world->changes, error) &&
             cairn_tier_advance(tier, (double)world->steps / CHURN_TICK_RATE, out, &state, error);
        if (ok && !has_joined && world->steps >= JOIN_STEP && cairn_tier_can_join(tier)) {
            cairn_buffer_clear(out);
            ok = has_joined = cairn_tier_encode_full(tier, out, &state, error);
        }
    }
    return ok;
}

int main(int argc, char *argv[])
{
    settings given = {.seed = 1, .bodies = 24, .rate = 30, .metres = 0.001, .degrees = 0.1};
    cairn_arguments arguments;
    if (!cairn_options_parse(&PROGRAM, argc, argv, &given, &arguments)) {
        return arguments.exit_status;
    }
    cairn_stream_format format = {CHURN_TICK_RATE};
    cairn_error error;
    if (!cairn_precision_within(given.metres, given.degrees, &format.precision, &error)) {
        return cairn_usage_error(&PROGRAM, "%s", error.message);
    }
    const cairn_encoding encoding = given.plain ? CAIRN_ENCODING_PLAIN : CAIRN_ENCODING_PACKED;
    cairn_encoder *encoder = cairn_encoder_create(format);
    cairn_tier *tier = encoder ? cairn_tier_create(encoder, given.rate, encoding, 0) : NULL;
    if (!tier) {
        cairn_out_of_memory();
    }
    if (given.format_2) {
        cairn_tier_use_format_2(tier);
    }
    churn world = churn_start(given.seed, given.bodies);
    cairn_buffer out = {0};
    const bool ok = write_stream(&world, encoder, tier, &out, &error) &&
                    (fwrite(out.data, out.size, 1, stdout) == 1 ||
                     cairn_fail(&error, CAIRN_ERROR_IO, "cannot write the stream"));
    cairn_buffer_free(&out);
    churn_free(&world);
    cairn_encoder_destroy(encoder);
    return ok ? EXIT_SUCCESS : cairn_program_fail(&PROGRAM, &error);
}
