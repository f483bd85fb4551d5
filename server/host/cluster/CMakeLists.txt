# Servers that share worlds: a directory and leases in Valkey, and the worlds on one volume.
pkg_check_modules(hiredis REQUIRED IMPORTED_TARGET GLOBAL hiredis>=0.14)

file(READ directory.lua script HEX)
string(REGEX REPLACE "(..)" "0x\\1," script "${script}")
file(CONFIGURE OUTPUT directory_script.c
     CONTENT "extern const char CAIRN_DIRECTORY_SCRIPT[];\nconst char CAIRN_DIRECTORY_SCRIPT[] = {${script}0};\n")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS directory.lua)

cairn_add_library(cairn_cluster
    SOURCES cluster.c handover.c lease.c orders.c requests.c settings.c valkey.c volume.c
            ${CMAKE_CURRENT_BINARY_DIR}/directory_script.c
    USES cairn_host PkgConfig::hiredis)
