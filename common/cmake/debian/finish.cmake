# CPack runs this on the staged files. It adds what Debian's policy asks of every package.
set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)
file(COPY ${CMAKE_CURRENT_LIST_DIR}/copyright DESTINATION ${share}/doc/cairn NO_SOURCE_PERMISSIONS)
string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(WRITE ${share}/doc/cairn/changelog
     "cairn (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium\n\n"
     "  * Cairn ${CPACK_PACKAGE_VERSION}, built from its source tree.\n\n"
     " -- ${CPACK_PACKAGE_CONTACT}  ${date}\n")
file(CHMOD ${share}/doc/cairn/changelog PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
file(GLOB pages ${share}/man/man1/*.1)
execute_process(COMMAND gzip -9 --no-name ${share}/doc/cairn/changelog ${pages}
                COMMAND_ERROR_IS_FATAL ANY)
