# The port serves every file under CAIRN_WEB_DIR (build/web/), at its path there, and index.html at
# "/". To plug assets in, give a target that writes them into that folder, and say
#     add_dependencies(cairn_web_assets THAT_TARGET)
# Names that begin with a dot, such as a stamp, are left out. With no index.html, "/" says that
# there is no viewer. embed_assets.cmake has the media types, and site.c the security policy.
set(CAIRN_WEB_DIR ${PROJECT_BINARY_DIR}/web CACHE INTERNAL "The files that the port serves")

set(table ${CMAKE_CURRENT_BINARY_DIR}/assets.c)
add_custom_target(cairn_web_assets VERBATIM BYPRODUCTS ${table}
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${CAIRN_WEB_DIR} -DOUTPUT=${table}
            -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_assets.cmake
    COMMENT "Embedding the web assets")
set_source_files_properties(${table} PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)

# Only the programs link the table, and hand it to the service, so tests can bring their own.
cairn_add_library(cairn_web_table SOURCES ${table})
add_dependencies(cairn_web_table cairn_web_assets)

find_library(HTTP_PARSER_LIBRARY http_parser REQUIRED)
cairn_add_library(cairn_site
    SOURCES http_request.c origin.c site.c
    USES cairn_common cairn_value PkgConfig::openssl ${HTTP_PARSER_LIBRARY})
