#include "client/load/clients/bot.h"

#include "common/os/clock.h"
#include "proto/token/claims.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

/* A bot keeps a course for this many seconds, on average, and then jumps with this chance. */
#define COURSE_SECONDS 1.0
#define JUMP_CHANCE 0.2

/* Metres from where it began, beyond which it turns back. */
#define RANGE 8.0f

/* Seconds. A token is checked only as its client joins. */
#define TOKEN_SECONDS 3600

struct cairn_load_bot {
    cairn_load_viewer *viewer;
    cairn_follower_config config;
    cairn_controller controller;
    cairn_playout playout;
    cairn_play_figures counted; /* the controller's, as far as they are in the stats */
    bool has_home;
    cairn_position home;
    double turns_at;
};

static void write_hello(cairn_load_bot *bot, uint32_t number)
{
    const cairn_load_settings *settings = bot->viewer->pool->settings;
    char name[CAIRN_MAX_PLAYER_SIZE + 1];
    if (settings->target.player) {
        snprintf(name, sizeof name, "%s.%u", settings->target.player, number);
    } else { /* so that several copies of this program do not replace each other's */
        snprintf(name, sizeof name, "bot.%d.%u", (int)getpid(), number);
    }
    cairn_hello hello = bot->viewer->pool->hello;
    hello.world = cairn_text_of(cairn_load_viewer_world(bot->viewer)->name.text);
    hello.player = cairn_text_of(name);
    hello.focus.radius = settings->radius;
    cairn_buffer token = {0};
    const cairn_token_request request = {CAIRN_ROLE_PLAY, name,
                                         .expires = cairn_unix_seconds() + TOKEN_SECONDS};
    if (settings->key_file &&
        cairn_claims_sign(&token, &settings->key, &request, &(cairn_error){0})) {
        hello.token = (cairn_text){(const char *)token.data, token.size};
    }
    bot->config.hello = (cairn_buffer){0};
    cairn_hello_write(&bot->config.hello, &hello);
    cairn_buffer_free(&token);
}

cairn_load_bot *cairn_load_bot_create(cairn_load_viewer *viewer, uint32_t number)
{
    cairn_load_bot *bot = cairn_allocate(1, sizeof *bot);
    bot->viewer = viewer;
    bot->config = viewer->pool->network.config;
    write_hello(bot, number);
    bot->playout.timeline.budget = cairn_budget_of(CAIRN_DEFAULT_MEMORY_LIMIT);
    if (viewer->assignment.verifies) {
        cairn_controller_predict(&bot->controller, &bot->playout);
    }
    return bot;
}

void cairn_load_bot_destroy(cairn_load_bot *bot)
{
    if (bot) {
        cairn_controller_end(&bot->controller);
        cairn_playout_free(&bot->playout);
        cairn_buffer_free(&bot->config.hello);
        free(bot);
    }
}

const cairn_follower_config *cairn_load_bot_config(const cairn_load_bot *bot)
{
    return &bot->config;
}

static bool begin(cairn_load_bot *bot, const cairn_message *message, cairn_error *error)
{
    const cairn_welcome *welcome = &bot->viewer->link.follower.welcome;
    if (!cairn_controller_begin(&bot->controller, welcome, message)) {
        cairn_out_of_memory();
    }
    if (!bot->controller.history.ring) {
        return cairn_fail(error, CAIRN_ERROR_UNSUPPORTED,
                          "--players needs a server that takes players, and not a relay");
    }
    return welcome->avatar != CAIRN_NO_ID ||
           cairn_fail(error, CAIRN_ERROR_UNSUPPORTED,
                      "--players needs a scene with avatars, such as playground");
}

static void count_figures(cairn_load_bot *bot)
{
    cairn_load_window *window = bot->viewer->pool->window;
    const cairn_play_figures *figures = &bot->controller.figures;
    window->inputs += figures->inputs - bot->counted.inputs;
    window->late_inputs += figures->late_ticks - bot->counted.late_ticks;
    window->corrections += figures->corrections - bot->counted.corrections;
    if (figures->acknowledged > bot->counted.acknowledged) {
        cairn_histogram_add(&window->input_latency, 1e3 * figures->latency);
    }
    if (figures->replays > bot->counted.replays) {
        cairn_histogram_add(&window->correction_mm, 1e3 * figures->correction);
    }
    bot->counted = *figures;
}

cairn_controller_status cairn_load_bot_see_message(cairn_load_bot *bot,
                                                   const cairn_message *message, double now,
                                                   cairn_error *error)
{
    if (message->type == CAIRN_MESSAGE_WELCOME) {
        return begin(bot, message, error) ? CAIRN_CONTROLLER_PASSED : CAIRN_CONTROLLER_BAD_MESSAGE;
    }
    const cairn_controller_status status =
        cairn_controller_take(&bot->controller, message, now, error);
    count_figures(bot);
    return status;
}

bool cairn_load_bot_see_changes(cairn_load_bot *bot, const cairn_changes *changes, double now,
                                cairn_error *error)
{
    const cairn_welcome *welcome = &bot->viewer->link.follower.welcome;
    const cairn_playout_rates rates = {welcome->tick_rate, welcome->rate};
    if (!cairn_playout_add(&bot->playout, changes, rates, (cairn_arrival){now, true}, error)) {
        return false;
    }
    cairn_timeline_pop(&bot->playout.timeline); /* prediction needs only the newest state */
    return true;
}

static void choose_course(cairn_load_bot *bot, double now)
{
    cairn_random *random = &bot->viewer->pool->random;
    const cairn_position here = bot->controller.own.pose.position;
    if (!bot->has_home) {
        bot->has_home = true;
        bot->home = here;
    }
    const cairn_vec3 back = position_sub(bot->home, here);
    const float facing = hypotf(back.x, back.z) > RANGE
                             ? atan2f(back.x, back.z)
                             : (float)cairn_random_between(random, -M_PI, M_PI);
    cairn_controller_hold(&bot->controller,
                          (cairn_input){.direction = {sinf(facing), 0, cosf(facing)},
                                        .facing = facing,
                                        .has_facing = true,
                                        .jump = cairn_random_between(random, 0, 1) < JUMP_CHANCE});
    bot->turns_at = now + COURSE_SECONDS * cairn_random_between(random, 0.5, 1.5);
}

void cairn_load_bot_tick(cairn_load_bot *bot, double now)
{
    cairn_load_viewer *viewer = bot->viewer;
    cairn_buffer *out = &viewer->link.follower.output;
    if (!viewer->joined || out->size > CAIRN_LOAD_READ_SIZE) {
        return;
    }
    if (now >= bot->turns_at && bot->controller.has_own) {
        choose_course(bot, now);
    }
    /* The first bot decodes, and so knows the world's speed. */
    const double time_scale = cairn_playout_time_scale(&viewer->pool->bots.items[0]->playout);
    if (!cairn_controller_update(&bot->controller, now, time_scale, out)) {
        cairn_out_of_memory();
    }
    if (out->size > 0) {
        cairn_load_link_flush(&viewer->link);
    }
    count_figures(bot);
}
