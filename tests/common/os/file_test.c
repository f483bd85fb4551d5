#include "common/os/file.h"
#include "common/os/usage.h"
#include "tests/support/scratch.h"

#include <criterion/criterion.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

Test(file, is_read_up_to_its_limit)
{
    cairn_scratch scratch = {0};
    const char *path = cairn_scratch_bytes(&scratch, "five", "ab\0cd", 5);
    cairn_buffer content = {0};
    cairn_error error;
    cr_assert(cairn_file_read(path, 5, &content, &error));
    cr_assert(content.size == 5 && memcmp(content.data, "ab\0cd", 6) == 0);
    cr_assert_not(cairn_file_read(path, 4, &content, &error));
    cr_assert(error.code == CAIRN_ERROR_LIMIT && strstr(error.message, path) && !content.data);
    cairn_scratch_free(&scratch);
}

Test(file, failures_name_their_cause)
{
    cairn_buffer content = {0};
    cairn_error error;
    cr_assert_not(cairn_file_read("/dev/zero", 100000, &content, &error));
    cr_assert_eq(error.code, CAIRN_ERROR_LIMIT);
    cr_assert_not(cairn_file_read(CAIRN_SOURCE_DIR "/absent", 10, &content, &error));
    cr_assert_eq(error.code, CAIRN_ERROR_NOT_FOUND);
    cr_assert_not(cairn_file_read(CAIRN_SOURCE_DIR, 10, &content, &error));
    cr_assert(error.code == CAIRN_ERROR_IO && strstr(error.message, "directory"));
}

Test(file, is_foreign_unless_it_is_absent_empty_or_has_the_signature)
{
    cairn_scratch scratch = {0};
    cr_assert_not(cairn_file_is_foreign(cairn_scratch_path(&scratch, "absent"), "ABC"));
    cr_assert_not(cairn_file_is_foreign(cairn_scratch_text(&scratch, "empty", ""), "ABC"));
    cr_assert_not(cairn_file_is_foreign(cairn_scratch_text(&scratch, "own", "ABCD"), "ABC"));
    cr_assert(cairn_file_is_foreign(cairn_scratch_text(&scratch, "short", "AB"), "ABC"));
    cr_assert(cairn_file_is_foreign(cairn_scratch_text(&scratch, "other", "ABDC"), "ABC"));
    cairn_scratch_free(&scratch);
}

Test(file, a_socket_is_read_by_its_descriptor)
{
    int ends[2];
    cr_assert_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    cr_assert(cairn_write_all(ends[1], "words", 5));
    close(ends[1]);
    cairn_buffer content = {0};
    cairn_error error;
    cr_assert(cairn_descriptor_read(ends[0], "the input", 5, &content, &error));
    cr_assert_str_eq((const char *)content.data, "words");
    close(ends[0]);
    cr_assert_not(cairn_descriptor_read(ends[0], "the input", 5, &content, &error));
    cr_assert(strstr(error.message, "the input") && !content.data);
}

Test(file, descriptor_limit_is_raised)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = 64;
    cr_assert_eq(setrlimit(RLIMIT_NOFILE, &limit), 0);
    const uint32_t raised = cairn_raise_descriptor_limit();
    cr_assert(raised > 64 && raised == sysconf(_SC_OPEN_MAX));
}

Test(usage, follows_the_process)
{
    const cairn_usage before = cairn_usage_of(getpid());
    const int extra = dup(STDERR_FILENO);
    const cairn_usage after = cairn_usage_of(getpid());
    close(extra);
    cr_assert_eq(after.descriptors, before.descriptors + 1);
    cr_assert_gt(after.cpu_seconds, before.cpu_seconds);
    cr_assert_gt(after.resident_bytes, 100000);
}
