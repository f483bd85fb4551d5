cairn_add_library(cairn_stream
    SOURCES changes.c decoder.c encoder.c focus.c frame.c message.c play.c precision.c
            chunked/chunk.c chunked/gather.c chunked/slots.c
            model/definition.c model/grid.c model/id_order.c model/dirty_list.c model/quantised_world.c
            model/replica.c model/schedule.c model/shape_table.c model/snapshot.c model/spin.c
            model/templates.c
            packed/coder.c packed/envelope.c packed/history.c packed/id_list.c packed/motion.c
            packed/predictor.c packed/read.c packed/rounded_models.c packed/added.c packed/write.c
            packed/quick_predictor.c packed/residual.c packed/spin.c packed/template_cache.c
            plain/read.c plain/write.c
    USES cairn_value)
