cairn_add_library(cairn_follower SOURCES follower.c itinerary.c USES cairn_stream)
