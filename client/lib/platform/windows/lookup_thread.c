#include "common/transport/lookup_thread.h"

#include <windows.h>

static HANDLE handle_of(const cairn_lookup_thread *thread)
{
    return (HANDLE)thread->handle; /* NOLINT(performance-no-int-to-ptr) */
}

static DWORD WINAPI begin(void *argument)
{
    const cairn_lookup_thread *thread = argument;
    thread->run(thread->argument);
    return 0;
}

bool cairn_lookup_thread_start(cairn_lookup_thread *thread)
{
    thread->handle = (uintptr_t)CreateThread(NULL, 0, begin, thread, 0, NULL);
    return thread->handle != 0;
}

void cairn_lookup_thread_join(const cairn_lookup_thread *thread)
{
    WaitForSingleObject(handle_of(thread), INFINITE);
    CloseHandle(handle_of(thread));
}

void cairn_lookup_thread_abandon(const cairn_lookup_thread *thread)
{
    static const wchar_t inside = 0;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       &inside, &(HMODULE){0});
    CloseHandle(handle_of(thread));
}
