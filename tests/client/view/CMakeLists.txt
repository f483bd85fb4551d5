cairn_add_test(view_test
    SOURCES fixture.c input/controls_test.c input/keymap_test.c
            overlay/history_test.c overlay/overlay_test.c
            render/quality_test.c scene/camera_test.c scene/auto_frame_test.c scene/draw_list_test.c
            scene/model_test.c scene/pick_test.c scene/scene_test.c session/session_test.c
    USES cairn_view_logic)
