#include "../unit.h"
#include "script/fields/format.h"
#include "script/fields/format_hardware_trace.h"

UNIT_TEST(branch_flags_have_names_or_else_letters)
{
    static const struct {
        uint32_t flags;
        const char *words;
    } cases[] = {
        {IP_FLAG_CALL, "call"},
        {IP_FLAG_RETURN, "return"},
        {IP_FLAG_CONDITIONAL, "jcc"},
        {0, "jmp"},
        {IP_FLAG_CALL | IP_FLAG_INTERRUPT, "int"},
        {IP_FLAG_RETURN | IP_FLAG_INTERRUPT, "iret"},
        {IP_FLAG_CALL | IP_FLAG_SYSCALLRET, "syscall"},
        {IP_FLAG_RETURN | IP_FLAG_SYSCALLRET, "sysret"},
        {IP_FLAG_ASYNC, "async"},
        {IP_FLAG_CALL | IP_FLAG_ASYNC | IP_FLAG_INTERRUPT, "hw int"},
        {IP_FLAG_TX_ABORT, "tx abrt"},
        {IP_FLAG_TRACE_BEGIN, "tr strt jmp"},
        {IP_FLAG_TRACE_END | IP_FLAG_CALL | IP_FLAG_SYSCALLRET, "tr end  syscall"},
        {IP_FLAG_CONDITIONAL | IP_FLAG_IN_TX, "jcc               (x)"},
        {IP_FLAG_CALL | IP_FLAG_RETURN | IP_FLAG_IN_TX, "bcrx"},
    };
    struct text text = {0};
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        text_clear(&text);
        describe_branch_flags(IP_FLAG_BRANCH | cases[i].flags, &text);
        assert_string_equal(text_string(&text), cases[i].words);
    }
    text_deinit(&text);
}
