# Includes point one way: scene <- input <- overlay <- session, render <- app. Only the last two
# need OpenGL, so the rest is tested without it.

pkg_check_modules(sdl2 REQUIRED IMPORTED_TARGET sdl2>=2.0.22)
pkg_check_modules(epoxy REQUIRED IMPORTED_TARGET epoxy)
pkg_check_modules(cglm REQUIRED IMPORTED_TARGET cglm)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)

cairn_add_library(cairn_view_logic
    SOURCES scene/auto_frame.c scene/camera.c scene/draw_list.c scene/framing.c scene/joints.c
            scene/model.c scene/model_store.c scene/palette.c scene/pick.c scene/scene.c scene/sun.c
            input/controls.c input/keymap.c
            overlay/canvas.c overlay/connection.c overlay/font.c overlay/help.c overlay/history.c
            overlay/inspector.c overlay/markers.c overlay/overlay.c overlay/statistics.c
            overlay/timeline.c
            session/actions.c session/avatar.c session/body_details.c session/camera_focus.c
            session/contact_watch.c
            session/joint_watch.c session/session.c session/tools.c
            render/quality.c
    USES cairn_client cairn_cli cairn_geometry cairn_value PkgConfig::sdl2 PkgConfig::stb)

set(shaders antialias.glsl atmosphere.glsl body.frag body.vert composite.frag depth.frag frame.glsl
            material.glsl occlusion.frag overlay.frag overlay.vert screen.vert sky.frag)
list(TRANSFORM shaders PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/render/shaders/)
set(embedder ${CMAKE_CURRENT_SOURCE_DIR}/render/embed_shaders.cmake)
add_custom_command(OUTPUT shaders.c
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=shaders.c "-DSHADERS=${shaders}" -P ${embedder}
    DEPENDS ${shaders} ${embedder}
    VERBATIM)

cairn_add_program(cairn-view
    SOURCES main.c app/interactive.c app/screenshot.c app/settings.c app/window.c
            render/batches.c render/programs.c render/renderer.c render/sprites.c render/targets.c
            render/uniforms.c ${CMAKE_CURRENT_BINARY_DIR}/shaders.c
    USES cairn_view_logic PkgConfig::epoxy PkgConfig::cglm)
