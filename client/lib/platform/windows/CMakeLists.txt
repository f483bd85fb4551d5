# The target cairn_windows cross-compiles libcairn-client with mingw, into windows/ of the build.
# libc.h and include/ let it share the posix socket, and the dialling and TLS of common/transport.

set(CAIRN_MINGW x86_64-w64-mingw32-gcc CACHE STRING "The C compiler for Windows")
set(CAIRN_WINDOWS_OPENSSL "" CACHE PATH
    "OpenSSL 3.2 or later for Windows, with include/ and bin/. Without it the DLL has no TLS")

set(here client/lib/platform/windows)
set(out ${PROJECT_BINARY_DIR}/windows)
set(header_folder ${PROJECT_SOURCE_DIR}/client/lib/include)

cairn_portable_client_sources(sources)
list(APPEND sources client/lib/send_json.c client/lib/platform/no_poller.c
    client/lib/platform/posix/socket.c
    common/transport/lookup.c common/transport/tcp_client.c common/transport/transport.c
    ${here}/endpoint.c ${here}/file.c ${here}/libc.c ${here}/lookup_thread.c ${here}/no_json.c
    ${here}/system.c ${here}/tcp.c)

if(CAIRN_WINDOWS_OPENSSL)
    list(APPEND sources
        common/transport/tls.c common/transport/tls_bio.c common/transport/tls_context.c)
    set(tls_flags -isystem${CAIRN_WINDOWS_OPENSSL}/include)
    set(tls_libraries ${CAIRN_WINDOWS_OPENSSL}/bin/libssl-3-x64.dll
                      ${CAIRN_WINDOWS_OPENSSL}/bin/libcrypto-3-x64.dll)
    set(copy_tls COMMAND ${CMAKE_COMMAND} -E copy ${tls_libraries} ${out})
else()
    list(APPEND sources ${here}/no_tls.c)
endif()

# Prediction needs the server's bits, so nothing is fused. printf is mingw's, which follows C17,
# though the compiler would check formats against Microsoft's. Of msgpack-c only headers are used.
set(flags -O2 -ffp-contract=off -fno-math-errno -std=c17
    -Wall -Wextra -Wno-missing-field-initializers -Wno-format
    $<IF:$<BOOL:${CAIRN_WERROR}>,-Werror,-Werror=implicit-function-declaration>
    -D__USE_MINGW_ANSI_STDIO -I${header_folder})
set(compile_flags -DNDEBUG "-DCAIRN_VERSION=\"${PROJECT_VERSION}\"" -D_FILE_OFFSET_BITS=64
    -D_USE_MATH_DEFINES -DWIN32_LEAN_AND_MEAN
    -I${PROJECT_SOURCE_DIR} -I${CMAKE_CURRENT_SOURCE_DIR}/include
    -include ${CMAKE_CURRENT_SOURCE_DIR}/libc.h -idirafter${msgpack_INCLUDEDIR})

set(objects)
foreach(source IN LISTS sources)
    string(MAKE_C_IDENTIFIER ${source} name)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
    add_custom_command(OUTPUT ${object} DEPFILE ${object}.d VERBATIM
        DEPENDS ${PROJECT_SOURCE_DIR}/${source}
        COMMAND ${CMAKE_C_COMPILER_LAUNCHER} ${CAIRN_MINGW} ${flags} ${compile_flags} ${tls_flags}
                -MMD -MF ${object}.d -c ${PROJECT_SOURCE_DIR}/${source} -o ${object}
        COMMENT "Building ${source} for Windows")
    list(APPEND objects ${object})
endforeach()

# It exports what the header declares.
set(exports ${out}/cairn-client.def)
add_custom_command(OUTPUT ${exports} DEPENDS ${header_folder}/cairn/client.h VERBATIM
    COMMAND ${CMAKE_COMMAND} -E make_directory ${out}
    COMMAND sed -nE -e "1i LIBRARY cairn-client.dll" -e "1i EXPORTS"
            -e "s/^[a-z][^(]*(cairn_client_[a-z_]+)[(].*/\\1/p" ${header_folder}/cairn/client.h
            > ${exports})

add_custom_command(OUTPUT ${out}/cairn-client.dll ${out}/libcairn-client.dll.a VERBATIM
    DEPENDS ${objects} ${exports} ${tls_libraries}
    COMMAND ${CAIRN_MINGW} -shared -static-libgcc -s ${objects} ${exports} ${tls_libraries}
            -lws2_32 -o ${out}/cairn-client.dll -Wl,--out-implib,${out}/libcairn-client.dll.a
    COMMAND ${CMAKE_COMMAND} -E copy_directory ${header_folder} ${out}/include
    ${copy_tls}
    COMMENT "Linking cairn-client.dll")

set(example ${PROJECT_SOURCE_DIR}/client/examples/viewer.c)
add_custom_command(OUTPUT ${out}/cairn-example-viewer.exe VERBATIM
    DEPENDS ${example} ${out}/cairn-client.dll
    COMMAND ${CAIRN_MINGW} ${flags} -s ${example} -L${out} -lcairn-client
            -o ${out}/cairn-example-viewer.exe)

add_custom_target(cairn_windows DEPENDS ${out}/cairn-example-viewer.exe)
add_dependencies(cairn_windows cairn-server)
