# The JavaScript client goes to dist/, as the npm package, and with the viewer to CAIRN_WEB_DIR, which
# the server and the relay embed.

set(is_wanted ${CAIRN_BUILD_WEB})
if(is_wanted)
    find_program(CAIRN_NODE node)
    find_program(CAIRN_NPM npm)
    find_program(CAIRN_CLANG clang)
    file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/probe.c "#include <math.h>\nint main(void) { return 0; }\n")
    execute_process(COMMAND ${CAIRN_CLANG} --target=wasm32-wasi probe.c -o probe.wasm
        WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} RESULT_VARIABLE probe_failed ERROR_QUIET)
    if(probe_failed OR NOT CAIRN_NODE OR NOT CAIRN_NPM)
        set(lack "the web viewer needs Node, npm, and clang with lld and wasi-libc: ./run setup web")
        if(NOT CAIRN_BUILD_WEB STREQUAL "AUTO")
            message(FATAL_ERROR ${lack})
        endif()
        message(STATUS "Going on without it, since ${lack}")
        set(is_wanted OFF)
    endif()
endif()
if(NOT is_wanted)
    file(REMOVE_RECURSE ${CAIRN_WEB_DIR})
    return()
endif()

include(wasm/module.cmake)

set(packages ${CMAKE_CURRENT_SOURCE_DIR}/node_modules/.package-lock.json)
add_custom_command(OUTPUT ${packages} DEPENDS package-lock.json VERBATIM
    COMMAND ${CAIRN_NPM} ci --include=dev --ignore-scripts --prefer-offline --loglevel=error
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMENT "Installing npm packages")
add_custom_target(cairn_npm_packages DEPENDS ${packages})

file(GLOB_RECURSE scripts CONFIGURE_DEPENDS src/* viewer/* ../view/render/shaders/*)
set(bundles ${CAIRN_WEB_DIR}/cairn.js ${CMAKE_CURRENT_SOURCE_DIR}/dist/cairn.js)
add_custom_command(OUTPUT ${bundles} VERBATIM
    DEPENDS ${module} ${packages} ${scripts} build.mjs tsconfig.package.json
    COMMAND ${CAIRN_NODE} build.mjs ${module} ${CAIRN_WEB_DIR}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMENT "Bundling the JavaScript client and the web viewer")
add_custom_target(cairn_web DEPENDS ${bundles})
add_dependencies(cairn_web cairn_npm_packages)
add_dependencies(cairn_web_assets cairn_web)
