#include "server/host/cluster/volume.h"

#include "common/os/file.h"
#include "proto/schema/fields.h"
#include "server/host/state_dir.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    MAX_ID_SIZE = 256
};

/* Made aside and linked, so that of several servers one wins, and none reads half of it. */
static bool create_id(const char *path, cairn_error *error)
{
    char id[sizeof "0123456789abcdef"];
    snprintf(id, sizeof id, "%08x%08x", arc4random(), arc4random());
    cairn_buffer draft = {0};
    cairn_buffer_printf(&draft, "%s-%s", path, id);
    const int file = open(cairn_buffer_text(&draft), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    const bool is_made = file >= 0 && cairn_write_all(file, id, strlen(id)) && fsync(file) == 0 &&
                         (link(cairn_buffer_text(&draft), path) == 0 || errno == EEXIST);
    if (!is_made) {
        cairn_error_set(error, CAIRN_ERROR_IO, "cannot write %s: %s", path, strerror(errno));
    }
    if (file >= 0) {
        close(file);
        unlink(cairn_buffer_text(&draft));
    }
    cairn_buffer_free(&draft);
    return is_made;
}

bool cairn_volume_identify(const char *dir, cairn_buffer *id, cairn_error *error)
{
    cairn_buffer name = {0};
    cairn_buffer_printf(&name, "%s/volume", dir);
    const char *path = cairn_buffer_text(&name);
    const bool is_read = (access(path, F_OK) == 0 || create_id(path, error)) &&
                         cairn_file_read(path, MAX_ID_SIZE, id, error);
    cairn_buffer_free(&name);
    return is_read;
}

typedef struct volume_scan {
    uv_work_t work;
    cairn_cluster *cluster;
    cairn_world_names names;
} volume_scan;

static void list_worlds(uv_work_t *work)
{
    volume_scan *scan = work->data;
    const cairn_cluster_config *config = &scan->cluster->config;
    cairn_error error;
    if (!cairn_state_dir_list(config->state_dir, &scan->names, &error)) {
        cairn_log_error(config->log, "cluster: %s", error.message);
    }
}

static void adopt_worlds(uv_work_t *work, int status)
{
    (void)status;
    volume_scan *scan = work->data;
    cairn_valkey_arguments arguments = {0};
    for (uint32_t i = 0; i < scan->names.count; i++) {
        if (strcmp(scan->names.items[i].text, CAIRN_DEFAULT_WORLD) != 0) {
            cairn_valkey_add_text(&arguments, scan->names.items[i].text);
        }
    }
    cairn_valkey_call(scan->cluster->valkey, "adopt", &arguments, NULL, NULL);
    scan->cluster->is_scanning = false;
    cairn_array_free(&scan->names);
    free(scan);
}

void cairn_volume_scan(cairn_cluster *cluster)
{
    if (cluster->is_scanning) {
        return;
    }
    cluster->is_scanning = true;
    volume_scan *scan = cairn_allocate(1, sizeof *scan);
    scan->cluster = cluster;
    scan->work.data = scan;
    uv_queue_work(cluster->timer.loop, &scan->work, list_worlds, adopt_worlds);
}
