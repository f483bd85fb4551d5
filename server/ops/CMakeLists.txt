pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET GLOBAL libmicrohttpd>=0.9.71)

cairn_add_library(cairn_ops
    SOURCES metrics.c monitor.c
    USES cairn_common cairn_transport PkgConfig::microhttpd)
