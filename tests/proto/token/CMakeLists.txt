cairn_add_test(token_test SOURCES claims_test.c USES cairn_signed_token PkgConfig::jansson)
