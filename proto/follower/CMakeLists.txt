cairn_add_library(cairn_follower SOURCES follower.c USES cairn_stream)
