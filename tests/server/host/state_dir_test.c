#include "server/host/state_dir.h"

#include "tests/support/scratch.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void keep(const char *dir, const char *world)
{
    cairn_error error;
    cr_assert(cairn_state_dir_add(dir, world, &error), "%s", error.message);
    char *path = cairn_state_dir_checkpoint(dir, world);
    cr_assert_eq(fclose(fopen(path, "w")), 0);
    free(path);
}

static void expect_only(const char *dir, const char *world)
{
    cairn_world_names names = {0};
    cairn_error error;
    cr_assert(cairn_state_dir_list(dir, &names, &error));
    cr_assert_eq(names.count, world ? 1 : 0);
    cr_assert(!world || strcmp(names.items[0].text, world) == 0);
    cairn_array_free(&names);
}

Test(state_dir, any_name_comes_back_from_its_folder_until_it_is_removed)
{
    char longest[CAIRN_MAX_WORLD_NAME_SIZE + 1] = "";
    memset(longest, '%', CAIRN_MAX_WORLD_NAME_SIZE);
    const char *const names[] = {"a",   "A",    "%41",      "a..b", "-rf",
                                 "x y", "大厅", "\"$(x)\"", longest};
    cairn_scratch scratch = {0};
    const char *dir = cairn_scratch_path(&scratch, "worlds");
    cairn_error error;
    cr_assert(cairn_state_dir_prepare(dir, &error));
    for (size_t i = 0; i < CAIRN_COUNT_OF(names); i++) {
        keep(dir, names[i]);
        expect_only(dir, names[i]);
        cr_assert(cairn_state_dir_remove(dir, names[i], &error), "%s", error.message);
        expect_only(dir, NULL);
    }
    cr_assert_eq(rmdir(dir), 0, "something was left");
    cairn_scratch_free(&scratch);
}

Test(state_dir, ends_a_removal_that_was_cut_short_and_touches_nothing_else)
{
    cairn_scratch scratch = {0};
    const char *dir = cairn_scratch_path(&scratch, "worlds");
    cairn_error error;
    cr_assert(cairn_state_dir_prepare(dir, &error));
    keep(dir, "kept");
    keep(dir, "gone");
    cr_assert(cairn_state_dir_add(dir, "half-made", &error));
    const char *removed = cairn_scratch_path(&scratch, "worlds/removed-gone");
    cr_assert_eq(rename(cairn_scratch_path(&scratch, "worlds/world-gone"), removed), 0);
    mkdir(cairn_scratch_path(&scratch, "worlds/world-kept (copy)"), 0777);
    const char *copy = cairn_scratch_text(&scratch, "worlds/world-kept (copy)/checkpoint", "");
    cr_assert(cairn_state_dir_prepare(dir, &error));
    expect_only(dir, "kept");
    cr_assert(access(removed, F_OK) != 0 && access(copy, F_OK) == 0);
    cairn_scratch_free(&scratch);
}
