# Compiles libcairn-client for wasm32, with platform/web in place of platform/posix, and sets `module`
# to the result. The linker drops what the exports do not reach.

cairn_portable_client_sources(sources)
list(APPEND sources
    client/lib/platform/no_poller.c client/lib/platform/web/file.c client/lib/platform/web/socket.c
    client/lib/platform/web/system.c
    client/web/wasm/calls.c client/web/wasm/frames.c client/web/wasm/reports.c)

# Prediction needs the server's bits, so nothing is fused or reordered. msgpack-c's headers come after
# wasi-libc's, which they would otherwise hide.
set(flags --target=wasm32-wasi -flto -msimd128 -msign-ext -mnontrapping-fptoint)
set(compile_flags -std=c17 -DNDEBUG -D_GNU_SOURCE "-DCAIRN_VERSION=\"${PROJECT_VERSION}\""
    -ffp-contract=off -fno-math-errno -Wall -Wextra -Wno-missing-field-initializers
    -Werror=implicit-function-declaration
    -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/client/lib/include
    -idirafter${msgpack_INCLUDEDIR})

foreach(source IN LISTS sources)
    string(MAKE_C_IDENTIFIER ${source} name)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
    set(optimise -Oz) # but for what runs for each body
    if(source MATCHES "^(proto/stream/(packed|model)|client/lib/replica)/")
        set(optimise -Os)
    endif()
    add_custom_command(OUTPUT ${object} DEPFILE ${object}.d VERBATIM
        DEPENDS ${PROJECT_SOURCE_DIR}/${source}
        COMMAND ${CMAKE_C_COMPILER_LAUNCHER} ${CAIRN_CLANG} ${flags} ${optimise} ${compile_flags}
                -MMD -MF ${object}.d -c ${PROJECT_SOURCE_DIR}/${source} -o ${object}
        COMMENT "Building ${source} for WebAssembly")
    list(APPEND objects ${object})
endforeach()

# With the stack first, an overflow traps, and cannot overwrite data.
set(module ${CMAKE_CURRENT_BINARY_DIR}/cairn.wasm)
add_custom_command(OUTPUT ${module} DEPENDS ${objects} VERBATIM
    COMMAND ${CAIRN_CLANG} ${flags} -Os -mexec-model=reactor ${objects} -o ${module}
            -Wl,--strip-all,--stack-first,-z,stack-size=1048576
    COMMENT "Linking cairn.wasm")
