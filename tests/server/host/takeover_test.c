/* A host on a shared --state-dir, from which the test takes a world as another server would. */
#include "server/host/host.h"

#include "server/host/state_dir.h"
#include "tests/support/scratch.h"
#include "tests/support/wait.h"
#include "tests/support/wire/wire.h"

#include <criterion/criterion.h>

#define SPAWN "{\"op\": \"spawn\", \"body\": {\"shape\": {\"type\": \"sphere\", \"radius\": 1}}}"

typedef struct member {
    cairn_host *host;
    cairn_service *service;
    uint16_t port;
    _Atomic uint32_t losses, stale_openings;
} member;

static void perform(void *context, cairn_admin_command *command)
{
    cairn_host_perform(((member *)context)->host, command);
}

static void count_loss(void *context, const char *world)
{
    (void)world;
    ((member *)context)->losses++;
}

static void start(member *own, const char *scene, const char *dir)
{
    const cairn_host_settings settings = {.scene = scene,
                                          .state_dir = dir,
                                          .threads = 1,
                                          .world_threads = 3,
                                          .max_worlds = 9,
                                          .tick_rate = 60,
                                          .send_rate = 30,
                                          .max_dt = 0.1,
                                          .paused = true,
                                          .precision = CAIRN_DEFAULT_PRECISION,
                                          .checkpoint_interval = 600,
                                          .max_commands_per_tick = 1000,
                                          .max_work_per_tick = 10000,
                                          .world_limits = cairn_world_default_limits()};
    own->host = cairn_host_create(
        &(cairn_host_config){settings, .directory = {own, perform, .lost = count_loss}});
    cairn_error error;
    cairn_listener listener;
    cr_assert(cairn_listener_open(&listener, &(cairn_address){"127.0.0.1", 0}, &error) &&
                  cairn_host_load(own->host, &error),
              "%s", error.message);
    own->port = listener.address.port;
    const cairn_service_config config = {.settings = cairn_service_default_settings(),
                                         .access.trusts_all = true,
                                         .find_route = cairn_host_find_route,
                                         .context = own->host,
                                         .default_world = CAIRN_DEFAULT_WORLD,
                                         .has_many_routes = true,
                                         .hosts_players = true,
                                         .features = CAIRN_FEATURE_COMMANDS | CAIRN_FEATURE_WORLDS};
    own->service = cairn_service_start(&listener, &config, &error);
    cr_assert(own->service && cairn_host_start(own->host, own->service, &error), "%s",
              error.message);
}

static bool never(void *context)
{
    (void)context;
    return false;
}

static void note_outcome(void *context, const cairn_error *failure)
{
    ((member *)context)->stale_openings += failure && failure->code == CAIRN_ERROR_STALE;
}

Test(takeover, an_opening_that_is_no_longer_wanted_leaves_the_world_with_its_owner)
{
    cairn_scratch scratch = {0};
    member hosts[2] = {0};
    for (size_t i = 0; i < CAIRN_COUNT_OF(hosts); i++) {
        start(&hosts[i], cairn_scratch_text(&scratch, "empty.json", "{\"bodies\": []}"),
              cairn_scratch_path(&scratch, "worlds"));
    }
    cairn_wire *admin = cairn_wire_join(hosts[0].port, NULL);
    cairn_wire_do(admin,
                  "{\"op\": \"create_world\", \"world\": \"match\", \"scene\": {\"bodies\": []}}");
    cairn_host_open(hosts[1].host, "match", NULL,
                    (cairn_host_callback){note_outcome, &hosts[1], never});
    CAIRN_AWAIT(hosts[1].stale_openings == 1);
    cairn_wire *wire = cairn_wire_join(hosts[0].port, "\"world\": \"match\"");
    cairn_wire_do(wire, SPAWN);
    cairn_wire_close(wire);
    cairn_wire_close(admin);
    for (size_t i = 0; i < CAIRN_COUNT_OF(hosts); i++) {
        cr_assert(cairn_host_stop(hosts[i].host, "the test's end"));
        cairn_service_destroy(hosts[i].service);
        cairn_host_destroy(hosts[i].host);
    }
    cairn_scratch_free(&scratch);
}

Test(takeover, the_old_host_acknowledges_nothing_more_and_gives_the_world_up)
{
    cairn_scratch scratch = {0};
    const char *dir = cairn_scratch_path(&scratch, "worlds");
    member old = {0};
    start(&old, cairn_scratch_text(&scratch, "empty.json", "{\"bodies\": []}"), dir);
    cairn_wire *admin = cairn_wire_join(old.port, NULL);
    cairn_wire_do(admin,
                  "{\"op\": \"create_world\", \"world\": \"gone\", \"scene\": {\"bodies\": []}}");
    cairn_wire_do(admin, "{\"op\": \"remove_world\", \"world\": \"gone\"}");
    cr_assert_not(cairn_state_dir_has(dir, "gone"));
    cairn_wire_do(admin,
                  "{\"op\": \"create_world\", \"world\": \"match\", \"scene\": {\"bodies\": []}}");
    cairn_wire *wire = cairn_wire_join(old.port, "\"world\": \"match\"");
    cairn_wire_do(wire, SPAWN);

    cairn_error error;
    char *path = cairn_state_dir_checkpoint(dir, "match");
    cairn_journal *journal = cairn_journal_open(
        &(cairn_journal_config){path, {.is_fenced = true}, .boot = cairn_journal_boot_id()},
        &error);
    const cairn_world_config config = cairn_world_default_config();
    cairn_world *world = cairn_journal_recover(journal, &config, &error);
    cr_assert_not_null(world, "%s", error.message);
    cr_assert(cairn_world_get_figures(world).bodies == 1 &&
              cairn_world_get_figures(world).epoch == wire->welcome.epoch);

    cairn_wire_command(wire, SPAWN);
    bool was_told = false;
    for (const msgpack_object *message; (message = cairn_wire_next(wire));) {
        cr_assert_null(cairn_wire_find(message, "ok"));
        was_told |= cairn_wire_says(message, "code", "unavailable");
    }
    cr_assert(was_told && old.losses == 1 && cairn_state_dir_has(dir, "match"));

    cairn_journal_close(journal);
    cairn_world_destroy(world);
    free(path);
    cairn_wire_close(wire);
    cairn_wire_close(admin);
    cr_assert(cairn_host_stop(old.host, "the test's end"));
    cairn_service_destroy(old.service);
    cairn_host_destroy(old.host);
    cairn_scratch_free(&scratch);
}
