# It takes from the world only the list of which commands are queries.
cairn_add_program(cairn-relay
    SOURCES forwarder.c main.c relay.c upstream.c
    USES cairn_follower cairn_net cairn_web_table cairn_world)
