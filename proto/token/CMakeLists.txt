pkg_check_modules(crypto REQUIRED IMPORTED_TARGET GLOBAL libcrypto)

cairn_add_library(cairn_signed_token
    SOURCES claims.c jwt.c
    USES cairn_common cairn_stream PkgConfig::crypto PkgConfig::jansson)
