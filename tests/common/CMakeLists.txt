cairn_add_test(common_test
    SOURCES address_test.c clock_test.c containers_test.c file_test.c histogram_test.c log_test.c
            maths_test.c number_test.c options_test.c text_test.c token_test.c
    USES cairn_common cairn_test_support)

add_test(NAME layers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/layers.sh)
