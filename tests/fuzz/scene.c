/* A scene's text. One that loads must also run. */
#include "tests/fuzz/driver.h"
#include "tests/fuzz/sample.h"

void cairn_fuzz_seed(cairn_fuzz_corpus *corpus)
{
    static const uint8_t UTF16[] = "\xff\xfe{\0\"\0b\0o\0d\0i\0e\0s\0\"\0:\0[\0]\0,\0}";
    cairn_fuzz_add(corpus, (cairn_bytes){UTF16, sizeof UTF16});
    cairn_fuzz_add_file(corpus, "world.json");
}

void cairn_fuzz_one(cairn_bytes input)
{
    const cairn_world_config config = cairn_fuzz_config();
    cairn_error error = {0};
    cairn_world *world = cairn_world_load_text(input, &config, &error);
    if (world) {
        cairn_fuzz_exercise(world, 4);
        cairn_world_destroy(world);
    } else {
        cairn_fuzz_check_error(&error);
    }
}
