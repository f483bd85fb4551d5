# What `cmake --install` and `cpack` deliver. The target cairn_programs builds all of it.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

add_custom_target(cairn_programs ALL)

# A program writes its own man page, so it must be able to run here.
function(cairn_install_program name)
    if(NOT TARGET ${name})
        return()
    endif()
    get_target_property(excluded ${name} EXCLUDE_FROM_ALL)
    if(excluded)
        return()
    endif()
    add_dependencies(cairn_programs ${name})
    install(TARGETS ${name})
    if(NOT CMAKE_CROSSCOMPILING AND NOT CAIRN_SANITIZE)
        set(page ${PROJECT_BINARY_DIR}/man/${name}.1)
        add_custom_command(OUTPUT ${page} COMMAND ${name} --help=man > ${page} DEPENDS ${name})
        target_sources(cairn_programs PRIVATE ${page})
        install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
    endif()
endfunction()

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/man)
foreach(program server relay sim ctl load view)
    cairn_install_program(cairn-${program})
endforeach()

# The library. Its pkg-config and CMake files find it wherever the tree is moved.
# What the archive needs is named plainly, so that users of the shared library need none of it.
set(static_needs ${uv_LIBRARIES} ${msgpack_LIBRARIES} ${jansson_LIBRARIES} ${openssl_LIBRARIES}
                 m pthread ${CMAKE_DL_LIBS})
list(REMOVE_DUPLICATES static_needs)
list(JOIN static_needs " -l" pc_static_needs)
get_target_property(built_needs cairn_client INTERFACE_LINK_LIBRARIES)
set_target_properties(cairn_client PROPERTIES EXPORT_NAME client_static INTERFACE_LINK_LIBRARIES
                      "$<BUILD_INTERFACE:${built_needs}>;$<INSTALL_INTERFACE:${static_needs}>")
set_target_properties(cairn_client_shared PROPERTIES EXPORT_NAME client)
add_dependencies(cairn_programs cairn_client cairn_client_shared)
install(TARGETS cairn_client cairn_client_shared EXPORT cairn
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT cairn NAMESPACE cairn:: FILE cairn-config.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/cairn)
install(DIRECTORY client/lib/include/cairn TYPE INCLUDE)
write_basic_package_version_file(cairn-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/cairn-config-version.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/cairn)
file(RELATIVE_PATH pc_to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${CMAKE_CURRENT_LIST_DIR}/cairn-client.pc.in cairn-client.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/cairn-client.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The programs hold the scenes too: these copies are for reading and changing.
install(DIRECTORY server/scenes DESTINATION ${CMAKE_INSTALL_DATADIR}/cairn
        FILES_MATCHING PATTERN *.json PATTERN *.obj)
install(DIRECTORY server/deploy DESTINATION ${CMAKE_INSTALL_DATADIR}/cairn PATTERN systemd EXCLUDE)
install(DIRECTORY server/deploy/systemd/ DESTINATION lib/systemd/system)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md TYPE DOC)
# What the pages link to.
foreach(file client/examples/client.py client/examples/football.json client/examples/referee.c
             client/lib/include/cairn/client.h client/python/examples/cart_poles.py
             tests/proto/stream/format-1.stream tests/proto/stream/page_decoder.py)
    cmake_path(GET file PARENT_PATH folder)
    install(FILES ${file} DESTINATION ${CMAKE_INSTALL_DOCDIR}/${folder})
endforeach()

set(CPACK_GENERATOR DEB)
# Debian needs an address. Whoever publishes the package gives a real one.
set(CPACK_PACKAGE_CONTACT "The Cairn project <maintainer@cairn.invalid>" CACHE STRING
    "The Debian package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "rigid-body world, streamed to interpolating clients")
set(CPACK_PACKAGE_DESCRIPTION "Cairn's server, relay, clients and client library.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian/finish.cmake)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA postinst prerm postrm triggers)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${CMAKE_CURRENT_LIST_DIR}/debian/)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
if(CAIRN_BUILD_VIEWER)
    string(APPEND CPACK_DEBIAN_PACKAGE_RECOMMENDS
           ", fonts-dejavu-core, libegl1, libgl1, libgl1-mesa-dri")
endif()
include(CPack)
