#include "tests/support/process.h"

#include "common/containers/array.h"
#include "common/os/file.h"
#include "tests/support/wait.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CANNOT_EXECUTE = 127
};

typedef CAIRN_ARRAY(const char *) word_list;

static int memory_file(const char *content)
{
    const int descriptor = memfd_create("cairn-test", MFD_CLOEXEC);
    if (descriptor < 0 || !cairn_write_all(descriptor, content, strlen(content))) {
        cairn_test_abort("cannot make a memory file: %s", strerror(errno));
    }
    lseek(descriptor, 0, SEEK_SET);
    fcntl(descriptor, F_SETFL, O_APPEND);
    return descriptor;
}

static bool is_named_in(const char *variable, const char *const *names)
{
    const size_t length = strcspn(variable, "=");
    for (; names && *names; names++) {
        if (strcspn(*names, "=") == length && strncmp(*names, variable, length) == 0) {
            return true;
        }
    }
    return false;
}

static word_list environment_with(const char *const *changes)
{
    /* BXFI_MAP would make a child that links Criterion take itself for a test worker. */
    static const char *const NOT_INHERITED[] = {"CAIRN_SERVER", "CAIRN_TOKEN", "NOTIFY_SOCKET",
                                                "BXFI_MAP", NULL};
    word_list list = {0};
    for (char **variable = environ; *variable; variable++) {
        if (!is_named_in(*variable, changes) && !is_named_in(*variable, NOT_INHERITED)) {
            cairn_array_push(&list, *variable);
        }
    }
    for (; changes && *changes; changes++) {
        if (strchr(*changes, '=')) {
            cairn_array_push(&list, *changes);
        }
    }
    cairn_array_push(&list, NULL);
    return list;
}

/* exec takes `char *const *` for history's sake, and changes nothing. */
static char *const *for_exec(const char *const *words)
{
    return (union {
               const char *const *given;
               char *const *taken;
           }){words}
        .taken;
}

static pid_t spawn(cairn_test_launch launch, const int streams[3])
{
    char built[PATH_MAX];
    snprintf(built, sizeof built, "%s/%s", CAIRN_BIN_DIR, launch.argv[0]);
    const bool ours = strncmp(launch.argv[0], "cairn-", strlen("cairn-")) == 0;
    word_list environment = environment_with(launch.environment);
    const pid_t parent = getpid();
    const pid_t pid = fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        for (int i = 0; i < 3; i++) {
            dup2(streams[i], i);
        }
        if (getppid() == parent && (!launch.directory || chdir(launch.directory) == 0)) {
            execvpe(ours ? built : launch.argv[0], for_exec(launch.argv),
                    for_exec(environment.items));
        }
        perror(launch.argv[0]);
        _exit(CANNOT_EXECUTE);
    }
    cairn_array_free(&environment);
    if (pid < 0) {
        cairn_test_abort("cannot start %s: %s", launch.argv[0], strerror(errno));
    }
    return pid;
}

cairn_test_process cairn_test_start_with(cairn_test_launch launch)
{
    cairn_test_process process = {
        .out = "", .err = "", .captures = {{memory_file("")}, {memory_file("")}}};
    const int streams[3] = {memory_file(launch.input ? launch.input : ""),
                            launch.out ? launch.out : process.captures[0].descriptor,
                            launch.err ? launch.err : process.captures[1].descriptor};
    process.pid = spawn(launch, streams);
    close(streams[0]);
    return process;
}

cairn_test_process cairn_test_start(const char *const argv[])
{
    return cairn_test_start_with((cairn_test_launch){.argv = argv});
}

cairn_test_process cairn_test_run_with(cairn_test_launch launch)
{
    cairn_test_process process = cairn_test_start_with(launch);
    cairn_test_wait(&process);
    return process;
}

cairn_test_process cairn_test_run(const char *const argv[])
{
    return cairn_test_run_with((cairn_test_launch){.argv = argv});
}

static const char *read_new_output(struct cairn_test_capture *capture)
{
    cairn_buffer *text = &capture->text;
    char chunk[16 * 1024];
    for (ssize_t size;
         (size = pread(capture->descriptor, chunk, sizeof chunk, (off_t)text->size)) > 0;) {
        cairn_buffer_append(text, chunk, (size_t)size);
        cairn_buffer_append_text(text, "");
    }
    return cairn_buffer_text(text);
}

