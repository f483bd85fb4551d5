cairn_add_test(follower_test SOURCES follower_test.c USES cairn_follower cairn_json)
