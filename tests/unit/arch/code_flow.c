#include "arch/code_flow.h"

#include "../unit.h"
#include "arch/arch.h"

#include <stdlib.h>

UNIT_TEST(skipping_x86_code_passes_no_way_out)
{
    enum { SIZE = 200, ROUNDS = 2000 };
    static const uint8_t common[] = {0x0f, 0x48, 0x41, 0x00, 0xff, 0x04, 0x25, 0x85, 0xe9};
    uint8_t bytes[SIZE];
    struct machine_code code = {&arch_x86_64, false, {bytes, SIZE, 1 << 20}};
    unsigned seed = 1;
    size_t skipped = 0;
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < SIZE; i++)
            bytes[i] = rand_r(&seed) % 3 ? rand_r(&seed) : common[rand_r(&seed) % sizeof common];
        for (size_t start = 0; start < SIZE; start++) {
            size_t end = code_skip_inner(&code, start, round % 2), at = start;
            for (struct code_step step; at < end; at += step.length, skipped++) {
                assert_true(code_step_at(&code, at, &step));
                assert_true(step.flow != FLOW_CALL || round % 2);
                if (step.flow == FLOW_JUMP)
                    assert_true(step.destination == TO_ADDRESS &&
                                step.target - code.code.address < SIZE);
            }
            assert_int_equal(at, end);
        }
    }
    assert_true(skipped > ROUNDS * SIZE / 2);
}
