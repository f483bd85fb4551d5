#include "server/world/state_lock.h"

#include "tests/support/scratch.h"

#include <criterion/criterion.h>
#include <string.h>
#include <unistd.h>

Test(state_lock, has_one_holder_at_a_time_and_leaves_no_file)
{
    cairn_scratch scratch = {0};
    const char *state = cairn_scratch_path(&scratch, "world");
    cairn_state_lock first = {0};
    cairn_state_lock second = {0};
    cairn_error error;
    cr_assert(cairn_state_lock_take(&first, state, &error));
    cr_assert_not(cairn_state_lock_take(&second, state, &error));
    cr_assert_not_null(strstr(error.message, "another process"));
    cairn_state_lock_release(&second);
    cr_assert_not(cairn_state_lock_take(&second, state, &error));

    cairn_state_lock_release(&first);
    cr_assert_neq(access(cairn_scratch_path(&scratch, "world.lock"), F_OK), 0);
    cr_assert(cairn_state_lock_take(&second, state, &error));
    cairn_state_lock_release(&second);
    cairn_scratch_free(&scratch);
}

Test(state_lock, refuses_a_folder_that_is_missing)
{
    cairn_state_lock lock = {0};
    cairn_error error;
    cr_assert_not(cairn_state_lock_take(&lock, "no/such/folder/world", &error));
    cr_assert_not_null(strstr(error.message, "no/such/folder/world"));
}
