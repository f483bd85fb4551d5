#include "server/host/registry.h"

#include "common/os/clock.h"
#include "proto/schema/fields.h"
#include "server/host/state_dir.h"

#include <stdio.h>
#include <string.h>

uint32_t cairn_registry_search(const cairn_host *host, const char *name)
{
    uint32_t low = 0;
    for (uint32_t high = host->entries.count; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        if (strcmp(host->entries.items[middle]->hosted.name.text, name) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

cairn_host_entry *cairn_registry_find(const cairn_host *host, const char *name)
{
    const uint32_t place = cairn_registry_search(host, name);
    cairn_host_entry *entry = place < host->entries.count ? host->entries.items[place] : NULL;
    return entry && strcmp(entry->hosted.name.text, name) == 0 ? entry : NULL;
}

static char *state_path_of(const cairn_host *host, const cairn_hosted_world *hosted)
{
    const cairn_host_settings *settings = &host->settings;
    if (hosted->is_default && settings->state) {
        return cairn_duplicate(settings->state, strlen(settings->state) + 1);
    }
    const bool is_kept = settings->state_dir && !(hosted->is_default && host->shares_state_dir);
    return is_kept ? cairn_state_dir_checkpoint(settings->state_dir, hosted->name.text) : NULL;
}

static void init_hosted(cairn_hosted_world *hosted, const cairn_host *host, const char *name)
{
    hosted->name = cairn_world_name_of(cairn_text_of(name));
    hosted->is_default = strcmp(name, CAIRN_DEFAULT_WORLD) == 0;
    hosted->settings = &host->settings;
    hosted->directory = &host->directory;
    hosted->state_path = state_path_of(host, hosted);
    char prefix[sizeof(cairn_quoted) + sizeof "world : "] = "";
    if (!hosted->is_default) {
        snprintf(prefix, sizeof prefix, "world %s: ", cairn_quote(cairn_text_of(name)).text);
    }
    hosted->log = cairn_log_create_child(host->log, prefix);
    hosted->journal_config = (cairn_journal_config){hosted->state_path, host->settings.journal,
                                                    host->syncer, hosted->log, host->boot};
    hosted->journal_config.mode.is_fenced = host->shares_state_dir && !hosted->is_default;
}

/* Unix time in ms, so that it differs from run to run, and from every other world's. */
static uint64_t next_epoch(cairn_host *host)
{
    const uint64_t now = (uint64_t)(cairn_unix_seconds() * 1000);
    return host->last_epoch = now > host->last_epoch ? now : host->last_epoch + 1;
}

cairn_host_entry *cairn_registry_add(cairn_host *host, const char *name)
{
    cairn_host_entry *entry = cairn_allocate(1, sizeof *entry);
    entry->host = host;
    entry->epoch = next_epoch(host);
    entry->has_metrics = host->with_metrics < host->settings.max_world_metrics;
    host->with_metrics += entry->has_metrics;
    init_hosted(&entry->hosted, host, name);

    const uint32_t place = cairn_registry_search(host, name);
    cairn_array_push(&host->entries, entry);
    for (uint32_t i = host->entries.count - 1; i > place; i--) {
        host->entries.items[i] = host->entries.items[i - 1];
    }
    host->entries.items[place] = entry;
    return entry;
}

void cairn_registry_remove(cairn_host_entry *entry)
{
    cairn_host *host = entry->host;
    const uint32_t place = cairn_registry_search(host, entry->hosted.name.text);
    host->entries.count--;
    for (uint32_t i = place; i < host->entries.count; i++) {
        host->entries.items[i] = host->entries.items[i + 1];
    }
    host->with_metrics -= entry->has_metrics;
    if (entry->reserves_file) {
        cairn_service_release_file(host->service);
    }
    cairn_stats_add_counters(&host->of_closed_worlds, &entry->hosted.stats);
}

void cairn_host_entry_destroy(cairn_host_entry *entry, cairn_service *service)
{
    cairn_hosted_world *hosted = &entry->hosted;
    if (entry->phase == CAIRN_WORLD_RUNNING) {
        cairn_runner_free(&entry->runner, service);
    }
    cairn_journal_close(hosted->journal);
    cairn_world_destroy(hosted->world);
    cairn_array_free(&hosted->players);
    cairn_stats_free(&hosted->stats);
    cairn_log_destroy(hosted->log);
    free(hosted->state_path);
    free(entry->closing);
    free(entry);
}