bool cairn_test_poll(cairn_test_process *process)
{
    int status = 0;
    if (!process->ended && waitpid(process->pid, &status, WNOHANG) == process->pid) {
        process->ended = true;
        process->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    process->out = read_new_output(&process->captures[0]);
    process->err = read_new_output(&process->captures[1]);
    return !process->ended;
}

bool cairn_test_await_output(cairn_test_process *process, const char *text)
{
    const double deadline = cairn_monotonic_seconds() + CAIRN_TEST_PATIENCE_SECONDS;
    do {
        cairn_test_poll(process);
        if (strstr(process->out, text) || strstr(process->err, text)) {
            return true;
        }
    } while (!process->ended && cairn_test_pause_before(deadline));
    return false;
}

/* False until the whole line has come. */
static bool read_address(const char *out, const char *lead, cairn_address_text *text,
                         uint16_t *port)
{
    const char *line = strstr(out, lead);
    if (!line || !strchr(line, '\n')) {
        return false;
    }
    line += strlen(lead);
    snprintf(text->text, sizeof text->text, "%.*s", (int)strcspn(line, "\n"), line);
    cairn_address address;
    cairn_error error;
    if (!cairn_address_parse(text->text, &address, &error)) {
        cairn_test_abort("%s%s", lead, error.message);
    }
    *port = address.port;
    return true;
}

void cairn_test_await_listening(cairn_test_process *process)
{
    const double deadline = cairn_monotonic_seconds() + CAIRN_TEST_PATIENCE_SECONDS;
    do {
        cairn_test_poll(process);
        if (read_address(process->out, "listening on ", &process->address, &process->port)) {
            read_address(process->out, "http on ", &process->http, &process->http_port);
            return;
        }
    } while (!process->ended && cairn_test_pause_before(deadline));
    cairn_test_abort("process %d never listened. Its stderr:\n%s", process->pid, process->err);
}

cairn_test_process cairn_test_start_server(const char *const argv[])
{
    word_list words = {0};
    cairn_array_push(&words, argv[0]);
    cairn_array_push(&words, "--listen=127.0.0.1:0"); /* a later one wins */
    do {
        argv++;
        cairn_array_push(&words, *argv);
    } while (*argv);
    cairn_test_process process = cairn_test_start(words.items);
    cairn_array_free(&words);
    cairn_test_await_listening(&process);
    return process;
}

int cairn_test_wait(cairn_test_process *process)
{
    const double deadline = cairn_monotonic_seconds() + CAIRN_TEST_PATIENCE_SECONDS;
    while (cairn_test_poll(process)) {
        if (!cairn_test_pause_before(deadline)) {
            cairn_test_abort("process %d never ended. Its stderr:\n%s", process->pid, process->err);
        }
    }
    return process->status;
}

int cairn_test_stop(cairn_test_process *process)
{
    if (cairn_test_poll(process)) {
        kill(process->pid, SIGTERM);
    }
    return cairn_test_wait(process);
}

void cairn_test_freeze(const cairn_test_process *process, double seconds)
{
    siginfo_t stopped;
    if (process->ended || kill(process->pid, SIGSTOP) != 0) {
        cairn_test_abort("process %d has ended. Its stderr:\n%s", process->pid, process->err);
    }
    waitid(P_PID, (id_t)process->pid, &stopped, WSTOPPED | WEXITED | WNOWAIT);
    cairn_sleep_seconds(seconds);
    kill(process->pid, SIGCONT);
}

void cairn_test_process_free(cairn_test_process *process)
{
    if (process->pid == 0) {
        return;
    }
    if (cairn_test_poll(process)) {
        kill(process->pid, SIGKILL);
        cairn_test_wait(process);
    }
    if (strstr(process->err, "Sanitizer") || strstr(process->err, ": runtime error: ")) {
        cairn_test_abort("a sanitizer reported on process %d:\n%s", process->pid, process->err);
    }
    for (size_t i = 0; i < CAIRN_COUNT_OF(process->captures); i++) {
        close(process->captures[i].descriptor);
        cairn_buffer_free(&process->captures[i].text);
    }
    *process = (cairn_test_process){.out = "", .err = ""};
}
